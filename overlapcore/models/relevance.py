"""Which columns tell the classes apart, alone or in pairs."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, xlogy
from scipy.stats import rankdata

from overlapcore.arrays import Floats

_BINS = 4
_SIGNIFICANCE = 0.05
# Pairs take time and memory quadratic in the columns, so only the best single columns are paired.
_MOST_PAIRED = 200


def column_relevance(X: Floats, y: ArrayLike) -> Floats:
    """Each column's evidence about the class, alone or given one other column; 0 if it has none.

    Columns are cut at their quartiles. The evidence is a G-test's statistic less its degrees of
    freedom, and counts only if significant after Bonferroni's correction. Pairs find columns such
    as XOR's, which say nothing alone.
    """
    n_rows, n_columns = X.shape
    bins = ((rankdata(X, axis=0) - 0.5) * _BINS / n_rows).astype(np.intp)
    in_bin = bins[:, :, None] == np.arange(_BINS)
    by_class = [in_bin[np.equal(y, label)] for label in np.unique(np.asarray(y))]
    alone, freedom = _g_statistic(np.array([rows.sum(axis=0) for rows in by_class]))
    relevance = _if_significant(alone, freedom, n_columns)

    paired = np.argsort(-alone, kind="stable")[:_MOST_PAIRED]
    size = len(paired)
    flat = (rows[:, paired].reshape(len(rows), -1).astype(np.float32) for rows in by_class)
    counts = np.array([rows.T @ rows for rows in flat]).reshape(-1, size, _BINS, size, _BINS)
    together, joint_freedom = _g_statistic(counts.swapaxes(2, 3).reshape(-1, size, size, _BINS**2))
    added = _if_significant(together - alone[paired], joint_freedom - freedom[paired], size**2)
    relevance[paired] = np.maximum(relevance[paired], added.max(axis=1))
    return relevance


def _g_statistic(counts: Floats) -> tuple[Floats, Floats]:
    """G and its degrees of freedom, for tables with classes on the first axis and cells last."""

    def x_log_x(values: Floats) -> Floats:
        return xlogy(values, values, dtype=np.float64)

    cells, classes = counts.sum(axis=0), counts.sum(axis=-1)
    within = (x_log_x(counts).sum(axis=0) - x_log_x(cells)).sum(axis=-1)
    overall = x_log_x(classes).sum(axis=0) - x_log_x(classes.sum(axis=0))
    return 2 * (within - overall), ((cells > 0).sum(axis=-1) - 1) * (len(counts) - 1)


def _if_significant(statistic: Floats, freedom: Floats, n_tests: int) -> Floats:
    significant = chdtrc(np.maximum(freedom, 1), statistic) < _SIGNIFICANCE / n_tests
    return np.where(significant, statistic - freedom, 0.0)
