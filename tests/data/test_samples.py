from collections import Counter

import numpy as np
import pytest

from overlapcore.data import Folds
from overlapcore.data.splitting import stratified_sample, undersample
from overlapcore.errors import InputError

Y = np.array(["a"] * 950 + ["b"] * 50)


@pytest.mark.parametrize("seed", range(3))
def test_thinning_is_nested_and_spares_the_other_class(seed):
    fifth, two_fifths = undersample(Y, "b", 0.2, seed), undersample(Y, "b", 0.4, seed)
    assert Counter(Y[fifth]) == {"a": 950, "b": 10}
    assert set(fifth) < set(two_fifths)


def test_thinning_refuses_a_share_above_one():
    with pytest.raises(InputError, match="share kept"):
        undersample(Y, "b", 20)


def test_a_sample_keeps_the_proportions_unless_a_floor_is_asked_for():
    assert Counter(Y[stratified_sample(Y, 100)]) == {"a": 95, "b": 5}
    assert Counter(Y[stratified_sample(Y, 100, at_least=60)]) == {"a": 95, "b": 50}


@pytest.mark.parametrize("seed", range(10))
def test_groups_stay_whole_and_each_row_is_tested_once(seed):
    rng = np.random.default_rng(seed)
    groups, y = rng.integers(0, 40, 300), rng.choice(3, 300, p=[0.8, 0.15, 0.05])
    folds = list(Folds(5, seed).split(y, y, groups))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(300))
    for train, test in folds:
        assert set(groups[train]).isdisjoint(groups[test])
        assert set(y[test]) == {0, 1, 2}


def test_classes_are_spread_evenly_by_hand():
    # The rare class's groups hold 3, 2 and 1 rows: one fold takes the 3, the other the rest.
    groups, y = [0, 0, 0, 1, 1, 2, *range(3, 13)], np.r_[[1] * 6, [0] * 10]
    folds = Folds(2, 0).split(y, y, groups)
    assert [np.bincount(y[test]).tolist() for _, test in folds] == [[5, 3], [5, 3]]


def test_a_class_in_few_groups_lowers_the_number_of_folds():
    y = np.r_[[1] * 9, [0] * 30]
    assert len(list(Folds(10, 0).split(y, y, np.arange(39) // 3))) == 3


def test_thinning_leaves_the_minority_in_every_site():
    site, y = np.arange(600) % 6, np.arange(600) < 240
    kept = undersample(y, True, 0.2, groups=site)
    assert y[kept].sum() == 48
    assert set(site[kept][y[kept]]) == set(range(6))
