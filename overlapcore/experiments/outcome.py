"""Scores of a set of predictions, all read from one confusion matrix and one ranking."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from overlapcore.arrays import Floats


@dataclass(frozen=True, eq=False)
class Outcome:
    """True and predicted classes, as positions in a list of `n_classes` classes.

    `score` ranks the rows, highest for the `positive` class. As in scikit-learn, a class with no
    true and no predicted row stays out of the means. `probability` is the positive class's,
    calibrated, and `cost` is that of missing a positive row, in false alarms. `weights` has
    a line for each of several resamples, with the times that it draws each row. The built-in
    metrics then give a value for each resample. A scikit-learn scorer may need the `classes`
    themselves, and the `probabilities` of them all.

    Examples
    --------
    >>> outcome = Outcome.of(["a", "a", "b"], ["a", "b", "b"], positive="b")
    >>> float(outcome.precision())
    0.5
    """

    truth: NDArray[np.integer]
    predicted: NDArray[np.integer]
    n_classes: int
    positive: int
    score: Floats | None = None
    probability: Floats | None = None
    cost: float | None = None
    weights: Floats | None = None
    classes: tuple[Any, ...] = ()
    probabilities: Floats | None = None

    @classmethod
    def of(
        cls, truth: ArrayLike, predicted: ArrayLike, positive: Any, score: ArrayLike | None = None
    ) -> "Outcome":
        """From labels of any type."""
        truth, predicted = np.asarray(truth), np.asarray(predicted)
        labels = np.concatenate([truth, predicted, [positive]])
        classes, codes = np.unique(labels, return_inverse=True)
        ranks = None if score is None else np.asarray(score, dtype=float)
        return cls(codes[: len(truth)], codes[len(truth) : -1], len(classes), codes[-1], ranks)

    @cached_property
    def confusion(self) -> NDArray[np.intp]:
        """Row counts: true classes down, predicted classes across."""
        n = self.n_classes
        cells = self.truth.astype(np.intp) * n + self.predicted
        if self.weights is None:
            return np.bincount(cells, minlength=n * n).reshape(n, n)
        rows = np.arange(len(cells))
        marks = csr_array((np.ones(len(rows)), (cells, rows)), shape=(n * n, len(rows)))
        return (marks @ self.weights.T).T.reshape(-1, n, n)

    @cached_property
    def hits(self) -> NDArray[np.intp]:
        return self.confusion.diagonal(axis1=-2, axis2=-1)

    @cached_property
    def class_f1(self) -> Floats:
        """Each class's F1, or NaN if it is neither present nor predicted."""
        rows = self.confusion.sum(axis=-2) + self.confusion.sum(axis=-1)
        return _share(2 * self.hits, rows)

    @cached_property
    def class_recall(self) -> Floats:
        return _share(self.hits, self.confusion.sum(axis=-1))

    @cached_property
    def roc(self) -> tuple[Floats, Floats]:
        """False and true positive rates, from (0, 0), as the threshold falls."""
        false, true = (np.insert(each, 0, 0, axis=-1) for each in self._cumulative_counts)
        return _share(false, false[..., -1:]), _share(true, true[..., -1:])

    @cached_property
    def precision_recall(self) -> tuple[Floats, Floats]:
        """Precision and recall as the threshold falls."""
        false, true = self._cumulative_counts
        return true / np.maximum(true + false, 1), _share(true, true[..., -1:])

    @cached_property
    def _cumulative_counts(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Negatives and positives scored at or above each distinct score, highest first."""
        if self.score is None:
            raise ValueError("This metric needs scores, not only predicted classes.")
        order = np.argsort(-self.score)
        last_of_tie = np.flatnonzero(np.r_[np.diff(self.score[order]) != 0, True])
        drawn = np.ones(len(order), np.intp) if self.weights is None else self.weights[:, order]
        true = np.cumsum(drawn * (self.truth[order] == self.positive), axis=-1)[..., last_of_tie]
        return np.cumsum(drawn, axis=-1)[..., last_of_tie] - true, true

    def macro_f1(self) -> Floats:
        present = ~np.isnan(self.class_f1)
        return self.class_f1.sum(axis=-1, where=present) / present.sum(axis=-1)

    def f1(self) -> Floats:
        return self.class_f1.T[self.positive]

    def g_mean(self) -> Floats:
        present = ~np.isnan(self.class_recall)
        return self.class_recall.prod(axis=-1, where=present) ** (1 / present.sum(axis=-1))

    def roc_auc(self) -> Floats:
        false_rate, true_rate = self.roc
        return np.asarray(np.trapezoid(true_rate, false_rate))[()]

    def average_precision(self) -> Floats:
        precision, recall = self.precision_recall
        return np.vecdot(precision, np.diff(recall, prepend=0))

    def mcc(self) -> Floats:
        confusion = self.confusion.astype(float)
        true, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
        rows = true.sum(axis=-1)
        variance = (rows**2 - np.vecdot(true, true)) * (rows**2 - np.vecdot(predicted, predicted))
        covariance = self.hits.sum(axis=-1) * rows - np.vecdot(true, predicted)
        return covariance / np.sqrt(np.maximum(variance, 1))

    def precision(self) -> Floats:
        flagged = self.confusion[..., self.positive].sum(axis=-1)
        return self.hits.T[self.positive] / np.maximum(flagged, 1)

    def recall(self) -> Floats:
        return self.class_recall.T[self.positive]

    def accuracy(self) -> Floats:
        return self.hits.sum(axis=-1) / self.confusion.sum(axis=(-2, -1))

    def balanced_accuracy(self) -> Floats:
        return np.nanmean(self.class_recall, axis=-1)

    def brier(self) -> Floats | float:
        if self.probability is None:
            return np.nan
        errors = (self.probability - (self.truth == self.positive)) ** 2
        weights = self.weights
        return errors.mean() if weights is None else weights @ errors / weights.sum(axis=1)

    def cost_per_row(self) -> Floats | float:
        if self.cost is None:
            return np.nan
        confusion, positive = self.confusion, self.positive
        misses = confusion[..., positive, :].sum(axis=-1) - self.hits.T[positive]
        false_alarms = confusion[..., positive].sum(axis=-1) - self.hits.T[positive]
        return (self.cost * misses + false_alarms) / confusion.sum(axis=(-2, -1))


def _share(part: ArrayLike, whole: ArrayLike) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.true_divide(part, whole)
