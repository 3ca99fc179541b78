"""Rows marked by their SVDDs: on a map with the boundaries, or on the plane of two scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.fits.fitted_overlap import FittedOverlap
from overlapcore.data.generators import CANVAS, FEATURES
from overlapcore.models.detector import Region
from overlapcore.models.svdd import BOUNDARY, INNER, OUTER, ROW_KINDS
from overlapcore.models.width import WIDTHS, WidthSearch
from overlapcore.plotting.marks import coordinates, curve, dots, shade, tiles
from overlapcore.plotting.outlines import Boundaries
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.theme import (
    GREY,
    INK,
    OVERLAP,
    PAPER,
    ClassStyle,
    Figure,
    Palette,
    Trace,
    geometry_axes,
    legend_entry,
    on_phones,
    plain,
    short,
    translucent,
)

_SCORE_TICKS = (-1, -0.1, -0.01, 0, 0.01, 0.1)
_SCORE_LIMITS = (-2.2, 0.7)
_LINEAR_WITHIN = 0.005
_MOST_LABELLED_CLASSES = 12
_CROSS = {"symbol": "x-thin", "size": 6, "line": {"color": INK, "width": 1.3}}


@dataclass(frozen=True, eq=False)
class MarkedRows:
    """The rows to draw: their positions in the fit, and what to call them."""

    overlap: FittedOverlap
    drawn: NDArray[np.intp]
    row_numbers: NDArray[np.intp]
    ids: NDArray[np.intp]
    palette: Palette
    with_marks: bool
    """Also mark the rows on a boundary, and those inside none."""


def boundary_map(
    rows: MarkedRows, projection: Projection, found: Boundaries, known: Sequence[Trace]
) -> Figure:
    """The model's own two features, with its boundaries, their overlap and any `known` lines."""
    traces = [shade(found.overlap, OVERLAP, "overlap region", 0.28)]
    for name, outline in zip(rows.overlap.classes, found.outlines, strict=True):
        traces.append(curve(outline, rows.palette[name].colour))
    # Lines go over the dots, which would bury them, and under the few marks.
    marked, classes = _row_traces(rows, projection.points), len(rows.overlap.classes)
    traces = [*marked[:classes], *traces, *marked[classes:], *known]
    return _on_axes(traces, projection)


def projection_figure(rows: MarkedRows, projection: Projection) -> Figure:
    """The rows in two dimensions. The SVDDs use all features, so no boundary can be drawn."""
    inside = rows.overlap.in_overlap[rows.drawn]
    halo = ClassStyle(translucent(OVERLAP, 0.4), "circle")
    traces = [
        dots(projection.points[inside], halo, "in the overlap region", size=17)
        | {"hoverinfo": "skip"}
    ]
    traces += _row_traces(rows, projection.points)
    return _on_axes(traces, projection)


def score_plane(rows: MarkedRows, across: int, up: int) -> Figure:
    """One SVDD's score against another's. Their overlap is exactly the upper right quadrant."""
    names = [rows.overlap.classes[code] for code in (across, up)]
    low, high = _stretch(np.array(_SCORE_LIMITS))
    quadrant = np.array([[0, 0], [high, 0], [high, high], [0, high]])
    traces = [
        shade(quadrant, OVERLAP, "inside both", 0.35),
        curve(np.array([[0, low], [0, high]]), rows.palette[names[0]].colour),
        curve(np.array([[low, 0], [high, 0]]), rows.palette[names[1]].colour),
        *_row_traces(rows, _stretch(rows.overlap.scores[rows.drawn][:, [across, up]])),
    ]
    ticks = {
        "tickvals": _stretch(np.array(_SCORE_TICKS)),
        "ticktext": [f"{tick:g}".replace("-", "−") for tick in _SCORE_TICKS],
        "range": [low, high],
    }
    layout = {
        axis: ticks | {"title": {"text": f"Score of “{short(name, 12)}”"}}
        for axis, name in zip(("xaxis", "yaxis"), names, strict=True)
    }
    frame = {"legend": {"itemclick": False}, "margin": {"t": 6}, "meta": on_phones(0.85, {})}
    return {"data": traces, "layout": layout | frame}


def blank_canvas() -> Figure:
    return {"data": [], "layout": geometry_axes(FEATURES, *CANVAS)}


def _on_axes(traces: list[Trace], projection: Projection) -> Figure:
    axes = geometry_axes(projection.names, projection.x_range, projection.y_range)
    return {"data": traces, "layout": axes}


def _stretch(scores: Floats) -> Floats:
    """Logarithmic either side of zero, so that one fixed range suits every kernel width."""
    return np.arcsinh(scores / _LINEAR_WITHIN)


