"""A diagnosis in pictures: the classes' sizes and row types, and one feature's distributions."""

from typing import Any

import numpy as np
import pandas as pd

from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.plotting.theme import PAPER, Figure, Palette, Trace, plain, short, translucent

# No class has these colours. From safe to outlier, the overlap's purple deepens.
_TYPE_COLOURS = ("#c9ccd3", "#c4aef5", "#8f62e6", "#5f2db8")
_TYPE_TEXT = ("#1b1b1f", "#1b1b1f", "#ffffff", "#ffffff")
_LABELLED_CLASSES = 12
_LONGEST_TICK = 20
_BINS = 30
_MOST_CATEGORIES = 15


def counts_and_row_types(classes: pd.DataFrame, palette: Palette, sampled: bool) -> Figure:
    """Imbalance on the left and overlap on the right, one bar per class."""
    names, places = list(classes.index), list(range(len(classes)))
    few = len(names) <= _LABELLED_CLASSES
    bar = {"type": "bar", "orientation": "h", "y": places, "customdata": list(map(plain, names))}
    counts = bar | {
        "x": classes["rows"].tolist(),
        "marker": {"color": [palette[name].colour for name in names]},
        "texttemplate": "%{x:,}" if few else "",
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{customdata}: %{x:,} rows<extra></extra>",
        "showlegend": False,
    }
    types = [
        bar
        | {
            "name": kind,
            "x": classes[kind].tolist(),
            "xaxis": "x2",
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
    by_neighbours = "Overlap: row types" + ", from a sample" * sampled
    layout = {
        "barmode": "stack",
        "bargap": 0.45 if len(names) < 4 else 0.2,
        "xaxis": _axis("Imbalance: rows", [0, 0.32], 1.35 * classes["rows"].max()) | {"nticks": 4},
        "xaxis2": _axis(by_neighbours, [0.38, 1], 1) | {"tickformat": ".0%", "anchor": "y"},
        "yaxis": {
            "tickvals": places,
            "ticktext": [short(name, _LONGEST_TICK) for name in names],
            "tickfont": {"size": min(18, 340 // len(names))},
            "ticklabelstandoff": 6,
            "range": [len(names) - 0.5, -0.5],
            "showgrid": False,
        },
        "legend": {"x": 1, "xanchor": "right", "traceorder": "normal"},
        "margin": {"l": 30, "r": 24},
    }
    return {"data": [counts, *types], "layout": layout}


def distribution(values: pd.Series, y: pd.Series, palette: Palette) -> Figure:
    """The share of each class's rows in each range or category of one feature."""
    numeric = pd.api.types.is_numeric_dtype(values)
    traces, axis = (_histograms if numeric else _category_bars)(values, y, palette)
    layout = {
        "xaxis": {"title": {"text": plain(values.name)}} | axis,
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
        "ticktext": [short(level, _LONGEST_TICK) for level in shown],
    }
    if len(shown) < len(levels):
        axis["title"] = {
            "text": f"{plain(values.name)}: the commonest {len(shown)} of {len(levels):,}"
        }
    return traces, axis


def _axis(title: str, domain: list[float], end: float) -> dict[str, Any]:
    return {"title": {"text": title}, "domain": domain, "range": [0, end]}
