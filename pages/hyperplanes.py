"""The Hyperplanes page: a linear SVM drifts as the minority thins, and what brings it back."""

import streamlit as st

from overlapcore.dashboard.core.live.plot import page_title, plot
from overlapcore.dashboard.core.shell import tabbed_stage
from overlapcore.dashboard.hyperplanes import scene
from overlapcore.dashboard.hyperplanes.tabs import TAB, show_tab

page_title("How does imbalance move an SVM's boundary?")
tab, controls, picture, details = tabbed_stage(TAB)

with st.sidebar:
    setup = scene.choose_setup()
    scene.MARGINS.select()
    scene.detector_controls().scope.select()
with controls:
    scene.STEP.buttons(label_visibility="collapsed")
    scene.WEIGHTED.toggle()
    if setup.data.source.kind == "generated":
        scene.BAYES.toggle()
with picture:
    plot(scene.planes_scene, key="hyperplanes", sliders=scene.sliders)
with details:
    show_tab(tab, setup)