def _row_traces(rows: MarkedRows, shown: Floats) -> list[Trace]:
    """Every drawn row as a dot, with those left outside their own boundary hollow."""
    overlap, fitted, ids = rows.overlap, rows.drawn, rows.ids
    codes, kinds = overlap.codes[fitted], overlap.kinds[fitted]

    def marks(chosen: NDArray[np.bool_], marker: dict[str, object], name: str = "") -> Trace:
        style = {"mode": "markers", "marker": marker, "hoverinfo": "skip", "ids": ids[chosen]}
        return coordinates(shown[chosen]) | style | {"name": name, "showlegend": bool(name)}

    details = np.column_stack(
        [
            rows.row_numbers.astype(object),
            np.array(ROW_KINDS, dtype=object)[kinds],
            overlap.scores[fitted].round(4),
        ]
    )
    scores = "".join(
        f"<br>Score of {plain(name)}: %{{customdata[{column}]}}"
        for column, name in enumerate(overlap.classes, start=2)
    )
    keys = {OUTER: "left outside"} | ({BOUNDARY: "on a boundary"} if rows.with_marks else {})
    layers: dict[int, list[Trace]] = {kind: [] for kind in (INNER, *keys)}
    for code in np.argsort(-overlap.sizes, kind="stable").tolist():
        name, own = overlap.classes[code], codes == code
        heading = f"Row %{{customdata[0]}}: {plain(name)}, %{{customdata[1]}}"
        layers[INNER].append(
            marks(own, _marker(INNER, rows.palette[name]), short(name))
            | {"customdata": details[own].tolist(), "legendrank": code, "hoverinfo": "all"}
            | {"hovertemplate": f"{heading}{scores}<extra></extra>"}
        )
        for kind in keys:
            marked = marks(own & (kinds == kind), _marker(kind, rows.palette[name]))
            layers[kind].append(marked | {"meta": f"{ROW_KINDS[kind]} rows"})

    traces = [trace for layer in layers.values() for trace in layer]
    neutral = ClassStyle(GREY, "circle")
    traces += [legend_entry(name, marker=_marker(kind, neutral)) for kind, name in keys.items()]
    if rows.with_marks:
        traces.append(marks(overlap.regions[fitted] == Region.NONE, _CROSS, "inside none"))
    return traces


def _marker(kind: int, style: ClassStyle) -> dict[str, object]:
    marker: dict[str, object] = {"color": style.colour, "symbol": style.symbol}
    if kind == BOUNDARY:
        return marker | {"size": 10, "line": {"color": INK, "width": 1.8}}
    if kind == OUTER:
        return marker | {"size": 11, "color": PAPER, "line": {"color": style.colour, "width": 2}}
    return marker | {"size": 7}


def width_curves(
    coverages: Mapping[str, Sequence[float]], searches: Mapping[str, WidthSearch], palette: Palette
) -> Figure:
    """Each class's held-out coverage at `WIDTHS`, with its target, and a ring at the suggestion."""
    traces = []
    ring = {"symbol": "circle-open", "size": 22, "line": {"width": 3}}
    for name, search in searches.items():
        style, own = palette[name], np.column_stack([WIDTHS, coverages[name]])
        hover = {"hoverinfo": "all", "hovertemplate": "%{y:.0%} at %{x}<extra></extra>"}
        chosen = dots(np.array([[search.width, search.coverage]]), style, "", **ring)
        traces += [
            curve(own, style.colour, name)
            | dots(own, style, name)
            | hover
            | {"mode": "lines+markers"},
            chosen | {"hoverinfo": "skip", "showlegend": False},
        ]
    for bar in sorted({search.bar for search in searches.values()}):
        ends = np.array([[WIDTHS[0], bar], [WIDTHS[-1], bar]])
        traces.append(curve(ends, INK, f"target, {bar:.0%}", dash="dot", width=2))
    ticks = {"type": "log", "tickvals": [0.05, 0.1, 0.25, 0.5, 1, 3]}
    layout = {
        "xaxis": {"title": {"text": "Kernel width"}} | ticks,
        "yaxis": {"title": {"text": "Held-out coverage"}, "tickformat": ".0%", "range": [0, 1.05]},
        "legend": {"itemclick": False},
        "margin": {"t": 6},
    }
    return {"data": traces, "layout": layout}


def pairwise_matrix(shares: Floats, classes: Sequence[str]) -> Figure:
    names = [plain(name) for name in classes]
    cells = _cells(shares, OVERLAP) | {
        "x": names,
        "y": names,
        "hovertemplate": "%{x} and %{y}: %{z:.1%}<extra></extra>",
    }
    if len(names) > _MOST_LABELLED_CLASSES:
        cells |= {"texttemplate": "", "showscale": True, "colorbar": {"tickformat": ".0%"}}
    axis = {"type": "category", "showgrid": False, "dtick": 1, "constrain": "domain"}
    layout = {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}, "margin": {"t": 6}}
    return {"data": [cells], "layout": layout}


def _cells(shares: Floats, colour: str) -> Trace:
    text = [["" if np.isnan(share) else f"{share:.0%}" for share in row] for row in shares]
    look = {"zmin": 0, "zmax": 1, "textfont": {"size": 14, "color": INK}}
    return tiles(shares, colour, text) | look
