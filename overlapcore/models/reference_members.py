"""The reference model's learners. Each is fitted on scaled rows, and gives a margin per class."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import chi2, multivariate_normal
from sklearn.covariance import empirical_covariance
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils.extmath import randomized_svd

from overlapcore.arrays import Floats, Indices
from overlapcore.models.bounded_svc import MemberSVC
from overlapcore.models.decision import log_odds
from overlapcore.models.kernel import pair_weights, rbf_sums
from overlapcore.models.relevance import column_relevance

KERNEL_ROWS = 3_000
"""The most rows that an SVM is fitted on, because its time grows with rows²."""
MOST_ROWS = 50_000
_GAUSSIAN_AXES = 60
_ROUNDING = 1e-9
_BY_CHANCE = 1e-5

Margins = Callable[[Floats], Floats]
"""A fitted member. It gives a column for each class or, for two, the second class's margin."""


class Member(NamedTuple):
    """`fit` takes rows, their classes and a seed. It is given at most `most_rows`."""

    fit: Callable[[Floats, Indices, int], Margins]
    most_rows: int = MOST_ROWS


def _chained(first: Margins, second: Margins, X: Floats) -> Floats:
    """Unlike a lambda, a partial of this can be pickled."""
    return second(first(X))


def _logistic(X: Floats, y: Indices, seed: int) -> Margins:
    return LogisticRegression(max_iter=1000).fit(X, y).decision_function


def _additive(X: Floats, y: Indices, seed: int) -> Margins:
    """Logistic regression in which each column's line may bend at five of its quantiles."""
    bent = np.flatnonzero(~np.isin(X, (0, 1)).all(axis=0))
    widen = partial(_with_ramps, bent, np.quantile(X[:, bent], [0.1, 0.3, 0.5, 0.7, 0.9], axis=0))
    model = LogisticRegression(C=0.1, max_iter=1000).fit(widen(X), y)
    return partial(_chained, widen, model.decision_function)


def _with_ramps(columns: Indices, knots: Floats, X: Floats) -> Floats:
    ramps = (X[:, None, columns] - knots[:-1]) / np.diff(knots, axis=0).clip(min=1e-9)
    return np.hstack([X, ramps.clip(0, 1).reshape(len(X), -1)])


def _quadratic(X: Floats, y: Indices, seed: int) -> Margins:
    """A Gaussian for each class. A small class's covariance is mostly the pooled one."""
    axes = _principal_axes(X, y, seed)
    classes, width = [X[y == label] @ axes for label in np.unique(y)], axes.shape[1]
    scatters = [len(rows) * empirical_covariance(rows) if len(rows) > 1 else 0 for rows in classes]
    prior_rows, pooled = 2 * width, sum(scatters) / len(X)
    gaussians = [
        multivariate_normal(
            rows.mean(axis=0),
            (scatter + prior_rows * pooled) / (len(rows) + prior_rows) + 0.02 * np.eye(width),
        )
        for rows, scatter in zip(classes, scatters, strict=True)
    ]
    return partial(_gaussian_margins, gaussians, axes)


