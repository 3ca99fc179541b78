"""The methods that can be compared. Each is one entry, and builds a standalone estimator.

``--help`` lists them, so estimators are imported only when they are built.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from overlapcore.lazy import deferred

if TYPE_CHECKING:
    from overlapcore.experiments.estimator_factory import EstimatorFactory

SMOTEENN = deferred("imblearn.combine:SMOTEENN")
BalancedRandomForestClassifier = deferred("imblearn.ensemble:BalancedRandomForestClassifier")
EasyEnsembleClassifier = deferred("imblearn.ensemble:EasyEnsembleClassifier")
EditedNearestNeighbours = deferred("imblearn.under_sampling:EditedNearestNeighbours")
RandomUnderSampler = deferred("imblearn.under_sampling:RandomUnderSampler")
TomekLinks = deferred("imblearn.under_sampling:TomekLinks")
AdaBoostClassifier = deferred("sklearn.ensemble:AdaBoostClassifier")
HistGradientBoostingClassifier = deferred("sklearn.ensemble:HistGradientBoostingClassifier")
DecisionTreeClassifier = deferred("sklearn.tree:DecisionTreeClassifier")
DiscardingClassifier = deferred("overlapcore.models:DiscardingClassifier")
HierarchicalClassifier = deferred("overlapcore.models:HierarchicalClassifier")
MergingClassifier = deferred("overlapcore.models:MergingClassifier")
SCESVMClassifier = deferred("overlapcore.models:SCESVMClassifier")
SMOTEBoostClassifier = deferred("overlapcore.models:SMOTEBoostClassifier")
SeparatingClassifier = deferred("overlapcore.models:SeparatingClassifier")
RUSBoost = deferred("overlapcore.models.rusboost:RUSBoost")
RandomRegionClassifier = deferred("overlapcore.models.ablations:RandomRegionClassifier")
RandomSubsetsSVMClassifier = deferred("overlapcore.models.ablations:RandomSubsetsSVMClassifier")
MixedADASYN = deferred("overlapcore.models.samplers:MixedADASYN")
MixedBorderlineSMOTE = deferred("overlapcore.models.samplers:MixedBorderlineSMOTE")
MixedClusterCentroids = deferred("overlapcore.models.samplers:MixedClusterCentroids")
MixedSMOTE = deferred("overlapcore.models.samplers:MixedSMOTE")


class Family(StrEnum):
    """The groups in which methods are listed and coloured."""

    SIMPLE = "Simple"
    SCHEME = "Overlap schemes"
    SCE = "SCE-SVM"
    RIVAL = "SCE-SVM's rivals"
    RESAMPLING = "More resampling"
    MODERN = "Today's"
    ABLATION = "Ablations"
    OWN = "Your own"


@dataclass(frozen=True)
class Method:
    """A way to train a classifier.

    Attributes
    ----------
    label, help : str
        Its name, and a sentence that describes it.
    build : callable
        Takes an `EstimatorFactory`, and returns the unfitted estimator.
    cost : float
        Its rough fit time, to estimate a run's length: a multiple of its learner's time or, if it
        takes no learner, seconds on 1,000 rows of 20 features.
    takes_learner : bool
        Whether it wraps a `Learner`.
    binary_only : bool
        Whether it accepts only two classes.
    shares_fits : bool
        Whether it can reuse the SVDDs and region models of other methods in its fold.
    baseline : tuple of str
        For a method with its own learner, the keys of the method and learner that it is tested
        against: the same model without the idea that it adds.
    is_committee : bool
        Whether it is SCE-SVM or a variant, and so takes the settings C, γ and voting.
    is_sampler : bool
        Whether it removes or makes training rows before the learner sees them.
    scheme : callable or None
        What makes its estimator, if it is one of the paper's schemes.
    """

    label: str
    family: Family
    help: str
    build: Callable[["EstimatorFactory"], Any]
    cost: float = 1.0
    takes_learner: bool = True
    binary_only: bool = False
    shares_fits: bool = False
    is_committee: bool = False
    is_sampler: bool = False
    scheme: Any = None
    baseline: tuple[str, ...] = ()


def _scheme(label: str, kind: Any, help: str, cost: float) -> Method:
    return Method(
        label,
        Family.SCHEME,
        help,
        lambda factory: factory.scheme(kind),
        cost,
        shares_fits=True,
        scheme=kind,
    )


def _committee(label: str, family: Family, kind: Any, help: str) -> Method:
    return Method(
        label,
        family,
        help,
        lambda factory: factory.committee(kind),
        cost=0.04,
        takes_learner=False,
        binary_only=True,
        is_committee=True,
        baseline=("plain", "rbf-svm"),
    )


def _sampler(
    label: str, family: Family, help: str, sampler: Callable[[int], Any], cost: float = 1.0
) -> Method:
    """`sampler` takes the seed."""
    return Method(
        label,
        family,
        help,
        lambda factory: factory.resampled(sampler(factory.seed)),
        cost,
        is_sampler=True,
    )


def _adaboost(seed: int | None = None) -> Any:
    return AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), random_state=seed)


METHODS = {
    "plain": Method(
        "Plain",
        Family.SIMPLE,
        "The learner on all rows.",
        lambda factory: factory.plain(),
        shares_fits=True,
    ),
    "class-weights": Method(
        "Class weights",
        Family.SIMPLE,
        "The learner, with every class weighing the same.",
        lambda factory: factory.plain(weighted=True),
        shares_fits=True,
    ),
    "tuned-threshold": Method(
        "Tuned threshold",
        Family.SIMPLE,
        "The learner, with its decision threshold chosen on inner folds.",
        lambda factory: factory.tuned_threshold(),
        cost=4,
        binary_only=True,
    ),
    "discarding": _scheme(
        "Discarding", DiscardingClassifier, "One model, without the overlap region's rows.", 0.3
    ),
    "merging": _scheme(
        "Merging", MergingClassifier, "The overlap region as a class, then a model inside it.", 2
    ),
    "hierarchical": _scheme(
        "Hierarchical", HierarchicalClassifier, "Three models narrow to the overlap region.", 2
    ),
    "separating": _scheme(
        "Separating", SeparatingClassifier, "One model in the overlap region, one outside it.", 1
    ),
    "separating-tuned": Method(
        "Separating, tuned",
        Family.SCHEME,
        "Our extension: inner folds choose ν, the width and the regions, or no split, "
        "and the best few are averaged.",
        lambda factory: factory.tuned_scheme(),
        cost=35,
        shares_fits=True,
    ),
    "sce-svm": _committee(
        "SCE-SVM", Family.SCE, SCESVMClassifier, "RBF SVMs on clustered slices of the majority."
    ),
    "cluster-centroids": _sampler(
        "Cluster centroids",
        Family.RIVAL,
        "The learner, with the majority replaced by k-means centres.",
        lambda seed: MixedClusterCentroids(random_state=seed),
        cost=2,
    ),
    "adaboost": Method(
        "AdaBoost",
        Family.RIVAL,
        "Fifty boosted trees of depth 3.",
        lambda factory: _adaboost(factory.seed),
        cost=0.15,
        baseline=("plain", "small-tree"),
        takes_learner=False,
    ),
    "smote": _sampler(
        "SMOTE",
        Family.RIVAL,
        "The learner, with synthetic rows until the classes are equal.",
        lambda seed: MixedSMOTE(random_state=seed),
        cost=3,
    ),
    "smoteboost": Method(
        "SMOTEBoost",
        Family.RIVAL,
        "Fifty boosted trees of depth 3, each with fresh synthetic minority rows.",
        lambda factory: SMOTEBoostClassifier(random_state=factory.seed),
        baseline=("adaboost",),
        cost=0.2,
        takes_learner=False,
    ),
    "tomek": _sampler(
        "Tomek links",
        Family.RESAMPLING,
        "The learner, without majority rows that are mutual nearest neighbours with another class.",
        lambda _: TomekLinks(),
    ),
    "enn": _sampler(
        "Edited nearest neighbours",
        Family.RESAMPLING,
        "The learner, without majority rows that have another class among their 3 neighbours.",
        lambda _: EditedNearestNeighbours(),
    ),
    "smote-enn": _sampler(
        "SMOTE-ENN",
        Family.RESAMPLING,
        "The learner, after SMOTE and then edited nearest neighbours on every class.",
        lambda seed: SMOTEENN(smote=MixedSMOTE(random_state=seed)),
        cost=2,
    ),
    "borderline-smote": _sampler(
        "Borderline-SMOTE",
        Family.RESAMPLING,
        "The learner, with synthetic rows beside the minority rows on the border.",
        lambda seed: MixedBorderlineSMOTE(random_state=seed),
        cost=3,
    ),
    "adasyn": _sampler(
        "ADASYN",
        Family.RESAMPLING,
        "The learner, with more synthetic rows where a minority row has more majority neighbours.",
        lambda seed: MixedADASYN(random_state=seed),
        cost=3,
    ),
    "easy-ensemble": Method(
        "EasyEnsemble",
        Family.RESAMPLING,
        "Ten AdaBoost models, each on a balanced sample.",
        lambda factory: EasyEnsembleClassifier(estimator=_adaboost(), random_state=factory.seed),
        baseline=("adaboost",),
        cost=1,
        takes_learner=False,
    ),
    "rusboost": Method(
        "RUSBoost",
        Family.RESAMPLING,
        "Up to fifty boosted trees of depth 3, each on a fresh balanced sample.",
        lambda factory: RUSBoost(DecisionTreeClassifier(max_depth=3), random_state=factory.seed),
        baseline=("adaboost",),
        cost=0.15,
        takes_learner=False,
    ),
    "undersampling": _sampler(
        "Random undersampling",
        Family.MODERN,
        "The learner, with majority rows dropped until the classes are equal.",
        lambda seed: RandomUnderSampler(random_state=seed),
        cost=0.5,
    ),
    "balanced-forest": Method(
        "Balanced random forest",
        Family.MODERN,
        "A hundred trees, each on a balanced sample.",
        lambda factory: BalancedRandomForestClassifier(random_state=factory.seed),
        baseline=("plain", "random-forest"),
        cost=0.2,
        takes_learner=False,
    ),
    "gradient-boosting": Method(
        "Gradient boosting",
        Family.MODERN,
        "Histogram gradient boosting, with class weights.",
        lambda factory: HistGradientBoostingClassifier(
            class_weight="balanced", random_state=factory.seed
        ),
        cost=0.1,
        baseline=("plain", "boosted-trees"),
        takes_learner=False,
    ),
    "reference": Method(
        "Reference model",
        Family.MODERN,
        "Our addition: varied learners, averaged and calibrated on inner folds, with a threshold "
        "chosen for the score.",
        lambda factory: factory.reference(),
        cost=1.2,
        baseline=("plain", "random-forest"),
        takes_learner=False,
    ),
    "separating-random": Method(
        "Separating, random region",
        Family.ABLATION,
        "Separating, with a random half-space of the overlap region's size.",
        lambda factory: factory.scheme(RandomRegionClassifier, random_state=factory.seed),
        shares_fits=True,
    ),
    "sce-svm-random": _committee(
        "SCE-SVM, random subsets",
        Family.ABLATION,
        RandomSubsetsSVMClassifier,
        "SCE-SVM, with the majority sliced at random.",
    ),
}


SCHEMES = {key: method.scheme for key, method in METHODS.items() if method.scheme}
"""What makes each scheme that the Schemes page takes apart and the Tune page tunes."""
PREDICTING_METHODS = tuple(key for key, each in METHODS.items() if each.family != Family.ABLATION)
