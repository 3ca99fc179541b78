"""The metrics that methods are ranked by. ``--help`` lists them, so `Outcome` has the formulas."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import methodcaller
from typing import TYPE_CHECKING, Any

from overlapcore.errors import InputError
from overlapcore.lazy import deferred

if TYPE_CHECKING:
    from overlapcore.experiments.outcome import Outcome

_scorer_metric = deferred("overlapcore.experiments.sklearn_metrics:scorer_metric")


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
    scorer : callable or None
        The scikit-learn scorer that it stands for, if any.
    needs_probabilities : bool
        It may ask for every class's probability.
    """

    label: str
    help: str
    compute: Callable[["Outcome"], Any]
    ranks: bool = False
    lowest: float = 0.0
    of_positive: bool = False
    highest: float = 1.0
    lower_is_better: bool = False
    calibrated: bool = False
    scorer: Any = None
    needs_probabilities: bool = False

    @property
    def sign(self) -> int:
        """Multiply a value by this, and higher is better."""
        return -1 if self.lower_is_better else 1

    def value(self, outcome: "Outcome") -> float:
        """The score, or NaN where it is undefined."""
        no_positives = self.of_positive and not outcome.confusion[outcome.positive].any()
        no_scores = self.ranks and not self.calibrated and outcome.score is None
        return math.nan if no_positives or no_scores else float(self.compute(outcome))


class _Metrics(dict[str, Metric]):
    """Holds the metrics that every run measures, and looks up scikit-learn's scorers too."""

    def __missing__(self, key: str) -> Metric:
        if metric := _scorer_metric(key):
            return metric
        raise InputError(
            f"There is no metric {key!r}. Choose from {', '.join(self)}, or name one of "
            "scikit-learn's scorers, such as neg_log_loss."
        )


METRICS = _Metrics()
METRICS |= {
    "macro_f1": Metric("Macro-F1", "The mean of every class's F1.", methodcaller("macro_f1")),
    "f1": Metric(
        "Minority F1",
        "Harmonic mean of the positive class's precision and recall.",
        methodcaller("f1"),
        of_positive=True,
    ),
    "g_mean": Metric(
        "G-mean", "The geometric mean of every class's recall.", methodcaller("g_mean")
    ),
    "roc_auc": Metric(
        "ROC AUC",
        "The chance that a positive row outscores another row.",
        methodcaller("roc_auc"),
        ranks=True,
        of_positive=True,
    ),
    "average_precision": Metric(
        "Average precision",
        "The area under the positive class's precision-recall curve.",
        methodcaller("average_precision"),
        ranks=True,
        of_positive=True,
    ),
    "mcc": Metric(
        "MCC", "The correlation of true and predicted classes.", methodcaller("mcc"), lowest=-1.0
    ),
    "precision": Metric(
        "Precision",
        "The share of positive answers that are right.",
        methodcaller("precision"),
        of_positive=True,
    ),
    "recall": Metric(
        "Recall",
        "The share of positive rows that are found.",
        methodcaller("recall"),
        of_positive=True,
    ),
    "accuracy": Metric(
        "Accuracy", "The share of right answers. It hides a minority.", methodcaller("accuracy")
    ),
    "balanced_accuracy": Metric(
        "Balanced accuracy", "The mean of every class's recall.", methodcaller("balanced_accuracy")
    ),
    "brier": Metric(
        "Brier score",
        "The mean squared error of the positive class's calibrated probability. Lower is better.",
        methodcaller("brier"),
        ranks=True,
        lower_is_better=True,
        calibrated=True,
    ),
    "cost": Metric(
        "Cost per row",
        "False alarms, plus misses times the cost of a miss, per row. Lower is better.",
        methodcaller("cost_per_row"),
        ranks=True,
        highest=math.inf,
        lower_is_better=True,
        calibrated=True,
    ),
}
