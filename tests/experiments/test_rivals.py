"""The methods from imbalanced-learn, against its own pipelines."""

import numpy as np
import pytest
from imblearn.combine import SMOTEENN
from imblearn.ensemble import EasyEnsembleClassifier, RUSBoostClassifier
from imblearn.over_sampling import ADASYN, BorderlineSMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from sklearn.datasets import make_blobs
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from overlapcore import fit_model, load_dataset
from overlapcore.errors import InputError
from overlapcore.experiments import METHODS, METRICS, ExperimentSpec
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.models.rows import Rows
from overlapcore.models.rusboost import RUSBoost

SEED = 3
TREE = DecisionTreeClassifier(max_depth=3)
SAMPLERS = {
    "tomek": TomekLinks(),
    "enn": EditedNearestNeighbours(),
    "smote-enn": SMOTEENN(random_state=SEED),
    "borderline-smote": BorderlineSMOTE(random_state=SEED),
    "adasyn": ADASYN(random_state=SEED),
}
ORACLES = {key: make_pipeline(each, KNeighborsClassifier()) for key, each in SAMPLERS.items()} | {
    "easy-ensemble": EasyEnsembleClassifier(estimator=AdaBoostClassifier(TREE), random_state=SEED),
    "rusboost": RUSBoostClassifier(TREE, random_state=SEED),
}


def blobs(sizes, across=(0, 1.5, 3)):
    return make_blobs(sizes, centers=[[x, 0] for x in across[: len(sizes)]], random_state=0)


def built(key, X, y):
    data = load_dataset("haberman")
    factory = EstimatorFactory(
        ExperimentSpec(source=data.source), data, Rows(X, y), SEED, METRICS["f1"]
    )
    return Contender.of(key, "knn" if METHODS[key].takes_learner else "built-in").build(factory)


@pytest.mark.parametrize("sizes", [[150, 30], [40, 120, 25]], ids=str)
@pytest.mark.parametrize("key", ORACLES)
def test_a_rival_gives_the_probabilities_of_imbalanced_learn(key, sizes):
    X, y = blobs(sizes)
    new = np.random.default_rng(0).normal(1, 1.5, (200, 2))
    expected = ORACLES[key].fit(X, y).predict_proba(new)
    assert built(key, X, y).fit(X, y).predict_proba(new) == pytest.approx(expected)


@pytest.mark.parametrize("sizes", [[40, 2], [6, 3]], ids=str)
@pytest.mark.parametrize("key", SAMPLERS)
def test_a_sampler_takes_a_tiny_class(key, sizes):
    X, y = blobs(sizes, (0, 9))
    assert built(key, X, y).fit(X, y).predict([[0, 0]]).tolist() == [0]


@pytest.mark.parametrize("key", ["smote-enn", "borderline-smote", "adasyn"])
def test_one_row_has_no_neighbour_to_blend_with(key):
    X, y = blobs([20, 1])
    with pytest.raises(InputError, match="needs 2 training rows of every class"):
        built(key, X, y).fit(X, y)


@pytest.mark.parametrize(
    ("sizes", "across"), [([100, 20, 30], (0, 1, 50)), ([100, 20, 99], (0, 1, 2))]
)
def test_adasyn_leaves_a_class_that_is_due_no_rows_and_grows_the_others(sizes, across):
    X, y = blobs(sizes, across)
    with pytest.raises((RuntimeError, ValueError)):
        ADASYN().fit_resample(X, y)
    _, labels = built("adasyn", X, y).sampler.fit_resample(X, y)
    assert np.bincount(labels).tolist() == [100, pytest.approx(100, abs=10), sizes[2]]


def test_cleaning_away_a_whole_class_is_an_error():
    X, y = np.arange(21.0)[:, None], np.arange(21) % 2
    with pytest.raises(InputError, match="every training row of 1 of the classes"):
        built("enn", X, y).fit(X, y)


def test_a_learner_with_one_score_for_all_rows_keeps_its_own_threshold():
    X, y = blobs([90, 10])
    model = fit_model(("tuned-threshold", DummyClassifier()), X, y)
    assert not model.predict(X).any()
    assert any("keeps its own threshold" in note for note in model.notes_)


def test_rusboost_outlasts_a_first_tree_that_is_worse_than_guessing():
    X, y = blobs([190, 10], across=(0, 0.5))
    gave_up = 0
    for seed in range(10):
        assert RUSBoost(TREE, n_estimators=2, random_state=seed).fit(X, y).estimators_
        try:
            RUSBoostClassifier(TREE, n_estimators=2, random_state=seed).fit(X, y)
        except ValueError:
            gave_up += 1
    assert gave_up


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("shift", "is_tuned"), [(0.2, False), (2.5, True)])
def test_no_threshold_is_tuned_among_the_scores_of_a_collapsed_svm(seed, shift, is_tuned):
    """With a rare class inside the other, the best hinge loss is at w = 0, b = -1."""
    y = (np.arange(300) % 15 == 0).astype(int)
    X = np.random.default_rng(seed).normal(shift * y[:, None], size=(300, 10))
    model = fit_model(("tuned-threshold", "svm"), X, y)
    assert any("keeps its own threshold" in note for note in model.notes_) != is_tuned
    assert model.predict(X).any() == is_tuned
