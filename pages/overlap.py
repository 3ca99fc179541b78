"""The Overlap page: SVDD boundaries that follow the sliders and the brush."""

import streamlit as st

from overlapcore.analysis.flat import has_own_units
from overlapcore.ui import current
from overlapcore.ui.detector import DetectorControls
from overlapcore.ui.live import Scene, plot
from overlapcore.ui.overlap import canvas, views
from overlapcore.ui.overlap.scene import BLANK, overlap_scene
from overlapcore.ui.overlap.tabs import GUIDE, TAB, show_tabs
from overlapcore.ui.shell import fragment

st.title("Where do the classes overlap?", anchor=False)
data = current.dataset(even_unfinished=True)
controls = DetectorControls(data.classes)

with st.container(horizontal=True, vertical_alignment="bottom"):
    view = views.CANVAS_VIEW if current.PAINT.value else views.choose_view(data)
    controls.scope.select(width=175)
    painting = current.PAINT.toggle()
    if view == views.CANVAS_VIEW:
        current.bayes_toggle()


def playground() -> None:
    """Only this part runs again as a slider or the brush moves."""
    data = current.dataset(even_unfinished=True)
    controls = DetectorControls(data.classes)
    settings_at, palette = controls.settings_at(), current.palette()
    bayes = current.bayes() if view == views.CANVAS_VIEW else None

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
        brush=canvas.brush() if painting else None,
        refresh_page=painting or TAB.value != GUIDE,
    )


if fragment(playground):
    show_tabs(data, view, controls)
