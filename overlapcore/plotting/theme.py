"""The colours, markers and axes that all figures share."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Figure = dict[str, Any]
"""A Plotly figure as ``{"data": [...], "layout": {...}}``, far quicker to build than go.Figure."""
Trace = dict[str, Any]

# Near black and near white. The live plot swaps them for the theme's text and background.
INK = "#010203"
PAPER = "#fefdfc"

GREY = "#8a8f98"
OVERLAP = "#8f6bd6"

# Okabe and Ito's colour-blind-safe set, with a darker yellow that shows on white.
COLOURS = ("#0f7fc4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#a8a020")
_SYMBOLS = (
    "circle",
    "diamond",
    "square",
    "triangle-up",
    "triangle-down",
    "pentagon",
    "star",
    "hexagram",
)
_LONGEST_TITLE = 48


@dataclass(frozen=True)
class ClassStyle:
    colour: str
    symbol: str


@dataclass(frozen=True)
class Palette:
    """Each class's colour and marker. A made-up class, such as "not A", is grey."""

    classes: tuple[str, ...]

    def __getitem__(self, name: str) -> ClassStyle:
        if name not in self.classes:
            return ClassStyle(GREY, "hexagon")
        position = self.classes.index(name)
        return ClassStyle(COLOURS[position % len(COLOURS)], _SYMBOLS[position % len(_SYMBOLS)])


def plain(text: object) -> str:
    """Users' text that Plotly shows as it is, in labels and in hover templates."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def short(name: str, longest: int = 14) -> str:
    """Users' text, cut to fit a title or a tick, and safe for Plotly."""
    return plain(clipped(name, longest))


def clipped(name: str, longest: int) -> str:
    """A name shortened in the middle, because names may differ at either end."""
    if len(name) <= longest:
        return name
    return f"{name[: longest // 2]}…{name[-((longest - 1) // 2) :]}"


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def legend_entry(name: str, **style: Any) -> Trace:
    """A key in the legend for marks that several traces share."""
    return {"type": "scatter", "name": name, "x": [None], "y": [None], "mode": "markers", **style}


def aspect_of(x_range: Sequence[float], y_range: Sequence[float]) -> float:
    return (y_range[1] - y_range[0]) / (x_range[1] - x_range[0])


def on_phones(
    aspect: float, layout: dict[str, Any], markers: float | None = None
) -> dict[str, Any]:
    """For a layout's ``meta``: its height ÷ width, and what changes, under 480 pixels wide.

    The live plot lays these changes over the layout, and over its lists item by item.
    `markers` scales their size, for panels so small that they would hide the boundaries.
    """
    return {"narrow": {"aspect": aspect, "layout": layout, "markers": markers}}


def geometry_axes(
    names: Sequence[str], x_range: Sequence[float], y_range: Sequence[float]
) -> dict[str, Any]:
    """Layout for axes with equal scales and fixed ranges."""

    def axis(name: str, limits: Sequence[float]) -> dict[str, Any]:
        return {
            "title": {"text": short(name, _LONGEST_TITLE)},
            "range": list(limits),
            "constrain": "domain",
        }

    aspect, small = aspect_of(x_range, y_range), {"title": {"standoff": 0}}
    tight = {"margin": {"l": 44, "r": 2, "t": 4, "b": 42}, "font": {"size": 14}}
    return {
        "meta": {"aspect": aspect}
        | on_phones(0.87 * aspect + 0.13, tight | {"xaxis": small, "yaxis": small}),
        "margin": {"l": 56, "r": 6, "t": 6, "b": 50},
        "legend": {"itemclick": False},
        "xaxis": axis(names[0], x_range),
        "yaxis": axis(names[1], y_range) | {"scaleanchor": "x"},
    }
