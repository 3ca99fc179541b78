"""The Schemes page's figures: methods side by side, and one scheme with its flow chart."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overlapcore.arrays import Labels
from overlapcore.dashboard.core.fits.method_axes import Axes
from overlapcore.dashboard.core.fits.method_fits import PLAIN, SchemeRun
from overlapcore.dashboard.schemes.flow import FLOW_BOTTOM, flow_chart, rows_text
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import Metric
from overlapcore.models.rows import Rows
from overlapcore.models.schemes.submodel import SubModel
from overlapcore.plotting.marks import class_dots, row_dots
from overlapcore.plotting.panels import (
    Panel,
    class_keys,
    drawn_rows,
    grid_cells,
    maps,
    row_marks,
    score_key,
)
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.theme import (
    GREY,
    INK,
    OVERLAP,
    ClassStyle,
    Figure,
    Palette,
    Trace,
    legend_entry,
)
from overlapcore.text import counted

_OVERLAP_STYLE = ClassStyle(OVERLAP, "cross")
_OVERLAP_KEY = legend_entry(
    "overlap region", marker={"color": OVERLAP, "symbol": "square", "size": 14}
)
_REMOVED = {"symbol": "x-thin", "size": 8, "line": {"color": INK, "width": 1.5}}
_MADE: dict[str, Any] = {"symbol": "circle-open", "size": 7, "line": {"width": 1.5}}
_PLAIN_LINE = {"color": INK, "width": 1.5, "dash": "dot"}


@dataclass(frozen=True, eq=False)
class SchemePictures:
    """Draws a run, with either its test rows or its training rows."""

    axes: Axes
    testing: bool

    @property
    def run(self) -> SchemeRun:
        return self.axes.run

    @property
    def palette(self) -> Palette:
        return self.axes.palette

    def side_by_side(self, metric: Metric) -> Figure:
        run, panels = self.run, []
        keys = self._keys
        if self.axes.view.projected and run.schemes:
            rows = row_marks(self.axes.placed(PLAIN, self._rows), self.palette, notes=self._regions)
            panels.append(Panel("Overlap region", [*self.axes.background(), *rows]))
            keys.append(_OVERLAP_KEY)
        backgrounds, plain_line = self.axes.behind_methods(self.testing), []
        if self.axes.view.projected and not run.schemes:
            # A sampler or a threshold moves the line only a little, so it needs this beside it.
            plain_line = [backgrounds[PLAIN][-1] | {"line": _PLAIN_LINE}]
            keys.append(legend_entry("plain’s line", mode="lines", line=_PLAIN_LINE))
        for key, behind in backgrounds.items():
            title = f"{METHODS[key].label} <b>{metric.compute(run.outcomes[key]):.2f}</b>"
            panels.append(Panel(title, [*plain_line, *behind, *self._marks(key)]))
        if not self.testing and any(METHODS[key].is_sampler for key in run.models):
            keys.append(legend_entry("removed", marker=_REMOVED))
            keys.append(legend_entry("made", marker=_MADE | {"color": GREY, "size": 10}))
        keys.append(score_key(metric.label if self.testing else f"test {metric.label}"))
        count = len(panels)
        rows_of_panels = 1 if count < 3 else 2
        places = grid_cells(rows_of_panels, math.ceil(count / rows_of_panels), 0.93)
        # Only the schemes' own titles are short enough for three across a phone.
        across = 3 if count > 4 and len(run.schemes) == len(run.models) - 1 else min(count, 2)
        narrow = grid_cells(math.ceil(count / across), across, 0.92, 0.1)
        return maps(panels, places[:count], self.axes.frame, keys, narrow[:count])

    def taken_apart(self, key: str) -> Figure:
        """The flow chart, and under each of its boxes what that sub-model learnt or decided."""
        models = self.run.schemes[key].models_
        draw = self._decided if self.testing else self._learnt
        backgrounds = self.axes.behind_sub_models(key, self.testing)
        panels = [draw(key, *each) for each in zip(models, backgrounds, strict=True)]
        if key == "discarding":
            panels.append(self._discarded(key, models[0]))
        places = grid_cells(1, len(panels), top=FLOW_BOTTOM - 0.05)
        chart = flow_chart(self.run, key, [(left + right) / 2 for (left, right), _ in places])
        is_shaded = key == "discarding" and self.axes.view.projected
        is_a_target = key in ("merging", "hierarchical") and not self.testing
        keys = [*self._keys, _OVERLAP_KEY] if is_shaded or is_a_target else self._keys
        figure = maps(panels, places, self.axes.frame, keys)
        return {"data": figure["data"], "layout": chart.added_to(figure["layout"])}

    @property
    def _rows(self) -> Rows:
        return self.run.test if self.testing else self.run.train

    @property
    def _regions(self) -> Labels:
        return self.axes.region_names(self._rows)

    def _marks(self, method: str) -> list[Trace]:
        if self.testing:
            return self.axes.test_marks(method)
        rows = self.axes.placed(method, self.run.train)
        if METHODS[method].is_sampler:
            return self._resampled(method, rows)
        return row_marks(rows, self.palette, notes=self._regions)

    def _resampled(self, method: str, rows: Projection) -> list[Trace]:
        """The training rows, with a cross on those that the sampler removed, and those it made."""
        removed, made = self.run.resampling(method)
        shown = drawn_rows(rows.labels)
        kept, crossed = np.setdiff1d(shown, removed), np.intersect1d(shown, removed)
        label = METHODS[method].label
        traces = class_dots(rows[kept], self.palette, self._regions[kept], size=6, opacity=0.45)
        if len(made.y):
            # They are not in the table, nor in another sampler's panel, so their ids are their own.
            ids = -1 - list(METHODS).index(method) - len(METHODS) * np.arange(len(made.y))
            points = self.axes.points(method, made)
            new = replace(rows, points=points, labels=made.y, rows=ids, ids=ids)[drawn_rows(made.y)]
            notes = np.full(len(new.ids), f"Made by {label}")
            traces += class_dots(new, self.palette, notes, **_MADE)
        notes = self._regions[crossed] + f"<br>Removed by {label}"
        return [*traces, *class_dots(rows[crossed], self.palette, notes, **_REMOVED)]

    def _learnt(self, key: str, model: SubModel, behind: list[Trace]) -> Panel:
        """The sub-model's training rows, coloured by its targets, which may include the overlap."""
        styles = [*(self.palette[name] for name in self._classes), _OVERLAP_STYLE]
        style_of = dict(zip(model.names.tolist(), styles, strict=True))
        shown = drawn_rows(model.targets)
        rows, targets = model.rows[shown], model.targets[shown]
        placed, traces = self.axes.placed(key, self.run.train), list(behind)
        for name, _ in Counter(targets.tolist()).most_common():
            own = rows[targets == name]
            dots = row_dots(placed[own], style_of[name], name, size=6)
            traces.append(dots | {"hovertext": self._regions[own].tolist()})
        return Panel(rows_text(len(model.rows), "training row"), traces)

    def _decided(self, key: str, model: SubModel, behind: list[Trace]) -> Panel:
        rows = self.axes.test_marks(key, self.run.deciders[key] == model.name)
        return Panel(f"{model.name}’s test rows", [*behind, *rows])

    def _discarded(self, key: str, model: SubModel) -> Panel:
        gone = np.setdiff1d(np.arange(len(self.run.train)), model.rows)
        rows = row_marks(self.axes.placed(key, self.run.train)[gone], self.palette)
        return Panel(f"{rows_text(len(gone))} discarded", [*self.axes.background(), *rows])

    @property
    def _classes(self) -> list[str]:
        return self.run.detector.classes_.tolist()

    @property
    def _keys(self) -> list[Trace]:
        return class_keys(self._classes, self.palette, wrong=self.testing)


def error_bars(run: SchemeRun) -> Figure:
    """Each method's wrong test rows, inside the overlap and outside it."""
    inside = run.test_in_overlap
    wrong_inside, wrong_outside = zip(*map(run.errors, run.models), strict=True)
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": f"{side} the region ({counted(rows, 'test row')})",
            "x": wrong,
            "y": [METHODS[key].label for key in run.models],
            "marker": {"color": colour},
            "texttemplate": "%{x}",
            "textangle": 0,
            "textfont": {"size": 17},
            "hoverinfo": "skip",
        }
        for side, rows, wrong, colour in (
            ("inside", inside.sum(), wrong_inside, OVERLAP),
            ("outside", (~inside).sum(), wrong_outside, GREY),
        )
    ]
    layout = {
        "barmode": "stack",
        "xaxis": {"title": {"text": "Wrong test rows"}, "rangemode": "nonnegative"},
        "yaxis": {"autorange": "reversed", "ticksuffix": " "},
        "legend": {"traceorder": "normal"},
    }
    return {"data": bars, "layout": layout}
