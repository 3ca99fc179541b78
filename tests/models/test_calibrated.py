import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from overlapcore import InputError, Preprocessor, SeparatingClassifier
from overlapcore.models import CalibratedThresholdClassifier

RNG = np.random.default_rng(0)
X = RNG.normal(size=(1500, 2))
CHANCE = 1 / (1 + np.exp(2.5 - 1.7 * X[:, 0]))
Y = np.where(RNG.random(1500) < CHANCE, "ill", "well")


@pytest.mark.parametrize("outside", [False, True])
def test_in_a_pipeline_or_round_one_it_finds_the_true_probability(outside):
    table = pd.DataFrame({"x": X[:, 0], "plan": np.where(X[:, 1] > 0, "a", "b")})
    steps, options = (
        [Preprocessor(), SVC(kernel="linear", class_weight="balanced")],
        {"cost": 4, "random_state": 0},
    )
    if outside:
        model = CalibratedThresholdClassifier(make_pipeline(*steps), **options)
    else:
        model = make_pipeline(steps[0], CalibratedThresholdClassifier(steps[1], **options))
    probability = model.fit(table, Y).predict_proba(table)[:, 0]
    assert np.abs(probability - CHANCE).mean() < 0.03
    assert ((model.predict(table) == "ill") == (probability > 0.2)).all()


def test_a_budget_can_be_spent_on_new_rows():
    model = CalibratedThresholdClassifier(budget=0.1, random_state=0).fit(X, Y)
    assert (model.predict(X) == "ill").sum() == pytest.approx(150, abs=10)
    riskier = X[:200] + 1
    assert (model.predict(riskier) == "ill").sum() > 40
    assert (model.set_threshold(riskier).predict(riskier) == "ill").sum() == 20


@pytest.mark.parametrize("cv", [3, GroupKFold(3)], ids=repr)
def test_a_model_that_remembers_groups_is_not_calibrated_to_be_sure(cv):
    groups = np.arange(300) // 5
    rows, labels = X[groups], np.random.default_rng(1).integers(2, size=60)[groups]
    model = CalibratedThresholdClassifier(KNeighborsClassifier(1), cv=cv, random_state=0)
    assert model.fit(rows, labels, groups).predict_proba(rows).max() < 0.75
    assert model.set_params(cv=3).fit(rows, labels).predict_proba(rows).max() > 0.9


@pytest.mark.parametrize("setting", [{"cost": 0}, {"budget": 20}, {"cv": 1}, {"positive": "x"}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(InputError, match=f"{next(iter(setting))}|no class 'x'"):
        CalibratedThresholdClassifier(**setting).fit(X[:100], Y[:100])


@pytest.mark.parametrize("seed", range(3))
def test_a_schemes_sub_models_end_on_one_scale(seed):
    """Beyond x = 0 the first model knows one class, and gives a constant that means nothing."""
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(2000, 2))
    chance = np.where(rows[:, 0] > 0, 0.0, 1 / (1 + np.exp(-3 * rows[:, 1])))
    scheme = SeparatingClassifier(LogisticRegression(), RightHalf())
    model = CalibratedThresholdClassifier(scheme, random_state=0).fit(
        rows, rng.random(2000) < chance
    )
    assert np.abs(model.predict_proba(rows)[:, 1] - chance).mean() < 0.02


class RightHalf:
    def fit(self, X, y):
        return self

    def in_overlap(self, X):
        return X[:, 0] > 0


def test_a_budget_is_spent_although_the_probabilities_round_to_one():
    rng = np.random.default_rng(0)
    y = rng.random(1000) < 0.3
    rows = np.repeat(rng.normal(2 * y, 1)[:, None], 200, axis=1)  # Naive Bayes counts it 200 times.
    model = CalibratedThresholdClassifier(GaussianNB(), budget=0.05, random_state=0).fit(rows, y)
    assert (model.estimator_.predict_proba(rows)[:, 1] == 1).sum() > 200
    flagged = model.set_threshold(rows).predict(rows)
    assert set(np.flatnonzero(flagged)) == set(np.argsort(-rows[:, 0])[:50])
