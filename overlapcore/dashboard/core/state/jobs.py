"""Long work in the background, which outlives a rerun, a page change and a reload.

Nothing here calls Streamlit. A job is found by its visitor and by what was asked for, so a page
cannot show another visitor's result, or a result for other settings or other data.
"""

import logging
from collections.abc import Callable, Container, Hashable
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from threading import Event, RLock, Thread
from time import monotonic
from typing import Any

from cachetools import Cache, TTLCache

from overlapcore.dashboard.core.state.store import HOURS_KEPT
from overlapcore.errors import OUT_OF_MEMORY, InputError
from overlapcore.experiments.executors import LocalWorkers
from overlapcore.experiments.worker import import_engine

EVERYONE = "everyone"
"""In place of a visitor, for a job that all of them watch. It is kept, and none can cancel it."""
QUICK_SECONDS = 10
"""The longest forecast of a quick job, and the longest that a job may keep quick ones waiting."""
TURN_SECONDS = 3
"""A job makes way this soon, if it can do so without starting again."""
SECONDS_UNWATCHED = 5
"""How long a job that started by itself outlives the last page that showed it."""
SECONDS_AWAY, SECONDS_AWAY_ALONE = 120, 3600
"""How long a job that was started by hand outlives its visitor's last tab: if another needs its
place, and if none does. A laptop that sleeps over lunch has no tab either."""
MOST_WAITING = 50
MOST_KEPT = 30_000_000
"""The sizes of all finished jobs together. A unit is one prediction, of about 12 bytes."""
MOST_EACH = 12
"""How many finished jobs of one kind a visitor keeps: this many quick, and as many long."""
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


