"""A closer look at one level's predictions: by class, by threshold and by region."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.evidence import class_counts, scarce_class
from overlapcore.experiments.levels import Level
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.results import Results
from overlapcore.plotting.marks import tiles
from overlapcore.plotting.theme import GREY, INK, OVERLAP, Figure, on_phones, plain
from overlapcore.reports.comparison_figures import (
    category_axis,
    method_line,
    method_marker,
    method_names,
    names_axis,
    titled_axis,
)

_GRID = np.linspace(0, 1, 201)
_STACKED = {
    "xaxis": {"domain": [0, 1]},
    "xaxis2": {"domain": [0, 1]},
    "yaxis": {"domain": [0.57, 1]},
    "yaxis2": {"domain": [0, 0.43]},
}


def contenders_with_predictions(results: Results, level: Level) -> list[Contender]:
    """The methods that have predictions at this level, and no failed fold."""
    found = {contender: results.by_fold(contender, level) for contender in results.contenders}
    return [
        contender
        for contender, folds in found.items()
        if {each.error for _, each in folds} == {None}
    ]


def class_f1(results: Results, level: Level) -> pd.DataFrame:
    """Methods down, classes across: the mean over folds of each class's F1."""
    means = {
        contender.label: np.mean(
            [each.class_f1 for each in _outcomes(results, contender, level)], axis=0
        )
        for contender in contenders_with_predictions(results, level)
    }
    return pd.DataFrame.from_dict(means, orient="index", columns=list(results.classes))


def confusion(results: Results, contender: Contender, level: Level) -> pd.DataFrame:
    """True classes down, predicted across. Repeats are averaged, so it sums to the row count."""
    fits = results.by_fold(contender, level)
    total = sum(results.outcome(fold, fit).confusion for fold, fit in fits)
    repeats = len({fold.repeat for fold, _ in fits})
    return pd.DataFrame(total / repeats, index=results.classes, columns=results.classes)


def curves(results: Results, level: Level) -> pd.DataFrame:
    """ROC and precision-recall curves, as the mean of the folds' own.

    Each fold has its own model, so pooling their scores would mix scales. At each ``x``, ``roc``
    is the true positive rate at that false positive rate, and ``precision`` is at that recall.
    """
    parts = []
    for contender in contenders_with_predictions(results, level):
        outcomes = _outcomes(results, contender, level)
        roc = np.mean([np.interp(_GRID, *each.roc) for each in outcomes], axis=0)
        precision = np.mean([_precision_at(each) for each in outcomes], axis=0)
        parts.append(
            pd.DataFrame({"contender": contender, "x": _GRID, "roc": roc, "precision": precision})
        )
    return pd.concat(parts, ignore_index=True)


def _precision_at(outcome: Outcome) -> np.ndarray:
    precision, recall = outcome.precision_recall
    return precision[np.searchsorted(recall, np.maximum(_GRID, 1e-12))]


def by_region(results: Results, metric: str, level: Level) -> pd.DataFrame:
    """Each method's score inside and outside the overlap, on all folds' test rows together.

    A single fold's region is often too small to score. Even together, the rows may be too few.
    """
    rows, counts = [], region_counts(results, level)
    enough = [scarce_class(results, counts[region], metric).empty for region in counts]
    for contender in contenders_with_predictions(results, level):
        known = [(f, each) for f, each in results.by_fold(contender, level) if f in results.regions]
        if known:
            inside = np.concatenate([results.regions[fold].in_overlap for fold, _ in known])
            outcomes = [results.outcome(fold, fit) for fold, fit in known]
            scores = [_pooled(outcomes, mask, metric) for mask in (inside, ~inside)]
            rows.append((contender, *np.where(enough, scores, np.nan)))
    return pd.DataFrame(rows, columns=["contender", "inside", "outside"])


def region_counts(results: Results, level: Level) -> pd.DataFrame:
    """Classes down: their test rows ``inside`` the overlap and ``outside`` it.

    A row may be inside in one repeat and outside in another, so these are of an average repeat.
    """
    folds = {fold: each.in_overlap for fold, each in results.regions.items() if fold.level == level}
    repeats, none = len({fold.repeat for fold in folds}) or 1, class_counts(results, [])
    tested = sum((class_counts(results, [fold.test]) for fold in folds), none)
    inside = sum((class_counts(results, [fold.test[folds[fold]]]) for fold in folds), none)
    tested, inside = ((each / repeats).round().astype(int) for each in (tested, inside))
    return pd.DataFrame({"inside": inside, "outside": tested - inside})


