"""Fit a method on the visitor's data, and predict a second file."""

from concurrent.futures import BrokenExecutor, Executor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import PurePath
from threading import Event
from typing import Any

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.controls import LEARNER, METHOD_LABELS, DetectorControls
from overlapcore.dashboard.core.jobs import JOBS, MOST_KEPT, Job, State
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.progress import (
    QUICK_SECONDS,
    duration,
    processor_seconds,
    status,
    watch,
)
from overlapcore.dashboard.core.settings import Choice, Switch
from overlapcore.dashboard.data.draft import Upload, result_or_error
from overlapcore.dashboard.data.review import (
    FORMATS,
    for_page,
    layout_controls,
    show_notices,
    show_preview,
)
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.plan import make_plan
from overlapcore.experiments.prediction import Predictions, predict
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows, read_new_rows
from overlapcore.io.readers.files import read_table
from overlapcore.io.writing import to_csv
from overlapcore.text import counted

_SAMPLE_ROWS = 10_000
METHOD = Choice(
    "method",
    "Method",
    "It is fitted on all the rows. The Compare page shows which method suits this data.",
    "plain",
    METHOD_LABELS,
)
FIT_ON_SAMPLE = Switch(
    "fit-sample",
    f"Fit on a sample of {_SAMPLE_ROWS:,} rows",
    "A stratified sample is much quicker, and the result says that it was used.",
    False,
)
_FILE = "file-to-predict"


@dataclass(frozen=True, eq=False)
class _NewFile:
    upload: Upload
    training: Dataset = field(repr=False)

    @cached_property
    def rows(self) -> NewRows | InputError:
        read = partial(read_table, self.upload.content, self.upload.name)
        return result_or_error(lambda: read_new_rows(self.training, read, self.upload.layout))


def show_prediction_tab(data: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        file = _choose_file(data)
        spec = _choose_method(data)
    if file is None:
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
    show_notices(rows.notices)

    # The upload's id is random and stays on the server, so nobody else can name this job.
    owner, request = (file.upload.id, "predict"), (spec, data.reading)
    job = JOBS.find(*owner, request)
    if job and job.state == State.DONE:
        _show_result(job.result, file.upload.name, rows.decimal)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job is None or not job.active:
            _predict_button(owner, request, spec, data, rows)
        if job:
            watch(job, status)


def _choose_file(data: Dataset) -> _NewFile | None:
    def receive() -> None:
        sent = st.session_state["upload-new"]
        _set_file(sent and _NewFile(Upload(sent.name, sent.getvalue()), data))

    st.file_uploader(
        "Rows to predict", key="upload-new", help=f"{FORMATS}.", on_change=receive, width=400
    )
    file = st.session_state.get(_FILE)
    if file and file.training.reading != data.reading:
        file = st.session_state[_FILE] = replace(file, training=data)
    return file


def _set_file(file: _NewFile | None) -> None:
    if before := st.session_state.get(_FILE):
        JOBS.forget(before.upload.id)
    st.session_state[_FILE] = file


def _change_layout(**changes: Any) -> None:
    file = st.session_state[_FILE]
    layout = replace(file.upload.layout, **changes)
    _set_file(replace(file, upload=Upload(file.upload.name, file.upload.content, layout)))


def _choose_method(data: Dataset) -> ExperimentSpec:
    method = METHODS[METHOD.select(width=220)]
    learner = LEARNER.select(width=165, disabled=not method.takes_learner)
    against_rest = selected_data.two_class_dataset().positive if method.binary_only else None
    sampled = len(data.y) > _SAMPLE_ROWS and FIT_ON_SAMPLE.toggle()
    svdds = DetectorControls(data.classes).settings(
        data.one_against_rest(against_rest) if against_rest else data
    )
    return ExperimentSpec(
        source=data.source,
        methods=[METHOD.value],
        learners=[learner],
        against_rest=against_rest,
        sample=_SAMPLE_ROWS if sampled else None,
        nu=svdds.nu,
        width=svdds.width,
        exact=svdds.exact,
        seed=int(selected_data.SEED.value),
    )


def _predict_button(
    owner: tuple[str, str], request: object, spec: ExperimentSpec, data: Dataset, rows: NewRows
) -> None:
    seconds = None
    # One fold's work is about one fit's. A class of one row allows no folds, but can be fitted.
    with suppress(InputError):
        plan = make_plan(spec, spec.contenders, data)
        seconds = processor_seconds(plan) / plan.levels[0].folds
    if st.button(f"Predict {counted(len(rows.X), 'row')}", type="primary"):
        work = partial(_predict_on_worker, spec, replace(data, original=None), rows)
        quick = (seconds or 0) <= QUICK_SECONDS
        JOBS.start(Job(*owner, request, work, quick, min(rows.original.size, MOST_KEPT)))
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
    names = list(predictions.rows)
    show_preview(predictions.rows[names[-3:] + names[:-3]], height=320)
    st.caption(md(" ".join(predictions.notes)))
