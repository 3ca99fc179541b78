"""Columns that give the label away are left out of a model until the visitor vouches for them."""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current
from overlapcore.dashboard.core.state.selected_data import WITH_GIVEAWAYS, giveaways


def ask_about_giveaways(against_rest: str | None) -> None:
    # It stands even if empty, so that no plot below is remounted.
    slot = st.container(horizontal=True, vertical_alignment="center", key="giveaways")
    if (key := giveaways(current(), against_rest)) is None:
        return
    too_good = f"{key.finding}, so the scores may be too good."
    slot.warning(md(too_good if current()[WITH_GIVEAWAYS] else key.left_out))
    label = f"Use {key.pronoun} anyway: I will have {key.pronoun} at the time of predicting"
    with slot:
        widgets.toggle(replace(WITH_GIVEAWAYS, label=label), wrap=True)


def not_yet_said(notes: Iterable[str], against_rest: str | None) -> list[str]:
    """A result's notes, less the question that `ask_about_giveaways` has put."""
    key = giveaways(current(), against_rest)
    return [note for note in notes if key is None or note != key.notice]
