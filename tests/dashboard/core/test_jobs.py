import time
import weakref

import pytest

from overlapcore.dashboard.core.jobs import MOST_KEPT, MOST_WAITING, Job, JobQueue, State
from overlapcore.errors import InputError


class Workers:
    killed = False

    def kill(self):
        self.killed = True


class Work:
    """Reports a partial result, then waits to be released or cancelled."""

    def __init__(self, released=False):
        self.released, self.workers = released, None

    def __call__(self, executor, on_progress, cancel):
        self.workers = executor
        on_progress("partial")
        until(lambda: self.released or cancel.is_set())
        return "whole"


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.fixture
def queue():
    queue = JobQueue(Workers)
    yield queue
    queue.close()


def started(queue, owner, work, **options):
    job = Job(work, request=None, **options)
    queue.start(owner, job)
    return job


def test_jobs_wait_their_turn_but_a_long_one_does_not_hold_up_quick_ones(queue):
    first = Work()
    long = [started(queue, name, work, quick=False) for name, work in (("a", first), ("b", Work()))]
    quick = started(queue, "c", Work(released=True))
    until(lambda: quick.state == State.DONE and long[0].result == "partial")
    assert (long[1].state, queue.ahead_of(long[1])) == (State.WAITING, 1)
    first.released = True
    until(lambda: long[1].state == State.RUNNING)
    assert (long[0].state, long[0].result) == (State.DONE, "whole")


def test_a_cancel_keeps_the_partial_result_and_touches_nobody_else(queue):
    works = Work(), Work(), Work(released=True)
    mine, theirs = started(queue, "me", works[0]), started(queue, "you", works[1], quick=False)
    behind = started(queue, "next", works[2])
    until(lambda: mine.result and theirs.result)
    queue.cancel("me")
    queue.cancel("stranger")
    until(lambda: behind.state == State.DONE)
    assert (mine.state, mine.result) == (State.CANCELLED, "partial")
    assert theirs.state == State.RUNNING
    assert [work.workers.killed for work in works] == [True, False, False]
    assert (queue.find("me"), queue.find("stranger")) == (mine, None)


def test_an_owner_has_one_job_and_the_queue_has_a_cap(queue):
    jobs = [started(queue, owner, Work()) for owner in range(MOST_WAITING)]
    with pytest.raises(InputError, match="queue is full"):
        started(queue, "one more", Work())
    again = started(queue, 3, Work())
    assert (jobs[3].state, queue.find(3)) == (State.CANCELLED, again)


def test_finished_jobs_are_bounded_and_let_go_of_their_table(queue):
    work = Work(released=True)
    gone = weakref.ref(work)
    started(queue, "a", work, size=MOST_KEPT // 2)
    del work
    jobs = [started(queue, name, Work(released=True), size=MOST_KEPT // 2) for name in "bc"]
    until(lambda: jobs[-1].state == State.DONE)
    assert [queue.find(name) for name in "abc"] == [None, *jobs]
    assert gone() is None


def test_a_run_too_large_to_keep_is_refused_and_the_last_one_stays(queue):
    kept = started(queue, "a", Work(released=True))
    with pytest.raises(InputError, match="command line"):
        started(queue, "a", Work(), size=MOST_KEPT + 1)
    assert queue.find("a") is kept


@pytest.mark.parametrize(
    ("error", "message"), [(KeyError, "KeyError"), (MemoryError, "ran out of memory")]
)
def test_a_failed_job_says_so_and_the_lane_goes_on(queue, error, message):
    def fail(**_):
        raise error

    failed, after = started(queue, "a", fail), started(queue, "b", Work(released=True))
    until(lambda: after.state == State.DONE)
    assert failed.state == State.FAILED
    assert message in failed.error


def test_closing_ends_running_work_and_its_workers(queue):
    work = Work()
    job = started(queue, "a", work)
    until(lambda: job.result)
    queue.close()
    assert (job.state, work.workers.killed) == (State.CANCELLED, True)
