"""The Home page: what class overlap is, where to go, and the lessons."""

import streamlit as st

from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.page import current, page_title, shows_instead
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.home.lessons import show_lessons
from overlapcore.dashboard.home.scene import opening_scene
from overlapcore.data.generators import GENERATORS

PLACES = {
    "data": "load your own table, and diagnose it",
    "overlap": "draw the boundaries, or paint rows",
    "schemes": "four ways to treat the overlap",
    "hyperplanes": "watch an SVM drift",
    "ensemble": "SCE-SVM, step by step",
    "tune": "see the score of every setting",
    "compare": "cross-validate every method",
    "papers": "which published claims hold?",
}

state = current()
page_title("When classes overlap, the rare one loses")
if state[selected_data.DATA] not in GENERATORS:
    shows_instead("an example")
invitation = (
    " Drag **Overlap** and **Imbalance**, and see." if selected_data.data_sliders(state) else ""
)
st.markdown(
    "**Class overlap** is a region that two classes share, where no classifier can always be "
    "right. If one class is also **rare**, the fewest errors come from predicting the other there."
    + invitation
)
plot(opening_scene, key="class-overlap")

with st.container(key="home"):
    show_lessons()
    st.subheader("Pages", anchor=False)
    with st.container(gap="xsmall"):
        for page, purpose in PLACES.items():
            st.page_link(f"pages/{page}.py", label=f":primary[**{page.title()}**]: {purpose}")
