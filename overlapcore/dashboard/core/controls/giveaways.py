"""Columns that give the label away are left out of a model until the visitor vouches for them."""

from dataclasses import replace

import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current
from overlapcore.dashboard.core.state.selected_data import WITH_GIVEAWAYS, giveaways


def ask_about_giveaways() -> None:
    if (key := giveaways(current())) is None:
        return
    too_good = f"{key.finding}, so the scores to expect may be too good."
    st.warning(md(too_good if current()[WITH_GIVEAWAYS] else key.left_out))
    label = f"Use {key.pronoun} anyway: I will have {key.pronoun} at the time of predicting"
    widgets.toggle(replace(WITH_GIVEAWAYS, label=label))
