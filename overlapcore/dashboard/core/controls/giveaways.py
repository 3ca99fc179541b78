"""Columns that give the label away are left out of a model until the visitor vouches for them."""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current
from overlapcore.dashboard.core.state.model_settings import SWITCHES
from overlapcore.dashboard.core.state.selected_data import dataset_as_read, giveaways
from overlapcore.diagnosis.giveaways import Giveaway


def ask_about_giveaways(against_rest: str | None) -> None:
    # It stands even if empty, so that no plot below is remounted.
    slot = st.container(horizontal=True, vertical_alignment="center", key="giveaways")
    if (key := giveaways(dataset_as_read(current()), against_rest)) is None:
        return
    keep = SWITCHES["keep_giveaways"]
    left_out = key.is_left_out(keep=current()[keep])
    slot.warning(md(key.left_out if left_out else f"{key.finding}, so the scores may be too good."))
    if key.can_be_left_out:
        label = f"Use {key.pronoun} anyway: I will have {key.pronoun} at the time of predicting"
        with slot:
            widgets.toggle(replace(keep, label=label), wrap=True)


def not_yet_said(notes: Iterable[str]) -> list[str]:
    """A result's notes, less what `ask_about_giveaways` has said."""
    return [note for note in notes if not isinstance(note, Giveaway)]
