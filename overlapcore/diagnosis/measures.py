"""Overlap measures that need no SVDD. X is standardised; `codes` numbers the classes from 0."""

import numpy as np
from numpy.typing import NDArray

from overlapcore.arrays import Floats, Indices
from overlapcore.models.kernel import row_blocks

NEIGHBOURS = 5
ROW_TYPES = ("safe", "borderline", "rare", "outlier")
_TYPE_OF_COUNT = np.array([0, 0, 1, 1, 2, 3])
# Squared distances that differ by less than this, relative to the row's norm, are tied.
_TIE = 1e-12
_BALANCED_ROWS = 1_000
_BALANCED_DRAWS = 20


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
) -> tuple[Floats, Floats]:
    """For each query row, the share with another label of its 1, and its 5, nearest other rows.

    Their means are N3 and kDN. Rows tied for the last place share it equally, so the order of the
    table plays no part. In a table of under six rows, all the others are the neighbours.
    A row of the query's own group is never its neighbour.
    """
    k = min(NEIGHBOURS, len(X) - (1 if groups is None else np.bincount(groups).max()))
    norms = np.einsum("ij,ij->i", X, X)
    shares = np.empty((2, len(queries)))
    for part in row_blocks(len(queries), len(X)):
        own = queries[part]
        distances = (-2 * X[own]) @ X.T  # squared, less the query's own norm
        distances += norms
        distances[np.arange(len(own)), own] = np.inf
        if groups is not None:
            distances[groups[own, None] == groups] = np.inf
        nearest = np.sort(np.partition(distances, k - 1, axis=1)[:, :k], axis=1)
        tie = _TIE * (1 + norms[own] + np.abs(nearest[:, -1]))
        cells = np.flatnonzero(distances <= (nearest[:, -1] + tie)[:, None])
        query, neighbour = np.divmod(cells, len(X))
        found, foreign = distances.ravel()[cells], codes[neighbour] != codes[own][query]
        for result, places in zip(shares, (1, k), strict=True):
            behind = (found - nearest[query, places - 1]) / tie[query]
            result[part] = _share_of_places(query, foreign, behind, places)
    return shares[0], shares[1]


def _share_of_places(query: Indices, foreign: NDArray, behind: Floats, places: int) -> Floats:
    """The foreign share of each query's first `places`. `behind` is within ±1 for a tied row."""
    ahead, tied = behind < -1, np.abs(behind) <= 1
    places_left = places - np.bincount(query, ahead)
    foreign_among_tied = np.bincount(query, tied & foreign) / np.bincount(query, tied)
    return (np.bincount(query, ahead & foreign) + places_left * foreign_among_tied) / places


def row_types(kdn: Floats) -> Indices:
    """Positions in `ROW_TYPES`: 0–1 foreign neighbours safe, 2–3 borderline, 4 rare, 5 outlier."""
    return _TYPE_OF_COUNT[np.floor(kdn * NEIGHBOURS + 0.5).astype(int)]


def on_class_border(
    X: Floats, codes: Indices, rng: np.random.Generator, groups: Indices | None = None
) -> NDArray[np.bool_]:
    """Whether each row ends an edge of the minimum spanning tree that joins two classes (N1).

    Prim's algorithm, in memory linear in the rows. `rng` chooses among equally short trees. No
    edge joins two rows of one group.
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
        if codes[row] != codes[parent[nearest]]:
            on_border[row] = on_border[parent[nearest]] = True
        if waiting == 0:
            break
        for array in (rows, points, norms, distance, parent):
            array[nearest] = array[waiting]
        offered = points[:waiting] @ (-2 * X[row]) + norms[:waiting] + norm
        if groups is not None:
            offered[groups[rows[:waiting]] == groups[row]] = np.inf
        # A tie goes to the newer row: equal rows then form a chain, not a star round one label.
        closer = np.flatnonzero(offered <= distance[:waiting] + _TIE * (1 + norm))
        distance[closer], parent[closer] = offered[closer], row
        nearest = int(distance[:waiting].argmin())
    return on_border


def balanced_kdn(
    X: Floats, in_class: NDArray[np.bool_], rng: np.random.Generator, groups: Indices | None = None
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
        if own is not None and (own == own[0]).all():
            return np.nan
        draws.append(foreign_neighbours(X[sample], codes, everyone, own)[1].mean())
    return float(np.mean(draws))
