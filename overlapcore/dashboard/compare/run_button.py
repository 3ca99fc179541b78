"""Starting a comparison: the Run button, the time it should take, and the offer of a sample."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Lock
from typing import Any

import streamlit as st
from cachetools import LRUCache, cached
from loky import cpu_count

from overlapcore.dashboard.core.jobs import JOBS, Job
from overlapcore.dashboard.core.progress import (
    QUICK_SECONDS,
    duration,
    prediction_count,
    processor_seconds,
)
from overlapcore.dashboard.core.protocol import SAMPLE
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.plan import Level, make_plan
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec

LONG_SECONDS = 45
_SAMPLES = (50_000, 20_000, 10_000, 5_000, 2_000, 1_000)

_ASKED = "run-asked"


@dataclass(frozen=True)
class Request:
    """What a job was asked. `automatic` marks the example that the page starts by itself."""

    spec: ExperimentSpec
    fingerprint: str
    automatic: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Forecast:
    seconds: float
    predictions: int
    levels: tuple[Level, ...]


# A forecast is tiny whatever the table, so it is not weighed as the pages' cache would weigh it.
@cached(LRUCache(512), lambda spec, data, cells=1: (spec, data.fingerprint, cells), Lock())
def forecast(spec: ExperimentSpec, data: Dataset, cells: int = 1) -> Forecast:
    """Raises `InputError` if the spec does not suit the data."""
    plan = make_plan(spec, spec.contenders, data)
    workers = min(cpu_count(), spec.repeats * sum(level.folds for level in plan.levels))
    seconds = processor_seconds(plan) / workers
    return Forecast(cells * seconds, cells * prediction_count(plan), plan.levels)


def sample_to_offer(spec: ExperimentSpec, data: Dataset) -> int | None:
    """The largest sample that is no long run, or else the smallest; None if none is smaller."""
    smaller = [rows for rows in _SAMPLES if rows < (spec.sample or len(data.y))]
    offer = None
    for rows in smaller:
        try:
            seconds = forecast(spec.replace(sample=rows), data).seconds
        except InputError:  # So few rows cannot reach the ratios.
            break
        offer = rows
        if seconds <= LONG_SECONDS:
            break
    return offer


def start_comparison(visitor: str, request: Request, data: Dataset) -> None:
    start_job((visitor, "comparison"), run_experiment, request, data, forecast(request.spec, data))


def start_job(
    owner: tuple[str, str], run: Callable[..., Any], request: Request, data: Dataset, cost: Forecast
) -> None:
    work = partial(run, request.spec, data)
    JOBS.start(owner, Job(work, request, cost.seconds <= QUICK_SECONDS, cost.predictions))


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
        start_comparison(visitor, request, data)
    elif outdated and replaceable and seconds <= QUICK_SECONDS:
        start_comparison(visitor, replace(request, automatic=True), data)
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
    if rows := sample_to_offer(spec, data):
        sooner = duration(forecast(spec.replace(sample=rows), data).seconds)
        label = f"Run on a stratified sample of {rows:,} rows ({sooner})"
        st.button(label, on_click=_ask, args=[rows])


def _ask(sample: int | None = None) -> None:
    if sample is not None:
        SAMPLE.set(sample)
    st.session_state[_ASKED] = True
