"""The papers' linear SVM."""

import warnings
from itertools import combinations
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import compute_class_weight

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.errors import InputError
from overlapcore.models import libsvm
from overlapcore.models.bounded_svc import STOPPED_EARLY, pair_marks, votes
from overlapcore.models.kernel import unpacked
from overlapcore.models.linear_solver import solve
from overlapcore.models.rows import ReadsRows, Rows, checked_values

_MANY_CLASSES, _FEW_ROWS, _LIBSVM_STEPS = 8, 2_000, 5_000
_Planes = tuple[Floats, Floats, bool]
"""Each pair of classes' w and b, and whether they all converged."""


class LinearSVM(ReadsRows, ClassifierMixin, BaseEstimator):
    """``SVC(kernel="linear")`` in time linear in the rows: the hinge loss, one pair at a time.

    Examples
    --------
    >>> LinearSVM().fit([[0], [1], [4], [5]], list("aabb")).predict([[2], [3]]).tolist()
    ['a', 'b']
    """

    coef_: Floats
    intercept_: Floats

    def __init__(self, C: float = 1.0, class_weight: Any = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        training = Rows.of(X, y)
        rows, labels = checked_values(self, training, reset=True), training.labels
        self.classes_, codes = training.classes, training.codes
        if not (isinstance(self.C, Real) and 0 < float(self.C) < np.inf):
            raise InputError(f"C must be a positive number, not {self.C!r}.")
        costs = np.full(len(self.classes_), float(self.C))
        if self.class_weight is not None:
            costs *= compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
        if not (costs > 0).all():
            raise InputError(f"Every class's weight must be positive, not {self.class_weight!r}.")
        found = _all_pairs_at_once(rows, codes, costs) or _pair_by_pair(rows, codes, costs)
        w, b, converged = found
        self.coef_, self.intercept_ = self._sign * w, self._sign * b
        self.fit_status_ = int(not converged)
        if self.fit_status_:
            warnings.warn(STOPPED_EARLY, ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """As ``SVC``'s: with more than two classes, the votes, and a fraction for confidence."""
        margins = self._margins(X)
        if len(self.classes_) == 2:
            return margins[:, 0]
        first, second = pair_marks(len(self.classes_))
        confidence = margins @ (second - first)
        return votes(margins, len(self.classes_)) + confidence / (3 * (np.abs(confidence) + 1))

    def predict(self, X: ArrayLike) -> Labels:
        winners = votes(self._margins(X), len(self.classes_)).argmax(axis=1)
        return self.classes_[winners]

    def _margins(self, X: ArrayLike) -> Floats:
        """For each pair of classes, positive for the second."""
        return (checked_values(self, X) @ self.coef_.T + self.intercept_) * self._sign

    @property
    def _sign(self) -> int:
        """As in ``SVC``, the planes of three or more classes face each pair's first."""
        return 1 if len(self.classes_) == 2 else -1


def _pair_by_pair(X: Floats, codes: Indices, costs: Floats) -> _Planes:
    planes = []
    for first, second in combinations(range(len(costs)), 2):
        own = (codes == first) | (codes == second)
        planes.append(solve(X[own], codes[own] == second, costs[[first, second]]))
    w, b, _, converged = zip(*planes, strict=True)
    return np.array(w), np.array(b), all(converged)


def _all_pairs_at_once(X: Floats, codes: Indices, costs: Floats) -> _Planes | None:
    """With many small classes, a call for each pair would take longer than the solving."""
    if len(costs) < _MANY_CLASSES or len(X) > _FEW_ROWS:
        return None
    centre = X.mean(axis=0)
    X = X - centre
    settings = {"C": 1.0, "class_weight": costs, "max_iter": _LIBSVM_STEPS}
    dual = libsvm.solve(libsvm.C_SVC, X @ X.T, codes, **settings)
    w = -unpacked(dual.coefficients, dual.per_class).T @ X[dual.support]
    b = -dual.intercepts - w @ centre
    return (w, b, True) if dual.converged and np.isfinite(b).all() else None
