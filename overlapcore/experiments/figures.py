"""Figures of a comparison. Colour shows the method, and line style its learner."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd

from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.methods import METHODS, Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import Standing
from overlapcore.plotting.theme import COLOURS, GREY, OVERLAP, Figure, Trace, plain, translucent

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
# With more entries than this, the legend goes beside the plot instead of above it.
_MAX_LEGEND_ABOVE = 6
LEGEND_BESIDE = {"orientation": "v", "x": 1.02, "xanchor": "left", "y": 1, "yanchor": "top"}
# Long enough for a dash to show beside the marker.
LONG_KEYS: dict[str, Any] = {"itemwidth": 60}


def ranking_figure(standings: Sequence[Standing], metric: str) -> Figure:
    """Each method's mean score and interval, the best at the top."""
    scored = [each for each in standings if each.scored]
    contenders = [each.contender for each in scored]
    traces = [
        {
            "type": "scatter",
            "name": plain(each.contender.label),
            "x": [each.mean],
            "y": [plain(each.contender.label)],
            "mode": "markers+text" if len(scored) <= 10 else "markers",
            "texttemplate": "%{x:.3f}",
            "textposition": "top center",
            "cliponaxis": False,
            "marker": method_marker(each.contender, contenders, 14),
            "error_x": _error_bars(
                _colour(each.contender, contenders), [each.high - each.mean], [each.mean - each.low]
            ),
            "hovertemplate": "%{y}: %{x:.3f}<extra></extra>",
        }
        for each in scored
    ]
    names = [plain(each.contender.label) for each in scored]
    layout = {
        "xaxis": titled_axis(f"{METRICS[metric].label}, with its 95% interval"),
        "showlegend": False,
    }
    return {"data": traces, "layout": layout | {"yaxis": names_axis(names)}}


def trend_figure(trend: pd.DataFrame, metric: str) -> Figure:
    """Score against imbalance, which grows to the right. Points are nudged apart."""
    levels = sorted(set(trend["level"]), key=lambda level: level.ratio)
    contenders = list(dict.fromkeys(trend["contender"]))
    traces = []
    for position, contender in enumerate(contenders):
        own = trend[trend["contender"] == contender]
        nudge = 0.24 * ((position + 0.5) / len(contenders) - 0.5)
        traces.append(
            method_line(contender, contenders)
            | {
                "x": [levels.index(level) + nudge for level in own["level"]],
                "y": own["mean"].tolist(),
                "mode": "lines+markers",
                "error_y": _error_bars(
                    _colour(contender, contenders),
                    own["high"] - own["mean"],
                    own["mean"] - own["low"],
                ),
            }
        )
    by_share = any(level.kept is not None for level in levels)
    across = titled_axis(
        "Share of the minority kept" if by_share else "Majority rows per minority row"
    )
    ticks = {"tickvals": list(range(len(levels))), "ticktext": [each.label for each in levels]}
    layout = {
        "xaxis": across | ticks,
        "yaxis": titled_axis(f"{METRICS[metric].label}, with its 95% interval"),
        "legend": LONG_KEYS | (LEGEND_BESIDE if len(contenders) > _MAX_LEGEND_ABOVE else {}),
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}


def _colour(contender: Contender, contenders: Sequence[Contender]) -> str:
    """The plain learner, as the baseline, is grey. Users' own methods take colours in turn."""
    if contender.key is None:
        own = [each for each in contenders if each.key is None]
        return COLOURS[(1 + own.index(contender)) % len(COLOURS)]
    return _method_colours({each.key for each in contenders if each.key})[contender.key]


def _method_colours(keys: set[str]) -> dict[str, str]:
    """The first method of a family has its colour. The others take colours that are left over."""
    colours, later = {"plain": GREY}, []
    for key in dict.fromkeys(("separating", *METHODS)):
        if key in keys and key not in colours:
            if (colour := FAMILY_COLOURS[METHODS[key].family]) in colours.values():
                later.append(key)
            else:
                colours[key] = colour
    unused_first = sorted(COLOURS, key=lambda colour: colour in colours.values())
    return colours | dict(zip(later, cycle(unused_first)))


def method_marker(
    contender: Contender, contenders: Sequence[Contender], size: Any
) -> dict[str, Any]:
    family = [key for key, each in METHODS.items() if each.family == contender.definition.family]
    symbol = _SYMBOLS[family.index(contender.key) % len(_SYMBOLS)] if contender.key else "cross"
    return {"color": _colour(contender, contenders), "symbol": symbol, "size": size}


def method_line(contender: Contender, contenders: Sequence[Contender]) -> Trace:
    learners = list(dict.fromkeys(e.learner for e in contenders if e.base_learner))
    dash = (
        _DASHES[learners.index(contender.learner) % len(_DASHES)]
        if contender.learner in learners
        else "solid"
    )
    return {
        "type": "scatter",
        "name": plain(contender.label),
        "legendgroup": contender.label,
        "line": {"color": _colour(contender, contenders), "dash": dash, "width": 2.5},
        "marker": method_marker(contender, contenders, 11),
        "hovertemplate": f"{plain(contender.label)}: %{{y:.3f}}<extra></extra>",
    }


def _error_bars(colour: str, above: Any, below: Any) -> dict[str, Any]:
    style = {"color": translucent(colour, 0.65), "thickness": 2, "width": 4}
    return {"type": "data", "array": list(above), "arrayminus": list(below)} | style


def titled_axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title}}


def category_axis(title: str) -> dict[str, Any]:
    return titled_axis(title) | {"type": "category", "showgrid": False}


def names_axis(names: list[str]) -> dict[str, Any]:
    """Names down the side, the first at the top."""
    return {
        "type": "category",
        "categoryarray": names,
        "range": [len(names) - 0.5, -0.6],
        "dtick": 1,
    }
