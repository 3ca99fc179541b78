"""h1–h4 among their rows, one step of the argument at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from overlapcore.analysis import plane_geometry as geometry
from overlapcore.analysis.boundaries import Boundaries
from overlapcore.analysis.flat import Flat
from overlapcore.analysis.hyperplanes import PLANE_NAMES, Hyperplanes
from overlapcore.analysis.plane import Plane
from overlapcore.analysis.surface import Floats, one_path
from overlapcore.figures.marks import coordinates, curve, dots, shade
from overlapcore.figures.theme import (
    GREY,
    INK,
    OVERLAP,
    PAPER,
    Figure,
    Palette,
    Trace,
    geometry_axes,
    translucent,
)

BALANCE, THIN, FIND_OVERLAP, SEPARATE = 1, 2, 3, 4
FIRST_STEP = {"h1": BALANCE, "h2": THIN, "h3": SEPARATE, "h4": SEPARATE}
PLANE_COLOURS = {"h1": INK, "h2": "#dc3545", "h3": "#0a9668", "h4": OVERLAP}

# How far along its line each name sits, so that planes that coincide can all be read.
_NAME_AT = {"h1": 0.95, "h2": 0.86, "h3": 0.14, "h4": 0.05}
_NOWHERE = np.empty((0, 2))
# Hung from the top, so that long class names wrap over the plot and not out of sight.
_LEGEND = {
    "yref": "container",
    "y": 1,
    "yanchor": "top",
    "itemsizing": "constant",
    "itemclick": False,
    "itemdoubleclick": False,
}


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What holds still while the imbalance changes."""

    flat: Flat
    positive: str
    negative: str
    palette: Palette
    step: int
    inspected: str | None = None
    """The plane whose margins and support vectors are shown."""

    @property
    def shown(self) -> list[str]:
        return [name for name in PLANE_NAMES if FIRST_STEP[name] <= self.step]

    def answer(self, plane: Plane) -> str:
        return self.positive if plane.answers_positive else self.negative


def planes_figure(
    on: Backdrop,
    planes: Hyperplanes,
    found: Boundaries | None = None,
    earlier: Sequence[Plane] = (),
    bayes: Floats | None = None,
) -> Figure:
    """`earlier` is h2 at lower ratios, which leaves a trail."""
    flat = on.flat
    traces = _overlap(on, planes, found) if found else []
    traces += [_ground(on, name, planes[name], found) for name in on.shown]
    trail = one_path([_line(plane, flat) for plane in earlier])
    traces.append(
        curve(trail, translucent(PLANE_COLOURS["h2"], 0.3), width=1.5) | {"meta": "trail"}
    )
    traces += _rows(on, planes)
    if bayes is not None:
        traces.append(curve(bayes, GREY, "Bayes", dash="7px,6px", width=3))
    if on.inspected in on.shown:
        traces += _margins(planes[on.inspected], flat, PLANE_COLOURS[on.inspected])
    lines = {name: _line(planes[name], flat) for name in on.shown}
    traces += [
        curve(ends, PLANE_COLOURS[name], width=4) | {"meta": name} for name, ends in lines.items()
    ]
    traces.append(_names(lines))
    axes = geometry_axes(flat.names, flat.x_range, flat.y_range)
    layout = {name: axis | {"automargin": False} for name, axis in axes.items()} | {
        "legend": _LEGEND,
        "showlegend": True,
        # The plot must not shift as the legend changes from frame to frame.
        "margin": {"l": 62, "r": 10, "t": 36, "b": 50, "autoexpand": False},
    }
    # Even an empty trace costs Plotly time in every frame.
    return {"data": [trace for trace in traces if len(trace["x"])], "layout": layout}


def _line(plane: Plane, flat: Flat, level: float = 0.0) -> Floats:
    return _NOWHERE if plane.degenerate else geometry.segment(plane, flat, level)


def _overlap(on: Backdrop, planes: Hyperplanes, found: Boundaries) -> list[Trace]:
    if on.step == FIND_OVERLAP:
        outlines = zip(planes.detector.classes_.tolist(), found.outlines, strict=True)
        return [
            shade(found.overlap, OVERLAP, "overlap", 0.35),
            *(curve(outline, on.palette[name].colour, width=2) for name, outline in outlines),
        ]
    # A degenerate h4 paints the overlap in its own answer's colour.
    area = found.overlap if planes.h4.answers_positive is None else _NOWHERE
    return [shade(area, OVERLAP, "overlap", 0.22)]


def _ground(on: Backdrop, name: str, plane: Plane, found: Boundaries | None) -> Trace:
    """Where a degenerate plane gives its one answer. For any other plane, nothing."""
    answer, area = on.answer(plane), _NOWHERE
    if plane.answers_positive is not None:
        area = geometry.frame(on.flat)
        if found and name in ("h3", "h4"):
            area = found.overlap if name == "h4" else geometry.outside(found.overlap, on.flat)
        area = geometry.answered(plane, area)
    opacity = 0.38 if name == "h4" else 0.11
    trace = shade(area, on.palette[answer].colour, f"{name} says {answer}", opacity)
    return trace | {"meta": f"{name} ground", "legendrank": 2000}


def _rows(on: Backdrop, planes: Hyperplanes) -> list[Trace]:
    points, is_positive = on.flat.points, on.flat.labels == on.positive
    kept = np.isin(np.arange(len(points)), planes.kept)
    style = on.palette[on.positive]
    ghosts = dots(points[~kept], style, "removed", symbol=f"{style.symbol}-open", opacity=0.5)
    return [
        ghosts | {"legendrank": 3},
        dots(points[~is_positive], on.palette[on.negative], on.negative, size=7)
        | {"legendrank": 1},
        dots(points[kept & is_positive], style, on.positive, size=10) | {"legendrank": 2},
    ]


def _margins(plane: Plane, flat: Flat, colour: str) -> list[Trace]:
    margins = one_path([_line(plane, flat, level) for level in (-1, 1)])
    ring = {"symbol": "circle-open", "size": 15, "color": colour, "line": {"width": 1.5}}
    return [
        curve(margins, colour, dash="dot", width=2.5) | {"meta": "margins"},
        coordinates(flat.points[plane.support])
        | {"mode": "markers", "marker": ring, "name": "support vectors", "hoverinfo": "skip"},
    ]


def _names(lines: dict[str, Floats]) -> Trace:
    drawn = {name: ends for name, ends in lines.items() if len(ends)}
    places = [ends[0] + _NAME_AT[name] * (ends[-1] - ends[0]) for name, ends in drawn.items()]
    return coordinates(np.reshape(places, (-1, 2))) | {
        "mode": "markers+text",
        "text": [f"<b>{name}</b>" for name in drawn],
        "textfont": {"color": PAPER, "size": 18},
        "marker": {"size": 32, "color": [PLANE_COLOURS[name] for name in drawn], "opacity": 1},
        "cliponaxis": False,
        "showlegend": False,
        "hoverinfo": "skip",
    }
