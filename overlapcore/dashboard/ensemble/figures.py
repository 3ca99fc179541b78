"""The Ensemble page's figures: clusters, subsets, members and their vote."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.fits.pointing import answers
from overlapcore.dashboard.core.fits.threshold_view import MAP, MAP_ON_PHONES
from overlapcore.dashboard.ensemble.axes import FAINT, ColumnAxes, Map, ScoreAxes
from overlapcore.dashboard.ensemble.fits import PLAIN, SCE, WEIGHTED, EnsembleRun
from overlapcore.experiments.metrics import Metric
from overlapcore.plotting.marks import MOST_DRAWN_ROWS, coordinates, curve, row_dots, shade
from overlapcore.plotting.outlines import one_path
from overlapcore.plotting.panels import (
    RING,
    Panel,
    class_keys,
    drawn_rows,
    grid_cells,
    heading,
    maps,
    row_marks,
    score_key,
)
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.theme import (
    GREY,
    INK,
    Figure,
    Trace,
    legend_entry,
    short,
)
from overlapcore.reports.comparison_figures import colour_of
from overlapcore.text import plural

_MOST_LABELLED = 15
_MOST_WITH_GAPS = 80

_LARGE = (0.0, 0.66), (0.0, 0.92)
# The same shape as the large map, which keeps their axis scales equal too.
_UPPER, _LOWER = ((0.7, 1.0), (0.502, 0.92)), ((0.7, 1.0), (0.0, 0.418))
_VOTE_ON_PHONES = [
    ((0.0, 1.0), (0.368, 0.94)),
    ((0.0, 0.49), (0.0, 0.28)),
    ((0.51, 1.0), (0.0, 0.28)),
]


@dataclass(frozen=True, eq=False)
class Bars:
    """Bars numbered from 1, with a dashed line at a reference `level`."""

    title: str
    item: str
    values: NDArray
    number_format: str
    level: float
    level_name: str

    def beside(self, figure: Figure, colour: str, chosen: int | None) -> Figure:
        """Only the `chosen` bar, counted from 0, is coloured; with none chosen, all are.

        The bars are shapes on hidden axes from 0 to 1, so that the frame holds still in a drag.
        """
        count, longest = len(self.values), max(self.values.max(), self.level)
        lengths, middles = self.values / longest, (np.arange(count) + 0.5) / count
        half = (0.38 if count <= _MOST_WITH_GAPS else 0.5) / count
        bars = [
            np.array([[0, y - half], [x, y - half], [x, y + half], [0, y + half]])
            for x, y in zip(lengths.tolist(), middles.tolist(), strict=True)
        ]
        level = np.array([[self.level / longest, 0], [self.level / longest, 1]])
        traces = [
            shade(one_path(bars), colour if chosen is None else GREY, opacity=0.45),
            curve(level, INK, self.level_name, dash="dot"),
            self._labels(middles, chosen),
            self._targets(lengths, middles),
        ]
        if chosen is not None:
            # Among hundreds of bars, one is thinner than a pixel, so it gets an edge.
            edge = {"line": {"color": colour, "width": 2}}
            traces.insert(1, shade(bars[chosen], colour, opacity=0.6) | edge)
        hidden = {"fixedrange": True, "visible": False}
        layout = figure["layout"] | {
            "xaxis2": hidden | {"domain": [0.72, 1], "anchor": "y2", "range": [0, 1.03]},
            "yaxis2": hidden | {"domain": [0, 0.92], "anchor": "x2", "range": [1.03, -0.03]},
            "annotations": [*figure["layout"]["annotations"], heading(self.title, "x2", "y2")],
        }
        layout["meta"]["narrow"]["aspect"] = 0.75
        layout["meta"]["narrow"]["layout"]["annotations"] = [{"font": {"size": 15}}] * 2
        placed = [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in traces]
        return {"data": [*figure["data"], *placed], "layout": layout}

    def _labels(self, middles: Floats, chosen: int | None) -> Trace:
        """Of every bar or, if they are many, of the two ends and the chosen one."""
        count = len(middles)
        shown = list(range(count))
        if count > _MOST_LABELLED:
            clear = [
                end for end in (0, count - 1) if chosen is None or abs(end - chosen) > count / 12
            ]
            shown = clear + ([] if chosen is None else [chosen])
        return coordinates(np.column_stack([np.full(len(shown), 0.03), middles[shown]])) | {
            "mode": "text",
            "text": [f"{i + 1}: {self.values[i]:{self.number_format}}" for i in shown],
            "textposition": "middle right",
            "textfont": {"color": INK, "size": 15},
            "hoverinfo": "skip",
            "showlegend": False,
        }

    def _targets(self, lengths: Floats, middles: Floats) -> Trace:
        """Unseen points along each bar, to hover over and to click."""
        along = np.linspace(0.1, 0.9, 5) if len(lengths) <= _MOST_LABELLED else np.array([0.9])
        numbers = np.arange(1, len(lengths) + 1).repeat(len(along))
        points = np.column_stack([np.outer(lengths, along).ravel(), middles[numbers - 1]])
        return coordinates(points) | {
            "mode": "markers",
            "marker": {"color": GREY, "opacity": 0},
            "customdata": numbers,
            "hovertext": [
                f"{self.item} {n}: {self.values[n - 1]:{self.number_format}}"
                for n in numbers.tolist()
            ],
            "hoverinfo": "text",
            "showlegend": False,
        }


@dataclass(frozen=True, eq=False)
class EnsemblePictures:
    """Draws a run. Members count from 0 here, and from 1 in the pictures."""

    axes: ColumnAxes | ScoreAxes

    @property
    def run(self) -> EnsembleRun:
        return self.axes.run

    @property
    def on_columns(self) -> bool:
        return isinstance(self.axes, ColumnAxes)

    def clusters(self) -> Figure:
        run, committee, (rows, lines) = self.run, self.run.committee, self.axes.clusters()
        traces = [
            curve(lines, GREY, width=1.3),
            self._dots(rows[run.minority_rows], run.minority, opacity=0.3, size=7),
            self._dots(rows[committee.majority_rows_], run.majority, size=6),
        ]
        sizes, m = np.sort(np.bincount(committee.clusters_))[::-1], len(committee.weights_)
        bars = Bars("Cluster sizes", "Cluster", sizes, ",", m, "a row for each member")
        title = f"<b>{len(sizes):,}</b> {plural(len(sizes), 'cluster')} of {short(run.majority)}"
        key = _line_key("cluster border" if self.on_columns else "one cluster")
        return self._with_bars(Panel(title, traces), rows, [key], bars)

    def subset(self, member: int) -> Figure:
        run, (rows, lines) = self.run, self.axes.clusters()
        own, reused = run.committee.subsets_[member], run.reused_rows(member)
        left_out = np.setdiff1d(run.committee.majority_rows_, own)
        traces = [
            curve(lines, FAINT, width=1),
            self._dots(rows[left_out], run.majority, opacity=0.25, size=5),
            self._dots(rows[run.minority_rows], run.minority),
            self._dots(rows[np.setdiff1d(own, reused)], run.majority, size=9),
            self._dots(rows[reused], run.majority, **RING),
        ]
        ring = RING | {"color": self.axes.palette[run.majority].colour}
        keys, n = [legend_entry("dealt before", marker=ring)], len(run.minority_rows)
        bars = Bars("Subset sizes", "Member", run.subset_sizes, ",", n, "balanced")
        panel = Panel(f"Member {member + 1}’s subset", traces)
        return self._with_bars(panel, rows, keys, bars, member)

    def member(self, member: int) -> Figure:
        run, weights = self.run, self.run.committee.weights_
        rows, behind = self.axes.member(member)
        traces = [
            *behind,
            self._dots(rows[run.committee.subsets_[member]], run.majority),
            self._dots(rows[run.minority_rows], run.minority),
        ]
        panel = Panel(f"Member {member + 1}", traces)
        bars = Bars("Weights", "Member", weights, ".3g", 1 / len(weights), "equal")
        keys = [_line_key("other members")] if self.on_columns else []
        return self._with_bars(panel, rows, keys, bars, member)

    def vote(self, metric: Metric) -> Figure:
        """What the members add up to, beside single SVMs. On scores, the plain one is an axis."""
        panels = []
        for name in self.run.models if self.on_columns else (SCE, WEIGHTED):
            title = f"{name} <b>{metric.compute(self.run.outcome(name)):.2f}</b>"
            rows, traces = self._tested(name, with_members=name == SCE)
            panels.append(Panel(title, traces))
        keys = [*self._keys(wrong=True), score_key(metric.label)]
        if self.on_columns or self.run.committee.voting == "soft":
            keys.insert(-1, _line_key("members" if self.on_columns else "members’ range"))
        if self.on_columns:
            return maps(panels, [_LARGE, _UPPER, _LOWER], rows, keys, _VOTE_ON_PHONES)
        return maps(panels, grid_cells(1, 2, top=0.92), rows, keys, grid_cells(2, 1))

    def threshold_map(self, threshold: float) -> Figure:
        """SCE-SVM at a threshold, in the place that the threshold view leaves for it."""
        rows, traces = self._tested(SCE, threshold)
        return maps([Panel("", traces)], [MAP], rows, self._keys(wrong=True), [MAP_ON_PHONES])

    def _tested(self, model: str, threshold: float = 0.0, *, with_members: bool = False) -> Map:
        """A model's answers for the test rows."""
        positive, outcome = self.run.holdout.positive, self.run.outcome(model, threshold)
        said = np.where(outcome.predicted, positive, self.run.other_than(positive))
        rows, behind = self.axes.tested(model, threshold, with_members=with_members)
        wrong, notes = outcome.truth != outcome.predicted, answers(model, said)
        return rows, [*behind, *row_marks(rows, self.axes.palette, wrong, notes)]

    def _keys(self, *, wrong: bool = False) -> list[Trace]:
        return class_keys((self.run.majority, self.run.minority), self.axes.palette, wrong=wrong)

    def _with_bars(
        self,
        panel: Panel,
        frame: Projection,
        keys: list[Trace],
        bars: Bars,
        chosen: int | None = None,
    ) -> Figure:
        figure = maps([panel], [_LARGE], frame, [*self._keys(), *keys])
        return bars.beside(figure, self.axes.palette[self.run.majority].colour, chosen)

    def _dots(self, rows: Projection, name: str, **marker: Any) -> Trace:
        shown = rows[drawn_rows(rows.labels, MOST_DRAWN_ROWS)]
        return row_dots(shown, self.axes.palette[name], name, **marker)


def _line_key(name: str) -> Trace:
    return legend_entry(name, mode="lines", line={"color": GREY})


def rival_curves(run: EnsembleRun) -> list[Trace]:
    """The two single SVMs' precision by recall."""
    return [
        curve(run.ranked[name].precision_by_recall, colour_of(key), name, shape="vh", width=2)
        for name, key in ((PLAIN, "plain"), (WEIGHTED, "class-weights"))
    ]
