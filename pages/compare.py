"""The Compare page: methods on the same folds, as a job that outlives the page."""

from functools import partial

import streamlit as st

from overlapcore.dashboard.compare import controls
from overlapcore.dashboard.compare.other_runs import show_other_runs
from overlapcore.dashboard.compare.overview import (
    ResultsView,
    describe_spec,
    level_choice,
    show_overview,
)
from overlapcore.dashboard.compare.score_map import show_map
from overlapcore.dashboard.compare.tabs import show_tabs
from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.controls import METRIC
from overlapcore.dashboard.core.markdown import md, without_options
from overlapcore.dashboard.core.progress import status, watch
from overlapcore.errors import InputError

st.title("Is any of this better than the simple thing?", anchor=False)
asked = controls.was_asked()
data = selected_data.dataset()
run_row = st.container(horizontal=True, key="run-row")
view_row = st.container(horizontal=True, vertical_alignment="bottom")
overview = st.container()

with run_row:
    controls.main_controls(data)

spec = job = view = None
# No control is inside a fragment: the tabs and the address must follow each of them.
with view_row:
    task = controls.choose_task(data)
    METRIC.select(width=190)
    try:
        chosen = controls.chosen_spec(data, task)
        job, spec = controls.comparison_job(chosen, data, asked), chosen
    except InputError as error:
        overview.error(md(without_options(error)))
    if spec and len(levels := controls.forecast(spec, data).levels) > 1:
        level_choice(levels).select(width=130)
    if spec:
        lead = "Results for" if job else "Settings:"
        st.container(key="ran-with").caption(md(f"{lead} {describe_spec(spec)}"))
    show_other_runs(job)
    if job:
        with st.container(width="content"):
            watch(job, status)

with run_row:
    controls.run_button(job)

with overview:
    if job:
        watch(job, lambda job: show_overview(job.result, running=job.active))
    elif spec:
        controls.show_forecast(spec, data)

if job and not job.active and job.result is not None and job.result.done:
    view = ResultsView.of(job.result)
show_tabs(view, partial(show_map, spec, data))
