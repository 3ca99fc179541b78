"""Before a cross-validation runs: its forecast, and the buttons that ask for it."""

from dataclasses import dataclass
from threading import Lock

import streamlit as st
from cachetools import LRUCache, cached
from loky import cpu_count

from overlapcore.dashboard.core.controls.progress import duration, processor_seconds
from overlapcore.dashboard.core.page import session
from overlapcore.dashboard.core.state import model_settings
from overlapcore.dashboard.core.state.jobs import Job, State
from overlapcore.dashboard.core.state.selected_data import giveaways, without_giveaways
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.levels import Level
from overlapcore.experiments.plan import make_plan
from overlapcore.experiments.spec import ExperimentSpec

LONG_SECONDS = 45
_SAMPLES = (50_000, 20_000, 10_000, 5_000, 2_000, 1_000)
_ASKED = "run-asked"


@dataclass(frozen=True)
class Forecast:
    seconds: float
    predictions: int
    levels: tuple[Level, ...]


# Not the pages' cache, which keeps few results for a large table: a forecast is always tiny.
@cached(LRUCache(512), lambda spec, data, cells=1: (spec, data.fingerprint, cells), Lock())
def forecast(spec: ExperimentSpec, data: Dataset, cells: int = 1) -> Forecast:
    """The cost of `cells` runs of the spec. Raises `InputError` if it does not suit the data."""
    data = without_giveaways(data, giveaways(data, spec.against_rest), keep=spec.keep_giveaways)
    plan = make_plan(spec, spec.contenders, data, for_forecast=True)
    workers = min(cpu_count(), spec.repeats * sum(level.folds for level in plan.levels))
    seconds = processor_seconds(plan) / workers
    # At most this many out-of-fold predictions will be kept.
    predictions = len(plan.dataset.y) * len(plan.contenders) * len(plan.levels) * spec.repeats
    return Forecast(cells * seconds, cells * predictions, plan.levels)


def _quicker_sample(spec: ExperimentSpec, data: Dataset, cells: int) -> int | None:
    """The largest sample size that runs quickly, or else the smallest. None if none is smaller."""
    smaller = [rows for rows in _SAMPLES if rows < (spec.sample or len(data.y))]
    size = None
    for rows in smaller:
        try:
            seconds = forecast(spec.replace(sample=rows), data, cells).seconds
        except InputError:  # So few rows cannot reach the ratios.
            break
        size = rows
        if seconds <= LONG_SECONDS:
            break
    return size


def needs_starting(job: Job | None) -> bool:
    return job is None or job.state in (State.CANCELLED, State.FAILED)


def run_button(job: Job | None) -> None:
    if needs_starting(job):
        st.button("Run", key="run", type="primary", on_click=_ask)


def was_asked() -> bool:
    """Whether a button asked for a run. Each press is reported once."""
    return st.session_state.pop(_ASKED, False)


def show_forecast(spec: ExperimentSpec, data: Dataset, cells: int = 1) -> None:
    seconds = forecast(spec, data, cells).seconds
    with st.container(horizontal=True, vertical_alignment="center"):
        show_wait(seconds)
        if seconds > LONG_SECONDS and (rows := _quicker_sample(spec, data, cells)):
            sooner = duration(forecast(spec.replace(sample=rows), data, cells).seconds)
            label = f"Run on a stratified sample of {rows:,} rows ({sooner})"
            st.button(label, on_click=_ask, args=[rows])


def show_wait(seconds: float) -> None:
    text = f":orange-background[Not run yet. A run will take {duration(seconds)}.]"
    st.markdown(text, width="content")


def _ask(sample: int | None = None) -> None:
    if sample is not None:
        session().choose(model_settings.SAMPLE, sample)
    st.session_state[_ASKED] = True
