"""Every fold, hold-out and sample, as positions of rows.

No row is tested by a model of a related row. Throughout, `groups` says how rows are related: it is
None, or each row's group, or two columns with each row's time and its group.
"""

import heapq
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, StratifiedKFold, check_cv
from sklearn.utils import check_random_state
from sklearn.utils.metadata_routing import get_routing_for_object

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.errors import InputError

RowSplit = tuple[Indices, Indices]
"""The positions of a fold's training rows, and of its test rows."""

HOLD_OUT_PARTS = 3
# Up to this share of repeated rows, plain stratified folds are kept, and each repeat is moved to
# the fold of its group's first row.
_FEW_MOVES = 0.02
_TESTED_SHARE_OF_GROUPS = 1 / 3


def cut_folds(
    y: ArrayLike,
    groups: ArrayLike | None,
    n_folds: int,
    seed: Any,
    *,
    rows: Indices | None = None,
    every_class: bool = False,
    turns: Indices | None = None,
) -> list[RowSplit]:
    """Stratified folds that keep each group whole or, given times, train on earlier rows.

    A class of one row or one group is only trained on. There may be no fold at all.

    Parameters
    ----------
    rows : ndarray of int, optional
        The rows to use; by default all.
    every_class : bool, default=False
        Cut fewer folds if a class is too small to be in each. A score of one fold needs that.
    turns : ndarray of int, optional
        Deal unrelated rows to the folds by these numbers, one for each of `rows`, in place of
        ``StratifiedKFold``'s shuffle.
    """
    rows = np.arange(len(np.asarray(y))) if rows is None else rows
    codes = np.unique(np.asarray(y)[rows], return_inverse=True)[1]
    own_groups = without_times(groups)
    group_of = np.arange(len(rows)) if own_groups is None else pd.factorize(own_groups[rows])[0]
    is_lone = groups_by_class(codes, group_of)[codes] < 2
    testable = ~np.isin(group_of, group_of[is_lone])
    if not testable.any():
        return []
    if has_times(groups):
        times = np.asarray(groups)[rows, 0]
        masks = _in_time_order(codes, group_of, times, testable, n_folds, seed)
    else:
        tested = codes[testable], group_of[testable]
        if every_class:
            n_folds = min(n_folds, groups_by_class(*tested).min())
        fold_of = np.full(len(rows), -1)
        if turns is not None:
            fold_of[testable] = _deal(*tested, turns[testable], n_folds, seed)
        elif n_folds > 1:
            fold_of[testable] = _stratify(*tested, n_folds, seed)
        masks = [(fold_of != fold, fold_of == fold) for fold in range(n_folds)]
    return [(rows[train], rows[test]) for train, test in masks if train.any() and test.any()]


def inner_folds(
    X: Any,
    y: Labels,
    groups: ArrayLike | None,
    cv: Any,
    seed: Any,
    *,
    rows: Indices | None = None,
    every_class: bool = False,
) -> list[RowSplit]:
    """An estimator's folds, from its `cv`: a count, a splitter or splits. See `cut_folds`.

    A splitter's fold is skipped if it lacks a class to train on. Unless the folds test two classes
    between them, there are none.
    """
    if isinstance(cv, Integral):
        if int(cv) < 2:
            raise InputError(f"cv must be at least 2 folds, not {cv!r}.")
        folds = cut_folds(y, groups, int(cv), seed, rows=rows, every_class=every_class)
    else:
        splitter = check_cv(cv, y, classifier=True)
        given = splitter.split(X, y, groups_for(splitter, groups))
        kept = (restrict(fold, np.arange(len(y)) if rows is None else rows) for fold in given)
        n_classes = len(pd.unique(y))
        folds = [(a, b) for a, b in kept if len(pd.unique(y[a])) == n_classes and len(b)]
    tested = {label for _, test in folds for label in pd.unique(y[test])}
    return folds if len(tested) > 1 else []


