"""Long work in the background, which outlives a rerun, a page change and a reload.

Nothing here calls Streamlit. A job is found by its visitor and by what was asked for, so a page
cannot show another visitor's result, or a result for other settings or other data.
"""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from threading import Condition, Event, Thread
from time import monotonic
from typing import Any

from cachetools import Cache, TTLCache

from overlapcore.dashboard.core.state.store import HOURS_KEPT
from overlapcore.errors import OUT_OF_MEMORY, InputError
from overlapcore.experiments.executors import LocalWorkers

EVERYONE = "everyone"
"""In place of a visitor, for a job that all of them watch. It is kept, and none can cancel it."""
MOST_WAITING = 50
MOST_KEPT = 30_000_000
"""The sizes of all finished jobs together. A unit is one prediction, of about 12 bytes."""
MOST_EACH = 12
"""How many finished jobs of one kind a visitor keeps from each lane."""
SECONDS_KEPT = HOURS_KEPT * 3600
"""Counted from when a result was last looked at."""
_LEAST_SIZE = MOST_KEPT // 1000

_log = logging.getLogger(__name__)


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


@dataclass(eq=False)
class Job:
    """A background computation, and its latest result.

    Attributes
    ----------
    visitor, kind : str
        Whose it is, and what sort of result it gives.
    request : hashable
        Everything that the result depends on: the settings, and the data's fingerprint.
    work : callable
        Called with the keywords ``executor``, ``on_progress`` and ``cancel``. It is dropped when
        the job ends, and with it the table that it refers to.
    quick : bool
        Quick jobs have their own queue, so that one long run cannot hold up other visitors.
    """

    visitor: str
    kind: str
    request: Any
    work: Callable[..., Any] | None
    quick: bool = True
    size: int = 0
    state: State = State.WAITING
    result: Any = None
    error: str = ""
    started: float = 0.0
    stop: Event = field(default_factory=Event)

    @property
    def active(self) -> bool:
        return self.state in (State.WAITING, State.RUNNING)

    @property
    def key(self) -> Hashable:
        return self.visitor, self.kind, self.request


class JobQueue:
    """Two queues (lanes), quick and long. Each runs one job at a time on low-priority workers."""

    def __init__(
        self, make_workers: Callable[[], Any], clock: Callable[[], float] = monotonic
    ) -> None:
        self._make_workers = make_workers
        self._changed = Condition()
        self._active: list[Job] = []
        self._finished: TTLCache[Hashable, Job] = TTLCache(
            MOST_KEPT, SECONDS_KEPT, clock, getsizeof=lambda job: max(job.size, _LEAST_SIZE)
        )
        self._shared: dict[Hashable, Job] = {}
        self._lanes: list[Thread] = []
        self._closed = False

    def start(self, job: Job) -> Job:
        """Queue a job, unless the same one is active or done. Returns the one to watch.

        It takes the place of any job of its kind that the visitor has waiting in its lane.
        """
        if job.size > MOST_KEPT:
            raise InputError(
                f"This run would hold {job.size:,} predictions, and the dashboard keeps at most "
                f"{MOST_KEPT:,}. Use a sample, fewer methods or repeats, or the command line."
            )
        with self._changed:
            same = self.find(job.visitor, job.kind, job.request)
            if same and (same.active or same.state == State.DONE):
                return same
            waiting = next((e for e in self._like(job) if e.state == State.WAITING), None)
            if waiting:
                waiting.state, waiting.work = State.CANCELLED, None
                self._active[self._active.index(waiting)] = job
            elif len(self._active) < MOST_WAITING:
                self._active.append(job)
            else:
                raise InputError("The server's queue is full. Try again when some runs have ended.")
            self._finished.pop(job.key, None)
            if not self._lanes:
                self._lanes = [
                    Thread(target=self._serve, args=[q], daemon=True) for q in (True, False)
                ]
                for lane in self._lanes:
                    lane.start()
            self._changed.notify_all()
        return job

    def find(self, visitor: str, kind: str, request: Hashable) -> Job | None:
        key = visitor, kind, request
        with self._changed:
            if job := self._finished.pop(key, None):
                self._finished[key] = job  # Its time starts again.
            job = job or self._shared.get(key)
            return job or next((each for each in self._active if each.key == key), None)

    def of(self, visitor: str) -> list[Job]:
        """A visitor's jobs: the finished ones, least recently seen first, then the active ones."""
        with self._changed:
            self._finished.expire()
            # Reading by key would count as a use, and change which job is dropped next.
            kept = [Cache.__getitem__(self._finished, key) for key in list(self._finished)]
            return [job for job in (*kept, *self._active) if job.visitor == visitor]

    def expire(self) -> None:
        """Drop the results that nobody has looked at for `SECONDS_KEPT`."""
        with self._changed:
            self._finished.expire()

    def ahead_of(self, job: Job) -> int:
        """How many jobs must end before this one starts."""
        with self._changed:
            lane = [each for each in self._active if each.quick == job.quick]
            return lane.index(job) if job in lane else 0

    def cancel(self, job: Job) -> None:
        """Stop a job. What it has finished stays."""
        with self._changed:
            if job.active:
                job.stop.set()
                self._finish(job, State.CANCELLED)

    def forget(self, visitor: str) -> None:
        """Stop and drop all of a visitor's jobs."""
        with self._changed:
            for job in self.of(visitor):
                self.cancel(job)
                self._finished.pop(job.key, None)

    def close(self) -> None:
        """Stop everything, or Python would wait at exit for every task handed to a worker."""
        with self._changed:
            self._closed = True
            for job in list(self._active):
                self.cancel(job)
            self._changed.notify_all()
        for lane in self._lanes:
            lane.join()

    def _like(self, job: Job) -> list[Job]:
        """The same visitor's jobs of this kind and lane."""
        return [e for e in self.of(job.visitor) if (e.kind, e.quick) == (job.kind, job.quick)]

    def _serve(self, quick: bool) -> None:
        workers = self._make_workers()
        while taken := self._take(quick):
            if not self._run(*taken, workers):
                workers.kill()
                workers = self._make_workers()
            del taken
        workers.kill()

    def _take(self, quick: bool) -> tuple[Job, Any] | None:
        with self._changed:
            while not self._closed:
                for job in self._active:
                    if job.quick == quick:
                        job.state, job.started = State.RUNNING, monotonic()
                        return job, job.work
                self._changed.wait()
        return None

    def _run(self, job: Job, work: Callable[..., Any], workers: Any) -> bool:
        """Run a job. Returns whether it finished, which leaves the workers idle and reusable."""

        def report(result: object) -> None:
            with self._changed:
                if job.active:
                    job.result = result

        state = State.FAILED
        try:
            report(work(executor=workers, on_progress=report, cancel=job.stop))
            state = State.DONE
        except InputError as error:
            job.error = error.notice
        except MemoryError:
            job.error = OUT_OF_MEMORY
        except Exception as error:  # The thread must survive to run the next job.
            _log.exception("A job failed")
            job.error = f"The run stopped with {type(error).__name__}. The server's log has more."
        with self._changed:
            if job.active:
                self._finish(job, state)
        return job.state == State.DONE

    def _finish(self, job: Job, state: State) -> None:
        job.state, job.work = state, None
        self._active.remove(job)
        if job.visitor == EVERYONE and state == State.DONE:
            self._shared[job.key] = job
            return
        self._finished[job.key] = job
        for old in [each for each in self._like(job) if not each.active][:-MOST_EACH]:
            self._finished.pop(old.key, None)


JOBS = JobQueue(lambda: LocalWorkers(low_priority=True))
