"""A scheme's input, for fitting and for predicting, with the caching that `sharing` allows."""

import copy
from collections.abc import Callable, Hashable
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

from overlapcore.arrays import Indices, Mask
from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.schemes.learner import Fit, fit_constant, fit_learner
from overlapcore.models.sharing import Memo, cached_output, shared_memo

T = TypeVar("T")


class TrainingRows:
    """Validated training data that caches the detectors and sub-models fitted on it.

    Estimators of one type with equal parameters share a cache entry.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_features)
    X : ndarray or DataFrame
        `values`, with the feature names if there were any.
    y, classes, codes : ndarray
        The labels, the sorted distinct labels, and each row's index into those.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, memo: Memo | None = None) -> None:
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
        self.memo = memo or Memo()

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike) -> "TrainingRows":
        """Wrap X and y. If they are shared, every caller gets one instance, and so one cache."""
        memo = shared_memo(X, y)
        return memo.once((id(X), id(y)), lambda: cls(X, y, memo)) if memo else cls(X, y)

    def detect(self, detector: Any = None) -> tuple[Any, Mask]:
        """The fitted detector, and which training rows it puts in the overlap."""
        detector = OverlapDetector() if detector is None else detector
        return self.once(settings_key(detector), lambda: self._detect(detector))

    def fit(self, estimator: Any, rows: Indices, targets: Indices) -> Fit:
        """Fit a clone on these rows, or a constant if their values or targets are all equal."""
        key = settings_key(estimator), rows.tobytes(), targets.tobytes()
        return self.once(key, lambda: self._fit(estimator, rows, targets))

    def fit_all(self, estimator: Any) -> Fit:
        """The estimator fitted on all rows, with their true labels."""
        return self.fit(estimator, self.all_rows, self.codes)

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """`Memo.once`, with the key made specific to this data: a memo can serve several."""
        return self.memo.once((id(self.values), key), work)

    def fork(self) -> Self:
        """A copy that starts with this cache's entries, but adds new ones only to its own."""
        fork = copy.copy(self)
        fork.memo = Memo(dict(self.memo.results))
        return fork

    def _detect(self, detector: Any) -> tuple[Any, Mask]:
        fitted = clone(detector, safe=False)
        fitted.fit(self.X, self.y)
        return fitted, np.asarray(fitted.in_overlap(self.X), dtype=bool)

    def _fit(self, estimator: Any, rows: Indices, targets: Indices) -> Fit:
        values = self.values[rows]
        X = with_names(values, self.feature_names)
        identical = len(rows) < len(self.y) and (values == values[0]).all()
        if identical or (targets == targets[0]).all():
            return fit_constant(X, targets, self.classes)
        return fit_learner(estimator, X, targets, self.classes)


class QueryRows:
    """Rows to predict.

    A sub-model is normally run only on the rows routed to it. If X is shared, it is run once on all
    rows and the output is cached, so that other schemes with the same sub-model can reuse it.
    """

    def __init__(self, X: Any) -> None:
        self.X = X

    def __len__(self) -> int:
        return len(self.X)

    def ask(self, model: Any, method: str, rows: Indices | slice = slice(None)) -> NDArray:
        """What ``model.method`` returns for these rows; by default, for all."""
        call = getattr(model, method)
        if shared_memo(self.X):
            return cached_output(model, method, self.X, lambda: np.asarray(call(self.X)))[rows]
        part = self.X.iloc[rows] if isinstance(self.X, pd.DataFrame) else self.X[rows]
        return np.asarray(call(part))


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
