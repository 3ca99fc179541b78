"""A metric put to work: on bootstrap resamples, and as a scorer for inner folds."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import make_scorer

from overlapcore.arrays import Floats
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.outcome import Outcome
from overlapcore.models.decision import calibrate, class_scores, threshold_for_cost

_BY_ROW = ("truth", "predicted", "score", "probability", "probabilities")
_TAKE_WEIGHTS = {each.compute for each in METRICS.values()}


def on_resamples(metric: Metric, outcome: Outcome, weights: Floats) -> Floats:
    """The metric on each resample. A user's own knows no weights, so its rows are repeated."""
    if metric.compute in _TAKE_WEIGHTS:
        return metric.compute(replace(outcome, weights=weights))
    columns = {name: each for name, each in vars(outcome).items() if name in _BY_ROW}

    def drawn(times: Floats) -> Outcome:
        rows = np.repeat(np.arange(len(times)), times.astype(np.intp))
        return replace(outcome, **{k: v[rows] for k, v in columns.items() if v is not None})

    return np.array([metric.value(drawn(times)) for times in weights])


def scorer(metric: Metric, positive: Any, cost: float | None = None) -> Any:
    """The metric as a scikit-learn scorer, for tuning on inner folds. Higher is better."""
    if metric.calibrated:
        return partial(_score_calibrated, metric=metric, positive=positive, cost=cost)
    if metric.ranks:
        return partial(_score_ranking, metric=metric, positive=positive)
    return make_scorer(_score_classes, metric=metric, pos_label=positive)


def _score_classes(
    truth: ArrayLike, predicted: ArrayLike, *, metric: Metric, pos_label: Any
) -> float:
    return metric.sign * metric.compute(Outcome.of(truth, predicted, pos_label))


def _score_ranking(
    model: Any, X: ArrayLike, y: ArrayLike, *, metric: Metric, positive: Any
) -> float:
    outcome = Outcome.of(y, y, positive, positive_score(model, X, positive))
    return metric.sign * metric.compute(outcome)


def _score_calibrated(
    model: Any, X: ArrayLike, y: ArrayLike, *, metric: Metric, positive: Any, cost: float | None
) -> float:
    """The winner of a search is calibrated afterwards, so each candidate is judged calibrated."""
    score, truth = positive_score(model, X, positive), (np.asarray(y) == positive).astype(np.intp)
    probability = calibrate(score, truth)(score)
    flagged = (probability > threshold_for_cost(cost or 1)).astype(np.intp)
    return metric.sign * metric.compute(Outcome(truth, flagged, 2, 1, score, probability, cost))


def positive_score(model: Any, X: Any, positive: Any) -> Floats:
    scores, classes = class_scores(model, X), list(model.classes_)
    if positive not in classes:  # No training row had it, so no row is likelier than another.
        return np.zeros(len(scores))
    return scores[:, classes.index(positive)].copy()
