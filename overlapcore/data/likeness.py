"""The one test of related rows: are the pairs of rows that a candidate names unusually alike?"""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from overlapcore.arrays import Floats, Indices
from overlapcore.data.columns import float_columns

Pairs = tuple[Indices, Indices]

CLOSE = 0.05
"""Two rows are close if they are nearer than all but this share of their class's random pairs."""

_STRETCHES, _STRETCH_ROWS = 100, 100
_MOST_FEATURES = 40
_MOST_PAIRS = 2000
_RANDOM_PAIRS = 4000
_STANDARD_ERRORS = 4
_FEWEST_PAIRS = 10


def rows_to_measure(n_rows: int) -> Indices:
    """All rows, or stretches of consecutive ones from all over a large table."""
    if n_rows <= _STRETCHES * _STRETCH_ROWS:
        return np.arange(n_rows)
    starts = np.linspace(0, n_rows - _STRETCH_ROWS, _STRETCHES).astype(np.intp)
    return (starts[:, None] + np.arange(_STRETCH_ROWS)).ravel()


def excess(found: Any, by_chance: float) -> float:
    """The share of the way from `by_chance` to 1 that these hits go, or 0 if it may be luck."""
    if len(found) < _FEWEST_PAIRS or by_chance >= 1:
        return 0.0
    gain = np.mean(found) - by_chance
    error = np.sqrt((by_chance * (1 - by_chance) + 1 / len(found)) / len(found))
    return float(gain / (1 - by_chance)) if gain > _STANDARD_ERRORS * error else 0.0


def _first_of_each_row(table: pd.DataFrame) -> Indices:
    """Rows can be equal only if a checksum of their numbers is, so only those are compared."""
    numbers = float_columns(table)[1]
    keys = (numbers * np.random.default_rng(0).random(numbers.shape[1])).view(np.uint64).sum(axis=1)
    repeats = pd.Series(keys).duplicated(keep=False).to_numpy(copy=True)
    if repeats.any():
        repeats[repeats] = pd.util.hash_pandas_object(table[repeats], index=False).duplicated()
    return np.flatnonzero(~repeats)


class Likeness:
    """Distances between the rows of a `typed_frame`, in ranks so that outliers count for little.

    Duplicates are left out, since they would make every candidate look related. `rows` holds the
    positions of the others, and pairs are positions in `rows`.
    """

    def __init__(self, table: pd.DataFrame, y: ArrayLike) -> None:
        self.rows = _first_of_each_row(table)
        self.classes = pd.factorize(np.asarray(y)[self.rows])[0]
        self._table = table.iloc[:, :: 1 + table.shape[1] // _MOST_FEATURES]
        self.names = self._table.columns
        self.is_text = np.array([kind.kind != "f" for kind in self._table.dtypes])
        self._rng = np.random.default_rng(0)

    @cached_property
    def values(self) -> Floats:
        columns = zip(self.is_text, self._table.iloc[self.rows].items(), strict=True)
        return np.column_stack(
            [
                pd.factorize(column)[0] if is_text else column.rank(pct=True).fillna(0.5)
                for is_text, (_, column) in columns
            ]
        ).astype(float)

    def distances(self, pairs: Pairs, without: Any = False) -> Floats:
        """Squared, and `without` the features of that mask."""
        gaps = (self.values[pairs[0]] - self.values[pairs[1]]) ** 2
        # Two random ranks differ by 1/6 on average.
        return np.where(self.is_text, (gaps > 0) / 6, gaps) @ np.where(
            without, 0.0, np.ones(len(self.names))
        )

    def close(self, pairs: Pairs, without: Any = False) -> Any:
        """Whether each pair, of one class, is close. Of unrelated pairs, about `CLOSE` are."""
        if not len(pairs[0]):
            return np.zeros(0, dtype=bool)
        first = np.resize(pairs[0], _RANDOM_PAIRS)
        second = self.any_of(self.classes, self.classes[first])
        by_chance = self.distances((first, second), without)[first != second]
        return self.distances(pairs, without) < np.quantile(by_chance, CLOSE)

    def in_order(self, order: Floats, lag: int = 1, within: Any = None) -> Pairs:
        """Each row with the next of its class, or of its level `within`. Ties fall at random."""
        within = self.classes if within is None else within
        ranked = np.lexsort((self._rng.random(len(order)), order, within))
        first, second = ranked[:-lag], ranked[lag:]
        kept = self._rng.permutation(np.flatnonzero(within[first] == within[second]))[:_MOST_PAIRS]
        return first[kept], second[kept]

    def in_levels(self, levels: Indices, *, of_one_class: bool = True) -> Pairs:
        """Each row with another of its level."""
        within = self.with_class(levels) if of_one_class else levels
        return self.in_order(np.zeros(len(levels)), within=within)

    def with_class(self, levels: Indices) -> Indices:
        """Numbers the levels of each class in turn, in their own order."""
        return np.unique(self.classes * (levels.max() + 1) + levels, return_inverse=True)[1]

    def any_of(self, levels: Indices, wanted: Indices) -> Indices:
        """A random row of each wanted level."""
        sizes = np.bincount(levels)
        places = (sizes.cumsum() - sizes)[wanted] + self._rng.integers(sizes[wanted])
        return np.argsort(levels, kind="stable")[places]

    def correlations(self, order: Floats) -> Floats:
        """How closely each feature follows this order within the classes, from −1 to 1."""
        some = np.random.default_rng(0).permutation(len(order))[:_MOST_PAIRS]
        columns = np.column_stack([order[some], self.values[some]])
        by_class = pd.DataFrame(columns).groupby(self.classes[some])
        ranks = (by_class.rank() - 0.5) / by_class[0].transform("size").to_numpy()[:, None] - 0.5
        own, others = ranks.to_numpy()[:, 0], ranks.to_numpy()[:, 1:]
        return (own @ others) / np.sqrt((own @ own) * (others**2).sum(axis=0) + 1e-12)
