"""The Compare page's controls: the spec that they stand for, and starting a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import pandas as pd
import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.fit_settings import (
    scheme_controls,
    svm_controls,
)
from overlapcore.dashboard.core.controls.plot import sliders
from overlapcore.dashboard.core.controls.progress import find_job
from overlapcore.dashboard.core.controls.runs import forecast
from overlapcore.dashboard.core.controls.sidebar import choose_two_classes
from overlapcore.dashboard.core.page import current, visitor
from overlapcore.dashboard.core.state import model_settings, selected_data
from overlapcore.dashboard.core.state.jobs import EVERYONE, JOBS, QUICK_SECONDS, Job
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.model_settings import BUDGET, COST, SWITCHES
from overlapcore.dashboard.core.state.selected_data import ROWS_TO_TEACH_WITH
from overlapcore.dashboard.core.state.settings import Choice, Choices, NumberList, Switch
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.core.state.spec_fields import (
    chosen_metric,
    fit_settings,
    shared_settings,
    tuned_record,
)
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import binary_only
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec, Spec, StudySpec

COMPARISON = "comparison"
UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}
"""For the controls above a picture, whose options say what they are."""

_HIGHEST_DEFAULT = 20
_GUIDE = Switch("method-guide", "Explain the methods", "", False)
_DRAWN_RATIO = replace(selected_data.RATIO, label="Imbalance before undersampling")


@dataclass(frozen=True)
class RunRequest:
    """The spec and data of a job, by which it is found. `choices` lead back to its address."""

    spec: Spec
    fingerprint: str
    choices: Mapping[str, str] = field(default_factory=dict, compare=False)


def run_controls(data: Dataset | None, *, with_folds: bool = True) -> None:
    """What to run on the data or, with None, in a study. Methods and ratios are on the page."""
    state, by = current(), _by(current())
    with st.container(horizontal=True, key="compared"):
        widgets.multiselect(_methods(data), wrap=True)
        if with_folds:
            levels = model_settings.KEPT if state[by] == "kept" else _ratios(data)
            widgets.numbers(levels, wrap=True, placeholder="As the data is")
    with widgets.sidebar(), st.container(key="learners"):
        widgets.multiselect(_learners(data), wrap=True)
        # The guide was once a tab, which stored links name.
        guide = replace(_GUIDE, default=state.link.chosen.get("compare-tab") == "methods")
        is_explained = widgets.toggle(guide)
    if is_explained:
        rows = [(each.label, str(each.family), each.help) for each in METHODS.values()]
        table = pd.DataFrame(rows, columns=["Method", "Family", "What it does"])
        st.dataframe(table, hide_index=True)
    with widgets.more_settings():
        if with_folds:
            _fold_controls(data, by)
        if data and len(data.classes) > 2:
            widgets.toggle(model_settings.AGAINST_REST, wrap=True)
        widgets.toggle(model_settings.ADD_BASELINES, wrap=True)
        scheme_controls(data)
        svm_controls()


def _fold_controls(data: Dataset | None, by: Choice) -> None:
    if data and data.source.kind == "generated":
        sliders(_DRAWN_RATIO)
    widgets.buttons(by)
    for number in (model_settings.FOLDS, model_settings.REPEATS, model_settings.SAMPLE):
        widgets.box(number)
    widgets.toggle(SWITCHES["thin_training_only"], wrap=True)
    widgets.toggle(SWITCHES["plain_folds"], wrap=True)


def _learners(data: Dataset | None) -> Choices:
    """Generated data starts on SCE-SVM's own learner, so that every line has the same baseline."""
    setting = model_settings.COMPARED_LEARNERS
    is_generated = data and data.source.kind == "generated"
    return replace(setting, default=("rbf-svm",)) if is_generated else setting


def _methods(data: Dataset | None) -> Choices:
    """By default, none that would make two classes of several.

    A study starts with few, since each further method takes more sets to tell any two apart.
    """
    setting = model_settings.COMPARED_METHODS
    if data is None:
        return replace(setting, default=Spec.model_fields["methods"].default)
    usable = (key for key in setting.default if not binary_only([METHODS[key]], data))
    return replace(setting, default=tuple(usable))


