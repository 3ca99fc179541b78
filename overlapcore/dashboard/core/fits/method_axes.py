"""Where the Schemes page puts its rows, and what lies behind them: on two columns, or on scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from overlapcore.arrays import Floats, Labels, Mask
from overlapcore.dashboard.core.fits.holdout import ProjectedHoldout
from overlapcore.dashboard.core.fits.method_fits import PLAIN, SchemeRun
from overlapcore.experiments.methods import METHODS
from overlapcore.models.decision import class_scores
from overlapcore.models.rows import Rows, as_input
from overlapcore.plotting.marks import curve, shade
from overlapcore.plotting.outlines import trace_boundaries, trace_regions
from overlapcore.plotting.panels import region_marks
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.scores import ScoreScale, changes, halves, score_frame
from overlapcore.plotting.theme import GREY, OVERLAP, Palette, Trace

_FAR = 1e6
_SVDD_UNITS = 20
"""Brings SVDD scores to about the size of an SVM's."""


@dataclass(frozen=True, eq=False)
class ColumnAxes:
    """Two columns, with each model's decision regions."""

    run: SchemeRun
    palette: Palette
    holdout: ProjectedHoldout

    @property
    def frame(self) -> Projection:
        return self.holdout.projection

    def points(self, method: str, rows: Rows) -> Floats:
        return self.holdout.scaler.inverse_transform(rows.X)

    def side_by_side(self, testing: bool) -> dict[str, list[Trace]]:
        """What lies behind the rows of each method that has a panel."""
        colours = [self._colours] * len(self.run.models)
        return dict(zip(self.run.models, self._regions(self.run.predict_all, colours), strict=True))

    def sub_models(self, key: str, testing: bool) -> list[list[Trace]]:
        """Each one's answers. Under test rows, they are blank where another decides."""
        scheme = self.run.schemes[key]

        def predict(rows: Rows) -> list[Labels]:
            answers = {each.name: each.predict(rows.X) for each in scheme.models_}
            deciders = scheme.route(as_input(scheme, rows))
            return [
                np.where(deciders == name, said, "") if testing else said
                for name, said in answers.items()
            ]

        colours = *self._colours.values(), OVERLAP
        by_name = [dict(zip(each.names.tolist(), colours, strict=True)) for each in scheme.models_]
        return self._regions(predict, [self._colours] * len(by_name) if testing else by_name)

    def overlap(self) -> list[Trace]:
        found = trace_boundaries(self.run.detector, self.holdout.train_points, self.holdout.train)
        outlines = zip(found.outlines, self._colours.values(), strict=True)
        return [
            shade(found.overlap, OVERLAP, opacity=0.4),
            *(curve(outline, colour, width=2) for outline, colour in outlines),
        ]

    def _regions(
        self, predict: Callable[[Rows], list[Labels]], colours: list[dict[str, str]]
    ) -> list[list[Trace]]:
        scale = self.holdout.scaler.transform
        found = trace_regions(lambda points: predict(Rows(scale(points), shared=True)), self.frame)
        return [region_marks(*each) for each in zip(found, colours, strict=True)]

    @property
    def _colours(self) -> dict[str, str]:
        return {name: self.palette[name].colour for name in self.run.detector.classes_.tolist()}


@dataclass(frozen=True, eq=False)
class ScoreAxes:
    """Up is a method's score. Across is the plain learner's or, for one `scheme`, the SVDDs'.

    With two classes the score is the positive class's. With more it is that of the row's own class,
    so that above the line the method is right.
    """

    run: SchemeRun
    palette: Palette
    scheme: str | None = None

    @cached_property
    def frame(self) -> Projection:
        verb, *sides = (
            ("says", *self._two_classes) if self._two_classes else ("is", "wrong", "right")
        )
        if self.scheme is None:
            return score_frame((f"Plain {verb}", *sides), (f"The method {verb}", *sides))
        up = f"{METHODS[self.scheme].label} {verb}", *sides
        return score_frame(("In the overlap?", "no", "yes"), up)

    def points(self, method: str, rows: Rows) -> Floats:
        """Rows that a sampler made are on the training rows' scale."""
        known = rows if rows is self.run.test else self.run.train
        across = self._depth if self.scheme else partial(self._scores, PLAIN)
        return np.column_stack(
            [
                ScoreScale(scores(known)[0]).places(*scores(rows), seed=axis)
                for axis, scores in enumerate((across, partial(self._scores, method)))
            ]
        )

    def side_by_side(self, testing: bool) -> dict[str, list[Trace]]:
        """The plain learner is an axis, and so has no panel."""
        run, behind = self.run, {}
        for key in list(run.models)[1:]:
            before, after = (self._is_above(run.test, run.predicted[each]) for each in (PLAIN, key))
            counts = changes(before, after, run.wrong(PLAIN), run.wrong(key)) if testing else []
            behind[key] = [*self.overlap(), *counts]
        return behind

    def sub_models(self, key: str, testing: bool) -> list[list[Trace]]:
        return [self.overlap()] * len(self.run.schemes[key].models_)

    def overlap(self) -> list[Trace]:
        """The overlap is right of a line, so this is what lies behind any panel."""
        return halves([self.palette[name].colour for name in self._two_classes] or [GREY])

    @cached_property
    def _two_classes(self) -> tuple[str, ...]:
        """The positive class last; or none, if there are more."""
        classes, positive = self.run.detector.classes_.tolist(), self.run.holdout.positive
        return tuple(sorted(classes, key=positive.__eq__)) if len(classes) == 2 else ()

    def _scored_class(self, rows: Rows) -> Labels:
        return np.full(len(rows), self.run.holdout.positive) if self._two_classes else rows.y

    def _is_above(self, rows: Rows, said: Labels) -> Mask:
        return said == self._scored_class(rows)

    def _scores(self, method: str, rows: Rows) -> tuple[Floats, Mask]:
        """The scored class's lead over the best other, and whether the method answers it."""

        def compute() -> tuple[Floats, Mask]:
            model = self.run.models[method]
            own = self._scored_class(rows)[:, None] == model.classes_
            scores = class_scores(model, as_input(model, rows))
            best, rival = (np.where(each, scores, -_FAR).max(axis=1) for each in (own, ~own))
            above = self._is_above(rows, model.predict(as_input(model, rows)))
            return _from_threshold((best - rival) / 2, above), above

        return rows.once(("scores", method), compute)

    def _depth(self, rows: Rows) -> tuple[Floats, Mask]:
        """The second-highest SVDD score, which is at least zero in the overlap."""
        second = np.sort(rows.ask(self.run.detector, "scores"))[:, -2]
        return _SVDD_UNITS * second, second >= 0


def _from_threshold(scores: Floats, above: Mask) -> Floats:
    """Scores measured from where the answers change, for a method that moves its threshold."""
    low, high = scores[~above].max(initial=-np.inf), scores[above].min(initial=np.inf)
    return scores - np.clip(0, low, high) if low <= high else scores
