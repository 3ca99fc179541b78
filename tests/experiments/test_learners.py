import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from overlapcore.experiments.learners import LEARNERS

rng = np.random.default_rng(0)
y = np.repeat(["common", "rare"], [270, 30])
X = rng.normal(size=(300, 2)) + 0.8 * (y == "rare")[:, None]


@pytest.mark.parametrize("key", LEARNERS)
def test_class_weights_never_find_fewer_minority_rows(key):
    plain, weighted = (LEARNERS[key].build(weighted=w).fit(X, y).predict(X) for w in (False, True))
    assert (weighted == "rare").sum() >= (plain == "rare").sum()


def test_weighted_naive_bayes_has_a_uniform_prior():
    ours = LEARNERS["nb"].build(weighted=True).fit(X, y)
    uniform = GaussianNB(priors=[0.5, 0.5]).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(uniform.predict_proba(X))
