import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from overlapcore.errors import InputError
from overlapcore.models import sce_subsets, sce_svm
from overlapcore.models.sce_subsets import cluster_rows, committee_size, deal_subsets
from overlapcore.models.sce_svm import SCESVMClassifier


def imbalanced(majority, minority, seed=0, names=("common", "rare")):
    rng = np.random.default_rng(seed)
    is_rare = rng.permutation(majority + minority) < minority
    return rng.normal(size=(len(is_rare), 3)) + is_rare[:, None], np.array(names)[is_rare * 1]


def test_the_committee_is_odd_and_uses_every_majority_row():
    for seed in range(25):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(1, 20))
        s = n + int(rng.integers(0, 8 * n))
        X, y = imbalanced(s, n, seed)
        model = SCESVMClassifier(random_state=seed).fit(X.round(seed % 3), y)
        m = len(model.estimators_)
        assert m % 2 == 1 and s / n <= m < s / n + 2
        majority = np.flatnonzero(y == "common")
        assert_array_equal(model.majority_rows_, majority)
        assert_array_equal(np.unique(np.concatenate(model.subsets_)), majority)
        cluster_of = dict(zip(majority, model.clusters_, strict=True))
        for subset in model.subsets_[:-1]:
            assert sorted(cluster_of[row] for row in subset) == sorted(set(model.clusters_))


@pytest.mark.parametrize("names", [("common", "rare"), (1, 0)])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_equals_the_method_written_with_plain_svcs(monkeypatch, kernel, names):
    monkeypatch.setattr(sce_svm, "_CHUNK_ROWS", 50)
    (X, y), (unseen, _) = imbalanced(100, 20, names=names), imbalanced(60, 10, seed=1)
    model = SCESVMClassifier(C=2, kernel=kernel, random_state=0).fit(X, y)
    members = []
    for subset in model.subsets_:
        rows = np.concatenate([subset, np.flatnonzero(y == names[1])])
        members.append(SVC(C=2, kernel=kernel, gamma=1 / (3 * X.var())).fit(X[rows], y[rows]))
    right = np.array([np.sum(member.predict(X) == y) for member in members])
    weights = right / right.sum()
    scores = np.column_stack([member.decision_function(unseen) for member in members])

    assert_allclose(model.weights_, weights)
    assert_allclose(model.member_scores(unseen), scores, atol=1e-9)
    for voting, total in [("soft", scores @ weights), ("hard", np.sign(scores) @ weights)]:
        model.set_params(voting=voting)
        assert_allclose(model.decision_function(unseen), total, atol=1e-9)
        assert_array_equal(model.predict(unseen), np.where(total > 0, max(names), min(names)))


def test_the_seed_decides_the_subsets():
    X, y = imbalanced(60, 10)
    first, again, other = (SCESVMClassifier(random_state=s).fit(X, y).subsets_ for s in (0, 0, 1))
    assert_array_equal(np.concatenate(first), np.concatenate(again))
    assert not np.array_equal(first[0], other[0])


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({}, "aaaaaa", "only one class"),
        ({}, "aabbcc", "3 classes"),
        ({"voting": "loud"}, "aaaabb", "voting must"),
        ({"solver": "quick"}, "aaaabb", "solver must"),
        ({"kernel": "precomputed"}, "aaaabb", "precomputed"),
    ],
)
def test_bad_input_is_named(settings, labels, message):
    with pytest.raises(InputError, match=message):
        SCESVMClassifier(**settings).fit(np.eye(6), list(labels))


def test_the_papers_five_sets_give_its_committee_sizes():
    counts = [(500, 268), (3818, 1586), (225, 81), (576, 49), (19211, 789)]
    assert [committee_size(*pair) for pair in counts] == [3, 3, 3, 13, 25]
    assert [committee_size(s, 10) for s in (10, 11, 30, 31)] == [1, 3, 3, 5]


def test_dealing_worked_by_hand():
    # Three subsets from clusters of 1, 3 and 5 rows.
    clusters = np.array([2, 1, 2, 0, 2, 1, 2, 1, 2])
    for seed in range(10):
        subsets = deal_subsets(clusters, 3, np.random.RandomState(seed))
        drawn = [np.bincount(clusters[subset]).tolist() for subset in subsets]
        assert drawn == [[1, 1, 1], [1, 1, 1], [1, 1, 3]]
        assert np.bincount(np.concatenate(subsets)).tolist() == [1, 1, 1, 3, 1, 1, 1, 1, 1]


