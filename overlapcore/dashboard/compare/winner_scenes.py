"""The three views of the map over overlap and imbalance."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.statistics import Estimate
from overlapcore.experiments.winner_map import (
    DRAWS,
    LEAST_GAP,
    OVERLAPS,
    RATIOS,
    Place,
    WinnerMap,
    is_clear,
)
from overlapcore.plotting.marks import tiles
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import COLOURS, GREY, Figure, Trace, on_phones, short, translucent
from overlapcore.reports.comparison_figures import (
    method_marker,
    method_names,
    method_style,
    titled_axis,
)
from overlapcore.text import counted

_RULE = f"By a paired t-test at 5% over {DRAWS} draws, and by at least {LEAST_GAP:g}."
_EVEN = translucent(GREY, 0.1)
_GAIN, _LOSS = COLOURS[:2]
_LEAST_SCALE = 0.3
"""Small differences stay pale, even if they are the largest on the map."""
_IN_A_ROW, _MOST_MARKERS = 4, 8


def winners_scene(found: WinnerMap, metric: str) -> Scene:
    """Each cell's clear winner, or the markers of the methods that tie for the lead."""
    contenders, label = found.contenders, METRICS[metric].label
    names = list(method_names(contenders).values())
    leaders = {place: best for place, cell in found.cells.items() if (best := cell.leaders(metric))}
    winners = {place: best[0] for place, best in leaders.items() if len(best) == 1}
    tints = [_EVEN, *(translucent(method_style(each)[0], 0.35) for each in contenders)]
    cells = _cells({place: winners.get(place, -1) + 1 for place in leaders}, {}, found, metric)
    cells |= {"zmin": 0, "zmax": len(contenders)}
    cells["colorscale"] = [[step / len(contenders), tint] for step, tint in enumerate(tints)]
    figure = _figure(cells)
    figure["data"] += [
        _markers(found, position, name, leaders) for position, name in enumerate(names)
    ]
    words = {place: short(names[position], 15) for place, position in winners.items()}
    words |= {place: f"{len(best)} tie" for place, best in leaders.items() if _is_crowd(best)}
    notes = [
        {"x": x, "y": y - 0.27 if place in winners else y, "text": text, "showarrow": False}
        for place, text in words.items()
        for x, y in [centre_of(place)]
    ]
    layout = figure["layout"]
    layout |= {"annotations": [each | {"font": {"size": 14}} for each in notes], "showlegend": True}
    layout["meta"]["narrow"]["layout"]["annotations"] = [
        {"visible": place not in winners} for place in words
    ]
    wins, ties = Counter(winners.values()).most_common(), len(leaders) - len(winners)
    readouts = [
        *(Readout(names[at], str(count), "clear wins", _RULE) for at, count in wins[:3]),
        Readout("Ties", str(ties), f"of {counted(len(leaders), 'cell')}", _RULE),
    ]
    caption = f"No method clearly has the best {label} in any cell."
    if wins:
        *first, last = (names[position] for position, count in wins if count == wins[0][1])
        who = f"{', '.join(first)} and {last} each have" if first else f"{last} has"
        caption = f"{who} the best {label}, clear of all others, in {counted(wins[0][1], 'cell')}."
    return _scene(found, figure, caption, readouts, "Grey cells are ties, between those marked.")


def gain_scene(found: WinnerMap, metric: str, position: int, over: int) -> Scene:
    """One method's paired difference from another. Only clear ones are coloured."""
    gaps = _defined({at: cell.gain(metric, position, over) for at, cell in found.cells.items()})
    clear = {place: gap.mean for place, gap in gaps.items() if is_clear(gap)}
    sign = METRICS[metric].sign
    texts = {place: _signed(sign * gap.mean) for place, gap in gaps.items()}
    scale = max([_LEAST_SCALE, *map(abs, clear.values())])
    cells = _cells(dict.fromkeys(gaps, 0.0) | clear, texts, found, metric)
    cells |= {"zmin": -scale, "zmax": scale}
    stops = 0, 0.499, 0.5, 0.501, 1
    tints = [translucent(_LOSS, 0.7), translucent(_LOSS, 0.2), _EVEN]
    tints += [translucent(_GAIN, 0.2), translucent(_GAIN, 0.7)]
    cells["colorscale"] = [list(pair) for pair in zip(stops, tints, strict=True)]
    gains = {place: mean for place, mean in clear.items() if mean > 0}
    losses = len(clear) - len(gains)
    readouts = [
        Readout("Clear gains", str(len(gains)), f"blue, of {counted(len(gaps), 'cell')}", _RULE),
        Readout("Clear losses", str(losses), "orange", _RULE),
    ]
    if gains:
        best = max(gains, key=gains.__getitem__)
        label = "Largest gain" if sign > 0 else "Best difference"
        readouts.append(Readout(label, texts[best], f"at {_name(best)}"))
    ours, theirs = (found.contenders[each].label for each in (position, over))
    caption = (
        f"{ours} clearly gains on {theirs} in {counted(len(gains), 'cell')} of {len(gaps)}, and "
        f"clearly loses in {losses}."
    )
    note = f"Each cell is the first's {METRICS[metric].label} minus the second's."
    return _scene(found, _figure(cells), caption, readouts, note)