class Folds(BaseCrossValidator):
    """`cut_folds` as a scikit-learn splitter. Each fold tests every class that can be tested.

    Without groups it is ``StratifiedKFold(shuffle=True)``. With them it does the job of
    ``StratifiedGroupKFold``, which takes minutes on 100,000 groups.
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)

    def __init__(self, n_splits: int, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits if y is None else len(list(self.split(X, y, groups)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[RowSplit]:
        labels, seed = np.asarray(y), self.random_state
        if folds := inner_folds(X, labels, groups, self.n_splits, seed, every_class=True):
            return iter(folds)
        raise InputError(
            "A class has too few training rows, groups or periods for inner folds. Use more data, "
            "or a method that tunes nothing."
        )


def hold_out(y: Labels, groups: ArrayLike | None, seed: int | None) -> RowSplit:
    """Test on a third of each class or, given times, on the latest third of the rows.

    With no seed, the rows are taken in turn, so that adding some leaves the others in their part.
    """
    codes, turns = places_in_class(y)
    rng = np.random.default_rng(seed or 0)
    if groups is None and seed is not None:
        drawn = draw_by_class(codes, np.round(np.bincount(codes) / HOLD_OUT_PARTS), rng)
        turns = np.isin(np.arange(len(y)), drawn).astype(np.intp)
    if has_times(groups):
        folds = cut_folds(y, groups, HOLD_OUT_PARTS - 1, seed)[-1:]
    else:
        # The second part, because the first takes the rarest class's first group.
        folds = cut_folds(y, groups, HOLD_OUT_PARTS, rng, turns=turns)[1:]
    return folds[0] if folds else (np.arange(len(y)), np.arange(0))


def has_times(groups: ArrayLike | None) -> bool:
    return groups is not None and np.shape(groups)[1:] == (2,)


def without_times(groups: ArrayLike | None) -> Labels | None:
    """Each row's group alone, as scikit-learn's splitters take it."""
    if groups is None:
        return None
    return np.asarray(groups)[:, 1] if has_times(groups) else np.ravel(groups)


def groups_for(splitter: Any, groups: ArrayLike | None) -> Any:
    """What to pass to a splitter. scikit-learn's warn of groups that they have no use for."""
    if type(splitter).__module__.startswith("sklearn.") and not consumes_groups(splitter, "split"):
        return None
    return groups if isinstance(splitter, Folds) else without_times(groups)


def consumes_groups(thing: Any, method: str) -> bool:
    try:
        return bool(get_routing_for_object(thing).consumes(method, ["groups"]))
    except NotImplementedError:  # AdaBoost, and anything that contains it.
        return False


def groups_by_class(y: ArrayLike, groups: ArrayLike | None) -> Indices:
    """How many groups hold each class, in sorted order. Without groups, each row is one."""
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    if groups is not None:
        codes = pd.unique(pd.factorize(np.asarray(groups))[0] * len(classes) + codes) % len(classes)
    return np.bincount(codes)


def time_periods(times: ArrayLike, count: int) -> Indices:
    """Each row's period, of `count` with about equal rows. Equal times share a period."""
    _, position, sizes = np.unique(np.asarray(times), return_inverse=True, return_counts=True)
    middle = np.cumsum(sizes) - sizes / 2
    return (middle * count / len(position)).astype(np.intp)[position]


def restrict(split: RowSplit, rows: Indices) -> RowSplit:
    """The split without any row that is not among `rows`."""
    train, test = (part[np.isin(part, rows)] for part in map(np.asarray, split))
    return train, test


def untested_rows(folds: list[RowSplit], n_rows: int) -> Indices:
    return np.setdiff1d(np.arange(n_rows), np.concatenate([[], *(test for _, test in folds)]))


def _stratify(codes: Indices, groups: Indices, n_folds: int, seed: Any) -> Indices:
    fold_of = places_in_class(codes)[1]  # A class with fewer rows than folds has one in each.
    if len(large := np.flatnonzero(np.bincount(codes)[codes] >= n_folds)):
        plain = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
        for fold, (_, test) in enumerate(plain.split(large, codes[large])):
            fold_of[large[test]] = fold
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    # A stray duplicate or two should not reshuffle the table, and so change every score.
    fold_of = fold_of[first[group_of]]
    few_moved = len(codes) - len(first) <= _FEW_MOVES * len(codes)
    reachable = groups_by_class(codes, groups).clip(max=n_folds)
    if few_moved and (groups_by_class(codes, fold_of) == reachable).all():
        return fold_of
    return _assign_groups(codes, groups, n_folds, check_random_state(seed))


def _deal(codes: Indices, groups: Indices, turns: Indices, n_folds: int, seed: Any) -> Indices:
    if len(pd.unique(groups)) == len(groups):
        return turns % n_folds
    return _assign_groups(codes, groups, n_folds, np.random.default_rng(seed))


def _assign_groups(codes: Indices, groups: Indices, n_folds: int, rng: Any) -> Indices:
    """Each row's fold, such that groups stay whole and every class is spread evenly.

    Classes are placed from the rarest up, and their largest groups first. Each group goes to the
    fold that has the fewest rows of that class, and of those to the smallest.
    """
    group_of = pd.factorize(groups)[0]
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


