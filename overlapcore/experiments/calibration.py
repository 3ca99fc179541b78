"""Calibrated probabilities for any classifier, and the decisions that a cost or budget gives."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats, Indices
from overlapcore.data.dataset import Dataset
from overlapcore.data.sampling import places_in_class
from overlapcore.data.splitting import RowSplit, pool_tiny_classes
from overlapcore.errors import InputError
from overlapcore.experiments.metrics import has_scores
from overlapcore.models.decision import (
    DecisionRule,
    by_class,
    calibrate,
    log_odds,
    threshold_for_budget,
    threshold_for_cost,
)

CALIBRATION_FOLDS = 3
_ROWS_OF_A_CLASS = 1_000
_ROUNDING = 1e-12


def is_calibrated(model: Any) -> bool:
    """Whether a fitted model calibrated itself on inner folds, as the reference model does."""
    return bool(np.isfinite(getattr(model, "oof_probabilities_", np.nan)).any())


def standard_margins(model: Any, train: Dataset, X: Any, classes: Sequence[Any]) -> Floats:
    """Rows × classes, standardised by the model's margins on the rows that it was trained on.

    The inner folds' models can then share a calibration with the final one. Unscaled they may not:
    a linear SVM that gives up on a rare class has margins that vary a thousand times less.
    """
    shuffled = np.random.default_rng(0).permutation(len(train.y))
    codes, places = places_in_class(train.labels[shuffled])
    sampled = places < _ROWS_OF_A_CLASS
    weights = np.maximum(np.bincount(codes) / _ROWS_OF_A_CLASS, 1)[codes[sampled]]
    known = _margins(model, train.take(shuffled[sampled]).X, classes)
    centre = np.average(known, axis=0, weights=weights)
    spread = np.sqrt(np.average((known - centre) ** 2, axis=0, weights=weights).mean())
    return (_margins(model, X, classes) - centre) / (spread if spread > _ROUNDING else 1)


def _margins(model: Any, X: Any, classes: Sequence[Any]) -> Floats:
    """A class that the model never saw gets the row's lowest."""
    if not has_scores(model):
        own = (np.reshape(model.predict(X), (-1, 1)) == model.classes_).astype(float)
    elif hasattr(model, "decision_function"):
        own = by_class(model.decision_function(X))
    else:
        own = log_odds(model.predict_proba(X))
    return _in_columns(own, model, classes, own.min(axis=1, keepdims=True))


def own_probabilities(model: Any, X: Any, classes: Sequence[Any]) -> tuple[Floats, Floats]:
    """What `platt_probabilities` returns, for a model that `is_calibrated`."""
    held_out = model.oof_probabilities_[np.isfinite(model.oof_probabilities_).all(axis=1)]
    new, known = (_in_columns(p, model, classes, 0) for p in (model.predict_proba(X), held_out))
    return new, known


def platt_probabilities(
    margins: Floats,
    held_out_margins: Callable[[Indices, Indices], Floats],
    train: Dataset,
    classes: Sequence[Any],
    seed: int,
) -> tuple[Floats, Floats]:
    """Every class's probability for the rows of `margins`, and for held-out training rows.

    `held_out_margins` fits the method on some of the training rows, and scores others.
    """
    folds = _inner_folds(train, seed)
    held_out = np.vstack([held_out_margins(*fold) for fold in folds])
    tested = np.concatenate([test for _, test in folds])
    calibration = calibrate(held_out, pd.Index(classes).get_indexer(train.labels[tested]))
    return calibration(margins), calibration(held_out)


def decision_rule(
    probabilities: Floats, positive: int, cost: float | None, share: float | None
) -> DecisionRule:
    """Flag a row if that is cheaper, but no more than `share` of the rows of `probabilities`."""
    thresholds = [] if cost is None else [threshold_for_cost(cost)]
    if share is not None:
        thresholds.append(threshold_for_budget(probabilities[:, positive], share))
    return DecisionRule(np.ones(probabilities.shape[1]), positive, max(thresholds))


def _in_columns(own: Floats, model: Any, classes: Sequence[Any], absent: Any) -> Floats:
    table = np.zeros((len(own), len(classes))) + absent
    table[:, pd.Index(classes).get_indexer(model.classes_)] = own
    return table


def _inner_folds(train: Dataset, seed: int) -> list[RowSplit]:
    codes = np.unique(train.labels, return_inverse=True)[1]
    strata = pool_tiny_classes(codes, train.groups, 2)
    splitter = train.splitter(CALIBRATION_FOLDS, seed)
    if strata is None or not (folds := list(splitter.split(train.X, strata, train.split_keys))):
        raise InputError(
            "A class has too few training rows, groups or periods to calibrate on inner folds."
        )
    return folds
