"""Runs a comparison on any executor. The numbers do not depend on which."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from overlapcore.data.dataset import Dataset
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.executors import as_executor
from overlapcore.experiments.fitting import FoldResult, Task, TaskResult, describe_error, run_task
from overlapcore.experiments.plan import Level, Plan, make_plan
from overlapcore.experiments.results import Results
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import load_source

_SPLIT_TASKS_ABOVE_ROWS = 5_000
_POLL_SECONDS = 0.1
_DIED = "Its worker process died, perhaps for want of memory. Try a sample of the rows."

Arrivals = Generator[tuple[int, TaskResult], None, None]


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
    >>> from overlapcore.data.source import Source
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
    """The engine behind `run_experiment`, whose arguments it takes, and `compare`."""
    tasks = list(_tasks(plan))
    reports: dict[int, TaskResult] = {}

    def so_far() -> Results:
        done = tuple((tasks[number], reports[number]) for number in sorted(reports))
        results = Results.of(plan, done, len(tasks))
        if on_progress is not None:
            on_progress(results)
        return results

    cancel = Event() if cancel is None else cancel
    if executor is None:
        arriving = _run_here(plan, tasks, cancel)
    else:
        arriving = _run_on(as_executor(executor), replace(plan, given_splits={}), tasks, cancel)
    results = so_far()
    with closing(arriving):
        for number, report in arriving:
            reports[number] = report
            results = so_far()
    return results


def _tasks(plan: Plan) -> Iterator[Task]:
    """One task a fold. On a large table, a method that shares nothing is a task of its own."""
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


def _run_here(plan: Plan, tasks: list[Task], cancel: Event) -> Arrivals:
    for number, task in enumerate(tasks):
        if cancel.is_set():
            return
        yield number, run_task(plan, task)


def _run_on(executor: Executor, plan: Plan, tasks: list[Task], cancel: Event) -> Arrivals:
    """Each task's result as it ends.

    A worker that dies loses all its pool's unfinished tasks. Those are run again, one method
    at a time, so that only the method at fault fails.
    """
    # Waiting tasks all refer to one table. A cluster would copy it for each, so it is sent ahead.
    handle = executor.share(plan) if hasattr(executor, "share") else plan
    lost = []
    with closing(_run_together(executor, handle, tasks, cancel)) as arriving:
        for number, report in arriving:
            if report is None:
                lost.append(number)
            else:
                yield number, report
    fatal: set[tuple[Level, tuple[Contender, ...]]] = set()
    for number in sorted(lost):
        reports = []
        for part in _parts(tasks[number]):
            kind = part.fold.level, part.contenders
            again = [] if kind in fatal else [part]
            report = dict(_run_together(executor, handle, again, cancel)).get(0)
            if cancel.is_set():
                return
            if report is None:
                fatal.add(kind)
            reports.append(report or _failure(part, _DIED))
        fits = tuple(fit for report in reports for fit in report.fits)
        yield number, replace(reports[-1], fits=fits)


def _parts(task: Task) -> Iterator[Task]:
    """Each method alone, and last the regions."""
    yield from (Task(task.fold, (contender,), regions=False) for contender in task.contenders)
    if task.regions:
        yield Task(task.fold, (), regions=True)


def _run_together(
    executor: Executor, handle: Any, tasks: list[Task], cancel: Event
) -> Generator[tuple[int, TaskResult | None], None, None]:
    """Each task's report as it ends, or None if its pool broke."""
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
                yield number, _report(future, tasks[number])
    finally:
        for future in waiting:
            future.cancel()


def _report(future: Future[TaskResult], task: Task) -> TaskResult | None:
    try:
        return future.result()
    except BrokenExecutor:
        return None
    except Exception as error:  # A cluster has errors of its own.
        return _failure(task, describe_error(error))


def _failure(task: Task, error: str) -> TaskResult:
    return TaskResult((FoldResult(error),) * len(task.contenders))
