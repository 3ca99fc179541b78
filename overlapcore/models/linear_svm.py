"""The papers' linear SVM, with a solver for small tables and one for large."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Labels

LIBSVM_ROWS = 2_000
"""Above this, libsvm is slow, and the penalty that liblinear puts on the intercept is slight."""


class LinearSVM(ClassifierMixin, BaseEstimator):
    """``SVC(kernel="linear")`` in time linear in the rows: the hinge loss, one pair at a time.

    Examples
    --------
    >>> LinearSVM().fit([[0], [1], [4], [5]], list("aabb")).predict([[2], [3]]).tolist()
    ['a', 'b']
    """

    def __init__(self, C: float = 1.0, class_weight: Any = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        if len(rows) <= LIBSVM_ROWS:
            svm = SVC(C=self.C, kernel="linear", class_weight=self.class_weight).fit(rows, labels)
            # scikit-learn turns the plane of two classes round, and leaves those of more.
            sign = 1 if len(svm.classes_) == 2 else -1
            self.classes_, self.coef_ = svm.classes_, sign * svm.coef_
            self.intercept_ = sign * svm.intercept_
            return self
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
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
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_

    def _pairs(self) -> Floats:
        """Two tables of pairs × classes, which mark each pair's first class and its second."""
        return np.eye(len(self.classes_))[np.array(np.triu_indices(len(self.classes_), 1))]

    def _votes(self, margins: Floats) -> Floats:
        first, second = self._pairs()
        return (margins < 0) @ first + (margins >= 0) @ second
