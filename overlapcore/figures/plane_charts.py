"""The evidence behind h1–h4: offsets over many seeds, and margin errors against their bound."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from overlapcore.analysis.plane import ClassBound
from overlapcore.analysis.plane_drift import SEEDS
from overlapcore.figures.hyperplanes import PLANE_COLOURS
from overlapcore.figures.marks import curve, shade
from overlapcore.figures.theme import INK, Figure, Palette, Trace, plain

_SYMBOLS = {"h2": "circle", "h3": "square", "h4": "triangle-up"}


def seeds_figure(summary: pd.DataFrame) -> Figure:
    """Left, each plane's median offset in its middle half. Right, how often it is degenerate."""
    ratios = summary.index.unique("ratio").tolist()
    traces = [curve(np.array([[ratios[0], 0], [ratios[-1], 0]]), INK, "h1")]
    for name in _SYMBOLS:
        own = summary.loc[name].reset_index()
        known = own.dropna()
        band = np.vstack([known[["ratio", "low"]], known[["ratio", "high"]][::-1]])
        traces += [
            shade(band, PLANE_COLOURS[name], opacity=0.18),
            _series(name, own[["ratio", "median"]], "%{y:+.2f}"),
            _series(name, own[["ratio", "degenerate"]], f"%{{y}} of {SEEDS}")
            | {"xaxis": "x2", "yaxis": "y2", "showlegend": False},
        ]
    across = {
        "title": {"text": "Imbalance"},
        "type": "log",
        "tickvals": [ratio for ratio in ratios if ratio not in (7, 15)],
        "ticksuffix": ":1",
    }
    layout = {
        "xaxis": across | {"domain": [0, 0.54]},
        "yaxis": {"title": {"text": "Offset from h1"}},
        "xaxis2": across | {"domain": [0.64, 1], "anchor": "y2"},
        "yaxis2": {
            "title": {"text": f"Degenerate, of {SEEDS} seeds"},
            "range": [-1, SEEDS + 1],
            "anchor": "x2",
        },
        "legend": {"traceorder": "normal"},
    }
    return {"data": traces, "layout": layout}


def bounds_figure(bounds: Mapping[str, ClassBound], palette: Palette) -> Figure:
    """Each class's share of margin errors, inside an outline of its bound."""
    bars = {"type": "bar", "x": [plain(name) for name in bounds], "hoverinfo": "skip", "width": 0.5}
    limits = [own.most_error_share for own in bounds.values()]
    seen = bars | {
        "y": [own.margin_errors / own.rows for own in bounds.values()],
        "marker": {"color": [palette[name].colour for name in bounds]},
        "showlegend": False,
    }
    bound = bars | {
        "y": limits,
        "marker": {"color": "rgba(0,0,0,0)", "line": {"color": INK, "width": 2.5}},
        "text": [f"at most {limit:.0%}" for limit in limits],
        "textposition": "outside",
        "cliponaxis": False,
        "showlegend": False,
    }
    layout = {
        "barmode": "overlay",
        "xaxis": {"type": "category"},
        "yaxis": {"title": {"text": "Margin errors"}, "tickformat": ".0%", "range": [0, 1.05]},
    }
    return {"data": [seen, bound], "layout": layout}


def _series(name: str, points: pd.DataFrame, value: str) -> Trace:
    return curve(points.to_numpy(dtype=float), PLANE_COLOURS[name], name) | {
        "mode": "lines+markers",
        "marker": {"symbol": _SYMBOLS[name], "size": 11, "color": PLANE_COLOURS[name]},
        "hoverinfo": "all",
        "hovertemplate": f"{name} at %{{x}}: {value}<extra></extra>",
        "legendgroup": name,
    }
