import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from overlapcore.models.kernel import (
    RbfExpansions,
    rbf_grid_sums,
    rbf_kernel,
    rbf_sums,
    rbf_sums_below,
    rbf_sums_reach,
    row_keys,
)


def by_definition(X, centres, weights, gamma):
    return np.exp(-gamma * cdist(X, centres, "sqeuclidean")) @ weights


@pytest.mark.parametrize(("shift", "gamma"), [(0, 0.5), (1e9, 0.5), (0, 1e12)])
def test_sums_match_the_definition_across_blocks(shift, gamma):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(700, 3)) + shift, rng.normal(size=(300, 2))
    expected = by_definition(X, X[:300], weights, gamma)
    assert_allclose(rbf_sums(X, X[:300], weights, gamma), expected, atol=1e-10)
    assert_allclose(rbf_sums(X, X[:300], weights, gamma, single=True), expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_sums_below_a_level_are_exact_and_the_others_stay_between_it_and_the_truth(seed):
    rng = np.random.default_rng(seed)
    features = rng.choice([2, 30])
    X, gamma = rng.normal(size=(500, features)), rng.choice([0.05, 0.2]) / features
    shares = rng.dirichlet(np.ones(40))
    true = by_definition(X, X[:40], shares, gamma)
    level = np.quantile(true, 0.1)
    sums = rbf_sums_below(level, X, X[:40], shares, gamma)
    assert_allclose(sums[true < level], true[true < level], atol=1e-12)
    assert ((sums > level) == (true > level)).all()
    assert (sums <= true + 1e-12).all()
    assert (sums < true - 1e-10).mean() > 0.5  # Most were settled without their kernels.


@pytest.mark.parametrize("unit", [1e-100, 1e-44, 1e-6, 1, 1e38, 1e100])
@pytest.mark.parametrize("seed", range(6))
def test_single_precision_never_changes_which_sums_reach_a_level(seed, unit):
    rng = np.random.default_rng(seed)
    features = rng.choice([2, 30])
    X, gamma = rng.normal(size=(2_000, features)), rng.choice([1e-6, 0.2, 1]) / features
    centres, shares = X[:100].copy(), rng.dirichlet(np.ones(100))
    # The level runs through a clump that is too tight for single precision. Some rows lie far off.
    X[:200] = X[-1] + 1e-7 * rng.normal(size=(200, features))
    X[200:204] *= np.array([[1e3], [1e19], [1e30], [1e45]])
    true = by_definition(X, centres, shares, gamma)
    level = np.median(true[:200])
    found = rbf_sums_reach(level, X * unit, centres * unit, shares, gamma / unit**2)
    clear = np.abs(true - level) > 1e-13 * level
    assert (found == (true >= level))[clear].all()


@pytest.mark.parametrize("rows", [1, 200, 700])
def test_the_kernel_of_a_table_with_itself_matches_the_definition(rows):
    X = np.random.default_rng(0).normal(size=(rows, 3))
    assert_allclose(rbf_kernel(X, X, 0.5), by_definition(X, X, np.eye(rows), 0.5), atol=1e-12)


def test_sums_never_hold_the_whole_kernel_matrix():
    X = np.random.default_rng(0).normal(size=(5_000, 2))
    tracemalloc.start()
    rbf_sums(X, X, np.ones(len(X)), 1.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.05 * 8 * len(X) ** 2


def test_grid_sums_match_the_definition():
    rng = np.random.default_rng(0)
    centres, weights = rng.normal(size=(2_000, 2)), rng.random(2_000)
    xs, ys = np.linspace(-3, 90, 40), np.linspace(-2, 2, 30)
    points = np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2)
    expected = by_definition(points, centres, weights, 2.0).reshape(30, 40)
    assert_allclose(rbf_grid_sums(xs, ys, centres, weights, 2.0), expected, atol=1e-10)


@pytest.mark.parametrize(
    "supports", [[[0, 1, 2], [2, 3], [5, 2, 0]], [[0, 1], [2, 3]], [[0, 1], [1, 0]]]
)
def test_expansions_are_right_with_some_none_or_all_centres_shared(supports):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(6, 2)), [rng.normal(size=len(rows)) for rows in supports]
    expected = [
        by_definition(X, X[rows], w, 0.7) for rows, w in zip(supports, weights, strict=True)
    ]
    found = RbfExpansions(X, [np.array(rows) for rows in supports], weights, 0.7)(X)
    assert_allclose(found.T, expected, atol=1e-12)


def test_row_keys_treat_both_zeros_alike_in_any_memory_layout():
    keys = row_keys(np.asfortranarray([[0.0, 1.0], [-0.0, 1.0], [1.0, 0.0]]))
    assert keys[0] == keys[1] != keys[2]
