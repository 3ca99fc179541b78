"""Where the Ensemble page puts its rows, and what lies behind them: on columns, or on scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial import Voronoi
from sklearn.svm import SVC

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.fits.fitted_overlap import project
from overlapcore.dashboard.core.fits.holdout import ProjectedHoldout
from overlapcore.dashboard.core.fits.holdout_view import HoldoutView
from overlapcore.dashboard.ensemble.fits import DIGITS, PLAIN, SCE, WEIGHTED, EnsembleRun
from overlapcore.models.kernel import rbf_grid_sums
from overlapcore.plotting.marks import curve
from overlapcore.plotting.outlines import Grid, coarse
from overlapcore.plotting.panels import drawn_rows, region_marks
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.scores import ScoreScale, changes, halves, score_frame
from overlapcore.plotting.theme import GREY, Palette, Trace, translucent

MOST_OUTLINES = 25
FAINT = translucent(GREY, 0.75)
_GRID_LINES = 101
_TIE = 1e-13

Map = tuple[Projection, list[Trace]]
"""Rows on a panel's axes, and what is drawn behind them."""


@dataclass(frozen=True, eq=False)
class ColumnAxes:
    """A run on two features, evaluated on a grid: cluster cells and positive-class scores."""

    run: EnsembleRun
    palette: Palette
    holdout: ProjectedHoldout

    def clusters(self) -> tuple[Projection, Floats]:
        """The training rows, and the lines that show their clusters."""
        return self.holdout.projection, self.cluster_cells

    def member(self, member: int) -> Map:
        regions = self._regions(self.of_member(member), width=4)
        return self.holdout.projection, [*self._members, *regions]

    def tested(self, model: str, threshold: float = 0.0, *, with_members: bool = False) -> Map:
        # A score at the threshold is negative, and hard votes have whole areas of one score.
        regions = self._regions(self.of_models[model] - threshold - _TIE, 4 if with_members else 2)
        return self.holdout.tested, [*(self._members if with_members else ()), *regions]

    def _regions(self, surface: Floats, width: float) -> list[Trace]:
        positive = self.holdout.positive
        regions = self.grid.divide(surface, positive, self.run.other_than(positive))
        colours = {name: self.palette[name].colour for name in regions.areas}
        return region_marks(regions, colours, width)

    @cached_property
    def grid(self) -> Grid:
        return Grid.over(self.holdout.projection, _GRID_LINES)

    @cached_property
    def cluster_cells(self) -> Floats:
        """The Voronoi edges of the clusters' means."""
        committee, scaler = self.run.committee, self.holdout.scaler
        majority = pd.DataFrame(self.holdout.train[committee.majority_rows_])
        means = majority.groupby(committee.clusters_).mean().to_numpy()
        # Four far corners give every cluster's cell an end, well outside the picture.
        corners = (
            10 * np.abs(np.concatenate(self._scaled_lines)).max() * np.array([[1, 1], [1, -1]])
        )
        cells = Voronoi(np.vstack([means, corners, -corners]))
        between_means = (cells.ridge_points < len(means)).all(axis=1)
        ends = scaler.inverse_transform(cells.vertices)[np.array(cells.ridge_vertices)]
        return _segments(*ends[between_means].swapaxes(0, 1))

    def of_member(self, member: int) -> Floats:
        return self._of_svm(self.run.committee.estimators_[member])

    @cached_property
    def _members(self) -> list[Trace]:
        """The boundaries of members spread evenly from the first to the last."""
        last = len(self.run.subset_sizes) - 1
        members = np.unique(np.linspace(0, last, MOST_OUTLINES).round().astype(int))
        sparse = Grid(self.grid.xs[::2], self.grid.ys[::2])
        svms = self.run.committee.estimators_
        lines = [sparse.outline(self._of_svm(svms[member], step=2)) for member in members]
        return [curve(coarse(np.concatenate(lines)), FAINT, width=1.5)]

    @cached_property
    def of_models(self) -> dict[str, Floats]:
        committee = self.run.committee
        total = np.zeros((len(self.grid.ys), len(self.grid.xs)))
        for member, weight in enumerate(committee.weights_):
            score = self.of_member(member)
            total += weight * (score if committee.voting == "soft" else np.sign(score))
        singles = {name: self._of_svm(self.run.models[name]) for name in (PLAIN, WEIGHTED)}
        return {SCE: total.round(DIGITS), **singles}

    @cached_property
    def _scaled_lines(self) -> tuple[Floats, Floats]:
        mean, scale = self.holdout.scaler.mean_, self.holdout.scaler.scale_
        return (self.grid.xs - mean[0]) / scale[0], (self.grid.ys - mean[1]) / scale[1]

    def _of_svm(self, svm: SVC, step: int = 1) -> Floats:
        xs, ys = (lines[::step] for lines in self._scaled_lines)
        sums = rbf_grid_sums(xs, ys, svm.support_vectors_, svm.dual_coef_[0], svm.gamma)
        return (sums + svm.intercept_) * self.run.sign


