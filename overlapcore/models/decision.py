"""From scores to decisions: calibrate a score, and choose the threshold that it must pass.

Give these functions scores of rows that the model was not trained on. A row is flagged as
positive if its score is strictly above the threshold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_softmax, logit, logsumexp

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.data.dataset import find_class, rarest_class
from overlapcore.errors import InputError

# A score with no signal keeps this slope, so that the order of the rows survives.
_LEAST_SLOPE = 1e-6
_ROUNDING = 1e-9
_TIE_BREAK = 1e-7
_FAR = 1e12
# The penalty on unequal slopes, against a log loss summed over rows: it matters when they are few.
_PULL_TO_EQUAL = 4.0
# The most probable class is the answer unless another rule is expected to score this much more.
_WORTHWHILE_GAIN = 0.001


@dataclass(frozen=True, eq=False)
class Calibration:
    """An increasing map from scores to probabilities, as fitted by `calibrate`. Call it."""

    slopes: Floats
    intercepts: Floats

    def __call__(self, scores: ArrayLike) -> Floats:
        """The positive class's probability for 1-D scores, or else every class's."""
        probabilities = np.exp(self.logs(scores))
        return probabilities[:, 1] if np.ndim(scores) == 1 else probabilities

    def logs(self, scores: ArrayLike) -> Floats:
        """The logarithm of every class's probability."""
        return log_softmax(np.atleast_3d(by_class(scores)) @ self.slopes + self.intercepts, axis=1)


def calibrate(scores: ArrayLike, truth: ArrayLike) -> Calibration:
    """Fit Platt's sigmoid or, for more classes, a softmax with an intercept for each class.

    Parameters
    ----------
    scores : array-like of shape (n_samples,), (n_samples, n_classes) or (…, n_classes, n_models)
        The positive class's margin, or each class's. Pass probabilities through `log_odds` first.
        Several models get a positive slope each, so the result is their weighted average.
    truth : array-like of shape (n_samples,)
        Whether each row is positive, or the column of its class.

    Examples
    --------
    >>> calibration = calibrate([-1, -1, 1, 1], [False, False, True, True])
    >>> calibration([-1, 0, 1]).round(2).tolist()
    [0.25, 0.5, 0.75]
    """
    margins = np.atleast_3d(by_class(scores))
    _, n_classes, n_models = margins.shape
    centre = margins.mean(axis=0)
    margins = margins - centre
    margins -= margins.mean(axis=1, keepdims=True)  # A softmax ignores what all classes share.
    spread = margins.std(axis=(0, 1))
    spread[spread <= _ROUNDING * np.abs(centre).max(axis=0)] = 1.0
    standard = (margins / spread).swapaxes(0, 1).reshape(-1, n_models)
    targets = _platt_targets(np.asarray(truth, dtype=np.intp), n_classes)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        slopes, intercepts = parameters[:n_models], parameters[n_models:, None]
        logs = log_softmax((standard @ slopes).reshape(n_classes, -1) + intercepts, axis=0)
        errors, uneven = np.exp(logs) - targets, slopes - slopes.mean()
        gradient = errors.ravel() @ standard + 2 * _PULL_TO_EQUAL * uneven, errors.sum(axis=1)
        return _PULL_TO_EQUAL * uneven @ uneven - np.vdot(targets, logs), np.concatenate(gradient)

    start = np.r_[np.full(n_models, _LEAST_SLOPE), np.log(targets.mean(axis=1))]
    bounds = [(_LEAST_SLOPE, None)] * n_models + [(None, None)] * n_classes
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    slopes = best[:n_models] / spread
    return Calibration(slopes, best[n_models:] - centre @ slopes)


def calibrate_by_fold(scores: Floats, truth: np.ndarray, fold_of: np.ndarray) -> Floats:
    """Each fold's probabilities, by `calibrate` on the other folds, if there are any.

    Weights fitted on a row's own label would favour whichever model was lucky, even on noise.
    """
    probabilities = np.empty(scores.shape[:2])
    for fold in np.unique(fold_of):
        own = fold_of == fold
        others = own if own.all() else ~own
        probabilities[own] = calibrate(scores[others], truth[others])(scores[own])
    return probabilities


def by_class(scores: ArrayLike) -> Floats:
    """Scores with a column for each class. A single margin is the second of two classes'."""
    values = np.asarray(scores, dtype=float)
    return np.column_stack([-values / 2, values / 2]) if values.ndim == 1 else values


