"""SCE-SVM one step at a time: its clusters, its subsets, its members and their vote."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from overlapcore.analysis.regions import Regions
from overlapcore.analysis.surface import Floats
from overlapcore.experiments.ensemble import PLAIN, SCE, WEIGHTED, EnsembleRun, Surfaces
from overlapcore.experiments.metrics import Metric
from overlapcore.figures.bars import Bars
from overlapcore.figures.marks import MOST_DRAWN_ROWS, curve, dots
from overlapcore.figures.panels import (
    RING,
    Panel,
    class_keys,
    drawn_rows,
    maps,
    region_marks,
    row_marks,
    score_key,
)
from overlapcore.figures.theme import (
    GREY,
    Figure,
    Palette,
    Trace,
    legend_entry,
    short,
    translucent,
)
from overlapcore.models.kernel import Rows

_LARGE = (0.0, 0.66), (0.0, 0.94)
# The same shape as the large map, which keeps their axis scales equal too.
_UPPER, _LOWER = ((0.698, 1.0), (0.51, 0.94)), ((0.698, 1.0), (0.0, 0.43))
_SHORT_NAMES = {SCE: SCE, PLAIN: "Plain SVM", WEIGHTED: "Weighted"}
_FAINT = translucent(GREY, 0.75)


@dataclass(frozen=True, eq=False)
class EnsemblePictures:
    """Draws a run on two features. Members count from 0 here, and from 1 in the pictures."""

    surfaces: Surfaces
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
        bars = Bars("Cluster sizes", "Clusters, by size", sizes, ",", m, f"m = {m:,}")
        title = f"<b>{len(sizes):,}</b> clusters of {short(run.majority)}"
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
        return maps(panels, [_LARGE, _UPPER, _LOWER], self.surfaces.holdout.flat, keys)

    def tested(self, model: str, threshold: float = 0.0, width: float = 2) -> list[Trace]:
        """A model's decision regions under the test rows."""
        holdout, outcome = self.surfaces.holdout, self.run.outcome(model, threshold)
        wrong = outcome.truth != outcome.predicted
        return [
            *self._regions(self.surfaces.of_models[model] - threshold, width),
            *row_marks(holdout.test_points, holdout.test_labels, self.palette, wrong),
        ]

    def keys(self, *, wrong: bool = False) -> list[Trace]:
        return class_keys((self.run.majority, self.run.minority), self.palette, wrong=wrong)

    def _regions(self, surface: Floats, width: float) -> list[Trace]:
        grid, positive = self.surfaces.grid, self.run.holdout.positive
        areas = {positive: grid.area(surface), self.run.other_than(positive): grid.area(-surface)}
        colours = {name: self.palette[name].colour for name in areas}
        return region_marks(Regions(areas, grid.outline(surface)), colours, width)

    def _with_bars(self, panel: Panel, key: Trace, bars: Bars, chosen: int | None = None) -> Figure:
        figure = maps([panel], [_LARGE], self.surfaces.holdout.flat, [*self.keys(), key])
        return bars.beside(figure, self.palette[self.run.majority].colour, chosen)

    def _dots(self, rows: Rows, name: str, **marker: Any) -> Trace:
        holdout = self.surfaces.holdout
        shown = rows[drawn_rows(holdout.train_labels[rows], MOST_DRAWN_ROWS)]
        return dots(holdout.train_points[shown], self.palette[name], name, **marker)

    def _member_boundaries(self) -> Trace:
        return curve(self.surfaces.member_outlines, _FAINT, width=1.5)


def _line_key(name: str) -> Trace:
    return legend_entry(name, mode="lines", line={"color": GREY})
