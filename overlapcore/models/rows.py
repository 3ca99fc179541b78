"""`Rows`: a table with a cache, passed to several estimators so that they reuse each other's work.

The results are the same as if each had been given the arrays. It is not part of the public API.
"""

import time
from collections.abc import Callable, Hashable
from copy import copy, deepcopy
from functools import cache, cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.utils import _safe_indexing, check_array, check_consistent_length, check_X_y
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.data.splitting import consumes_groups, groups_for
from overlapcore.errors import InputError

T = TypeVar("T")


class TakesRows:
    """Marks an estimator whose methods accept `Rows` as X."""

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        """scikit-learn reads the signature on every call, which is a tenth of a small search."""
        return super()._get_param_names()  # type: ignore[misc]


class ReadsRows(TakesRows):
    """Marks one that reads them with `checked_values`, so that `Rows.ask` can pass them to it."""


class Rows:
    """X, y and groups as given, validated when first needed, and whatever was computed on them.

    Attributes
    ----------
    groups : ndarray or None
        As `data.splitting` takes them.
    shared : bool
        Whether several estimators get these rows. A model then predicts all of them once, and not
        only those that are routed to it.
    searched : bool
        Whether many settings will be fitted on them, so that it pays to keep kernels and parts.
    seconds_saved : float
        The processor time that the cache has saved.
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        shared: bool = False,
        searched: bool = False,
    ) -> None:
        self.X, self.y, self.shared, self.searched = X, y, shared or searched, searched
        self.groups = None if groups is None else np.asarray(groups)
        self.seconds_saved = 0.0
        self._cache: dict[Hashable, tuple[Any, float]] = {}

    @classmethod
    def of(cls, X: Any, y: Any = None, groups: Any = None) -> "Rows":
        return X if isinstance(X, Rows) else cls(X, y, groups)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def values(self) -> Floats:
        return check_array(self.X, dtype=np.float64, input_name="X")

    @cached_property
    def table(self) -> Any:
        """`values`, under the features' names if X has any: a learner may pick columns by name."""
        names = list(getattr(self.X, "columns", ()))
        named = names and all(isinstance(name, str) for name in names)
        return pd.DataFrame(self.values, columns=names) if named else self.values

    @cached_property
    def labels(self) -> Labels:
        labels = check_X_y(self.values, self.y, ensure_all_finite=False)[1]
        check_classification_targets(labels)
        check_consistent_length(labels, self.groups)
        if (labels == labels[0]).all():
            raise InputError(f"The training rows hold one class ({labels[0]}). Give at least two.")
        return labels

    @cached_property
    def classes(self) -> Labels:
        return np.unique(self.labels)

    @cached_property
    def codes(self) -> Indices:
        """Each row's position in `classes`."""
        return np.searchsorted(self.classes, self.labels)

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result cached under `key`. The first time, `work` computes it."""
        if key in self._cache:
            self.seconds_saved += self._cache[key][1]
        else:
            start = time.thread_time()
            self._cache[key] = work(), time.thread_time() - start
        return self._cache[key][0]

    def ask(self, model: Any, method: str, rows: Indices | slice = slice(None)) -> NDArray:
        """What ``model.method`` returns for these rows of `table`; by default, for all."""
        call, table = getattr(model, method), self.table
        if not self.shared:
            return np.array(call(_part(table, rows)))
        direct = isinstance(model, ReadsRows) and takes_rows(model)
        # The entry keeps the model alive, so that no other object can take its id.
        _, output = self.once(
            (id(model), method), lambda: (model, np.asarray(call(self if direct else table.copy())))
        )
        return output[rows].copy()

    def take(self, rows: Indices) -> "Rows":
        """Some of the rows, with a cache of their own, which all of a search's settings share."""

        def part() -> Rows:
            y, groups = (None if each is None else each[rows] for each in (self.y, self.groups))
            return Rows(_safe_indexing(self.X, rows), y, groups, searched=self.searched)

        return self.once((Rows, rows.tobytes()), part) if self.searched else part()

    def with_columns(self, columns: Indices) -> "Rows":
        """For a precomputed kernel, whose columns must be those of the training rows."""
        return Rows(_safe_indexing(self.X, columns, axis=1), self.y, self.groups, shared=True)

    def fork(self, *twins: "Rows") -> Self:
        """A copy that starts with this cache's entries, but adds new ones only to its own.

        It also gets the entries of `twins`, which must hold the same rows.
        """
        fork = copy(self)
        fork._cache = dict(self._cache)
        for twin in twins:
            fork._cache |= twin._cache
        return fork


def takes_rows(model: Any) -> bool:
    return isinstance(model, TakesRows) and type(model).__module__.startswith("overlapcore.")


def checked_values(model: Any, X: Any, *, reset: bool = False) -> Floats:
    """`validate_data` for a fitted model, or with `reset` a new one. `Rows` are checked once."""
    if not (reset or hasattr(model, "classes_")):
        check_is_fitted(model)
    if not isinstance(X, Rows):
        return validate_data(model, X, reset=reset, dtype=np.float64)
    unnamed = X.table is X.values and not hasattr(model, "feature_names_in_")
    if unnamed and reset:
        model.n_features_in_ = X.values.shape[1]
    if not (unnamed and X.values.shape[1] == model.n_features_in_):
        validate_data(model, X.table, reset=reset, skip_check_array=True)
    return X.values


def as_input(model: Any, rows: Rows) -> Any:
    """The X for a model's methods. Another's estimator, or a subclass of ours, may change it."""
    if takes_rows(model):
        return rows
    return deepcopy(rows.X) if rows.shared else rows.X


def fit_on(model: Any, rows: Rows) -> Any:
    """Fit any estimator, and pass the groups on to whatever inside it asks for them."""
    X, y, splitter = as_input(model, rows), copy(rows.y), getattr(model, "cv", None)
    if rows.groups is None or X is rows:
        model.fit(X, y)
        return model
    groups = {"groups": groups_for(splitter, rows.groups)}
    with config_context(enable_metadata_routing=True):
        if consumes_groups(model, "fit"):
            model.fit(X, y, **groups)
            return model
    # A search over an estimator without metadata routing still takes groups in the older way.
    model.fit(X, y, **groups if consumes_groups(splitter, "split") else {})
    return model


def asks_for_groups(model: Any) -> bool:
    with config_context(enable_metadata_routing=True):
        return consumes_groups(model, "fit") or consumes_groups(getattr(model, "cv", None), "split")


def _part(table: Any, rows: Indices | slice) -> Any:
    return table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]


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
