import time
import weakref

import pytest

from overlapcore.dashboard.core.state.jobs import (
    EVERYONE,
    MOST_EACH,
    MOST_KEPT,
    MOST_WAITING,
    QUICK_SECONDS,
    SECONDS_AWAY,
    SECONDS_AWAY_ALONE,
    SECONDS_UNWATCHED,
    TURN_SECONDS,
    Job,
    JobQueue,
    State,
)
from overlapcore.errors import InputError


class Workers:
    killed = False

    def kill(self):
        self.killed = True


class Work:
    """Reports a partial result, then waits to be released or cancelled."""

    def __init__(self, released=False):
        self.released, self.workers, self.starts = released, None, 0

    def __call__(self, executor, on_progress, cancel):
        self.workers = executor
        self.starts += 1
        on_progress("partial")
        until(lambda: self.released or cancel.is_set())
        return "whole"


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def review(queue, clock):
    """Lets time pass, with these jobs on their visitors' screens and these others present."""

    def after(seconds, *shown, present=()):
        clock.now += seconds
        queue.review({*present, *(job.visitor for job in shown)}, {job.key for job in shown})

    return after


@pytest.fixture
def queue(clock):
    queue = JobQueue(Workers, clock)
    yield queue
    queue.close()


def started(queue, visitor, work, request=None, **options):
    return queue.start(Job(visitor, "run", request, work, **options))


def finished(queue, visitor, request=None, **options):
    job = started(queue, visitor, Work(released=True), request, **options)
    until(lambda: job.state == State.DONE)
    return job


def found(queue, visitor, request=None):
    return queue.find(visitor, "run", request)


def test_jobs_wait_their_turn_but_a_long_one_does_not_hold_up_quick_ones(queue):
    first = Work()
    long = [started(queue, name, work, quick=False) for name, work in (("a", first), ("b", Work()))]
    quick = started(queue, "c", Work(released=True))
    until(lambda: quick.state == State.DONE and long[0].result == "partial")
    assert (long[1].state, queue.ahead_of(long[1])) == (State.WAITING, 1)
    first.released = True
    until(lambda: long[1].state == State.RUNNING)
    assert (long[0].state, long[0].result) == (State.DONE, "whole")


def test_a_job_that_overruns_makes_way_and_loses_nothing_even_beside_a_long_one(queue, review):
    work = Work()
    long, slow = started(queue, "a", Work(), quick=False), started(queue, "b", work)
    quick = started(queue, "c", Work(released=True))
    review(TURN_SECONDS, long, slow, quick)
    assert quick.state == State.WAITING
    review(1, long, slow, quick)
    until(lambda: quick.state == State.DONE)
    assert (long.state, slow.state) == (State.RUNNING, State.RUNNING)
    work.released = True
    until(lambda: slow.state == State.DONE)
    assert (slow.result, work.starts) == ("whole", 1)


def test_a_second_job_that_overruns_gives_up_its_workers_and_starts_again_later(queue, review):
    works = Work(), Work(), Work(released=True)
    jobs = _, second, quick = [started(queue, *each) for each in zip("abc", works, strict=True)]
    review(TURN_SECONDS + 1, *jobs)
    until(lambda: second.result)
    review(QUICK_SECONDS, *jobs)
    assert quick.state == State.WAITING
    review(1, *jobs)
    until(lambda: quick.state == State.DONE and works[1].workers.killed)
    assert (second.state, second.result, queue.ahead_of(second)) == (State.WAITING, "partial", 1)
    works[0].released = works[1].released = True
    until(lambda: second.state == State.DONE)
    assert (second.result, [work.starts for work in works]) == ("whole", [1, 2, 1])


def test_quick_jobs_take_over_each_others_workers(queue):
    works = Work(released=True), Work(released=True)
    jobs = [started(queue, *each) for each in zip("ab", works, strict=True)]
    until(lambda: jobs[1].state == State.DONE)
    assert works[0].workers is works[1].workers
    assert not works[0].workers.killed


def test_workers_are_made_ready_before_the_next_job_comes():
    made = []
    queue = JobQueue(lambda: made.append(Workers()) or made[-1])
    for _ in range(2):
        queue.review((), ())
    (ready,) = made
    job = started(queue, "a", work := Work())
    until(lambda: job.result)
    queue.close()
    assert work.workers is ready


def test_no_spare_workers_start_beside_a_job_that_has_just_begun(clock):
    made = []
    queue = JobQueue(lambda: made.append(Workers()) or made[-1], clock)
    job = started(queue, "a", Work(), quick=False)
    until(lambda: job.result)
    pools = []
    for seconds in (QUICK_SECONDS, QUICK_SECONDS + 1):
        clock.now = seconds
        queue.review({"a"}, {job.key})
        pools.append(len(made))
    queue.close()
    assert pools == [1, 2]


