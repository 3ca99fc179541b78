"""Runs a comparison on any executor. The numbers do not depend on which."""

import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import closing, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from overlapcore.data.dataset import Dataset
from overlapcore.errors import describe_error
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.executors import as_executor
from overlapcore.experiments.fitting import Fit, fit_and_score, locate
from overlapcore.experiments.folds import Fold
from overlapcore.experiments.levels import Level
from overlapcore.experiments.plan import Plan, make_plan
from overlapcore.experiments.results import Results
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import load_source
from overlapcore.models.schemes.search import search_fold

_SPLIT_TASKS_ABOVE_ROWS = 5_000
_POLL_SECONDS = 0.1
_WORKER_DIED = "Its worker process died, perhaps for want of memory. Try a sample of the rows."
_CANCELLED = "It was cancelled from outside, perhaps because the cluster was stopped or restarted."

Task = tuple[Fold, tuple[Contender | None, ...]]
"""The methods that one worker fits on one fold. None stands for the SVDDs, to locate its rows."""
FinishedTasks = Generator[tuple[Task, list[Fit]], None, None]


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
    keys = [(fold, each) for fold, contenders in tasks for each in contenders]
    done: dict[tuple[Fold, Contender | None], Fit] = {}

    def so_far() -> Results:
        results = results_of(plan, {key: done[key] for key in keys if key in done}, len(keys))
        if on_progress is not None:
            on_progress(results)
        return results

    cancel = Event() if cancel is None else cancel
    if executor is None:
        finishing = ((task, run_task(plan, task)) for task in tasks if not cancel.is_set())
    else:
        light = replace(plan, given_splits={})
        finishing = _run_on_executor(as_executor(executor), light, tasks, cancel)
    results = so_far()
    with closing(finishing):
        for (fold, contenders), fits in finishing:
            done.update(((fold, each), fit) for each, fit in zip(contenders, fits, strict=True))
            results = so_far()
    for category, message in dict.fromkeys(each for fit in done.values() for each in fit.warnings):
        warnings.warn(message, category, stacklevel=3)
    return results


def results_of(plan: Plan, done: dict[tuple[Fold, Contender | None], Fit], total: int) -> Results:
    """All that the results keep of a plan: not its features."""
    data = plan.dataset
    return Results(
        settings=plan.settings,
        contenders=plan.contenders,
        levels=plan.levels,
        classes=data.classes,
        positive=data.positive,
        y=data.y,
        metrics=tuple(plan.metrics.value),
        protocol=plan.protocol,
        plan_notes=plan.notes,
        done=done,
        total=total,
        source=data.source,
        notices=data.notices,
    )


def run_task(plan: Plan, task: Task) -> list[Fit]:
    """What a worker does."""
    fold, contenders = task
    split, settings, metrics = plan.split(fold), plan.settings, plan.metrics.value

    def trial(at: int) -> Fit:
        each = contenders[at]
        fit = fit_and_score(each, split, settings, metrics) if each else locate(split, settings)
        return replace(fit, model=None)

    return search_fold([e.params.value if e and e.params else {} for e in contenders], trial)


def _tasks(plan: Plan) -> Iterator[Task]:
    """One task per fold. On a large table, a method that shares nothing is a task of its own."""
    large = len(plan.dataset.y) > _SPLIT_TASKS_ABOVE_ROWS
    alone = [each for each in plan.contenders if large and not each.shares_fits]
    wanted = (*plan.contenders, None) if plan.settings.regions else plan.contenders
    together = tuple(each for each in wanted if each not in alone)
    for fold in plan.folds():
        if together:
            yield fold, together
        yield from ((fold, (each,)) for each in alone)


def _run_on_executor(
    executor: Executor, plan: Plan, tasks: list[Task], cancel: Event
) -> FinishedTasks:
    """Each task's fits as it ends.

    A worker that dies loses all its pool's unfinished tasks. Those are run again, one method
    at a time, so that only the method at fault fails.
    """
    # Waiting tasks all refer to one table. A cluster would copy it for each, so it is sent ahead.
    handle = executor.share(plan) if hasattr(executor, "share") else plan
    lost = dict.fromkeys(tasks)
    with closing(_submit_all(executor, handle, tasks, cancel)) as finishing:
        for task, fits in finishing:
            del lost[task]
            yield task, fits
    fatal: set[tuple[Level, Contender | None]] = set()
    for fold, each in ((fold, each) for fold, contenders in lost for each in contenders):
        task = fold, (each,)
        again: list[Task] = [] if (fold.level, each) in fatal or cancel.is_set() else [task]
        finished = dict(_submit_all(executor, handle, again, cancel))
        if cancel.is_set():
            return
        if not finished:
            fatal.add((fold.level, each))
        yield task, finished.get(task, [Fit(_WORKER_DIED)])


def _submit_all(executor: Executor, handle: Any, tasks: list[Task], cancel: Event) -> FinishedTasks:
    """Each task's fits as it ends, but for the tasks whose pool broke."""
    finished: SimpleQueue[Future[list[Fit]]] = SimpleQueue()
    waiting: dict[Future[list[Fit]], Task] = {}
    try:
        for task in tasks:
            with suppress(BrokenExecutor):
                future = executor.submit(run_task, handle, task)
                waiting[future] = task
                future.add_done_callback(finished.put)
        while waiting and not cancel.is_set():
            with suppress(Empty, BrokenExecutor):
                future = finished.get(timeout=_POLL_SECONDS)
                task = waiting.pop(future)
                yield task, _fits_of(future, len(task[1]))
    finally:
        for future in waiting:
            future.cancel()


def _fits_of(future: Future[list[Fit]], count: int) -> list[Fit]:
    try:
        return future.result()
    except BrokenExecutor:
        raise
    except CancelledError:
        return [Fit(_CANCELLED)] * count
    except Exception as error:  # A cluster has errors of its own.
        return [Fit(describe_error(error))] * count
