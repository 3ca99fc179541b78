"""The traces that the pictures are made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from overlapcore.arrays import Floats
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.theme import INK, ClassStyle, Palette, Trace, short, translucent

MOST_DRAWN_ROWS = 1500
"""Past this many markers a redraw no longer feels immediate, so pages draw a sample."""
_LONGEST_KEY = 24


def coordinates(points: Floats) -> dict[str, Any]:
    # Single precision halves the message, and is still far finer than a pixel.
    x, y = np.ascontiguousarray(np.transpose(points), dtype=np.float32)
    return {"type": "scatter", "x": x, "y": y}


def dots(points: Floats, style: ClassStyle, name: str, **marker: Any) -> Trace:
    return coordinates(points) | {
        "mode": "markers",
        "name": short(name, _LONGEST_KEY),
        "hoverinfo": "name",
        "marker": {"color": style.colour, "symbol": style.symbol, "size": 8} | marker,
    }


def row_dots(rows: Projection, style: ClassStyle, name: str, **marker: Any) -> Trace:
    """Dots that glide or fade when the data changes."""
    return dots(rows.points, style, name, **marker) | {"ids": rows.ids}


def class_dots(
    rows: Projection, palette: Palette, notes: NDArray[np.str_] | None = None, **marker: Any
) -> list[Trace]:
    """One trace a class, the largest first so that it does not bury the others.

    Hovering gives a row's class, and its entry of `notes`, which is Plotly markup.
    """
    names, counts = np.unique(rows.labels, return_counts=True)
    traces = []
    for position in np.argsort(-counts, kind="stable").tolist():
        name = str(names[position])
        own = rows.labels == name
        traces.append(row_dots(rows[own], palette[name], name, **marker) | {"legendrank": position})
        if notes is not None:
            traces[-1] |= {"hovertext": notes[own].tolist(), "hoverinfo": "text"}
    return traces


def curve(points: Floats, colour: str, name: str = "", **line: Any) -> Trace:
    """A line, such as `Grid.outline` gives. With a name, it is in the legend."""
    return coordinates(points) | {
        "mode": "lines",
        "name": short(name, _LONGEST_KEY),
        "showlegend": bool(name),
        "hoverinfo": "skip",
        "line": {"color": colour, "width": 3} | line,
    }


def shade(path: Floats, colour: str, name: str = "", opacity: float = 0.2) -> Trace:
    """A filled area, such as `Grid.area` gives. With a name, it is in the legend."""
    return curve(path, colour, name, width=0, simplify=False) | {
        "fill": "toself",
        "fillcolor": translucent(colour, opacity),
    }


def tiles(values: Floats, colour: str, text: list[list[str]]) -> Trace:
    """A table of labelled cells, deeper in colour as the value rises. NaN leaves a gap."""
    return {
        "type": "heatmap",
        "z": values.tolist(),
        # See-through colours leave the theme's text readable on every cell.
        "colorscale": [[0, translucent(colour, 0.05)], [1, translucent(colour, 0.75)]],
        "showscale": False,
        "hoverongaps": False,
        "text": text,
        "texttemplate": "%{text}",
        "textfont": {"color": INK},
        "xgap": 2,
        "ygap": 2,
    }
