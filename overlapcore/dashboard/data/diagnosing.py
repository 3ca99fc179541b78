"""The diagnosis as a background job, on a worker process."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Executor
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from multiprocessing import Pipe
from threading import Event
from typing import Any, NamedTuple

import streamlit as st

from overlapcore.dashboard.core.controls.progress import find_job, status, watch
from overlapcore.dashboard.core.page import current, visitor
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.jobs import JOBS, MOST_KEPT, Job, State
from overlapcore.dashboard.core.state.model_settings import DetectorControls
from overlapcore.dashboard.core.state.settings import Switch
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.compute import diagnose
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.models.detector import DetectorSettings
from overlapcore.models.width import AUTO

EVERY_ROW = Switch(
    "every-row",
    "Find every row's neighbours",
    "A large table's row types come from a sample. Finding them all can take many minutes.",
    False,
)
_KIND = "diagnosis"


class Progress(NamedTuple):
    """The job's result, so far."""

    progress: float
    found: Diagnosis | None = None


class _Request(NamedTuple):
    settings: DetectorSettings
    every_row: bool
    seed: int


@dataclass(frozen=True)
class _Runner:
    """All compare equal, so that they play no part in the cache's key."""

    executor: Executor = field(compare=False)
    on_progress: Callable[[Progress], None] = field(compare=False)
    cancel: Event = field(compare=False)


def diagnosis_with_progress(data: Dataset) -> Diagnosis | None:
    """The diagnosis if it is ready. Until then, this draws its progress."""
    job = _job(data)
    if job.state == State.DONE:
        return job.result.found
    watch(job, status)
    if job.state in (State.CANCELLED, State.FAILED) and st.button("Diagnose", type="primary"):
        _job(data, again=True)
        st.rerun()
    return None


def _job(data: Dataset, *, again: bool = False) -> Job:
    """The job for this data and the visitor's settings. One that ended early waits for `again`."""
    controls = DetectorControls(current(), data.classes)
    settings = controls.settings()
    if not controls.width_is_chosen:
        settings = replace(settings, width=AUTO)
    request = _Request(settings, current()[EVERY_ROW], int(current()[selected_data.SEED]))
    key = data.reading, data.fingerprint, request
    if (job := find_job(_KIND, key)) and not again:
        return job
    work, size = partial(_work, data, request), min(data.X.size, MOST_KEPT // 4)
    return JOBS.start(Job(visitor().id, _KIND, key, work, size=size, by_hand=again))


def _work(data: Dataset, request: _Request, **runner: Any) -> Progress:
    return Progress(1, _diagnose(data, request, _Runner(**runner)))


@cached
def _diagnose(data: Dataset, request: _Request, runner: _Runner) -> Diagnosis:
    """Cached, so that visitors who open the same data set share one diagnosis."""
    data = data.checked
    # The cells as read are large, and the worker only needs to know whether there are any.
    light = replace(data, original=None if data.original is None else data.original.head(0))
    reader, writer = Pipe(duplex=False)
    with reader, writer:
        future = runner.executor.submit(
            diagnose,
            light,
            **asdict(request.settings),
            every_row=request.every_row,
            random_state=request.seed,
            # A lambda goes by value, so the worker need not import this module and Streamlit.
            progress=lambda done, _: writer.send(done),
        )
        while not future.done():
            if runner.cancel.is_set():
                raise CancelledError
            if reader.poll(0.05):
                runner.on_progress(Progress(reader.recv()))
    return replace(future.result(), dataset=data)
