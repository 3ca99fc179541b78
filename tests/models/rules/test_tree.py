import numpy as np
import pytest
from scipy.stats import binom

from overlapcore.models.rules.cuts import SortedRows
from overlapcore.models.rules.tree import Node, TreeBuilder, pessimistic_errors


@pytest.mark.parametrize(("rows", "rate"), [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_error_estimates_of_pure_leaves_are_one_minus_the_root_of_the_confidence(rows, rate):
    assert pessimistic_errors(np.array([rows, 0.0]), 0.25) / rows == pytest.approx(rate, abs=5e-4)


def test_at_the_estimated_rate_so_few_errors_have_a_chance_equal_to_the_confidence():
    rate = pessimistic_errors(np.array([2.0, 15.0, 1.0]), 0.25) / 18
    assert binom.cdf(3, 18, rate) == pytest.approx(0.25)


def test_gain_ratio_decides_among_the_features_with_at_least_average_gain():
    # Of 20 rows a class, each feature marks so many. The gains are 0.278, 0.273 and 0.108;
    # the ratios 0.278, 0.355 and 0.230. Only with the third is the second above the average.
    marked = [(16, 4), (9, 0), (4, 0)]
    X = np.array([np.r_[np.arange(20) < a, np.arange(20) < b] for a, b in marked], float).T

    def chosen(X):
        builder = TreeBuilder(X, np.repeat([0, 1], 20), np.ones(40), 2, 2, 0.25)
        return builder._choose_test(SortedRows.of(X))[0]

    assert chosen(X[:, :2]) == 0
    assert chosen(X) == 1


def pruned(X, codes):
    """Prune the tree `x0 <= 0 ? leaf : (x1 <= 0 ? leaf : leaf)`."""
    empty = np.zeros(2)
    tree = [Node(empty, 0, 0.0, (1, 2)), Node(empty), Node(empty, 1, 0.0, (3, 4))]
    tree += [Node(empty), Node(empty)]
    TreeBuilder(np.array(X, float), np.array(codes), np.ones(len(X)), 2, 2, 0.25)._prune(tree)
    return tree


def test_a_subtree_becomes_a_leaf_when_that_is_expected_to_err_less():
    # Three pure leaves: 6·0.206 + 9·0.143 + 1·0.75 = 3.27 errors. One leaf: 16·0.160 = 2.55.
    root = pruned([[0, 1]] * 6 + [[1, 0]] * 9 + [[1, 1]], [0] * 15 + [1])[0]
    assert root.children == ()
    assert root.counts.tolist() == [15, 1]


def test_the_larger_branch_is_raised_when_it_also_explains_the_other_rows():
    # As grown: 2·0.5 + 2·(10·0.129) = 3.59 errors. With x1 at the root: 12·0.109 + 1.29 = 2.60.
    tree = pruned([[0, 0]] * 2 + [[1, 0]] * 10 + [[1, 1]] * 10, [0] * 12 + [1] * 10)
    assert tree[0].feature == 1
    assert [tree[child].counts.tolist() for child in tree[0].children] == [[12, 0], [0, 10]]


def test_a_subtree_that_earns_its_place_is_kept():
    tree = pruned([[0, 0]] * 10 + [[1, 0]] * 10 + [[1, 1]] * 10, [1] * 10 + [0] * 10 + [1] * 10)
    assert (tree[0].feature, tree[2].feature) == (0, 1)
