"""Fit a method on the visitor's data, and predict a second file."""

from concurrent.futures import Executor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from threading import Event
from typing import Any
from uuid import UUID

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.files import download_button, file_control
from overlapcore.dashboard.core.controls.fit_settings import (
    FIT_ON_SAMPLE,
    PREDICT_WITH,
    SAMPLE_ROWS,
    decision_controls,
    scheme_controls,
    svm_controls,
)
from overlapcore.dashboard.core.controls.giveaways import ask_about_giveaways, not_yet_said
from overlapcore.dashboard.core.controls.progress import (
    duration,
    find_job,
    processor_seconds,
    status,
    watch,
)
from overlapcore.dashboard.core.controls.sidebar import choose_two_classes
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, for_page, session, visitor
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.jobs import JOBS, MOST_KEPT, QUICK_SECONDS, Job, State
from overlapcore.dashboard.core.state.model_settings import (
    AGAINST_REST,
    BUDGET,
    COST,
    LEARNER,
    SAMPLE,
    SWITCHES,
)
from overlapcore.dashboard.core.state.spec_fields import fit_settings, tuned_record
from overlapcore.dashboard.core.state.store import STORE, memory_of
from overlapcore.dashboard.data.diagnosing import diagnosis_with_progress
from overlapcore.dashboard.data.draft import Upload, result_or_error
from overlapcore.dashboard.data.drafts import FORMATS, keep
from overlapcore.dashboard.data.review import layout_controls, show_notices, show_preview
from overlapcore.data.dataset import Dataset
from overlapcore.defaults import PREDICTING_METHOD
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.diagnosis.verdict import in_brief, predict_settings
from overlapcore.errors import InputError
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.plan import make_plan
from overlapcore.experiments.prediction import Predictions, predict
from overlapcore.experiments.prediction_notes import describe_fit
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows, read_new_rows
from overlapcore.io.readers.files import read_table
from overlapcore.io.writing import to_csv
from overlapcore.text import counted, listed

_KIND = "predict"
_IN_USE, _OFFERED = "to-predict", "offered-to-predict"
"""A new file, or a new layout, takes the place of the one in use only once it can be read."""


@dataclass(frozen=True, eq=False)
class _NewFile:
    upload: Upload
    matched_to: tuple[UUID, str] | None = None
    """The reading and fingerprint of the data for which `rows` were read."""
    rows: NewRows | InputError | None = None


def _keep(kind: str, file: _NewFile) -> None:
    read = memory_of(file.rows.X, file.rows.original) if isinstance(file.rows, NewRows) else 0
    keep(_slot(kind), file, len(file.upload.content) + read)


def show_prediction(data: Dataset) -> None:
    refusal, answer = st.container(), st.container()
    controls, remarks = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    with controls:
        file_control("New rows to predict", f"{FORMATS}.", lambda *file: _offer(Upload(*file)))
        method = widgets.select(PREDICT_WITH, width=220)
    with remarks:
        found = diagnosis_with_progress(data) if method not in METHODS else None
        if not found and method not in METHODS:
            return
    with controls:
        settings = {} if found else _chosen_settings(data, method)
    usable = selected_data.with_usable_columns(current(), data, settings.get("against_rest"))
    with remarks:
        ask_about_giveaways(settings.get("against_rest"))
        best = _best_model(found, on_all_columns=usable is data) if found else {}
    with controls:
        settings = _best_settings(found, best) if found else settings
    if not settings.get("sample") and len(data.y) > SAMPLE_ROWS:
        with widgets.more_settings():
            if widgets.toggle(FIT_ON_SAMPLE, wrap=True):
                settings["sample"] = SAMPLE_ROWS
    spec = ExperimentSpec(add_baselines=False, calibrate=True, **settings)
    spec = spec.replace(tuned=tuned_record(current(), data, spec))
    why = (
        " The cost is set to count both classes alike." if spec.cost == best.get("cost", 0) else ""
    )
    st.markdown(f"**Predicts with** {md(describe_fit(spec, usable))}{why}")
    action = st.container(horizontal=True, vertical_alignment="center")
    file = _file_in_use(usable, refusal)
    if file is None or not isinstance(rows := file.rows, NewRows):
        return
    if rows.shift:
        st.warning(md(rows.shift))
    show_notices(rows.notices)

    request = (spec, data.fingerprint, file.upload.digest, file.upload.layout)
    job = find_job(_KIND, request)
    if job and job.state == State.DONE:
        with answer:
            _show_answer(job.result, file.upload.name, rows.decimal)
        _show_rows(job.result)
        return
    with action:
        if job is None or not job.active:
            _predict_button(request, spec, data, rows)
        if job:
            watch(job, status)


def _slot(kind: str) -> str:
    """Each data set has its own file to predict, which all readings of one upload share."""
    return f"{kind}-{selected_data.selection(session().link).partition('.')[0]}"


def _file_in_use(data: Dataset, refusal: DeltaGenerator) -> _NewFile | None:
    """Draws how the newest file is laid out, and in `refusal` why it cannot be used."""
    offered = _matched(_OFFERED, data)
    if offered and isinstance(offered.rows, NewRows):
        _withdraw()
        _keep(_IN_USE, offered)
    file = _matched(_IN_USE, data)
    if (newest := offered or file) is None:
        st.markdown("The file needs the model's columns, in any order. The label may be absent.")
        return None
    upload, rows = newest.upload, newest.rows
    with (
        st.expander(f"**{md(upload.name)}**: how it is laid out", isinstance(rows, InputError)),
        st.container(horizontal=True),
    ):
        layout_controls(upload, upload.layout, partial(_change_layout, upload))
    if isinstance(rows, InputError):
        refusal.error(f"**{md(upload.name)} cannot be used.** {for_page(rows)}")
        if file and offered:
            label = f"Keep {md(file.upload.name)}, which is still in use below"
            refusal.button(label, on_click=_withdraw)
    return file


