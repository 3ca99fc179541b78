"""The Overlap page: SVDD boundaries that follow the sliders and the brush."""

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.controls import DetectorControls
from overlapcore.dashboard.core.live import Scene, plot
from overlapcore.dashboard.core.shell import fragment, shows_instead
from overlapcore.dashboard.overlap import views
from overlapcore.dashboard.overlap.painting import brush
from overlapcore.dashboard.overlap.scene import BLANK, bayes_toggle, overlap_scene, shown_bayes_rule
from overlapcore.dashboard.overlap.tabs import show_tabs
from overlapcore.plotting.projection import has_own_units

st.title("Where do the classes overlap?", anchor=False)
data = selected_data.dataset(even_unfinished=True)
controls = DetectorControls(data.classes)

with st.container(horizontal=True, vertical_alignment="bottom"):
    view = views.CANVAS_VIEW if selected_data.PAINT.value else views.choose_view(data)
    controls.scope.select(width=175)
    painting = selected_data.PAINT.toggle()
    if view == views.CANVAS_VIEW:
        bayes_toggle()
if painting and not has_own_units(data):
    shows_instead("a blank canvas")


def playground() -> None:
    """Only this part runs again as a slider or the brush moves."""
    data = selected_data.dataset(even_unfinished=True)
    controls = DetectorControls(data.classes)
    settings_at, palette = controls.settings_at(), selected_data.palette()
    bayes = shown_bayes_rule() if view == views.CANVAS_VIEW else None

    def scene_at(nu: float, width: float) -> Scene:
        if painting and not has_own_units(data):
            return BLANK
        return overlap_scene(data, view, settings_at(nu, width), palette, bayes)

    plot(
        scene_at(*(slider.value for slider in controls.sliders)),
        scene_at=scene_at,
        key="overlap",
        height=465 if painting else 492,
        sliders=controls.sliders,
        brush=brush() if painting else None,
    )


if fragment(playground):
    show_tabs(data, view, controls)
