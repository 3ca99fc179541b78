"""A sub-model's scores, restated for all the scheme's classes and made to agree with its answer."""

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier

from overlapcore.models.schemes.learner import Fit
from overlapcore.models.schemes.shared import Rows

# How far a predicted class is put ahead when the learner's own scores tie or contradict it.
_LEAD = 1e-9


def probabilities(fit: Fit, X: Rows, rows: NDArray[np.intp], n_classes: int) -> NDArray:
    """Unseen classes get 0. The overlap's probability is shared evenly, which keeps the order."""
    table = np.zeros((len(rows), n_classes + 1))
    table[:, fit.codes] = X.ask(fit.estimator, "predict_proba", rows)
    table[~table.any(axis=1), -1] = 1  # one-against-all gives only zeros if no model claims a row
    return table[:, :-1] + table[:, -1:] / n_classes


def margins(fit: Fit, X: Rows, rows: NDArray[np.intp], n_classes: int) -> NDArray:
    """One decision value a class. Unseen classes get the row's lowest; a constant gives ±1."""
    if isinstance(fit.estimator, DummyClassifier):
        return 2 * probabilities(fit, X, rows, n_classes) - 1
    values = X.ask(fit.estimator, "decision_function", rows).astype(float)
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    table = np.repeat(values.min(axis=1, keepdims=True), n_classes + 1, axis=1)
    table[:, fit.codes] = values
    return table[:, :-1]


def agreeing(table: NDArray, predicted: NDArray[np.intp]) -> NDArray:
    """Raise the predicted class just above the best, in rows where it is not the best already.

    Learners need this themselves: SVC breaks tied votes without looking at its scores.
    """
    rows = np.flatnonzero(table.argmax(axis=1) != predicted)
    best = table[rows].max(axis=1)
    table[rows, predicted[rows]] = best + _LEAD * np.maximum(1, np.abs(best))
    return table


def as_probabilities(table: NDArray, predicted: NDArray[np.intp]) -> NDArray:
    """Rows that sum to 1 and are highest at the predicted class."""
    return agreeing(table / table.sum(axis=1, keepdims=True), predicted)


def as_decision(table: NDArray) -> NDArray:
    """scikit-learn's shape: with two classes, one value that is positive for the second."""
    return (table[:, 1] - table[:, 0]) / 2 if table.shape[1] == 2 else table
