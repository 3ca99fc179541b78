"""The line under the controls: start a run, or say what starting one would take."""

from dataclasses import replace

import streamlit as st

from overlapcore.data.dataset import Dataset
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.ui.compare import running
from overlapcore.ui.compare.running import LONG_SECONDS, QUICK_SECONDS, Request, duration, forecast
from overlapcore.ui.compare.settings import SAMPLE
from overlapcore.ui.jobs import JOBS

_ASKED = "run-asked"


def run_button() -> None:
    st.button("Run", type="primary", on_click=_ask)


def was_asked() -> bool:
    """Whether a button asked for a run. Each press is reported once."""
    return st.session_state.pop(_ASKED, False)


def offer_run(
    visitor: str, spec: ExperimentSpec, data: Dataset, asked: bool, arriving: bool
) -> None:
    """A quick run starts by itself for a newcomer, but never in place of one that was asked for."""
    request, seconds = Request(spec, data.fingerprint), forecast(spec, data).seconds
    job = JOBS.find((visitor, "comparison"))
    outdated = job is None or job.request != request
    replaceable = job is None or (arriving and job.request.automatic and _reloadable(job.request))
    if asked:
        running.start_comparison(visitor, request, data)
    elif outdated and replaceable and seconds <= QUICK_SECONDS:
        running.start_comparison(visitor, replace(request, automatic=True), data)
    elif outdated:
        lead = "" if job is None else "The results below are for other settings. "
        st.markdown(
            f":orange-background[{lead}A run will take {duration(seconds)}.]", width="content"
        )
        if seconds > LONG_SECONDS:
            _offer_sample(spec, data)


def _reloadable(request: Request) -> bool:
    """A reload forgets a visitor's own table, so its results could not be had again."""
    return request.spec.source.kind != "file"


def _offer_sample(spec: ExperimentSpec, data: Dataset) -> None:
    if rows := running.sample_to_offer(spec, data):
        sooner = duration(forecast(spec.replace(sample=rows), data).seconds)
        label = f"Run on a stratified sample of {rows:,} rows ({sooner})"
        st.button(label, on_click=_ask, args=[rows])


def _ask(sample: int | None = None) -> None:
    if sample is not None:
        SAMPLE.set(sample)
    st.session_state[_ASKED] = True
