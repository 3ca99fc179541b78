import pytest
from scipy import stats

from overlapcore.experiments.statistics import Estimate, corrected_mean, holm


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


def test_holm_steps_down_and_its_intervals_agree_with_its_tests():
    raw = [0.04, 0.01, 0.03, 0.005]
    adjusted = holm([Estimate(stats.t.isf(p / 2, 9), 1.0, 9) for p in raw])
    assert [each.p_value for each in adjusted] == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert [each.clear for each in adjusted] == [False, True, False, True]
    assert [each.low > 0 for each in adjusted] == [False, True, False, True]


def test_equal_scores_are_no_difference():
    (same,) = holm([corrected_mean([0, 0, 0], 1 / 2)])
    assert (same.p_value, same.low, same.high) == (1, 0, 0)
