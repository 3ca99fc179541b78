"""The runs that the visitor started with other settings, and the way back to each."""

from collections.abc import Mapping

import streamlit as st

from overlapcore.dashboard.compare.controls import RunRequest
from overlapcore.dashboard.compare.overview import describe_spec
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import session, visitor
from overlapcore.dashboard.core.state.jobs import JOBS, Job
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.selected_data import is_as_it_was
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.spec import StudySpec
from overlapcore.studies.sets import set_names
from overlapcore.text import quoted


def show_other_runs(shown: Job | None) -> None:
    """Those that start by themselves are left out, since their settings alone bring them back."""
    jobs = [job for job in JOBS.of(visitor().id) if isinstance(job.request, RunRequest)]
    others = [job for job in jobs if job.by_hand and job is not shown]
    if not others:
        return
    with st.popover("Your other runs"):
        for job in sorted(others, key=lambda job: (not job.active, -job.started)):
            spec = job.request.spec
            methods = ", ".join(METHODS[key].label for key in spec.methods)
            is_study = isinstance(spec, StudySpec)
            settings = quoted(set_names(spec.sources)) if is_study else describe_spec(spec)
            what = f"{job.kind.capitalize()} of {methods} on {settings}"
            st.markdown(f":gray-badge[{job.state}] {md(what)}")
            with st.container(horizontal=True):
                key = hash(job.key)
                choices = job.request.choices
                if is_study or is_as_it_was(choices, visitor(), job.request.fingerprint):
                    st.button("Open", key=f"open-{key}", on_click=_open, args=[choices])
                else:
                    st.caption("Its data has changed, or is gone. Restore it to open this run.")
                if job.active:
                    st.button("Cancel", key=f"cancel-{key}", on_click=JOBS.cancel, args=[job])


def _open(choices: Mapping[str, str]) -> None:
    session().update(lambda link: Link(link.page, choices))
