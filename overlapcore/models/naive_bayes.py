"""Naive Bayes for a table of numbers and one-hot encoded categories."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Labels
from overlapcore.data.one_hot import ROWS_TO_TELL_A_FLAG, one_hot_blocks, two_valued

_NEARLY_CONSTANT = 0.95


class MixedNB(ClassifierMixin, BaseEstimator):
    """Naive Bayes with a Gaussian for each numeric column and counts for each category.

    A run of 0/1 columns with exactly one 1 in each row is a category. So is a column with two
    values, or with one that fills 95% of it: a Gaussian of almost no spread in one class would
    outvote every other column. A level multiplies a class's odds by (n + alpha)/(e + alpha), where
    the class has n rows of that level and would have e if the level said nothing. Unlike Laplace's
    smoothing, that does not favour a small class at rare levels. Without categories this is
    ``GaussianNB``.

    Parameters
    ----------
    alpha : float, default=3.0
        The smoothing of the counts.

    Examples
    --------
    >>> X, y = [[1, 0], [1, 0], [1, 0], [0, 1]], list("aabb")
    >>> MixedNB(alpha=1).fit(X, y).predict_proba([[1, 0]]).round(2).tolist()
    [[0.6, 0.4]]
    """

    def __init__(self, alpha: float = 3.0) -> None:
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.class_prior_ = sizes / len(rows)
        self.is_level_ = np.zeros(rows.shape[1], dtype=bool)
        for block in one_hot_blocks(rows):
            self.is_level_[block] = True
        self.usual_ = np.quantile(rows, 0.5, axis=0, method="lower")
        unusual = rows != self.usual_
        self.is_flag_ = two_valued(rows) | (unusual.mean(axis=0) <= 1 - _NEARLY_CONSTANT)
        self.is_flag_ &= unusual.any(axis=0) & ~self.is_level_ & (len(rows) >= ROWS_TO_TELL_A_FLAG)
        counts = self._levels(rows).T @ np.eye(len(sizes))[codes]
        expected = counts.sum(axis=1, keepdims=True) * self.class_prior_
        self.level_log_ratios_ = np.log((counts + self.alpha) / (expected + self.alpha))
        numbers = self._numbers(rows)
        # With no spread in any column, a Gaussian's variance would be zero.
        self.gaussian_ = GaussianNB().fit(numbers, codes) if np.ptp(numbers, axis=0).any() else None
        return self

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        joint = self._joint_log_proba(X)
        return joint - logsumexp(joint, axis=1, keepdims=True)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> Labels:
        likeliest = self._joint_log_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _joint_log_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        of_levels = self._levels(rows) @ self.level_log_ratios_
        if self.gaussian_ is None:
            return of_levels + np.log(self.class_prior_)
        return of_levels + self.gaussian_.predict_joint_log_proba(self._numbers(rows))

    def _numbers(self, rows: Floats) -> Floats:
        counted = self.is_level_ | self.is_flag_
        return rows[:, ~counted] if counted.any() else rows

    def _levels(self, rows: Floats) -> Floats:
        unusual = rows[:, self.is_flag_] != self.usual_[self.is_flag_]
        return np.hstack([rows[:, self.is_level_], unusual, ~unusual])