def _pooled(outcomes: list[Outcome], mask: np.ndarray, metric: str) -> float:
    def joined(part: str) -> Any:
        parts = [getattr(each, part) for each in outcomes]
        return None if any(each is None for each in parts) else np.concatenate(parts)[mask]

    parts = {part: joined(part) for part in ("truth", "predicted", "score", "probability")}
    if len(np.unique(parts["truth"] == outcomes[0].positive)) < 2:
        return np.nan
    return METRICS[metric].compute(replace(outcomes[0], **parts))


def overlap_shares(results: Results, level: Level) -> tuple[float, float] | None:
    """The test rows in the overlap, and inside their own class's boundary, if that was recorded."""
    regions = [each for fold, each in results.regions.items() if fold.level == level]
    if not regions:
        return None
    inside = np.concatenate([each.in_overlap for each in regions])
    return inside.mean(), np.concatenate([each.covered for each in regions]).mean()


def _outcomes(results: Results, contender: Contender, level: Level) -> list[Outcome]:
    return [results.outcome(fold, fit) for fold, fit in results.by_fold(contender, level)]


def curves_figure(curves: pd.DataFrame, positive_share: float) -> Figure:
    """ROC on the left and precision-recall on the right, each with the line of chance."""
    contenders = list(dict.fromkeys(curves["contender"]))
    right = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
    chance = {
        "type": "scatter",
        "mode": "lines",
        "name": "Chance",
        "x": [0, 1],
        "hoverinfo": "skip",
        "line": {"color": INK, "width": 1, "dash": "dot"},
    }
    traces = [chance | {"y": [0, 1]}, chance | right | {"y": [positive_share] * 2}]
    for position, contender in enumerate(contenders):
        own = curves[curves["contender"] == contender]
        line = method_line(contender, contenders, method_names(contenders)[contender])
        line["x"] = own["x"].tolist()
        # A few markers, staggered, tell apart the methods of one family.
        sizes = [9 if (i + 11 * position) % 40 == 0 else 0 for i in range(len(own))]
        line["marker"] = method_marker(contender, contenders, sizes) | {"opacity": 1}
        traces += [
            line | {"y": own["roc"].tolist()},
            line | right | {"y": own["precision"].tolist()},
        ]
    unit = {"range": [-0.02, 1.02]}
    layout = {
        "xaxis": titled_axis("False positive rate") | unit | {"domain": [0, 0.44]},
        "yaxis": titled_axis("True positive rate") | unit,
        "xaxis2": titled_axis("Recall") | unit | {"domain": [0.56, 1], "anchor": "y2"},
        "yaxis2": titled_axis("Precision") | unit | {"anchor": "x2"},
        "margin": {"t": 6},
        "meta": {"aspect": 0.45} | on_phones(1.6, _STACKED),
    }
    return {"data": traces, "layout": layout}


def regions_figure(scores: pd.DataFrame, metric: str) -> Figure:
    """Each method's score inside the overlap and outside it."""
    names = [plain(contender.label) for contender in scores["contender"]]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{column.capitalize()} the overlap region",
            "x": scores[column].tolist(),
            "y": names,
            "marker": {"color": colour, "symbol": symbol, "size": 14},
            "hovertemplate": "%{y}: %{x:.3f}",
        }
        for column, colour, symbol in (("inside", OVERLAP, "circle"), ("outside", GREY, "square"))
    ]
    layout = {"xaxis": titled_axis(METRICS[metric].label), "yaxis": names_axis(names)}
    return {"data": traces, "layout": layout}


def confusion_figure(matrix: pd.DataFrame) -> Figure:
    """Row counts, shaded by their share of the true class."""
    names = [plain(name) for name in matrix.index]
    text = matrix.map(lambda rows: f"{round(rows, 1):,.10g}").to_numpy().tolist()
    trace = tiles(matrix.div(matrix.sum(axis=1), axis=0).to_numpy(), OVERLAP, text) | {
        "x": names,
        "y": names,
        "hovertemplate": "%{text} rows of %{y} called %{x}<extra></extra>",
        "zmin": 0,
        "zmax": 1,
    }
    layout = {"xaxis": category_axis("Predicted class"), "yaxis": category_axis("True class")}
    layout["yaxis"]["autorange"] = "reversed"
    return {"data": [trace], "layout": layout}
