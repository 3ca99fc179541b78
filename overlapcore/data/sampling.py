"""Seeded choices of rows, as row positions: samples, and stratified folds that respect groups."""

import heapq
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, StratifiedKFold
from sklearn.utils import check_random_state

from overlapcore.arrays import Indices
from overlapcore.errors import InputError

RowSplit = tuple[Indices, Indices]
"""The positions of a fold's training rows, and of its test rows."""


def thin(y: ArrayLike, label: object, keep: float, seed: int | None = 0) -> Indices:
    """Undersample one class to the share `keep` (at least one row), and keep all other rows.

    Thinning is nested: with one seed, the rows kept at 20% are among those kept at 40%.
    """
    if not 0 < keep <= 1:
        raise InputError(f"The share kept must be above 0 and at most 1, not {keep}.")
    in_class = np.asarray(y) == label
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(in_class))
    kept = ~in_class
    kept[shuffled[: max(1, round(keep * len(shuffled)))]] = True
    return np.flatnonzero(kept)


def stratified_sample(y: ArrayLike, size: int, seed: int = 0, *, at_least: int = 1) -> Indices:
    """About `size` rows in the classes' proportions, but `at_least` of each class that has them."""
    _, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    share = min(1.0, size / len(codes))
    quotas = [max(at_least, round(share * count)) for count in counts]
    return np.sort(np.concatenate(draw_by_class(codes, quotas, np.random.default_rng(seed))))


def draw_by_class(
    codes: ArrayLike, quotas: Iterable[int], rng: np.random.Generator
) -> list[Indices]:
    """For the classes 0, 1, …, that many random rows of each (or all it has), in random order."""
    return [
        rng.permutation(np.flatnonzero(np.equal(codes, code)))[:quota]
        for code, quota in enumerate(quotas)
    ]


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
            raise InputError(f"Folds need 2 training {unit} of every class, and one has only 1.")
        if groups is None:
            yield from StratifiedKFold(
                n_splits, shuffle=True, random_state=self.random_state
            ).split(X, y)
            return
        fold_of = assign_groups(y, groups, n_splits, check_random_state(self.random_state))
        for fold in range(n_splits):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


def groups_by_class(y: ArrayLike, groups: ArrayLike | None) -> list[int]:
    """How many groups hold each class, in sorted order. Without groups, each row is one."""
    if groups is None:
        return np.unique(np.asarray(y), return_counts=True)[1].tolist()
    return pd.Series(np.asarray(groups)).groupby(np.asarray(y)).nunique().tolist()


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
