"""The one search, behind `tune`, `SeparatingClassifierCV` and ``tune_svm``.

It lists a grid's settings, tries them on each fold, averages their scores and ranks them. `tune`
gives its folds to the engine's workers. An estimator runs its inner folds by `inner_scores`.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from itertools import product
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.metaestimators import available_if

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.data.splitting import RowSplit
from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.rows import Rows, fit_on
from overlapcore.models.schemes.base import Scheme, Wrapper, learner_has
from overlapcore.models.schemes.learner import detect
from overlapcore.text import quoted

Params = Mapping[str, Any]
"""One setting. A name is a parameter's path, its end, or one class's own, as in ``nu[sick]``."""
Grid = Mapping[str, Sequence[Any]]
T = TypeVar("T")


def settings_of(grid: Grid) -> list[dict[str, Any]]:
    """Every combination of the grid's values. The last parameter changes fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def split_name(name: str) -> tuple[str, str | None]:
    """A name's parameter, and the class that it is for, if any."""
    found = re.fullmatch(r"(\w+)\[(.*)\]", name, re.DOTALL)
    return (found[1], found[2]) if found else (name, None)


def parameters_of(estimator: Any) -> dict[str, Any]:
    """`get_params`, once each scheme inside has been given the detector that None stands for."""
    found = estimator.get_params()
    bare = [e for e in (estimator, *found.values()) if isinstance(e, Scheme) and e.detector is None]
    for scheme in bare:
        scheme.detector = OverlapDetector()
    return estimator.get_params() if bare else found


def paths_to(name: str, paths: Collection[str]) -> list[str]:
    return [name] if name in paths else [path for path in paths if path.endswith(f"__{name}")]


def path_to(name: str, paths: Collection[str]) -> str:
    """The one parameter that has this name, however deep it lies."""
    found = paths_to(name, paths)
    if len(found) > 1:
        raise InputError(f"{name!r} could mean {quoted(found)}. Give one of those.")
    if not found:
        names = sorted({path.rpartition("__")[2] for path in paths})
        raise InputError(f"The method has no parameter {name!r}. Choose from {', '.join(names)}.")
    return found[0]


def with_params(estimator: Any, params: Params, classes: Iterable[Any]) -> Any:
    """Set the parameters of `estimator` itself, and return it."""
    present, label_of = parameters_of(estimator), {str(label): label for label in classes}
    changes: dict[str, Any] = {}
    for name, value in params.items():
        parameter, own = split_name(name)
        path = path_to(parameter, present)
        if own is not None:
            if own not in label_of:
                raise InputError(f"{name} names no class. The classes are {quoted(label_of)}.")
            others = changes.get(path, present[path])
            if not isinstance(others, Mapping):
                others = {} if others is None else dict.fromkeys(label_of.values(), others)
            value = {**others, label_of[own]: value}
        changes[path] = clone(value, safe=False)
    return estimator.set_params(**changes)


def search_fold(settings: Sequence[Params], trial: Callable[[int], T]) -> list[T]:
    """What `trial` gives for each setting's position, on one fold.

    Settings of one width are tried in turn, because `searched` rows keep only the last kernel.
    """
    widths = [repr([each[name] for name in each if "width" in name]) for each in settings]
    results = {at: trial(at) for at in sorted(range(len(settings)), key=widths.__getitem__)}
    return [results[at] for at in range(len(settings))]


def mean_scores(scores: ArrayLike) -> Floats:
    """The mean down the folds that define the score; NaN if none does."""
    return np.ma.filled(np.ma.masked_where(np.isnan(scores), scores).mean(axis=0), np.nan)


def best_first(scores: Floats) -> Indices:
    """The settings' positions down the first axis, by falling score, with NaN last.

    A tie goes to the earlier setting, so each search lists the ones that it prefers first.
    """
    return np.argsort(-scores, axis=0, kind="stable")


def inner_scores(
    training: Rows,
    folds: Iterable[RowSplit],
    settings: Sequence[Params],
    candidates: Sequence[Any],
    scorer: Callable[..., float],
) -> Floats:
    """Folds × settings. The `candidates` are the settings' estimators, and stay unfitted."""
    checked = Rows(training.table, training.labels, training.groups)

    def score_fold(train: Indices, test: Indices) -> list[float]:
        # The fold's detectors stay cached for other learners. Sub-models stay only in the fork.
        known = training.once((inner_scores, train.tobytes()), lambda: checked.take(train))
        held = checked.take(test)
        for detector in filter(None, (getattr(each, "detector", None) for each in candidates)):
            detect(known, detector)
        own = known.fork()
        return search_fold(
            settings, lambda at: scorer(fit_on(copy(candidates[at]), own), held.X, held.y)
        )

    return np.array([score_fold(*fold) for fold in folds] or [[np.nan] * len(settings)], float)


class TunedClassifier(Wrapper):
    """A classifier at the setting that scores best on inner folds."""

    def __init__(self, estimator: Any, grid: Grid, scoring: Any, cv: Any) -> None:
        self.estimator = estimator
        self.grid = grid
        self.scoring = scoring
        self.cv = cv

    def predict(self, X: ArrayLike) -> Labels:
        return self._rows(X).ask(self.best_estimator_, "predict")

    @available_if(learner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> Floats:
        return self._rows(X).ask(self.best_estimator_, "decision_function")

    def _fit(self, training: Rows) -> None:
        settings = settings_of(self.grid)
        candidates = [with_params(clone(self.estimator), each, self.classes_) for each in settings]
        folds = self.cv.split(training.table, training.labels, training.groups)
        scores = inner_scores(training, folds, settings, candidates, self.scoring)
        best = best_first(mean_scores(scores))[0]
        self.best_params_, self.best_estimator_ = settings[best], fit_on(candidates[best], training)
        self.fallbacks_ = ()


SEARCHES = (TunedClassifier, GridSearchCV)
"""The estimators that predict with their ``best_estimator_``."""
