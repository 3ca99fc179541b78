"""The parts from which a method's estimator is put together."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from sklearn.model_selection import GridSearchCV, StratifiedKFold, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier

from overlapcore.errors import InputError
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.metrics import METRICS, scorer
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.sce_svm import HardVotesSoftScores

if TYPE_CHECKING:
    from overlapcore.experiments.spec import ExperimentSpec

INNER_FOLDS = 3
TUNED_C = (1.0, 10.0, 100.0)
TUNED_GAMMA = (1.0, 0.25, 4.0, 16.0)
"""Multiples of 1/features, which is "scale" on standardised rows. Ties go to the first."""


def build_detector(spec: "ExperimentSpec") -> OverlapDetector:
    nu, width = (dict(v) if isinstance(v, tuple) else v for v in (spec.nu, spec.width))
    return OverlapDetector(nu=nu, width=width, solver="exact" if spec.exact else "auto")


@dataclass(frozen=True)
class Recipe:
    """A spec, a learner's key, and the little about the data that an estimator's settings need."""

    spec: "ExperimentSpec"
    learner: str
    positive: str
    seed: int
    table_rows: int
    features: int
    fewest: int
    """The training rows of the smallest class."""

    def base(self, *, weighted: bool = False) -> Any:
        learner = LEARNERS[self.learner].build(self.table_rows, weighted=weighted, seed=self.seed)
        return OneVsRestClassifier(learner) if self.spec.one_against_all else learner

    def scheme(self, kind: Any, **settings: Any) -> Any:
        return kind(self.base(weighted=self.spec.weighted), build_detector(self.spec), **settings)

    def tuned_scheme(self, kind: Any) -> Any:
        return kind(
            self.base(weighted=self.spec.weighted),
            scoring=scorer(self.spec.tune_metric, self.positive),
            detector=build_detector(self.spec),
            random_state=self.seed,
        )

    def committee(self, kind: Any) -> Any:
        spec = self.spec
        model = kind(C=spec.C, gamma=spec.gamma, random_state=self.seed)
        return (
            HardVotesSoftScores(model)
            if spec.voting == "paper"
            else model.set_params(voting=spec.voting)
        )

    def resampled(self, sampler: Any) -> Pipeline:
        return Pipeline([("sampler", sampler), ("learner", self.base())])

    def smote(self) -> Pipeline:
        self._need_two_rows("SMOTE")
        return self.resampled(SMOTE(k_neighbors=min(5, self.fewest - 1), random_state=self.seed))

    def tuned_threshold(self) -> TunedThresholdClassifierCV:
        """A ranking metric is the same at every threshold, so macro-F1 stands in for one."""
        metric = "macro_f1" if METRICS[self.spec.tune_metric].ranks else self.spec.tune_metric
        return TunedThresholdClassifierCV(
            self.base(), scoring=scorer(metric, self.positive), cv=self._inner_folds()
        )

    def tuned_svm(self, estimator: Any) -> GridSearchCV:
        """A search over the C and γ that lie somewhere inside `estimator`."""
        values = {"C": TUNED_C, "gamma": [each / self.features for each in TUNED_GAMMA]}
        paths = {path: path.rpartition("__")[2] for path in estimator.get_params()}
        return GridSearchCV(
            estimator,
            {path: values[name] for path, name in paths.items() if name in values},
            scoring=scorer(self.spec.tune_metric, self.positive),
            cv=self._inner_folds(),
            error_score="raise",
        )

    def _inner_folds(self) -> StratifiedKFold:
        self._need_two_rows("Tuning")
        return StratifiedKFold(min(INNER_FOLDS, self.fewest), shuffle=True, random_state=self.seed)

    def _need_two_rows(self, what: str) -> None:
        if self.fewest < 2:
            raise InputError(f"{what} needs 2 training rows of every class, and one has only 1.")
