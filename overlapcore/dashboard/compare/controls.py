"""The Compare page's controls: the spec that they stand for, its forecast, and starting a run."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Lock
from typing import Any

import streamlit as st
from cachetools import LRUCache, cached
from loky import cpu_count

from overlapcore.dashboard.core import controls, selected_data
from overlapcore.dashboard.core.controls import SWITCHES, DetectorControls, gamma_value
from overlapcore.dashboard.core.jobs import JOBS, Job
from overlapcore.dashboard.core.live import component
from overlapcore.dashboard.core.progress import QUICK_SECONDS, duration, processor_seconds
from overlapcore.dashboard.core.settings import Choice
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.levels import Level
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.plan import binary_only, make_plan
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec

LONG_SECONDS = 45

_FEWEST_SAMPLED = 100
_SAMPLES = (50_000, 20_000, 10_000, 5_000, 2_000, 1_000)
_ASKED = "run-asked"


@dataclass(frozen=True)
class RunRequest:
    """The spec and data of a job. `automatic` marks the example that the page starts by itself."""

    spec: ExperimentSpec
    fingerprint: str
    automatic: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Forecast:
    seconds: float
    predictions: int
    levels: tuple[Level, ...]


def main_controls(data: Dataset) -> Dataset:
    """Draw the row of controls. Returns the data as the methods will see it."""
    methods = controls.COMPARED_METHODS.select(width="stretch", wrap=True)
    controls.COMPARED_LEARNERS.select(width=230, wrap=True)
    levels = controls.KEPT if _by().value == "kept" else controls.RATIOS
    levels.select(width=250, wrap=True, placeholder="As the data is")
    chosen = len(data.classes) > 2 and controls.AGAINST_REST.value
    task = data
    if chosen or binary_only((METHODS[key] for key in methods), data):
        task = selected_data.two_class_dataset()
    with st.popover("More"):
        _more(data)
    return task


def chosen_spec(data: Dataset, task: Dataset) -> ExperimentSpec:
    detector = DetectorControls(data.classes).settings(task)
    by_share, sample = _by().value == "kept", controls.SAMPLE.value
    return ExperimentSpec(
        source=data.source,
        methods=controls.COMPARED_METHODS.value,
        learners=controls.COMPARED_LEARNERS.value,
        ratios=() if by_share else controls.RATIOS.value,
        kept=controls.KEPT.value if by_share else (),
        folds=controls.FOLDS.value,
        repeats=controls.REPEATS.value,
        seed=selected_data.SEED.value,
        against_rest=None if task.classes == data.classes else task.positive,
        sample=max(sample, _FEWEST_SAMPLED) if 0 < sample < len(data.y) else None,
        tune_metric=controls.TUNE_METRIC.value,
        nu=detector.nu,
        width=detector.width,
        exact=detector.exact,
        C=float(controls.C.value),
        gamma=gamma_value(),
        voting=controls.VOTING.value,
        **{field: switch.value for field, switch in SWITCHES.items()},
    )


def _by() -> Choice:
    """How imbalance is set. The default is by share kept, if the link gives such shares."""
    return replace(controls.BY, default="kept") if controls.KEPT.value else controls.BY


def _more(data: Dataset) -> None:
    folds, schemes, svm = st.container(width=660).columns(3)
    with folds:
        controls.FOLDS.box()
        controls.REPEATS.box()
        controls.SAMPLE.box()
        _by().buttons()
        SWITCHES["thin_training_only"].toggle(wrap=True)
        SWITCHES["plain_folds"].toggle(wrap=True)
        if len(data.classes) > 2:
            controls.AGAINST_REST.toggle(wrap=True)
    with schemes:
        detector = DetectorControls(data.classes)
        detector.scope.select()
        for setting in detector.sliders:
            setting.slider()
        SWITCHES["weighted"].toggle(wrap=True)
        SWITCHES["one_against_all"].toggle(wrap=True)
        controls.EXACT.toggle(wrap=True)
    with svm:
        controls.C.select()
        controls.GAMMA.select()
        controls.VOTING.buttons()
        controls.TUNE_METRIC.select()
        SWITCHES["tune_svm"].toggle(wrap=True)


# Not the pages' cache, which keeps few results for a large table: a forecast is always tiny.
@cached(LRUCache(512), lambda spec, data, cells=1: (spec, data.fingerprint, cells), Lock())
def forecast(spec: ExperimentSpec, data: Dataset, cells: int = 1) -> Forecast:
    """The cost of `cells` runs of the spec. Raises `InputError` if it does not suit the data."""
    plan = make_plan(spec, spec.contenders, data)
    workers = min(cpu_count(), spec.repeats * sum(level.folds for level in plan.levels))
    seconds = processor_seconds(plan) / workers
    # At most this many out-of-fold predictions will be kept.
    predictions = len(plan.dataset.y) * len(plan.contenders) * len(plan.levels) * spec.repeats
    return Forecast(cells * seconds, cells * predictions, plan.levels)


def _quicker_sample(spec: ExperimentSpec, data: Dataset) -> int | None:
    """The largest sample size that runs quickly, or else the smallest. None if none is smaller."""
    smaller = [rows for rows in _SAMPLES if rows < (spec.sample or len(data.y))]
    size = None
    for rows in smaller:
        try:
            seconds = forecast(spec.replace(sample=rows), data).seconds
        except InputError:  # So few rows cannot reach the ratios.
            break
        size = rows
        if seconds <= LONG_SECONDS:
            break
    return size


def _start_comparison(visitor: str, request: RunRequest, data: Dataset) -> None:
    start_job((visitor, "comparison"), run_experiment, request, data, forecast(request.spec, data))


def start_job(
    owner: tuple[str, str],
    run: Callable[..., Any],
    request: RunRequest,
    data: Dataset,
    cost: Forecast,
) -> None:
    work = partial(run, request.spec, data)
    JOBS.start(owner, Job(work, request, cost.seconds <= QUICK_SECONDS, cost.predictions))


def visitor_secret() -> str | None:
    """The token that finds this browser tab's jobs, even after a reload. Call it once a run.

    It is None until the browser has sent it, which takes one rerun.
    """
    state = st.session_state

    def remember() -> None:
        if secret := state["visitor"]["secret"]:
            state["visitor-secret"] = str(secret)

    known = state.get("visitor-secret")
    proposed = known or state.setdefault("proposed-secret", secrets.token_urlsafe(24))
    component("visitor")(
        key="visitor", data={"proposed": proposed, "known": bool(known)}, on_secret_change=remember
    )
    return known


def run_button() -> None:
    st.button("Run", type="primary", on_click=_ask)


def was_asked() -> bool:
    """Whether a button asked for a run. Each press is reported once."""
    return st.session_state.pop(_ASKED, False)


def start_or_forecast(
    visitor: str, spec: ExperimentSpec, data: Dataset, asked: bool, arriving: bool
) -> None:
    """Start a run if one was asked for. Otherwise, say how long new settings would take.

    A quick run starts by itself on arrival, but never replaces one that the visitor asked for.
    """
    request, seconds = RunRequest(spec, data.fingerprint), forecast(spec, data).seconds
    job = JOBS.find((visitor, "comparison"))
    outdated = job is None or job.request != request
    replaceable = job is None or (arriving and job.request.automatic and _reloadable(job.request))
    if asked:
        _start_comparison(visitor, request, data)
    elif outdated and replaceable and seconds <= QUICK_SECONDS:
        _start_comparison(visitor, replace(request, automatic=True), data)
    elif outdated:
        lead = "" if job is None else "The results below are for other settings. "
        st.markdown(
            f":orange-background[{lead}A run will take {duration(seconds)}.]", width="content"
        )
        if seconds > LONG_SECONDS:
            _sample_button(spec, data)


def _reloadable(request: RunRequest) -> bool:
    """False for a visitor's own table: a reload forgets it, so its results must be kept."""
    return request.spec.source.kind != "file"


def _sample_button(spec: ExperimentSpec, data: Dataset) -> None:
    if rows := _quicker_sample(spec, data):
        sooner = duration(forecast(spec.replace(sample=rows), data).seconds)
        label = f"Run on a stratified sample of {rows:,} rows ({sooner})"
        st.button(label, on_click=_ask, args=[rows])


def _ask(sample: int | None = None) -> None:
    if sample is not None:
        controls.SAMPLE.set(sample)
    st.session_state[_ASKED] = True
