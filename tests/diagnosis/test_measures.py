import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from overlapcore.diagnosis import measures
from overlapcore.diagnosis.measures import count_duplicates, feature_overlap

# Each gap is wider than the last, so the spanning tree is the chain and nothing is tied.
LINE = np.array([[0.0], [1], [3], [6], [10], [15], [21]])
CODES = np.array([0, 0, 1, 0, 1, 1, 1])


def neighbours(X, codes):
    return measures.foreign_neighbours(np.asarray(X, float), np.array(codes), np.arange(len(X)))[:2]


def test_fisher_ratio_worked_by_hand():
    # First feature: means 1 and 6, variances 1 and 4. The second is weaker, the third constant.
    X = np.array([[0, 0, 0.1], [2, 2, 0.1], [4, 1, 0.1], [8, 3, 0.1]])
    assert_allclose(measures.fisher_ratios(X, np.array([0, 0, 1, 1])), [5, 5])


def test_fisher_ratio_sets_each_class_against_the_rest():
    # {0, 2} against {4, 6, 8, 10}: (1 − 7)²/(1 + 5). The middle class shares its rest's mean.
    X, codes = np.arange(0.0, 12, 2)[:, None], np.repeat([0, 1, 2], 2)
    assert_allclose(measures.fisher_ratios(X, codes), [6, 0, 6])


def test_fisher_ratio_of_a_copy_of_the_label_is_infinite():
    assert np.isinf(measures.fisher_ratios(CODES[:, None] * 0.1, CODES)).all()


def test_n1_n3_and_kdn_worked_by_hand():
    n3, kdn = neighbours(LINE, CODES)
    assert n3.tolist() == [0, 0, 1, 1, 1, 0, 0]
    assert_allclose(kdn * 5, [3, 3, 3, 3, 3, 2, 2])
    on_border = measures.on_class_border(LINE, CODES, np.random.default_rng(0))
    assert on_border.tolist() == [0, 1, 1, 1, 1, 0, 0]


def test_row_types():
    kdn = np.array([0, 1, 2, 3, 4, 4, 4, 5]) / 5
    of_neighbour = np.array([0, 0, 0, 0, 3, 4, 5, 0]) / 5
    names = [measures.ROW_TYPES[kind] for kind in measures.row_types(kdn, of_neighbour)]
    assert names == ["safe"] * 2 + ["borderline"] * 3 + ["rare"] * 2 + ["outlier"]


def test_tied_neighbours_share_their_place():
    # From row 0: two at distance 1 (one foreign), then four at 2 (three foreign) for three places.
    n3, kdn = neighbours([[0], [1], [-1], [2], [2], [-2], [-2]], [0, 0, 1, 0, 1, 1, 1])
    assert n3[0] == 0.5
    assert kdn[0] == pytest.approx((1 + 3 * 3 / 4) / 5)


def test_a_twin_is_a_neighbour_and_a_row_is_not_its_own():
    n3, kdn = neighbours([[0], [0], [9]], [0, 1, 1])
    assert n3.tolist() == [1, 1, 0.5]
    assert kdn.tolist() == [1, 0.5, 0.5]


def test_agrees_with_a_full_distance_matrix():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, codes = rng.normal(size=(300, 1 + seed)), rng.choice(3, size=300, p=[0.8, 0.1, 0.1])
        distances = cdist(X, X)
        foreign = codes[distances.argsort(axis=1)[:, 1:6]] != codes[:, None]
        assert_allclose(neighbours(X, codes), [foreign[:, 0], foreign.mean(axis=1)])
        edges = np.transpose(minimum_spanning_tree(distances).nonzero())
        expected = np.unique(edges[codes[edges[:, 0]] != codes[edges[:, 1]]])
        assert_array_equal(np.flatnonzero(measures.on_class_border(X, codes, rng)), expected)


def test_identical_rows_sorted_by_class_do_not_look_separate():
    # In a random chain, a row has a neighbour of the other class three times in four.
    codes = np.repeat([0, 1], 200)
    on_border = measures.on_class_border(np.ones((400, 2)), codes, np.random.default_rng(0))
    assert_allclose([on_border[:200].mean(), on_border[200:].mean()], 0.75, atol=0.1)


def test_balanced_kdn_ignores_imbalance():
    rng = np.random.default_rng(0)
    X, rare = rng.normal(size=(2_500, 2)), np.arange(2_500) < 50
    assert measures.balanced_kdn(X, rare, rng) == pytest.approx(0.5, abs=0.05)
    assert measures.balanced_kdn(X + 20 * rare[:, None], rare, rng) == 0
    assert np.isnan(measures.balanced_kdn(X, np.arange(2_500) < 9, rng))


def test_feature_overlap_worked_by_hand():
    X = pd.DataFrame(
        {
            "shifted": [1.0, 2, 3, 4, 3, 4, 5, 6],  # 1 to 2 holds half of one class only
            "nested": [1.0, 2, 8, 9, 4, 5, 5, 6],  # 4 to 6 holds all of one class only
            "gaps": [np.nan, np.nan, np.nan, 1, 1, 1, 1, 1],  # missing holds ¾ against none
            "category": list("xxxyxxyy"),  # shared: ½ in x and ¼ in y
            "alike": [1.0, 2, 3, 4, 4, 3, 2, 1],
        }
    )
    table = feature_overlap(X, np.repeat([0, 1], 4))
    assert table.feature.tolist() == ["alike", "category", "shifted", "gaps", "nested"]
    assert table.overlap.tolist() == [1, 0.75, 0.5, 0.25, 0]


def test_many_values_approach_the_densities_common_area():
    codes = np.repeat([0, 1], 20_000)
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(2.0 * codes)})
    assert feature_overlap(X, codes).overlap[0] == pytest.approx(0.3173, abs=0.01)  # 2Φ(−1)


def test_duplicates_worked_by_hand():
    X = pd.DataFrame({"x": [1, 1, 1, np.nan, np.nan, 1, 2], "c": list("aaabbba")})
    # Rows 0–2 are twins with two labels; rows 3 and 4 are twins with one.
    assert count_duplicates(X, np.array([0, 1, 0, 1, 1, 0, 1])) == (3, 3)
