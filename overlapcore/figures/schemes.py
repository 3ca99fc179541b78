"""The schemes side by side, one scheme taken apart, and where the errors fall."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.analysis.boundaries import trace_boundaries
from overlapcore.analysis.holdout import FlatHoldout
from overlapcore.analysis.regions import Regions, trace_regions
from overlapcore.analysis.surface import Floats
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import Metric
from overlapcore.experiments.schemes import SchemeRun
from overlapcore.figures import flow
from overlapcore.figures.marks import curve, dots, shade
from overlapcore.figures.panels import (
    Panel,
    cells,
    class_keys,
    drawn_rows,
    maps,
    region_marks,
    row_marks,
    score_key,
)
from overlapcore.figures.theme import (
    GREY,
    OVERLAP,
    ClassStyle,
    Figure,
    Palette,
    Trace,
    legend_entry,
    short,
)
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.submodel import SubModel

_OVERLAP_STYLE = ClassStyle(OVERLAP, "cross")
_OVERLAP_KEY = legend_entry("overlap", marker={"color": OVERLAP, "symbol": "square", "size": 14})


@dataclass(frozen=True, eq=False)
class SchemePictures:
    """Draws a run on two features, with either its test rows or its training rows."""

    run: SchemeRun
    holdout: FlatHoldout
    palette: Palette
    testing: bool

    def side_by_side(self, metric: Metric) -> Figure:
        panels = [Panel("The overlap", [*self._svdds(), *self._rows()])]
        for key, outcome in self.run.outcomes.items():
            regions = self._regions(self.run.models[key].predict)
            title = f"{METHODS[key].label} <b>{metric.compute(outcome):.2f}</b>"
            rows = self._rows(wrong=self.run.wrong(key))
            panels.append(Panel(title, [*region_marks(regions, self._colours), *rows]))
        keys = [*self._keys, _OVERLAP_KEY, score_key(metric.label)]
        return maps(panels, cells(2, 3), self.holdout.flat, keys)

    def taken_apart(self, key: str) -> Figure:
        """The flow chart, and under each of its boxes what that sub-model learnt or decided."""
        scheme = self.run.schemes[key]
        draw = partial(self._decided, key) if self.testing else self._learnt
        panels = [draw(model) for model in scheme.models_]
        if key == "discarding":
            panels.append(self._discarded(scheme))
        places = cells(1, len(panels), top=flow.FLOW_BOTTOM - 0.05)
        columns = [(left + right) / 2 for (left, right), _ in places]
        if key == "separating":
            chart = flow.fork(self.run.flow(key), columns)
        else:
            chart = flow.chain(self.run.flow(key), columns, _handed_on(scheme))
        shows_overlap = key == "discarding" or (key != "separating" and not self.testing)
        keys = [*self._keys, _OVERLAP_KEY] if shows_overlap else self._keys
        figure = maps(panels, places, self.holdout.flat, keys)
        return {"data": figure["data"], "layout": chart.added_to(figure["layout"])}

    def _learnt(self, model: SubModel) -> Panel:
        """The rows as the sub-model was told they are: the overlap may be a class to it."""
        styles = [*(self.palette[name] for name in self._colours), _OVERLAP_STYLE]
        style_of = dict(zip(model.names.tolist(), styles, strict=True))
        colours = {name: style.colour for name, style in style_of.items()}
        traces = region_marks(self._regions(model.predict), colours)
        shown = drawn_rows(model.targets)
        points, targets = self.holdout.train_points[model.rows[shown]], model.targets[shown]
        for name in pd.Series(targets).value_counts().index:
            traces.append(dots(points[targets == name], style_of[name], name, size=6))
        return Panel(f"<b>{len(model.rows):,}</b> training rows", traces)

    def _decided(self, key: str, model: SubModel) -> Panel:
        """Only the ground that the sub-model decides is shaded."""
        scheme, own = self.run.schemes[key], self.run.deciders[key] == model.name

        def answer(X: Floats) -> NDArray[np.str_]:
            return np.where(scheme.route(X) == model.name, model.predict(X), "")

        regions = region_marks(self._regions(answer), self._colours)
        return Panel(f"{model.name}’s test rows", [*regions, *self._rows(own, self.run.wrong(key))])

    def _discarded(self, scheme: Scheme) -> Panel:
        gone = np.setdiff1d(np.arange(len(self.holdout.train)), scheme.models_[0].rows)
        points, labels = self.holdout.train_points[gone], self.holdout.train_labels[gone]
        rows = row_marks(points, labels, self.palette)
        return Panel(f"<b>{len(gone):,}</b> rows discarded", [*self._svdds(), *rows])

    def _svdds(self) -> list[Trace]:
        found = trace_boundaries(self.run.detector, self.holdout.train_points, self.holdout.train)
        outlines = zip(found.outlines, self._colours.values(), strict=True)
        return [
            shade(found.overlap, OVERLAP, opacity=0.4),
            *(curve(outline, colour, width=2) for outline, colour in outlines),
        ]

    def _rows(
        self, own: NDArray[np.bool_] | slice = slice(None), wrong: NDArray[np.bool_] | None = None
    ) -> list[Trace]:
        holdout = self.holdout
        if not self.testing:
            return row_marks(holdout.train_points, holdout.train_labels, self.palette)
        ringed = None if wrong is None else wrong[own]
        return row_marks(holdout.test_points[own], holdout.test_labels[own], self.palette, ringed)

    def _regions(self, answer: Callable[[Floats], NDArray]) -> Regions:
        scale = self.holdout.scaler.transform
        return trace_regions(lambda points: answer(scale(points)), self.holdout.flat)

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
            "name": f"{side} the overlap ({rows:,} test rows)",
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
    """The answer with which each model of a chain passes a row to the next."""
    overlap = str(scheme.models_[0].names[-1])
    if hasattr(scheme, "first_class_"):
        return [f"{short(str(scheme.first_class_))}<br>or {overlap}", overlap]
    return [overlap] * (len(scheme.models_) - 1)
