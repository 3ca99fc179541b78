"""One threshold seen three ways: on the map, in the confusion matrix and on the curve."""

from typing import Any

import numpy as np

from overlapcore.experiments.ensemble import PLAIN, SCE, WEIGHTED, EnsembleRun
from overlapcore.experiments.methods import Family
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.figures.compare import FAMILY_COLOURS
from overlapcore.figures.ensemble import EnsemblePictures
from overlapcore.figures.marks import curve, dots
from overlapcore.figures.panels import Panel, heading, maps
from overlapcore.figures.theme import (
    COLOURS,
    GREY,
    INK,
    ClassStyle,
    Figure,
    Trace,
    short,
    translucent,
)

_MAP = (0.0, 0.42), (0.46, 0.94)
_MATRIX = (0.07, 0.42), (0.0, 0.27)
_CURVE = (0.56, 1.0), (0.0, 0.94)
_RIGHT, _WRONG = translucent(GREY, 0.15), translucent(COLOURS[3], 0.4)
_OURS = FAMILY_COLOURS[Family.SCE]
_LINES = {PLAIN: (GREY, 2, "dot"), WEIGHTED: (GREY, 2, "solid"), SCE: (_OURS, 4, "solid")}


def threshold_views(pictures: EnsemblePictures, threshold: float) -> Figure:
    run, outcome = pictures.run, pictures.run.outcome(SCE, threshold)
    panel = Panel("Test rows", pictures.tested(SCE, threshold))
    figure = maps([panel], [_MAP], pictures.surfaces.holdout.flat, pictures.keys(wrong=True))
    positive = run.holdout.positive
    names = [positive, run.other_than(positive)]
    layout = figure["layout"] | _matrix_axes(names) | _curve_axes()
    layout["annotations"] += [
        *_counts(outcome),
        heading(f"Precision and recall of {short(positive)}", "x3", "y3"),
    ]
    return {"data": [*figure["data"], _matrix(), *_curves(run, outcome)], "layout": layout}


def _matrix() -> Trace:
    return {
        "type": "heatmap",
        "z": [[0, 1], [1, 0]],
        "colorscale": [[0, _RIGHT], [1, _WRONG]],
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 3,
        "ygap": 3,
        "xaxis": "x2",
        "yaxis": "y2",
    }


def _counts(outcome: Outcome) -> list[dict[str, Any]]:
    """The positive class comes first, down and across."""
    counts = outcome.confusion[::-1, ::-1]
    meanings = np.array([["found", "missed"], ["false alarms", "cleared"]])
    return [
        {"xref": "x2", "yref": "y2", "x": column, "y": row, "showarrow": False}
        | {
            "font": {"size": 14},
            "text": f'<b style="font-size:22px">{count:,}</b><br>{meanings[row, column]}',
        }
        for (row, column), count in np.ndenumerate(counts)
    ]


def _matrix_axes(names: list[str]) -> dict[str, Any]:
    axis = {"tickvals": [0, 1], "fixedrange": True, "showgrid": False, "ticks": ""}
    across = {"domain": list(_MATRIX[0]), "anchor": "y2", "range": [-0.5, 1.5], "tickangle": 0}
    down = {"domain": list(_MATRIX[1]), "anchor": "x2", "range": [1.5, -0.5]}
    return {
        "xaxis2": axis | across | {"ticktext": [f"says {short(name, 10)}" for name in names]},
        "yaxis2": axis | down | {"ticktext": [f"is {short(name, 10)} " for name in names]},
    }


def _curves(run: EnsembleRun, chosen: Outcome) -> list[Trace]:
    traces = []
    for name, (colour, width, dash) in _LINES.items():
        precision, recall = run.outcome(name).precision_recall
        steps = np.column_stack([np.r_[0, recall], np.r_[precision[0], precision]])
        traces.append(curve(steps, colour, name, shape="vh", width=width, dash=dash))
    # With no positive answer there is no precision, and so no point on the curve.
    place = [METRICS[key].compute(chosen) for key in ("recall", "precision")]
    point = np.array([place if chosen.predicted.any() else [np.nan, np.nan]])
    ring = {"size": 18, "line": {"color": INK, "width": 3}}
    traces.append(dots(point, ClassStyle(_OURS, "circle"), "this threshold", **ring))
    return [trace | {"xaxis": "x3", "yaxis": "y3", "legend": "legend2"} for trace in traces]


def _curve_axes() -> dict[str, Any]:
    def axis(title: str, domain: tuple[float, float], anchor: str) -> dict[str, Any]:
        return {
            "title": {"text": title, "standoff": 4},
            "domain": list(domain),
            "anchor": anchor,
            "range": [-0.04, 1.04],
            "tickvals": [0, 0.25, 0.5, 0.75, 1],
            "tickfont": {"size": 14},
        }

    corner = {"x": _CURVE[0][0] + 0.01, "y": 0.03, "xanchor": "left", "yanchor": "bottom"}
    return {
        "xaxis3": axis("Recall", _CURVE[0], "y3"),
        "yaxis3": axis("Precision", _CURVE[1], "x3"),
        "legend2": corner
        | {"traceorder": "reversed", "bgcolor": "rgba(0,0,0,0)", "font": {"size": 15}},
    }
