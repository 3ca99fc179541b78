"""The Hyperplanes page: a linear SVM drifts as the minority shrinks, and what brings it back."""

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.sidebar import choose_two_classes
from overlapcore.dashboard.core.controls.stage import folded_sliders, picture_controls, tabbed_stage
from overlapcore.dashboard.core.page import current, page_title
from overlapcore.dashboard.core.state.selected_data import ROWS_TO_TEACH_WITH
from overlapcore.dashboard.hyperplanes import scene
from overlapcore.dashboard.hyperplanes.figures import FIND_OVERLAP, UNDERSAMPLE
from overlapcore.dashboard.hyperplanes.tabs import TAB, show_tab

state = current()
page_title("How does imbalance move an SVM's boundary?")
tab, controls, picture, details = tabbed_stage(TAB)

with widgets.sidebar():
    data = choose_two_classes(ROWS_TO_TEACH_WITH)
    picture_controls(data, scene.axis_choices(state))
    setup = scene.chosen_setup(state)
with controls:
    step = int(widgets.buttons(scene.STEP, label_visibility="collapsed"))
    if step >= UNDERSAMPLE:
        widgets.toggle(scene.WEIGHTED)
folded_sliders(scene.sliders(state))
with widgets.more_settings():
    widgets.select(scene.MARGINS)
    if step >= FIND_OVERLAP:
        widgets.select(scene.detector_controls(state).scope)
    if setup.data.source.kind == "generated":
        widgets.toggle(scene.BAYES)
with picture:
    plot(scene.planes_scene, key="hyperplanes", sliders=scene.sliders)
with details:
    show_tab(tab, setup)
