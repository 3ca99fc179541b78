"""The Hyperplanes page's figures: h1–h4 among their rows, their offsets, and their bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from overlapcore.arrays import Floats
from overlapcore.dashboard.hyperplanes.fits import SEEDS
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, joint_density_on_grid
from overlapcore.hyperplanes.plane import ClassBound, Plane
from overlapcore.hyperplanes.planes import PLANE_NAMES, Hyperplanes
from overlapcore.plotting.marks import coordinates, curve, row_dots, shade
from overlapcore.plotting.outlines import Boundaries, Grid, one_path
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.theme import (
    GREY,
    INK,
    OVERLAP,
    PAPER,
    Figure,
    Palette,
    Trace,
    geometry_axes,
    plain,
    translucent,
)

_TIE = 1e-9

BALANCE, THIN, FIND_OVERLAP, SEPARATE = 1, 2, 3, 4
FIRST_STEP = {"h1": BALANCE, "h2": THIN, "h3": SEPARATE, "h4": SEPARATE}
PLANE_COLOURS = {"h1": INK, "h2": "#dc3545", "h3": "#0a9668", "h4": OVERLAP}

# How far along its line each name sits, so that planes that coincide can all be read.
_NAME_AT = {"h1": 0.95, "h2": 0.86, "h3": 0.14, "h4": 0.05}
_NOWHERE = np.empty((0, 2))
_SYMBOLS = {"h2": "circle", "h3": "square", "h4": "triangle-up"}


def frame(projection: Projection) -> Floats:
    """The picture's edge, as a closed path that runs anticlockwise."""
    (left, right), (bottom, top) = projection.x_range, projection.y_range
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])


def segment(plane: Plane, projection: Projection, level: float = 0.0) -> Floats:
    """The ends of w·x + b = level in the picture, lower first. Empty if it misses the picture."""
    edge = frame(projection)
    _, crossings = _crossings(edge, plane.decision_function(edge) - level)
    return crossings[np.lexsort(crossings.T)]


def outside(area: Floats, projection: Projection) -> Floats:
    """A closed path round all of the picture that is outside a `Grid.area` path."""
    edge = frame(projection)
    return np.concatenate([edge, area[::-1], area[-1:], edge[:1]])


def predicted_area(plane: Plane, area: Floats) -> Floats:
    """The part of a closed path's area where a degenerate plane predicts its one class."""
    path = np.concatenate([area, area[:1]])
    heights = plane.decision_function(path) * (1 if plane.answers_positive else -1)
    after, crossings = _crossings(path, heights)
    kept = np.insert(heights >= 0, after + 1, True)
    return np.insert(path, after + 1, crossings, axis=0)[kept]


@dataclass(frozen=True, eq=False)
class BayesOdds:
    """For generated data, the log odds of the positive class if the classes were balanced."""

    grid: Grid
    log_odds: Floats

    @classmethod
    def of(cls, dataset: Dataset, projection: Projection) -> "BayesOdds":
        grid, source = Grid.over(projection, 200), dataset.source
        joint = joint_density_on_grid(source.name, source.generator, grid.xs, grid.ys)
        share = dataset.counts[dataset.positive] / len(dataset.y)
        code = CLASS_NAMES.index(dataset.positive)
        positive = joint[code] / share
        total = positive + np.delete(joint, code, axis=0).sum(axis=0) / (1 - share)
        chance = np.divide(positive, total, out=np.zeros_like(total), where=total > 0)
        # Log odds are near enough linear to place the line well between grid points.
        return cls(grid, logit(np.clip(chance, _TIE, 1 - _TIE)))

    def boundary(self, ratio: float) -> Floats:
        """The rule with the fewest errors, at this ratio of negatives to positives."""
        return self.grid.outline(self.log_odds - np.log(ratio) - _TIE)


def _crossings(path: Floats, heights: Floats) -> tuple[np.ndarray, Floats]:
    """The steps of a path on which the height changes sign, and where on them it is zero."""
    steps = np.flatnonzero((heights[:-1] >= 0) != (heights[1:] >= 0))
    along = heights[steps] / (heights[steps] - heights[steps + 1])
    return steps, path[steps] + along[:, None] * (path[steps + 1] - path[steps])


@dataclass(frozen=True, eq=False)
class PlanesView:
    """The parts of the picture that do not depend on the imbalance."""

    projection: Projection
    positive: str
    negative: str
    palette: Palette
    step: int
    inspected: str | None = None
    """The plane whose margins and support vectors are shown."""

    @property
    def shown(self) -> list[str]:
        return [name for name in PLANE_NAMES if FIRST_STEP[name] <= self.step]

    def predicted_class(self, plane: Plane) -> str:
        return self.positive if plane.answers_positive else self.negative


