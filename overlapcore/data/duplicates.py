"""Finds duplicate rows that chance does not explain, so that they can share a fold."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from overlapcore.arrays import Indices, Mask
from overlapcore.data.columns import typed_frame

_SHUFFLES = 5
_SPARSE_RUNS = 100


def group_duplicates(X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Indices | None:
    """Each row's group number, shared by its duplicates and its `groups`, or None.

    Rows with equal features are duplicates unless chance explains them, as it does in a table
    of a few discrete columns. Shuffling each column within its class shows what chance gives.
    """
    hashes = _cell_hashes(X)
    pattern = pd.factorize(hashes.sum(axis=0))[0]
    group_of = np.arange(len(pattern)) if groups is None else pd.factorize(np.asarray(groups))[0]
    # Repeats within a group already share a fold, and say nothing about the others.
    judged = ~pd.DataFrame({"pattern": pattern, "group": group_of}).duplicated().to_numpy()
    if judged.sum() == pattern.max() + 1:
        return None
    codes = pd.factorize(np.asarray(y))[0]
    found = _duplicated_patterns(hashes[:, judged], pattern[judged], codes[judged])
    duplicated = np.isin(pattern, found)
    return joined_groups(group_of, pattern, duplicated) if duplicated.any() else None


def joined_groups(groups: Indices, others: Indices, linked: Mask) -> Indices:
    """Join the groups of any `linked` rows that share one of the `others`."""
    n_groups = groups.max() + 1
    edges = np.ones(linked.sum()), (groups[linked], n_groups + others[linked])
    graph = sparse.coo_array(edges, shape=(n_groups + others.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][groups].astype(np.intp)


def _duplicated_patterns(hashes: NDArray[np.uint64], pattern: Indices, codes: Indices) -> Indices:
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

    def is_duplicated(rows: Mask) -> bool:
        repeats, by_chance = _repeats(pattern[rows]), np.mean([_repeats(d[rows]) for d in shuffled])
        return bool(repeats > 2 * by_chance + 2 * by_chance**0.5) or _repeats_alone(
            pattern[rows], pattern[~rows], rng
        )

    suspect = [rows for rows in (*members, np.ones(len(codes), dtype=bool)) if is_duplicated(rows)]
    found = np.unique(pattern[np.any(suspect, axis=0)]) if suspect else pattern[:0]
    return found[sizes[found] > 1]


def _repeats_alone(own: Indices, others: Indices, rng: np.random.Generator) -> bool:
    """Whether most of a class's rows repeat, and the other classes' hardly do.

    With few columns or many duplicates, shuffled rows collide almost as often as the real ones.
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
    """Text or whole numbers that never repeat would tell duplicates apart, as an ID does."""
    return len(values) == len(at) and (values.dtype != float or bool((values % 1 == 0).all()))
