"""Folds in which no row is tested on its relative: its copy, a row of its group, or its future."""

import heapq
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import BaseCrossValidator, StratifiedKFold
from sklearn.utils import check_random_state

from overlapcore.arrays import Indices, Mask
from overlapcore.data.columns import typed_frame
from overlapcore.errors import InputError

RowSplit = tuple[Indices, Indices]
"""The positions of a fold's training rows, and of its test rows."""

# Up to this share of repeated rows, plain stratified folds are kept, and each repeat is moved to
# the fold of its group's first row.
_FEW_MOVES = 0.02
_TESTED_SHARE_OF_GROUPS = 1 / 3
_SHUFFLES = 5
_SPARSE_RUNS = 100


class StratifiedFolds(BaseCrossValidator):
    """Shuffled stratified folds. Given `groups`, no group is in more than one fold.

    Without groups this is ``StratifiedKFold(shuffle=True)``. With them it does the job of
    ``StratifiedGroupKFold``, which takes minutes on 100,000 groups. There are fewer than `n_splits`
    folds if a class has too few rows, or groups, to be in each.
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)

    def __init__(self, n_splits: int, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits if y is None else min(self.n_splits, *groups_by_class(y, groups))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[RowSplit]:
        n_splits = self.get_n_splits(X, y, groups)
        if n_splits < 2:
            unit = "rows" if groups is None else "groups"
            raise InputError(
                f"Folds need 2 training {unit} of every class, and one has only 1. "
                "Use more data, or a method that tunes nothing."
            )
        fold_of = np.empty(len(y), dtype=np.intp)
        plain = StratifiedKFold(n_splits, shuffle=True, random_state=self.random_state)
        for fold, (_, test) in enumerate(plain.split(y, y)):
            fold_of[test] = fold
        if groups is not None:
            _, first, group_of = np.unique(pd.factorize(np.asarray(groups))[0], True, True)
            # A stray copy or two should not reshuffle the table, and so change every score.
            fold_of = fold_of[first[group_of]]
            few = len(y) - len(first) <= _FEW_MOVES * len(y)
            if not few or min(groups_by_class(y, fold_of)) < n_splits:
                fold_of = assign_groups(y, groups, n_splits, check_random_state(self.random_state))
        for fold in range(n_splits):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


class TimeFolds(BaseCrossValidator):
    """Folds that train on earlier rows and test on later ones, with no group on both sides.

    `groups` has two columns: each row's time, and its group. The rows are cut into n_splits + 1
    periods, and each period but the first is tested on all earlier ones. Of the groups that have
    rows on both sides, a random third are only tested and the others only trained on. A period that
    lacks a class to train on is skipped, and one that lacks a class to test joins its neighbour.
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)

    def __init__(self, n_splits: int, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits if y is None else len(list(self.split(X, y, groups)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[RowSplit]:
        times, group_of = np.asarray(groups).T
        period = time_periods(times, self.n_splits + 1)
        rng, codes = check_random_state(self.random_state), pd.factorize(np.asarray(y))[0]
        lots = rng.permutation(len(codes))[pd.factorize(group_of)[0]]

        def fold(first: int, last: int) -> RowSplit:
            train, test = period < first, (period >= first) & (period <= last)
            on_both_sides = np.intersect1d(lots[train], lots[test])
            count = round(_TESTED_SHARE_OF_GROUPS * len(on_both_sides))
            train &= ~np.isin(lots, on_both_sides[:count])
            test &= ~np.isin(lots, on_both_sides[count:])
            return np.flatnonzero(train), np.flatnonzero(test)

        def has_every_class(rows: Indices) -> bool:
            return len(np.unique(codes[rows])) == codes.max() + 1

        # Macro-F1 of a period without the minority would be 1 for never predicting it.
        spans, first = [], period.min() + 1
        for last in range(first, period.max() + 1):
            train, test = fold(first, last)
            if has_every_class(train) and not has_every_class(test):
                continue
            if has_every_class(train):
                spans.append((first, last))
            first = last + 1
        if spans and all(map(has_every_class, fold(spans[-1][0], period.max()))):
            spans[-1] = spans[-1][0], period.max()
        return (fold(*span) for span in spans)


def time_periods(times: ArrayLike, count: int) -> Indices:
    """Each row's period, of `count` with about equal rows. Equal times share a period."""
    _, position, sizes = np.unique(np.asarray(times), return_inverse=True, return_counts=True)
    middle = np.cumsum(sizes) - sizes / 2
    return (middle * count / len(position)).astype(np.intp)[position]


def groups_by_class(y: ArrayLike, groups: ArrayLike | None) -> list[int]:
    """How many groups hold each class, in sorted order. Without groups, each row is one."""
    if groups is None:
        return np.unique(np.asarray(y), return_counts=True)[1].tolist()
    return pd.Series(np.asarray(groups)).groupby(np.asarray(y)).nunique().tolist()


def pool_tiny_classes(codes: Indices, groups: ArrayLike | None, n_folds: int) -> Indices | None:
    """Class codes to stratify by. None unless two classes have two rows, or groups, each.

    A class too small for `n_folds` counts as the largest, so that it does not lower the number of
    folds. The two largest classes always stay apart.
    """
    sizes = np.array(groups_by_class(codes, groups))
    if (sizes > 1).sum() < 2:
        return None
    tiny = sizes < min(np.sort(sizes)[-2], n_folds)
    return np.where(tiny[codes], sizes.argmax(), codes)


def assign_groups(y: ArrayLike, groups: ArrayLike, n_folds: int, rng: Any) -> Indices:
    """Each row's fold, such that groups stay whole and every class is spread evenly.

    Classes are placed from the rarest up, and their largest groups first. Each group goes to the
    fold that has the fewest rows of that class, and of those to the smallest.
    """
    codes = np.unique(np.asarray(y), return_inverse=True)[1]
    group_of = pd.factorize(np.asarray(groups))[0]
    sizes = np.bincount(group_of)
    fold_of_group = np.full(len(sizes), -1)
    for code in np.argsort(np.bincount(codes), kind="stable"):
        held = np.bincount(group_of[codes == code], minlength=len(sizes))
        loads = [
            (int(held[fold_of_group == fold].sum()), int(sizes[fold_of_group == fold].sum()), fold)
            for fold in range(n_folds)
        ]
        heapq.heapify(loads)
        waiting = rng.permutation(np.flatnonzero((held > 0) & (fold_of_group < 0)))
        for group in waiting[np.argsort(-held[waiting], kind="stable")].tolist():
            of_class, rows, fold = loads[0]
            fold_of_group[group] = fold
            heapq.heapreplace(loads, (of_class + held.item(group), rows + sizes.item(group), fold))
    return fold_of_group[group_of]


def restrict(split: RowSplit, rows: Indices) -> RowSplit:
    """The split without any row that is not among `rows`."""
    train, test = (part[np.isin(part, rows)] for part in map(np.asarray, split))
    return train, test


def find_copies(X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Indices | None:
    """A group number for each row, shared by its copies and its `groups`. None if none is a copy.

    Rows with equal features are copies unless chance explains them, as it does in a table of a few
    discrete columns. Shuffling each column within its class shows what chance would give.
    """
    hashes = _cell_hashes(X)
    pattern = pd.factorize(hashes.sum(axis=0))[0]
    group_of = np.arange(len(pattern)) if groups is None else pd.factorize(np.asarray(groups))[0]
    # Repeats within a group already share a fold, and say nothing about the others.
    judged = ~pd.DataFrame({"pattern": pattern, "group": group_of}).duplicated().to_numpy()
    if judged.sum() == pattern.max() + 1:
        return None
    codes = pd.factorize(np.asarray(y))[0]
    copied = np.isin(pattern, _copied_patterns(hashes[:, judged], pattern[judged], codes[judged]))
    if not copied.any():
        return None
    n_groups = group_of.max() + 1
    edges = np.ones(copied.sum()), (group_of[copied], n_groups + pattern[copied])
    graph = sparse.coo_array(edges, shape=(n_groups + pattern.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][group_of].astype(np.intp)


def _copied_patterns(hashes: NDArray[np.uint64], pattern: Indices, codes: Indices) -> Indices:
    sizes = np.bincount(pattern)
    # One row that fills much of the table, such as all zeros, is a default and not a copy.
    typical = (
        pd.Series(sizes).groupby(pd.Series(codes).groupby(pattern).first()).transform("median")
    )
    usable = ~((sizes >= 0.05 * len(pattern)) & (sizes >= 10 * typical.to_numpy()))[pattern]
    hashes, pattern, codes = hashes[:, usable], pattern[usable], codes[usable]

    rng = np.random.default_rng(0)
    members = [codes == code for code in np.unique(codes)]
    shuffled = np.empty((_SHUFFLES, len(codes)), dtype=np.uint64)
    for draw, rows in product(shuffled, members):
        draw[rows] = rng.permuted(hashes[:, rows], axis=1).sum(axis=0)

    def is_copied(rows: Mask) -> bool:
        repeats, by_chance = _repeats(pattern[rows]), np.mean([_repeats(d[rows]) for d in shuffled])
        return bool(repeats > 2 * by_chance + 2 * by_chance**0.5) or _repeats_alone(
            pattern[rows], pattern[~rows], rng
        )

    suspect = [rows for rows in (*members, np.ones(len(codes), dtype=bool)) if is_copied(rows)]
    found = np.unique(pattern[np.any(suspect, axis=0)]) if suspect else pattern[:0]
    return found[sizes[found] > 1]


def _repeats_alone(own: Indices, others: Indices, rng: np.random.Generator) -> bool:
    """Whether most of a class's rows repeat, and the other classes' hardly do.

    With few columns or many copies, shuffled copies collide almost as often as the copies do.
    """
    sizes = np.unique(own, return_counts=True)[1]
    if len(sizes) <= 2 or 2 * len(sizes) > len(own) or len(others) == 0:
        return False
    if 20 * _repeats(others) < len(others):
        return True
    # Chance leaves many rows single, unless the others are crowded too. Copying leaves none.
    size = min(len(own), len(others))
    here, there = (size - _repeats(rng.permutation(each)[:size]) for each in (own, others))
    return bool((sizes == 1).mean() < 0.2 and 2 * there > size and 2 * here < there)


def _repeats(values: NDArray) -> int:
    return len(values) - len(pd.unique(values))


def _cell_hashes(X: Any) -> NDArray[np.uint64]:
    """Columns × rows of random numbers, equal where a column's cells are. Their sum names a row."""
    rng = np.random.default_rng(0)
    if sparse.issparse(X):  # Too wide to make dense, so runs of columns are summed.
        width = X.shape[1]
        runs = np.arange(width) * min(width, _SPARSE_RUNS) // width
        X = (X @ sparse.csr_array((rng.random(width), (np.arange(width), runs)))).toarray()
    elif isinstance(X, np.ndarray):
        X = X.reshape(len(X), -1)
    columns = (pd.factorize(each, use_na_sentinel=False) for _, each in typed_frame(X).items())
    hashes = [
        rng.integers(2**64, size=len(values), dtype=np.uint64)[at] * (not _is_serial(values, at))
        for at, values in columns
    ]
    return np.array(hashes, dtype=np.uint64)


def _is_serial(values: pd.Index, at: Indices) -> bool:
    """Text or whole numbers that never repeat would tell copies apart, as an ID does."""
    return len(values) == len(at) and (values.dtype != float or bool((values % 1 == 0).all()))
