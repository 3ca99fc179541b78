"""The Compare page: methods on the same folds, as a job that outlives the page."""

import streamlit as st

from overlapcore.dashboard.compare import controls
from overlapcore.dashboard.compare.study import STUDY, show_study
from overlapcore.dashboard.compare.tabs import TAB, show_tab
from overlapcore.dashboard.core.controls import runs, widgets
from overlapcore.dashboard.core.page import current, page_title
from overlapcore.dashboard.core.state import selected_data

state = current()
page_title("Is any of this better than the simple thing?")
asked = runs.was_asked()
with st.container(key="tab-strip"):
    tab, _ = widgets.tabs(TAB)

if tab == STUDY:
    show_study(asked)
else:
    data = selected_data.dataset_as_read(state)
    with st.sidebar, st.container(key="compared"):
        controls.sidebar_controls(data, with_costs=tab != "threshold")
        task = controls.choose_task(data)
    show_tab(tab, controls.chosen_spec(state, data, task), data, asked)
