"""Work that several schemes can share: fits on one training set, answers on one test set."""

import copy
import time
from collections.abc import Callable, Hashable
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.schemes.learner import Fit, fit_constant, fit_learner

T = TypeVar("T")


class SharedFits:
    """One training set, on which each detector and each region's model is fitted only once.

    Estimators with equal parameters count as the same one.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
    detector : detector, optional
        For schemes that have none of their own. By default ``OverlapDetector()``.

    Attributes
    ----------
    seconds_saved : float
        The processor time of the fits that were reused, summed over each reuse.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from overlapcore.models.schemes.discarding import DiscardingClassifier
    >>> from overlapcore.models.schemes.separating import SeparatingClassifier
    >>> shared = SharedFits(*load_iris(return_X_y=True))
    >>> discarding = DiscardingClassifier().fit_shared(shared)
    >>> separating = SeparatingClassifier().fit_shared(shared)
    >>> discarding.models_[0].estimator is separating.models_[1].estimator
    True
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, detector: Any = None) -> None:
        self.values, self.y = check_X_y(X, y, dtype=np.float64)
        check_classification_targets(self.y)
        self.classes, self.codes = np.unique(self.y, return_inverse=True)
        if len(self.classes) < 2:
            raise InputError(
                f"The training rows hold one class ({self.classes[0]}). Give at least two."
            )
        self.feature_names = _feature_names(X)
        self.X = with_names(self.values, self.feature_names)
        self.all_rows = np.arange(len(self.y))
        self._default_detector = OverlapDetector() if detector is None else detector
        self._done: dict[Hashable, tuple[Any, float]] = {}
        self.seconds_saved = 0.0

    def detect(self, detector: Any = None) -> tuple[Any, NDArray[np.bool_]]:
        """The fitted detector, and which training rows it puts in the overlap."""
        detector = self._default_detector if detector is None else detector
        return self.once(settings_key(detector), lambda: self._detect(detector))

    def plain(self, estimator: Any) -> Any:
        """The estimator fitted on all rows with their true labels."""
        return self.fit(estimator, self.all_rows, self.codes).estimator

    def fit(self, estimator: Any, rows: NDArray[np.intp], targets: NDArray[np.intp]) -> Fit:
        """The estimator fitted on these rows, or a constant if they leave nothing to learn."""
        key = settings_key(estimator), rows.tobytes(), targets.tobytes()
        return self.once(key, lambda: self._fit(estimator, rows, targets))

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, which is done only the first time that `key` is given."""
        if key in self._done:
            self.seconds_saved += self._done[key][1]
        else:
            start = time.thread_time()
            self._done[key] = work(), time.thread_time() - start
        return self._done[key][0]

    def fork(self) -> Self:
        """A copy that reuses the work done so far, but keeps further work to itself."""
        fork = copy.copy(self)
        fork._done = dict(self._done)
        return fork

    def _detect(self, detector: Any) -> tuple[Any, NDArray[np.bool_]]:
        fitted = clone(detector, safe=False)
        fitted.fit(self.X, self.y)
        return fitted, np.asarray(fitted.in_overlap(self.X), dtype=bool)

    def _fit(self, estimator: Any, rows: NDArray[np.intp], targets: NDArray[np.intp]) -> Fit:
        values = self.values[rows]
        X = with_names(values, self.feature_names)
        identical = len(rows) < len(self.y) and (values == values[0]).all()
        if identical or (targets == targets[0]).all():
            return fit_constant(X, targets, self.classes)
        return fit_learner(estimator, X, targets, self.classes)


class QueryRows:
    """Rows to be classified. A model is asked only about those that reach it."""

    def __init__(self, X: Any) -> None:
        self.X = X

    def __len__(self) -> int:
        return len(self.X)

    def ask(self, model: Any, method: str, rows: NDArray[np.intp] | slice = slice(None)) -> NDArray:
        """What ``model.method`` answers for these rows; by default, for all."""
        part = self.X.iloc[rows] if isinstance(self.X, pd.DataFrame) else self.X[rows]
        return np.asarray(getattr(model, method)(part))


class SharedRows(QueryRows):
    """One test set, about which each fitted model is asked only once.

    Pass it in place of X to the prediction methods of schemes fitted with `fit_shared`. It
    holds an array or a DataFrame, whichever they were fitted on.
    """

    def __init__(self, X: Any) -> None:
        super().__init__(X)
        # Holding the model keeps its id from being reused.
        self._answers: dict[tuple[int, str], tuple[Any, NDArray]] = {}

    def ask(self, model: Any, method: str, rows: NDArray[np.intp] | slice = slice(None)) -> NDArray:
        key = id(model), method
        if key not in self._answers:
            self._answers[key] = model, super().ask(model, method)
        return self._answers[key][1][rows].copy()


def with_names(values: NDArray, feature_names: NDArray | None) -> Any:
    """A DataFrame if there are names, since a learner may pick its columns by name."""
    return values if feature_names is None else pd.DataFrame(values, columns=feature_names)


def _feature_names(X: Any) -> NDArray | None:
    names = list(getattr(X, "columns", ()))
    named = names and all(isinstance(name, str) for name in names)
    return np.array(names, dtype=object) if named else None


def settings_key(value: Any) -> tuple:
    """A key that is equal for estimators of one type with equal parameters."""
    if hasattr(value, "get_params") and not isinstance(value, type):
        return type(value), settings_key(value.get_params(deep=False))
    if isinstance(value, dict):
        return tuple((name, settings_key(item)) for name, item in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(settings_key(item) for item in value)
    # The type tells max_features=1 from max_features=1.0.
    return type(value), value if isinstance(value, Hashable) else repr(value)
