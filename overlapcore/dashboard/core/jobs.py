"""Long work in the background, which outlives a rerun, a page change and a reload.

Nothing here calls Streamlit. A job is found only by its owner's secret, which is never in a URL.
"""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from threading import Condition, Event, Thread
from time import monotonic
from typing import Any

from cachetools import TTLCache

from overlapcore.errors import InputError
from overlapcore.experiments.executors import LocalWorkers

MOST_WAITING = 50
MOST_KEPT = 30_000_000
"""The sizes of all finished jobs together. A unit is one prediction, of about 12 bytes."""
OUT_OF_MEMORY = "The server ran out of memory. Use fewer rows or columns."
_LEAST_SIZE = MOST_KEPT // 100
_SECONDS_KEPT = 6 * 3600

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
    work : callable
        Called with the keywords ``executor``, ``on_progress`` and ``cancel``. It is dropped when
        the job ends, and with it the table that it refers to.
    request : object
        What was asked for, so that a page can tell whether its controls have changed since.
    quick : bool
        Quick jobs have their own queue, so that one long run cannot hold up other visitors.
    """

    work: Callable[..., Any] | None
    request: Any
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


class JobQueue:
    """Two queues (lanes), quick and long. Each runs one job at a time on low-priority workers."""

    def __init__(self, make_workers: Callable[[], Any]) -> None:
        self._make_workers = make_workers
        self._changed = Condition()
        self._active: dict[Hashable, Job] = {}
        self._finished: TTLCache[Hashable, Job] = TTLCache(
            MOST_KEPT, _SECONDS_KEPT, getsizeof=lambda job: max(job.size, _LEAST_SIZE)
        )
        self._lanes: list[Thread] = []
        self._closed = False

    def start(self, owner: Hashable, job: Job) -> None:
        """Queue a job in place of whichever one this owner had."""
        if job.size > MOST_KEPT:
            raise InputError(
                f"This run would hold {job.size:,} predictions, and the dashboard keeps at most "
                f"{MOST_KEPT:,}. Use a sample, fewer methods or repeats, or the command line."
            )
        with self._changed:
            if owner not in self._active and len(self._active) >= MOST_WAITING:
                raise InputError("The server's queue is full. Try again when some runs have ended.")
            self.cancel(owner)
            self._finished.pop(owner, None)
            self._active[owner] = job
            if not self._lanes:
                self._lanes = [
                    Thread(target=self._serve, args=[q], daemon=True) for q in (True, False)
                ]
                for lane in self._lanes:
                    lane.start()
            self._changed.notify_all()

    def find(self, owner: Hashable) -> Job | None:
        with self._changed:
            return self._active.get(owner) or self._finished.get(owner)

    def ahead_of(self, job: Job) -> int:
        """How many jobs must end before this one starts."""
        with self._changed:
            lane = [each for each in self._active.values() if each.quick == job.quick]
            return lane.index(job) if job in lane else 0

    def cancel(self, owner: Hashable) -> None:
        """Stop this owner's job. What it has finished stays."""
        with self._changed:
            if job := self._active.get(owner):
                job.stop.set()
                self._finish(owner, job, State.CANCELLED)

    def close(self) -> None:
        """Stop everything, or Python would wait at exit for every task handed to a worker."""
        with self._changed:
            self._closed = True
            for owner in list(self._active):
                self.cancel(owner)
            self._changed.notify_all()
        for lane in self._lanes:
            lane.join()

    def _serve(self, quick: bool) -> None:
        workers = self._make_workers()
        while taken := self._take(quick):
            if not self._run(*taken, workers):
                workers.kill()
                workers = self._make_workers()
            del taken
        workers.kill()

    def _take(self, quick: bool) -> tuple[Hashable, Job, Any] | None:
        with self._changed:
            while not self._closed:
                for owner, job in self._active.items():
                    if job.quick == quick:
                        job.state, job.started = State.RUNNING, monotonic()
                        return owner, job, job.work
                self._changed.wait()
        return None

    def _run(self, owner: Hashable, job: Job, work: Callable[..., Any], workers: Any) -> bool:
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
            job.error = str(error)
        except MemoryError:
            job.error = OUT_OF_MEMORY
        except Exception as error:  # The thread must survive to run the next job.
            _log.exception("A job failed")
            job.error = f"The run stopped with {type(error).__name__}. The server's log has more."
        with self._changed:
            if job.active:
                self._finish(owner, job, state)
        return job.state == State.DONE

    def _finish(self, owner: Hashable, job: Job, state: State) -> None:
        job.state, job.work = state, None
        self._finished[owner] = self._active.pop(owner)


JOBS = JobQueue(lambda: LocalWorkers(low_priority=True))
