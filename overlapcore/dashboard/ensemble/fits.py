"""SCE-SVM and two single SVMs fitted on one hold-out, and their scores over the picture."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import Voronoi
from sklearn.svm import SVC

from overlapcore.arrays import Floats, Indices
from overlapcore.dashboard.core.fits.holdout import SAMPLE_ROWS, Holdout, ProjectedHoldout
from overlapcore.dashboard.core.fits.threshold_view import Ranked
from overlapcore.data.dataset import Dataset
from overlapcore.data.splitting import RowSplit, inner_folds
from overlapcore.experiments.metrics import Outcome, positive_score
from overlapcore.experiments.out_of_fold import OutOfFold
from overlapcore.models.calibrated import CalibratedThresholdClassifier
from overlapcore.models.kernel import rbf_grid_sums
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.plotting.outlines import Grid, coarse

SCE, PLAIN, WEIGHTED = "SCE-SVM", "Plain SVM", "Class-weighted SVM"
MOST_OUTLINES = 25

_CALIBRATION_FOLDS = 3
_MINORITY_ROWS_WANTED = 150
_MOST_ROWS = 9000
_GRID_LINES = 101
# Unanimous hard votes must add up to 1 exactly, so that no row passes a threshold of 1.
_DIGITS = 12


@dataclass(frozen=True)
class EnsembleSettings:
    C: float = 1.0
    gamma: float | str = "scale"
    voting: str = "soft"
    seed: int = 0


@dataclass(frozen=True, eq=False)
class EnsembleRun:
    """Three fitted models with one C and one kernel, and their scores for the positive class."""

    holdout: Holdout
    models: Mapping[str, Any]
    scores: Mapping[str, Floats]

    @property
    def committee(self) -> SCESVMClassifier:
        return self.models[SCE]

    @property
    def majority(self) -> str:
        return str(self.holdout.train_labels[self.committee.majority_rows_[0]])

    @property
    def minority(self) -> str:
        return self.other_than(self.majority)

    @cached_property
    def minority_rows(self) -> Indices:
        return np.flatnonzero(self.holdout.train_labels == self.minority)

    @property
    def subset_sizes(self) -> Indices:
        return np.array([len(subset) for subset in self.committee.subsets_])

    def other_than(self, name: str) -> str:
        return next(str(other) for other in self.committee.classes_ if other != name)

    def outcome(self, model: str, threshold: float = 0.0) -> Outcome:
        """On the test rows. The positive class is 1, and is predicted above the threshold."""
        truth, score = self.holdout.test_labels == self.holdout.positive, self.scores[model]
        return Outcome(truth.astype(int), (score > threshold).astype(int), 2, 1, score)

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return {name: self.outcome(name) for name in self.models}

    @cached_property
    def ranked(self) -> dict[str, Ranked]:
        truth = self.holdout.test_labels == self.holdout.positive
        return {name: Ranked(truth, score) for name, score in self.scores.items()}

    @cached_property
    def _inner_folds(self) -> list[RowSplit]:
        """Empty if a class is too small for them."""
        rows = self.holdout.train, self.holdout.train_labels, self.holdout.train_groups
        return inner_folds(*rows, _CALIBRATION_FOLDS, self.committee.random_state)

    @cached_property
    def _calibrated(self) -> CalibratedThresholdClassifier:
        holdout, every_row = self.holdout, np.arange(len(self.holdout.train))
        cv = self._inner_folds or [(every_row, every_row)]
        model = CalibratedThresholdClassifier(self.committee, positive=holdout.positive, cv=cv)
        return model.fit(holdout.train, holdout.train_labels)

    def _probability(self, scores: Floats) -> Floats:
        """The positive class's, from SCE-SVM's scores for that class."""
        calibration = self._calibrated.calibrations_[""]
        is_second = self.committee.classes_[1] == self.holdout.positive
        margins = np.column_stack([-scores, scores] if is_second else [scores, -scores])
        return calibration(margins)[:, int(is_second)]

    def threshold_for(self, cost: float | None, budget: float | None) -> float:
        """SCE-SVM's threshold for a cost and a share of rows to review, from its training rows."""
        if not (cost or budget):
            return 0.0
        model = copy(self._calibrated).set_params(cost=cost or None, budget=budget or None)
        probability = model.set_threshold(self.holdout.train).threshold_
        scores = np.linspace(-2, 2, 401)
        score = np.interp(probability, self._probability(scores), scores)
        return round(float(score), 2)

    def tested(self, threshold: float) -> OutOfFold:
        truth, score = self.ranked[SCE].truth, self.scores[SCE]
        source = "inner folds of the training rows" if self._inner_folds else "the training rows"
        return OutOfFold(truth, score, self._probability(score), score > threshold, 1, source)

    def reused_rows(self, member: int) -> Indices:
        """A member's rows that an earlier member had, because their clusters had run out."""
        subsets = self.committee.subsets_
        earlier = np.concatenate([np.empty(0, dtype=np.intp), *subsets[:member]])
        return np.intersect1d(subsets[member], earlier)


