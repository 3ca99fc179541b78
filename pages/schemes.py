"""The Schemes page: the ways to classify around the overlap, side by side and taken apart."""

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.stage import folded_sliders, picture_controls, tabbed_stage
from overlapcore.dashboard.core.fits.holdout_view import holdout_axes
from overlapcore.dashboard.core.page import current, page_title
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.model_settings import (
    LEARNER,
    ONE_AGAINST_ALL,
    DetectorControls,
)
from overlapcore.dashboard.schemes import scene
from overlapcore.dashboard.schemes.tabs import TAB, show_tab

state = current()
page_title("Does it help to treat the overlap separately?")
tab, controls, picture, details = tabbed_stage(TAB)
data = selected_data.dataset(state)

with widgets.sidebar():
    picture_controls(data, holdout_axes(state, data, int(state[selected_data.SEED])))
    view = scene.chosen_holdout(state)
with controls:
    side_by_side = widgets.buttons(scene.scheme_choice(), label_visibility="collapsed") == scene.ALL
    widgets.select(LEARNER, width=150, label_visibility="collapsed")
with widgets.more_settings() if side_by_side else controls:
    widgets.buttons(scene.drawn_rows_choice(state), label_visibility="collapsed")
folded_sliders(scene.sliders(state))
with widgets.more_settings():
    if side_by_side:
        widgets.multiselect(scene.panels_choice(), max_selections=scene.MOST_PANELS)
    widgets.select(scene.SCORE)
    if "hierarchical" in scene.shown_methods(state):
        widgets.select(scene.first_class(data.classes))
    if scene.uses_svdds(state):
        widgets.select(DetectorControls(state, data.classes).scope)
    widgets.toggle(ONE_AGAINST_ALL)
with picture:
    plot(scene.schemes_scene, key="schemes", sliders=scene.sliders)
with details:
    show_tab(tab, view)
