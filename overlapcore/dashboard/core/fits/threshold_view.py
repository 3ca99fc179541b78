"""From scores to a decision: the errors, precision, recall and cost at a threshold, and how far
the probabilities can be trusted. Compare and Ensemble both show it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from overlapcore.arrays import Floats, Mask
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.out_of_fold import OutOfFold
from overlapcore.plotting.marks import coordinates, curve, dots, shade
from overlapcore.plotting.panels import Cell, heading
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import COLOURS, GREY, INK, ClassStyle, Figure, Trace, on_phones
from overlapcore.text import counted, plural

ON_TRAINING = "at a threshold from training rows"

_MOST_CURVE_POINTS = 300
_BINS = 10
_FEWEST_IN_A_BIN = 25
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])

CHARTS = {
    "counts": "Counts",
    "precision": "Precision and recall",
    "cost": "Relative cost",
    "reliability": "Reliability",
}
_COST_TICKS = np.array([0, 0.5, 1, 3, 20])

MAP: Cell = (0.0, 0.5), (0.0, 0.93)
MAP_ON_PHONES: Cell = (0.0, 1.0), (0.56, 1.0)
_BESIDE_THE_MAP: Cell = (0.6, 1.0), (0.0, 0.93)
_UNDER_THE_MAP: Cell = (0.0, 1.0), (0.0, 0.32)
# Of all the charts together.
_PLACES = [
    ((0.0, 0.3), (0.0, 0.93)),
    ((0.39, 0.68), (0.0, 0.93)),
    ((0.77, 1.0), (0.62, 0.93)),
    ((0.77, 1.0), (0.0, 0.33)),
]
_PLACES_ON_PHONES = [
    (across, up) for up in ((0.65, 0.94), (0.0, 0.29)) for across in ((0.0, 0.42), (0.58, 1.0))
]


@dataclass(frozen=True, eq=False)
class Ranked:
    """Rows in falling order of the `values` that a threshold is set on."""

    truth: Mask
    values: Floats

    @cached_property
    def _sweep(self) -> tuple[Floats, Floats, Floats]:
        distinct, position, sizes = np.unique(-self.values, return_inverse=True, return_counts=True)
        found = np.bincount(position, self.truth)
        return distinct, np.r_[0, sizes.cumsum()], np.r_[0, found.cumsum()]

    def above(self, threshold: float) -> tuple[float, float]:
        """How many rows are flagged, and how many of those are positive."""
        distinct, flagged, found = self._sweep
        position = np.searchsorted(distinct, -threshold)
        return float(flagged[position]), float(found[position])

    @cached_property
    def steps(self) -> tuple[Floats, Floats]:
        """`above` at every threshold or, if there are many, at enough of them to draw."""
        _, flagged, found = self._sweep
        progress = flagged / flagged[-1] + found / max(found[-1], 1)
        wanted = np.linspace(0, progress[-1], _MOST_CURVE_POINTS)
        shown = np.unique(np.searchsorted(progress, wanted))
        return (flagged, found) if len(flagged) <= len(wanted) else (flagged[shown], found[shown])

    @cached_property
    def precision_by_recall(self) -> Floats:
        flagged, found = (each[1:] for each in self.steps)
        precision = found / flagged
        recall = found / max(found[-1], 1)
        return np.column_stack([np.r_[0, recall], np.r_[precision[0], precision]])


@dataclass(frozen=True, eq=False)
class ThresholdView:
    """One method's test rows.

    Attributes
    ----------
    ranked : Ranked
        The rows of `tested`, by their scores or by their probabilities.
    cost, budget : float or None
        A miss in false alarms, and the share of the rows that can be reviewed.
    own_rule : str
        How `tested.flagged` was decided without these rows, such as "at threshold 0".
    """

    tested: OutOfFold
    ranked: Ranked
    positive: str
    colour: str
    own_rule: str
    cost: float | None = None
    budget: float | None = None

    def scene(
        self,
        threshold: float,
        charts: Sequence[str] = tuple(CHARTS),
        beside: Figure | None = None,
        rivals: Sequence[Trace] = (),
        name: str = "",
    ) -> Scene:
        """All the charts, or one `beside` a map at `MAP`.

        `rivals` are other models' precision by recall, and `name` tells this one's from them.
        """
        flagged, found = self.ranked.above(threshold)
        precision = [*rivals, *self._precision(flagged, found, name)]
        panels = {
            "counts": ("Test rows", self._matrix(flagged, found), _hidden_axes()),
            "precision": ("Precision", precision, _axes("Recall")),
            "cost": (self._cost_title, self._costs(flagged, found), _cost_axes()),
            "reliability": ("Reliability", self._reliability, _axes("Probability")),
        }
        readouts = self._readouts(flagged, found)
        values = {each.label: each.value for each in readouts}
        caption = f"At a threshold of {threshold:.3g}, no row is flagged as “{self.positive}”"
        if flagged:
            caption = (
                f"At a threshold of {threshold:.3g}, recall of “{self.positive}” is "
                f"{values['Recall']} and precision is {values['Precision']}"
            )
        caption += f", for a total cost of {values['Total cost']}." if self.cost else "."
        note = (
            f"It finds {self._count(found)} of "
            f"{counted(round(self._positives / self.tested.repeats), 'test row')}, and wrongly "
            f"flags {self._count(flagged - found)}. "
        ) + (
            f"These scores are {self.own_rule}. One picked on the test rows flatters."
            if (flagged, found) == self._by_own_rule
            else f"A threshold picked on these rows flatters: report the scores {self.own_rule}."
        )
        if "reliability" in charts:
            readouts.append(self._brier)
        figure = _figure([panels[name] for name in charts], beside)
        return Scene(figure, caption, readouts, note=note)

    @cached_property
    def _positives(self) -> int:
        return int(self.tested.truth.sum())

    @cached_property
    def _by_own_rule(self) -> tuple[float, float]:
        """How many rows it flags, and how many of those are positive."""
        return self.tested.flagged.sum(), (self.tested.flagged & self.tested.truth).sum()

    @property
    def _cost_title(self) -> str:
        return "Relative cost" if self.cost else "Relative errors"

    def _count(self, rows: float) -> str:
        """In one pass through the data."""
        return f"{round(rows / self.tested.repeats, 1):,.10g}"

    def _cost_of(self, flagged: Any, found: Any) -> Any:
        return (self.cost or 1) * (self._positives - found) + flagged - found

    def _readouts(self, flagged: float, found: float) -> list[Readout]:
        rows, both = len(self.tested.truth), ((flagged, found), self._by_own_rule)

        def readout(label: str, values: list[str], help: str) -> Readout:
            detail = "" if both[0] == both[1] else f"{values[1]} {self.own_rule}"
            return Readout(label, values[0], detail, help)

        def share(key: str, parts: list[tuple[float, float]]) -> Readout:
            values = [f"{part / whole:.2f}" if whole else "–" for part, whole in parts]
            return readout(METRICS[key].label, values, METRICS[key].help)

        price = f"A miss counts as {self.cost or 1:g}, and a false alarm as 1."
        costs = [self._count(self._cost_of(*each)) for each in both]
        shown = [
            share("recall", [(hits, self._positives) for _, hits in both]),
            share("precision", [(hits, called) for called, hits in both]),
        ]
        shown.insert(
            0 if self.cost else 2, readout("Total cost" if self.cost else "Errors", costs, price)
        )
        if self.budget:
            label = f"Flagged, of {self._count(round(self.budget * rows))} allowed"
            shown.append(readout(label, [self._count(called) for called, _ in both], ""))
        return shown

    @cached_property
    def _brier(self) -> Readout:
        brier = np.mean((self.tested.probability - self.tested.truth) ** 2)
        calibrated = f"Probabilities are calibrated on {self.tested.calibrated_on}."
        return Readout("Brier score", f"{brier:.3f}", calibrated, METRICS["brier"].help)

    def _matrix(self, flagged: float, found: float) -> list[Trace]:
        """The positive class's rows are above, and the flagged ones on the left."""
        missed, alarms = self._positives - found, flagged - found
        cells = {
            "found": (found, 0, 1),
            "missed": (missed, 1, 1),
            plural(round(alarms), "alarm"): (alarms, 0, 0),
            "cleared": (len(self.tested.truth) - flagged - missed, 1, 0),
        }
        corners = np.array([place for _, *place in cells.values()])
        tiles = [
            shade(corner + 0.02 + 0.96 * _SQUARE, colour, opacity=opacity)
            for corner in corners
            for colour, opacity in [(GREY, 0.15) if corner[0] != corner[1] else (COLOURS[3], 0.4)]
        ]
        counts = [f"<b>{self._count(count)}</b>" for count, *_ in cells.values()]
        return [
            *tiles,
            _words(corners + np.array([0.5, 0.62]), counts, 21) | {"meta": "counts"},
            _words(corners + np.array([0.5, 0.26]), list(cells), 14),
        ]

    def _precision(self, flagged: float, found: float, name: str) -> list[Trace]:
        line = curve(self.ranked.precision_by_recall, self.colour, name, shape="vh")
        # With no row flagged there is no precision, and so no point on the curve.
        place = [found / max(self._positives, 1), found / flagged if flagged else np.nan]
        return [line, self._marker(place, "this threshold")]

    def _costs(self, flagged: float, found: float) -> list[Trace]:
        """As a share of what flagging no row or every row costs, whichever is less."""
        rows, steps = len(self.tested.truth), self.ranked.steps
        trivial = max(min(self._cost_of(0, 0), self._cost_of(rows, self._positives)), 1)
        line = np.column_stack([steps[0] / rows, _bounded(self._cost_of(*steps) / trivial)])
        place = [flagged / rows, _bounded(self._cost_of(flagged, found) / trivial)]
        level = curve(np.array([[0, _bounded(1)], [1, _bounded(1)]]), GREY, width=1.5, dash="dot")
        traces = [level, curve(line, self.colour), self._marker(place)]
        if self.budget:
            limit = np.array([[self.budget, 0], [self.budget, 1]])
            traces.append(curve(limit, INK, "budget", width=2, dash="dash"))
        return traces

    @cached_property
    def _reliability(self) -> list[Trace]:
        """Tenths of probability, each joined to the next until it has enough rows."""
        probability, truth = self.tested.probability, self.tested.truth
        tenths = np.minimum((probability * _BINS).astype(int), _BINS - 1)
        totals = [np.bincount(tenths, each, _BINS) for each in (None, probability, truth)]
        enough, bins = _FEWEST_IN_A_BIN * self.tested.repeats, [np.zeros(3)]
        for tenth in np.column_stack(totals):
            bins += [tenth] if bins[-1][0] >= enough else [bins.pop() + tenth]
        if len(bins) > 1 and bins[-1][0] < enough:
            bins[-2:] = [bins[-2] + bins[-1]]
        sizes, said, seen = np.transpose(bins)
        points = np.column_stack([said / sizes, seen / sizes])
        notes = [
            f"{self._count(n)} rows: {y:.0%} positive"
            for n, y in zip(sizes, points[:, 1], strict=True)
        ]
        line = curve(points, self.colour, width=2) | {
            "mode": "lines+markers",
            "meta": "reliability",
        }
        look = {
            "marker": {"color": self.colour, "size": 8},
            "hovertext": notes,
            "hoverinfo": "text",
        }
        return [curve(np.array([[0, 0], [1, 1]]), GREY, width=1.5, dash="dot"), line | look]

    def _marker(self, place: list[float], name: str = "") -> Trace:
        ring = {"size": 14, "line": {"color": INK, "width": 2.5}}
        marker = dots(np.array([place]), ClassStyle(self.colour, "circle"), name, **ring)
        return marker | {"showlegend": bool(name), "hoverinfo": "skip", "cliponaxis": False}


