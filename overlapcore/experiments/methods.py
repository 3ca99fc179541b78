"""The methods that can be compared. Each is one entry, and builds a standalone estimator."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

import numpy as np
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.under_sampling import ClusterCentroids, RandomUnderSampler
from numpy.typing import NDArray
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from overlapcore.data.dataset import Dataset
from overlapcore.experiments.estimator_factory import Recipe
from overlapcore.experiments.learners import LEARNERS
from overlapcore.models.ablations import RandomRegionClassifier, RandomSubsetsSVMClassifier
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.models.schemes.four import (
    DiscardingClassifier,
    HierarchicalClassifier,
    MergingClassifier,
    SeparatingClassifier,
)
from overlapcore.models.schemes.tuned import SeparatingClassifierCV
from overlapcore.models.smoteboost import SMOTEBoostClassifier

if TYPE_CHECKING:
    from overlapcore.experiments.spec import ExperimentSpec

OWN_LEARNER = "built-in"
"""What tables name as the learner of a method that brings its own."""


class Family(StrEnum):
    SIMPLE = "Simple"
    SCHEME = "Overlap schemes"
    SCE = "SCE-SVM"
    RIVAL = "SCE-SVM's rivals"
    MODERN = "Today's"
    ABLATION = "Ablations"


@dataclass(frozen=True)
class Method:
    """A way to train a classifier.

    Attributes
    ----------
    cost : float
        For the estimate before a run: the time in plain fits of its learner or, if it has its
        own, in seconds on 1,000 rows of 20 features.
    shares_fits : bool
        Whether it can reuse the SVDDs and region models of other methods in its fold.
    """

    label: str
    family: Family
    help: str
    build: Callable[[Recipe], Any]
    cost: float = 1.0
    takes_learner: bool = True
    binary_only: bool = False
    shares_fits: bool = False
    is_committee: bool = False


def _scheme(label: str, kind: Any, help: str, cost: float) -> Method:
    return Method(label, Family.SCHEME, help, lambda r: r.scheme(kind), cost, shares_fits=True)


def _committee(label: str, family: Family, kind: Any, help: str) -> Method:
    return Method(
        label,
        family,
        help,
        lambda r: r.committee(kind),
        cost=0.04,
        takes_learner=False,
        binary_only=True,
        is_committee=True,
    )


METHODS = {
    "plain": Method(
        "Plain", Family.SIMPLE, "The learner on all rows.", Recipe.base, shares_fits=True
    ),
    "class-weights": Method(
        "Class weights",
        Family.SIMPLE,
        "The learner, with every class weighing the same.",
        lambda r: r.base(weighted=True),
        shares_fits=True,
    ),
    "tuned-threshold": Method(
        "Tuned threshold",
        Family.SIMPLE,
        "The learner, with its decision threshold chosen on inner folds.",
        Recipe.tuned_threshold,
        cost=4,
        binary_only=True,
    ),
    "discarding": _scheme(
        "Discarding", DiscardingClassifier, "One model, without the overlap's rows.", 0.3
    ),
    "merging": _scheme(
        "Merging", MergingClassifier, "The overlap as a class, then a model inside it.", 2
    ),
    "hierarchical": _scheme(
        "Hierarchical", HierarchicalClassifier, "Three models in turn narrow to the overlap.", 2
    ),
    "separating": _scheme(
        "Separating", SeparatingClassifier, "One model in the overlap, one outside it.", 1
    ),
    "separating-tuned": Method(
        "Separating, tuned",
        Family.SCHEME,
        "Our extension: inner folds choose ν, the width and the regions, or no split, "
        "and the best few are averaged.",
        lambda r: r.tuned_scheme(SeparatingClassifierCV),
        cost=35,
        shares_fits=True,
    ),
    "sce-svm": _committee(
        "SCE-SVM", Family.SCE, SCESVMClassifier, "RBF SVMs on clustered slices of the majority."
    ),
    "cluster-centroids": Method(
        "Cluster centroids",
        Family.RIVAL,
        "The learner, with the majority replaced by k-means centres.",
        lambda r: r.resampled(ClusterCentroids(random_state=r.seed)),
        cost=2,
    ),
    "adaboost": Method(
        "AdaBoost",
        Family.RIVAL,
        "Fifty boosted trees of depth 3.",
        lambda r: AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), random_state=r.seed),
        cost=0.15,
        takes_learner=False,
    ),
    "smote": Method(
        "SMOTE",
        Family.RIVAL,
        "The learner, with synthetic rows until the classes are equal.",
        Recipe.smote,
        cost=3,
    ),
    "smoteboost": Method(
        "SMOTEBoost",
        Family.RIVAL,
        "Fifty boosted trees of depth 3, each with fresh synthetic minority rows.",
        lambda r: SMOTEBoostClassifier(random_state=r.seed),
        cost=0.2,
        takes_learner=False,
    ),
    "undersampling": Method(
        "Random undersampling",
        Family.MODERN,
        "The learner, with majority rows dropped until the classes are equal.",
        lambda r: r.resampled(RandomUnderSampler(random_state=r.seed)),
        cost=0.5,
    ),
    "balanced-forest": Method(
        "Balanced random forest",
        Family.MODERN,
        "A hundred trees, each on a balanced sample.",
        lambda r: BalancedRandomForestClassifier(random_state=r.seed),
        cost=0.2,
        takes_learner=False,
    ),
    "gradient-boosting": Method(
        "Gradient boosting",
        Family.MODERN,
        "Histogram gradient boosting, with class weights.",
        lambda r: HistGradientBoostingClassifier(class_weight="balanced", random_state=r.seed),
        cost=0.1,
        takes_learner=False,
    ),
    "separating-random": Method(
        "Separating, random region",
        Family.ABLATION,
        "Separating, with a random half-space of the overlap's size.",
        lambda r: r.scheme(RandomRegionClassifier, random_state=r.seed),
        shares_fits=True,
    ),
    "sce-svm-random": _committee(
        "SCE-SVM, random subsets",
        Family.ABLATION,
        RandomSubsetsSVMClassifier,
        "SCE-SVM, with the majority sliced at random.",
    ),
}


@dataclass(frozen=True)
class Contender:
    """One method with one learner: a line of the ranking."""

    method: str
    learner: str = OWN_LEARNER

    @property
    def label(self) -> str:
        method = METHODS[self.method]
        return method.label + (f" · {LEARNERS[self.learner].label}" if method.takes_learner else "")

    @property
    def has_rbf_svm(self) -> bool:
        return self.learner == "rbf-svm" or METHODS[self.method].is_committee


def build_estimator(
    spec: "ExperimentSpec",
    contender: Contender,
    dataset: Dataset,
    X: NDArray[np.float64],
    y: NDArray[np.str_],
    repeat: int = 0,
) -> Any:
    """An unfitted estimator for the preprocessed training rows X, y of `dataset`."""
    fewest = int(np.unique(y, return_counts=True)[1].min())
    seed = spec.seed + repeat
    recipe = Recipe(
        spec, contender.learner, dataset.positive, seed, len(dataset.y), X.shape[1], fewest
    )
    estimator = METHODS[contender.method].build(recipe)
    return recipe.tuned_svm(estimator) if spec.tune_svm and contender.has_rbf_svm else estimator