def test_few_distinct_rows_give_few_clusters():
    X = np.array([[5.0], [0.0], [5.0], [-0.0], [7.0]])
    clusters = cluster_rows(X, 4, np.random.RandomState(0))
    assert sorted(set(clusters)) == [0, 1, 2]
    assert clusters[0] == clusters[2] and clusters[1] == clusters[3]


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(sce_svm, "_EXACT_UP_TO", 500)
    monkeypatch.setattr(sce_svm, "_MOST_MINORITY_ROWS", 100)
    monkeypatch.setattr(sce_svm, "_MOST_MEMBERS_PER_PART", (7, 21))
    monkeypatch.setattr(sce_svm, "_MOST_WEIGHING_ROWS", 300)


@pytest.mark.parametrize(("rare", "members"), [(5, 21), (40, 13), (100, 7)])
def test_a_large_tables_committee_is_bounded_and_says_so(small_limits, rare, members):
    model = SCESVMClassifier(random_state=0).fit(*imbalanced(1_000, rare))
    assert (len(model.estimators_), len(model.majority_rows_)) == (members, members * rare)
    assert f"used {members} random majority rows" in model.approximations_[0]


def test_a_large_table_is_fitted_in_parts_that_use_every_row(small_limits):
    (X, y), (unseen, truth) = imbalanced(900, 300), imbalanced(3000, 1000, seed=1)
    model = SCESVMClassifier(C=2, random_state=0).fit(X, y)
    assert [(each.shape_fit_[0], each.C) for each in model.estimators_[:2]] == [(200, 6)] * 2
    assert len(model.estimators_) == 3 * 3
    assert len(set(model.clusters_)) == 300
    assert_array_equal(np.unique(np.concatenate(model.subsets_)), np.flatnonzero(y == "common"))
    parts, weights = model.approximations_
    assert "100 minority rows" in parts and "300 random" in weights

    exact = SCESVMClassifier(C=2, random_state=0, solver="exact").fit(X, y)
    assert (len(exact.estimators_), exact.approximations_) == (3, ())
    ours, theirs = (roc_auc_score(truth, m.decision_function(unseen)) for m in (model, exact))
    assert ours > theirs - 0.02


def test_only_a_large_table_has_its_members_limited(small_limits):
    small, large = (SCESVMClassifier(random_state=0).fit(*imbalanced(s, 5)) for s in (495, 496))
    assert (len(small.estimators_), small.approximations_) == (99, ())
    assert len(large.estimators_) == 21
    assert "21 random majority rows" in large.approximations_[0]


def test_memory_does_not_grow_with_rows_times_members(monkeypatch):
    monkeypatch.setattr(sce_svm, "_CHUNK_CELLS", 100_000)
    model = SCESVMClassifier(random_state=0).fit(*imbalanced(402, 2))
    unseen, _ = imbalanced(8000, 0)
    tracemalloc.start()
    model.predict(unseen)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8000 * 201 * 8 / 2


def test_plain_clusters_are_found():
    blob = np.repeat(np.arange(10), 5)
    for seed in range(5):
        rng = np.random.RandomState(seed)
        clusters = cluster_rows(blob[:, None] + 0.01 * rng.normal(size=(50, 2)), 10, rng)
        assert len(set(zip(blob, clusters, strict=True))) == len(set(clusters)) == 10


def test_the_clusters_of_a_large_class_are_spread_as_those_of_a_small_one(monkeypatch):
    X = np.random.default_rng(0).normal(size=(4000, 2))

    def mean_radius():
        clusters = cluster_rows(X, 400, np.random.RandomState(0))
        return np.mean(np.bincount(clusters, np.hypot(*X.T)) / np.bincount(clusters))

    usual = mean_radius()
    monkeypatch.setattr("overlapcore.models.sce_subsets._MANY_DISTANCES", 1_200_000)
    assert mean_radius() == pytest.approx(usual, rel=0.07)


@pytest.mark.parametrize("unit", [2.0**-100, 2.0**100])
def test_the_quick_clusters_are_the_same_in_any_units(monkeypatch, unit):
    monkeypatch.setattr(sce_subsets, "_MANY_DISTANCES", 0)
    monkeypatch.setattr(sce_subsets, "row_keys", lambda rows: np.arange(len(rows)))
    X, _ = imbalanced(200, 0)
    one, other = (cluster_rows(rows, 20, np.random.RandomState(0)) for rows in (X, X * unit))
    assert_array_equal(one[:, None] == one, other[:, None] == other)
