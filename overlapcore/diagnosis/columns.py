"""What the table's own columns show, before any encoding: overlap, giveaways and duplicates."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.arrays import Floats, Indices

# A numeric column with more distinct values than this is read in as many steps of rank.
_MAX_STEPS = 4_096
_GIVEAWAY_OVERLAP = 0.02
# Fewer rows than this can fall in a range of their own by chance.
_GIVEAWAY_ROWS = 5
# So can a class whose rows are mostly alone in their categories, as with a column of names.
_GIVEAWAY_LONE_SHARE = 0.2


def feature_overlap(X: pd.DataFrame, codes: Indices) -> pd.DataFrame:
    """How far each column's distribution is shared between classes; the most shared come first.

    A class's overlap is 1 less the largest difference between its share of rows and the other
    classes' share, over any set of categories or any one range of numbers. Missing is a value of
    its own. So 1 means alike, and 0 that the column alone tells the class from the rest.

    Returns
    -------
    DataFrame
        ``feature``, ``overlap`` (the mean over classes) and ``gives_label_away``.
    """
    sizes = np.bincount(codes)
    judged = np.minimum(sizes, len(codes) - sizes) >= _GIVEAWAY_ROWS
    records = []
    for name, column in X.items():
        ordered = pd.api.types.is_numeric_dtype(column)
        counts = _counts_by_value(column, codes, ordered)
        rest = counts.sum(axis=1, keepdims=True) - counts
        excess = counts / sizes - rest / (len(codes) - sizes)
        separation = _best_range(excess) if ordered else excess.clip(min=0).sum(axis=0)
        overlap = (1 - separation).clip(0, 1)
        telling = overlap <= _GIVEAWAY_OVERLAP
        if not ordered:
            telling &= (counts == 1).sum(axis=0) <= _GIVEAWAY_LONE_SHARE * sizes
        records.append((str(name), overlap.mean(), judged.any() and telling[judged].all()))
    table = pd.DataFrame(records, columns=["feature", "overlap", "gives_label_away"])
    return table.sort_values("overlap", ascending=False, kind="stable", ignore_index=True)


def count_duplicates(X: pd.DataFrame, codes: Indices) -> tuple[int, int]:
    """Rows whose features repeat an earlier row's, and rows with a twin of another label."""
    twins = X.groupby(list(X), dropna=False, sort=False).ngroup().to_numpy()
    a_label = np.empty(twins.max() + 1, dtype=codes.dtype)
    a_label[twins] = codes
    mixed = twins[codes != a_label[twins]]
    return len(X) - len(a_label), int(np.isin(twins, mixed).sum())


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
