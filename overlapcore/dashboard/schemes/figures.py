"""The Schemes page's figures: the schemes side by side, and one scheme with its flow chart."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.arrays import Floats, Labels
from overlapcore.dashboard.core.fits.holdout import ProjectedHoldout
from overlapcore.dashboard.core.fits.holdout_view import HoldoutView
from overlapcore.dashboard.schemes.fits import SchemeRun
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import Metric
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.submodel import SubModel
from overlapcore.plotting.marks import curve, row_dots, shade
from overlapcore.plotting.outlines import DecisionRegions, trace_boundaries, trace_regions
from overlapcore.plotting.panels import (
    Panel,
    class_keys,
    drawn_rows,
    grid_cells,
    maps,
    region_marks,
    row_marks,
    score_key,
)
from overlapcore.plotting.theme import (
    GREY,
    INK,
    OVERLAP,
    ClassStyle,
    Figure,
    Palette,
    Trace,
    legend_entry,
    on_phones,
    short,
    translucent,
)
from overlapcore.text import counted, plural

_BOX_HALF_HEIGHT = 0.04
_MODELS_WIDTH = 0.3
_SOURCE, _MODELS, _DECISIONS = 0.955, 0.79, 0.655
"""The heights of the chart's three rows, as shares of the figure's."""
FLOW_BOTTOM = 0.6
_SMALL = {"size": 15}
_NEUTRAL = translucent(GREY, 0.16)

_CHAINS = ("discarding", "merging", "hierarchical")
"""The schemes whose models are asked in turn. Any other is drawn as a fork."""

_OVERLAP_STYLE = ClassStyle(OVERLAP, "cross")
_OVERLAP_KEY = legend_entry("overlap", marker={"color": OVERLAP, "symbol": "square", "size": 14})


@dataclass
class FlowChart:
    """Boxes, arrows and words, on a pair of hidden axes that span the figure."""

    shapes: list[dict[str, Any]] = field(default_factory=list)
    annotations: list[dict[str, Any]] = field(default_factory=list)

    def box(self, x: float, y: float, width: float, text: str, fill: str = _NEUTRAL) -> None:
        across = {"xref": "x9", "x0": x - width / 2, "x1": x + width / 2}
        up = {"yref": "y9", "y0": y - _BOX_HALF_HEIGHT, "y1": y + _BOX_HALF_HEIGHT}
        line = {"color": INK, "width": 1.5}
        self.shapes.append({"type": "rect", "fillcolor": fill, "line": line, **across, **up})
        self.words(x, y, text)

    def words(self, x: float, y: float, text: str, **style: Any) -> None:
        place = {"xref": "x9", "yref": "y9", "x": x, "y": y}
        self.annotations.append(place | {"text": text, "showarrow": False, **style})

    def arrow(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        tail: dict[str, Any] = {"axref": "x9", "ayref": "y9", "ax": start[0], "ay": start[1]}
        self.words(*end, "", showarrow=True, arrowhead=2, arrowwidth=2, arrowcolor=INK, **tail)

    def added_to(self, layout: dict[str, Any]) -> dict[str, Any]:
        hidden = {"visible": False, "fixedrange": True}
        band, count = [FLOW_BOTTOM, 1], len(layout["annotations"]) + len(self.annotations)
        small = {"annotations": [{"font": {"size": 11}}] * count, "margin": {"l": 36, "b": 40}}
        return layout | {
            "xaxis9": hidden | {"domain": [0, 1], "range": [0, 1], "anchor": "y9"},
            "yaxis9": hidden | {"domain": band, "range": band, "anchor": "x9"},
            "shapes": self.shapes,
            "annotations": [*layout["annotations"], *self.annotations],
            "meta": {"aspect": 0.7} | on_phones(0.85, small),
        }


def chain_chart(
    flow: pd.DataFrame, columns: Sequence[float], handed_on: Sequence[str]
) -> FlowChart:
    """Every row goes to M1. Each model passes on the rows it predicts as its `handed_on` label."""
    chart, width = _models(flow, columns), _MODELS_WIDTH / len(columns)
    reaching = flow["decided"][::-1].cumsum()[::-1].tolist()
    chart.box(columns[0], _SOURCE, 0.28, _rows(reaching[0], "test row"))
    chart.arrow((columns[0], _SOURCE - _BOX_HALF_HEIGHT), (columns[0], _MODELS + _BOX_HALF_HEIGHT))
    for step, label in enumerate(handed_on):
        left, right = columns[step], columns[step + 1]
        chart.arrow((left + width / 2, _MODELS), (right - width / 2, _MODELS))
        chart.words((left + right) / 2, _MODELS, f"says “{label}”", yanchor="bottom", font=_SMALL)
        chart.words(
            (left + right) / 2, _MODELS, _rows(reaching[step + 1]), yanchor="top", yshift=-3
        )
    return chart


def fork_chart(flow: pd.DataFrame, columns: Sequence[float], *, by_svdds: bool) -> FlowChart:
    """The test rows, divided among the models that decide them. This is true of any scheme.

    With `by_svdds`, it also says how: M1 gets the rows in the overlap, and M2 the others.
    """
    chart = _models(flow, columns)
    source, branches = _rows(flow["decided"].sum(), "test row"), [""] * len(columns)
    if by_svdds:
        source, branches = f"{source}: in the overlap, by the SVDDs?", ["yes: ", "no: "]
    fill = translucent(OVERLAP, 0.25) if by_svdds else _NEUTRAL
    chart.box(0.5, _SOURCE, 0.78, source, fill)
    for x, branch, count in zip(columns, branches, flow["decided"], strict=True):
        chart.arrow((x, _SOURCE - _BOX_HALF_HEIGHT), (x, _MODELS + _BOX_HALF_HEIGHT))
        chart.words(x, (_SOURCE + _MODELS) / 2, branch + _rows(count), xanchor="left", xshift=8)
    return chart


def _models(flow: pd.DataFrame, columns: Sequence[float]) -> FlowChart:
    chart = FlowChart()
    for x, model in zip(columns, flow.itertuples(), strict=False):
        chart.box(x, _MODELS, _MODELS_WIDTH / len(columns), f"<b>{model.Index}</b>")
        chart.arrow((x, _MODELS - _BOX_HALF_HEIGHT), (x, _DECISIONS + 0.025))
        chart.words(x, _DECISIONS, f"decides <b>{model.decided:,}</b>, {model.wrong:,} wrong")
    return chart


def _rows(count: int, noun: str = "row") -> str:
    return f"<b>{count:,}</b> {plural(count, noun)}"


@dataclass(frozen=True, eq=False)
class SchemePictures:
    """Draws a run on two features, with either its test rows or its training rows."""

    run: SchemeRun
    view: HoldoutView
    palette: Palette
    testing: bool

    @property
    def holdout(self) -> ProjectedHoldout:
        return self.view.projected

    def side_by_side(self, metric: Metric) -> Figure:
        panels = [Panel("The overlap", [*self._svdds(), *self._rows()])]
        found = self._regions(self.run.predict_all)
        for (key, outcome), regions in zip(self.run.outcomes.items(), found, strict=True):
            title = f"{METHODS[key].label} <b>{metric.compute(outcome):.2f}</b>"
            rows = self._rows(key)
            panels.append(Panel(title, [*region_marks(regions, self._colours), *rows]))
        keys = [*self._keys, _OVERLAP_KEY, score_key(metric.label)]
        half = math.ceil(len(panels) / 2)
        places, narrow = grid_cells(2, half, 0.93), grid_cells(half, 2, 0.94, 0.08)
        projection, count = self.holdout.projection, len(panels)
        return maps(panels, places[:count], projection, keys, narrow[:count])

    def taken_apart(self, key: str) -> Figure:
        """The flow chart, and under each of its boxes what that sub-model learnt or decided."""
        scheme = self.run.schemes[key]
        found = self._regions(partial(self._by_sub_model, scheme))
        draw = partial(self._decided, key) if self.testing else self._learnt
        panels = [draw(*each) for each in zip(scheme.models_, found, strict=True)]
        if key == "discarding":
            panels.append(self._discarded(scheme))
        places = grid_cells(1, len(panels), top=FLOW_BOTTOM - 0.05)
        columns = [(left + right) / 2 for (left, right), _ in places]
        if key in _CHAINS:
            chart = chain_chart(self.run.flow(key), columns, _handed_on(scheme))
        else:
            chart = fork_chart(self.run.flow(key), columns, by_svdds=key == "separating")
        shows_overlap = key == "discarding" or (key != "separating" and not self.testing)
        keys = [*self._keys, _OVERLAP_KEY] if shows_overlap else self._keys
        figure = maps(panels, places, self.holdout.projection, keys)
        return {"data": figure["data"], "layout": chart.added_to(figure["layout"])}

    def _by_sub_model(self, scheme: Scheme, X: Floats) -> list[Labels]:
        """Each one's predictions. Under test rows, they are blank where another decides."""
        if not self.testing:
            return [model.predict(X) for model in scheme.models_]
        deciders = scheme.route(X)
        return [np.where(deciders == each.name, each.predict(X), "") for each in scheme.models_]

    def _learnt(self, model: SubModel, regions: DecisionRegions) -> Panel:
        """The sub-model's training rows, coloured by its targets, which may include the overlap."""
        styles = [*(self.palette[name] for name in self._colours), _OVERLAP_STYLE]
        style_of = dict(zip(model.names.tolist(), styles, strict=True))
        colours = {name: style.colour for name, style in style_of.items()}
        traces = region_marks(regions, colours)
        shown = drawn_rows(model.targets)
        rows, targets = self.holdout.projection[model.rows[shown]], model.targets[shown]
        for name, _ in Counter(targets.tolist()).most_common():
            traces.append(row_dots(rows[targets == name], style_of[name], name, size=6))
        return Panel(_rows(len(model.rows), "training row"), traces)

    def _decided(self, key: str, model: SubModel, regions: DecisionRegions) -> Panel:
        """The test rows that the sub-model decides."""
        rows = self._rows(key, self.run.deciders[key] == model.name)
        return Panel(f"{model.name}’s test rows", [*region_marks(regions, self._colours), *rows])

    def _discarded(self, scheme: Scheme) -> Panel:
        gone = np.setdiff1d(np.arange(len(self.holdout.train)), scheme.models_[0].rows)
        rows = row_marks(self.holdout.projection[gone], self.palette)
        return Panel(f"{_rows(len(gone))} discarded", [*self._svdds(), *rows])

    def _svdds(self) -> list[Trace]:
        found = trace_boundaries(self.run.detector, self.holdout.train_points, self.holdout.train)
        outlines = zip(found.outlines, self._colours.values(), strict=True)
        return [
            shade(found.overlap, OVERLAP, opacity=0.4),
            *(curve(outline, colour, width=2) for outline, colour in outlines),
        ]

    def _rows(self, method: str = "", own: NDArray[np.bool_] | None = None) -> list[Trace]:
        """The rows drawn. Test rows carry a method's answers, and may be only its `own`."""
        tested = self.holdout.tested
        if not (self.testing and method):
            return row_marks(tested if self.testing else self.holdout.projection, self.palette)
        own = np.ones(len(tested.rows), dtype=bool) if own is None else own
        answers, deciders = self.run.predicted[method], self.run.deciders.get(method)
        notes = self.view.row_notes(METHODS[method].label, answers, deciders)
        return row_marks(tested[own], self.palette, self.run.wrong(method)[own], notes[own])

    def _regions(self, predict: Callable[[Floats], list[Labels]]) -> list[DecisionRegions]:
        holdout = self.holdout
        return trace_regions(
            lambda points: predict(holdout.scaler.transform(points)), holdout.projection
        )

    @property
    def _colours(self) -> dict[str, str]:
        return {name: self.palette[name].colour for name in self.run.detector.classes_.tolist()}

    @property
    def _keys(self) -> list[Trace]:
        return class_keys(self._colours, self.palette, wrong=self.testing)


