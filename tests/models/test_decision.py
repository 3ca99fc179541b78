"""Calibration and thresholds, against known probabilities and scikit-learn's metrics."""

from functools import partial

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from scipy.special import expit, softmax
from sklearn import metrics

from overlapcore.errors import InputError
from overlapcore.models.decision import (
    SCORINGS,
    calibrate,
    choose_rule,
    log_odds,
    threshold_for_budget,
    threshold_for_cost,
    threshold_for_score,
)

ORACLES = {
    "f1_macro": partial(metrics.f1_score, average="macro"),
    "f1": metrics.f1_score,
    "g_mean": geometric_mean_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "matthews_corrcoef": metrics.matthews_corrcoef,
    "accuracy": metrics.accuracy_score,
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_sigmoid_is_recovered_in_any_units(rng, unit):
    margin = rng.normal(size=20_000)
    truth = rng.random(20_000) < expit(2 * margin - 3)
    calibration = calibrate(unit * (margin + 50), truth)
    found = calibration(unit * np.array([50, 51, 52]))
    assert found == pytest.approx(expit([-3, -1, 1]), abs=0.02)


def test_three_classes_are_recovered_and_a_useless_model_is_ignored(rng):
    margins = rng.normal(size=(10_000, 3, 2))
    true = softmax(2 * margins[:, :, 0] + [0, -1, -2], axis=1)
    codes = (rng.random((10_000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    calibration = calibrate(margins, codes)
    assert calibration.slopes == pytest.approx([2, 0], abs=0.1)
    assert abs(calibration(margins) - true).mean() < 0.01


@pytest.mark.parametrize("scores", [np.full(1000, 0.1), -np.arange(1000.0)], ids=["flat", "wrong"])
def test_a_score_without_signal_gives_the_class_share(scores):
    assert calibrate(scores, np.arange(1000) >= 800)(scores) == pytest.approx(0.2, abs=0.002)


def test_few_rows_never_give_certainty():
    scores = log_odds([0, 0, 0, 1])
    assert calibrate(scores, [0, 0, 0, 1])(scores) == pytest.approx([0.2] * 3 + [2 / 3], abs=1e-3)


@pytest.mark.parametrize("scoring", SCORINGS)
def test_no_threshold_scores_better(rng, scoring):
    truth = rng.random(80) < 0.25
    scores = np.round(2 * rng.normal(truth))
    best = max(ORACLES[scoring](truth, scores >= each) for each in {*scores, np.inf})
    chosen = threshold_for_score(scores, truth, scoring)
    assert ORACLES[scoring](truth, scores > chosen) == pytest.approx(best)


def test_neighbouring_floats_can_be_parted():
    scores = np.array([np.nextafter(1, 0), 1])
    assert (scores > threshold_for_score(scores, [0, 1], "f1")).tolist() == [False, True]


@pytest.mark.parametrize(("share", "rows"), [(0, 0), (0.2, 1), (0.5, 1), (0.6, 3), (1, 5)])
def test_a_budget_is_never_exceeded(share, rows):
    scores = np.array([1, 4, 3, 3, 2])
    assert (scores > threshold_for_budget(scores, share)).sum() == rows


@pytest.mark.parametrize("cost", [0, -1, np.inf, np.nan, "10"])
def test_a_cost_must_be_a_positive_number(cost):
    with pytest.raises(InputError, match="cost must be a positive number"):
        threshold_for_cost(cost)


def test_a_budget_must_be_a_share():
    with pytest.raises(InputError, match="from 0 to 1, not 50"):
        threshold_for_budget([1, 2], 50)


def test_a_cost_singles_out_the_positive_class():
    probabilities = np.array([[0.21, 0.7, 0.09], [0.19, 0.11, 0.7]])
    assert choose_rule(probabilities, 0, "f1_macro", cost=4)(probabilities).tolist() == [0, 2]


def test_balanced_accuracy_divides_by_the_class_shares(rng):
    probabilities = rng.dirichlet([8, 2, 1], 500)
    rule = choose_rule(probabilities, 2, "balanced_accuracy")
    expected = (probabilities / probabilities.mean(axis=0)).argmax(axis=1)
    assert rule(probabilities).tolist() == expected.tolist()
    assert choose_rule(probabilities, 2, "accuracy").weights.tolist() == [1, 1, 1]