@dataclass(frozen=True, eq=False)
class Surfaces:
    """A run on two features, evaluated on a grid: cluster cells and positive-class scores."""

    run: EnsembleRun
    holdout: ProjectedHoldout

    @cached_property
    def grid(self) -> Grid:
        return Grid.over(self.holdout.projection, _GRID_LINES)

    @cached_property
    def cluster_cells(self) -> Floats:
        """The Voronoi edges of the clusters' means, with a row of NaN after each."""
        committee, scaler = self.run.committee, self.holdout.scaler
        majority = pd.DataFrame(self.holdout.train[committee.majority_rows_])
        means = majority.groupby(committee.clusters_).mean().to_numpy()
        # Four far corners give every cluster's cell an end, well outside the picture.
        corners = 10 * np.abs(self._scaled_lines).max() * np.array([[1, 1], [1, -1]])
        cells = Voronoi(np.vstack([means, corners, -corners]))
        between_means = (cells.ridge_points < len(means)).all(axis=1)
        ends = scaler.inverse_transform(cells.vertices)[np.array(cells.ridge_vertices)]
        gaps = np.full_like(ends[:, :1], np.nan)
        return np.concatenate([ends, gaps], axis=1)[between_means].reshape(-1, 2)

    def of_member(self, member: int) -> Floats:
        return self._of_svm(self.run.committee.estimators_[member])

    @cached_property
    def member_outlines(self) -> Floats:
        """The boundaries of members spread evenly from the first to the last."""
        last = len(self.run.subset_sizes) - 1
        members = np.unique(np.linspace(0, last, MOST_OUTLINES).round().astype(int))
        sparse = Grid(self.grid.xs[::2], self.grid.ys[::2])
        lines = [sparse.outline(self.of_member(member)[::2, ::2]) for member in members]
        return coarse(np.concatenate(lines))

    @cached_property
    def of_models(self) -> dict[str, Floats]:
        committee = self.run.committee
        total = np.zeros((_GRID_LINES, _GRID_LINES))
        for member, weight in enumerate(committee.weights_):
            score = self.of_member(member)
            total += weight * (score if committee.voting == "soft" else np.sign(score))
        singles = {name: self._of_svm(self.run.models[name]) for name in (PLAIN, WEIGHTED)}
        return {SCE: total.round(_DIGITS), **singles}

    @cached_property
    def _scaled_lines(self) -> Floats:
        return self.holdout.scaler.transform(np.column_stack([self.grid.xs, self.grid.ys])).T

    def _of_svm(self, svm: SVC) -> Floats:
        xs, ys = self._scaled_lines
        sums = rbf_grid_sums(xs, ys, svm.support_vectors_, svm.dual_coef_[0], svm.gamma)
        return (sums + svm.intercept_) * (1 if svm.classes_[1] == self.holdout.positive else -1)


def rows_to_sample(data: Dataset) -> int:
    """A sample size that grows as the minority gets rarer, so as to keep enough of its rows."""
    wanted = _MINORITY_ROWS_WANTED * len(data.y) // min(data.counts.values())
    return int(np.clip(wanted, SAMPLE_ROWS, _MOST_ROWS))


def run_ensemble(holdout: Holdout, settings: EnsembleSettings) -> EnsembleRun:
    """Fit on the training rows of two classes, and score the test rows."""
    rows = holdout.train, holdout.train_labels
    committee = SCESVMClassifier(
        settings.C, gamma=settings.gamma, voting=settings.voting, random_state=settings.seed
    ).fit(*rows)
    like_a_member = committee.estimators_[0].get_params()
    models = {
        SCE: committee,
        PLAIN: SVC(**like_a_member).fit(*rows),
        WEIGHTED: SVC(**like_a_member | {"class_weight": "balanced"}).fit(*rows),
    }
    scores = {
        name: positive_score(model, holdout.test, holdout.positive).round(_DIGITS)
        for name, model in models.items()
    }
    return EnsembleRun(holdout, models, scores)
