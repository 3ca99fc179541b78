"""The Overlap page: SVDD boundaries that follow the sliders and the brush."""

import streamlit as st

from overlapcore.analysis.flat import has_own_units
from overlapcore.ui import current
from overlapcore.ui.detector import DetectorControls
from overlapcore.ui.live import plot
from overlapcore.ui.overlap import canvas, views
from overlapcore.ui.overlap.scene import BLANK, overlap_scene
from overlapcore.ui.overlap.tabs import GUIDE, TAB, show_tabs
from overlapcore.ui.settings import Switch

PAINT = Switch("paint", "Paint", "Add and erase rows by hand, by mouse or by touch.", False)

st.title("Where do the classes overlap?", anchor=False)
data = current.dataset(even_unfinished=True)
controls = DetectorControls(data.classes)

with st.container(horizontal=True, vertical_alignment="bottom"):
    view = views.CANVAS_VIEW if PAINT.value else views.choose_view(data)
    controls.scope.select(width=175)
    painting = PAINT.toggle()
    if view == views.CANVAS_VIEW:
        current.bayes_toggle()


@st.fragment
def playground() -> None:
    """Only this part runs again as a slider or the brush moves."""
    data = current.dataset(even_unfinished=True)
    controls = DetectorControls(data.classes)
    if painting and not has_own_units(data):
        scene = BLANK
    else:
        bayes = current.bayes() if view == views.CANVAS_VIEW else None
        scene = overlap_scene(data, view, controls.settings(), current.palette(), bayes)
    plot(
        scene,
        key="overlap",
        height=465 if painting else 500,
        sliders=controls.sliders,
        brush=canvas.brush() if painting else None,
        refresh_page=painting or TAB.value != GUIDE,
    )


playground()
show_tabs(data, view, controls)
