"""Which columns tell the classes apart: alone, in pairs or in threes."""

import numpy as np
from scipy.special import chdtri, xlogy
from scipy.stats import rankdata

from overlapcore.arrays import Floats, Indices

_BINS = 4
_SIGNIFICANCE = 0.05
# Time and memory grow with the square and the cube of the columns, so only the best are combined.
_MOST_IN_PAIRS = 200
_MOST_IN_THREES = 64


def column_relevance(X: Floats, y: Indices) -> Floats:
    """Each column's evidence about the class, alone or with others; 0 if it has none.

    Columns are cut at their quartiles. The evidence is a χ² statistic less its degrees of freedom,
    and counts only if significant after Bonferroni's correction. Pairs and threes find columns
    such as XOR's, which say nothing alone.
    """
    n_rows, n_columns = X.shape
    bins = ((rankdata(X, axis=0) - 0.5) * _BINS / n_rows).astype(np.intp)
    by_class = [bins[y == label] for label in np.unique(y)]
    in_bin = [rows[:, :, None] == np.arange(_BINS) for rows in by_class]
    alone, freedom = _g_statistic(np.array([rows.sum(axis=0) for rows in in_bin]))
    relevance = _if_significant(alone, freedom, n_columns)

    best = np.argsort(-alone, kind="stable")[:_MOST_IN_PAIRS]
    size = len(best)
    flat = (rows[:, best].reshape(len(rows), -1).astype(np.float32) for rows in in_bin)
    counts = np.array([rows.T @ rows for rows in flat]).reshape(-1, size, _BINS, size, _BINS)
    together, joint_freedom = _g_statistic(counts.swapaxes(2, 3).reshape(-1, size, size, _BINS**2))
    added = _if_significant(together - alone[best], joint_freedom - freedom[best], size**2)
    relevance[best] = np.maximum(relevance[best], added.max(axis=1))

    best = best[:_MOST_IN_THREES]
    known = relevance[best]
    # A nearly constant column would otherwise borrow the evidence of the other two.
    added = _parity_statistic([rows[:, best] for rows in by_class])
    added -= known[:, None, None] + known[:, None] + known
    added = _if_significant(added, np.array(len(by_class) - 1), len(best) ** 3)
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


def _parity_statistic(by_class: list[Indices]) -> Floats:
    """For every three columns, Pearson's χ² of the class and whether an odd number are high."""
    signs = [np.where(rows < _BINS / 2, np.float32(-1), np.float32(1)) for rows in by_class]
    sums = np.array([[(rows.T * column) @ rows for column in rows.T] for rows in signs])
    sizes = np.array([len(rows) for rows in signs]).reshape(-1, 1, 1, 1)
    mean = sums.sum(axis=0) / sizes.sum()
    return ((sums - sizes * mean) ** 2 / sizes).sum(axis=0) / np.maximum(1 - mean**2, 1e-9)


def _if_significant(statistic: Floats, freedom: Indices, n_tests: int) -> Floats:
    critical = chdtri(np.arange(freedom.max() + 1).clip(min=1), _SIGNIFICANCE / n_tests)
    return np.where(statistic > critical[freedom.clip(min=0)], statistic - freedom, 0.0)
