"""Costs, budgets and the Brier score in a comparison."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import TimeSeriesSplit
from sklearn.svm import SVC

from overlapcore import compare
from overlapcore.errors import InputError
from overlapcore.experiments import METRICS, rank
from overlapcore.experiments.out_of_fold import (
    ON_OTHER_FOLDS,
    ON_TRAINING_ROWS,
    out_of_fold,
)
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.scorers import scorer


def logistic_rows(n=1200, seed=0):
    """Rows whose true probability is known. About 15% are positive."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    chance = 1 / (1 + np.exp(2.5 - 1.7 * X[:, 0]))
    return X, (rng.random(n) < chance).astype(int), chance


def test_cost_by_hand_sets_one_class_against_the_rest():
    truth, predicted = np.array([2, 2, 2, 0, 1, 0]), np.array([2, 0, 1, 2, 0, 0])
    assert METRICS["cost"].value(Outcome(truth, predicted, 3, 2, cost=10)) == (2 * 10 + 1) / 6


@pytest.mark.parametrize("method", ["svm", "nb", ("smote", "logistic"), "class-weights"])
def test_any_method_comes_near_the_true_probability_and_the_least_cost(method):
    X, y, chance = logistic_rows()
    results = compare([method], X, y, cv=3, cost=8, add_baselines=False)
    rows = results.predictions().sort_values("row")
    flagged = rows["predicted"].to_numpy() == 1
    assert (flagged == (rows["probability"] > 1 / 9)).all()
    means = results.scores.groupby("metric")["value"].mean()
    assert means["cost"] == pytest.approx(np.where(y, 8 * ~flagged, flagged).mean())
    assert means["brier"] == pytest.approx(brier_score_loss(y, rows["probability"]))
    assert np.abs(rows["probability"] - chance).mean() < 0.04
    assert means["cost"] < 1.1 * np.where(y, 8 * (chance <= 1 / 9), chance > 1 / 9).mean()


@pytest.mark.parametrize("setting", [{"cost": 5}, {"budget": 0.2}])
@pytest.mark.parametrize("method", ["svm", "reference"])
def test_the_test_rows_choose_neither_calibration_nor_threshold(method, setting):
    X, y, _ = logistic_rows(200)
    other_X, other_y = X.copy(), y.copy()
    other_X[170:], other_y[150:] = 3, 1 - y[150:]
    options = {"cv": [(np.arange(50, 150), np.r_[:50, 150:200])], "add_baselines": False}
    first, second = (
        compare([method], *rows, positive=1, **options, **setting).predictions()[:70]
        for rows in ((X, y), (other_X, other_y))
    )
    assert first["predicted"].nunique() == 2
    pd.testing.assert_frame_equal(*(each[["predicted", "probability"]] for each in (first, second)))


class Spy(ClassifierMixin, BaseEstimator):
    """Fails if it scores a new row of a known group or, if `in_order`, of an earlier one."""

    def __init__(self, in_order=False):
        self.in_order = in_order

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), X
        return self

    def predict(self, X):
        groups, known = X[~np.isin(X[:, 0], self.seen_[:, 0]), 1], self.seen_[:, 1]
        assert not np.isin(groups, known).any()
        assert not self.in_order or (groups > known.max()).all()
        return np.zeros(len(X), dtype=int)


def test_inner_folds_keep_groups_together_and_follow_time():
    y, groups = (np.arange(120) % 3 == 0).astype(int), np.arange(120) // 4
    options = {"preprocess": False, "cost": 3}
    by_group = compare(Spy(), np.c_[:120, groups], y, cv=3, groups=groups, **options)
    by_time = compare(Spy(True), np.c_[:120, :120], y, cv=TimeSeriesSplit(2), **options)
    # A third of the rows are positive, which is above 1/4, so all are flagged.
    for results in (by_group, by_time):
        assert results.summary()["Score"].item() == pytest.approx(2 / 3, abs=0.02)


def test_a_kernel_matrix_and_a_tiny_third_class_can_be_calibrated():
    X, y, _ = logistic_rows(150)
    y[:2] = 2
    options = {"cv": 2, "positive": 1, "calibrate": True, "preprocess": False}
    given = compare(SVC(kernel="precomputed"), X @ X.T, y, **options).predictions()
    computed = compare(SVC(kernel="linear"), X, y, **options).predictions()
    np.testing.assert_allclose(given["probability"], computed["probability"], atol=1e-3)


@pytest.mark.parametrize("budget", [0.1, 120])
def test_a_budget_flags_about_that_many_rows_and_ranks_by_recall(budget):
    results = compare(["logistic"], *logistic_rows()[:2], cv=3, budget=budget)
    assert (results.predictions()["predicted"] == 1).sum() == pytest.approx(120, abs=15)
    assert "highest Recall" in results.verdict()


def test_a_budget_caps_what_a_cost_would_flag():
    X, y, _ = logistic_rows()
    flagged = [
        (compare("logistic", X, y, cv=3, cost=8, budget=each).predictions()["predicted"] == 1).sum()
        for each in (None, 0.9, 0.1)
    ]
    assert flagged[0] == flagged[1] > 2 * flagged[2]