def _ratios(data: Dataset | None) -> NumberList:
    """A real table is used as it is by default. Generated data starts at its own ratio."""
    setting = model_settings.RATIOS
    if data is None or data.source.kind != "generated":
        return setting
    own, majority = data.source.generator.ratio, max(data.counts.values())
    offered = tuple(ratio for ratio in setting.suggested if majority / ratio >= 2)
    higher = [
        ratio
        for ratio in offered
        if 1.25 * own <= ratio <= _HIGHEST_DEFAULT and majority / ratio >= ROWS_TO_TEACH_WITH
    ]
    return replace(setting, default=(own, *higher) if higher else (), suggested=offered)


def choose_task(data: Dataset) -> Dataset:
    """The data as the methods will see it. If that takes a choice of class, this draws it."""
    methods = (METHODS[key] for key in current()[_methods(data)])
    chosen = len(data.classes) > 2 and current()[model_settings.AGAINST_REST]
    return choose_two_classes() if chosen or binary_only(methods, data) else data


def chosen_spec(state: Snapshot, data: Dataset, task: Dataset) -> ExperimentSpec:
    spec = ExperimentSpec(**_what_to_run(state, data), **fit_settings(state, data, task))
    return spec.replace(tuned=tuned_record(state, data, spec))


def chosen_study(datasets: Sequence[Dataset]) -> StudySpec:
    sources = [each.source for each in datasets]
    # That switch vouches for one table's columns.
    settings = shared_settings(current()) | {"keep_giveaways": False}
    return StudySpec(sources=sources, **_what_to_run(current(), None), **settings)


def _what_to_run(state: Snapshot, data: Dataset | None) -> dict[str, Any]:
    by_share = state[_by(state)] == "kept"
    needs_calibration = METRICS[chosen_metric(state)].calibrated
    return {
        "methods": state[_methods(data)],
        "learners": state[_learners(data)],
        "ratios": () if by_share else state[_ratios(data)],
        "kept": state[model_settings.KEPT] if by_share else (),
        "repeats": state[model_settings.REPEATS],
        "calibrate": needs_calibration and not (state[COST] or state[BUDGET]),
        "add_baselines": state[model_settings.ADD_BASELINES],
    }


def _by(state: Snapshot) -> Choice:
    """How imbalance is set. The default is by share kept, if the link gives such shares."""
    return (
        replace(model_settings.BY, default="kept")
        if state[model_settings.KEPT]
        else model_settings.BY
    )


def comparison_job(spec: ExperimentSpec, data: Dataset, asked: bool) -> Job | None:
    """The job for exactly this spec and data. A quick one starts without being asked."""
    opening, example = _opening_request()
    if spec == opening:
        job = JOBS.find(EVERYONE, COMPARISON, RunRequest(spec, example.fingerprint))
        return job if job and not asked else prepare_opening()
    table = selected_data.dataset_as_read(current())  # The spec names any columns left out.
    request = RunRequest(spec, table.fingerprint, current().link.chosen)
    job, cost = find_job(COMPARISON, request), forecast(spec, data)
    work, quick = partial(run_experiment, spec, data), cost.seconds <= QUICK_SECONDS
    if asked or (job is None and quick):
        job = Job(visitor().id, COMPARISON, request, work, quick, cost.predictions, asked)
        return JOBS.start(job)
    return job


def prepare_opening() -> Job:
    """Start the comparison that the page opens on. It holds nobody's data, so all share it."""
    spec, data = _opening_request()
    request, work = RunRequest(spec, data.fingerprint), partial(run_experiment, spec, data)
    return JOBS.start(Job(EVERYONE, COMPARISON, request, work))


@cache
def _opening_request() -> tuple[ExperimentSpec, Dataset]:
    state = Snapshot(Link("compare"))
    data = selected_data.dataset_as_read(state)
    return chosen_spec(state, data, data), data