def _principal_axes(X: Floats, y: Indices, seed: int) -> Floats:
    """A low-variance axis is stretched to variance 1 if the classes clearly differ along it.

    The ridge would otherwise drown the difference of two nearly equal columns. Stretching every
    axis would let noise into a small table's Gaussians.
    """
    places, lengths, directions = randomized_svd(
        X - X.mean(axis=0), _GAUSSIAN_AXES, random_state=seed
    )
    spreads, members = lengths / np.sqrt(len(X)), y == np.unique(y)[:, None]
    # Each axis's rows are tested for a difference in the classes' means, and in their spreads.
    views = np.asarray(StandardScaler().fit_transform(np.hstack([places, np.abs(places)])))
    between = ((members @ views) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
    telling = between.reshape(2, -1).max(axis=0) > chi2.isf(_BY_CHANCE, len(members) - 1)
    return directions.T / np.where(telling & (spreads > _ROUNDING), spreads.clip(max=1), 1)


def _gaussian_margins(gaussians: list[Any], axes: Floats, X: Floats) -> Floats:
    projected = X @ axes
    logs = np.column_stack([each.logpdf(projected) for each in gaussians])
    # Real tails are heavier than a Gaussian's, so large differences are damped.
    return np.arcsinh((logs - logs.max(axis=1, keepdims=True)) / 2)


class SvmMargins:
    """An RBF SVM with class weights. NumPy's kernels are several times faster than libsvm's."""

    def __init__(
        self,
        X: Floats,
        y: Indices,
        seed: int,
        *,
        C: float,
        sharpness: float,
        screen: Margins = np.asarray,
    ) -> None:
        X = screen(X)
        gamma = sharpness / max(X.var(axis=0).sum(), 1e-12)
        model = MemberSVC(C=C, kernel="precomputed", class_weight="balanced", random_state=seed)
        norms, ones = (X**2).sum(axis=1), np.ones(len(X))
        exponents = np.c_[2 * X, -norms, -ones] @ (gamma * np.c_[X, ones, norms].T)
        model.fit(np.exp(exponents, out=exponents), y)
        self._screen, self._expansion = screen, (X[model.support_], pair_weights(model), gamma)
        self._intercepts, self._n_classes = model.intercept_, len(model.classes_)
        self.stopped_early = bool(model.fit_status_)

    def __call__(self, X: Floats) -> Floats:
        """Each class's least margin against any other."""
        pairs = rbf_sums(self._screen(X), *self._expansion) + self._intercepts
        if self._n_classes == 2:
            return pairs[:, 0]
        classes, (first, second) = range(self._n_classes), np.triu_indices(self._n_classes, 1)
        sides = (np.hstack([pairs[:, first == k], -pairs[:, second == k]]) for k in classes)
        return np.column_stack([each.min(axis=1) for each in sides])


def _screened_svm(X: Floats, y: Indices, seed: int) -> Margins:
    """Uninformative columns swamp a distance, so columns are weighted by their relevance."""
    relevance = column_relevance(X, y)
    if not relevance.any():
        relevance = np.ones(X.shape[1])
    columns = np.flatnonzero(relevance)
    screen = partial(_weighted_columns, columns, relevance[columns] ** 0.25)
    # The fewer the columns, the denser the rows, and the finer the detail that they can show.
    sharpness = float(np.clip(12 / len(columns), 1, 6))
    return SvmMargins(X, y, seed, C=1, sharpness=sharpness, screen=screen)


def _weighted_columns(columns: Indices, weights: Floats, X: Floats) -> Floats:
    return X[:, columns] * weights


def _extra_trees(X: Floats, y: Indices, seed: int) -> Margins:
    width = X.shape[1]
    model = ExtraTreesClassifier(
        50,
        criterion="entropy",
        min_samples_leaf=2,
        max_features=max(1, int(min(width / 2, 2 * width**0.5))),
        random_state=seed,
    )
    # A share of 0 says only that it is less than one tree's vote.
    softened = partial(log_odds, softening=1 / model.n_estimators)
    return partial(_chained, model.fit(X, y).predict_proba, softened)


def _boosting(X: Floats, y: Indices, seed: int) -> Margins:
    # A round grows a tree for each class, so many classes get fewer and longer steps.
    rounds = int(np.clip(150 // len(np.unique(y)), 10, 50))
    model = HistGradientBoostingClassifier(
        learning_rate=min(6 / rounds, 0.3),
        max_iter=rounds,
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
    "additive model": Member(_additive),
    "Gaussians": Member(_quadratic),
    "smooth SVM": Member(partial(SvmMargins, C=10, sharpness=0.2), KERNEL_ROWS),
    "local SVM": Member(partial(SvmMargins, C=3, sharpness=4), KERNEL_ROWS),
    "screened SVM": Member(_screened_svm, KERNEL_ROWS),
    "extra trees": Member(_extra_trees),
    "boosted trees": Member(_boosting),
}
