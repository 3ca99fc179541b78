"""The Compare page: methods on the same folds, as a job that outlives the page."""

from functools import partial

import streamlit as st

from overlapcore.dashboard.compare import controls
from overlapcore.dashboard.compare.overview import (
    ResultsView,
    describe_spec,
    level_choice,
    show_overview,
)
from overlapcore.dashboard.compare.score_map import show_map
from overlapcore.dashboard.compare.tabs import show_tabs
from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.controls import COMPARED_METHODS, METRIC
from overlapcore.dashboard.core.jobs import JOBS, Job
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.progress import status, watch
from overlapcore.errors import InputError

st.title("Is any of this better than the simple thing?", anchor=False)
# Streamlit forgets a page's widgets when the visitor leaves it.
arriving = f"setting-{COMPARED_METHODS.key}" not in st.session_state
asked = controls.was_asked()
visitor = controls.visitor_secret()
data = selected_data.dataset()

with st.container(horizontal=True, vertical_alignment="bottom"):
    task = controls.main_controls(data)
    controls.run_button()

if visitor is not None:
    owner, spec, view = (visitor, "comparison"), None, None
    with st.container(horizontal=True, vertical_alignment="center"):
        try:
            chosen = controls.chosen_spec(data, task)
            controls.start_or_forecast(visitor, chosen, data, asked, arriving)
            spec = chosen
        except InputError as error:
            st.error(md(error))

    def draw(job: Job) -> None:
        results = job.result
        with st.container(horizontal=True, vertical_alignment="bottom"):
            METRIC.select(width=190)
            if results is not None and len(results.levels) > 1:
                level_choice(results).select(width=130)
            st.container(key="ran-with").caption(
                md(f"Results for {describe_spec(job.request.spec)}")
            )
            status(owner, job)
        show_overview(results)

    with st.container():
        if job := JOBS.find(owner):
            watch(job, draw)
    if job and not job.active and job.result is not None and job.result.done:
        view = ResultsView.of(job.result)
    show_tabs(view, partial(show_map, visitor, spec, data, view.level if view else None))
