"""The reference model, on problems whose true probabilities are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import norm
from sklearn.datasets import make_blobs
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit
from sklearn.svm import SVC

from overlapcore import InputError, ReferenceClassifier, compare
from overlapcore.data.splitting import Folds
from overlapcore.models.reference_members import MEMBERS
from overlapcore.models.relevance import column_relevance


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def gaussians(rng, n_common, n_rare):
    """Two classes 2σ apart, and each row's true probability of the rare one."""
    y = np.repeat([0, 1], [n_common, n_rare])
    X = rng.normal(size=(len(y), 2)) + np.outer(y, [2, 0])
    return X, y, expit(2 * X[:, 0] - 2 + np.log(n_rare / n_common))


def fit(X, y, groups=None, **parameters):
    return ReferenceClassifier(**{"random_state": 0, "cv": 3} | parameters).fit(X, y, groups)


def test_probabilities_and_error_are_near_the_true_ones_in_any_units(rng):
    X, y, _ = gaussians(rng, 680, 120)
    new, new_y, true = gaussians(rng, 6800, 1200)
    units = [1e-4, 1e4]
    model = fit(X * units, y, scoring="balanced_accuracy")
    assert abs(model.predict_proba(new * units)[:, 1] - true).mean() < 0.03
    accuracy = balanced_accuracy_score(new_y, model.predict(new * units))
    assert accuracy == pytest.approx(norm.cdf(1), abs=0.02)
    assert model.threshold_ == pytest.approx(0.15, abs=0.01)