def _words(places: Floats, texts: list[str], size: int) -> Trace:
    look = {"mode": "text", "textfont": {"size": size, "color": INK}, "hoverinfo": "skip"}
    return coordinates(places) | look | {"text": texts, "showlegend": False}


def _hidden_axes() -> tuple[dict[str, Any], dict[str, Any]]:
    return {"range": [0, 2], "visible": False}, {"range": [0, 2], "visible": False}


def _axes(across: str) -> tuple[dict[str, Any], dict[str, Any]]:
    ticks = {"tickvals": [0, 0.5, 1], "tickfont": {"size": 14}}
    title = {"title": {"text": across, "standoff": 0, "font": {"size": 15}}}
    return ticks | title | {"range": [-0.04, 1.04]}, ticks | {"range": [-0.04, 1.04]}


def _bounded(cost: Any) -> Any:
    """A relative cost has no limit. This brings it under 1, so that the axis can hold still."""
    return cost / (1 + cost)


def _cost_axes() -> tuple[dict[str, Any], dict[str, Any]]:
    across, up = _axes("Share flagged")
    labels = [f"{tick:g}" for tick in _COST_TICKS]
    return across, up | {"tickvals": _bounded(_COST_TICKS).tolist(), "ticktext": labels}


def _figure(panels: list[tuple[str, list[Trace], Any]], beside: Figure | None) -> Figure:
    """The panels, on axes that no threshold moves. The map, if there is one, is the first."""
    places, narrow_places = _PLACES, _PLACES_ON_PHONES
    data: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    narrow: dict[str, Any] = {}
    if beside:
        data, layout = list(beside["data"]), dict(beside["layout"])
        narrow = dict(layout["meta"]["narrow"]["layout"])
        places, narrow_places = [_BESIDE_THE_MAP], [_UNDER_THE_MAP]
    for position, (title, traces, (across, up)) in enumerate(panels):
        number = position + 1 + bool(beside)
        x, y = (f"{axis}{number}" if number > 1 else axis for axis in "xy")
        data += [trace | {"xaxis": x, "yaxis": y} for trace in traces]
        sides = zip(
            (x, y), (y, x), (across, up), places[position], narrow_places[position], strict=True
        )
        for own, anchor, axis, domain, narrow_domain in sides:
            name = f"{own[0]}axis{own[1:]}"
            layout[name] = axis | {"domain": list(domain), "anchor": anchor, "fixedrange": True}
            narrow[name] = {"domain": list(narrow_domain)}
        layout["annotations"] = [
            *layout["annotations"],
            heading(title, x, y) | {"font": {"size": 16}},
        ]
    narrow |= {"margin": {"l": 40 if beside else 28, "b": 40}}
    frame = {"showlegend": True, "legend": {"itemclick": False}}
    margin = {"l": 48 if beside else 4, "r": 8, "t": 4, "b": 44}
    meta = {"aspect": 0.55} | on_phones(1.3 if beside else 1.05, narrow)
    return {"data": data, "layout": layout | frame | {"margin": margin, "meta": meta}}
