"""Finds the rows that SMOTE and its kin made: each lies exactly between two rows of its class."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from overlapcore.arrays import Floats, Indices, Mask

_FEWEST_VALUES = 20
_MOST_COLUMNS = 10
_ROWS_SCREENED = 200
_FEWEST_FOUND, _LEAST_SHARE = 8, 0.05
_TIMES_CHANCE = 5
_FEW_NEIGHBOURS, _MANY_NEIGHBOURS = 25, 300
_ANGLES_PER_PASS = 20_000_000
_FALSE_FINDS_PER_ROW = 0.002


def continuous_columns(table: pd.DataFrame) -> Indices:
    """The positions of some. Whole numbers often lie between two others by chance."""
    is_continuous = [
        column.dtype == float and column[column % 1 > 0].nunique() >= _FEWEST_VALUES
        for _, column in table.items()
    ]
    return np.flatnonzero(is_continuous)[:_MOST_COLUMNS]


def find_oversampled(numbers: Floats, codes: Indices) -> Mask:
    """Which rows were made, given their `continuous_columns` and their classes."""
    made, complete = np.zeros(len(codes), dtype=bool), np.isfinite(numbers).all(axis=1)
    members = [np.flatnonzero(complete & (codes == code)) for code in range(codes.max() + 1)]
    members = [rows for rows in members if len(rows) >= _FEWEST_VALUES]
    shares = [_share_between(numbers[rows]) for rows in members]
    for rows, share in zip(members, shares, strict=True):
        if share < max(_LEAST_SHARE, _FEWEST_FOUND / len(rows)):
            continue
        # Rounding lines rows up in shuffled columns too, and a smooth curve does in every class.
        shuffled = np.random.default_rng(0).permuted(numbers[rows], axis=0)
        in_others = min(shares) if len(shares) > 1 else 0
        if share < _TIMES_CHANCE * max(_share_between(shuffled), in_others):
            continue
        # Made rows hide the ends of other lines, so the search widens as they are removed.
        while len(rows) > 2:
            reach = int((_ANGLES_PER_PASS / len(rows)) ** 0.5)
            reach = min(max(reach, _FEW_NEIGHBOURS), _MANY_NEIGHBOURS)
            found = _lie_between(numbers[rows], np.arange(len(rows)), reach, fewest_columns=1)
            made[rows[found]], rows = True, rows[~found]
            if found.mean() < 0.01:
                break
    return made


def _share_between(points: Floats) -> float:
    asked = np.random.default_rng(0).choice(len(points), min(len(points), _ROWS_SCREENED), False)
    return float(_lie_between(points, asked, _FEW_NEIGHBOURS, fewest_columns=3).mean())


def _lie_between(points: Floats, asked: Indices, n_neighbours: int, *, fewest_columns: int) -> Mask:
    """Whether two neighbours of each asked row lie in opposite directions from it.

    Neighbours must differ from it in `fewest_columns`, since rows line up easily in one or two.
    """
    points = (points - points.mean(axis=0)) / points.std(axis=0).clip(min=1e-300)
    spreads, axes = np.linalg.eigh(points.T @ points)
    used = spreads > 1e-3 * spreads.max()
    # Whitening keeps lines straight, and makes every direction about as likely.
    whitening, n_dimensions = axes[:, used] / spreads[used] ** 0.5, used.sum()
    found = np.zeros(len(asked), dtype=bool)
    if n_dimensions < 2:
        return found
    n_neighbours = min(n_neighbours, len(points))
    # The angle within which chance puts hardly any pair, to allow for rounding where it can.
    angle = (_FALSE_FINDS_PER_ROW / n_neighbours**2) ** (1 / (n_dimensions - 1))
    angle = np.clip(angle, 1e-7, 0.1)
    algorithm = "brute" if len(asked) <= _ROWS_SCREENED else "auto"
    search = NearestNeighbors(n_neighbors=n_neighbours, algorithm=algorithm).fit(points)
    for batch in gen_batches(len(asked), 2_000_000 // n_neighbours**2):
        own = points[asked[batch]]
        ways = points[search.kneighbors(own, return_distance=False)] - own[:, None]
        ways[(ways != 0).sum(axis=2) < min(fewest_columns, n_dimensions)] = 0
        ways = ways @ whitening
        ways /= np.linalg.norm(ways, axis=2, keepdims=True).clip(min=1e-300)
        found[batch] = (ways @ ways.transpose(0, 2, 1)).min(axis=(1, 2)) < -np.cos(angle)
    return found
