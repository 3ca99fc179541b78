"""The Ensemble page's figures: clusters, subsets, members, their vote, and the threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overlapcore.arrays import Floats, Indices
from overlapcore.dashboard.ensemble.fits import PLAIN, SCE, WEIGHTED, EnsembleRun, Surfaces
from overlapcore.experiments.figures import FAMILY_COLOURS
from overlapcore.experiments.methods import Family
from overlapcore.experiments.metrics import METRICS, Metric, Outcome
from overlapcore.plotting.marks import MOST_DRAWN_ROWS, curve, dots
from overlapcore.plotting.outlines import DecisionRegions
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
    COLOURS,
    GREY,
    INK,
    ClassStyle,
    Figure,
    Palette,
    Trace,
    legend_entry,
    short,
    translucent,
)
from overlapcore.text import plural

_MOST_LABELLED = 15
_MOST_WITH_GAPS = 80

_LARGE = (0.0, 0.66), (0.0, 0.94)
# The same shape as the large map, which keeps their axis scales equal too.
_UPPER, _LOWER = ((0.698, 1.0), (0.51, 0.94)), ((0.698, 1.0), (0.0, 0.43))
_SHORT_NAMES = {SCE: SCE, PLAIN: "Plain SVM", WEIGHTED: "Weighted"}
_FAINT = translucent(GREY, 0.75)

_MAP = (0.0, 0.42), (0.46, 0.94)
_MATRIX = (0.07, 0.42), (0.0, 0.27)
_CURVE = (0.56, 1.0), (0.0, 0.94)
_RIGHT, _WRONG = translucent(GREY, 0.15), translucent(COLOURS[3], 0.4)
_OURS = FAMILY_COLOURS[Family.SCE]
_LINES = {PLAIN: (GREY, 2, "dot"), WEIGHTED: (GREY, 2, "solid"), SCE: (_OURS, 4, "solid")}


@dataclass(frozen=True, eq=False)
class Bars:
    """Bars numbered from 1, with a dashed line at a reference `level`."""

    title: str
    item: str
    values: NDArray
    number_format: str
    level: float
    level_name: str

    def beside(self, figure: Figure, colour: str, chosen: int | None = None) -> Figure:
        """Only the `chosen` bar, counted from 0, is coloured; with none chosen, all are."""
        count = len(self.values)
        ends = np.array([[self.level, 0.5], [self.level, count + 0.5]])
        traces = [self._bars(colour, chosen), curve(ends, INK, self.level_name, dash="dot")]
        if chosen is not None and count > _MOST_LABELLED:
            # Among hundreds of bars, one is thinner than a pixel.
            tip = np.array([[self.values[chosen], chosen + 1]])
            marker = dots(tip, ClassStyle(colour, "circle"), "", **RING)
            traces.append(marker | {"showlegend": False, "cliponaxis": False})
        ticks = np.linspace(1, count, count if count <= _MOST_LABELLED else 2).round().tolist()
        axis = {"fixedrange": True, "tickfont": {"size": 14}}
        layout = figure["layout"] | {
            "xaxis2": axis | {"domain": [0.77, 1], "anchor": "y2", "nticks": 4, "tickangle": 0},
            "yaxis2": axis
            | {
                "domain": [0, 0.94],
                "anchor": "x2",
                "range": [count + 0.5, 0.5],
                "tickvals": ticks,
                "ticksuffix": " ",
                "title": {"text": self.item, "font": {"size": 15}, "standoff": 0},
                "showgrid": False,
            },
            "bargap": 0.25 if count <= _MOST_WITH_GAPS else 0,
            "annotations": [*figure["layout"]["annotations"], heading(self.title, "x2", "y2")],
        }
        placed = [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in traces]
        return {"data": [*figure["data"], *placed], "layout": layout}

    def _bars(self, colour: str, chosen: int | None) -> Trace:
        count, value = len(self.values), f"%{{x:{self.number_format}}}"
        others = translucent(GREY, 0.35 if count <= _MOST_LABELLED else 0.9)
        colours = [colour if chosen in (None, i) else others for i in range(count)]
        numbers = list(range(1, count + 1))
        return {
            "type": "bar",
            "orientation": "h",
            "x": self.values.tolist(),
            "y": numbers,
            "customdata": numbers,
            "marker": {"color": colours, "line": {"width": 0}},
            "texttemplate": f" {value}" if count <= _MOST_LABELLED else "",
            "insidetextanchor": "start",
            "textangle": 0,
            "hovertemplate": f"{value}<extra></extra>",
            "showlegend": False,
        }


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
        return maps(panels, [_LARGE, _UPPER, _LOWER], self.surfaces.holdout.projection, keys)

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
        return region_marks(DecisionRegions(areas, grid.outline(surface)), colours, width)

    def _with_bars(self, panel: Panel, key: Trace, bars: Bars, chosen: int | None = None) -> Figure:
        figure = maps([panel], [_LARGE], self.surfaces.holdout.projection, [*self.keys(), key])
        return bars.beside(figure, self.palette[self.run.majority].colour, chosen)

    def _dots(self, rows: Indices, name: str, **marker: Any) -> Trace:
        holdout = self.surfaces.holdout
        shown = rows[drawn_rows(holdout.train_labels[rows], MOST_DRAWN_ROWS)]
        return dots(holdout.train_points[shown], self.palette[name], name, **marker)

    def _member_boundaries(self) -> Trace:
        return curve(self.surfaces.member_outlines, _FAINT, width=1.5)


def _line_key(name: str) -> Trace:
    return legend_entry(name, mode="lines", line={"color": GREY})


def threshold_views(pictures: EnsemblePictures, threshold: float) -> Figure:
    run, outcome = pictures.run, pictures.run.outcome(SCE, threshold)
    panel = Panel("Test rows", pictures.tested(SCE, threshold))
    figure = maps([panel], [_MAP], pictures.surfaces.holdout.projection, pictures.keys(wrong=True))
    positive = run.holdout.positive
    names = [positive, run.other_than(positive)]
    layout = figure["layout"] | _matrix_axes(names) | _curve_axes()
    layout["annotations"] += [
        *_counts(outcome),
        heading(f"Precision and recall of {short(positive)}", "x3", "y3"),
    ]
    return {"data": [*figure["data"], _matrix(), *_curves(run, outcome)], "layout": layout}


def _matrix() -> Trace:
    return {
        "type": "heatmap",
        "z": [[0, 1], [1, 0]],
        "colorscale": [[0, _RIGHT], [1, _WRONG]],
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 3,
        "ygap": 3,
        "xaxis": "x2",
        "yaxis": "y2",
    }


def _counts(outcome: Outcome) -> list[dict[str, Any]]:
    """The positive class comes first, down and across."""
    counts = outcome.confusion[::-1, ::-1]
    meanings = np.array([["found", "missed"], [plural(counts[1, 0], "false alarm"), "cleared"]])
    return [
        {"xref": "x2", "yref": "y2", "x": column, "y": row, "showarrow": False}
        | {
            "font": {"size": 14},
            "text": f'<b style="font-size:22px">{count:,}</b><br>{meanings[row, column]}',
        }
        for (row, column), count in np.ndenumerate(counts)
    ]


def _matrix_axes(names: list[str]) -> dict[str, Any]:
    axis = {"tickvals": [0, 1], "fixedrange": True, "showgrid": False, "ticks": ""}
    across = {"domain": list(_MATRIX[0]), "anchor": "y2", "range": [-0.5, 1.5], "tickangle": 0}
    down = {"domain": list(_MATRIX[1]), "anchor": "x2", "range": [1.5, -0.5]}
    return {
        "xaxis2": axis | across | {"ticktext": [f"says {short(name, 10)}" for name in names]},
        "yaxis2": axis | down | {"ticktext": [f"is {short(name, 10)} " for name in names]},
    }


def _curves(run: EnsembleRun, chosen: Outcome) -> list[Trace]:
    traces = []
    for name, (colour, width, dash) in _LINES.items():
        precision, recall = run.outcome(name).precision_recall
        steps = np.column_stack([np.r_[0, recall], np.r_[precision[0], precision]])
        traces.append(curve(steps, colour, name, shape="vh", width=width, dash=dash))
    # With no positive prediction there is no precision, and so no point on the curve.
    place = [METRICS[key].compute(chosen) for key in ("recall", "precision")]
    point = np.array([place if chosen.predicted.any() else [np.nan, np.nan]])
    ring = {"size": 18, "line": {"color": INK, "width": 3}}
    traces.append(dots(point, ClassStyle(_OURS, "circle"), "this threshold", **ring))
    return [trace | {"xaxis": "x3", "yaxis": "y3", "legend": "legend2"} for trace in traces]


def _curve_axes() -> dict[str, Any]:
    def axis(title: str, domain: tuple[float, float], anchor: str) -> dict[str, Any]:
        return {
            "title": {"text": title, "standoff": 4},
            "domain": list(domain),
            "anchor": anchor,
            "range": [-0.04, 1.04],
            "tickvals": [0, 0.25, 0.5, 0.75, 1],
            "tickfont": {"size": 14},
        }

    corner = {"x": _CURVE[0][0] + 0.01, "y": 0.03, "xanchor": "left", "yanchor": "bottom"}
    return {
        "xaxis3": axis("Recall", _CURVE[0], "y3"),
        "yaxis3": axis("Precision", _CURVE[1], "x3"),
        "legend2": corner
        | {"traceorder": "reversed", "bgcolor": "rgba(0,0,0,0)", "font": {"size": 15}},
    }