@pytest.mark.parametrize(("group_size", "folds"), [(1, 2), (2, 4), (10, 5)])
def test_folds_end_once_every_class_has_enough_rows_or_groups(rng, group_size, folds):
    X, y, _ = gaussians(rng, 400, 100)
    model = ReferenceClassifier(random_state=0, calibration_rows=40)
    model.fit(X, y, groups=np.arange(500) // group_size)
    assert np.isfinite(model.oof_probabilities_[:, 1]).sum() == 100 * folds


@pytest.mark.parametrize("enough", [20, None])
def test_only_a_lesser_member_keeps_the_fit_of_a_fold(rng, monkeypatch, enough):
    last = {}
    for name, member in MEMBERS.items():

        def recorded(X, y, seed, name=name, member=member):
            last[name] = len(y)
            return member.fit(X, y, seed)

        monkeypatch.setitem(MEMBERS, name, member._replace(fit=recorded))
    X, y, _ = gaussians(rng, 400, 100)
    model = ReferenceClassifier(random_state=0, calibration_rows=enough).fit(X, y)
    lesser = {name for name, share in model.weights_.items() if enough and share < 1 / 8}
    assert last == {name: 400 if name in lesser else 500 for name in MEMBERS}
    assert bool(model.approximations_) == bool(lesser) == bool(enough)


@pytest.mark.parametrize(
    "cv", [TimeSeriesSplit(3), ShuffleSplit(3, test_size=0.3, train_size=0.3, random_state=0)]
)
def test_no_member_keeps_a_fit_that_lacks_the_latest_rows_or_most_of_them(rng, cv):
    X, y, _ = gaussians(rng, 100, 100)
    order = rng.permutation(200)
    assert fit(X[order], y[order], cv=cv, calibration_rows=5).approximations_ == ()


def test_a_sample_that_keeps_the_minority_leaves_the_probabilities_right(rng, monkeypatch):
    seen = []
    for name, member in MEMBERS.items():

        def recorded(X, y, seed, member=member):
            seen.append(np.bincount(y).tolist())
            return member.fit(X, y, seed)

        monkeypatch.setitem(MEMBERS, name, member._replace(fit=recorded, most_rows=400))
    X, y, _ = gaussians(rng, 4900, 100)
    model = fit(X, y)
    assert seen[-1] == [300, 100]
    assert "on 3,000 rows" in model.approximations_[0]
    new, _, true = gaussians(rng, 4900, 100)
    found = model.predict_proba(new)[:, 1]
    assert found.mean() == pytest.approx(0.02, abs=0.005)
    assert abs(found - true).mean() < 0.01


def test_xor_is_found_among_idle_columns(rng):
    X = rng.normal(size=(400, 40))
    y = X[:, 3] * X[:, 17] > 0
    model = fit(X, y)
    assert (model.oof_probabilities_.argmax(axis=1) == y).mean() > 0.9
    assert max(model.weights_, key=model.weights_.get) == "screened SVM"


@pytest.mark.parametrize("columns", [[], [5], [2, 9], [1, 4, 20]], ids=str)
def test_only_the_columns_that_set_the_class_are_relevant(rng, columns):
    X = np.hstack([rng.normal(size=(600, 25)), rng.random((600, 5)) < 0.02])
    y = ((X[:, columns] > 0).sum(axis=1) + (rng.random(600) < 0.1)) % 2
    assert np.flatnonzero(column_relevance(X, y)).tolist() == columns


@pytest.mark.parametrize("n_classes", [2, 4])
def test_svm_margins_are_libsvms(n_classes):
    X, y = make_blobs(120, centers=n_classes, cluster_std=3, random_state=0)
    svm = SVC(C=3, gamma=4 / X.var(axis=0).sum(), class_weight="balanced")
    pairs = svm.set_params(decision_function_shape="ovo").fit(X, y).decision_function(X)
    margins = MEMBERS["local SVM"].fit(X, y, 0)(X)
    if n_classes == 4:  # The pairs are 01, 02, 03, 12, 13, 23.
        pairs, margins = np.min([-pairs[:, 1], -pairs[:, 3], pairs[:, 5]], axis=0), margins[:, 2]
    assert_allclose(margins, pairs, atol=0.01)


def test_copies_of_noise_look_learnable_only_without_their_groups(rng):
    groups = np.repeat(np.arange(150), 3)
    X, y = rng.normal(size=(150, 5))[groups], groups % 3 == 0
    leaked, honest = (fit(X, y, each).oof_probabilities_[:, 1] for each in (None, groups))
    assert roc_auc_score(y, leaked) > 0.9
    assert roc_auc_score(y, honest) < 0.6


def test_in_time_order_the_earliest_rows_are_not_scored(rng):
    X, y, _ = gaussians(rng, 150, 50)
    times = rng.permutation(200)
    model = fit(X, y, np.column_stack([times, np.arange(200)]), cv=Folds(3))
    assert np.isnan(model.oof_probabilities_[:, 1]).tolist() == (times < 50).tolist()


def test_a_cost_sets_the_threshold_of_the_named_class(rng):
    X, y, _ = gaussians(rng, 100, 50)
    model = fit(X, np.array(["stay", "leave"])[y], cost=9, positive="stay")
    assert model.threshold_ == 0.1
    assert ((model.predict(X) == "stay") == (model.predict_proba(X)[:, 1] > 0.1)).all()


@pytest.mark.parametrize("sizes", [(30, 1), (30, 2), (1, 1), (30, 30, 1), (30, 30, 2)], ids=str)
def test_tiny_classes_do_not_spoil_the_others(sizes):
    X, y = make_blobs(sizes, centers=[[0, 0], [20, 0], [0, 20]][: len(sizes)], random_state=0)
    model = fit(X, y)
    large = np.isin(y, np.flatnonzero(np.array(sizes) == max(sizes)))
    assert model.predict(X)[large].tolist() == y[large].tolist()
    has_folds = sorted(sizes)[-2] > 1
    assert np.isfinite(model.oof_probabilities_[large]).all() == has_folds
    assert any("not calibrated" in each for each in model.approximations_) != has_folds


def test_constant_columns_give_the_class_shares():
    X, y = np.full((120, 3), 0.7), np.arange(120) < 30
    assert fit(X, y).predict_proba(X)[:, 1] == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"scoring": "auc"}, "scoring must be one of f1_macro"),
        ({"cost": 0}, "cost must be a positive number"),
        ({"positive": 7}, "There is no class 7"),
        ({"cv": 1}, "at least 2 folds"),
    ],
)
def test_bad_parameters_are_named(rng, parameters, message):
    with pytest.raises(InputError, match=message):
        fit(*gaussians(rng, 20, 10)[:2], **parameters)


def test_a_comparison_passes_on_its_groups_and_its_metric(rng):
    groups = np.repeat(np.arange(120), 3)
    X, y = (each[groups] for each in gaussians(rng, 100, 20)[:2])
    methods = {"key": "reference", "own": ReferenceClassifier("g_mean", random_state=0)}
    results = compare(methods, X, y, cv=2, groups=groups, tune_metric="g_mean", add_baselines=False)
    scores = results.scores.pivot_table("value", ["metric", "fold"], "method")
    assert scores["key"].tolist() == scores["own"].tolist()


@pytest.mark.parametrize("either_way", [False, True])
def test_the_difference_of_two_nearly_equal_columns_is_found(rng, either_way):
    y, billed = np.arange(300) < 60, rng.uniform(50, 2000, 300)
    gap = y * rng.uniform(5, 15, 300) * (rng.choice([-1, 1], 300) if either_way else 1)
    X = np.c_[billed, billed - gap + rng.normal(0, 0.2, 300), rng.normal(size=300)]
    assert roc_auc_score(y, fit(X, y).oof_probabilities_[:, 1]) > 0.99


@pytest.mark.parametrize("rows", [0, -1, 0.5, "many"])
def test_calibration_rows_must_be_a_count(rng, rows):
    with pytest.raises(InputError, match="calibration_rows must be a whole number"):
        fit(*gaussians(rng, 20, 10)[:2], calibration_rows=rows)
