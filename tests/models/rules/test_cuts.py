import numpy as np
import pytest

from overlapcore.models.rules.cuts import SortedRows


@pytest.mark.parametrize("seed", range(5))
def test_cuts_of_a_subset_equal_counting_each_threshold_by_itself(seed):
    random = np.random.default_rng(seed)
    X = random.integers(0, 6, (40, 4)).astype(float)
    X[:, 2] = 7
    codes, weights = random.integers(0, 3, 40), random.uniform(0.1, 3, 40)
    wanted = random.random(40) < 0.6
    rows = SortedRows.of(X).where(wanted)

    cuts = rows.cuts(codes, weights, 3)

    tests = [(j, value) for j in range(4) for value in np.unique(X[wanted, j])[:-1]]
    assert list(zip(cuts.feature, rows.values[cuts.feature, cuts.position], strict=True)) == tests
    below = [
        [weights[wanted & (codes == code) & (X[:, j] <= value)].sum() for j, value in tests]
        for code in range(3)
    ]
    np.testing.assert_allclose(cuts.below, below, atol=1e-12)
    np.testing.assert_allclose(cuts.total, np.bincount(codes[wanted], weights[wanted]))


@pytest.mark.parametrize(
    ("low", "high"), [(1, 2), (np.nextafter(1, 0), 1), (1e308, 1.7e308), (-1.7e308, 1.7e308)]
)
def test_the_middle_of_a_gap_separates_its_two_sides(low, high):
    assert low <= SortedRows.of(np.array([[high], [low]], dtype=float)).middle(0, 0) < high
