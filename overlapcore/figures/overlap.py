"""Rows marked by their SVDDs: on a map with the boundaries, or on the plane of two scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from overlapcore.analysis.boundaries import Boundaries
from overlapcore.analysis.flat import Flat
from overlapcore.analysis.overlap import Overlap
from overlapcore.analysis.surface import Floats
from overlapcore.data.generators import FEATURES
from overlapcore.data.painting import CANVAS
from overlapcore.figures.marks import coordinates, curve, dots, shade
from overlapcore.figures.theme import (
    INK,
    OVERLAP,
    ClassStyle,
    Figure,
    Palette,
    Trace,
    geometry_axes,
    legend_entry,
    plain,
    translucent,
)
from overlapcore.models.svdd import BOUNDARY, INNER, OUTER, ROW_KINDS

_SCORE_TICKS = (-1, -0.1, -0.01, 0, 0.01, 0.1)
_SCORE_LIMITS = (-2.2, 0.7)
_LINEAR_WITHIN = 0.005
_MOST_CLASSES_IN_A_ROW = 6


@dataclass(frozen=True, eq=False)
class MarkedRows:
    """Which of a fit's rows to draw, and what to call them."""

    overlap: Overlap
    drawn: NDArray[np.intp]
    row_numbers: NDArray[np.intp]
    palette: Palette


def boundary_map(rows: MarkedRows, flat: Flat, found: Boundaries, bayes: Floats | None) -> Figure:
    """The model's own two features, with its boundaries and their overlap."""
    traces = [shade(found.overlap, OVERLAP, "overlap", 0.35)]
    for name, outline in zip(rows.overlap.classes, found.outlines, strict=True):
        traces.append(curve(outline, rows.palette[name].colour))
    if bayes is not None:
        traces.append(curve(bayes, INK, "Bayes boundary", dash="dash", width=2))
    traces += _row_traces(rows, flat.points)
    return _figure(traces, geometry_axes(flat.names, flat.x_range, flat.y_range), rows)


def projection(rows: MarkedRows, flat: Flat) -> Figure:
    """A shadow of the rows. No boundary is drawn, because none lies in this plane."""
    inside = rows.drawn[rows.overlap.in_overlap[flat.rows[rows.drawn]]]
    halo = ClassStyle(translucent(OVERLAP, 0.4), "circle")
    traces = [dots(flat.points[inside], halo, "in the overlap", size=17) | {"hoverinfo": "skip"}]
    traces += _row_traces(rows, flat.points, flat.rows)
    return _figure(traces, geometry_axes(flat.names, flat.x_range, flat.y_range), rows)


def score_plane(rows: MarkedRows, across: int, up: int) -> Figure:
    """One SVDD's score against another's. Their overlap is exactly the upper right quadrant."""
    names = [rows.overlap.classes[code] for code in (across, up)]
    low, high = _stretch(np.array(_SCORE_LIMITS))
    quadrant = np.array([[0, 0], [high, 0], [high, high], [0, high]])
    traces = [
        shade(quadrant, OVERLAP, "inside both", 0.35),
        curve(np.array([[0, low], [0, high]]), rows.palette[names[0]].colour),
        curve(np.array([[low, 0], [high, 0]]), rows.palette[names[1]].colour),
        *_row_traces(rows, _stretch(rows.overlap.scores[:, [across, up]])),
    ]
    ticks = {
        "tickvals": _stretch(np.array(_SCORE_TICKS)),
        "ticktext": [f"{tick:g}".replace("-", "−") for tick in _SCORE_TICKS],
        "range": [low, high],
    }
    layout = {
        axis: ticks | {"title": {"text": f"Score f of {plain(name)} (inside from 0)"}}
        for axis, name in zip(("xaxis", "yaxis"), names, strict=True)
    }
    return _figure(traces, layout, rows)


def blank_canvas() -> Figure:
    return {"data": [], "layout": geometry_axes(FEATURES, *CANVAS) | _FIXED_FRAME}


# A frame of fixed size: the plot must not shift under the brush as the legend grows.
_FIXED_FRAME = {"margin": {"l": 66, "r": 10, "t": 40, "b": 50, "autoexpand": False}}


def _figure(traces: list[Trace], layout: dict[str, object], rows: MarkedRows) -> Figure:
    legend: dict[str, object] = {"itemclick": False, "itemdoubleclick": False}
    if len(rows.overlap.classes) <= _MOST_CLASSES_IN_A_ROW:
        return {"data": traces, "layout": layout | {"legend": legend}}
    column = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"}
    return {"data": traces, "layout": layout | {"legend": legend | column}}


def _stretch(scores: Floats) -> Floats:
    """Logarithmic either side of zero, so that one fixed range suits every kernel width."""
    return np.arcsinh(scores / _LINEAR_WITHIN)


def _row_traces(
    rows: MarkedRows, points: Floats, fitted_as: NDArray[np.intp] | None = None
) -> list[Trace]:
    """`fitted_as` gives each point's row in the fit, if some of its rows have no point."""
    overlap, shown = rows.overlap, points[rows.drawn]
    fitted = rows.drawn if fitted_as is None else fitted_as[rows.drawn]
    codes, kinds = overlap.codes[fitted], overlap.kinds[fitted]
    details = np.column_stack([rows.row_numbers[fitted], overlap.scores[fitted].round(4)])
    scores = "".join(
        f"<br>f of {plain(name)}: %{{customdata[{column}]}}"
        for column, name in enumerate(overlap.classes, start=1)
    )
    traces = []
    for kind in (INNER, OUTER, BOUNDARY):
        for code in np.argsort(-np.bincount(overlap.codes), kind="stable"):
            name, chosen = overlap.classes[code], (codes == code) & (kinds == kind)
            heading = f"Row %{{customdata[0]:d}}: {plain(name)}, {ROW_KINDS[kind]}"
            traces.append(
                coordinates(shown[chosen])
                | {
                    "mode": "markers",
                    "marker": _marker(kind, rows.palette[name]),
                    "customdata": details[chosen],
                    "hovertemplate": f"{heading}{scores}<extra></extra>",
                    "showlegend": False,
                    "meta": f"{ROW_KINDS[kind]} rows",
                }
            )
    nowhere = shown[overlap.boundaries_around[fitted] == 0]
    cross = {"symbol": "x-thin", "size": 5, "line": {"color": INK, "width": 1.2}}
    traces.append(
        coordinates(nowhere)
        | {"mode": "markers", "marker": cross, "hoverinfo": "skip", "showlegend": False}
    )
    # Keys of their own, so that the legend holds still when a kind has no rows.
    neutral = ClassStyle("#8a8f98", "circle")
    return [
        *traces,
        *(
            legend_entry(plain(name), marker=_marker(INNER, rows.palette[name]) | {"size": 11})
            | {"legendrank": 1}
            for name in overlap.classes
        ),
        *(legend_entry(ROW_KINDS[kind], marker=_marker(kind, neutral)) for kind in range(3)),
        legend_entry("inside none", marker=cross | {"size": 8}),
    ]


def _marker(kind: int, style: ClassStyle) -> dict[str, object]:
    marker: dict[str, object] = {"color": style.colour, "symbol": style.symbol}
    if kind == BOUNDARY:
        return marker | {"size": 12, "line": {"color": INK, "width": 2}}
    if kind == OUTER:
        return marker | {"size": 11, "symbol": f"{style.symbol}-open", "line": {"width": 2}}
    return marker | {"size": 7}
