"""Overlap measures that need no SVDD: by neighbours, by spanning tree, and column by column.

An array X is standardised, and a DataFrame X is as read. `codes` numbers the classes from 0.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.models.kernel import row_blocks

NEIGHBOURS = 5
ROW_TYPES = ("safe", "borderline", "rare", "outlier")
_TYPE_OF_COUNT = np.array([0, 0, 1, 1, 2, 3])
# Squared distances that differ by less than this, relative to the row's norm, are tied.
_TIE = 1e-12
_BALANCED_ROWS = 1_000
_BALANCED_DRAWS = 20

# A numeric column with more distinct values than this is binned by rank into this many bins.
_MAX_STEPS = 4_096


def fisher_ratios(X: Floats, codes: Indices) -> Floats:
    """For each class against the rest, the largest over features of (μ₁ − μ₂)²/(σ₁² + σ₂²).

    Variances are population variances. A feature that is constant on each side but differs between
    them gives infinity.
    """
    counts = np.bincount(codes)
    means = np.array([X[codes == code].mean(axis=0) for code in range(len(counts))])
    variances = np.array([X[codes == code].var(axis=0) for code in range(len(counts))])
    ratios = np.empty(len(counts))
    for code in range(len(counts)):
        others = np.where(np.arange(len(counts)) == code, 0, counts) / (len(X) - counts[code])
        rest_mean = others @ means
        rest_variance = others @ (variances + (means - rest_mean) ** 2)
        gap, spread = (means[code] - rest_mean) ** 2, variances[code] + rest_variance
        # Below 1e-20, a gap or a spread is the round-off of a constant.
        without_spread = np.where(gap > 1e-20, np.inf, 0.0)
        ratios[code] = np.divide(gap, spread, out=without_spread, where=spread > 1e-20).max()
    return ratios


def foreign_neighbours(
    X: Floats, codes: Indices, queries: Indices, groups: Indices | None = None
) -> tuple[Floats, Floats, Indices]:
    """For each query row, the share with another label of its 1, and its 5, nearest other rows.

    Their means are N3 and kDN (k-disagreeing neighbours). The third result is a neighbour of the
    query's own class, or −1. Rows tied for the last place share it equally, so the order of the
    table plays no part. In a table of under six rows, all the others are the neighbours.

    `groups` has a column for each way in which rows can be related. Those are never neighbours.
    """
    k = min(NEIGHBOURS, fewest_unrelated(np.arange(len(X))[:, None] if groups is None else groups))
    same_class = np.full(len(queries), -1)
    norms = np.einsum("ij,ij->i", X, X)
    shares = np.empty((2, len(queries)))
    for part in row_blocks(len(queries), len(X)):
        own = queries[part]
        distances = (-2 * X[own]) @ X.T  # squared, less the query's own norm
        distances += norms
        distances[np.arange(len(own)), own] = np.inf
        if groups is not None:
            distances[(groups[own, None] == groups).any(axis=2)] = np.inf
        nearest = np.sort(np.partition(distances, k - 1, axis=1)[:, :k], axis=1)
        tie = _TIE * (1 + norms[own] + np.abs(nearest[:, -1]))
        cells = np.flatnonzero(distances <= (nearest[:, -1] + tie)[:, None])
        query, neighbour = np.divmod(cells, len(X))
        found, foreign = distances.ravel()[cells], codes[neighbour] != codes[own][query]
        for result, places in zip(shares, (1, k), strict=True):
            behind = (found - nearest[query, places - 1]) / tie[query]
            result[part] = _share_of_places(query, foreign, behind, places)
        same_class[part][query[~foreign]] = neighbour[~foreign]
    return shares[0], shares[1], same_class


def fewest_unrelated(groups: Indices) -> int:
    """The fewest rows that any row is not related to, by one column of `groups` or by two."""
    table = pd.DataFrame(groups)

    def sizes(columns: list[int]) -> pd.Series:
        return table.groupby(columns)[0].transform("size")

    related = sizes([0]) if groups.shape[1] == 1 else sizes([0]) + sizes([1]) - sizes([0, 1])
    return len(groups) - int(related.max())


def _share_of_places(query: Indices, foreign: NDArray, behind: Floats, places: int) -> Floats:
    """The share of each query's `places` nearest neighbours that have another label.

    `behind` is a row's distance beyond the last place, in tolerances: within ±1, it is tied.
    """
    ahead, tied = behind < -1, np.abs(behind) <= 1
    places_left = places - np.bincount(query, ahead)
    foreign_among_tied = np.bincount(query, tied & foreign) / np.bincount(query, tied)
    return (np.bincount(query, ahead & foreign) + places_left * foreign_among_tied) / places


def row_types(kdn: Floats, kdn_of_neighbour: Floats) -> Indices:
    """Positions in `ROW_TYPES`, by Napierala and Stefanowski's count of foreign neighbours in five.

    0–1 is safe, 2–3 borderline and 5 an outlier. 4 is rare only if the one neighbour of the row's
    own class has 4 or 5 as well. Otherwise it lies at a larger group's edge: borderline.
    """
    own, neighbours = (
        np.floor(each * NEIGHBOURS + 0.5).astype(int) for each in (kdn, kdn_of_neighbour)
    )
    return _TYPE_OF_COUNT[np.where((own == 4) & (neighbours < 4), 3, own)]


def neighbourhoods(
    X: Floats, codes: Indices, queries: Indices, groups: Indices | None
) -> tuple[Floats, Floats, Indices]:
    """Each query row's N3, kDN and type."""
    n3, kdn, same_class = foreign_neighbours(X, codes, queries, groups)
    kdn_of = np.full(len(X), np.nan)
    kdn_of[queries] = kdn
    needed = np.setdiff1d(same_class[(kdn > 0.5) & (same_class >= 0)], queries)
    kdn_of[needed] = foreign_neighbours(X, codes, needed, groups)[1]
    return n3, kdn, row_types(kdn, np.nan_to_num(kdn_of[same_class]))