def error_bars(run: SchemeRun) -> Figure:
    """Each method's wrong test rows, inside the overlap and outside it."""
    errors, inside = run.errors(), run.test_in_overlap
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": f"{side} the overlap ({counted(rows, 'test row')})",
            "x": errors[side].tolist(),
            "y": [METHODS[key].label for key in errors.index],
            "marker": {"color": colour},
            "texttemplate": "%{x}",
            "textangle": 0,
            "textfont": {"size": 17},
            "hoverinfo": "skip",
        }
        for side, rows, colour in (
            ("inside", inside.sum(), OVERLAP),
            ("outside", (~inside).sum(), GREY),
        )
    ]
    layout = {
        "barmode": "stack",
        "xaxis": {"title": {"text": "Wrong test rows"}, "rangemode": "nonnegative"},
        "yaxis": {"autorange": "reversed", "ticksuffix": " "},
        "legend": {"traceorder": "normal"},
    }
    return {"data": bars, "layout": layout}


def _handed_on(scheme: Scheme) -> list[str]:
    """For each model of a chain, the predicted label that passes a row to the next."""
    overlap = str(scheme.models_[0].names[-1])
    if hasattr(scheme, "first_class_"):
        return [f"{short(str(scheme.first_class_))}<br>or {overlap}", overlap]
    return [overlap] * (len(scheme.models_) - 1)
