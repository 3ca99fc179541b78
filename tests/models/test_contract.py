"""What every estimator of the project owes to scikit-learn."""

import pickle
import pkgutil
from importlib import import_module
from inspect import getmembers, isabstract, isclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from overlapcore import models
from overlapcore.models.ablations import RandomRegionClassifier, RandomSubsetsSVMClassifier
from overlapcore.models.bounded_svc import BoundedSVC, MemberSVC, SampledSVC
from overlapcore.models.calibrated import CalibratedThresholdClassifier
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.equal_priors import EqualPriorsClassifier
from overlapcore.models.linear_svm import LinearSVM
from overlapcore.models.naive_bayes import MixedNB
from overlapcore.models.reference import ReferenceClassifier
from overlapcore.models.resampled import Resampled
from overlapcore.models.rules.c45 import C45Classifier
from overlapcore.models.rules.ripper import RipperClassifier
from overlapcore.models.rusboost import RUSBoost
from overlapcore.models.samplers import (
    MixedADASYN,
    MixedBorderlineSMOTE,
    MixedClusterCentroids,
    MixedSMOTE,
)
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.models.sce_votes import HardVotesSoftScores
from overlapcore.models.schemes.base import PlainClassifier
from overlapcore.models.schemes.candidates import NoSplit, SeparatingByClass
from overlapcore.models.schemes.four import (
    DiscardingClassifier,
    HierarchicalClassifier,
    MergingClassifier,
    SeparatingClassifier,
)
from overlapcore.models.schemes.search import TunedClassifier
from overlapcore.models.schemes.tuned import SeparatingClassifierCV
from overlapcore.models.smoteboost import SMOTEBoostClassifier
from overlapcore.models.svdd import SVDD
from overlapcore.models.tuned_threshold import TunedThreshold

DETECTOR_GRID = {"detector": [OverlapDetector(nu=0.05), OverlapDetector(nu=0.3)]}

# Each estimator, with a grid to search over it.
GRIDS = {
    SVDD(): {"nu": [0.05, 0.3]},
    SVDD(width="auto"): {"nu": [0.05, 0.3]},
    OverlapDetector(): {"nu": [0.05, {"rare": 0.3}]},
    OverlapDetector(width="auto"): {"width": ["auto", {"rare": "auto"}]},
    DiscardingClassifier(): DETECTOR_GRID,
    MergingClassifier(): DETECTOR_GRID,
    HierarchicalClassifier(): DETECTOR_GRID,
    SeparatingClassifier(): DETECTOR_GRID,
    SeparatingClassifier(GaussianNB(), OverlapDetector()): {"detector__width": [0.5, 1]},
    SeparatingClassifierCV(nus=(0.1,), widths=(0.5, 1), cv=2, random_state=0): {
        "scoring": ["f1_macro", "accuracy"]
    },
    RandomRegionClassifier(random_state=0): DETECTOR_GRID,
    SCESVMClassifier(random_state=0): {"C": [1, 10]},
    RandomSubsetsSVMClassifier(random_state=0): {"voting": ["soft", "hard"]},
    ReferenceClassifier(cv=2, random_state=0): {"scoring": ["f1", "g_mean"]},
    CalibratedThresholdClassifier(random_state=0): {"cost": [1, 3]},
    C45Classifier(): {"confidence": [0.1, 0.25]},
    RipperClassifier(random_state=0): {"optimisations": [1, 2]},
    SMOTEBoostClassifier(n_estimators=3, random_state=0): {"n_estimators": [2, 3]},
    PlainClassifier(GaussianNB()): {"estimator__var_smoothing": [1e-9, 1e-3]},
    LinearSVM(): {"C": [1, 10]},
    MixedNB(): {"alpha": [1, 3]},
    EqualPriorsClassifier(GaussianNB()): {"estimator__var_smoothing": [1e-9, 1e-3]},
}

# The first two are candidates inside SeparatingClassifierCV, and the third is the engine's inner
# search. The fourth serves the papers' rerun, and its scores disagree with its labels by design.
# The fifth is scikit-learn's SVC, and is held to it in test_linear_svm.py. The others resample.
INTERNAL = {
    NoSplit,
    SeparatingByClass,
    TunedClassifier,
    HardVotesSoftScores,
    BoundedSVC,
    MemberSVC,
    SampledSVC,
    MixedSMOTE,
    MixedBorderlineSMOTE,
    MixedADASYN,
    MixedClusterCentroids,
    Resampled,
    RUSBoost,
    TunedThreshold,
}

every_estimator = pytest.mark.parametrize("estimator", GRIDS, ids=repr)


@pytest.fixture(scope="module")
def table():
    X, y = make_blobs([70, 30], centers=[[0, 0], [3, 0]], random_state=0)
    return pd.DataFrame(X * [1, 1000], columns=["p", "q"]), np.array(["common", "rare"])[y]


def answers(model, X):
    """Labels, or the detector's memberships, which a pipeline does not pass on by itself."""
    return (
        model.predict(X)
        if hasattr(model, "predict")
        else model[-1].membership(model[0].transform(X))
    )


def test_no_estimator_is_left_out():
    names = [
        module.name for module in pkgutil.walk_packages(models.__path__, f"{models.__name__}.")
    ]
    defined = {
        member
        for name in names
        for title, member in getmembers(import_module(name), isclass)
        if issubclass(member, BaseEstimator) and member.__module__ == name
        if not isabstract(member) and not title.startswith("_")
    }
    assert defined - INTERNAL == {type(estimator) for estimator in GRIDS}


@parametrize_with_checks(list(GRIDS))
def test_scikit_learn_check(estimator, check):
    check(estimator)


@every_estimator
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@every_estimator
def test_in_a_pipeline_and_through_pickle(estimator, table):
    X, y = table
    pipeline = make_pipeline(StandardScaler(), clone(estimator)).fit(X, y)
    scaled = StandardScaler().fit_transform(X)
    alone = clone(estimator).fit(scaled, y)
    expected = alone.predict(scaled) if hasattr(alone, "predict") else alone.membership(scaled)
    assert len(np.unique(expected)) == 2
    assert_array_equal(answers(pipeline, X), expected)
    assert_array_equal(answers(pickle.loads(pickle.dumps(pipeline)), X), expected)


@every_estimator
def test_in_a_grid_search(estimator, table):
    X, y = table
    pipeline = make_pipeline(StandardScaler(), clone(estimator))
    grid = {f"{pipeline.steps[-1][0]}__{key}": values for key, values in GRIDS[estimator].items()}

    def share_inside(model, X, y):
        return np.mean((answers(model, X) == 1).reshape(len(X), -1).any(axis=1))

    scoring = "accuracy" if is_classifier(estimator) else share_inside
    search = GridSearchCV(pipeline, grid, scoring=scoring, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.5 + 0.25 * is_classifier(estimator)
    assert search.best_estimator_[-1].n_features_in_ == 2


@every_estimator
def test_a_setting_for_dataframe_output_changes_nothing(estimator, table):
    pipeline = make_pipeline(StandardScaler(), clone(estimator))
    expected = answers(clone(pipeline).fit(*table), table[0])
    with config_context(transform_output="pandas"):
        assert_array_equal(answers(pipeline.fit(*table), table[0]), expected)
