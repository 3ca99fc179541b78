"""Several small maps with the same axes in one figure. They zoom together."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overlapcore.data.splitting import places_in_class
from overlapcore.plotting.marks import class_dots, curve, shade
from overlapcore.plotting.outlines import DecisionRegions
from overlapcore.plotting.projection import Projection, Range
from overlapcore.plotting.theme import (
    GREY,
    INK,
    Figure,
    Palette,
    Trace,
    aspect_of,
    legend_entry,
    on_phones,
    short,
    translucent,
)

MOST_ROWS_IN_A_PANEL = 400
_MOST_CLASSES_IN_THE_LEGEND = 7
_LONGEST_TITLE = 30
# About as many letters of an axis's title as fit along a whole figure.
_LETTERS_ON_A_SCREEN, _LETTERS_ON_A_PHONE = 100, 42
_HEADING_AT_FULL_LINE = 17
"""The type size in which that many letters of a heading just fill the figure's width."""
RING = {"size": 10, "line": {"color": INK, "width": 2}}
_THIN_RING = {"size": 8, "line": {"color": INK, "width": 1.5}}
_MOST_ROWS_WITH_BOLD_RINGS = 100

Cell = tuple[Range, Range]
"""A part of the figure: from left to right, and from bottom to top, each within 0 to 1."""


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    """Plotly markup: users' text in it must have been through `plain`."""
    traces: Sequence[Trace]


def grid_cells(rows: int, columns: int, top: float = 0.94, row_gap: float = 0.08) -> list[Cell]:
    """A grid in reading order, with room above each cell for a title."""
    column_gap = 0.02
    width, height = (1 + column_gap) / columns, (top + row_gap) / rows
    return [
        (
            (column * width, min(1.0, (column + 1) * width - column_gap)),
            (row * height, (row + 1) * height - row_gap),
        )
        for row in reversed(range(rows))
        for column in range(columns)
    ]


def maps(
    panels: Sequence[Panel],
    places: Sequence[Cell],
    projection: Projection,
    keys: list[Trace],
    narrow_places: Sequence[Cell] = (),
) -> Figure:
    """Only the lowest panels show the horizontal axis, and the leftmost the vertical one.

    On a phone, the panels go to `narrow_places` if there are any.
    """
    data, titles = list(keys), []
    size = _heading_size(panels, places, _LETTERS_ON_A_SCREEN, 18)
    for suffix, panel in zip(_suffixes(len(panels)), panels, strict=True):
        x, y = f"x{suffix}", f"y{suffix}"
        data += [trace | {"xaxis": x, "yaxis": y, "showlegend": False} for trace in panel.traces]
        titles.append(heading(panel.title, x, y, size))
    narrow_places = narrow_places or places
    small = _heading_size(panels, narrow_places, _LETTERS_ON_A_PHONE, 15)
    tallness = 0.88 * _aspect(narrow_places[0], projection) + 0.12
    narrow = _axes(narrow_places, projection, _LETTERS_ON_A_PHONE, max(tallness, 1)) | {
        "annotations": [{"font": {"size": small}}] * len(titles),
        "margin": {"l": 40, "b": 40},
    }
    on_a_phone = on_phones(tallness, narrow, markers=0.6 if len(panels) > 2 else None)
    layout = _axes(places, projection, _LETTERS_ON_A_SCREEN) | {
        "annotations": titles,
        "legend": {"itemclick": False},
        "margin": {"l": 48, "r": 4, "t": 6, "b": 44},
        "meta": {"aspect": _aspect(places[0], projection)} | on_a_phone,
    }
    return {"data": data, "layout": layout}


def _suffixes(count: int) -> list[str]:
    return ["", *map(str, range(2, count + 1))]


def _aspect(place: Cell, projection: Projection) -> float:
    """The figure's height ÷ width at which a map fills this place."""
    return aspect_of(projection.x_range, projection.y_range) / aspect_of(*place)


def _axes(
    places: Sequence[Cell], projection: Projection, letters: int, tallness: float = 1
) -> dict[str, Any]:
    layout, lowest = {}, min(up[0] for _, up in places)
    for suffix, (across, up) in zip(_suffixes(len(places)), places, strict=True):
        x, y = f"x{suffix}", f"y{suffix}"
        x_name = _title(projection.names[0], letters * (across[1] - across[0]))
        y_name = _title(projection.names[1], letters * tallness * (up[1] - up[0]))
        x_axis = _axis(x_name, projection.x_range, across, y, labelled=up[0] == lowest)
        y_axis = _axis(y_name, projection.y_range, up, x, labelled=across[0] == 0)
        if projection.sides:
            x_axis |= {"tickvals": [-0.5, 0.5], "ticktext": projection.sides[0], "tickangle": 0}
            y_axis |= {"tickvals": [-0.5, 0.5], "ticktext": projection.sides[1], "tickangle": -90}
        elif not suffix:
            y_axis |= {"scaleanchor": "x"}
        layout[f"xaxis{suffix}"] = x_axis | ({"matches": "x"} if suffix else {})
        layout[f"yaxis{suffix}"] = y_axis | ({"matches": "y"} if suffix else {})
    return layout


