"""The Compare page: methods on the same folds, as a job that outlives the page."""

import streamlit as st

from overlapcore.dashboard.compare.study import STUDY, show_study
from overlapcore.dashboard.compare.tabs import TAB, show_tab
from overlapcore.dashboard.core.controls import runs, widgets
from overlapcore.dashboard.core.page import page_title

page_title("Is any of this better than the simple thing?")
asked = runs.was_asked()
with st.container(key="tab-strip"):
    tab, _ = widgets.tabs(TAB)

if tab == STUDY:
    show_study(asked)
else:
    show_tab(tab, asked)