def test_a_job_that_started_by_itself_ends_when_no_page_shows_it(queue, review):
    work = Work()
    job, shared = started(queue, "me", work), started(queue, EVERYONE, Work(), quick=False)
    until(lambda: job.result)
    review(1000, job)
    review(SECONDS_UNWATCHED)
    assert job.active
    review(1, present=["me"])
    until(lambda: work.workers.killed)
    assert (found(queue, "me"), shared.state) == (None, State.RUNNING)


def test_a_job_started_by_hand_ends_only_when_its_visitor_has_long_been_away(queue, review):
    job = started(queue, "me", Work(), by_hand=True)
    until(lambda: job.result)
    for _ in range(2):
        review(1000, present=["me"])
        review(SECONDS_AWAY_ALONE, present=["you"])
    assert job.active
    review(1, present=["you"])
    assert (found(queue, "me"), job.state, job.result) == (job, State.CANCELLED, "partial")


def test_an_absent_visitors_job_ends_sooner_if_somebody_else_needs_its_place(queue, review):
    mine, yours = (started(queue, who, Work(), quick=False, by_hand=True) for who in ("me", "you"))
    review(SECONDS_AWAY, present=["you"])
    assert (mine.state, yours.state) == (State.RUNNING, State.WAITING)
    review(1, present=["you"])
    assert (mine.state, yours.state) == (State.CANCELLED, State.RUNNING)


def test_a_cancel_keeps_the_partial_result_and_touches_nobody_else(queue):
    works = Work(), Work(), Work(released=True)
    mine, theirs = started(queue, "me", works[0]), started(queue, "you", works[1], quick=False)
    behind = started(queue, "next", works[2])
    until(lambda: mine.result and theirs.result)
    queue.cancel(mine)
    until(lambda: behind.state == State.DONE)
    assert (mine.state, mine.result) == (State.CANCELLED, "partial")
    assert theirs.state == State.RUNNING
    until(lambda: works[0].workers.killed)
    assert [work.workers.killed for work in works[1:]] == [False, False]
    assert (found(queue, "me"), found(queue, "stranger")) == (mine, None)


def test_the_queue_has_a_cap_and_a_newer_request_takes_its_visitors_place_in_it(queue):
    jobs = [started(queue, visitor, Work()) for visitor in range(MOST_WAITING)]
    with pytest.raises(InputError, match="queue is full"):
        started(queue, "one more", Work())
    newer = started(queue, 3, Work(), "other settings")
    assert (jobs[3].active, found(queue, 3), queue.ahead_of(newer)) == (False, None, 3)


def test_a_request_finds_its_own_result_and_is_not_run_twice(queue):
    first, second = finished(queue, "me", 1), finished(queue, "me", 2)
    assert [found(queue, "me", request) for request in (1, 2, 3)] == [first, second, None]
    assert queue.find("me", "map", 1) is found(queue, "you", 1) is None
    assert started(queue, "me", Work(), 1) is first


def test_a_new_request_leaves_a_running_one_alone_and_a_cancelled_one_can_restart(queue):
    running = started(queue, "me", Work(), 1)
    until(lambda: running.result)
    started(queue, "me", Work(released=True), 2)
    assert running.state == State.RUNNING
    queue.cancel(running)
    assert finished(queue, "me", 1) is found(queue, "me", 1) is not running


def test_many_quick_runs_push_out_only_their_own_visitors_least_used(queue):
    long, theirs = finished(queue, "me", "long", quick=False), finished(queue, "you")
    quick = [finished(queue, "me", request) for request in range(MOST_EACH)]
    found(queue, "me", 0)
    newest = finished(queue, "me", "newest")
    assert set(queue.of("me")) == {long, quick[0], *quick[2:], newest}
    assert found(queue, "you") is theirs


def test_a_result_waits_twelve_hours_for_each_visit_but_not_for_ever():
    hours = 0
    queue = JobQueue(Workers, lambda: hours * 3600)
    job = finished(queue, "me")
    queue.close()
    for _ in range(3):
        hours += 11.9
        assert found(queue, "me") is job
    hours += 12.1
    assert found(queue, "me") is None


def test_forgetting_stops_and_drops_one_visitors_jobs(queue):
    finished(queue, "me", 1)
    theirs, running = finished(queue, "you"), started(queue, "me", Work(), 2)
    until(lambda: running.result)
    queue.forget("me")
    assert (queue.of("me"), queue.of("you"), running.stop.is_set()) == ([], [theirs], True)


def test_finished_jobs_are_bounded_and_let_go_of_their_table(queue):
    work = Work(released=True)
    gone = weakref.ref(work)
    started(queue, "a", work, size=MOST_KEPT // 2)
    del work
    jobs = [started(queue, name, Work(released=True), size=MOST_KEPT // 2) for name in "bc"]
    until(lambda: jobs[-1].state == State.DONE)
    assert [found(queue, name) for name in "abc"] == [None, *jobs]
    assert gone() is None


def test_a_run_too_large_to_keep_is_refused_and_the_last_one_stays(queue):
    kept = started(queue, "a", Work(released=True))
    with pytest.raises(InputError, match="command line"):
        started(queue, "a", Work(), size=MOST_KEPT + 1)
    assert found(queue, "a") is kept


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
