"""Runs a comparison on any executor. The numbers do not depend on which."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import closing, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from overlapcore.data.dataset import Dataset
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.executors import as_executor
from overlapcore.experiments.fitting import FoldResult, Task, TaskResult, describe_error, run_task
from overlapcore.experiments.levels import Level
from overlapcore.experiments.plan import Plan, make_plan
from overlapcore.experiments.results import Results
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import load_source

_SPLIT_TASKS_ABOVE_ROWS = 5_000
_POLL_SECONDS = 0.1
_WORKER_DIED = "Its worker process died, perhaps for want of memory. Try a sample of the rows."
_CANCELLED = "It was cancelled from outside, perhaps because the cluster was stopped or restarted."

FinishedTasks = Generator[tuple[int, TaskResult], None, None]


def run_experiment(
    spec: ExperimentSpec,
    dataset: Dataset | None = None,
    executor: Executor | None = None,
    *,
    on_progress: Callable[[Results], object] | None = None,
    cancel: Event | None = None,
) -> Results:
    """Cross-validate every method of the spec on the same folds.

    Parameters
    ----------
    spec : ExperimentSpec
    dataset : Dataset, optional
        By default, loaded from ``spec.source``.
    executor : concurrent.futures.Executor or distributed.Client, optional
        By default, everything runs in this thread. It is left open.
    on_progress : callable, optional
        Called with the results so far: at the start, and after each task.
    cancel : threading.Event, optional
        Once it is set, the results so far are returned; they are not `complete`.

    Returns
    -------
    Results

    See Also
    --------
    overlapcore.compare : The same engine for arrays, your own estimators and any splitter.

    Examples
    --------
    >>> from overlapcore.data import Source
    >>> from overlapcore.experiments import ExperimentSpec, run_experiment
    >>> spec = ExperimentSpec(source=Source("catalogue", "haberman"), learners=["nb"], folds=3)
    >>> list(run_experiment(spec).scores)
    ['method', 'learner', 'ratio', 'repeat', 'fold', 'metric', 'value']
    """
    dataset = load_source(spec.source) if dataset is None else dataset
    plan = make_plan(spec, spec.contenders, dataset)
    return run_plan(plan, executor, on_progress=on_progress, cancel=cancel)


def run_plan(
    plan: Plan,
    executor: Executor | None = None,
    *,
    on_progress: Callable[[Results], object] | None = None,
    cancel: Event | None = None,
) -> Results:
    """Run a plan, for `run_experiment` and `compare`. The other arguments are the former's."""
    tasks = list(_tasks(plan))
    task_results: dict[int, TaskResult] = {}

    def so_far() -> Results:
        done = tuple((tasks[number], task_results[number]) for number in sorted(task_results))
        results = Results.of(plan, done, len(tasks))
        if on_progress is not None:
            on_progress(results)
        return results

    cancel = Event() if cancel is None else cancel
    if executor is None:
        finishing = _run_serially(plan, tasks, cancel)
    else:
        finishing = _run_on_executor(
            as_executor(executor), replace(plan, given_splits={}), tasks, cancel
        )
    results = so_far()
    with closing(finishing):
        for number, result in finishing:
            task_results[number] = result
            results = so_far()
    return results


def _tasks(plan: Plan) -> Iterator[Task]:
    """One task per fold. On a large table, a method that shares nothing is a task of its own."""
    contenders = plan.contenders
    large = len(plan.dataset.y) > _SPLIT_TASKS_ABOVE_ROWS
    alone = [
        contender for contender in contenders if large and not contender.definition.shares_fits
    ]
    together = tuple(contender for contender in contenders if contender not in alone)
    for fold in plan.folds():
        if together or plan.settings.regions:
            yield Task(fold, together, plan.settings.regions)
        yield from (Task(fold, (contender,), regions=False) for contender in alone)


def _run_serially(plan: Plan, tasks: list[Task], cancel: Event) -> FinishedTasks:
    for number, task in enumerate(tasks):
        if cancel.is_set():
            return
        yield number, run_task(plan, task)


def _run_on_executor(
    executor: Executor, plan: Plan, tasks: list[Task], cancel: Event
) -> FinishedTasks:
    """Each task's result as it ends.

    A worker that dies loses all its pool's unfinished tasks. Those are run again, one method
    at a time, so that only the method at fault fails.
    """
    # Waiting tasks all refer to one table. A cluster would copy it for each, so it is sent ahead.
    handle = executor.share(plan) if hasattr(executor, "share") else plan
    lost = []
    with closing(_submit_all(executor, handle, tasks, cancel)) as finishing:
        for number, result in finishing:
            if result is None:
                lost.append(number)
            else:
                yield number, result
    fatal: set[tuple[Level, tuple[Contender, ...]]] = set()
    for number in sorted(lost):
        task_results = []
        for part in _split_task(tasks[number]):
            kind = part.fold.level, part.contenders
            again = [] if kind in fatal else [part]
            result = dict(_submit_all(executor, handle, again, cancel)).get(0)
            if cancel.is_set():
                return
            if result is None:
                fatal.add(kind)
            task_results.append(result or _failure(part, _WORKER_DIED))
        fits = tuple(fit for result in task_results for fit in result.fits)
        yield number, replace(task_results[-1], fits=fits)


def _split_task(task: Task) -> Iterator[Task]:
    """One task for each of the task's methods, then one for its regions if it records them."""
    yield from (Task(task.fold, (contender,), regions=False) for contender in task.contenders)
    if task.regions:
        yield Task(task.fold, (), regions=True)


def _submit_all(
    executor: Executor, handle: Any, tasks: list[Task], cancel: Event
) -> Generator[tuple[int, TaskResult | None], None, None]:
    """Each task's result as it ends, or None if its pool broke."""
    finished: SimpleQueue[Future[TaskResult]] = SimpleQueue()
    waiting: dict[Future[TaskResult], int] = {}
    try:
        for number, task in enumerate(tasks):
            try:
                future = executor.submit(run_task, handle, task)
            except BrokenExecutor:
                yield number, None
            else:
                waiting[future] = number
                future.add_done_callback(finished.put)
        while waiting and not cancel.is_set():
            with suppress(Empty):
                future = finished.get(timeout=_POLL_SECONDS)
                number = waiting.pop(future)
                yield number, _result_of(future, tasks[number])
    finally:
        for future in waiting:
            future.cancel()


def _result_of(future: Future[TaskResult], task: Task) -> TaskResult | None:
    try:
        return future.result()
    except BrokenExecutor:
        return None
    except CancelledError:
        return _failure(task, _CANCELLED)
    except Exception as error:  # A cluster has errors of its own.
        return _failure(task, describe_error(error))


def _failure(task: Task, error: str) -> TaskResult:
    return TaskResult((FoldResult(error),) * len(task.contenders))