def on_class_border(
    X: Floats, codes: Indices, rng: np.random.Generator, groups: Indices | None = None
) -> Mask:
    """Whether each row ends an edge of the minimum spanning tree that joins two classes (N1).

    Prim's algorithm, in memory linear in the rows. `rng` chooses among equally short trees. No
    edge joins two related rows.
    """
    rows = rng.permutation(len(X))
    points = X[rows]
    norms = np.einsum("ij,ij->i", points, points)
    distance, parent = np.full(len(X), np.inf), rows.copy()
    on_border = np.zeros(len(X), dtype=bool)
    nearest = 0
    # The first `waiting` entries of each array are the rows not yet in the tree.
    for waiting in range(len(X) - 1, -1, -1):
        row, norm = rows[nearest], norms[nearest]
        if codes[row] != codes[parent[nearest]] and np.isfinite(distance[nearest]):
            on_border[row] = on_border[parent[nearest]] = True
        if waiting == 0:
            break
        for array in (rows, points, norms, distance, parent):
            array[nearest] = array[waiting]
        to_new_row = points[:waiting] @ (-2 * X[row]) + norms[:waiting] + norm
        if groups is not None:
            to_new_row[(groups[rows[:waiting]] == groups[row]).any(axis=1)] = np.inf
        # A tie goes to the newer row: equal rows then form a chain, not a star round one label.
        closer = np.flatnonzero(to_new_row <= distance[:waiting] + _TIE * (1 + norm))
        distance[closer], parent[closer] = to_new_row[closer], row
        nearest = int(distance[:waiting].argmin())
    return on_border


