"""SCE-SVM and two single SVMs fitted on one hold-out, and their scores."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from overlapcore.arrays import Floats, Indices
from overlapcore.dashboard.core.fits.holdout import SAMPLE_ROWS, Holdout
from overlapcore.dashboard.core.fits.threshold_view import Ranked
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.dataset import Dataset
from overlapcore.data.splitting import RowSplit, inner_folds
from overlapcore.experiments.out_of_fold import OutOfFold
from overlapcore.experiments.outcome import Outcome
from overlapcore.models.bounded_svc import BoundedSVC
from overlapcore.models.calibrated import CalibratedThresholdClassifier
from overlapcore.models.rows import Rows, fit_on
from overlapcore.models.sce_svm import SCESVMClassifier

SCE, PLAIN, WEIGHTED = "SCE-SVM", "Plain SVM", "Class weights"

_CALIBRATION_FOLDS = 3
_MINORITY_ROWS_WANTED = 150
_MOST_ROWS = 9000
# Unanimous hard votes must add up to 1 exactly, so that no row passes a threshold of 1.
DIGITS = 12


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

    @cached_property
    def scores(self) -> dict[str, Floats]:
        return {name: self.scores_of(each, self.holdout.test) for name, each in self.models.items()}

    @property
    def sign(self) -> int:
        """Turns a decision value into a score for the positive class."""
        return 1 if self.committee.classes_[1] == self.holdout.positive else -1

    def scores_of(self, model: Any, X: Floats) -> Floats:
        return (self.sign * model.decision_function(X)).round(DIGITS)

    def member_scores(self, X: Floats) -> Floats:
        return self.sign * self.committee.member_scores(X)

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
        return calibration(self.sign * np.column_stack([-scores, scores]))[:, int(self.sign > 0)]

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


def rows_to_sample(data: Dataset) -> int:
    """A sample size that grows as the minority gets rarer, so as to keep enough of its rows."""
    wanted = _MINORITY_ROWS_WANTED * len(data.y) // min(data.counts.values())
    return int(np.clip(wanted, SAMPLE_ROWS, _MOST_ROWS))


@cached
def run_ensemble(holdout: Holdout, settings: EnsembleSettings) -> EnsembleRun:
    """Fit on the training rows of two classes."""
    committee = SCESVMClassifier(
        settings.C, gamma=settings.gamma, voting=settings.voting, random_state=settings.seed
    )
    fit_on(committee, _training_rows(holdout, settings.seed))
    like_a_member, rows = (
        committee.estimators_[0].get_params(),
        (holdout.train, holdout.train_labels),
    )
    models = {
        SCE: committee,
        PLAIN: BoundedSVC(**like_a_member).fit(*rows),
        WEIGHTED: BoundedSVC(**like_a_member | {"class_weight": "balanced"}).fit(*rows),
    }
    return EnsembleRun(holdout, models)


@cached
def _training_rows(holdout: Holdout, seed: int) -> Rows:
    """They keep the seed's clusters while C and γ move."""
    return Rows(holdout.train, holdout.train_labels)