def planes_figure(
    view: PlanesView,
    planes: Hyperplanes,
    found: Boundaries | None,
    earlier: Sequence[Plane],
    bayes: Floats | None,
) -> Figure:
    """The planes among their rows. `earlier` holds h2 at lower ratios, drawn as faint lines."""
    projection = view.projection
    traces = _overlap(view, planes, found) if found else []
    traces += [_degenerate_region(view, name, planes[name], found) for name in view.shown]
    trail = one_path([_line(plane, projection) for plane in earlier])
    traces.append(
        curve(trail, translucent(PLANE_COLOURS["h2"], 0.3), width=1.5) | {"meta": "trail"}
    )
    traces += _rows(view, planes)
    if bayes is not None:
        traces.append(curve(bayes, GREY, "Bayes", dash="7px,6px", width=3))
    if view.inspected in view.shown:
        traces += _margins(planes[view.inspected], projection, PLANE_COLOURS[view.inspected])
    lines = {name: _line(planes[name], projection) for name in view.shown}
    traces += [
        curve(ends, PLANE_COLOURS[name], width=4) | {"meta": name} for name, ends in lines.items()
    ]
    traces.append(_names(lines))
    layout = geometry_axes(projection.names, projection.x_range, projection.y_range)
    return {"data": [trace for trace in traces if len(trace["x"])], "layout": layout}


def _line(plane: Plane, projection: Projection, level: float = 0.0) -> Floats:
    return _NOWHERE if plane.degenerate else segment(plane, projection, level)


def _overlap(view: PlanesView, planes: Hyperplanes, found: Boundaries) -> list[Trace]:
    if view.step == FIND_OVERLAP:
        outlines = zip(planes.detector.classes_.tolist(), found.outlines, strict=True)
        return [
            shade(found.overlap, OVERLAP, "overlap", 0.35),
            *(curve(outline, view.palette[name].colour, width=2) for name, outline in outlines),
        ]
    # A degenerate h4 shades the overlap itself, in the colour of the class that it predicts.
    area = found.overlap if planes.h4.answers_positive is None else _NOWHERE
    return [shade(area, OVERLAP, "overlap", 0.22)]


def _degenerate_region(
    view: PlanesView, name: str, plane: Plane, found: Boundaries | None
) -> Trace:
    """The area where a degenerate plane predicts its one class. Empty for any other plane."""
    predicted_class, area = view.predicted_class(plane), _NOWHERE
    if plane.answers_positive is not None:
        area = frame(view.projection)
        if found and name in ("h3", "h4"):
            area = found.overlap if name == "h4" else outside(found.overlap, view.projection)
        area = predicted_area(plane, area)
    opacity = 0.38 if name == "h4" else 0.11
    trace = shade(
        area, view.palette[predicted_class].colour, f"{name} says {predicted_class}", opacity
    )
    return trace | {"meta": f"{name} ground", "legendrank": 2000}


def _rows(view: PlanesView, planes: Hyperplanes) -> list[Trace]:
    rows, is_positive = view.projection, view.projection.labels == view.positive
    kept = np.isin(np.arange(len(is_positive)), planes.kept)
    style = view.palette[view.positive]
    removed = row_dots(rows[~kept], style, "removed", symbol=f"{style.symbol}-open", opacity=0.5)
    return [
        removed | {"legendrank": 3},
        row_dots(rows[~is_positive], view.palette[view.negative], view.negative, size=7)
        | {"legendrank": 1},
        row_dots(rows[kept & is_positive], style, view.positive, size=10) | {"legendrank": 2},
    ]


def _margins(plane: Plane, projection: Projection, colour: str) -> list[Trace]:
    margins = one_path([_line(plane, projection, level) for level in (-1, 1)])
    ring = {"symbol": "circle-open", "size": 15, "color": colour, "line": {"width": 1.5}}
    return [
        curve(margins, colour, dash="dot", width=2.5) | {"meta": "margins"},
        coordinates(projection.points[plane.support])
        | {"ids": projection.ids[plane.support]}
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


def seeds_figure(summary: pd.DataFrame) -> Figure:
    """Above, each plane's median offset and quartiles. Below, how often it is degenerate."""
    ratios = summary.index.unique("ratio").tolist()
    traces = [curve(np.array([[ratios[0], 0], [ratios[-1], 0]]), INK, "h1")]
    for name in _SYMBOLS:
        own = summary.loc[name].reset_index()
        known = own.dropna()
        band = np.vstack([known[["ratio", "low"]], known[["ratio", "high"]][::-1]])
        traces += [
            shade(band, PLANE_COLOURS[name], opacity=0.18) | {"legendgroup": name},
            _series(name, own[["ratio", "median"]], "%{y:+.2f}"),
            _series(name, own[["ratio", "degenerate"]], f"%{{y}} of {SEEDS}")
            | {"yaxis": "y2", "showlegend": False},
        ]
    across = {
        "title": {"text": "Imbalance"},
        "type": "log",
        "tickvals": [1, 2, 3, 5, 10, 20],
        "ticksuffix": ":1",
    }
    layout = {
        "xaxis": across | {"anchor": "y2"},
        "yaxis": {"title": {"text": "Offset from h1"}, "domain": [0.46, 1]},
        "yaxis2": {"title": {"text": "Degenerate"}, "range": [-2, SEEDS + 2], "domain": [0, 0.38]},
        "margin": {"t": 6},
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
