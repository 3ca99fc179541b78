"""What every search shares: a grid's settings, an estimator at each, and their inner folds."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.metaestimators import available_if

from overlapcore.arrays import Floats, Labels
from overlapcore.data.splitting import RowSplit
from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.rows import Rows, fit_on, settings_key
from overlapcore.models.schemes.base import Scheme, Wrapper, learner_has
from overlapcore.models.schemes.learner import detect
from overlapcore.text import quoted

Params = Mapping[str, Any]
"""One setting. A name is a parameter's path, its end, or one class's own, as in ``nu[sick]``."""
Grid = Mapping[str, Sequence[Any]]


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


def score_fold(
    training: Rows, fold: RowSplit, candidates: Sequence[Any], scorer: Callable[..., float]
) -> list[float]:
    """Each candidate's score on one inner fold. They share SVDDs, sub-models and clusters."""
    train, test = fold
    detectors = [each.detector for each in candidates if getattr(each, "detector", None)]
    checked = Rows(training.table, training.labels, training.groups)

    def with_detectors() -> Rows:
        part = checked.take(train)
        for detector in detectors:
            detect(part, detector)
        return part

    # The fold's detectors stay cached for other learners. Sub-models are cached only in the fork.
    part = training.once((train.tobytes(), settings_key(detectors)), with_detectors).fork()
    held = checked.take(test)
    return [scorer(fit_on(copy(each), part), held.X, held.y) for each in candidates]


class TunedClassifier(Wrapper):
    """A classifier at the setting that scores best on inner folds. Ties go to the first."""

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
        scores = [score_fold(training, fold, candidates, self.scoring) for fold in folds]
        best = np.nan_to_num(np.mean(scores, axis=0), nan=-np.inf).argmax()
        self.best_params_, self.best_estimator_ = settings[best], fit_on(candidates[best], training)
        self.fallbacks_ = ()


SEARCHES = (TunedClassifier, GridSearchCV)
"""The estimators that predict with their ``best_estimator_``."""
