"""Candidate split points, with the class totals on each side, for the tree and the rule learner.

Each feature is sorted once. A subset keeps that order, so nothing is sorted again.
"""

from dataclasses import dataclass

import numpy as np

from overlapcore.arrays import Floats, Indices, Mask

TOLERANCE = 1e-6
"""Sums of weights, and bits, that are this close are equal: round-off must not break a tie."""


@dataclass(frozen=True)
class Cuts:
    """The gaps between neighbouring distinct values, by feature and then by value."""

    feature: Indices
    position: Indices
    """The index, in its feature's sorted order, of the last row below each gap."""
    below: Floats
    """The weight of each class (first axis) below each gap."""
    total: Floats
    """The weight of each class."""


@dataclass(frozen=True)
class SortedRows:
    """Some rows of a table. Both arrays are features × rows, in each feature's rising order."""

    rows: Indices
    values: Floats

    @classmethod
    def of(cls, X: Floats) -> "SortedRows":
        columns = np.ascontiguousarray(X.T)
        rows = np.argsort(columns, axis=1)
        return cls(rows, np.take_along_axis(columns, rows, axis=1))

    def where(self, wanted: Mask) -> "SortedRows":
        """Those of these rows that a mask over the whole table selects."""
        kept = np.flatnonzero(wanted.take(self.rows))
        shape = (len(self.rows), -1)
        return SortedRows(
            self.rows.take(kept).reshape(shape), self.values.take(kept).reshape(shape)
        )

    def middle(self, feature: int, position: int) -> float:
        """Half-way across a cut's gap, so that ``x <= middle`` holds for just the rows below."""
        low, high = self.values[feature, position : position + 2].tolist()
        middle = low / 2 + high / 2
        return middle if low <= middle < high else low  # neighbouring floats have no middle

    def cuts(self, codes: Indices, weights: Floats, n_classes: int) -> Cuts:
        """All cuts, given the class number and the weight of every row of the whole table."""
        ends_run = np.ones(self.rows.shape, dtype=bool)
        np.not_equal(self.values[:, 1:], self.values[:, :-1], out=ends_run[:, :-1])
        ends = np.flatnonzero(ends_run)
        run = np.repeat(np.arange(len(ends)), ends - np.concatenate(([-1], ends[:-1])))
        rows = self.rows.ravel()
        cell = codes.take(rows) * len(ends) + run
        sums = np.bincount(cell, weights.take(rows), n_classes * len(ends))
        running = sums.reshape(n_classes, -1).cumsum(axis=1, dtype=np.float64)

        feature, position = np.divmod(ends, self.rows.shape[1])
        is_last = position == self.rows.shape[1] - 1
        total = running[:, is_last.argmax()].copy()
        gaps = np.flatnonzero(~is_last)
        feature = feature.take(gaps)
        # The running sums pass through all the earlier features, each of which holds every row.
        below = running.take(gaps, axis=1) - total[:, None] * feature
        return Cuts(feature, position.take(gaps), below, total)


def first_largest(values: Floats) -> int:
    """The position of the largest value; of those that tie, the first."""
    return int((values >= values.max() - TOLERANCE).argmax())
