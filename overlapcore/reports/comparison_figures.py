"""Figures of a comparison. Colour and marker show the method, and line style its learner."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from html import unescape
from typing import Any

import numpy as np
from sklearn.isotonic import isotonic_regression

from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.levels import Level
from overlapcore.experiments.methods import METHODS, Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.standings import Standing
from overlapcore.plotting.theme import (
    COLOURS,
    GREY,
    INK,
    OVERLAP,
    Figure,
    Trace,
    on_phones,
    plain,
    short,
    translucent,
)

_BLUE, _ORANGE, _GREEN, _PINK, _SKY, _RED, _OLIVE = COLOURS
_FAMILY_COLOURS = {
    Family.SIMPLE: _BLUE,
    Family.SCHEME: OVERLAP,
    Family.SCE: _RED,
    Family.RIVAL: _OLIVE,
    Family.RESAMPLING: _SKY,
    Family.MODERN: _GREEN,
    Family.ABLATION: _PINK,
}
# There are more methods than safe colours, but no two have the same colour and marker.
_STYLES = {
    "plain": (GREY, "circle"),
    "class-weights": (_SKY, "square"),
    "tuned-threshold": (_BLUE, "pentagon"),
    "discarding": (_ORANGE, "triangle-down"),
    "merging": (_GREEN, "cross"),
    "hierarchical": (_PINK, "triangle-up"),
    "separating": (OVERLAP, "diamond"),
    "separating-tuned": (_BLUE, "diamond"),
    "sce-svm": (_RED, "star"),
    "cluster-centroids": (_OLIVE, "hexagram"),
    "adaboost": (_ORANGE, "square"),
    "smote": (_GREEN, "triangle-up"),
    "smoteboost": (_PINK, "pentagon"),
    "tomek": (_SKY, "triangle-down"),
    "enn": (_RED, "triangle-down"),
    "smote-enn": (_ORANGE, "hexagram"),
    "borderline-smote": (_BLUE, "triangle-up"),
    "adasyn": (_RED, "triangle-up"),
    "easy-ensemble": (_SKY, "cross"),
    "rusboost": (_RED, "pentagon"),
    "undersampling": (_OLIVE, "triangle-down"),
    "balanced-forest": (_GREEN, "hexagram"),
    "gradient-boosting": (_BLUE, "cross"),
    "reference": (_OLIVE, "star"),
    "separating-random": (_PINK, "diamond"),
    "sce-svm-random": (_ORANGE, "star"),
}
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_MOST_LABELS = 13
"""As many labels as fit beside a plot, one above another."""
_LONGEST_LABEL = 34
_FEW_LINES = 6
"""So few are set large, and need no legend by which to pick one out."""
_LEGEND_BESIDE = {"orientation": "v", "x": 1.02, "xanchor": "left", "y": 1, "yanchor": "top"}
# Long enough for a dash to show beside the marker.
_LONG_KEYS: dict[str, Any] = {"itemwidth": 60}

ByLevel = Mapping[Level, Sequence[Standing]]


def scores_figure(standings: ByLevel, metric: str, marked: Level | None = None) -> Figure:
    """Each method's mean and interval: ranked, or against imbalance with a band at `marked`."""
    scored = [(level, each) for level, own in standings.items() for each in own if each.scored]
    label = METRICS[metric].label
    if len(standings) == 1:
        names = {each.contender: each.contender.label for _, each in scored}
        return _dots([each for _, each in scored], names, f"{label}, with its 95% interval", ".3f")
    names = method_names(_in_listed_order(each.contender for _, each in scored))
    return _lines(scored, names, f"{label} (95% interval)", ".3f", marked)


def gain_figure(standings: ByLevel, metric: str, marked: Level | None = None) -> Figure:
    """Each tested method's paired difference from its baseline, at one level or across several."""
    score = METRICS[metric]
    tested = [
        (level, replace(each, mean=score.sign * gap.mean, low=low, high=high))
        for level, own in standings.items()
        for each in own
        if (gap := each.difference)
        for low, high in [sorted([score.sign * gap.low, score.sign * gap.high])]
    ]
    baselines = {each.contender: each.against for _, each in tested if each.against}
    names = method_names(_in_listed_order(baselines))
    first, *others = set(baselines.values())
    against = "its own plain learner" if others else plain(first.label)
    for each, baseline in baselines.items():
        learner = baseline.label.removeprefix(f"{METHODS['plain'].label} · ")
        if others and not each.label.endswith(learner):
            names[each] += f" vs {learner}"
    change = "{} minus that of" if score.lower_is_better else "Gain in {} over"
    title = f"{change.format(score.label)}<br>{against}"
    zero: dict[str, Any] = {"type": "line", "layer": "below", "line": {"color": INK, "width": 1.5}}
    if len(standings) == 1:
        ordered = sorted((each for _, each in tested), key=lambda each: -score.sign * each.mean)
        figure = _dots(ordered, names, title, "+.3f")
        zero |= {"x0": 0, "x1": 0, "y0": 0, "y1": 1, "yref": "paper"}
    else:
        figure = _lines(tested, names, title, "+.3f", marked, 0)
        zero |= {"y0": 0, "y1": 0, "x0": 0, "x1": 1, "xref": "paper"}
    figure["layout"].setdefault("shapes", []).append(zero)
    return figure


