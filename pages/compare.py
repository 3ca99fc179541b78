"""The Compare page: methods on the same folds, as a job that outlives the page."""

from functools import partial

import streamlit as st

from overlapcore.errors import InputError
from overlapcore.ui import current
from overlapcore.ui.compare import controls, offer, running
from overlapcore.ui.compare.overview import View, level_choice, show_overview
from overlapcore.ui.compare.score_map import show_map
from overlapcore.ui.compare.settings import METHODS, METRIC
from overlapcore.ui.compare.tabs import show_tabs
from overlapcore.ui.compare.wording import describe
from overlapcore.ui.jobs import JOBS, Job
from overlapcore.ui.text import md
from overlapcore.ui.visitor import visitor_secret

st.title("Is any of this better than the simple thing?", anchor=False)
# Streamlit forgets a page's widgets when the visitor leaves it.
arriving = f"setting-{METHODS.key}" not in st.session_state
asked = offer.was_asked()
visitor = visitor_secret()
data = current.dataset()

with st.container(horizontal=True, vertical_alignment="bottom"):
    task = controls.main_controls(data)
    offer.run_button()

if visitor is not None:
    owner, spec, view = (visitor, "comparison"), None, None
    with st.container(horizontal=True, vertical_alignment="center"):
        try:
            chosen = controls.chosen_spec(data, task)
            offer.offer_run(visitor, chosen, data, asked, arriving)
            spec = chosen
        except InputError as error:
            st.error(md(error))

    def draw(job: Job) -> None:
        results = job.result
        with st.container(horizontal=True, vertical_alignment="bottom"):
            METRIC.select(width=190)
            if results is not None and len(results.levels) > 1:
                level_choice(results).select(width=130)
            st.container(key="ran-with").caption(md(f"Results for {describe(job.request.spec)}"))
            running.status(owner, job)
        show_overview(results)

    with st.container():
        if job := JOBS.find(owner):
            running.watch(job, draw)
    if job and not job.active and job.result is not None and job.result.done:
        view = View.of(job.result)
    show_tabs(view, partial(show_map, visitor, spec, data, view.level if view else None))
