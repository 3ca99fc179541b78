"""The Overlap page: SVDD boundaries that follow the sliders and the brush."""

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.stage import tabbed_stage
from overlapcore.dashboard.core.page import current, page_title, shows_instead
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.model_settings import EXACT
from overlapcore.dashboard.overlap import views
from overlapcore.dashboard.overlap.painting import brush
from overlapcore.dashboard.overlap.scene import MARKS, TRUTH, overlap_scene, scope_choice, sliders
from overlapcore.dashboard.overlap.tabs import TAB, show_tab

state = current()
page_title("Where do the classes overlap?")
data = selected_data.dataset(state, even_unfinished=True)
view = views.chosen_view(state, data)
tab, controls, picture, details = tabbed_stage(TAB)

with controls:
    if choice := views.view_choice(state, data):
        widgets.buttons(choice, label_visibility="collapsed")
    painting = widgets.toggle(selected_data.PAINT)
with widgets.sidebar():
    if view.kind == views.PROJECTION:
        widgets.select(views.PROJECTION_AXES)
    for axis in views.axis_choices(state, data):
        widgets.select(axis)
with widgets.more_settings():
    if view == views.CANVAS_VIEW and data.source.kind == "generated":
        widgets.toggle(TRUTH)
        widgets.toggle(selected_data.BAYES)
    widgets.toggle(MARKS)
    widgets.toggle(EXACT, wrap=True)
# Once classes have their own values, this says whose the sliders are, so it stays in view.
scope = scope_choice(state)
with widgets.more_settings() if state[scope] == scope.default else widgets.sidebar():
    widgets.select(scope)
if views.is_blank(state, data):
    shows_instead("a blank canvas")

with picture:
    plot(overlap_scene, key="overlap", sliders=sliders, brush=brush() if painting else None)
with details:
    show_tab(tab, data, view)
