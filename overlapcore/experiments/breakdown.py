"""A closer look at one level's predictions: by class, by threshold and by region."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from overlapcore.experiments.methods import Arm
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.experiments.plan import Level
from overlapcore.experiments.results import Results

_GRID = np.linspace(0, 1, 201)


@dataclass(frozen=True)
class OverlapSummary:
    """Of the test rows: the share in the overlap, and inside their own class's boundary."""

    share: float
    coverage: float


def scored_arms(results: Results, level: Level) -> list[Arm]:
    """The methods that have predictions at this level, and no failed fold."""
    found = {arm: results.answers(arm, level) for arm in results.spec.arms}
    return [arm for arm, folds in found.items() if {each.error for _, each in folds} == {None}]


def class_f1(results: Results, level: Level) -> pd.DataFrame:
    """Methods down, classes across: the mean over folds of each class's F1."""
    means = {
        arm.label: np.mean([each.class_f1 for each in _outcomes(results, arm, level)], axis=0)
        for arm in scored_arms(results, level)
    }
    return pd.DataFrame.from_dict(means, orient="index", columns=list(results.classes))


def confusion(results: Results, arm: Arm, level: Level) -> pd.DataFrame:
    """True classes down, predicted across. Repeats are averaged, so it sums to the row count."""
    answers = results.answers(arm, level)
    total = sum(results.outcome(fold, answer).confusion for fold, answer in answers)
    repeats = len({fold.repeat for fold, _ in answers})
    return pd.DataFrame(total / repeats, index=results.classes, columns=results.classes)


def curves(results: Results, level: Level) -> pd.DataFrame:
    """ROC and precision-recall curves, as the mean of the folds' own.

    Each fold has its own model, so pooling their scores would mix scales. At each ``x``, ``roc``
    is the true positive rate at that false positive rate, and ``precision`` is at that recall.
    """
    parts = []
    for arm in scored_arms(results, level):
        outcomes = _outcomes(results, arm, level)
        roc = np.mean([np.interp(_GRID, *each.roc) for each in outcomes], axis=0)
        precision = np.mean([_precision_at(each) for each in outcomes], axis=0)
        parts.append(pd.DataFrame({"arm": arm, "x": _GRID, "roc": roc, "precision": precision}))
    return pd.concat(parts, ignore_index=True)


def _precision_at(outcome: Outcome) -> np.ndarray:
    precision, recall = outcome.precision_recall
    return precision[np.searchsorted(recall, np.maximum(_GRID, 1e-12))]


def by_region(results: Results, metric: str, level: Level) -> pd.DataFrame:
    """Each method's score inside and outside the overlap, on all folds' test rows together.

    A single fold's region is often too small to score. A region with one class has no score.
    """
    rows = []
    for arm in scored_arms(results, level):
        known = [(f, each) for f, each in results.answers(arm, level) if f in results.regions]
        if known:
            inside = np.concatenate([results.regions[fold].in_overlap for fold, _ in known])
            outcomes = [results.outcome(fold, answer) for fold, answer in known]
            rows.append((arm, *(_pooled(outcomes, mask, metric) for mask in (inside, ~inside))))
    return pd.DataFrame(rows, columns=["arm", "inside", "outside"])


def _pooled(outcomes: list[Outcome], mask: np.ndarray, metric: str) -> float:
    truth, predicted, score = (
        np.concatenate([getattr(each, part) for each in outcomes])[mask]
        for part in ("truth", "predicted", "score")
    )
    n_classes, positive = outcomes[0].n_classes, outcomes[0].positive
    if (truth == positive).all() or (truth != positive).all():
        return np.nan
    return METRICS[metric].compute(Outcome(truth, predicted, n_classes, positive, score))


def overlap_summary(results: Results, level: Level) -> OverlapSummary | None:
    """None if no fold has recorded its regions."""
    regions = [each for fold, each in results.regions.items() if fold.level == level]
    if not regions:
        return None
    return OverlapSummary(
        float(np.concatenate([each.in_overlap for each in regions]).mean()),
        float(np.concatenate([each.covered for each in regions]).mean()),
    )


def _outcomes(results: Results, arm: Arm, level: Level) -> list[Outcome]:
    return [results.outcome(fold, answer) for fold, answer in results.answers(arm, level)]
