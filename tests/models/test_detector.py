import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector

# With a wide kernel and no row outside, each boundary is its class's interval.
X = np.array([[0], [4], [3], [7], [6], [9]])
Y = np.array(list("aabbcc"))


def test_three_intervals_worked_by_hand():
    detector = OverlapDetector(width=5).fit(X, Y)
    points = [[1], [3], [3.5], [5], [6.5], [20]]
    inside = ["".join(detector.classes_[row]) for row in detector.membership(points)]
    assert inside == ["a", "ab", "ab", "b", "bc", ""]
    assert detector.in_overlap(points).tolist() == [False, True, True, False, True, False]


def test_shuffling_rows_or_renaming_labels_keeps_the_overlap():
    for seed in range(25):
        rng = np.random.default_rng(seed)
        y = rng.integers(3, size=120)
        rows = (rng.normal(size=(120, rng.choice([2, 30]))) + 0.3 * y[:, None]).round(seed % 3)
        detector = OverlapDetector(rng.uniform(0.01, 0.5), rng.uniform(0.4, 2))
        expected = detector.fit(rows, y).in_overlap(rows)
        order, names = rng.permutation(120), np.array(["z", "m", "a"])
        assert expected.any()
        assert_array_equal(detector.fit(rows[order], y[order]).in_overlap(rows), expected)
        assert_array_equal(detector.fit(rows, names[y]).in_overlap(rows), expected)


def test_settings_by_class_fall_back_to_the_defaults():
    detector = OverlapDetector(nu={"b": 0.7}, width={"a": 2}, sigma={"c": 3}).fit(X, Y)
    settings = [(svdd.nu, svdd.width, svdd.sigma) for svdd in detector.svdds_]
    assert settings == [(0.1, 2, None), (0.7, 0.5, None), (0.1, 0.5, 3)]


def test_an_unknown_class_in_a_setting_is_an_error():
    with pytest.raises(InputError, match=r"width names the class 'd'.*'a', 'b', 'c'"):
        OverlapDetector(width={"d": 1}).fit(X, Y)


def test_a_lone_class_has_a_boundary_and_no_overlap():
    detector = OverlapDetector().fit(X[:2], Y[:2])
    assert detector.membership(X[:2]).all()
    assert not detector.in_overlap(X).any()


def test_reordered_columns_are_refused():
    table = pd.DataFrame({"p": X[:, 0], "q": -X[:, 0]})
    with pytest.raises(ValueError, match="feature names"):
        OverlapDetector().fit(table, Y).scores(table[["q", "p"]])


def test_a_subclass_s_own_scores_decide_what_is_inside():
    class Generous(OverlapDetector):
        def scores(self, X):
            return super().scores(X) + 2

    assert Generous(width=5).fit(X, Y).in_overlap([[1], [20]]).all()
