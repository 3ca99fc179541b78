"""The Tune page: the cross-validated score of every setting, beside the model at one of them."""

from functools import partial

import streamlit as st

from overlapcore.dashboard.core.controls import runs, widgets
from overlapcore.dashboard.core.controls.fit_settings import score_controls
from overlapcore.dashboard.core.controls.giveaways import ask_about_giveaways
from overlapcore.dashboard.core.controls.plot import plot, sliders
from overlapcore.dashboard.core.controls.progress import status, watch
from overlapcore.dashboard.core.controls.sidebar import choose_two_classes
from overlapcore.dashboard.core.page import current, page_title
from overlapcore.dashboard.core.state import model_settings
from overlapcore.dashboard.core.state.jobs import State
from overlapcore.dashboard.core.state.model_settings import GAMMA, LEARNER, SWITCHES, C
from overlapcore.dashboard.tune import choices, panel, scene
from overlapcore.experiments.learners import LEARNERS

state = current()
page_title("Does tuning buy anything?")
task = choices.Task(state)
headline = st.container(key="headline")
ask_about_giveaways(task.against_rest)
controls = st.container(horizontal=True, vertical_alignment="bottom", key="stage-controls")
surface, picture = st.columns(2, gap="medium")

if task.needs_two_classes:
    with widgets.sidebar():
        choose_two_classes()
with controls:
    widgets.select(choices.method_choice(), width=140)
    if task.is_scheme:
        widgets.select(LEARNER, width=150)
    score_controls(label_visibility="visible")
with widgets.more_settings():
    if task.is_scheme:
        widgets.select(choices.SURFACE)
        widgets.select(task.svdds.scope)
        widgets.toggle(SWITCHES["weighted"], wrap=True)
        if held := [each for each in (C, GAMMA) if each.key in LEARNERS[task.learner].takes]:
            sliders(*held)
    if task.table.source.kind != "generated" or state[choices.RATIO]:
        widgets.box(choices.RATIO, format="%g")
    widgets.box(choices.TUNING_FOLDS)
    widgets.box(model_settings.SAMPLE)
    widgets.toggle(SWITCHES["plain_folds"], wrap=True)
    widgets.toggle(SWITCHES["one_against_all"], wrap=True)
with headline:
    found = panel.started_search(task)
with picture:
    plot(scene.model_scene, key="tuned", height=266, sliders=scene.sliders)
if found:
    panel.await_first_surface(found)
    with headline:
        watch(found.job, partial(panel.show_headline, found))
    with surface:
        watch(found.job, partial(panel.show_surface, found))
    with controls:
        runs.run_button(found.job)
        if not found.is_done:
            watch(found.job, status)
    if found.is_done and found.tuning:
        with controls, st.container(horizontal=True, vertical_alignment="center", width="content"):
            panel.show_actions(task, found.tuning)
        panel.show_details(task, found.tuning)
    elif found.job.state == State.DONE:  # It ended too soon for `watch` to see.
        st.rerun()