def bayes_scene(found: WinnerMap, metric: str, position: int) -> Scene:
    """How far one method falls short of the best that the true densities allow."""
    gaps = _defined({at: cell.shortfall(metric, position) for at, cell in found.cells.items()})
    means = {place: gap.mean for place, gap in gaps.items()}
    texts = {place: _signed(mean).removeprefix("+") for place, mean in means.items()}
    cells = _cells(means, texts, found, metric)
    cells |= {"zmin": 0, "zmax": max([_LEAST_SCALE, *means.values()])}
    cells["colorscale"] = [[0, translucent(_LOSS, 0.05)], [1, translucent(_LOSS, 0.7)]]
    caption, readouts, label = "", [], METRICS[metric].label
    if means:
        worst, mean = max(means, key=means.__getitem__), np.mean(list(means.values()))
        readouts = [
            Readout("Mean distance", f"{mean:.2f}", f"over {counted(len(means), 'cell')}"),
            Readout("Largest", texts[worst], f"at {_name(worst)}"),
        ]
        who = found.contenders[position].label
        caption = f"{who} is a mean distance of {mean:.2f} from the best possible {label}."
    note = "The best possible is the Bayes rule's, which knows the true densities."
    return _scene(found, _figure(cells), caption, readouts, note)


def _scene(
    found: WinnerMap, figure: Figure, caption: str, readouts: list[Readout], note: str
) -> Scene:
    if not found.cells:
        return Scene(figure, "Cells appear here as they finish.", readouts)
    if found.progress < 1:
        caption = f"So far: {caption}"
    return Scene(figure, caption, readouts, note=f"{note} Click a cell to see its data.")


def _defined(gaps: Mapping[Place, Estimate]) -> dict[Place, Estimate]:
    return {place: gap for place, gap in gaps.items() if not np.isnan(gap.mean)}


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−") if round(value, 2) else "0.00"


def _name(place: Place) -> str:
    return f"overlap {place[0]:g} and {place[1]:g}:1"


def centre_of(place: Place) -> tuple[float, float]:
    return RATIOS.index(place[1]), OVERLAPS.index(place[0])


def _is_crowd(leaders: list[int]) -> bool:
    return len(leaders) > _MOST_MARKERS


def _markers(
    found: WinnerMap, position: int, name: str, leaders: Mapping[Place, list[int]]
) -> Trace:
    """One method's marker in every cell that it leads, alone or with others."""
    points: list[tuple[Any, Any, int]] = [(None, None, 13)]  # For the legend.
    for place, best in leaders.items():
        if position in best and not _is_crowd(best):
            (x, y), rows = centre_of(place), -(-len(best) // _IN_A_ROW)
            row, column = divmod(sorted(best).index(position), _IN_A_ROW)
            x += 0.22 * (column - (min(len(best) - row * _IN_A_ROW, _IN_A_ROW) - 1) / 2)
            y += 0.14 if len(best) == 1 else 0.38 * ((rows - 1) / 2 - row)
            points.append((x, y, 17 if len(best) == 1 else 10))
    xs, ys, sizes = map(list, zip(*points, strict=True))
    marker = method_marker(found.contenders[position], found.contenders, sizes) | {"opacity": 1}
    trace = {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "name": short(name, 60)}
    return trace | {"x": xs, "y": ys, "marker": marker}


def _cells(
    values: Mapping[Place, float], texts: Mapping[Place, str], found: WinnerMap, metric: str
) -> Trace:
    def grid(by_place: Mapping[Place, Any], missing: Any) -> list[list[Any]]:
        return [[by_place.get((y, x), missing) for x in RATIOS] for y in OVERLAPS]

    hover = {
        place: "<br>".join(
            [f"<b>{_name(place).capitalize()}</b>", f"{cell.bayes[metric].mean():.3f} Bayes rule"]
            + [f"{mean:.3f} {found.contenders[each].label}" for each, mean in cell.ranking(metric)]
        )
        for place, cell in found.cells.items()
    }
    return tiles(np.array(grid(values, np.nan)), GREY, grid(texts, "")) | {
        "hovertext": grid(hover, ""),
        "hovertemplate": "%{hovertext}<extra></extra>",
        "hoverlabel": {"align": "left"},
    }


def _figure(cells: Trace) -> Figure:
    def axis(title: str, ticks: list[str]) -> dict[str, Any]:
        marks = {
            "tickvals": list(range(len(ticks))),
            "ticktext": ticks,
            "showgrid": False,
            "ticks": "",
        }
        return titled_axis(title) | marks | {"range": [-0.5, len(ticks) - 0.5], "fixedrange": True}

    small = {"font": {"size": 13}, "margin": {"l": 40, "r": 0}, "yaxis": {"title": {"standoff": 0}}}
    layout = {
        "xaxis": axis("Majority rows per minority row", [f"{each:g}:1" for each in RATIOS]),
        "yaxis": axis("Overlap", [f"{each:g}" for each in OVERLAPS]),
        "margin": {"l": 72, "t": 4, "r": 2},
        "font": {"size": 17},
        "meta": on_phones(0.95, small),
    }
    return {"data": [cells], "layout": layout}
