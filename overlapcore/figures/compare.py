"""Figures of a comparison. A method's colour is its family's; its dash is its learner's."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from overlapcore.experiments.maps import ScoreMap
from overlapcore.experiments.methods import METHODS, Arm, Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import Standing
from overlapcore.figures.marks import tiles
from overlapcore.figures.theme import COLOURS, GREY, INK, OVERLAP, Figure, Trace, plain, translucent

FAMILY_COLOURS = {
    Family.SIMPLE: COLOURS[0],
    Family.SCHEME: OVERLAP,
    Family.SCE: COLOURS[5],
    Family.RIVAL: COLOURS[6],
    Family.MODERN: COLOURS[2],
    Family.ABLATION: COLOURS[3],
}
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "star")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_MOST_ABOVE = 6
_LEGEND_BESIDE = {"orientation": "v", "x": 1.02, "xanchor": "left", "y": 1, "yanchor": "top"}
# Long enough for a dash to show beside the marker.
_LONG_KEYS: dict[str, Any] = {"itemwidth": 60}


def ranking_figure(standings: Sequence[Standing], metric: str) -> Figure:
    """Each method's mean score and interval, the best at the top."""
    scored = [each for each in standings if each.error is None]
    traces = [
        {
            "type": "scatter",
            "name": each.arm.label,
            "x": [each.mean],
            "y": [each.arm.label],
            "mode": "markers+text" if len(scored) <= 10 else "markers",
            "texttemplate": "%{x:.3f}",
            "textposition": "top center",
            "cliponaxis": False,
            "marker": _marker(each.arm, 14),
            "error_x": _error_bars(each.arm, [each.high - each.mean], [each.mean - each.low]),
            "hovertemplate": "%{y}: %{x:.3f}<extra></extra>",
        }
        for each in scored
    ]
    names = [each.arm.label for each in scored]
    layout = {
        "xaxis": _axis(f"{METRICS[metric].label}, with its 95% interval"),
        "showlegend": False,
    }
    return {"data": traces, "layout": layout | {"yaxis": _listed(names)}}


def trend_figure(trend: pd.DataFrame, metric: str) -> Figure:
    """Score against imbalance, which grows to the right. Points are nudged apart."""
    levels = sorted(set(trend["level"]), key=lambda level: level.ratio)
    arms = list(dict.fromkeys(trend["arm"]))
    traces = []
    for position, arm in enumerate(arms):
        own = trend[trend["arm"] == arm]
        nudge = 0.24 * ((position + 0.5) / len(arms) - 0.5)
        traces.append(
            _line(arm, arms)
            | {
                "x": [levels.index(level) + nudge for level in own["level"]],
                "y": own["mean"].tolist(),
                "mode": "lines+markers",
                "error_y": _error_bars(arm, own["high"] - own["mean"], own["mean"] - own["low"]),
            }
        )
    by_share = any(level.kept is not None for level in levels)
    across = _axis("Share of the minority kept" if by_share else "Majority rows per minority row")
    ticks = {"tickvals": list(range(len(levels))), "ticktext": [each.label for each in levels]}
    layout = {
        "xaxis": across | ticks,
        "yaxis": _axis(f"{METRICS[metric].label}, with its 95% interval"),
        "legend": _LONG_KEYS | (_LEGEND_BESIDE if len(arms) > _MOST_ABOVE else {}),
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}