def in_columns(margins: Floats, columns: Indices, n_classes: int) -> Floats:
    """A model's margins among all the classes. One that it never saw gets the row's lowest."""
    table = np.repeat(margins.min(axis=1, keepdims=True), n_classes, axis=1)
    table[:, columns] = margins
    return table


def positive_code(positive: Any, classes: Labels, codes: Indices) -> int:
    """The position of the class of interest, by default the rarest."""
    if positive is None:
        return rarest_class(pd.Series(codes))
    return classes.tolist().index(find_class(positive, classes.tolist()))


def log_odds(probabilities: ArrayLike, softening: float = 0.001) -> Floats:
    """Probabilities as margins for `calibrate`, kept `softening` away from 0 and 1 to be finite."""
    return logit(softening + (1 - 2 * softening) * np.asarray(probabilities, dtype=float))


def exact_log_odds(logs: Floats) -> Floats:
    """Each class's, from log-probabilities. They still differ where a probability rounds to 1."""
    finite = np.nan_to_num(logs, nan=np.nan, neginf=-_FAR)
    others = [logsumexp(np.delete(finite, k, axis=1), axis=1) for k in range(logs.shape[1])]
    return finite - np.column_stack(others).clip(min=-_FAR)


def has_scores(model: Any) -> bool:
    """Whether a fitted classifier gives one score per class. "ovo" gives one per pair."""
    if not (hasattr(model, "decision_function") or hasattr(model, "predict_proba")):
        return False
    shapes = (v for name, v in model.get_params().items() if name.endswith("function_shape"))
    return len(model.classes_) == 2 or "ovo" not in shapes


def class_scores(model: Any, X: Any) -> Floats:
    """A fitted classifier's margin for each of its classes, or else its log odds.

    Those are softened for `calibrate`, but keep their order however certain the classifier is.
    """
    if hasattr(model, "decision_function"):
        scores = np.asarray(model.decision_function(X))
        return scores if scores.ndim == 2 else np.column_stack([-scores, scores])
    with np.errstate(divide="ignore"):
        exact = hasattr(model, "predict_log_proba")
        logs = model.predict_log_proba(X) if exact else np.log(model.predict_proba(X))
    logs = np.asarray(logs, dtype=float)
    return log_odds(np.exp(logs)) + _TIE_BREAK * np.arcsinh(exact_log_odds(logs))


def _platt_targets(codes: Indices, n_classes: int) -> Floats:
    """A row of a class of n counts as (n + 1)/(n + 2) of it, so few rows never give certainty."""
    doubt = 1 / (np.bincount(codes, minlength=n_classes)[codes] + 2)
    return np.where(codes == np.arange(n_classes)[:, None], 1 - doubt, doubt / (n_classes - 1))


def _share(part: Floats, whole: Floats) -> Floats:
    return part / np.maximum(whole, np.finfo(float).tiny)


def _matthews(hits: Floats, called: Floats, rows: Floats) -> Floats:
    total = rows.sum()
    spread = (total**2 - rows @ rows) * (total**2 - (called**2).sum(axis=-1))
    return (hits.sum(axis=-1) * total - called @ rows) / np.sqrt(np.maximum(spread, 1))


SCORINGS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "f1_macro": lambda hits, called, rows: _share(2 * hits, called + rows).mean(axis=-1),
    "f1": lambda hits, called, rows: _share(2 * hits, called + rows)[..., -1],
    "g_mean": lambda hits, _, rows: (_share(hits, rows) ** (1 / len(rows))).prod(axis=-1),
    "balanced_accuracy": lambda hits, _, rows: _share(hits, rows).mean(axis=-1),
    "matthews_corrcoef": _matthews,
    "accuracy": lambda hits, _, rows: hits.sum(axis=-1) / rows.sum(),
}
"""Scores from each class's right answers, answers and rows. The positive class is the last."""


def threshold_for_score(scores: ArrayLike, truth: ArrayLike, scoring: str) -> float:
    """The threshold at which one of `SCORINGS` is highest.

    `truth` says whether each row is positive. It may be calibrated probabilities instead, which
    maximises the expected score, and is steadier when positive rows are few.

    Examples
    --------
    >>> threshold_for_score([1, 2, 3, 4], [False, True, False, True], "f1")
    1.5
    """
    check_scoring(scoring)
    thresholds, *counts = _sweep(scores, truth)
    return float(thresholds[np.argmax(SCORINGS[scoring](*counts))])


