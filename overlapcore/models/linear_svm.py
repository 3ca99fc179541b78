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

from overlapcore.arrays import Floats, Labels
from overlapcore.errors import InputError
from overlapcore.models.bounded_svc import STOPPED_EARLY, pair_marks, votes
from overlapcore.models.linear_solver import solve
from overlapcore.models.rows import ReadsRows, Rows, checked_values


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
        planes = []
        for first, second in combinations(range(len(self.classes_)), 2):
            own = (codes == first) | (codes == second)
            planes.append(solve(rows[own], codes[own] == second, costs[[first, second]]))
        self.coef_ = np.array([plane.w for plane in planes])
        self.intercept_ = np.array([plane.b for plane in planes])
        self.fit_status_ = int(not all(plane.converged for plane in planes))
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
        return checked_values(self, X) @ self.coef_.T + self.intercept_
