"""A diagnosis in pictures: the error's parts, class sizes, row types and one feature."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.diagnosis.error_split import ErrorSplit
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.plotting.theme import (
    GREY,
    INK,
    OVERLAP,
    PAPER,
    Figure,
    Palette,
    Trace,
    clipped,
    on_phones,
    plain,
    short,
    translucent,
)
from overlapcore.text import distinct_names

# No class has these colours. From safe to outlier, the overlap's purple deepens.
_TYPE_COLOURS = ("#c9ccd3", "#c4aef5", "#8f62e6", "#5f2db8")
_TYPE_TEXT = ("#1b1b1f", "#1b1b1f", "#ffffff", "#ffffff")
_LABELLED_CLASSES = 12
_LONGEST_TICK = 20
_LONGEST_TITLE = 36
_BINS = 30
_MOST_CATEGORIES = 15


def error_parts(errors: ErrorSplit) -> Figure:
    """A bar for each model. Each has one part fewer than the bar above it, plus any harm it did."""
    gain = errors.threshold
    parts = [
        ("remaining error", errors.best, errors.interval, OVERLAP),
        ("learner", errors.learner.part, (errors.learner.low, errors.learner.high), GREY),
        ("threshold (imbalance)", gain.part, (gain.low, gain.high), "#c9ccd3"),
    ]
    traces: list[Trace] = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": [size] * (3 - position),
            "y": list(range(3 - position)),
            "width": 0.46,
            "marker": {"color": colour, "pattern": {"shape": "/" if position and low <= 0 else ""}},
            "hovertemplate": f"%{{x:.1%}} ({low:.1%} to {high:.1%}): {name}<extra></extra>",
        }
        for position, (name, size, (low, high), colour) in enumerate(parts)
    ]
    harm = [0, *(max(0, -gain.measured) for gain in (errors.threshold, errors.learner))]
    if any(harm):
        outline = {"color": PAPER, "line": {"color": GREY, "width": 1}}
        worse = {"name": "worse than before", "x": harm, "marker": outline}
        traces.append(traces[0] | worse | {"hovertemplate": "%{x:.1%} worse<extra></extra>"})
    low, high = errors.interval
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "x+name"}
    best = [errors.plain, errors.thresholded, errors.reference].index(errors.best)
    heights = [best + step for step in (-0.1, 0.1, 0, 0, -0.1, 0.1)]
    ends = {"x": [low, low, low, high, high, high], "y": heights}
    traces.append(line | ends | {"name": errors.interval_name, "line": {"color": INK, "width": 2}})
    if errors.bayes is not None:
        dotted = {"name": "Bayes error", "line": {"color": INK, "width": 3, "dash": "dot"}}
        traces.append(line | dotted | {"x": [errors.bayes] * 2, "y": [best - 0.26, best + 0.4]})
    texts = [
        "{}: <b>{}</b>{}{}".format(name, *text.partition(" "))
        for name, text in errors.steps.items()
    ]
    label = {"x": 0, "xanchor": "left", "yanchor": "bottom", "align": "left", "showarrow": False}
    labels = [label | {"y": place - 0.23, "text": text} for place, text in enumerate(texts)]
    broken = [{"text": text.replace(" (", "<br>(")} for text in texts]
    end = 1.04 * max(
        errors.plain, errors.thresholded, errors.reference, high, errors.bayes or 0, 0.1
    )
    layout = {
        "barmode": "stack",
        "xaxis": _share_axis("Balanced error on held-out rows", end),
        "yaxis": {"range": [2.4, -0.6], "visible": False, "fixedrange": True},
        "annotations": labels,
        "legend": {"traceorder": "normal"},
        "margin": {"l": 14, "r": 14, "t": 4, "b": 50},
        "meta": on_phones(0.9, {"annotations": broken, "font": {"size": 14}}),
    }
    return {"data": traces, "layout": layout}


def class_sizes(counts: Mapping[str, int], palette: Palette) -> Figure:
    bars = _class_bars(counts) | {
        "x": list(counts.values()),
        "marker": {"color": [palette[name].colour for name in counts]},
        "texttemplate": "%{x:,}" if len(counts) <= _LABELLED_CLASSES else "",
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{customdata}: %{x:,} rows<extra></extra>",
    }
    axis = {"title": {"text": "Rows"}, "range": [0, 1.3 * max(counts.values())], "nticks": 5}
    return {"data": [bars], "layout": _class_layout(list(counts), axis)}


def row_types(classes: pd.DataFrame, sampled: bool) -> Figure:
    """Each class's shares of safe, borderline, rare and outlying rows."""
    few = len(classes) <= _LABELLED_CLASSES
    traces = [
        _class_bars(classes.index)
        | {
            "name": kind,
            "x": classes[kind].tolist(),
            "marker": {"color": colour, "line": {"color": PAPER, "width": 1}},
            "text": [f"{share:.0%}" if few and share >= 0.1 else "" for share in classes[kind]],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": ink},
            "hovertemplate": f"%{{customdata}}: %{{x:.1%}} {kind}<extra></extra>",
        }
        for kind, colour, ink in zip(ROW_TYPES, _TYPE_COLOURS, _TYPE_TEXT, strict=True)
    ]
    axis = _share_axis("Row types, from a sample" if sampled else "Row types", 1)
    return {"data": traces, "layout": _class_layout(list(classes.index), axis)}