def threshold_for_cost(cost: float) -> float:
    """The calibrated probability above which flagging is cheaper, if a miss costs `cost` alarms."""
    if not (isinstance(cost, Real) and 0 < cost < np.inf):
        raise InputError(f"cost must be a positive number, not {cost!r}.")
    return 1 / (1 + cost)


def threshold_for_budget(scores: ArrayLike, share: float) -> float:
    """The lowest threshold that flags at most this share of the rows. Tied rows go together."""
    if not (isinstance(share, Real) and 0 <= share <= 1):
        raise InputError(f"The budget must be a share of the rows from 0 to 1, not {share!r}.")
    thresholds, _, called, _ = _sweep(scores, np.zeros(np.shape(scores)))
    return float(thresholds[called[:, 1] / np.size(scores) <= share][-1])


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """Picks each row's class from its calibrated probabilities, as chosen by `choose_rule`.

    The class with the highest probability × weight wins. If there is a threshold, the positive
    class wins exactly where its probability is above it.
    """

    weights: Floats
    positive: int
    threshold: float | None = None

    def __call__(self, probabilities: Floats) -> Indices:
        """Each row's class, as a column of `probabilities`."""
        support = probabilities * self.weights
        if self.threshold is not None:
            flagged = probabilities[:, self.positive] > self.threshold
            support[:, self.positive] = np.where(flagged, np.inf, -np.inf)
        return support.argmax(axis=1)


def choose_rule(
    probabilities: Floats, positive: int, scoring: str, cost: float | None = None
) -> DecisionRule:
    """The rule with the lowest expected cost or, without a cost, the best expected score.

    Two classes, a cost and "f1" need a threshold. Otherwise each class is weighted by a power of
    its rarity, from 0 (the most probable class) to 1 (all classes count alike).
    """
    check_scoring(scoring)
    n_classes = probabilities.shape[1]
    equal, rows = np.ones(n_classes), probabilities.sum(axis=0)
    if cost is not None:
        return DecisionRule(equal, positive, threshold_for_cost(cost))
    if n_classes == 2 or scoring == "f1":
        chance = probabilities[:, positive]
        thresholds = 0.5, threshold_for_score(chance, chance, scoring)
        rules = [DecisionRule(equal, positive, each) for each in thresholds]
    else:
        # A class that no fold could test has no probability but Platt's allowance for doubt.
        rarity = np.where(rows < 2, 1, rows.max() / rows)
        rules = [DecisionRule(rarity**p, positive) for p in np.linspace(0, 1, 11)]
    positive_last = np.roll(np.arange(n_classes), -1 - positive)

    def expected(rule: DecisionRule) -> float:
        called = rule(probabilities)[:, None] == np.arange(n_classes)
        counts = (probabilities * called).sum(axis=0), called.sum(axis=0), rows
        return float(SCORINGS[scoring](*(each[positive_last] for each in counts)))

    best = max(rules, key=expected)
    return best if expected(best) > expected(rules[0]) + _WORTHWHILE_GAIN else rules[0]


def check_scoring(scoring: str) -> None:
    if not isinstance(scoring, str) or scoring not in SCORINGS:
        raise InputError(f"scoring must be one of {', '.join(SCORINGS)}, not {scoring!r}.")


def _sweep(scores: ArrayLike, truth: ArrayLike) -> tuple[Floats, Floats, Floats, Floats]:
    """Every distinct threshold, falling, and the arguments of `SCORINGS` at each."""
    values, position, sizes = np.unique(
        np.asarray(scores, dtype=float), return_inverse=True, return_counts=True
    )
    # Halfway between neighbours, unless they are so close that it rounds up to the higher.
    between = np.minimum((values[:-1] + values[1:]) / 2, np.nextafter(values[1:], -np.inf))
    thresholds = np.r_[np.nextafter(values[0], -np.inf), between, values[-1]][::-1]
    flagged = np.r_[0, sizes[::-1].cumsum()]
    found = np.r_[0, np.bincount(position, np.asarray(truth, dtype=float))[::-1].cumsum()]
    rows = np.array([flagged[-1] - found[-1], found[-1]])
    hits = np.column_stack([np.maximum(rows[0] - (flagged - found), 0), found])
    return thresholds, hits, np.column_stack([flagged[-1] - flagged, flagged]), rows
