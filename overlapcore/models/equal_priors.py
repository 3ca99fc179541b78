"""Class weights for learners that have no such parameter."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Labels


class EqualPriorsClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Divide a classifier's probabilities by the class sizes, so that every class weighs the same.

    For naive Bayes this is a uniform prior, and for k-NN a weighted vote.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = [[0], [1], [2], [3], [4]], ["a", "a", "a", "a", "b"]
    >>> model = EqualPriorsClassifier(KNeighborsClassifier(3)).fit(X, y)
    >>> model.predict([[4]]).tolist()
    ['b']
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y)
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_, self.class_count_ = np.unique(y, return_counts=True)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        weighted = self.estimator_.predict_proba(X) / self.class_count_
        return weighted / weighted.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> Labels:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
