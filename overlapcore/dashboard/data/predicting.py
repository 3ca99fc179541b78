"""Fit a method on the visitor's data, and predict a second file."""

from concurrent.futures import BrokenExecutor, Executor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from threading import Event
from typing import Any
from uuid import UUID

import streamlit as st

from overlapcore.dashboard.core.controls.fit_settings import (
    FIT_ON_SAMPLE,
    PREDICT_WITH,
    SAMPLE_ROWS,
    decision_controls,
    fit_settings,
    scheme_controls,
    svm_controls,
)
from overlapcore.dashboard.core.controls.progress import (
    QUICK_SECONDS,
    duration,
    processor_seconds,
    status,
    watch,
)
from overlapcore.dashboard.core.markdown import for_page, md
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.jobs import JOBS, MOST_KEPT, Job, State
from overlapcore.dashboard.core.state.model_settings import AGAINST_REST, LEARNER, SAMPLE, SWITCHES
from overlapcore.dashboard.core.state.own_data import file_control
from overlapcore.dashboard.core.state.store import STORE, memory_of
from overlapcore.dashboard.core.state.visitor import visitor_id
from overlapcore.dashboard.data.draft import Upload, result_or_error
from overlapcore.dashboard.data.review import (
    FORMATS,
    keep,
    layout_controls,
    show_notices,
    show_preview,
)
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.plan import make_plan
from overlapcore.experiments.prediction import Predictions, describe_fit, predict
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows, read_new_rows
from overlapcore.io.readers.files import read_table
from overlapcore.io.writing import to_csv
from overlapcore.text import counted

_KIND = "predict"


@dataclass(frozen=True, eq=False)
class _NewFile:
    upload: Upload
    matched_to: tuple[UUID, str] | None = None
    """The reading and fingerprint of the data for which `rows` were read."""
    rows: NewRows | InputError | None = None


def show_prediction_tab(data: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        file = _choose_file(data)
        task = _choose_method(data)
    _more_settings(data)
    spec = _chosen_spec(data, task)
    st.markdown(f"**Predicts with** {md(describe_fit(spec, data))}")
    if file is None or file.rows is None:
        st.markdown(
            "The file needs this data's feature columns, in any order. The label may be absent."
        )
        return
    rows = file.rows
    with (
        st.expander(f"How {md(file.upload.name)} is laid out", isinstance(rows, InputError)),
        st.container(horizontal=True),
    ):
        layout_controls(file.upload, file.upload.layout, _change_layout)
    if isinstance(rows, InputError):
        st.error(for_page(rows))
        return
    if rows.shift:
        st.warning(md(rows.shift))
    show_notices(rows.notices)

    request = (spec, data.fingerprint, file.upload.digest, file.upload.layout)
    job = JOBS.find(visitor_id(), _KIND, request)
    if job and job.state == State.DONE:
        _show_result(job.result, file.upload.name, rows.decimal)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job is None or not job.active:
            _predict_button(request, spec, data, rows)
        if job:
            watch(job, status)


def _file_name() -> str:
    """Each data set has its own file to predict, which all readings of one upload share."""
    return f"to-predict-{selected_data.selection().partition('.')[0]}"


def _choose_file(data: Dataset) -> _NewFile | None:
    file_control("Rows to predict", f"{FORMATS}.", lambda *file: _set_file(Upload(*file)))
    file, training = STORE.get(visitor_id(), _file_name()), (data.reading, data.fingerprint)
    if file and file.matched_to != training:
        upload = file.upload
        read = partial(read_table, upload.content, upload.name)
        rows = result_or_error(lambda: read_new_rows(data, read, upload.layout))
        size = memory_of(rows.X, rows.original) if isinstance(rows, NewRows) else 0
        keep(_file_name(), _NewFile(upload, training, rows), len(upload.content) + size)
    return STORE.get(visitor_id(), _file_name())


def _set_file(upload: Upload) -> None:
    keep(_file_name(), _NewFile(upload), len(upload.content))


def _change_layout(**changes: Any) -> None:
    if file := STORE.get(visitor_id(), _file_name()):
        layout = replace(file.upload.layout, **changes)
        _set_file(Upload(file.upload.name, file.upload.content, layout))


def _choose_method(data: Dataset) -> Dataset:
    """Draw the main controls. Returns the data as the method will see it."""
    method = METHODS[PREDICT_WITH.select(width=220)]
    if method.takes_learner:
        LEARNER.select(width=165)
    against_rest = method.binary_only or (len(data.classes) > 2 and AGAINST_REST.value)
    task = selected_data.two_class_dataset() if against_rest else data
    decision_controls(width=130)
    return task


def _more_settings(data: Dataset) -> None:
    with st.expander("More settings, shared with Compare"):
        rows, schemes, svms = st.columns(3)
        with rows:
            if not SAMPLE.box() and len(data.y) > SAMPLE_ROWS:
                FIT_ON_SAMPLE.toggle(wrap=True)
            if len(data.classes) > 2:
                AGAINST_REST.toggle(wrap=True)
            SWITCHES["plain_folds"].toggle(wrap=True)
        with schemes:
            scheme_controls(data)
        with svms:
            svm_controls()


def _chosen_spec(data: Dataset, task: Dataset) -> ExperimentSpec:
    settings = fit_settings(data, task)
    if not SAMPLE.value and len(data.y) > SAMPLE_ROWS and FIT_ON_SAMPLE.value:
        settings["sample"] = SAMPLE_ROWS
    return ExperimentSpec(
        methods=[PREDICT_WITH.value],
        learners=[LEARNER.value] if METHODS[PREDICT_WITH.value].takes_learner else [],
        add_baselines=False,
        calibrate=True,
        **settings,
    )


def _predict_button(request: object, spec: ExperimentSpec, data: Dataset, rows: NewRows) -> None:
    seconds = None
    # One fold's work is about one fit's. A class of one row allows no folds, but can be fitted.
    with suppress(InputError):
        plan = make_plan(spec, spec.contenders, data)
        seconds = processor_seconds(plan) / plan.levels[0].folds
    if st.button(f"Predict {counted(len(rows.X), 'row')}", type="primary"):
        work = partial(_predict_on_worker, spec, replace(data, original=None), rows)
        quick = (seconds or 0) <= QUICK_SECONDS
        JOBS.start(
            Job(visitor_id(), _KIND, request, work, quick, min(rows.original.size, MOST_KEPT))
        )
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
    future = executor.submit(predict, spec, data, rows)
    while not (future.done() or cancel.is_set()):
        wait([future], timeout=0.1)
    try:
        return None if cancel.is_set() else future.result()
    except BrokenExecutor as error:
        raise InputError("The fit stopped, perhaps for want of memory. Try a sample.") from error


def _show_result(predictions: Predictions, name: str, decimal: str) -> None:
    counts = predictions.predicted.value_counts()
    tally = ", ".join(f"{count:,} as “{label}”" for label, count in counts.head(8).items())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download predictions",
            lambda: to_csv(predictions.rows, decimal),
            f"{PurePath(name).stem}-predictions.csv",
            "text/csv",
            type="primary",
            on_click="ignore",
        )
        st.markdown(md(f"Predicted: {tally}{', …' if len(counts) > 8 else '.'}"))
    names, added = list(predictions.rows), predictions.added
    show_preview(predictions.rows[names[-added:] + names[:-added]], height=320)
    st.caption(md(" ".join(predictions.notes)))
