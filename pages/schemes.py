"""The Schemes page: the ways to classify around the overlap, side by side and taken apart."""

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.controls import LEARNER, DetectorControls
from overlapcore.dashboard.core.holdout_view import choose_holdout
from overlapcore.dashboard.core.live import plot
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.shell import fragment
from overlapcore.dashboard.schemes.scene import (
    chosen_settings,
    drawn_rows_choice,
    fallbacks,
    fit_schemes,
    more_controls,
    scheme_choice,
    schemes_scene,
)
from overlapcore.dashboard.schemes.tabs import show_tabs

st.title("Does it help to treat the overlap separately?", anchor=False)
data = selected_data.dataset()

with st.container(horizontal=True, vertical_alignment="bottom"):
    # The two controls that choose features need the room that the buttons would take.
    if selected_data.has_more_features(data):
        scheme_choice().select(width=150)
    else:
        scheme_choice().buttons()
    LEARNER.select(width=165)
    drawn_rows_choice().buttons()
    view = choose_holdout(data, int(selected_data.SEED.value))
    more_controls(data.classes)


def picture() -> None:
    """Only this part runs again while a slider moves."""
    settings = chosen_settings(data.classes)
    sliders = DetectorControls(data.classes).sliders
    scene = schemes_scene(view, settings)
    plot(scene, key="schemes", height=490, sliders=sliders)
    if taken := fallbacks(fit_schemes(view.projected, settings), scheme_choice().value):
        st.info("\n".join(f"- {md(sentence)}" for sentence in taken))


if fragment(picture):
    show_tabs(view, chosen_settings(data.classes))