def _title(name: str, room: float) -> str:
    """Short of room, the name says more than what follows it in brackets."""
    longest = min(_LONGEST_TITLE, round(room))
    return short(name if len(name) <= longest else name.rsplit(" (", 1)[0], longest)


def _heading_size(panels: Sequence[Panel], places: Sequence[Cell], letters: int, most: int) -> int:
    """The largest type, up to `most`, in which no title reaches its neighbour's."""
    fitting = (
        _HEADING_AT_FULL_LINE * letters * (right - left) / len(re.sub("<.*?>", "", panel.title))
        for panel, ((left, right), _) in zip(panels, places, strict=True)
        if panel.title
    )
    return int(min([most, *fitting]))


def heading(text: str, x: str, y: str, size: int = 18) -> dict[str, Any]:
    """A title above the plot that has these axes."""
    place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
    return place | {"text": text, "showarrow": False, "font": {"size": size}}


def region_marks(
    regions: DecisionRegions, colours: Mapping[str, str], width: float = 2
) -> list[Trace]:
    """Shaded decision regions and their borders. A label without a colour is left blank."""
    areas = [(path, colours[name]) for name, path in regions.areas.items() if name in colours]
    borders = curve(regions.borders, INK, width=width)
    return [*(shade(*area, opacity=0.24) for area in areas), borders]


def row_marks(
    rows: Projection,
    palette: Palette,
    wrong: NDArray[np.bool_] | None = None,
    notes: NDArray[np.str_] | None = None,
) -> list[Trace]:
    """Rows by class, with a ring round each wrong one. `notes` are as for `class_dots`."""
    shown = drawn_rows(rows.labels)
    is_ringed = np.zeros(len(shown), dtype=bool) if wrong is None else wrong[shown]
    ring = RING if len(shown) <= _MOST_ROWS_WITH_BOLD_RINGS else _THIN_RING
    layers = (shown[~is_ringed], {"size": 6}), (shown[is_ringed], ring)
    return [
        trace
        for own, look in layers
        for trace in class_dots(rows[own], palette, None if notes is None else notes[own], **look)
    ]


def drawn_rows(
    labels: NDArray[np.str_], most: int = MOST_ROWS_IN_A_PANEL, at_least: int | None = None
) -> NDArray[np.intp]:
    """All the rows, or a sample in which a small class still shows.

    A row's random number depends on its position in its class, so the sample hardly changes as a
    class grows. A class keeps `at_least` rows, by default a quarter of an even share.
    """
    if len(labels) <= most:
        return np.arange(len(labels))
    codes, places = places_in_class(labels)
    counts = np.bincount(codes)
    quotas = np.maximum(
        np.round(counts * most / len(labels)), at_least or most // (4 * len(counts))
    )
    order = np.argsort(np.random.default_rng(0).random(len(labels))[places])
    return np.sort(order[places_in_class(codes[order])[1] < quotas[codes[order]]])


def class_keys(classes: Iterable[str], palette: Palette, *, wrong: bool = False) -> list[Trace]:
    """Legend entries. Many classes get none: hovering over a row names its class."""
    styles = {name: palette[name] for name in classes}
    keys = [
        legend_entry(short(name), marker={"color": each.colour, "symbol": each.symbol, "size": 12})
        for name, each in styles.items()
        if len(styles) <= _MOST_CLASSES_IN_THE_LEGEND
    ]
    ring = legend_entry("wrong", marker=RING | {"color": GREY})
    return [*keys, ring] if wrong else keys


def score_key(label: str) -> Trace:
    """Names the numbers in the titles, so that a downloaded figure explains itself."""
    return legend_entry(f"scores are <b>{label}</b>", marker={"color": translucent(GREY, 0)})


def _axis(title: str, limits: Range, domain: Range, anchor: str, labelled: bool) -> dict[str, Any]:
    return {
        "domain": list(domain),
        "anchor": anchor,
        "range": list(limits),
        "constrain": "domain",
        "constraintoward": "top" if anchor.startswith("x") else "center",
        "showgrid": False,
        "showline": True,
        "mirror": True,
        "linecolor": GREY,
        "showticklabels": labelled,
        "tickfont": {"size": 14},
        "title": {
            "text": title if labelled else "",
            "font": {"size": 15},
            "standoff": 4,
        },
    }
