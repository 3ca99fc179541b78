"""A tuning's surface: its score, or another of its columns, over one parameter or two."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats, Mask
from overlapcore.errors import InputError
from overlapcore.experiments import grids
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.tuning import Tuning
from overlapcore.models.schemes.search import Grid
from overlapcore.plotting.marks import curve, tiles
from overlapcore.plotting.theme import (
    COLOURS,
    GREY,
    INK,
    OVERLAP,
    Figure,
    Trace,
    plain,
    short,
    translucent,
)

_SHARES = {"overlap": "In the overlap region", "coverage": "Held-out coverage"}
_PLATEAU = "Not clearly worse"


def tuned_names(tuning: Tuning) -> list[str]:
    """The parameters that are drawn, up and then across: the first two that vary."""
    varied = [name for name, values in tuning.grid.items() if len(values) > 1]
    return varied[:2] or list(tuning.grid)[:1]


def surface_table(tuning: Tuning, column: str = "score", grid: Grid | None = None) -> pd.DataFrame:
    """One column of the scores, by `tuned_names`. Other parameters are at their best values."""
    names, scores = tuned_names(tuning), tuning.scores
    texts = pd.DataFrame([cell.params for cell in tuning.in_order], dtype=object).map(grids.shown)
    held = {k: grids.shown(value) for k, value in tuning.best_params.items() if k not in names}
    own = (texts[list(held)] == pd.Series(held, dtype=object)).all(axis=1)
    found = dict(
        zip(texts.loc[own, names].itertuples(index=False), scores.loc[own, column], strict=True)
    )
    ticks = [list(map(grids.shown, (grid or tuning.grid)[name])) for name in names]
    values = np.array([found.get(place, np.nan) for place in product(*ticks)], dtype=float)
    up = ticks[0] if len(names) > 1 else [""]
    return pd.DataFrame(values.reshape(len(up), -1), up, ticks[-1])


def positions(values: list[Any]) -> Floats:
    """Where an axis draws its values: at their log₁₀ if all are positive numbers, else in turn."""
    if all(grids.is_number(each) and each > 0 for each in values):
        return np.log10(values)
    return np.arange(len(values), dtype=float)


def surface_figure(tuning: Tuning, show: str = "score", part: Grid | None = None) -> Figure:
    """`show` is "score" or, for a scheme, "overlap" or "coverage".

    `part` limits it to some values of a grid of positive numbers.
    """
    if show not in (offered := [each for each in ("score", *_SHARES) if each in tuning.scores]):
        raise InputError(f"There is no {show!r} to show. Choose from {', '.join(offered)}.")
    names, label = tuned_names(tuning), _SHARES.get(show, METRICS[tuning.metric].label)
    table, plateau = (surface_table(tuning, column, part) for column in (show, "plateau"))
    places = [positions(list((part or tuning.grid)[name])) for name in names]
    best = [
        positions(values)[list(map(repr, values)).index(repr(tuning.best_params[name]))]
        for name in names
        for values in [tuning.grid[name]]
    ]
    plateau = plateau.to_numpy() == 1
    layout = {"xaxis": _axis(names[-1], places[-1], table.columns), "legend": {"itemclick": False}}
    if len(names) == 1:
        data = _line(tuning, places[0], table.to_numpy()[0], plateau[0], show)
        best.insert(0, table.to_numpy()[0, places[0] == best[0]][0])
        layout["yaxis"] = {"title": {"text": label}}
    else:
        up, across = map(_edges, places)
        data = [_heatmap(tuning, table, show, label) | {"x": across.tolist(), "y": up.tolist()}]
        rows, columns = np.nonzero(plateau)
        level = curve(np.column_stack([places[1][columns], places[0][rows]]), INK, _PLATEAU)
        data.append(level | {"mode": "markers", "marker": {"color": INK, "size": 6}})
        layout["yaxis"] = _axis(names[0], places[0], table.index)
    star = {"symbol": "star", "size": 16, "color": INK}
    point = {"type": "scatter", "mode": "markers", "x": [best[1]], "y": [best[0]], "marker": star}
    return {"data": [*data, point | {"name": "Best", "hoverinfo": "skip"}], "layout": layout}


def _axis(name: str, places: Floats, ticks: pd.Index) -> dict[str, Any]:
    return {
        "title": {"text": short(grids.symbol(name), 40)},
        "tickvals": places.tolist(),
        "ticktext": [short(tick) for tick in ticks],
        "range": _edges(places)[[0, -1]].tolist(),
        "showgrid": False,
        "zeroline": False,
    }


def _edges(places: Floats) -> Floats:
    padded = np.pad(places, 1, mode="reflect", reflect_type="odd")
    return (padded[1:] + padded[:-1]) / 2 if len(places) > 1 else places + np.array([-0.5, 0.5])


def _heatmap(tuning: Tuning, table: pd.DataFrame, show: str, label: str) -> Trace:
    """Scores are blue where they beat the plain learner, or else the default, and orange below."""
    up, across = (plain(grids.symbol(name)) for name in tuned_names(tuning))
    text = [
        [f"{up} {plain(y)}, {across} {plain(x)}<br>{label} {value:.3f}" for x, value in row.items()]
        for y, row in table.iterrows()
    ]
    trace = tiles(table.to_numpy(), OVERLAP, text)
    trace |= {
        "texttemplate": "",
        "hoverinfo": "text",
    }
    trace |= {"showscale": True, "colorbar": {"thickness": 12, "outlinewidth": 0}}
    if show != "score":
        trace["colorbar"]["tickformat"] = ".0%"
        return trace | {"zmin": 0, "zmax": 1}
    name, level = next(iter(_levels(tuning).items()), ("Best", tuning.best_score))
    # Settings far below the level would wash out the differences that matter, above it.
    reach = max(abs(tuning.best_score - level), 0.05)
    worse, better = translucent(COLOURS[5], 0.8), translucent(COLOURS[0], 0.9)
    metric, ends = METRICS[tuning.metric], [level - reach, level + reach]
    ticks = {
        ends[0]: f"≤ {ends[0]:z.2f}",
        level: f"{level:.2f}<br>{name.split()[0].lower()}",
        ends[1]: f"≥ {ends[1]:.2f}",
    }
    possible = [at for at in ticks if metric.lowest <= at <= metric.highest]
    trace["colorbar"] |= {"tickvals": possible, "ticktext": [ticks[at] for at in possible]}
    return trace | {
        "colorscale": [[0, worse], [0.5, translucent(GREY, 0.1)], [1, better]],
        "reversescale": metric.lower_is_better,
        "zmin": ends[0],
        "zmax": ends[1],
    }


def _levels(tuning: Tuning) -> dict[str, float]:
    levels = {"Plain learner": tuning.plain_score, "Default setting": tuning.default_score}
    return {name: level for name, level in levels.items() if not np.isnan(level)}


def _line(tuning: Tuning, places: Floats, values: Floats, plateau: Mask, show: str) -> list[Trace]:
    points, ends = np.column_stack([places, values]), _edges(places)[[0, -1]]
    dots = {"mode": "markers", "marker": {"color": COLOURS[0], "size": 11}, "hoverinfo": "y"}
    levels = _levels(tuning).items() if show == "score" else ()
    return [
        curve(points, COLOURS[0]),
        curve(points[plateau], COLOURS[0], _PLATEAU) | dots,
        *(
            curve(np.column_stack([ends, [level, level]]), GREY, name, dash=dash, width=2)
            for (name, level), dash in zip(levels, ("dash", "dot"), strict=False)
        ),
    ]