class Lane(Enum):
    """A queue that runs one job at a time."""

    QUICK = auto()
    OVERRUN = auto()
    """For jobs that were taken to be quick and are not. Behind a long one they might wait hours."""
    LONG = auto()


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
        Whether it starts in the quick lane, as any may that is not known to be long.
    by_hand : bool
        Whether the visitor asked for it. If so, it goes on while they look at other things.
    """

    visitor: str
    kind: str
    request: Any
    work: Callable[..., Any] | None
    quick: bool = True
    size: int = 0
    by_hand: bool = False
    lane: Lane = Lane.QUICK
    state: State = State.WAITING
    result: Any = None
    error: str = ""
    started: float = 0.0
    awaited: float = 0.0
    stop: Event = field(default_factory=Event)

    @property
    def active(self) -> bool:
        return self.state in (State.WAITING, State.RUNNING)

    @property
    def key(self) -> Hashable:
        return self.visitor, self.kind, self.request


class JobQueue:
    """Runs the first job of each lane, each on a thread and a pool of workers of its own."""

    def __init__(
        self, make_workers: Callable[[], Any], clock: Callable[[], float] = monotonic
    ) -> None:
        self._make_workers, self._clock = make_workers, clock
        self._spare_workers: Any = None
        """Kept ready for the next job, since new ones take seconds to start."""
        self._lock = RLock()
        self._active: list[Job] = []
        self._finished: TTLCache[Hashable, Job] = TTLCache(
            MOST_KEPT, SECONDS_KEPT, clock, getsizeof=lambda job: max(job.size, _LEAST_SIZE)
        )
        self._shared: dict[Hashable, Job] = {}
        self._threads: list[Thread] = []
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
        with self._lock:
            same = self.find(job.visitor, job.kind, job.request)
            if same and (same.active or same.state == State.DONE):
                return same
            job.lane, job.awaited = Lane.QUICK if job.quick else Lane.LONG, self._clock()
            queued = (each for each in self._in(job.lane) if each.state == State.WAITING)
            if waiting := next((each for each in queued if each in self._like(job)), None):
                waiting.state, waiting.work = State.CANCELLED, None
                self._active[self._active.index(waiting)] = job
            elif len(self._active) < MOST_WAITING:
                self._active.append(job)
            else:
                raise InputError("The server's queue is full. Try again when some runs have ended.")
            self._finished.pop(job.key, None)
            self._dispatch()
        return job

    def find(self, visitor: str, kind: str, request: Hashable) -> Job | None:
        key = visitor, kind, request
        with self._lock:
            if job := self._finished.pop(key, None):
                self._finished[key] = job  # Its time starts again.
            job = job or self._shared.get(key)
            return job or next((each for each in self._active if each.key == key), None)

    def of(self, visitor: str) -> list[Job]:
        """A visitor's jobs: the finished ones, least recently seen first, then the active ones."""
        with self._lock:
            self._finished.expire()
            # Reading by key would count as a use, and change which job is dropped next.
            kept = [Cache.__getitem__(self._finished, key) for key in list(self._finished)]
            return [job for job in (*kept, *self._active) if job.visitor == visitor]

    def expire(self) -> None:
        """Drop the results that nobody has looked at for `SECONDS_KEPT`."""
        with self._lock:
            self._finished.expire()

    def ahead_of(self, job: Job) -> int:
        """How many jobs must end before this one starts."""
        with self._lock:
            lane = self._in(job.lane)
            return lane.index(job) if job in lane else 0

    def review(self, present: Container[str], shown: Container[Hashable]) -> None:
        """End the jobs that nobody waits for, and clear the quick lane of one that overruns.

        `present` has the visitors with an open tab, and `shown` the keys of their pages' jobs.
        """
        with self._lock:
            now = self._clock()
            # From the back, so that none is started only to be stopped.
            for job in self._active[::-1]:
                is_wanted = job.visitor in present if job.by_hand else job.key in shown
                if is_wanted or job.visitor == EVERYONE:
                    job.awaited = now
                elif now - job.awaited > self._patience(job):
                    self.cancel(job)
                    if not job.by_hand:  # Its page will start it again.
                        self._finished.pop(job.key, None)
            if len(quick := self._in(Lane.QUICK)) > 1:
                self._make_way(quick[0], now - quick[0].started)
            elif not (quick or self._spare_workers or self._closed):
                # Starting workers takes every core, which would delay a job's first results.
                running = (job for job in self._active if job.state == State.RUNNING)
                if all(now - job.started > QUICK_SECONDS for job in running):
                    self._spare_workers = self._make_workers()

    def cancel(self, job: Job) -> None:
        """Stop a job. What it has finished stays."""
        with self._lock:
            if job.active:
                job.stop.set()
                self._finish(job, State.CANCELLED)

    def forget(self, visitor: str) -> None:
        """Stop and drop all of a visitor's jobs."""
        with self._lock:
            for job in self.of(visitor):
                self.cancel(job)
                self._finished.pop(job.key, None)

    def close(self) -> None:
        """Stop everything, or Python would wait at exit for every task handed to a worker."""
        with self._lock:
            self._closed = True
            for job in list(self._active):
                self.cancel(job)
        for thread in self._threads:
            thread.join()
        if self._spare_workers:
            self._spare_workers.kill()

    def _like(self, job: Job) -> list[Job]:
        return [e for e in self.of(job.visitor) if (e.kind, e.quick) == (job.kind, job.quick)]

    def _in(self, lane: Lane) -> list[Job]:
        return [job for job in self._active if job.lane == lane]

    def _patience(self, job: Job) -> float:
        if not job.by_hand:
            return SECONDS_UNWATCHED
        is_in_the_way = any(each.visitor != job.visitor for each in self._in(job.lane))
        return SECONDS_AWAY if is_in_the_way else SECONDS_AWAY_ALONE

    def _make_way(self, job: Job, seconds: float) -> None:
        """It carries on in the overrun lane or, if that is taken, starts again in its turn."""
        must_wait = bool(self._in(Lane.OVERRUN))
        if seconds <= (QUICK_SECONDS if must_wait else TURN_SECONDS):
            return
        if must_wait:
            job.stop.set()
            job.state, job.stop = State.WAITING, Event()
        job.lane = Lane.OVERRUN
        self._active.remove(job)
        self._active.append(job)
        self._dispatch()

    def _dispatch(self) -> None:
        for job in [first for lane in Lane for first in self._in(lane)[:1]]:
            if job.state == State.WAITING and not self._closed:
                job.state, job.started = State.RUNNING, self._clock()
                workers, self._spare_workers = self._spare_workers, None
                arguments = job, job.work, job.stop, workers
                thread = Thread(target=self._run, args=arguments, daemon=True)
                self._threads = [*filter(Thread.is_alive, self._threads), thread]
                thread.start()

    def _run(self, job: Job, work: Callable[..., Any], stop: Event, workers: Any) -> None:
        def report(result: object) -> None:
            with self._lock:
                if not stop.is_set():
                    job.result = result

        error = ""
        try:
            workers = workers or self._make_workers()
            report(work(executor=workers, on_progress=report, cancel=stop))
        except InputError as raised:
            error = raised.notice
        except MemoryError:
            error = OUT_OF_MEMORY
        except (BrokenExecutor, CancelledError):
            error = "The run stopped, perhaps for want of memory. Try a sample of the rows."
        except Exception as raised:
            _log.exception("A job failed")
            error = f"The run stopped with {type(raised).__name__}. The server's log has more."
        with self._lock:
            if not stop.is_set():
                if not (error or self._spare_workers):  # Only a whole run leaves them idle.
                    self._spare_workers, workers = workers, None
                job.error = error
                self._finish(job, State.FAILED if error else State.DONE)
        if workers:
            workers.kill()

    def _finish(self, job: Job, state: State) -> None:
        job.state, job.work = state, None
        self._active.remove(job)
        self._dispatch()
        if job.visitor == EVERYONE and state == State.DONE:
            self._shared[job.key] = job
            return
        self._finished[job.key] = job
        for old in [each for each in self._like(job) if not each.active][:-MOST_EACH]:
            self._finished.pop(old.key, None)


def _started_workers() -> LocalWorkers:
    workers = LocalWorkers(low_priority=True)
    workers.submit(import_engine)  # Any task starts them all.
    return workers


JOBS = JobQueue(_started_workers)
