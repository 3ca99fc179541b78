"""The Schemes page: four ways to classify around the overlap, side by side and taken apart."""

import streamlit as st

from overlapcore.ui import current
from overlapcore.ui.detector import DetectorControls
from overlapcore.ui.holdout import choose_rows
from overlapcore.ui.live import plot
from overlapcore.ui.schemes import controls
from overlapcore.ui.schemes.scene import fallbacks, fit, schemes_scene
from overlapcore.ui.schemes.tabs import show_tabs
from overlapcore.ui.shell import fragment
from overlapcore.ui.text import md

st.title("Does it help to treat the overlap separately?", anchor=False)
data = current.dataset()

with st.container(horizontal=True, vertical_alignment="bottom"):
    # The two controls that choose features need the room that the buttons would take.
    if current.has_more_features(data):
        controls.SCHEME.select(width=150)
    else:
        controls.SCHEME.buttons()
    controls.LEARNER.select(width=150)
    controls.drawn().buttons()
    rows = choose_rows(data)
    controls.more(data.classes)


def picture() -> None:
    """Only this part runs again while a slider moves."""
    settings = controls.chosen_settings(data.classes)
    sliders = DetectorControls(data.classes).sliders
    scene = schemes_scene(rows, settings)
    plot(scene, key="schemes", height=490, sliders=sliders, refresh_page=True)
    if taken := fallbacks(fit(rows.flat, settings), controls.SCHEME.value):
        st.info("\n".join(f"- {md(sentence)}" for sentence in taken))


if fragment(picture):
    show_tabs(rows, controls.chosen_settings(data.classes))
