"""Shares as coloured cells: over the detector's settings, and over pairs of classes."""

from collections.abc import Sequence

import numpy as np

from overlapcore.analysis.overlap import MAP_NUS, MAP_WIDTHS, SettingsMap
from overlapcore.analysis.surface import Floats
from overlapcore.figures.marks import tiles
from overlapcore.figures.theme import COLOURS, INK, OVERLAP, Figure, Trace, plain

_MOST_LABELLED_CLASSES = 12


def settings_map(found: SettingsMap, nu: float, width: float) -> Figure:
    """Two maps side by side. A cell's x and y are positions in `MAP_WIDTHS` and `MAP_NUS`."""
    here = {"x": [_position(width, MAP_WIDTHS)], "y": [_position(nu, MAP_NUS)]}
    ring = {"symbol": "circle-open", "size": 46, "color": INK, "line": {"width": 3}}
    panels = (
        ("", "Rows in the overlap", found.share, OVERLAP, [0, 0.46]),
        ("2", "Held-out coverage", found.coverage, COLOURS[2], [0.54, 1]),
    )
    figure: Figure = {"data": [], "layout": {"showlegend": False, "annotations": []}}
    for number, title, shares, colour, domain in panels:
        axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        marker = {"type": "scatter", "mode": "markers", "marker": ring, "hoverinfo": "skip"}
        figure["data"] += [
            _cells(shares, colour) | axes | {"hovertemplate": "%{z:.1%}<extra></extra>"},
            marker | here | axes | {"cliponaxis": False},
        ]
        figure["layout"] |= {
            f"xaxis{number}": _axis("Kernel width", MAP_WIDTHS)
            | {"domain": domain, "anchor": f"y{number}"},
            f"yaxis{number}": _axis("ν (nu)", MAP_NUS) | {"anchor": f"x{number}"},
        }
        figure["layout"]["annotations"].append(
            {"text": f"<b>{title}</b>", "x": sum(domain) / 2, "y": 1, "yanchor": "bottom"}
            | {"xref": "paper", "yref": "paper", "xanchor": "center", "showarrow": False}
        )
    return figure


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
    layout = {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}}
    return {"data": [cells], "layout": layout}


def _cells(shares: Floats, colour: str) -> Trace:
    text = [["" if np.isnan(share) else f"{share:.0%}" for share in row] for row in shares]
    look = {"zmin": 0, "zmax": 1, "textfont": {"size": 15, "color": INK}}
    return tiles(shares, colour, text) | look


def _axis(title: str, stops: Sequence[float]) -> dict[str, object]:
    return {
        "title": {"text": title},
        "tickvals": list(range(len(stops))),
        "ticktext": [f"{stop:g}" for stop in stops],
        "range": [-0.5, len(stops) - 0.5],
        "fixedrange": True,
        "showgrid": False,
    }


def _position(value: float, stops: Sequence[float]) -> float:
    """Between the cells for a value between two stops, and on the edge for one beyond them."""
    return float(np.interp(value, stops, range(len(stops)), left=-0.5, right=len(stops) - 0.5))
