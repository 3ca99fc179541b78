"""The Schemes page: the ways to classify around the overlap, side by side and taken apart."""

import streamlit as st

from overlapcore.dashboard.core.live.plot import page_title, plot
from overlapcore.dashboard.core.shell import tabbed_stage
from overlapcore.dashboard.schemes import scene
from overlapcore.dashboard.schemes.tabs import TAB, show_tab

page_title("Does it help to treat the overlap separately?")
tab, controls, picture, details = tabbed_stage(TAB)

with st.sidebar:
    view = scene.chosen_holdout()
    scene.sidebar_controls(view.data.classes)
with controls:
    scene.main_controls()
with picture:
    plot(scene.schemes_scene, key="schemes", sliders=scene.sliders)
with details:
    show_tab(tab, view)
