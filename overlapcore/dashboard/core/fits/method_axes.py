"""Where a run's rows go in a picture, and what lies behind them: on two columns, or on scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from overlapcore.arrays import Floats, Labels, Mask
from overlapcore.dashboard.core.fits.holdout import ProjectedHoldout
from overlapcore.dashboard.core.fits.holdout_view import HoldoutView
from overlapcore.dashboard.core.fits.method_fits import PLAIN, SchemeRun
from overlapcore.dashboard.core.fits.pointing import answers
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.models.decision import class_scores
from overlapcore.models.detector import OverlapDetector, regions_of
from overlapcore.models.rows import Rows, as_input
from overlapcore.plotting.marks import curve, shade
from overlapcore.plotting.outlines import Boundaries, trace_boundaries, trace_regions
from overlapcore.plotting.panels import region_marks, row_marks
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.scores import ScoreScale, changes, halves, score_frame
from overlapcore.plotting.theme import GREY, OVERLAP, Palette, Trace

_FAR = 1e6
_SMALL_PANELS = 3
"""So many panels are too small to show a finer grid."""
_SVDD_UNITS = 20
"""Brings SVDD scores to about the size of an SVM's."""
_REGIONS = np.array(["Inside no boundary", "Inside one boundary", "In the overlap region"], object)


@dataclass(frozen=True, eq=False)
class Axes(ABC):
    """The axes that all panels of a picture share."""

    run: SchemeRun
    view: HoldoutView
    palette: Palette
    alone: str | None
    """The method, if the picture is of one alone."""

    @staticmethod
    def of(run: SchemeRun, view: HoldoutView, palette: Palette, alone: str | None = None) -> "Axes":
        if view.projected:
            return ColumnAxes(run, view, palette, alone, view.projected)
        return ScoreAxes(run, view, palette, alone)

    @property
    @abstractmethod
    def frame(self) -> Projection: ...

    @abstractmethod
    def points(self, method: str, rows: Rows) -> Floats: ...

    @abstractmethod
    def background(self) -> list[Trace]:
        """What lies behind rows where no model's own regions are drawn."""

    @abstractmethod
    def behind_methods(self, testing: bool) -> dict[str, list[Trace]]:
        """For each method that has a panel."""

    @abstractmethod
    def behind_sub_models(self, key: str, testing: bool) -> list[list[Trace]]: ...

    def placed(self, method: str, rows: Rows) -> Projection:
        """The run's training or test rows, where this method's panel has them."""
        points = self.points(method, rows)
        return self.view.placed(points, self.frame, testing=rows is self.run.test)

    def region_names(self, rows: Rows) -> Labels:
        return rows.once("regions", lambda: _REGIONS[regions_of(self.run.membership(rows))])

    def test_marks(self, method: str, own: Mask | slice = slice(None)) -> list[Trace]:
        """Test rows with the method's answers, or only those of its `own` sub-model."""
        run, label = self.run, METHODS[method].label
        rows, wrong = self.placed(method, run.test)[own], run.wrong(method)[own]
        if self.view.draft:  # Hover text is half of a frame, and a draft is soon gone.
            return row_marks(rows, self.palette, wrong)
        who = np.char.add(f"{label}’s ", run.deciders[method]) if method in run.schemes else label
        notes = self.region_names(run.test) + "<br>" + answers(who, run.predicted[method])
        return row_marks(rows, self.palette, wrong, notes[own])