def short_names(names: Iterable[str], longest: int = _LONGEST_TICK) -> list[str]:
    """Names cut to about this length. Those that would look alike show where they differ."""
    full = list(names)
    cut = [clipped(name, longest) for name in full]
    shown = []
    for name, text in zip(full, cut, strict=True):
        if cut.count(text) > 1:
            alike = [other for other, its in zip(full, cut, strict=True) if its == text]
            same = next(
                (i for i, at in enumerate(zip(*alike, strict=False)) if len(set(at)) > 1),
                min(map(len, alike)),
            )
            rest = name[max(0, same - 4) :]
            text = f"…{rest}" if len(rest) < longest else f"…{rest[: longest - 2]}…"
        shown.append(text)
    return distinct_names(shown)


def _class_bars(names: Iterable[str]) -> Trace:
    shown = list(map(plain, names))
    return {"type": "bar", "orientation": "h", "y": list(range(len(shown))), "customdata": shown}


def _class_layout(names: list[str], xaxis: dict[str, Any]) -> dict[str, Any]:
    def ticks(longest: int, size: int) -> dict[str, Any]:
        texts = list(map(plain, short_names(names, longest)))
        return {"ticktext": texts, "tickfont": {"size": max(6, min(size, 220 // len(names)))}}

    places = {"tickvals": list(range(len(names))), "range": [len(names) - 0.5, -0.5]}
    return {
        "barmode": "stack",
        "bargap": 0.45 if len(names) < 4 else 0.2,
        "xaxis": xaxis,
        "yaxis": places | ticks(28, 18) | {"ticklabelstandoff": 6, "showgrid": False},
        "legend": {"traceorder": "normal"},
        "margin": {"l": 30, "r": 24, "t": 4},
        "meta": on_phones(0.75, {"yaxis": ticks(14, 14), "font": {"size": 14}}),
    }


def distribution(values: pd.Series, y: pd.Series, palette: Palette) -> Figure:
    """The share of each class's rows in each range or category of one feature."""
    numeric = pd.api.types.is_numeric_dtype(values)
    traces, axis = (_histograms if numeric else _category_bars)(values, y, palette)
    layout = {
        "xaxis": {"title": {"text": short(str(values.name), _LONGEST_TITLE)}} | axis,
        "yaxis": {
            "title": {"text": "share of the class"},
            "tickformat": ".0%",
            "rangemode": "tozero",
        },
        "showlegend": len(traces) <= _LABELLED_CLASSES,
    }
    return {"data": traces, "layout": layout}


def _histograms(
    values: pd.Series, y: pd.Series, palette: Palette
) -> tuple[list[Trace], dict[str, Any]]:
    low, high = values.min(), values.max()
    whole = high - low <= _BINS and (values.dropna() % 1 == 0).all()
    edges = low - 0.5 + np.arange(high - low + 2) if whole else np.linspace(low, high, _BINS + 1)
    traces = []
    for name, own in values.groupby(y):
        shares = np.histogram(own.dropna(), edges)[0] / len(own)
        colour = palette[str(name)].colour
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": plain(name),
                "x": np.repeat(edges, 2).tolist(),
                "y": [0, *np.repeat(shares, 2).tolist(), 0],
                "line": {"color": colour, "width": 2.5},
                "fill": "tozeroy",
                "fillcolor": translucent(colour, 0.15),
            }
        )
    return traces, {}


def _category_bars(
    values: pd.Series, y: pd.Series, palette: Palette
) -> tuple[list[Trace], dict[str, Any]]:
    levels = values.value_counts().index
    shown = levels[:_MOST_CATEGORIES]
    places = list(range(len(shown)))
    traces = [
        {
            "type": "bar",
            "name": plain(name),
            "x": places,
            "y": (own.value_counts().reindex(shown, fill_value=0) / len(own)).tolist(),
            "marker": {"color": palette[str(name)].colour},
            "hoverinfo": "y+name",
        }
        for name, own in values.groupby(y)
    ]
    axis: dict[str, Any] = {
        "tickvals": places,
        "ticktext": list(map(plain, short_names(shown))),
    }
    if len(shown) < len(levels):
        axis["title"] = {
            "text": f"{plain(values.name)}: the commonest {len(shown)} of {len(levels):,}"
        }
    return traces, axis


def _share_axis(title: str, end: float) -> dict[str, Any]:
    return {"title": {"text": title}, "range": [0, end], "tickformat": ".0%", "nticks": 6}
