"""The papers' linear SVM, with a solver for small tables and one for large."""

from itertools import combinations
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import LinearSVC
from sklearn.utils import compute_class_weight, compute_sample_weight

from overlapcore.arrays import Floats, Labels
from overlapcore.errors import InputError
from overlapcore.models import libsvm
from overlapcore.models.kernel import unpacked
from overlapcore.models.rows import ReadsRows, Rows, checked_values

LIBSVM_ROWS = 2_000
"""Above this, libsvm is slow, and the penalty that liblinear puts on the intercept is slight."""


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
        if not (isinstance(self.C, Real) and float(self.C) > 0):
            raise InputError(f"C must be a positive number, not {self.C!r}.")
        if len(rows) <= LIBSVM_ROWS:
            by_class = np.ones(len(self.classes_))
            if self.class_weight is not None:
                by_class = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
            # One matrix product is far quicker than libsvm's own, which it takes pair by pair.
            dual = libsvm.solve(libsvm.C_SVC, rows @ rows.T, codes, C=self.C, class_weight=by_class)
            self.coef_ = -unpacked(dual.coefficients, dual.per_class).T @ rows[dual.support]
            self.intercept_ = -dual.intercepts
            if not np.isfinite(self.coef_).all():
                raise InputError("The features are too large for a linear SVM. Scale them.")
            return self
        weights = compute_sample_weight(self.class_weight, labels)
        planes = []
        for pair in combinations(range(len(self.classes_)), 2):
            own = np.isin(codes, pair)
            centre = rows[own].mean(axis=0)
            svm = LinearSVC(C=self.C, loss="hinge", tol=1e-3, max_iter=1_000_000, random_state=0)
            svm.fit(rows[own] - centre, codes[own], weights[own])
            planes.append(np.r_[svm.coef_[0], svm.intercept_ - svm.coef_ @ centre])
        self.coef_, self.intercept_ = np.array(planes)[:, :-1], np.array(planes)[:, -1]
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """As ``SVC``'s: with more than two classes, the votes, and a fraction for confidence."""
        margins = self._margins(X)
        if len(self.classes_) == 2:
            return margins[:, 0]
        first, second = self._pairs()
        confidence = margins @ (second - first)
        return self._votes(margins) + confidence / (3 * (np.abs(confidence) + 1))

    def predict(self, X: ArrayLike) -> Labels:
        winners = self._votes(self._margins(X)).argmax(axis=1)
        return self.classes_[winners]

    def _margins(self, X: ArrayLike) -> Floats:
        """For each pair of classes, positive for the second."""
        return checked_values(self, X) @ self.coef_.T + self.intercept_

    def _pairs(self) -> Floats:
        """Two tables of pairs × classes, which mark each pair's first class and its second."""
        return np.eye(len(self.classes_))[np.array(np.triu_indices(len(self.classes_), 1))]

    def _votes(self, margins: Floats) -> Floats:
        first, second = self._pairs()
        return (margins < 0) @ first + (margins >= 0) @ second
