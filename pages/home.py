"""The Home page: what overlap and imbalance are, three ways on, and the lessons."""

import streamlit as st

from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.page import current, page_title, shows_instead
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.home.lessons import card, show_lessons
from overlapcore.dashboard.home.scene import opening_scene, sliders
from overlapcore.data.generators import GENERATORS

page_title("When classes overlap, the rare one loses")
if current()[selected_data.DATA] not in GENERATORS:
    shows_instead("an example")
st.markdown(
    "Classes **overlap** where their rows mix, and are **imbalanced** when one has far fewer."
)
plot(opening_scene, key="class-overlap", sliders=sliders)

with st.container(key="home"):
    learn, teach, bring = map(card, st.columns(3))
    with learn:
        st.page_link("pages/overlap.py", label=":primary[**Learn →**]")
        st.markdown("Take the pages in turn, one idea each.")
    with teach:
        st.markdown("[:primary[**Teach ↓**]](#lessons)")
        st.markdown("Project a lesson, or save your own.")
    with bring:
        label = ":primary[**Bring a table →**]"
        st.page_link("pages/data.py", label=label, query_params={"data-tab": "upload"})
        st.markdown("Find out what makes it hard, and predict.")
    show_lessons()
