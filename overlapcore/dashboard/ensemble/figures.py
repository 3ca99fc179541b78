"""The Ensemble page's figures: clusters, subsets, members and their vote."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overlapcore.arrays import Floats, Indices
from overlapcore.dashboard.core.fits.holdout_view import HoldoutView
from overlapcore.dashboard.core.fits.threshold_view import MAP, MAP_ON_PHONES
from overlapcore.dashboard.ensemble.fits import PLAIN, SCE, WEIGHTED, EnsembleRun, Surfaces
from overlapcore.experiments.metrics import Metric
from overlapcore.plotting.marks import MOST_DRAWN_ROWS, coordinates, curve, row_dots, shade
from overlapcore.plotting.outlines import one_path
from overlapcore.plotting.panels import (
    RING,
    Panel,
    class_keys,
    drawn_rows,
    heading,
    maps,
    region_marks,
    row_marks,
    score_key,
)
from overlapcore.plotting.theme import (
    GREY,
    INK,
    Figure,
    Palette,
    Trace,
    legend_entry,
    short,
    translucent,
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
_TIE = 1e-13
_SHORT_NAMES = {SCE: SCE, PLAIN: "Plain SVM", WEIGHTED: "Weighted"}
_FAINT = translucent(GREY, 0.75)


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
    """Draws a run on two features. Members count from 0 here, and from 1 in the pictures."""

    surfaces: Surfaces
    view: HoldoutView
    palette: Palette

    @property
    def run(self) -> EnsembleRun:
        return self.surfaces.run

    def clusters(self) -> Figure:
        run, committee = self.run, self.run.committee
        traces = [
            curve(self.surfaces.cluster_cells, GREY, width=1.3),
            self._dots(run.minority_rows, run.minority, opacity=0.3, size=7),
            self._dots(committee.majority_rows_, run.majority, size=6),
        ]
        sizes, m = np.sort(np.bincount(committee.clusters_))[::-1], len(committee.weights_)
        bars = Bars("Cluster sizes", "Cluster", sizes, ",", m, f"m = {m:,}")
        title = f"<b>{len(sizes):,}</b> {plural(len(sizes), 'cluster')} of {short(run.majority)}"
        return self._with_bars(Panel(title, traces), _line_key("cluster border"), bars)

    def subset(self, member: int) -> Figure:
        run = self.run
        own, reused = run.committee.subsets_[member], run.reused_rows(member)
        left_out = np.setdiff1d(run.committee.majority_rows_, own)
        traces = [
            curve(self.surfaces.cluster_cells, _FAINT, width=1),
            self._dots(left_out, run.majority, opacity=0.25, size=5),
            self._dots(run.minority_rows, run.minority),
            self._dots(np.setdiff1d(own, reused), run.majority, size=9),
            self._dots(reused, run.majority, **RING),
        ]
        ring = RING | {"color": self.palette[run.majority].colour}
        key = legend_entry("dealt before", marker=ring)
        n = len(run.minority_rows)
        bars = Bars("Subset sizes", "Member", run.subset_sizes, ",", n, "balanced")
        return self._with_bars(Panel(f"Subset <b>{member + 1}</b>", traces), key, bars, member)

    def member(self, member: int) -> Figure:
        run, weights = self.run, self.run.committee.weights_
        traces = [
            self._member_boundaries(),
            *self._regions(self.surfaces.of_member(member), width=4),
            self._dots(run.committee.subsets_[member], run.majority),
            self._dots(run.minority_rows, run.minority),
        ]
        panel = Panel(f"Member <b>{member + 1}</b>", traces)
        bars = Bars("Weights", "Member", weights, ".3g", 1 / len(weights), "equal")
        return self._with_bars(panel, _line_key("other members"), bars, member)

    def vote(self, metric: Metric) -> Figure:
        """The boundary that the members add up to, beside those of two single SVMs."""
        panels = []
        for name, outcome in self.run.outcomes.items():
            title = f"{_SHORT_NAMES[name]} <b>{metric.compute(outcome):.2f}</b>"
            members = [self._member_boundaries()] if name == SCE else []
            panels.append(Panel(title, [*members, *self.tested(name, width=4 if members else 2)]))
        keys = [*self.keys(wrong=True), _line_key("members"), score_key(metric.label)]
        projection = self.surfaces.holdout.projection
        return maps(panels, [_LARGE, _UPPER, _LOWER], projection, keys, _VOTE_ON_PHONES)

    def tested(self, model: str, threshold: float = 0.0, width: float = 2) -> list[Trace]:
        """A model's decision regions under the test rows."""
        holdout, outcome = self.surfaces.holdout, self.run.outcome(model, threshold)
        wrong = outcome.truth != outcome.predicted
        answers = np.where(
            outcome.predicted, holdout.positive, self.run.other_than(holdout.positive)
        )
        return [
            # A score at the threshold is negative, and hard votes have whole areas of one score.
            *self._regions(self.surfaces.of_models[model] - threshold - _TIE, width),
            *row_marks(holdout.tested, self.palette, wrong, self.view.row_notes(model, answers)),
        ]

    def keys(self, *, wrong: bool = False) -> list[Trace]:
        return class_keys((self.run.majority, self.run.minority), self.palette, wrong=wrong)

    def _regions(self, surface: Floats, width: float) -> list[Trace]:
        grid, positive = self.surfaces.grid, self.run.holdout.positive
        regions = grid.divide(surface, positive, self.run.other_than(positive))
        colours = {name: self.palette[name].colour for name in regions.areas}
        return region_marks(regions, colours, width)

    def _with_bars(self, panel: Panel, key: Trace, bars: Bars, chosen: int | None = None) -> Figure:
        figure = maps([panel], [_LARGE], self.surfaces.holdout.projection, [*self.keys(), key])
        return bars.beside(figure, self.palette[self.run.majority].colour, chosen)

    def _dots(self, rows: Indices, name: str, **marker: Any) -> Trace:
        holdout = self.surfaces.holdout
        shown = rows[drawn_rows(holdout.train_labels[rows], MOST_DRAWN_ROWS)]
        return row_dots(holdout.projection[shown], self.palette[name], name, **marker)

    def _member_boundaries(self) -> Trace:
        return curve(self.surfaces.member_outlines, _FAINT, width=1.5)


def _line_key(name: str) -> Trace:
    return legend_entry(name, mode="lines", line={"color": GREY})


def threshold_map(pictures: EnsemblePictures, threshold: float) -> Figure:
    """SCE-SVM's regions at a threshold, in the place that the threshold view leaves for them."""
    panel, keys = Panel("", pictures.tested(SCE, threshold)), pictures.keys(wrong=True)
    return maps([panel], [MAP], pictures.surfaces.holdout.projection, keys, [MAP_ON_PHONES])


def rival_curves(run: EnsembleRun) -> list[Trace]:
    """The two single SVMs' precision by recall."""
    return [
        curve(run.ranked[name].precision_by_recall, colour_of(key), name, shape="vh", width=2)
        for name, key in ((PLAIN, "plain"), (WEIGHTED, "class-weights"))
    ]
