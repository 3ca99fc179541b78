"""The Overlap page: SVDD boundaries that follow the sliders and the brush."""

import streamlit as st

from overlapcore.dashboard.core.live.plot import page_title, plot
from overlapcore.dashboard.core.shell import shows_instead, tabbed_stage
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.overlap import views
from overlapcore.dashboard.overlap.painting import brush
from overlapcore.dashboard.overlap.scene import bayes_toggle, detector_controls, overlap_scene
from overlapcore.dashboard.overlap.tabs import TAB, show_tab, suggest_button

page_title("Where do the classes overlap?")
data = selected_data.dataset(even_unfinished=True)
tab, controls, picture, details = tabbed_stage(TAB)

with controls:
    view = views.choose_view(data)
    painting = selected_data.PAINT.toggle()
    if view == views.CANVAS_VIEW:
        bayes_toggle()
    suggest_button(data, view)
with st.sidebar:
    detector_controls().scope.select()
if views.is_blank(data):
    shows_instead("a blank canvas")

with picture:
    plot(
        overlap_scene,
        key="overlap",
        sliders=lambda: detector_controls().sliders,
        brush=brush() if painting else None,
    )
with details:
    show_tab(tab, data, view)
