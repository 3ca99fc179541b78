"""Which columns tell the classes apart: alone, in pairs or in threes."""

from math import comb

import numpy as np
from scipy.special import chdtri, xlogy
from scipy.stats import rankdata

from overlapcore.arrays import Floats, Indices, Mask

_BINS = 4
# Time and memory grow with the square and the cube of the columns, so only the best are combined.
_MOST_IN_PAIRS = 200
_MOST_IN_THREES = 64
# A parity needs columns that are high, and low, in at least this share of the rows.
_LEAST_SIDE = 0.15


def column_relevance(X: Floats, y: Indices, level: float = 0.05) -> Floats:
    """Each column's evidence about the class, alone or with others; 0 if it has none.

    Columns are cut at their quartiles. The evidence is a χ² statistic less its degrees of freedom,
    and counts only if significant at `level` after Bonferroni's correction. Pairs and threes find
    columns such as XOR's, which say nothing alone.
    """
    n_rows, n_columns = X.shape
    bins = ((rankdata(X, axis=0) - 0.5) * _BINS / n_rows).astype(np.intp)
    by_class = [bins[y == label] for label in np.unique(y)]
    in_bin = [rows[:, :, None] == np.arange(_BINS) for rows in by_class]
    alone, freedom = _g_statistic(np.array([rows.sum(axis=0) for rows in in_bin]))
    relevance = _if_significant(alone, freedom, level / n_columns)

    best = np.argsort(-alone, kind="stable")[:_MOST_IN_PAIRS]
    size = len(best)
    flat = (rows[:, best].reshape(len(rows), -1).astype(np.float32) for rows in in_bin)
    counts = np.array([rows.T @ rows for rows in flat]).reshape(-1, size, _BINS, size, _BINS)
    together, joint_freedom = _g_statistic(counts.swapaxes(2, 3).reshape(-1, size, size, _BINS**2))
    added = _if_significant(together - alone[best], joint_freedom - freedom[best], level / size**2)
    relevance[best] = np.maximum(relevance[best], added.max(axis=1))

    high = (bins >= _BINS / 2).mean(axis=0)
    best = best[np.minimum(high, 1 - high)[best] >= _LEAST_SIDE][:_MOST_IN_THREES]
    if len(best) >= 3:
        parity = _parity_statistic([rows[:, best] >= _BINS / 2 for rows in by_class])
        added = _if_significant(parity, np.array(len(by_class) - 1), level / comb(len(best), 3))
        relevance[best] += added.max(axis=(1, 2))
    return relevance


def _g_statistic(counts: Floats) -> tuple[Floats, Indices]:
    """G and its degrees of freedom, for tables with classes on the first axis and cells last."""

    def x_log_x(values: Floats) -> Floats:
        return xlogy(values, values, dtype=np.float64)

    cells, classes = counts.sum(axis=0), counts.sum(axis=-1)
    within = (x_log_x(counts).sum(axis=0) - x_log_x(cells)).sum(axis=-1)
    overall = x_log_x(classes).sum(axis=0) - x_log_x(classes.sum(axis=0))
    return 2 * (within - overall), ((cells > 0).sum(axis=-1) - 1) * (len(counts) - 1)


def _parity_statistic(by_class: list[Mask]) -> Floats:
    """For three different columns, the χ² of whether their product's mean differs by class.

    Each class is centred, or an uninformative column would borrow the evidence of the other two.
    """

    def summed_products(rows: Floats) -> Floats:
        return np.array([(rows.T * column) @ rows for column in rows.T])

    centred = [(rows - rows.mean(axis=0)).astype(np.float32) for rows in by_class]
    sums = np.array([summed_products(rows) for rows in centred])
    squares = np.array([summed_products(rows**2) for rows in centred])
    shares = np.reshape([len(rows) for rows in centred], (-1, 1, 1, 1)) / sum(map(len, centred))
    variances = np.maximum(squares, shares * squares.sum(axis=0)).clip(min=1e-9)
    statistic = ((sums - shares * sums.sum(axis=0)) ** 2 / variances).sum(axis=0)
    first, second, third = np.indices(statistic.shape, sparse=True)
    return np.where((first != second) & (first != third) & (second != third), statistic, 0)


def _if_significant(statistic: Floats, freedom: Indices, level: float) -> Floats:
    critical = chdtri(np.arange(freedom.max() + 1).clip(min=1), level)
    return np.where(statistic > critical[freedom.clip(min=0)], statistic - freedom, 0.0)
