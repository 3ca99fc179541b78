"""`tune`: one method at many settings, on a comparison's plan and folds."""

import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, cast

from numpy.typing import ArrayLike
from sklearn.exceptions import FitFailedWarning

from overlapcore import defaults
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments import grids
from overlapcore.experiments.comparison import (
    checked_arguments,
    chosen_executor,
    one_method,
    warn_of_columns_left_out,
)
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import Plan, make_plan
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.tuning import Progress, Tuning
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.search import Grid, parameters_of, settings_of, with_params
from overlapcore.models.schemes.tuned import SeparatingClassifierCV
from overlapcore.notices import Notice, Option


def tune(
    method: Any,
    X: Any,
    y: ArrayLike | None = None,
    *,
    grid: Mapping[str, Any] | None = None,
    metric: Any = None,
    cv: Any = defaults.TUNING_FOLDS,
    groups: ArrayLike | None = None,
    ratios: ArrayLike | None = None,
    positive: Any = None,
    preprocess: bool = True,
    n_jobs: int | None = None,
    random_state: Any = 0,
    executor: Any = None,
    on_progress: Progress | None = None,
    **settings: Any,
) -> Tuning:
    """Cross-validate a method at every setting of a grid, and score the best one honestly.

    Parameters
    ----------
    method : str, pair or classifier
        One method, in any form that `compare` takes.
    X, y
        As for `compare`.
    grid : dict of name to values, optional
        A name is one of the estimator's parameters, however deep: ``"nu"``, ``"C"``, or in full,
        ``"estimator__max_depth"``. ``{"nu": {"sick": [0.05, 0.1], "well": [0.1, 0.3]}}`` tunes each
        class apart. By default a scheme gets 7 values of ν by 9 of the width, and an RBF SVM 7 of
        C by 9 of γ. That grid widens, up to three times, while its best setting is at an edge.
    metric : str or scorer, optional
        What to choose by, as for `compare`.
    cv : int, splitter or iterable of (train, test), default=5
    groups, positive, preprocess, n_jobs, random_state, executor
        As for `compare`.
    ratios : float, optional
        One level of imbalance to undersample to.
    on_progress : callable, optional
        Called with the number of fits done and the number planned, which grows if the grid widens.
    **settings
        As for `compare`, such as `cost`, `repeats`, or a `nu` that is not tuned.

    Returns
    -------
    Tuning

    Warns
    -----
    FitFailedWarning
        If a setting fails. If all do, `InputError` is raised.

    See Also
    --------
    compare : Several methods, each at one setting.

    References
    ----------
    .. [1] I. Tsamardinos, E. Greasidou and G. Borboudakis, "Bootstrapping the out-of-sample
       predictions for efficient and accurate cross-validation", Machine Learning 107, 2018.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from overlapcore import tune
    >>> X, y = make_circles(200, noise=0.1, factor=0.4, random_state=0)
    >>> tune("rbf-svm", X, y, grid={"gamma": [0.001, 1]}).best_params
    {'gamma': 1.0}
    """
    data = Dataset.from_arrays(X, y, groups, positive)
    checked, contenders, cv = checked_arguments(
        one_method(method), cv, ratios, preprocess, random_state, settings
    )
    tuning = start_tuning(checked, contenders, data, cv, metric)
    warn_of_columns_left_out(tuning.plan.notes)
    with chosen_executor(n_jobs, executor) as chosen:
        tuning = search(tuning, grid, chosen, on_progress)
    for cell in [cell for cell in tuning.cells if cell.error][:1]:
        warning = Notice(f"{grids.describe(cell.params)}: ", cell.error)
        warnings.warn(warning, FitFailedWarning, stacklevel=2)
    return tuning


def start_tuning(
    settings: Settings,
    contenders: Sequence[Contender],
    dataset: Dataset,
    cv: Any = None,
    metric: Any = None,
) -> Tuning:
    """A tuning of the first contender that has its plan and its usual grid, but no cell yet."""
    method = contenders[0]
    method = replace(method, params=None, tuned_on=(), baseline=_plain_learner(method))
    settings = settings.measuring(metric).replace(regions=False)
    plan = make_plan(settings, [method, *filter(None, [method.baseline])], dataset, cv)
    if len(plan.levels) > 1:
        raise InputError("A tuning is at one level of imbalance. Give one", Option("ratios"), ".")
    estimator, features = _untuned(plan)
    usual = grids.default_grid(parameters_of(estimator), features)
    if _chosen_inside(plan, estimator).intersection(usual):
        usual = {}
    return Tuning(dataset, plan, settings.main_metric, usual)


def search(
    tuning: Tuning,
    grid: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
    on_progress: Progress | None = None,
) -> Tuning:
    """Try this grid, or else the usual one, which widens while its best setting is at an edge."""
    if grid is None and not tuning.usual_grid:
        problem = f"{tuning.contender.label} has no usual grid. Say what to tune"
        raise InputError(problem, Option("grid"), ".")
    wanted = tuning.usual_grid if grid is None else _usable(tuning.plan, grids.checked_grid(grid))
    earlier = 0

    def advance(done: int, total: int) -> None:
        nonlocal earlier
        if on_progress is not None:
            on_progress(earlier + done, earlier + total)
        earlier += total if done == total else 0

    for _ in range(1 + grids.MOST_WIDENINGS if grid is None else 1):
        tuning = tuning.extend(wanted, executor, on_progress=advance)
        if not (wanted := tuning.wider_grid):
            break
    return tuning


def _plain_learner(method: Contender) -> Contender | None:
    """A user's own instance of a scheme has one too, which a comparison would not add."""
    if method.key is None and method.base_learner is None:
        scheme = method.definition.build(cast(Any, None))
        if isinstance(scheme, Scheme):
            return replace(Contender.of("plain", scheme._learner()), preprocess=method.preprocess)
    return method.baseline


def _untuned(plan: Plan) -> tuple[Any, int]:
    """The method's estimator for the first fold, and the number of features that it gets."""
    method, split = plan.contenders[0], plan.split(next(plan.folds()))
    train = (split.preprocessed if method.preprocess else split.raw)[0]
    aim = METRICS[plan.settings.tune_metric]
    factory = EstimatorFactory(plan.settings.replace(tune_svm=False), split.data, train, 0, aim)
    return method.build(factory), getattr(train.X, "shape", (1,))[-1]


def _chosen_inside(plan: Plan, estimator: Any) -> set[str]:
    """The parameters that the method's own inner folds would overwrite."""
    names = {"nu", "width"} if isinstance(estimator, SeparatingClassifierCV) else set()
    tunes_svm = plan.settings.tune_svm and plan.contenders[0].has_rbf_svm
    return names | {"C", "gamma"} if tunes_svm else names


def _usable(plan: Plan, grid: Grid) -> Grid:
    """Raise now for a wrong name or an impossible value, and not in every fit."""
    method, (estimator, _) = plan.contenders[0], _untuned(plan)
    for name, values in grid.items():
        parameter = grids.parameter_of(name)
        if parameter in _chosen_inside(plan, estimator):
            raise InputError(f"{method.label} already chooses {parameter} on inner folds.")
        if parameter in grids.LIMITS and not method.runs_users_code:
            for value in values:
                Settings(**{parameter: value})
    first = settings_of({name: values[:1] for name, values in grid.items()})[0]
    with_params(estimator, first, plan.dataset.classes)
    return grid