def curves_figure(curves: pd.DataFrame, positive_share: float) -> Figure:
    """ROC on the left and precision-recall on the right, each with the line of chance."""
    arms = list(dict.fromkeys(curves["arm"]))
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
    for position, arm in enumerate(arms):
        own = curves[curves["arm"] == arm]
        line = _line(arm, arms) | {"x": own["x"].tolist(), "mode": "lines+markers"}
        # A few markers, staggered, tell apart the methods of one family.
        sizes = [9 * ((i + 11 * position) % 40 == 0) for i in range(len(own))]
        line["marker"] = _marker(arm, sizes) | {"opacity": 1, "line": {"width": 0}}
        traces += [
            line | {"y": own["roc"].tolist()},
            line | right | {"y": own["precision"].tolist()},
        ]
    unit = {"range": [-0.02, 1.02]}
    layout = {
        "xaxis": _axis("False positive rate") | unit | {"domain": [0, 0.44]},
        "yaxis": _axis("True positive rate") | unit,
        "xaxis2": _axis("Recall") | unit | {"domain": [0.56, 1], "anchor": "y2"},
        "yaxis2": _axis("Precision") | unit | {"anchor": "x2"},
        "legend": _LEGEND_BESIDE | _LONG_KEYS | {"itemsizing": "constant"},
    }
    return {"data": traces, "layout": layout}


def regions_figure(scores: pd.DataFrame, metric: str) -> Figure:
    """Each method's score inside the overlap and outside it."""
    names = [arm.label for arm in scores["arm"]]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{column.capitalize()} the overlap",
            "x": scores[column].tolist(),
            "y": names,
            "marker": {"color": colour, "symbol": symbol, "size": 14},
            "hovertemplate": "%{y}: %{x:.3f}",
        }
        for column, colour, symbol in (("inside", OVERLAP, "circle"), ("outside", GREY, "square"))
    ]
    layout = {"xaxis": _axis(METRICS[metric].label), "yaxis": _listed(names)}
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
    layout = {"xaxis": _cells("Predicted class"), "yaxis": _cells("True class")}
    layout["yaxis"]["autorange"] = "reversed"
    return {"data": [trace], "layout": layout}


def map_figure(found: ScoreMap, metric: str) -> Figure:
    table, (x, y) = found.table(metric), found.axes
    text = table.map("{:.3f}".format, na_action="ignore").fillna("").to_numpy().tolist()
    trace = tiles(table.to_numpy(), OVERLAP, text) | {
        "x": [f"{value:g}" for value in x.values],
        "y": [f"{value:g}" for value in y.values],
        "hovertemplate": f"{x.label} %{{x}}, {y.label} %{{y}}: %{{text}}<extra></extra>",
    }
    return {"data": [trace], "layout": {"xaxis": _cells(x.label), "yaxis": _cells(y.label)}}


def _colour(arm: Arm) -> str:
    """The plain learner is the yardstick, so it must not look like the rest of its family."""
    return GREY if arm.method == "plain" else FAMILY_COLOURS[METHODS[arm.method].family]


def _marker(arm: Arm, size: Any) -> dict[str, Any]:
    family = [key for key, each in METHODS.items() if each.family == METHODS[arm.method].family]
    symbol = _SYMBOLS[family.index(arm.method) % len(_SYMBOLS)]
    return {"color": _colour(arm), "symbol": symbol, "size": size}


def _line(arm: Arm, arms: Sequence[Arm]) -> Trace:
    learners = list(dict.fromkeys(e.learner for e in arms if METHODS[e.method].takes_learner))
    dash = (
        _DASHES[learners.index(arm.learner) % len(_DASHES)] if arm.learner in learners else "solid"
    )
    return {
        "type": "scatter",
        "name": arm.label,
        "legendgroup": arm.label,
        "line": {"color": _colour(arm), "dash": dash, "width": 2.5},
        "marker": _marker(arm, 11),
        "hovertemplate": f"{arm.label}: %{{y:.3f}}<extra></extra>",
    }


def _error_bars(arm: Arm, above: Any, below: Any) -> dict[str, Any]:
    style = {"color": translucent(_colour(arm), 0.65), "thickness": 2, "width": 4}
    return {"type": "data", "array": list(above), "arrayminus": list(below)} | style


def _axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title}}


def _cells(title: str) -> dict[str, Any]:
    return _axis(title) | {"type": "category", "showgrid": False}


def _listed(names: list[str]) -> dict[str, Any]:
    """Names down the side, the first at the top."""
    return {
        "type": "category",
        "categoryarray": names,
        "range": [len(names) - 0.5, -0.6],
        "dtick": 1,
    }