def balanced_kdn(
    X: Floats, in_class: Mask, rng: np.random.Generator, groups: Indices | None = None
) -> float:
    """kDN of one class against the rest, both sampled to one size: overlap without imbalance.

    It runs from 0 (apart) to about 0.5 (alike). NaN if either side has under ten rows.
    """
    sides = np.flatnonzero(in_class), np.flatnonzero(~in_class)
    size = min(_BALANCED_ROWS, *map(len, sides))
    if size < 2 * NEIGHBOURS:
        return np.nan
    codes, everyone = np.repeat([0, 1], size), np.arange(2 * size)
    draws = []
    for _ in range(min(_BALANCED_DRAWS, _BALANCED_ROWS // size)):
        sample = np.concatenate([rng.choice(side, size, replace=False) for side in sides])
        own = None if groups is None else groups[sample]
        if own is not None and fewest_unrelated(own) == 0:
            return np.nan
        draws.append(foreign_neighbours(X[sample], codes, everyone, own)[1].mean())
    return float(np.mean(draws))


def balanced_kdns(X: Floats, codes: Indices, groups: Indices | None, seed: int) -> Floats:
    rng, n_classes = np.random.default_rng(seed), codes.max() + 1
    # Of two classes, either against the rest is the same comparison.
    sides = (codes == code for code in range(n_classes if n_classes > 2 else 1))
    return np.resize([balanced_kdn(X, side, rng, groups) for side in sides], n_classes)


def feature_overlap(X: pd.DataFrame, codes: Indices) -> pd.DataFrame:
    """How far each column's distribution is shared between classes; the most shared come first.

    A class's overlap is 1 less the largest difference between its share of rows and the other
    classes' share, over any set of categories or any one range of numbers. Missing is a value of
    its own. So 1 means alike, and 0 that the column alone tells the class from the rest.

    Returns
    -------
    DataFrame
        ``feature``, and ``overlap``, the mean over classes.
    """
    sizes = np.bincount(codes)
    records = []
    for name, column in X.items():
        ordered = pd.api.types.is_numeric_dtype(column)
        counts = _counts_by_value(column, codes, ordered)
        rest = counts.sum(axis=1, keepdims=True) - counts
        excess = counts / sizes - rest / (len(codes) - sizes)
        separation = _best_range(excess) if ordered else excess.clip(min=0).sum(axis=0)
        records.append((str(name), (1 - separation).clip(0, 1).mean()))
    table = pd.DataFrame(records, columns=["feature", "overlap"])
    return table.sort_values("overlap", ascending=False, kind="stable", ignore_index=True)


def count_duplicates(X: pd.DataFrame, codes: Indices) -> tuple[int, int]:
    """Rows whose features repeat an earlier row's, and rows duplicated with another label."""
    duplicate_group = X.groupby(list(X), dropna=False, sort=False).ngroup().to_numpy()
    label_of_group = np.empty(duplicate_group.max() + 1, dtype=codes.dtype)
    label_of_group[duplicate_group] = codes
    mixed = duplicate_group[codes != label_of_group[duplicate_group]]
    return len(X) - len(label_of_group), int(np.isin(duplicate_group, mixed).sum())


def _counts_by_value(column: pd.Series, codes: Indices, ordered: bool) -> NDArray[np.intp]:
    """Values × classes. The first line counts the missing cells."""
    values, distinct = pd.factorize(column, sort=ordered)
    if ordered and len(distinct) > _MAX_STEPS:
        values = np.where(values < 0, -1, values * _MAX_STEPS // len(distinct))
    n_classes = codes.max() + 1
    cells = (values + 1) * n_classes + codes
    return np.bincount(cells, minlength=(values.max() + 2) * n_classes).reshape(-1, n_classes)


def _best_range(excess: Floats) -> Floats:
    """The largest total excess, either way, over one run of values with or without the missing."""
    best = []
    for signed in (excess, -excess):
        running = np.cumsum(signed, axis=0)
        rise = (running - np.minimum.accumulate(running, axis=0)).max(axis=0)
        best.append(rise + signed[0].clip(min=0))
    return np.maximum(*best)
