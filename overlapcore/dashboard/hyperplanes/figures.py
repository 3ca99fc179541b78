"""The Hyperplanes page's figures: h1–h4 among their rows, and their distances over many seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from overlapcore.arrays import Floats, Labels, Mask
from overlapcore.dashboard.hyperplanes.fits import SEEDS
from overlapcore.dashboard.hyperplanes.sections import Section, against_h1, predicted_area
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, joint_density_on_grid
from overlapcore.hyperplanes.plane import Plane
from overlapcore.hyperplanes.planes import PLANE_NAMES, Hyperplanes
from overlapcore.plotting.marks import coordinates, curve, row_dots, shade
from overlapcore.plotting.outlines import Boundaries, Grid, one_path
from overlapcore.plotting.panels import Panel, grid_cells, maps
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.theme import (
    GREY,
    INK,
    OVERLAP,
    PAPER,
    Figure,
    Palette,
    Trace,
    legend_entry,
    translucent,
)

_TIE = 1e-9
_TWO_ROWS_PIXELS = 500
"""On a phone, the height at which two rows of panels fill its width."""

BALANCE, UNDERSAMPLE, FIND_OVERLAP, SEPARATE = 1, 2, 3, 4
FIRST_STEP = {"h1": BALANCE, "h2": UNDERSAMPLE, "h3": SEPARATE, "h4": SEPARATE}
TRAINED_ON = {
    "h1": "balanced",
    "h2": "imbalanced",
    "h3": "outside the region",
    "h4": "in the overlap region",
}
PLANE_COLOURS = {"h1": INK, "h2": "#dc3545", "h3": "#0a9668", "h4": OVERLAP}

# How far along its line each name sits, so that planes that coincide can all be read.
_NAME_AT = {"h1": 0.87, "h2": 0.64, "h3": 0.36, "h4": 0.13}
_LOOK = "mode", "marker", "line", "fill", "fillcolor", "legendrank"
_SYMBOLS = {"h2": "circle", "h3": "square", "h4": "triangle-up"}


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


@dataclass(frozen=True, eq=False)
class PlanesView:
    """The parts of the picture that do not depend on the imbalance."""

    rows: Projection
    """The balanced rows. Unless the axes are columns, each fit gives them their points."""
    positive: str
    negative: str
    palette: Palette
    step: int
    inspected: str = ""
    """The plane whose margins and support vectors are shown."""

    @property
    def on_columns(self) -> bool:
        return self.rows.sides is None

    @property
    def shown(self) -> list[str]:
        return [name for name in PLANE_NAMES if FIRST_STEP[name] <= self.step]

    def class_name(self, is_positive: bool) -> str:
        return self.positive if is_positive else self.negative


def planes_figure(
    view: PlanesView,
    planes: Hyperplanes,
    notes: Labels,
    found: Boundaries | None,
    earlier: Sequence[Plane],
    bayes: Floats | None,
) -> Figure:
    """The planes among their rows: together on two columns, or else each against h1.

    The SVDDs that were `found`, h2 at `earlier` ratios and the `bayes` line need columns.
    """
    if view.on_columns:
        sections = {"": Section(view.rows, {name: planes[name] for name in view.shown})}
    else:
        names = view.shown[1:] or view.shown
        titles = [f"<b>{name}</b>, {TRAINED_ON[name]}" for name in names]
        sections = dict(zip(titles, against_h1(planes, names, view.rows), strict=True))
    panels = []
    for title, section in sections.items():
        trail = one_path([section.line(plane) for plane in earlier])
        traces = [
            *_overlap(view, planes, section, found),
            *_predictions(view, section, found),
            curve(trail, translucent(PLANE_COLOURS["h2"], 0.3), width=1.5) | {"meta": "trail"},
            *_rows(view, section, notes),
            *([] if bayes is None else [curve(bayes, GREY, "fewest errors", dash="7px,6px")]),
            *_margins(view, section),
            *_lines(section),
            *([] if view.on_columns else _no_line(section)),
        ]
        panels.append(Panel(title, [trace for trace in traces if len(trace["x"])]))
    named = {own["name"]: own for panel in panels for own in panel.traces if own.get("name")}
    keys = [
        legend_entry(name, **{part: own[part] for part in _LOOK if part in own})
        for name, own in named.items()
    ]
    top, across = 1.0 if view.on_columns else 0.91, min(len(panels), 2)
    places, narrow = grid_cells(1, len(panels), top), grid_cells(across, across, top)
    figure = maps(panels, places, view.rows, keys, narrow[: len(panels)])
    figure["layout"]["yaxis"]["scaleanchor"] = "x"
    if len(panels) > across:
        figure["layout"]["meta"]["narrow"]["least"] = _TWO_ROWS_PIXELS
    return figure


def _overlap(
    view: PlanesView, planes: Hyperplanes, section: Section, found: Boundaries | None
) -> list[Trace]:
    if view.step == SEPARATE and found and planes.h4.answers_positive is None:
        return [shade(found.overlap, OVERLAP, "overlap region", 0.25)]
    if view.step != FIND_OVERLAP:
        return []
    if not found:
        return [_rings(section.rows[planes.h4.rows], OVERLAP, "in the overlap region")]
    outlines = zip(planes.detector.classes_.tolist(), found.outlines, strict=True)
    return [
        shade(found.overlap, OVERLAP, "overlap region", 0.35),
        *(curve(outline, view.palette[name].colour, width=2) for name, outline in outlines),
    ]


def _predictions(view: PlanesView, section: Section, found: Boundaries | None) -> list[Trace]:
    """What the panel's latest planes predict where. On columns, only if they are degenerate."""
    regions = {"h3": section.outside(found.overlap), "h4": found.overlap} if found else {}
    traces = []
    latest = max(FIRST_STEP[name] for name in section.planes)
    for name in (name for name in section.planes if FIRST_STEP[name] == latest):
        plane = section.planes[name]
        if not len(plane.rows) or (view.on_columns and not plane.degenerate):
            continue
        for is_positive in (False, True):
            area = predicted_area(plane, regions.get(name, section.edge), is_positive)
            said = view.class_name(is_positive)
            key = f"{name} says {said}" if view.on_columns else f"says {said}"
            opacity = 0.3 if found and name == "h4" else 0.12
            traces.append(shade(area, view.palette[said].colour, key, opacity))
    return traces


