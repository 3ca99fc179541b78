"""Starting a run, with its estimate, and watching it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from time import monotonic
from typing import Any

import streamlit as st
from cachetools import LRUCache, cached
from loky import cpu_count

from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.cost import prediction_count, processor_seconds
from overlapcore.experiments.maps import ScoreMap, run_map
from overlapcore.experiments.plan import Level, make_plan
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.ui.jobs import JOBS, Job, State
from overlapcore.ui.text import md

QUICK_SECONDS = 10
LONG_SECONDS = 45
_POLL_SECONDS = 0.7
_SAMPLES = (50_000, 20_000, 10_000, 5_000, 2_000, 1_000)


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
    plan = make_plan(spec, data)
    workers = min(cpu_count(), spec.repeats * sum(level.folds for level in plan.levels))
    seconds = processor_seconds(plan) / workers
    return Forecast(cells * seconds, cells * prediction_count(plan), plan.levels)


def map_forecast(spec: ExperimentSpec, data: Dataset) -> Forecast:
    return forecast(spec, data, len(ScoreMap(spec).cell_specs))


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
    _start((visitor, "comparison"), run_experiment, request, data, forecast(request.spec, data))


def start_map(visitor: str, request: Request, data: Dataset) -> None:
    _start((visitor, "map"), run_map, request, data, map_forecast(request.spec, data))


def _start(
    owner: tuple[str, str], run: Callable[..., Any], request: Request, data: Dataset, cost: Forecast
) -> None:
    work = partial(run, request.spec, data)
    JOBS.start(owner, Job(work, request, cost.seconds <= QUICK_SECONDS, cost.predictions))


def watch(job: Job, draw: Callable[[Job], None]) -> None:
    """Draw a job again and again while it is active, then rerun the page once."""
    polling = job.active

    @st.fragment(run_every=_POLL_SECONDS if polling else None)
    def poll() -> None:
        if polling and not job.active:
            st.rerun()
        draw(job)

    poll()


def status(owner: tuple[str, str], job: Job) -> None:
    """Progress and a Cancel button, or how the job ended if it ended early."""
    done = 0.0 if job.result is None else job.result.progress
    if job.state == State.FAILED:
        st.error(md(job.error))
    elif job.state == State.CANCELLED:
        st.markdown(f":orange-badge[Cancelled at {done:.0%}]", width="content")
    elif job.active:
        st.progress(done, _progress_text(job, done), width=270)
        st.button("Cancel", key=f"cancel-{owner[1]}", on_click=JOBS.cancel, args=[owner])


def _progress_text(job: Job, done: float) -> str:
    if job.state == State.WAITING:
        ahead = JOBS.ahead_of(job)
        return f"Waiting: {ahead} ahead in the queue" if ahead else "Starting"
    spent = monotonic() - job.started
    if done == 0:
        return f"Running for {spent:.0f} s"
    return f"{done:.0%} done, {duration(spent * (1 - done) / done)} left"


def duration(seconds: float) -> str:
    """No more exact than an estimate deserves."""
    if seconds < 8:
        return "a few seconds"
    if seconds < 90:
        return f"about {max(10, round(seconds, -1)):.0f} seconds"
    if seconds < 5400:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:,.0f} hours"
