"""Builds the built-in methods' estimators for one fold."""

from dataclasses import dataclass
from typing import Any

from sklearn.multiclass import OneVsRestClassifier

from overlapcore.data.dataset import Dataset
from overlapcore.data.splitting import Folds
from overlapcore.experiments.learners import Learner
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.scorers import scorer
from overlapcore.experiments.settings import Settings
from overlapcore.models.bounded_svc import BoundedSVC, SampledSVC
from overlapcore.models.reference import ReferenceClassifier
from overlapcore.models.resampled import Resampled
from overlapcore.models.rows import Rows
from overlapcore.models.sce_votes import HardVotesSoftScores
from overlapcore.models.schemes.base import PlainClassifier
from overlapcore.models.schemes.search import TunedClassifier
from overlapcore.models.schemes.tuned import SeparatingClassifierCV
from overlapcore.models.tuned_threshold import TunedThreshold

INNER_FOLDS = 3
CALIBRATION_ROWS = 1_500
"""So many held-out rows of each class measure a recall to within about one point."""
TUNED_C = (1.0, 10.0, 100.0)
TUNED_GAMMA = (1.0, 0.25, 4.0, 16.0)
"""Multiples of 1/features, which is "scale" on standardised rows. Ties go to the first."""
REFERENCE_SCORINGS = {
    "f1": "f1",
    "precision": "f1",
    "recall": "f1",
    "g_mean": "g_mean",
    "mcc": "matthews_corrcoef",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
}
"""The reference model's `scoring` for each metric; macro-F1 for the rest.

Precision or recall alone would be best with almost no row flagged, or with all.
"""


@dataclass(frozen=True)
class EstimatorFactory:
    """Builds unfitted estimators from a comparison's settings and one fold's training rows.

    Attributes
    ----------
    data : Dataset
        The whole table, so that all folds agree on the classes.
    training : Rows
        The fold's training rows, as the estimator will be given them.
    tune_metric : Metric
        What searches on inner folds aim at.
    """

    settings: Settings
    data: Dataset
    training: Rows
    seed: int
    tune_metric: Metric
    learner: Learner | None = None

    def base(self, *, weighted: bool = False) -> Any:
        """The learner that the method wraps."""
        assert self.learner is not None
        learner = self.learner.build(weighted=weighted, seed=self.seed)
        if self.settings.exact and isinstance(learner, SampledSVC):
            learner = BoundedSVC(**learner.get_params())
        for name in self.learner.takes:
            learner.set_params(**{name: getattr(self.settings, name)})
        return OneVsRestClassifier(learner) if self.settings.one_against_all else learner

    def plain(self, *, weighted: bool = False) -> PlainClassifier:
        return PlainClassifier(self.base(weighted=weighted))

    def scheme(self, kind: Any, **parameters: Any) -> Any:
        detector = self.settings.detector.build(self.data.classes)
        return kind(self.base(weighted=self.settings.weighted), detector=detector, **parameters)

    def tuned_scheme(self) -> SeparatingClassifierCV:
        return self.scheme(
            SeparatingClassifierCV,
            scoring=self._scoring(),
            cv=INNER_FOLDS,
            random_state=self.seed,
        )

    def committee(self, kind: Any) -> Any:
        settings = self.settings
        model = kind(
            C=settings.C,
            gamma=settings.gamma,
            random_state=self.seed,
            solver="exact" if settings.exact else "auto",
        )
        if settings.voting == "paper":
            return HardVotesSoftScores(model)
        return model.set_params(voting=settings.voting)

    def resampled(self, sampler: Any) -> Resampled:
        return Resampled(sampler, self.base())

    def tuned_threshold(self) -> TunedThreshold:
        """Ranking metrics do not depend on the threshold, so macro-F1 is tuned in their place."""
        metric = METRICS["macro_f1"] if self.tune_metric.ranks else self.tune_metric
        scoring = scorer(metric, self.data.positive)
        return TunedThreshold(self.base(), scoring=scoring, cv=Folds(INNER_FOLDS, self.seed))

    def reference(self) -> ReferenceClassifier:
        return ReferenceClassifier(
            REFERENCE_SCORINGS.get(self.settings.tune_metric, "f1_macro"),
            random_state=self.seed,
            positive=self.data.positive,
            calibration_rows=CALIBRATION_ROWS,
        )

    def tuned_svm(self, estimator: Any) -> TunedClassifier:
        features = self.training.X.shape[1]
        grid = {"C": TUNED_C, "gamma": [each / features for each in TUNED_GAMMA]}
        return TunedClassifier(estimator, grid, self._scoring(), Folds(INNER_FOLDS, self.seed))

    def _scoring(self) -> Any:
        return scorer(self.tune_metric, self.data.positive, self.settings.cost)