@dataclass(frozen=True, eq=False)
class ScoreAxes:
    """Across is the plain SVM's score for the positive class, and up is another model's."""

    run: EnsembleRun
    palette: Palette
    view: HoldoutView

    def clusters(self) -> tuple[Projection, Floats]:
        """Clusters have no score, so the axes are principal components. A line joins each majority
        row to the middle of its cluster.
        """
        committee = self.run.committee
        rows = project(self.view.data, None)[self.run.holdout.train_rows]
        points = pd.DataFrame(rows.points[committee.majority_rows_])
        middles = points.groupby(committee.clusters_).transform("mean")
        return rows, _segments(points.to_numpy(), middles.to_numpy())

    def member(self, member: int) -> Map:
        plain, members = self._training_scores
        points = np.column_stack([_places(plain), _places(members[:, member])])
        return self._placed(points, "Member", testing=False), halves(self._colours)

    def tested(self, model: str, threshold: float = 0.0, *, with_members: bool = False) -> Map:
        run, truth = self.run, self.run.outcome(model).truth
        before, after = run.scores[PLAIN] > 0, run.scores[model] > threshold
        # The rows move and the line stays, so that the axis's two labels keep their sides.
        scale = ScoreScale(run.scores[model] - threshold)
        up = scale.places(run.scores[model] - threshold, after, seed=1)
        points = np.column_stack([_places(run.scores[PLAIN]), up])
        behind = halves(self._colours)
        # Hard votes are on another scale than the members' scores.
        if with_members and run.committee.voting == "soft":
            behind.append(curve(self._spread(points[:, 0], scale), translucent(GREY, 0.4), width=1))
        behind += changes(before, after, before != truth, after != truth)
        return self._placed(points, "Model", testing=True), behind

    def _spread(self, across: Floats, scale: ScoreScale) -> Floats:
        """For each drawn test row, a line from its lowest score by any member to its highest."""
        shown = drawn_rows(self.run.holdout.test_labels)
        scores = scale(self.run.member_scores(self.run.holdout.test[shown]))
        ends = scores.min(axis=1), scores.max(axis=1)
        return _segments(*(np.column_stack([across[shown], end]) for end in ends))

    @cached_property
    def _training_scores(self) -> tuple[Floats, Floats]:
        train = self.run.holdout.train
        return self.run.scores_of(self.run.models[PLAIN], train), self.run.member_scores(train)

    def _placed(self, points: Floats, whose: str, *, testing: bool) -> Projection:
        frame = score_frame(("Plain SVM says", *self._classes), (f"{whose} says", *self._classes))
        return self.view.placed(points, frame, testing=testing)

    @property
    def _classes(self) -> tuple[str, str]:
        return self.run.other_than(self.run.holdout.positive), self.run.holdout.positive

    @property
    def _colours(self) -> list[str]:
        return [self.palette[name].colour for name in self._classes]


def _places(scores: Floats) -> Floats:
    return ScoreScale(scores).places(scores, scores > 0)


def _segments(starts: Floats, ends: Floats) -> Floats:
    """Straight lines as one path, with a row of NaN after each."""
    return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)