def _rows(view: PlanesView, section: Section, notes: Labels) -> list[Trace]:
    """Hollow if none of the panel's planes after h1 learnt from them."""
    rows, planes = section.rows, list(section.planes.values())
    used = np.zeros(len(rows.labels), dtype=bool)
    used[np.concatenate([plane.rows for plane in planes[1:] or planes])] = True

    def marks(label: str, among: Mask, name: str, size: int = 7, **look: Any) -> Trace:
        own, size = among & (rows.labels == label), size if view.on_columns else size - 2
        dots = row_dots(rows[own], view.palette[label], name, size=size, **look)
        return dots | {"hovertext": notes[own].tolist()}

    hollow = [
        marks(
            label, ~used, "not trained on", symbol=f"{view.palette[label].symbol}-open", opacity=0.5
        )
        for label in (view.negative, view.positive)
    ]
    return [
        *hollow,
        marks(view.negative, used, view.negative) | {"legendrank": 1},
        marks(view.positive, used, view.positive, size=10) | {"legendrank": 2},
    ]


def _margins(view: PlanesView, section: Section) -> list[Trace]:
    if view.inspected not in section.planes:
        return []
    plane, colour = section.planes[view.inspected], PLANE_COLOURS[view.inspected]
    margins = one_path([section.line(plane, level) for level in (-1, 1)])
    return [
        curve(margins, colour, dash="dot", width=2.5) | {"meta": "margins"},
        _rings(section.rows[plane.support], colour, "support vectors"),
    ]


def _rings(rows: Projection, colour: str, name: str) -> Trace:
    ring = {"symbol": "circle-open", "size": 15, "color": colour, "line": {"width": 1.5}}
    look = {"mode": "markers", "marker": ring, "name": name, "hoverinfo": "skip"}
    return coordinates(rows.points) | look | {"ids": rows.ids}


def _lines(section: Section) -> list[Trace]:
    """Each plane that crosses the frame, with its name. A degenerate one is thin."""
    traces, places = [], {}
    for name, plane in section.planes.items():
        if len(ends := section.line(plane)):
            width = 1.5 if plane.degenerate else 4
            traces.append(curve(ends, PLANE_COLOURS[name], width=width) | {"meta": name})
            places[name] = ends[0] + _NAME_AT[name] * (ends[-1] - ends[0])
    names = coordinates(np.reshape(list(places.values()), (-1, 2))) | {
        "mode": "markers+text",
        "text": [f"<b>{name}</b>" for name in places],
        "textfont": {"color": PAPER, "size": 16},
        "marker": {"size": 28, "color": [PLANE_COLOURS[name] for name in places], "opacity": 1},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    return [*traces, names]


def _no_line(section: Section) -> list[Trace]:
    """Says so at the foot of a panel, clear of h1, if the panel's own plane has no line in it."""
    *_, (name, plane) = section.planes.items()
    if len(section.line(plane)):
        return []
    foot = 0.5 * section.rows.x_range[1], 0.92 * section.rows.y_range[0]
    look = {"mode": "text", "textfont": {"size": 15, "color": INK}, "hoverinfo": "skip"}
    return [coordinates(np.array([foot])) | look | {"text": [f"{name}: no line"]}]


def seeds_figure(summary: pd.DataFrame) -> Figure:
    """Above, each plane's median distance and quartiles. Below, how often it is degenerate."""
    ratios = summary.index.unique("ratio").tolist()
    traces = [curve(np.array([[ratios[0], 0], [ratios[-1], 0]]), INK, "h1")]
    for name in _SYMBOLS:
        own = summary.loc[name].reset_index()
        known = own.dropna()
        band = np.vstack([known[["ratio", "low"]], known[["ratio", "high"]][::-1]])
        traces += [
            shade(band, PLANE_COLOURS[name], opacity=0.18) | {"legendgroup": name},
            _series(name, own[["ratio", "median"]], "%{y:.2f}"),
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
        "yaxis": {"title": {"text": "Distance from h1"}, "domain": [0.46, 1]},
        "yaxis2": {"title": {"text": "Degenerate"}, "range": [-2, SEEDS + 2], "domain": [0, 0.38]},
        "margin": {"t": 6},
    }
    return {"data": traces, "layout": layout}


def _series(name: str, points: pd.DataFrame, value: str) -> Trace:
    return curve(points.to_numpy(dtype=float), PLANE_COLOURS[name], name) | {
        "mode": "lines+markers",
        "marker": {"symbol": _SYMBOLS[name], "size": 11, "color": PLANE_COLOURS[name]},
        "hoverinfo": "all",
        "hovertemplate": f"{name} at %{{x}}: {value}<extra></extra>",
        "legendgroup": name,
    }
