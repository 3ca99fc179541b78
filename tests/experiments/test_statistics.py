import numpy as np
import pytest
from scipy import stats

from overlapcore.experiments.statistics import Estimate, bonferroni, corrected_mean, holm_adjusted


def test_the_corrected_test_matches_a_worked_example():
    # Mean 0.03, s² = 0.001/4. The variance is s²(1/5 + 1/4) = 0.0001125, so t = 2√2.
    # With 4 degrees of freedom, p = 1 − t(t² + 6)/(t² + 4)^1.5, and t₀.₉₇₅ = 2.776445.
    estimate = corrected_mean([0.01, 0.02, 0.03, 0.04, 0.05], 1 / 4)
    assert estimate.error == pytest.approx(0.0106066, abs=1e-7)
    assert estimate.p_value == pytest.approx(1 - 8**0.5 * 14 / 12**1.5)
    assert estimate.interval() == pytest.approx((0.000551, 0.059449), abs=1e-6)


def test_repeats_cannot_shrink_the_error_below_the_correction():
    many = corrected_mean([0.0, 0.2] * 5000, 1 / 9)
    assert many.error == pytest.approx(0.1 / 3, rel=1e-2)


def test_a_difference_is_clear_exactly_if_its_interval_excludes_zero():
    raw = [0.04, 0.01, 0.03, 0.005]
    adjusted = bonferroni([Estimate(stats.t.isf(p / 2, 9), 1.0, 9) for p in raw])
    assert [each.p_value for each in adjusted] == pytest.approx([0.16, 0.04, 0.12, 0.02])
    assert holm_adjusted(raw) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert [each.low > 0 for each in adjusted] == [False, True, False, True]
    assert [each.clear for each in adjusted] == [False, True, False, True]
    reach = [each.high - each.mean for each in adjusted]
    assert reach == pytest.approx([stats.t.isf(0.025 / 4, 9)] * 4)


def test_the_intervals_hold_together_in_95_of_100_runs():
    # Three real gains and one of zero: Holm's last step would narrow the intervals to 95% each.
    rng, truth = np.random.default_rng(0), np.array([5, 5, 5, 0])
    covered = []
    for samples in rng.normal(truth[:, None], size=(600, 4, 10)):
        found = bonferroni([corrected_mean(each, 0) for each in samples])
        covered.append(
            all(each.low <= t <= each.high for each, t in zip(found, truth, strict=True))
        )
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_equal_scores_are_no_difference():
    (same,) = bonferroni([corrected_mean([0, 0, 0], 1 / 2)])
    assert (same.p_value, same.low, same.high) == (1, 0, 0)
