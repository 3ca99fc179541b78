"""Figures of the papers' rerun: one for each claim, and the paper's figures 7 and 8."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS
from overlapcore.hyperplanes.planes import MOST_TURN
from overlapcore.papers.tables import plane_angles
from overlapcore.plotting.theme import COLOURS, GREY, INK, Figure, Trace, on_phones
from overlapcore.reports.comparison_figures import colour_of, titled_axis

_SEPARATING = colour_of("separating")
_PLAIN = colour_of("plain")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "star")
_SIDES = (
    *("middle right", "top right", "top center", "top left"),
    *("middle left", "bottom left", "bottom center", "bottom right"),
)
_GAIN = "Separating's gain in macro-F1"


def _gain_axis() -> dict[str, Any]:
    return titled_axis(_GAIN) | {"zeroline": True, "zerolinecolor": INK, "tickformat": "+.2f"}


def _kept_axis(shares: Sequence[float]) -> dict[str, Any]:
    title = "Share of the minority kept (more imbalance →)"
    return titled_axis(title) | {
        "autorange": "reversed",
        "tickformat": ".0%",
        "tickvals": list(shares),
    }


def _bars(name: str, values: pd.Series, colour: str, **more: Any) -> Trace:
    x, y = values.index.tolist(), values.tolist()
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": colour}, **more}


def _points(name: str, values: pd.Series, colour: str, symbol: int = 0, **more: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": values.index.tolist(),
        "y": values.tolist(),
        "marker": {"color": colour, "symbol": _SYMBOLS[symbol], "size": 12},
        "line": {"color": colour},
        **more,
    }


def wins_figure(ours: pd.Series, printed: pd.Series, claimed: str) -> Figure:
    """The cells that each method wins, in the paper and here. Only `claimed` has its numbers."""
    labels = {key: METHODS[key].label.replace(" ", "<br>") for key in ours.index}
    colour = colour_of(claimed)
    numbers = ["%{y}" if key == claimed else " " for key in ours.index]
    counted = {"texttemplate": numbers, "textposition": "outside", "cliponaxis": False}
    data = [
        _bars("In the paper", printed[ours.index].rename(labels), GREY, **counted),
        _bars("In our rerun", ours.rename(labels), colour, **counted),
    ]
    return {"data": data, "layout": {"yaxis": titled_axis("Times that it is best")}}


def learner_kinds_figure(gains: pd.DataFrame) -> Figure:
    """Separating's gain on each data set, with rule learners and with boundary learners."""
    data = [
        _bars("Rule learners", gains["rule"], GREY),
        _bars("Boundary learners", gains["boundary"], _SEPARATING),
    ]
    return {"data": data, "layout": {"yaxis": _gain_axis()}}


def share_figure(table: pd.DataFrame) -> Figure:
    """Separating's gain against the overlap share, one point a data set."""
    sides = _free_sides(table[["share", "gain"]].to_numpy())
    labelled = {"mode": "markers+text", "text": table.index.tolist(), "textposition": sides}
    trace = _points("", table.set_index("share")["gain"], _SEPARATING, cliponaxis=False, **labelled)
    axes = {
        "xaxis": titled_axis("Overlap share")
        | {"tickformat": ".0%", "range": _with_room(table["share"])},
        "yaxis": _gain_axis(),
    }
    phone = on_phones(1.1, {"margin": {"r": 45}})
    return {"data": [trace], "layout": axes | {"showlegend": False, "meta": phone}}


def _with_room(values: pd.Series) -> list[float]:
    room = 0.3 * (values.max() - values.min())
    return [values.min() - room, values.max() + room]


def _free_sides(points: np.ndarray) -> list[str]:
    """For each point's label, the side that faces away from the points nearby."""
    scaled = points / np.ptp(points, axis=0)
    gaps = scaled[:, None] - scaled[None]
    push = (gaps / (np.linalg.norm(gaps, axis=2, keepdims=True) ** 3 + 1e-9)).sum(axis=1)
    eighths = np.rint(np.arctan2(push[:, 1], push[:, 0]) / (np.pi / 4)).astype(int)
    return [_SIDES[eighth] for eighth in eighths]


def imbalance_figure(gains: pd.DataFrame) -> Figure:
    """Separating's gain as the minority is undersampled, one line a data set."""
    data = [
        _points(str(name), row, COLOURS[position], position, mode="lines+markers")
        for position, (name, row) in enumerate(gains.iterrows())
    ]
    return {"data": data, "layout": {"xaxis": _kept_axis(gains.columns), "yaxis": _gain_axis()}}


def offsets_figure(offsets: pd.DataFrame, plane: str) -> Figure:
    """A plane's distance against h2's, one point a fit, unless degenerate or turned too far."""
    aligned = plane_angles(offsets, plane) <= MOST_TURN
    drawn = offsets.loc[np.isfinite(offsets[["h2", plane]]).all(axis=1) & aligned]
    data = [
        _points(f"{kept:.0%} kept", fits.set_index("h2")[plane], COLOURS[position], position)
        for position, (kept, fits) in enumerate(drawn.groupby("kept"))
    ]
    for trace in data:
        trace["marker"] |= {"size": 8, "opacity": 0.75}
    reach = float(drawn["h2"].to_numpy().max(initial=0))
    diagonal = pd.Series({0: 0, reach: reach})
    data.append(_points(f"Below this, {plane} is nearer", diagonal, INK, mode="lines"))
    axes = {
        "xaxis": titled_axis("h2's distance from h1") | {"rangemode": "tozero"},
        "yaxis": titled_axis(f"{plane}'s, if within {MOST_TURN:g}° of h1")
        | {"rangemode": "tozero"},
    }
    return {"data": data, "layout": axes}


def figure_7(gains: pd.DataFrame, shares: Mapping[str, float], learner: str) -> Figure:
    """One learner's plain and separating scores, by rising overlap share."""
    rows = gains[gains["learner"] == learner].set_index("dataset")
    order = sorted(rows.index, key=shares.__getitem__)
    rows = rows.loc[order].rename(lambda name: f"{name} {shares[name]:.0%}")
    return _pair(rows, learner, titled_axis("Data set and its overlap share"), "markers")


def figure_8(thinning: pd.DataFrame, dataset: str, learner: str) -> Figure:
    """One learner's plain and separating scores on one set, as its minority is undersampled."""
    chosen = (thinning["dataset"] == dataset) & (thinning["learner"] == learner)
    rows = thinning[chosen].set_index("kept")
    return _pair(rows, learner, _kept_axis(rows.index), "lines+markers")


def _pair(rows: pd.DataFrame, learner: str, xaxis: dict[str, Any], mode: str) -> Figure:
    data = [
        _points("Plain", rows["plain"], _PLAIN, mode=mode),
        _points("Separating", rows["separating"], _SEPARATING, 2, mode=mode),
    ]
    yaxis = titled_axis(f"Macro-F1, {LEARNERS[learner].label}")
    return {"data": data, "layout": {"xaxis": xaxis, "yaxis": yaxis}}
