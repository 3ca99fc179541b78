import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import StratifiedKFold

from overlapcore import load_dataset
from overlapcore.data.duplicates import group_duplicates
from overlapcore.data.splitting import (
    Folds,
    cut_folds,
    hold_out,
    inner_folds,
    places_in_class,
    undersample,
)


def test_one_stray_copy_leaves_the_other_rows_in_their_usual_folds():
    y, groups = np.arange(200) % 3 == 0, np.r_[np.arange(199), 0]
    usual = StratifiedKFold(5, shuffle=True, random_state=0).split(y, y)
    for (_, ours), (_, theirs) in zip(Folds(5, 0).split(y, y, groups), usual, strict=True):
        assert set(ours) ^ set(theirs) <= {199}
        assert (0 in ours) == (199 in ours)


def test_time_folds_by_hand():
    times, y = [3, 3, 1, 1, 2, 2], [0, 1] * 3
    folds = Folds(2).split(y, y, np.c_[times, range(6)])
    assert [(a.tolist(), b.tolist()) for a, b in folds] == [
        ([2, 3], [4, 5]),
        ([2, 3, 4, 5], [0, 1]),
    ]


def test_a_panel_is_tested_on_later_rows_of_other_groups():
    who, when = np.divmod(np.arange(30 * 4), 4)
    folds = list(Folds(3, 0).split(who, who % 2, np.c_[when, who]))
    assert [(len(train), len(test)) for train, test in folds] == [(20, 10), (40, 10), (60, 10)]


@pytest.mark.parametrize("columns", [1, 2, 8])
@pytest.mark.parametrize("form", [np.array, pd.DataFrame, sparse.csr_array])
def test_an_oversampled_minority_is_found(columns, form):
    rows = np.r_[np.arange(300), np.repeat(np.arange(300, 310), 20)]
    X = np.random.default_rng(0).normal(size=(310, columns))[rows]
    assert pd.factorize(group_duplicates(form(X), rows >= 300))[0].tolist() == rows.tolist()


def test_chance_repeats_and_a_common_default_row_are_no_copies():
    rng = np.random.default_rng(0)
    y = rng.random(1000) < 0.2
    one_hot = pd.get_dummies(pd.DataFrame(rng.integers(0, 10, (1000, 2))).astype(str))
    inactive = rng.normal(size=(1000, 10)) * (rng.random((1000, 1)) < 0.5)
    for X in (rng.integers(0, 5, (1000, 4)), one_hot, inactive):
        assert group_duplicates(X, y) is None
    assert load_dataset("haberman").grouped.copies == 0
    assert load_dataset("letter").grouped.copies == 20_000 - len(
        load_dataset("letter").X.drop_duplicates()
    )


def test_a_copy_in_another_group_joins_the_two_groups():
    X = np.random.default_rng(0).normal(size=(60, 5))
    X[59] = X[0]
    groups = group_duplicates(X, np.arange(60) % 2, np.arange(60) // 3)
    assert pd.factorize(groups)[0].tolist() == [*np.arange(57) // 3, 0, 0, 0]


def test_thinning_removes_whole_groups():
    groups = np.arange(100) // 5
    kept = undersample(np.ones(100), 1, 0.2, groups=groups)
    assert sorted(np.bincount(groups[kept], minlength=20)) == [0] * 16 + [5] * 4
    assert set(kept) < set(undersample(np.ones(100), 1, 0.4, groups=groups))


def test_every_period_that_is_tested_has_every_class():
    y = np.isin(np.arange(60), [2, 25, 41])
    folds = Folds(5).split(y, y, np.c_[range(60), range(60)])
    assert [(len(train), test[0], test[-1]) for train, test in folds] == [
        (10, 10, 29),
        (30, 30, 59),
    ]


@pytest.mark.parametrize("times", [2, 9])
@pytest.mark.parametrize("serial", [False, True])
def test_a_copied_minority_is_found_among_a_few_discrete_columns(times, serial):
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(18, 80, 400), rng.integers(2, size=400), rng.integers(4, size=400)]
    rows = np.r_[np.repeat(np.arange(40), times), np.arange(40, 400)]
    X = np.c_[X[rows], rng.permutation(len(rows))] if serial else X[rows]
    groups = group_duplicates(X, rows < 40)
    assert all(len(set(groups[rows == row])) == 1 for row in range(40))


WAYS = {
    "folds": lambda y, groups, seed: cut_folds(y, groups, 4, seed),
    "in turn": lambda y, groups, seed: cut_folds(y, groups, 4, seed, turns=places_in_class(y)[1]),
    "inner": lambda y, groups, seed: inner_folds(y, y, groups, 4, seed),
    "splitter": lambda y, groups, seed: list(Folds(4, seed).split(y, y, groups)),
    "hold-out": lambda y, groups, seed: [hold_out(y, groups, seed)],
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_every_way_keeps_related_rows_apart_and_only_trains_on_a_lone_class(way, timed, seed):
    rng = np.random.default_rng(seed)
    group, time, y = (
        rng.integers(80, size=400),
        rng.integers(50, size=400),
        rng.integers(2, size=400),
    )
    y[np.flatnonzero(group == group[0])[:2]] = 2
    folds = WAYS[way](y, np.c_[time, group] if timed else group, seed)
    assert folds
    for train, test in folds:
        assert set(group[train]).isdisjoint(group[test])
        assert set(y[test]) == {0, 1}
        assert time[train].max() < time[test].min() if timed else 2 in y[train]


def test_a_small_class_lowers_the_number_of_folds_only_on_request():
    y = np.repeat([0, 1, 2], [20, 20, 2])
    assert [(y[test] == 2).sum() for _, test in cut_folds(y, None, 5, 0)] == [1, 1, 0, 0, 0]
    assert len(cut_folds(y, None, 5, 0, every_class=True)) == 2