def method_names(contenders: Sequence[Contender]) -> dict[Contender, str]:
    """Labels without the learner, if the methods share one. A plain learner keeps its own, and
    so does a method that comes with several.
    """
    methods = {each: METHODS[each.key].label for each in contenders if each.key in METHODS}
    times = Counter(methods.values())
    wrapping = [
        each
        for each, method in methods.items()
        if each.key != "plain" and times[method] == 1 and each.label.startswith(f"{method} · ")
    ]
    shared = len({each.label.removeprefix(methods[each]) for each in wrapping}) == 1
    return {
        each: methods[each] if shared and each in wrapping else each.label for each in contenders
    }


def _in_listed_order(contenders: Iterable[Contender]) -> list[Contender]:
    """Not by score, so that the legend holds still. Users' own methods come first."""
    positions = {key: position for position, key in enumerate((None, *METHODS))}
    return sorted(set(contenders), key=lambda each: (positions.get(each.key, 0), each.label))


def _dots(
    scored: Sequence[Standing], names: Mapping[Contender, str], title: str, style: str
) -> Figure:
    contenders = [each.contender for each in scored]
    traces = [
        {
            "type": "scatter",
            "name": plain(names[each.contender]),
            "x": [each.mean],
            "y": [plain(names[each.contender])],
            "mode": "markers+text" if len(scored) <= 10 else "markers",
            "texttemplate": format(each.mean, style.replace(".", "z.")),
            # A difference's number keeps to its own side of the line at zero.
            "textposition": f"top {_side(each.mean) if '+' in style else 'center'}",
            "cliponaxis": False,
            "marker": method_marker(each.contender, contenders, 14),
            "error_x": _error_bars([each], contenders, thickness=3),
            "hovertemplate": f"%{{y}}: %{{x:{style}}}<extra></extra>",
        }
        for each in scored
    ]
    shown = [plain(names[each]) for each in contenders]
    in_two_lines = {"tickvals": shown, "ticktext": list(map(_two_lines, shown))}
    layout = {
        "xaxis": titled_axis(title),
        "yaxis": names_axis(shown),
        "showlegend": False,
        "margin": {"t": 8},
        "meta": {"aspect": 0.06 * (len(scored) + 2)}
        | on_phones(0.12 * (len(scored) + 2), {"font": {"size": 13}, "yaxis": in_two_lines}),
    }
    return {"data": traces, "layout": layout}


def _side(difference: float) -> str:
    return "left" if difference < 0 else "right"


def _two_lines(name: str) -> str:
    return name.replace(" vs ", "<br>vs ") if " vs " in name else name.replace(" · ", "<br>")


def _lines(
    points: Sequence[tuple[Level, Standing]],
    names: Mapping[Contender, str],
    title: str,
    style: str,
    marked: Level | None,
    *in_view: float,
) -> Figure:
    """A line for each method, labelled at its end. Points are nudged apart."""
    levels = sorted({level for level, _ in points}, key=lambda level: level.ratio)
    contenders, traces = list(names), []
    for position, contender in enumerate(contenders):
        own = {level: each for level, each in points if each.contender == contender}
        nudge = 0.3 * ((position + 0.5) / len(contenders) - 0.5)
        traces.append(
            method_line(contender, contenders, names[contender], style)
            | {
                "x": [levels.index(level) + nudge for level in own],
                "y": [each.mean for each in own.values()],
                "customdata": [level.ratio for level in own],
                "error_y": _error_bars(list(own.values()), contenders, thickness=1.5),
            }
        )
    ends = (value for _, each in points for value in (each.mean, each.low, each.high))
    values = [value for value in (*ends, *in_view) if not np.isnan(value)] or [0.0]
    room = max(0.04 * np.ptp(values), 0.005)
    limits, end = [float(min(values) - room), float(max(values) + room)], len(levels) - 0.55
    by_share = any(level.kept is not None for level in levels)
    across = titled_axis(
        "Share of the minority kept" if by_share else "Majority rows per minority row"
    )
    ticks = {"tickvals": list(range(len(levels))), "ticktext": [each.label for each in levels]}
    small = {"font": {"size": 12}, "margin": {"l": 40, "r": 4}, "yaxis": {"title": {"standoff": 0}}}
    layout: dict[str, Any] = {
        "xaxis": across | ticks | {"range": [-0.3, end], "showgrid": False},
        "yaxis": titled_axis(title) | {"range": limits},
        "legend": _LONG_KEYS | _LEGEND_BESIDE,
        "showlegend": True,
        "margin": {"t": 6},
        "meta": on_phones(0.9, small),
    }
    if 0 < len(traces) <= _MOST_LABELS:
        labels = _end_labels(traces, end, limits)
        longest = max(len(each["text"][1]) for each in labels)
        traces += labels
        size = 20 if (is_few := len(labels) <= _FEW_LINES) else 16
        layout |= {"legend": _LONG_KEYS, "showlegend": not is_few, "font": {"size": size}}
        layout["margin"] = {"t": 6, "r": 20 + 0.47 * size * longest}
        small["margin"] = {"l": 40, "r": 14 + 5.6 * longest}
    if marked in levels:
        at = levels.index(marked)
        band = {"type": "rect", "x0": at - 0.22, "x1": at + 0.22, "y0": 0, "y1": 1, "yref": "paper"}
        look = {"fillcolor": translucent(GREY, 0.13), "line": {"width": 0}, "layer": "below"}
        layout["shapes"] = [band | look]
    return {"data": traces, "layout": layout}