def _in_time_order(
    codes: Indices, groups: Indices, times: Floats, testable: Mask, n_folds: int, seed: Any
) -> list[tuple[Mask, Mask]]:
    """Cut the rows into n_folds + 1 periods, and test each but the first on all earlier ones.

    Of the groups that have rows on both sides, a random third are only tested and the others only
    trained on. A period that lacks a class to train on is skipped, and one that lacks a class to
    test joins its neighbour.
    """
    period = time_periods(times, n_folds + 1)
    rng = seed if isinstance(seed, np.random.Generator) else check_random_state(seed)
    lots = rng.permutation(len(codes))[groups]
    n_classes = len(np.unique(codes[testable]))

    def fold(first: int, last: int) -> tuple[Mask, Mask]:
        train, test = period < first, (period >= first) & (period <= last) & testable
        on_both_sides = np.intersect1d(lots[train], lots[test])
        count = round(_TESTED_SHARE_OF_GROUPS * len(on_both_sides))
        only_tested, only_trained = on_both_sides[:count], on_both_sides[count:]
        return train & ~np.isin(lots, only_tested), test & ~np.isin(lots, only_trained)

    def has_every_class(part: Mask) -> bool:
        return len(np.unique(codes[part & testable])) == n_classes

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
    return [fold(*span) for span in spans]


def places_in_class(y: ArrayLike, rng: Any = None) -> tuple[Indices, Indices]:
    """Each row's class as a number, and its place among that class's rows: random, given `rng`."""
    _, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    order = np.arange(len(codes)) if rng is None else rng.permutation(len(codes))
    places = np.argsort(order[np.argsort(codes[order], kind="stable")])
    return codes, places - (np.cumsum(counts) - counts)[codes]


def draw_by_class(codes: ArrayLike, quotas: Iterable[float], rng: np.random.Generator) -> Indices:
    """For the classes 0, 1, … in turn, that many random rows (or all it has), in random order."""
    drawn = [
        rng.permutation(np.flatnonzero(np.equal(codes, code)))[: int(quota)]
        for code, quota in enumerate(quotas)
    ]
    return np.concatenate(drawn)


def stratified_sample(y: ArrayLike, size: int, seed: int = 0, *, at_least: int = 1) -> Indices:
    """About `size` rows in the classes' proportions, but `at_least` of each class that has them."""
    _, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    quotas = np.round(min(1.0, size / len(codes)) * counts).clip(min=at_least)
    return np.sort(draw_by_class(codes, quotas, np.random.default_rng(seed)))


def capped_sample(y: ArrayLike, size: int, seed: int = 0, *, at_least: int = 1) -> Indices:
    """About `size` rows. Only the largest classes are undersampled, all to one size."""
    _, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    sizes = np.sort(counts)
    left = size - (sizes.cumsum() - sizes)
    quota = max(at_least, (left / np.arange(len(sizes), 0, -1)).max())
    return np.sort(draw_by_class(codes, [quota] * len(sizes), np.random.default_rng(seed)))


def undersample(
    y: ArrayLike, label: object, keep: float, seed: int | None = 0, groups: ArrayLike | None = None
) -> Indices:
    """Keep the share `keep` of one class (at least one row), and all other rows.

    It is nested: with one seed, the rows kept at 20% are among those kept at 40%. With
    `groups`, one that holds no other class goes whole, so a removed row leaves no duplicate.
    Mixed groups, such as sites, lose single rows, and so keep both classes.
    """
    if not 0 < keep <= 1:
        raise InputError(f"The share kept must be above 0 and at most 1, not {keep}.")
    in_class = np.asarray(y) == label
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(in_class))
    if groups is not None:
        # Each group takes the place of its first row, so that large ones are no likelier to stay.
        group_of = pd.factorize(np.asarray(groups))[0]
        mixed = np.isin(group_of, group_of[~in_class])
        own = pd.factorize(np.where(mixed, -1 - np.arange(len(mixed)), group_of)[in_class])[0]
        places = np.argsort(shuffled)[np.unique(own, return_index=True)[1]]
        shuffled = np.flatnonzero(in_class)[np.argsort(places[own], kind="stable")]
    kept = ~in_class
    kept[shuffled[: rows_kept(len(shuffled), keep)]] = True
    return np.flatnonzero(kept)


def rows_kept(rows: int, keep: float) -> int:
    """How many of a class's rows `undersample` keeps."""
    return max(1, round(keep * rows))
