import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from overlapcore.errors import InputError
from overlapcore.models import sce_svm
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
        ({"kernel": "precomputed"}, "aaaabb", "precomputed"),
    ],
)
def test_bad_input_is_named(settings, labels, message):
    with pytest.raises(InputError, match=message):
        SCESVMClassifier(**settings).fit(np.eye(6), list(labels))
