import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from overlapcore import Preprocessor
from overlapcore.models.naive_bayes import MixedNB

rng = np.random.default_rng(0)
y = np.repeat([0, 1], [30, 10])
X = rng.normal(size=(40, 2)) + y[:, None]


def test_without_categories_it_is_gaussian_naive_bayes():
    assert (MixedNB().fit(X, y).predict_proba(X) == GaussianNB().fit(X, y).predict_proba(X)).all()


def test_a_level_multiplies_the_odds_by_its_smoothed_counts():
    # The level has 10 rows of each class, where 15 and 5 would say nothing.
    level = np.arange(40) >= 20
    model = MixedNB(alpha=1).fit(np.c_[X, level, ~level], y)
    gaussian = GaussianNB().fit(X, y).predict_proba([[0, 0]])[0]
    seen, unseen = model.predict_proba([[0, 0, 1, 0], [0, 0, 0, 0]])
    assert seen[1] / seen[0] == pytest.approx(gaussian[1] / gaussian[0] * (11 / 6) / (11 / 16))
    assert unseen == pytest.approx(gaussian)


def test_constant_features_give_the_classes_shares():
    assert MixedNB().fit(np.full((40, 2), 3.0), y).predict_proba([[3, 9]])[0] == pytest.approx(
        [0.75, 0.25]
    )


@pytest.mark.parametrize("seed", range(5))
def test_sentinels_do_not_hide_the_other_values(seed):
    rng, labels = np.random.default_rng(seed), np.arange(600) % 2
    recorded = rng.random(600) < 0.7
    x = np.where(recorded, rng.normal(4 * labels), -9999)[:, None]
    rows = Preprocessor().fit_transform(x)
    # Means four deviations apart allow 97.7%.
    assert MixedNB().fit(rows, labels).score(rows[recorded], labels[recorded]) > 0.94
