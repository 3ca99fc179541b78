"""The base classifiers that the schemes wrap. All expect standardised features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC

from overlapcore.models.equal_priors import EqualPriorsClassifier
from overlapcore.models.rules.c45 import C45Classifier
from overlapcore.models.rules.ripper import RipperClassifier

LARGE_TABLE = 10_000
"""Above this many rows a faster learner stands in, because libsvm's time grows with rows²."""


@dataclass(frozen=True)
class StandIn:
    """What replaces a learner on a large table, and the sentence that says so."""

    factory: Callable[[], Any]
    note: str


@dataclass(frozen=True)
class Learner:
    """A base classifier.

    Attributes
    ----------
    factory : callable
        Returns a new scikit-learn classifier.
    cost : float
        Rough seconds for one fit and prediction on 1,000 rows of 20 features.
    growth : float
        The power of the row count by which that time grows.
    """

    label: str
    factory: Callable[[], Any]
    cost: float = 0.05
    growth: float = 1.0
    stand_in: StandIn | None = None

    def build(self, rows: int = 0, *, weighted: bool = False, seed: int = 0) -> Any:
        """A new estimator for a table of this many rows; `weighted` makes classes weigh alike."""
        stand_in = self.stand_in_for(rows)
        estimator = (stand_in or self).factory()
        parameters = estimator.get_params()
        if "random_state" in parameters and parameters["random_state"] is None:
            estimator.set_params(random_state=seed)
        if not weighted:
            return estimator
        if "class_weight" in parameters:
            return estimator.set_params(class_weight="balanced")
        return EqualPriorsClassifier(estimator)

    def stand_in_for(self, rows: int) -> StandIn | None:
        """The stand-in that `build` uses at this size, if any. Show its note with the results."""
        return self.stand_in if rows > LARGE_TABLE else None


LEARNERS = {
    "c45": Learner("C4.5", C45Classifier, cost=0.04, growth=1.2),
    "ripper": Learner("RIPPER", RipperClassifier, cost=0.04, growth=1.3),
    "nb": Learner("Naive Bayes", GaussianNB, cost=0.002),
    "knn": Learner("5-NN", lambda: KNeighborsClassifier(5), cost=0.004, growth=1.7),
    "svm": Learner(
        "Linear SVM",
        lambda: SVC(kernel="linear"),
        cost=0.05,
        growth=2.0,
        stand_in=StandIn(
            lambda: LinearSVC(dual=False),
            f"Above {LARGE_TABLE:,} rows the linear SVM is LinearSVC (squared hinge loss, "
            "penalised intercept), not the exact C-SVM.",
        ),
    ),
    "rbf-svm": Learner("RBF SVM", SVC, cost=0.03, growth=2.0),
    "logistic": Learner("Logistic regression", lambda: LogisticRegression(max_iter=1000), 0.005),
    "random-forest": Learner("Random forest", RandomForestClassifier, cost=0.25, growth=1.15),
}
