import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_moons
from sklearn.tree import DecisionTreeClassifier

from overlapcore.models.smoteboost import SMOTEBoostClassifier

X = np.array([[0.0], [1], [2], [9], [10], [12]])
y = np.array([0, 0, 0, 0, 1, 1])


class AboveFive(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight):
        self.seen_ = X, y, sample_weight
        return self

    def predict_proba(self, X):
        return np.column_stack([X[:, 0] <= 5, X[:, 0] > 5]).astype(float)


def test_two_rounds_worked_by_hand():
    # One row of six is wrong: loss 1/6 and β = 1/5. That row then has half of all the weight.
    model = SMOTEBoostClassifier(AboveFive(), n_estimators=2, random_state=0).fit(X, y)
    assert model.estimator_weights_ == pytest.approx([np.log(5), 0], abs=1e-8)
    weights = model.estimators_[1].seen_[2]
    assert weights == pytest.approx([0.1, 0.1, 0.1, 0.5, 0.1, 0.1, 1 / 6, 1 / 6])


def test_every_round_sees_fresh_rows_between_the_minoritys():
    model = SMOTEBoostClassifier(AboveFive(), n_estimators=5, random_state=0).fit(X, y)
    synthetic = np.concatenate([member.seen_[0][6:, 0] for member in model.estimators_])
    assert len(set(synthetic)) == 10
    assert ((synthetic > 10) & (synthetic < 12)).all()
    assert model.estimators_[0].seen_[1][6:].tolist() == [1, 1]


def test_boosting_learns_what_one_round_cannot():
    X, y = make_moons((500, 100), noise=0.1, random_state=0)
    one, many = (
        SMOTEBoostClassifier(n_estimators=n, random_state=0).fit(X[:300], y[:300]) for n in (1, 50)
    )
    assert one.score(X[300:], y[300:]) < many.score(X[300:], y[300:]) > 0.98


def test_no_member_sees_a_fractional_category():
    class Strict(DecisionTreeClassifier):
        def fit(self, X, y, sample_weight=None):
            assert set(X[:, 1:].ravel()) == {0, 1} and (X[:, 1:].sum(axis=1) == 1).all()
            return super().fit(X, y, sample_weight)

    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(0, 5, 60), np.eye(4)[rng.integers(0, 4, 60)]]
    model = SMOTEBoostClassifier(Strict(), n_estimators=3, random_state=0).fit(
        X, np.arange(60) < 12
    )
    assert len(model.estimators_) == 3
