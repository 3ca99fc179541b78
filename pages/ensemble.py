"""The Ensemble page: SCE-SVM, one step at a time."""

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.fit_settings import decision_controls
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.sidebar import choose_two_classes
from overlapcore.dashboard.core.controls.stage import picture_controls, tabbed_stage
from overlapcore.dashboard.core.fits.holdout_view import holdout_axes
from overlapcore.dashboard.core.page import current, page_title
from overlapcore.dashboard.core.state.selected_data import ROWS_TO_TEACH_WITH
from overlapcore.dashboard.ensemble import scene
from overlapcore.dashboard.ensemble.fits import rows_to_sample
from overlapcore.dashboard.ensemble.tabs import TAB, show_tab

state = current()
page_title("SCE-SVM: can a committee cure imbalance?")
tab, controls, picture, details = tabbed_stage(TAB)

with widgets.sidebar():
    data = choose_two_classes(ROWS_TO_TEACH_WITH)
    picture_controls(data, holdout_axes(state, data, scene.SPLIT_SEED, rows_to_sample(data)))
    view = scene.chosen_holdout(state)
    if state[scene.STAGE] == scene.THRESHOLD:
        widgets.select(scene.chart_choice(state))
        decision_controls()
with controls:
    stage = widgets.buttons(scene.STAGE, label_visibility="collapsed")
with widgets.more_settings():
    if stage == scene.VOTE or tab == "scores":
        widgets.select(scene.SCORE)
    if stage in (scene.VOTE, scene.THRESHOLD) or tab == "scores":
        widgets.buttons(scene.COMMITTEE_VOTING)
with picture:
    on_pick = scene.choose_member if stage in scene.BY_MEMBER else None
    plot(scene.ensemble_scene, key="ensemble", sliders=scene.sliders, on_pick=on_pick)
with details:
    show_tab(tab, view)