def _matched(kind: str, data: Dataset) -> _NewFile | None:
    file, training = STORE.get(visitor().id, _slot(kind)), (data.reading, data.fingerprint)
    if file and file.matched_to != training:
        upload = file.upload
        read = partial(read_table, upload.content, upload.name)
        rows = result_or_error(lambda: read_new_rows(data, read, upload.layout))
        _keep(kind, _NewFile(upload, training, rows))
    return STORE.get(visitor().id, _slot(kind))


def _offer(upload: Upload) -> None:
    _keep(_OFFERED, _NewFile(upload))


def _withdraw() -> None:
    STORE.remove(visitor().id, _slot(_OFFERED))


def _change_layout(upload: Upload, **changes: Any) -> None:
    # Two controls may change in one instant.
    offered = STORE.get(visitor().id, _slot(_OFFERED))
    layout = offered.upload.layout if offered else upload.layout
    _offer(Upload(upload.name, upload.content, replace(layout, **changes)))


def _best_model(found: Diagnosis, *, on_all_columns: bool) -> dict[str, Any]:
    """Its settings, with a warning if there is none to trust."""
    errors = found.errors if on_all_columns else found.errors_without
    if not (best := predict_settings(errors, found.dataset)):
        brief = in_brief(found.verdict, found.errors, found.key_columns, found.errors_without)
        st.warning(md(brief[0]))
    return best


def _best_settings(found: Diagnosis, best: dict[str, Any]) -> dict[str, Any]:
    """Draws the cost, which starts at the best model's unless there is a budget, and the budget."""
    cost = replace(COST, default=0 if current()[BUDGET] else best.get("cost", 0))
    method, learner = best.pop("method", PREDICTING_METHOD), best.pop("learner", None)
    return best | {
        "cost": widgets.box(cost, format="%g", width=160) or None,
        "budget": widgets.box(BUDGET, width=160) or None,
        "methods": [method],
        "learners": [learner] if learner else [],
        "source": found.dataset.source,
        "seed": found.random_state,
        "keep_giveaways": current()[SWITCHES["keep_giveaways"]],
    }


def _chosen_settings(data: Dataset, key: str) -> dict[str, Any]:
    """Draws the controls that bear on this method. Compare shares their values."""
    method, several = METHODS[key], len(data.classes) > 2
    learners = [widgets.select(LEARNER, width=165)] if method.takes_learner else []
    against_rest = method.binary_only or (several and current()[AGAINST_REST])
    task = choose_two_classes() if against_rest else data
    decision_controls(width=160)
    with widgets.more_settings():
        widgets.box(SAMPLE)
        if several:
            widgets.toggle(AGAINST_REST, wrap=True)
        widgets.toggle(SWITCHES["plain_folds"], wrap=True)
        scheme_controls(data)
        svm_controls()
    return fit_settings(current(), data, task) | {"methods": [key], "learners": learners}


def _predict_button(request: object, spec: ExperimentSpec, data: Dataset, rows: NewRows) -> None:
    seconds = None
    # One fold's work is about one fit's. A class of one row allows no folds, but can be fitted.
    with suppress(InputError):
        plan = make_plan(spec, spec.contenders, data, for_forecast=True)
        seconds = processor_seconds(plan) / plan.levels[0].folds
    if st.button(f"Predict {counted(len(rows.X), 'row')}", type="primary"):
        work = partial(_predict_on_worker, spec, replace(data, original=None), rows)
        quick, size = (seconds or 0) <= QUICK_SECONDS, min(rows.original.size, MOST_KEPT)
        JOBS.start(Job(visitor().id, _KIND, request, work, quick, size, by_hand=True))
        st.rerun()
    if seconds is not None:
        st.markdown(f"Fitting should take {duration(seconds)}.", width="content")


def _predict_on_worker(
    spec: ExperimentSpec,
    data: Dataset,
    rows: NewRows,
    *,
    executor: Executor,
    on_progress: object,
    cancel: Event,
) -> Predictions | None:
    future = executor.submit(predict, spec, data, rows, budget_counts_new_rows=True)
    while not (future.done() or cancel.is_set()):
        wait([future], timeout=0.1)
    return None if cancel.is_set() else future.result()


def _show_answer(predictions: Predictions, name: str, decimal: str) -> None:
    counts = predictions.predicted.value_counts()
    tally = listed((f"{count:,} as “{label}”" for label, count in counts.items()), 8)
    st.markdown(f"**Predicted for {md(name)}: {md(tally)}.** {for_page(predictions.notes[1])}")
    download_button(
        "Download predictions",
        lambda: to_csv(predictions.rows, decimal),
        f"{PurePath(name).stem}-predictions.csv",
        type="primary",
    )


def _show_rows(predictions: Predictions) -> None:
    flagged, _, *others = predictions.notes
    others = not_yet_said(others)
    st.caption(" ".join(map(for_page, filter(None, (flagged, predictions.chosen, *others)))))
    names, added = list(predictions.rows), predictions.added
    show_preview(predictions.rows[names[-added:] + names[:-added]])
