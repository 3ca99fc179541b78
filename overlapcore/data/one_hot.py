"""Recognises the categories and flags in rows that are already numbers."""

from collections.abc import Callable

import numpy as np

from overlapcore.arrays import Floats, Mask

ROWS_TO_TELL_A_FLAG = 20
"""In fewer rows, a measurement may have only two values by chance."""


def one_hot_blocks(X: Floats) -> list[list[int]]:
    """The sets of 0/1 columns that have exactly one 1 in each row: the encoded categories.

    Each is a run of columns, or one earlier column and a run, as `Preprocessor` lays them out.
    """
    candidates = np.flatnonzero(np.isin(X[:5], (0, 1)).all(axis=0)).tolist()
    ones = {at: X[:, at] == 1 for at in candidates if ((X[:, at] == 0) | (X[:, at] == 1)).all()}
    blocks: list[list[int]] = []
    unused: dict[bytes, list[int]] = {}  # by the rows that each leaves for a run to cover
    for start in ones:
        if blocks and start <= blocks[-1][-1]:
            continue
        end, covered = start, np.zeros(len(X), dtype=bool)
        while end in ones and not (covered & ones[end]).any():
            covered, end = covered | ones[end], end + 1
            earlier = unused.get(covered.tobytes())
            if earlier or covered.all():
                first = [earlier.pop(0)] if earlier else []
                blocks.append([*first, *range(start, end)])
                break
        else:
            if ones[start].any():
                unused.setdefault((~ones[start]).tobytes(), []).append(start)
    return blocks


def two_valued(X: Floats) -> Mask:
    """Which columns hold at most two values, however they are scaled."""
    return ((X.min(axis=0) == X) | (X.max(axis=0) == X)).all(axis=0)


def whole_categories(X: Floats) -> Callable[[Floats], Floats]:
    """A function that rounds blends of X's rows, in place, to one level of each category.

    A column with only two values is a category too, however it is scaled.
    """
    blocks = one_hot_blocks(X)
    low, high = X.min(axis=0), X.max(axis=0)
    pairs = np.flatnonzero(two_valued(X) & (len(X) >= ROWS_TO_TELL_A_FLAG))

    def rounded(rows: Floats) -> Floats:
        for block in blocks:
            rows[:, block] = np.arange(len(block)) == rows[:, block].argmax(axis=1, keepdims=True)
        upper = 2 * rows[:, pairs] > low[pairs] + high[pairs]
        rows[:, pairs] = np.where(upper, high[pairs], low[pairs])
        return rows

    return rounded