@dataclass(frozen=True, eq=False)
class ColumnAxes(Axes):
    """Two columns, with each model's decision regions."""

    holdout: ProjectedHoldout

    @property
    def frame(self) -> Projection:
        return self.holdout.projection

    def points(self, method: str, rows: Rows) -> Floats:
        return self.holdout.scaler.inverse_transform(rows.X)

    def behind_methods(self, testing: bool) -> dict[str, list[Trace]]:
        """A scheme alone has no panel of the overlap beside it, so its own shows that too."""
        keys = [self.alone] if self.alone else list(self.run.models)
        found = self._regions(partial(self.run.predict, keys), [self._colours] * len(keys))
        overlap = self.background() if self.alone in SCHEMES else []
        return {key: [*own, *overlap] for key, own in zip(keys, found, strict=True)}

    def behind_sub_models(self, key: str, testing: bool) -> list[list[Trace]]:
        """Each one's answers. Under test rows, they are blank where another decides."""
        scheme = self.run.schemes[key]

        def predict(rows: Rows) -> list[Labels]:
            said = {each.name: each.predict(rows.X) for each in scheme.models_}
            if not testing:
                return list(said.values())
            deciders = scheme.route(as_input(scheme, rows))
            return [np.where(deciders == name, own, "") for name, own in said.items()]

        colours = *self._colours.values(), OVERLAP
        by_name = [dict(zip(each.names.tolist(), colours, strict=True)) for each in scheme.models_]
        return self._regions(predict, [self._colours] * len(by_name) if testing else by_name)

    def background(self) -> list[Trace]:
        """The SVDDs' boundaries and their overlap."""
        found = _boundaries(self.view.data, self.holdout, self.run.detector)
        outlines = zip(found.outlines, self._colours.values(), strict=True)
        return [
            shade(found.overlap, OVERLAP, opacity=0.4),
            *(curve(outline, colour, width=2) for outline, colour in outlines),
        ]

    def _regions(
        self, predict: Callable[[Rows], list[Labels]], colours: list[dict[str, str]]
    ) -> list[list[Trace]]:
        scale = self.holdout.scaler.transform
        refinements = 1 if len(colours) >= _SMALL_PANELS else 2
        found = trace_regions(
            lambda points: predict(Rows(scale(points), shared=True)), self.frame, refinements
        )
        return [region_marks(*each) for each in zip(found, colours, strict=True)]

    @property
    def _colours(self) -> dict[str, str]:
        return {name: self.palette[name].colour for name in self.run.detector.classes_.tolist()}


@dataclass(frozen=True, eq=False)
class ScoreAxes(Axes):
    """Up is a method's score. Across is the plain learner's or, for one `alone`, the SVDDs'.

    With two classes the score is the positive class's. With more it is that of the row's own class,
    so that above the line the method is right.
    """

    @cached_property
    def frame(self) -> Projection:
        verb, *sides = (
            ("says", *self._two_classes) if self._two_classes else ("is", "wrong", "right")
        )
        if self.alone is None:
            return score_frame((f"Plain {verb}", *sides), (f"The method {verb}", *sides))
        up = f"{METHODS[self.alone].label} {verb}", *sides
        return score_frame(("In the overlap region?", "no", "yes"), up)

    def points(self, method: str, rows: Rows) -> Floats:
        """Rows that a sampler made are on the training rows' scale."""
        known = rows if rows is self.run.test else self.run.train
        across = self._depth if self.alone else partial(self._scores, PLAIN)
        return np.column_stack(
            [
                ScoreScale(scores(known)[0]).places(*scores(rows), seed=axis)
                for axis, scores in enumerate((across, partial(self._scores, method)))
            ]
        )

    def behind_methods(self, testing: bool) -> dict[str, list[Trace]]:
        """Side by side, the plain learner is an axis, and so has no panel."""
        if self.alone:
            return {self.alone: self.background()}
        run, behind = self.run, {}
        for key in list(run.models)[1:]:
            before, after = (self._is_above(run.test, run.predicted[each]) for each in (PLAIN, key))
            counts = changes(before, after, run.wrong(PLAIN), run.wrong(key)) if testing else []
            behind[key] = [*self.background(), *counts]
        return behind

    def behind_sub_models(self, key: str, testing: bool) -> list[list[Trace]]:
        return [self.background()] * len(self.run.schemes[key].models_)

    def background(self) -> list[Trace]:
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


@cached
def _boundaries(data: Dataset, holdout: ProjectedHoldout, detector: OverlapDetector) -> Boundaries:
    return trace_boundaries(detector, holdout.train_points, holdout.train, small=True)


def _from_threshold(scores: Floats, above: Mask) -> Floats:
    """Scores measured from where the answers change, for a method that moves its threshold."""
    low, high = scores[~above].max(initial=-np.inf), scores[above].min(initial=np.inf)
    return scores - np.clip(0, low, high) if low <= high else scores
