"""Fit a method on the visitor's data, and predict a second file."""

from concurrent.futures import BrokenExecutor, Executor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import PurePath
from threading import Event
from typing import Any
from uuid import UUID

import streamlit as st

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
from overlapcore.dashboard.core.state.model_settings import AGAINST_REST, LEARNER, SAMPLE, SWITCHES
from overlapcore.dashboard.core.state.spec_fields import fit_settings
from overlapcore.dashboard.core.state.store import STORE, memory_of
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
from overlapcore.experiments.prediction import Predictions, predict
from overlapcore.experiments.prediction_notes import describe_fit
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows, read_new_rows
from overlapcore.io.readers.files import read_table
from overlapcore.io.writing import to_csv
from overlapcore.text import counted

_KIND = "predict"
_IN_USE, _OFFERED = "to-predict", "offered-to-predict"
"""A new file, or a new layout, takes the place of the one in use only once it can be read."""


@dataclass(frozen=True, eq=False)
class _NewFile:
    upload: Upload
    matched_to: tuple[UUID, str] | None = None
    """The reading and fingerprint of the data for which `rows` were read."""
    rows: NewRows | InputError | None = None

    @cached_property
    def nbytes(self) -> int:
        rows = self.rows
        read = memory_of(rows.X, rows.original) if isinstance(rows, NewRows) else 0
        return len(self.upload.content) + read


def show_prediction_tab(data: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        file_control("Rows to predict", f"{FORMATS}.", lambda *file: _offer(Upload(*file)))
        task = _choose_method(data)
    _more_settings(data)
    spec = _chosen_spec(data, task)
    st.markdown(f"**Predicts with** {md(describe_fit(spec, data))}")
    file = _file_in_use(data)
    if file is None or not isinstance(rows := file.rows, NewRows):
        return
    if rows.shift:
        st.warning(md(rows.shift))
    show_notices(rows.notices)

    request = (spec, data.fingerprint, file.upload.digest, file.upload.layout)
    job = find_job(_KIND, request)
    if job and job.state == State.DONE:
        _show_result(job.result, file.upload.name, rows.decimal)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job is None or not job.active:
            _predict_button(request, spec, data, rows)
        if job:
            watch(job, status)


def _slot(kind: str) -> str:
    """Each data set has its own file to predict, which all readings of one upload share."""
    return f"{kind}-{selected_data.selection(session().link).partition('.')[0]}"


def _file_in_use(data: Dataset) -> _NewFile | None:
    """Draws how the newest file is laid out, and why it cannot be used, if it cannot."""
    offered = _matched(_OFFERED, data)
    if offered and isinstance(offered.rows, NewRows):
        _withdraw()
        keep(_slot(_IN_USE), offered, offered.nbytes)
    file = _matched(_IN_USE, data)
    if (newest := offered or file) is None:
        st.markdown(
            "The file needs this data's feature columns, in any order. The label may be absent."
        )
        return None
    upload, rows = newest.upload, newest.rows
    with (
        st.expander(f"How {md(upload.name)} is laid out", isinstance(rows, InputError)),
        st.container(horizontal=True),
    ):
        layout_controls(upload, upload.layout, partial(_change_layout, upload))
    if isinstance(rows, InputError):
        st.error(for_page(rows))
        if file and offered:
            st.button(
                f"Keep {md(file.upload.name)}, which is still in use below", on_click=_withdraw
            )
    return file


def _matched(kind: str, data: Dataset) -> _NewFile | None:
    file, training = STORE.get(visitor().id, _slot(kind)), (data.reading, data.fingerprint)
    if file and file.matched_to != training:
        upload = file.upload
        read = partial(read_table, upload.content, upload.name)
        rows = result_or_error(lambda: read_new_rows(data, read, upload.layout))
        file = _NewFile(upload, training, rows)
        keep(_slot(kind), file, file.nbytes)
    return STORE.get(visitor().id, _slot(kind))


def _offer(upload: Upload) -> None:
    keep(_slot(_OFFERED), _NewFile(upload), len(upload.content))


def _withdraw() -> None:
    STORE.remove(visitor().id, _slot(_OFFERED))


def _change_layout(upload: Upload, **changes: Any) -> None:
    # Two controls may change in one instant.
    offered = STORE.get(visitor().id, _slot(_OFFERED))
    layout = offered.upload.layout if offered else upload.layout
    _offer(Upload(upload.name, upload.content, replace(layout, **changes)))


def _choose_method(data: Dataset) -> Dataset:
    """Draw the main controls. Returns the data as the method will see it."""
    method = METHODS[widgets.select(PREDICT_WITH, width=220)]
    if method.takes_learner:
        widgets.select(LEARNER, width=165)
    against_rest = method.binary_only or (len(data.classes) > 2 and current()[AGAINST_REST])
    task = choose_two_classes() if against_rest else data
    decision_controls(width=130)
    return task


def _more_settings(data: Dataset) -> None:
    with st.expander("More settings, shared with Compare"):
        rows, schemes, svms = st.columns(3)
        with rows:
            if not widgets.box(SAMPLE) and len(data.y) > SAMPLE_ROWS:
                widgets.toggle(FIT_ON_SAMPLE, wrap=True)
            if len(data.classes) > 2:
                widgets.toggle(AGAINST_REST, wrap=True)
            widgets.toggle(SWITCHES["plain_folds"], wrap=True)
        with schemes:
            scheme_controls(data)
        with svms:
            svm_controls()


def _chosen_spec(data: Dataset, task: Dataset) -> ExperimentSpec:
    settings = fit_settings(current(), data, task)
    if not current()[SAMPLE] and len(data.y) > SAMPLE_ROWS and current()[FIT_ON_SAMPLE]:
        settings["sample"] = SAMPLE_ROWS
    return ExperimentSpec(
        methods=[current()[PREDICT_WITH]],
        learners=[current()[LEARNER]] if METHODS[current()[PREDICT_WITH]].takes_learner else [],
        add_baselines=False,
        calibrate=True,
        **settings,
    )


def _predict_button(request: object, spec: ExperimentSpec, data: Dataset, rows: NewRows) -> None:
    seconds = None
    # One fold's work is about one fit's. A class of one row allows no folds, but can be fitted.
    with suppress(InputError):
        plan = make_plan(spec, spec.contenders, data, warn=False)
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
    try:
        return None if cancel.is_set() else future.result()
    except BrokenExecutor as error:
        raise InputError("The fit stopped, perhaps for want of memory. Try a sample.") from error


def _show_result(predictions: Predictions, name: str, decimal: str) -> None:
    counts = predictions.predicted.value_counts()
    tally = ", ".join(f"{count:,} as “{label}”" for label, count in counts.head(8).items())
    with st.container(horizontal=True, vertical_alignment="center"):
        download_button(
            "Download predictions",
            lambda: to_csv(predictions.rows, decimal),
            f"{PurePath(name).stem}-predictions.csv",
            type="primary",
        )
        st.markdown(md(f"Predicted: {tally}{', …' if len(counts) > 8 else '.'}"))
    if predictions.chosen:
        st.markdown(md(predictions.chosen))
    names, added = list(predictions.rows), predictions.added
    show_preview(predictions.rows[names[-added:] + names[:-added]], height=320)
    st.caption(md(" ".join(predictions.notes)))
