"""Scores of a set of predictions, all read from one confusion matrix and one ranking."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.metrics import make_scorer

from overlapcore.arrays import Floats
from overlapcore.models.decision import calibrate, class_scores, threshold_for_cost


@dataclass(frozen=True, eq=False)
class Outcome:
    """True and predicted classes, as positions in a list of `n_classes` classes.

    `score` ranks the rows, highest for the `positive` class. As in scikit-learn, a class with no
    true and no predicted row stays out of the means. `probability` is the positive class's,
    calibrated, and `cost` is that of missing a positive row, in false alarms. `weights` has
    a line for each of several resamples, with the times that it draws each row. The built-in
    metrics then give a value for each resample.

    Examples
    --------
    >>> outcome = Outcome.of(["a", "a", "b"], ["a", "b", "b"], positive="b")
    >>> METRICS["precision"].value(outcome)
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


def _share(part: ArrayLike, whole: ArrayLike) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.true_divide(part, whole)


def _macro_f1(outcome: Outcome) -> Floats:
    present = ~np.isnan(outcome.class_f1)
    return outcome.class_f1.sum(axis=-1, where=present) / present.sum(axis=-1)


def _f1(outcome: Outcome) -> Floats:
    return outcome.class_f1.T[outcome.positive]


def _g_mean(outcome: Outcome) -> Floats:
    present = ~np.isnan(outcome.class_recall)
    return outcome.class_recall.prod(axis=-1, where=present) ** (1 / present.sum(axis=-1))


def _roc_auc(outcome: Outcome) -> Floats:
    false_rate, true_rate = outcome.roc
    return np.asarray(np.trapezoid(true_rate, false_rate))[()]


def _average_precision(outcome: Outcome) -> Floats:
    precision, recall = outcome.precision_recall
    return np.vecdot(precision, np.diff(recall, prepend=0))


def _mcc(outcome: Outcome) -> Floats:
    confusion = outcome.confusion.astype(float)
    true, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    rows = true.sum(axis=-1)
    variance = (rows**2 - np.vecdot(true, true)) * (rows**2 - np.vecdot(predicted, predicted))
    covariance = outcome.hits.sum(axis=-1) * rows - np.vecdot(true, predicted)
    return covariance / np.sqrt(np.maximum(variance, 1))


def _precision(outcome: Outcome) -> Floats:
    flagged = outcome.confusion[..., outcome.positive].sum(axis=-1)
    return outcome.hits.T[outcome.positive] / np.maximum(flagged, 1)


def _recall(outcome: Outcome) -> Floats:
    return outcome.class_recall.T[outcome.positive]


def _accuracy(outcome: Outcome) -> Floats:
    return outcome.hits.sum(axis=-1) / outcome.confusion.sum(axis=(-2, -1))


def _brier(outcome: Outcome) -> Floats | float:
    if outcome.probability is None:
        return np.nan
    errors = (outcome.probability - (outcome.truth == outcome.positive)) ** 2
    weights = outcome.weights
    return errors.mean() if weights is None else weights @ errors / weights.sum(axis=1)


def _cost(outcome: Outcome) -> Floats | float:
    if outcome.cost is None:
        return np.nan
    confusion, positive = outcome.confusion, outcome.positive
    misses = confusion[..., positive, :].sum(axis=-1) - outcome.hits.T[positive]
    false_alarms = confusion[..., positive].sum(axis=-1) - outcome.hits.T[positive]
    return (outcome.cost * misses + false_alarms) / confusion.sum(axis=(-2, -1))


@dataclass(frozen=True)
class Metric:
    """A score of a set of predictions, from `lowest` to `highest`.

    Attributes
    ----------
    ranks : bool
        It rests on the rows' scores, not on the classes that the model itself predicts.
    of_positive : bool
        It describes the positive class, so test rows without that class leave it undefined.
    calibrated : bool
        It needs calibrated probabilities, so a comparison measures it only on request.
    """

    label: str
    help: str
    compute: Callable[[Outcome], Any]
    ranks: bool = False
    lowest: float = 0.0
    of_positive: bool = False
    highest: float = 1.0
    lower_is_better: bool = False
    calibrated: bool = False

    @property
    def sign(self) -> int:
        """Multiply a value by this, and higher is better."""
        return -1 if self.lower_is_better else 1

    def value(self, outcome: Outcome) -> float:
        """The score, or NaN where it is undefined."""
        no_positives = self.of_positive and not outcome.confusion[outcome.positive].any()
        no_scores = self.ranks and not self.calibrated and outcome.score is None
        return np.nan if no_positives or no_scores else float(self.compute(outcome))


METRICS = {
    "macro_f1": Metric("Macro-F1", "The mean of every class's F1.", _macro_f1),
    "f1": Metric(
        "Minority F1",
        "Harmonic mean of the positive class's precision and recall.",
        _f1,
        of_positive=True,
    ),
    "g_mean": Metric("G-mean", "The geometric mean of every class's recall.", _g_mean),
    "roc_auc": Metric(
        "ROC AUC",
        "The chance that a positive row outscores another row.",
        _roc_auc,
        ranks=True,
        of_positive=True,
    ),
    "average_precision": Metric(
        "Average precision",
        "The area under the positive class's precision-recall curve.",
        _average_precision,
        ranks=True,
        of_positive=True,
    ),
    "mcc": Metric("MCC", "The correlation of true and predicted classes.", _mcc, lowest=-1.0),
    "precision": Metric(
        "Precision", "The share of positive answers that are right.", _precision, of_positive=True
    ),
    "recall": Metric(
        "Recall", "The share of positive rows that are found.", _recall, of_positive=True
    ),
    "accuracy": Metric("Accuracy", "The share of right answers. It hides a minority.", _accuracy),
    "brier": Metric(
        "Brier score",
        "The mean squared error of the positive class's calibrated probability. Lower is better.",
        _brier,
        ranks=True,
        lower_is_better=True,
        calibrated=True,
    ),
    "cost": Metric(
        "Cost per row",
        "False alarms, plus misses times the cost of a miss, per row. Lower is better.",
        _cost,
        ranks=True,
        highest=np.inf,
        lower_is_better=True,
        calibrated=True,
    ),
}


_BY_ROW = ("truth", "predicted", "score", "probability")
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
