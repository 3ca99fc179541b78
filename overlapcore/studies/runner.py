"""`compare_many` and `run_study`: one comparison on several data sets."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from numbers import Real
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import FitFailedWarning

from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.comparison import (
    checked_arguments,
    chosen_executor,
    warn_of_columns_left_out,
)
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.evidence import describe_fit_notes
from overlapcore.experiments.plan import Plan
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_plan
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import StudySpec
from overlapcore.io.writing import check_writable
from overlapcore.notices import private_path
from overlapcore.studies.checkpoints import Step, StepResult, run_steps
from overlapcore.studies.fingerprint import plan_fingerprint
from overlapcore.studies.sets import plan_all, plan_set, set_names, source_of
from overlapcore.studies.study import Study
from overlapcore.text import distinct_names

Folder = str | PathLike[str]

_ABOUT = ["Data set", "Rows", "Classes", "Positive class", "Folds", "Split"]
_UNSAVED = "An estimator cannot be pickled, so a change to it could not be seen. Nothing is saved."


def compare_many(
    methods: Mapping[str, Any] | Iterable[Any],
    datasets: Mapping[str, Any] | Iterable[Any],
    *,
    cv: Any = 10,
    ratios: ArrayLike | None = None,
    positive: Any = None,
    preprocess: bool | Collection[str] = True,
    n_jobs: int | None = None,
    random_state: Any = 0,
    executor: Any = None,
    checkpoints: Folder | None = None,
    **settings: Any,
) -> Study:
    """Run `compare` on several data sets, and test the differences across them.

    Parameters
    ----------
    methods : dict of name to method, or list of methods
        As for `compare`.
    datasets : dict of name to data, or list of data
        Each is a name, path or DataFrame for `load_dataset`, a `Dataset`, or a tuple ``(X, y)`` or
        ``(X, y, groups)``. To choose one set's label column or positive class, load it yourself.
    cv : int or splitter, default=10
    ratios : float or list of float, optional
        Levels of imbalance to undersample to. Each level gets its own ranking.
    positive : label, optional
        The class of interest in every set. By default it is each set's own.
    preprocess, n_jobs, random_state, executor
        As for `compare`.
    checkpoints : path, optional
        A folder in which each set's scores are saved as it ends, so that an interrupted study
        carries on. They are reused only for the same data, folds, settings, estimators and code.
    **settings
        As for `compare`, such as `metric`, `repeats`, `cost` and `budget`.

    Returns
    -------
    Study
        Each set's ``scores`` are those that `compare` gives on it alone.

    Warns
    -----
    FitFailedWarning
        If a set is left out, or a method fails. If nothing has a score, `InputError` is raised.

    See Also
    --------
    compare : One data set, with predictions and tests over its folds.
    overlapcore.experiments.run_study : The same study from a saved spec.

    References
    ----------
    .. [1] J. Demšar, "Statistical comparisons of classifiers over multiple data sets", Journal of
       Machine Learning Research 7, 2006.
    .. [2] A. Benavoli, G. Corani and F. Mangili, "Should we really use post-hoc tests based on
       mean-ranks?", Journal of Machine Learning Research 17, 2016.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from sklearn.svm import SVC
    >>> from overlapcore import compare_many
    >>> sets = {f"rings {n}": make_circles(60, noise=0.05, factor=0.4, random_state=n)
    ...         for n in range(6)}
    >>> study = compare_many({"line": "logistic", "mine": SVC()}, sets, cv=2)
    >>> study.pairs()[["Method", "Finding", "Against"]].iloc[0].tolist()
    ['mine', 'better', 'line']
    """
    if isinstance(datasets, str | PathLike | Dataset | pd.DataFrame | np.ndarray):
        raise InputError("datasets must be a list or a dict of data sets. For one, use compare.")
    if isinstance(cv, type | str) or not (isinstance(cv, Real | None) or hasattr(cv, "split")):
        raise InputError("cv must be a count or a splitter: fixed splits suit only one data set.")
    checked, contenders, cv = checked_arguments(
        methods, cv, ratios, preprocess, random_state, settings
    )
    given = list(datasets.values() if isinstance(datasets, Mapping) else datasets)
    if not given:
        raise InputError("Choose at least one data set.")
    names = (
        distinct_names(map(str, datasets)) if isinstance(datasets, Mapping) else set_names(given)
    )
    sets = dict(zip(names, given, strict=True))
    with chosen_executor(n_jobs, executor) as chosen:
        study = _run(checked, contenders, sets, chosen, checkpoints, cv=cv, positive=positive)
    if study.fits["error"].notna().all():
        raise InputError("Nothing has a score. ", study.notes[0])
    for name, each in study.finished.items():
        warn_of_columns_left_out(each.notes, f"{name}: ")
    for problem in study.problems:
        warnings.warn(problem, FitFailedWarning, stacklevel=2)
    return study


def run_study(
    spec: StudySpec,
    datasets: Sequence[Dataset] | None = None,
    executor: Executor | None = None,
    *,
    checkpoints: Folder | None = None,
    on_progress: Callable[[Study], object] | None = None,
    cancel: Event | None = None,
) -> Study:
    """Cross-validate every method of the spec on each of its data sets.

    Parameters
    ----------
    spec : StudySpec
    datasets : list of Dataset, optional
        One for each of ``spec.sources``. By default they are loaded from those.
    executor : concurrent.futures.Executor or distributed.Client, optional
        By default, everything runs in this thread. It is left open.
    checkpoints : path, optional
        As for `compare_many`.
    on_progress : callable, optional
        Called with the study so far: once every set has been read, and after each task.
    cancel : threading.Event, optional
        Once it is set, the sets finished so far are returned; the study is not `complete`.

    Returns
    -------
    Study

    See Also
    --------
    overlapcore.compare_many : The same study for arrays, your own estimators and any splitter.

    Examples
    --------
    >>> from overlapcore.data import Source
    >>> from overlapcore.experiments import StudySpec, run_study
    >>> sources = [Source("catalogue", "haberman"), Source("catalogue", "wine")]
    >>> list(run_study(StudySpec(sources=sources, methods=["plain"], folds=2)).finished)
    ['haberman', 'wine']
    """
    sets = dict(zip(set_names(spec.sources), datasets or spec.sources, strict=True))
    return _run(spec, spec.contenders, sets, executor, checkpoints, on_progress, cancel)


def _run(
    settings: Settings,
    contenders: Sequence[Contender],
    sets: Mapping[str, Any],
    executor: Executor | None,
    checkpoints: Folder | None,
    on_progress: Callable[[Study], object] | None = None,
    cancel: Event | None = None,
    cv: Any = None,
    positive: Any = None,
) -> Study:
    """The sets run in turn, and each spreads its folds over the executor."""
    if checkpoints is not None:
        prepare_folder(Path(checkpoints))
    labels = distinct_names(each.label for each in contenders)
    labelled = tuple(replace(c, label=label) for c, label in zip(contenders, labels, strict=True))
    plans, left_out = plan_all(sets, positive, partial(plan_set, settings, labelled, cv=cv))
    finished: dict[str, StepResult] = {}
    sources = tuple(map(source_of, sets.values()))

    def so_far(running: Results | None = None) -> Study:
        ended = len(plans.keys() & {*finished, *left_out})
        progress = (ended + (running.progress if running else 0)) / max(len(plans), 1)
        ordered = {name: finished[name] for name in plans if name in finished}
        complete = ended == len(plans)
        about = pd.DataFrame([_about(name, plans[name]) for name in ordered], columns=_ABOUT)
        study = Study(
            settings, labelled, sources, ordered, about, dict(left_out), complete, progress
        )
        if on_progress is not None:
            on_progress(study)
        return study

    def work(plan: Plan) -> StepResult:
        results = run_plan(plan, executor, on_progress=so_far, cancel=cancel)
        if not results.complete:
            return StepResult(reusable=False)
        notes = [note for note in results.notes if note not in plan.notes]
        notes += describe_fit_notes(results)
        tables = {"scores": results.scores, "fits": results.fits}
        # A failure may have been a passing one, such as a lack of memory.
        reusable = bool(results.fits["error"].isna().all())
        return StepResult(tables, tuple(dict.fromkeys(notes)), reusable)

    steps = {}
    for name, plan in plans.items():
        file = None
        if checkpoints is not None and (key := plan_fingerprint(plan)):
            file = Path(checkpoints, f"{key}.json.gz")
        elif checkpoints is not None:
            plans[name] = replace(plan, notes=(*plan.notes, _UNSAVED))
        steps[name] = Step(partial(work, plan), file)
    study = so_far()
    for name, result in run_steps(steps):
        if result.error is not None:
            left_out[name] = result.error
        elif result.tables:
            finished[name] = replace(result, notes=(*plans[name].notes, *result.notes))
        else:
            break
        study = so_far()
    return study


def prepare_folder(folder: Path) -> None:
    """Make a folder, and raise now if a file cannot be written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            "Cannot make the folder ", private_path(folder), f": {error.strerror}."
        ) from error
    check_writable(folder / "a file")


def _about(name: str, plan: Plan) -> tuple[Any, ...]:
    data = plan.dataset
    folds = "/".join(dict.fromkeys(str(level.folds) for level in plan.levels))
    return name, len(data.y), len(data.classes), str(data.positive), folds, plan.protocol
