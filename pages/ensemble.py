"""The Ensemble page: SCE-SVM, one step at a time."""

import streamlit as st

from overlapcore.dashboard.core.controls.fit_settings import decision_controls
from overlapcore.dashboard.core.live.plot import page_title, plot
from overlapcore.dashboard.core.shell import tabbed_stage
from overlapcore.dashboard.ensemble import scene
from overlapcore.dashboard.ensemble.tabs import TAB, show_tab

page_title("SCE-SVM: can a committee cure imbalance?")
tab, controls, picture, details = tabbed_stage(TAB)

with st.sidebar:
    view = scene.chosen_holdout()
    if scene.STAGE.value == scene.THRESHOLD:
        decision_controls()
    scene.SCORE.select()
    scene.COMMITTEE_VOTING.buttons()
with controls:
    stage = scene.STAGE.buttons(label_visibility="collapsed")
with picture:
    on_pick = scene.choose_member if stage in scene.BY_MEMBER else None
    plot(scene.ensemble_scene, key="ensemble", sliders=scene.sliders, on_pick=on_pick)
with details:
    show_tab(tab, view)