def _end_labels(lines: Sequence[Trace], x: float, limits: Sequence[float]) -> list[Trace]:
    """Each line's name, as near its last point as the others allow, with a thread to that point."""
    ordered = sorted(lines, key=lambda line: line["y"][-1])
    gap = (limits[1] - limits[0]) / (max(len(lines), 10) + 1)
    steps = gap * np.arange(len(ordered))
    heights = steps + isotonic_regression(
        np.array([line["y"][-1] for line in ordered]) - steps,
        y_min=limits[0] + gap / 2,
        y_max=limits[1] - gap / 2 - steps[-1],
    )
    return [
        {
            "type": "scatter",
            "mode": "lines+markers+text",
            "x": [line["x"][-1], x - 0.001],
            "y": [line["y"][-1], height],
            "text": ["", short(unescape(line["name"]), _LONGEST_LABEL)],
            "texttemplate": "%{text}",
            "textposition": "middle right",
            "cliponaxis": False,
            "line": {"color": line["line"]["color"], "width": 1, "dash": "dot"},
            "marker": line["marker"] | {"size": [0, 11], "opacity": 1},
            "name": line["name"],
            "legendgroup": line["legendgroup"],
            "showlegend": False,
            "hoverinfo": "skip",
        }
        for line, height in zip(ordered, heights.tolist(), strict=True)
    ]


def colour_of(method: str) -> str:
    """The colour of a built-in method, by its key."""
    return _STYLES[method][0]


def method_style(contender: Contender, contenders: Sequence[Contender] = ()) -> tuple[str, str]:
    """A method's colour and marker. Only users' own depend on the others: they take turns."""
    if contender.key is not None:
        family = _FAMILY_COLOURS.get(contender.definition.family, _BLUE)
        return _STYLES.get(contender.key, (family, "hexagon"))
    turn = [each for each in contenders if each.key is None].index(contender)
    return COLOURS[turn % len(COLOURS)], ("x", "hourglass", "bowtie")[turn % 3]


def method_marker(
    contender: Contender, contenders: Sequence[Contender], size: Any
) -> dict[str, Any]:
    """It is hollow for all learners but the main one."""
    colour, symbol = method_style(contender, contenders)
    outline = {"width": 0, "color": colour}
    if _learner_number(contender, contenders) > 0:
        symbol, outline["width"] = f"{symbol}-open", 2
    return {"color": colour, "symbol": symbol, "size": size, "line": outline}


def _learner_number(contender: Contender, contenders: Sequence[Contender]) -> int:
    """0 for the learner that most methods use, whatever their order."""
    uses = Counter(each.learner for each in contenders if each.base_learner)
    learners = sorted(uses, key=lambda name: (-uses[name], name != "svm", name))
    return learners.index(contender.learner) if contender.learner in uses else 0


def method_line(
    contender: Contender, contenders: Sequence[Contender], name: str, style: str = ".3f"
) -> Trace:
    dash = _DASHES[_learner_number(contender, contenders) % len(_DASHES)]
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": plain(name),
        "legendgroup": contender.label,
        "line": {"color": method_style(contender, contenders)[0], "dash": dash, "width": 3},
        "marker": method_marker(contender, contenders, 12),
        "hovertemplate": f"{plain(contender.label)}: %{{y:{style}}}<extra></extra>",
    }


def _error_bars(
    own: Sequence[Standing], contenders: Sequence[Contender], thickness: float
) -> dict[str, Any]:
    colour = translucent(method_style(own[0].contender, contenders)[0], 0.55)
    above, below = [each.high - each.mean for each in own], [each.mean - each.low for each in own]
    style = {"color": colour, "thickness": thickness, "width": 0}
    return {"type": "data", "array": above, "arrayminus": below} | style


def titled_axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title}}


def category_axis(title: str) -> dict[str, Any]:
    return titled_axis(title) | {"type": "category", "showgrid": False}


def names_axis(names: list[str]) -> dict[str, Any]:
    """Names down the side, the first at the top."""
    return {
        "type": "category",
        "categoryarray": names,
        "range": [len(names) - 0.5, -0.6],
        "dtick": 1,
    }