@pytest.mark.parametrize("metric", ["cost", "brier"])
def test_lower_is_better_in_the_ranking_the_finding_and_the_verdict(metric):
    X, y, _ = logistic_rows()
    results = compare({"guess": DummyClassifier(), "line": LogisticRegression()}, X, y, cost=20)
    best, worst = results.summary(metric).itertuples()
    assert (best.Method, best.Finding) == ("line", "better")
    assert best.Difference == pytest.approx(best.Score - worst.Score)
    low, high = map(float, best.Interval.split(" to "))
    assert low < best.Difference < high < 0
    assert f"line has the lowest {METRICS[metric].label}" in results.verdict(metric)
    assert f"beats guess by {worst.Score - best.Score:.3f}" in results.verdict(metric)
    assert results.summary(metric, against="line")["Finding"][1] == "worse"


def test_an_interval_of_cost_may_pass_one():
    X, y, _ = logistic_rows()
    results = compare("logistic", X, y, cv=3, cost=100, budget=0.05)
    (standing,) = rank(results, "cost", results.levels[0])
    assert 1 < standing.low < standing.mean < standing.high


@pytest.mark.parametrize("metric", ["cost", "brier"])
def test_a_search_prefers_the_lower_value(metric):
    X, y, _ = logistic_rows()
    score = scorer(METRICS[metric], 1, cost=8)
    assert (
        0 > score(LogisticRegression().fit(X, y), X, y) > score(DummyClassifier().fit(X, y), X, y)
    )


@pytest.mark.parametrize("method", ["rbf-svm", "tuned-threshold"])
def test_a_search_can_aim_at_cost(method):
    X, y, _ = logistic_rows(150)
    options = {"cost": 4, "tune_metric": "cost", "tune_svm": True, "add_baselines": False}
    results = compare([method], X, y, cv=2, **options)
    assert results.summary()["Score"].item() < 4 * y.mean()


def test_a_metric_that_was_not_measured_says_how_to_get_it():
    results = compare(["nb"], *logistic_rows(100)[:2], cv=2)
    assert not {"brier", "cost"} & set(results.scores["metric"])
    assert "(calibrate=…)" in results.verdict("brier")
    assert "cost=…" in results.summary("cost")["Finding"].item()
    with pytest.raises(InputError, match="cost=…"):
        results.plot("cost")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cost": 0}, "cost: .*greater than 0"),
        ({"budget": 2.5}, "whole number of rows or a share"),
        ({"tune_metric": "cost"}, "give the cost of a miss"),
    ],
)
def test_a_bad_cost_or_budget_is_refused(spec, settings, message):
    with pytest.raises(InputError, match=message):
        spec(**settings)


@pytest.mark.parametrize(
    ("calibrate", "calibrated_on"), [(False, ON_OTHER_FOLDS), (True, ON_TRAINING_ROWS)]
)
def test_out_of_fold_rows_have_probabilities_after_any_run(calibrate, calibrated_on):
    X, y, chance = logistic_rows()
    results = compare([("class-weights", "nb")], X, y, cv=3, repeats=2, calibrate=calibrate)
    found = out_of_fold(results, results.contenders[0], results.levels[0])
    rows = results.predictions().query("method == 'class-weights'")
    assert (found.repeats, found.calibrated_on) == (2, calibrated_on)
    assert (found.truth == y[rows["row"] - 1]).all()
    assert (found.flagged == (found.score > 0)).all()
    true_chance = chance[rows["row"] - 1]
    assert np.abs(found.probability - true_chance).mean() < 0.03
    assert np.abs(expit(found.score) - true_chance).mean() > 0.15


class Rescaled(LogisticRegression):
    def decision_function(self, X):
        return super().decision_function(X) * self.scale_

    def fit(self, X, y):
        self.scale_ = 1000 if len(X) > 500 else 1
        return super().fit(X, y)


def test_margins_need_not_have_the_scale_that_they_had_on_inner_folds():
    X, y, _ = logistic_rows()
    steady, rescaled = (
        compare(model, X, y, cv=2, calibrate=True).predictions()["probability"]
        for model in (LogisticRegression(), Rescaled())
    )
    np.testing.assert_allclose(rescaled, steady, atol=1e-6)


@pytest.mark.parametrize("method", ["nb", ("separating", "nb"), ("smote", "nb")])
def test_a_budget_is_spent_although_naive_bayes_is_certain(method):
    """Sixty copies of one measurement make its probabilities round to 0 and 1."""
    X, y, _ = logistic_rows()
    X = X[:, :1] + np.random.default_rng(1).normal(0, 0.2, (len(y), 60))
    flagged = compare([method], X, y, cv=4, budget=0.05).predictions()
    flagged = flagged[flagged["method"] == flagged["method"].iloc[-1]].query("predicted == 1")
    assert len(flagged) == pytest.approx(60, abs=20)
    assert (flagged["true"] == 1).mean() > 0.5  # of 15%
