"""Scoring candidate splits on inner folds, and weighing the best of them."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.model_selection import StratifiedKFold

from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.shared import SharedFits, settings_key, with_names
from overlapcore.models.schemes.splits import Split

Positions = NDArray[np.intp]

# A candidate this far behind the best has 1/e of its weight.
_WEIGHT_SCALE = 0.02
# Sampling a large table leaves each class at least this many rows, if it has them.
_MIN_SAMPLED_ROWS = 100


def inner_folds(
    codes: Positions, n_folds: int, max_rows: int | None, rng: np.random.RandomState
) -> list[tuple[Positions, Positions]]:
    """Training and validation rows of stratified folds, each of which holds every class.

    A small class lowers the number of folds. A class of one row is only trained on. There are no
    folds unless two classes have two rows each.
    """
    counts = np.bincount(codes)
    if (counts > 1).sum() < 2:
        return []
    share = 1 if max_rows is None else max_rows / len(codes)
    quotas = np.maximum(np.ceil(share * counts).astype(int), _MIN_SAMPLED_ROWS)
    order = rng.permutation(len(codes))
    sample = [order[codes[order] == code][: quotas[code]] for code in np.flatnonzero(counts > 1)]
    rows, lone = np.sort(np.concatenate(sample)), np.flatnonzero(counts[codes] == 1)
    folds = StratifiedKFold(min(n_folds, *map(len, sample)), shuffle=True, random_state=rng)
    return [
        (np.union1d(rows[train], lone), rows[test])
        for train, test in folds.split(rows, codes[rows])
    ]


def score_fold(
    shared: SharedFits,
    fold: tuple[Positions, Positions],
    candidates: Sequence[Scheme],
    scorer: Callable[..., float],
) -> list[float]:
    """Each candidate's score on one fold."""
    train, test = fold
    detectors = [scheme.detector for scheme in candidates if scheme.detector is not None]
    # Other learners reuse the fold's detectors; this learner's models go with the fork.
    key = train.tobytes(), settings_key(detectors)
    part = shared.once(key, lambda: _with_detectors(shared, train, detectors)).fork()
    X, y = with_names(shared.values[test], shared.feature_names), shared.y[test]
    return [scorer(copy(scheme).fit_shared(part), X, y) for scheme in candidates]


def _with_detectors(shared: SharedFits, rows: Positions, detectors: Sequence[Any]) -> SharedFits:
    part = SharedFits(with_names(shared.values[rows], shared.feature_names), shared.y[rows])
    for detector in detectors:
        part.detect(detector)
    return part


def weigh(means: NDArray, n_best: int, min_gain: float) -> NDArray:
    """Each candidate's weight, from its mean score. The first candidate is "no split".

    It has all the weight unless another beats it by more than `min_gain`. Otherwise the `n_best`
    highest share it, but none that scored below the first. Of equal scores only the earliest
    counts: they nearly always come from the same regions.
    """
    weights = np.zeros(len(means))
    scored = np.flatnonzero(means >= means[0])  # NaN is never chosen
    if len(scored) == 0 or means[scored].max() - means[0] <= min_gain:
        weights[0] = 1
        return weights
    _, ascending = np.unique(means[scored], return_index=True)
    best = scored[ascending[-n_best:]]
    weights[best] = np.exp((means[best] - means[best].max()) / _WEIGHT_SCALE)
    return weights / weights.sum()


def results_table(
    splits: Sequence[Split], scores: NDArray, weights: NDArray
) -> dict[str, list | NDArray]:
    """`cv_results_` as ``GridSearchCV`` lays it out, from scores as folds × candidates."""
    params, means = [asdict(split) for split in splits], scores.mean(axis=0)
    return {
        "params": params,
        **{f"param_{name}": [row[name] for row in params] for name in params[0]},
        **{f"split{fold}_test_score": row for fold, row in enumerate(scores)},
        "mean_test_score": means,
        "std_test_score": scores.std(axis=0),
        "rank_test_score": rankdata(-np.nan_to_num(means, nan=-np.inf), method="min"),
        "weight": weights,
    }
