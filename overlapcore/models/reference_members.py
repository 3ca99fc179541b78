"""The reference model's learners. Each is fitted on scaled rows, and gives a margin per class."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from overlapcore.arrays import Floats, Indices
from overlapcore.models.decision import log_odds
from overlapcore.models.kernel import rbf_sums
from overlapcore.models.relevance import column_relevance

KERNEL_ROWS = 3_000
"""The most rows that an SVM is fitted on, because its time grows with rows²."""
MOST_ROWS = 50_000

Margins = Callable[[Floats], Floats]
"""A fitted member. It gives a column for each class or, for two, the second class's margin."""


class Member(NamedTuple):
    """`fit` takes rows, their classes and a seed. It is given at most `most_rows`."""

    fit: Callable[[Floats, Indices, int], Margins]
    most_rows: int = MOST_ROWS


def _logistic(X: Floats, y: Indices, seed: int) -> Margins:
    return LogisticRegression(max_iter=1000).fit(X, y).decision_function


def _svm(X: Floats, y: Indices, seed: int, *, C: float, sharpness: float) -> Margins:
    gamma = sharpness / (X.var(axis=0).sum() or 1.0)
    model = SVC(C=C, gamma=gamma, class_weight="balanced", random_state=seed)
    return partial(_svm_margins, model.set_params(decision_function_shape="ovo").fit(X, y))


def _svm_margins(model: SVC, X: Floats) -> Floats:
    """A class's margin is its worst against any other class."""
    n_classes = len(model.classes_)
    if n_classes == 2:  # Several times faster than libsvm.
        sums = rbf_sums(X, model.support_vectors_, model.dual_coef_[0], model.gamma)
        return sums + model.intercept_
    pairs, (first, second) = model.decision_function(X), np.triu_indices(n_classes, 1)
    sides = (np.hstack([pairs[:, first == k], -pairs[:, second == k]]) for k in range(n_classes))
    return np.column_stack([each.min(axis=1) for each in sides])


def _screened_svm(X: Floats, y: Indices, seed: int) -> Margins:
    """Idle columns swamp a distance, so they are dropped, and the rest weighted by relevance."""
    relevance = column_relevance(X, y)
    if not relevance.any():
        relevance = np.ones(X.shape[1])
    columns = np.flatnonzero(relevance)
    factors = relevance[columns] ** 0.25
    margins = _svm(X[:, columns] * factors, y, seed, C=1, sharpness=1)
    return partial(_on_columns, margins, columns, factors)


def _on_columns(margins: Margins, columns: Indices, factors: Floats, X: Floats) -> Floats:
    return margins(X[:, columns] * factors)


def _extra_trees(X: Floats, y: Indices, seed: int) -> Margins:
    width = X.shape[1]
    model = ExtraTreesClassifier(
        60,
        criterion="entropy",
        min_samples_leaf=2,
        max_features=max(1, int(min(width / 2, 3 * width**0.5))),
        random_state=seed,
    )
    return partial(_forest_margins, model.fit(X, y))


def _forest_margins(model: ExtraTreesClassifier, X: Floats) -> Floats:
    return log_odds(model.predict_proba(X))


def _boosting(X: Floats, y: Indices, seed: int) -> Margins:
    model = HistGradientBoostingClassifier(
        learning_rate=0.12,
        max_iter=50,
        max_leaf_nodes=8,
        min_samples_leaf=10,
        l2_regularization=1,
        max_features=0.5,
        max_bins=63,
        early_stopping=False,
        random_state=seed,
    )
    return model.fit(X, y).decision_function


MEMBERS = {
    "logistic regression": Member(_logistic),
    "smooth SVM": Member(partial(_svm, C=10, sharpness=0.2), KERNEL_ROWS),
    "local SVM": Member(partial(_svm, C=3, sharpness=4), KERNEL_ROWS),
    "screened SVM": Member(_screened_svm, KERNEL_ROWS),
    "extra trees": Member(_extra_trees),
    "boosted trees": Member(_boosting),
}
