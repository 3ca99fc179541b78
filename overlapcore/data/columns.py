"""A table's columns as numbers or as categories, and the outliers among the numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.errors import InputError
from overlapcore.notices import Notice, Part, Private
from overlapcore.text import counted, quoted

MOST_LEVELS = 100
"""A category with more levels than this is not given a column for each."""
FEWEST_BLANKS = 5
"""Fewer blanks in a column can show nothing, so they are only filled."""
BLANK = "(blank)"
"""The level of a category's blank cells."""

_GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A"]
_NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_TAIL = 0.05
_SENTINELS = 3
_OUTLIER_GAP = 3
"""In central ranges."""
# Among few distinct values, a common one may be a real level, as 50 is in doses of 0, 5, 10 and 50.
_FEW_LEVELS = 10
_OUTLIER_GAP_OF_A_COMMON_LEVEL = 20
_FEWEST_VALUES = 20
_MOST_COLUMNS_NAMED = 5


def as_frame(X: Any) -> pd.DataFrame:
    """Any two-dimensional X, dense or sparse, as a DataFrame."""
    if not isinstance(X, pd.DataFrame) and sparse.issparse(X):
        X = X.toarray()
    return pd.DataFrame(X)


def with_constants(table: pd.DataFrame, positions: Iterable[int]) -> pd.DataFrame:
    """A copy in which each of these columns repeats one of its values, and so keeps its type."""
    table = table.copy()
    for at in positions:
        repeated = table.iloc[:, at].dropna().iloc[np.zeros(len(table), dtype=int)]
        table.isetitem(at, repeated.set_axis(table.index))
    return table


def typed_frame(X: Any) -> pd.DataFrame:
    """X with every column as floats or as text, as `Preprocessor` reads it."""
    table = as_frame(X)
    names, table = table.columns.map(str), table.set_axis(range(table.shape[1]), axis="columns")
    numeric = numeric_columns(table)
    numbers = dict(zip(numeric, numeric_values(table, numeric).T, strict=True))
    columns = {at: numbers[at] if at in numbers else category_text(table[at]) for at in table}
    return pd.DataFrame(columns).set_axis(names, axis="columns")


def with_gaps_blank(table: pd.DataFrame) -> pd.DataFrame:
    """A `typed_frame` with NaN for text such as ``?`` or ``-``."""
    table = table.copy(deep=False)
    for at in np.flatnonzero([kind.kind != "f" for kind in table.dtypes]):
        cells = table.iloc[:, at]
        table.isetitem(at, cells.mask(cells.str.strip(" ?.-–—").isin(_GAPS)))
    return table


def numeric_columns(table: pd.DataFrame) -> list[Any]:
    return [
        name
        for name, kind in table.dtypes.items()
        if kind.kind == "f" or holds_numbers(table[name])
    ]


def holds_numbers(column: pd.Series) -> bool:
    """Judged by the values, since an array with one text column stores its numbers as objects."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    if column.dtype.kind in "biufmM" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    texts = [cell for cell in column.array[:20] if isinstance(cell, str) and cell not in _GAPS]
    if pd.isna(pd.to_numeric(texts, errors="coerce")).any():  # Words show at once.
        return False
    is_gap = column.isin(_GAPS)
    written = column[~is_gap].dropna()
    kind = pd.api.types.infer_dtype(written)
    if kind in (*_NUMBER_KINDS, "datetime", "date"):
        return True
    if written.empty or pd.to_numeric(written, errors="coerce").hasnans:
        return False
    # Numbers that are stored as text and repeat are codes, unless a gap explains the text.
    return bool(is_gap.any() or written.nunique() > max(MOST_LEVELS, len(written) / 2))


def numeric_values(table: pd.DataFrame, names: list[Any]) -> Floats:
    """These columns as floats, with NaN where missing or infinite."""
    part = table[names]
    odd = {
        name: _converted(part[name])
        for name, kind in part.dtypes.items()
        if kind.kind not in "biuf"
    }
    if odd:
        part = pd.DataFrame({name: odd.get(name, part[name]) for name in names})
    numbers = part.to_numpy(dtype=float, na_value=np.nan, copy=True)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _converted(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    column = column.mask(column.isin(_GAPS)) if column.dtype.kind == "O" else column
    if column.dtype.kind == "M" or pd.api.types.infer_dtype(column) in ("datetime", "date"):
        return (pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    numbers = pd.to_numeric(column.astype(object).where(column.notna(), np.nan), errors="coerce")
    if len(words := column[column.notna() & numbers.isna()]):
        raise InputError(
            f"Column {column.name!r} held numbers when fitted, but has ",
            Private(repr(words.iloc[0])),
            ".",
        )
    return numbers.astype(float)


def float_columns(table: pd.DataFrame) -> tuple[Mask, Floats]:
    """Which columns of a `typed_frame` are numbers, and those in one array."""
    is_float = np.array([kind.kind == "f" for kind in table.dtypes], dtype=bool)
    return is_float, table.iloc[:, is_float].to_numpy(dtype=float)


def category_text(column: pd.Series) -> pd.Series:
    """A category's cells as text, with NaN where missing."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(_level, na_action="ignore")
    return column.astype("str").reset_index(drop=True)


def _level(value: Any) -> str:
    """A category as text. A missing value turns a column's 1 into 1.0, which must still match 1."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass(frozen=True, eq=False)
class Limits:
    """For each column, the values beyond which it is compressed into one more central range.

    The compression keeps the order of the values, so a class that lives in a column's tail still
    stands out. It only stops them from setting the column's scale.

    A sentinel is a repeated value far from all others, such as -9999. It counts as a blank.
    """

    low: Floats
    high: Floats
    central_range: Floats
    sentinels: list[tuple[int, float]]
    """Each one's column, and its value."""

    @classmethod
    def of(cls, numbers: Floats) -> Self:
        """Start at the last inlier on a side that has outliers, and otherwise where they would."""
        limits, sentinels = [], []
        for position, column in enumerate(numbers.T):
            values, counts = _distinct(column)
            if (found := _are_sentinels(values, counts)).any():
                sentinels += [(position, value) for value in values[found].tolist()]
                values, counts = values[~found], counts[~found]
            limits.append(_column_limits(values, counts))
        low, high, central_range = np.reshape(limits, (-1, 3)).T
        return cls(low, high, central_range, sentinels)

    def without_sentinels(self, numbers: Floats) -> Floats:
        blanked = numbers.copy(order="K")
        for column, value in self.sentinels:
            blanked[numbers[:, column] == value, column] = np.nan
        return blanked

    def beyond(self, numbers: Floats) -> Mask:
        return (numbers < self.low) | (numbers > self.high)

    def pull_in(self, numbers: Floats) -> Floats:
        """Compress the values beyond the limits, in place."""
        rows, columns = np.nonzero(self.beyond(numbers))
        values, reach = numbers[rows, columns], self.central_range[columns]
        limit = values.clip(self.low[columns], self.high[columns])
        numbers[rows, columns] = limit + reach * (
            (values - limit) / (reach + np.abs(values - limit))
        )
        return numbers


def _distinct(column: Floats) -> tuple[Floats, Indices]:
    """The values in order, without blanks, and their counts. ``np.unique`` makes more copies."""
    ordered = np.sort(column)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    is_bound = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_bound[1:-1])
    [bounds] = is_bound.nonzero()
    return ordered[bounds[:-1]], bounds[1:] - bounds[:-1]


def _are_sentinels(values: Floats, counts: Indices) -> Mask:
    """Which of a column's distinct values are repeated outliers with no ordinary value near."""
    found = counts >= FEWEST_BLANKS
    if not found.any():
        return found
    steps = values[1:] - values[:-1]
    if not len(steps) or steps.max() <= _OUTLIER_GAP * steps.min():  # as in a scale or a count
        return np.zeros_like(found)
    # Where there are enough values, each counts once, so that a sentinel may fill most cells.
    weights = counts if len(values) < _FEWEST_VALUES else np.ones_like(counts)
    low, high, reach = _column_limits(values, weights)
    found &= (values < low) | (values > high)
    if not 0 < found.sum() <= 2 * _SENTINELS:  # more are a cluster of real values
        return np.zeros_like(found)
    distances = np.abs(values[found, None] - values[~found]).min(axis=1)
    return np.isin(values, values[found][distances > reach])


def _column_limits(values: Floats, counts: Indices) -> tuple[float, float, float]:
    """Outliers lie beyond a gap that is several times as wide as the column's central range."""
    if counts.sum() < _FEWEST_VALUES or len(values) < 2:
        return -np.inf, np.inf, np.inf
    first, last = start, end = _central_values(counts)
    top = len(values) - 1
    # With few values, each side's range depends on where the other ends.
    for _ in range(2 if end - start + 1 < _FEW_LEVELS else 1):
        last = _last_inlier(values, counts, start, end, first)
        first = top - _last_inlier(-values[::-1], counts[::-1], top - end, top - start, top - last)
    if end - start + 1 < _FEW_LEVELS:
        start, end = first, last
    reach = values[end] - values[start]
    low = values[first] if first > 0 else values[0] - _OUTLIER_GAP * reach
    high = values[last] if last < top else values[top] + _OUTLIER_GAP * reach
    return low, high, reach


def _central_values(counts: Indices) -> tuple[int, int]:
    """The positions of the 5% and 95% points among the distinct values, with the median between.

    The outermost values are left out however common, since sentinels may fill many cells. The
    commonest counts no more than the next, so that a column of mostly zeros has a range too.
    """
    totals, top = counts.cumsum(), len(counts) - 1
    median, commonest = int(totals.searchsorted(totals[-1] / 2)), counts.argmax()
    others = counts.copy()
    others[commonest] = 0
    totals[commonest:] -= counts[commonest] - others.max()
    start, end = totals.searchsorted([_TAIL * totals[-1], (1 - _TAIL) * totals[-1]]).tolist()
    start, end = min(max(start, _SENTINELS), median), max(min(end, top - _SENTINELS), median)
    if start < end:
        return start, end
    upwards = median == 0 or (median < top and counts[median + 1] >= counts[median - 1])
    return (median, median + 1) if upwards else (median - 1, median)


def _last_inlier(values: Floats, counts: Indices, start: int, end: int, first: int) -> int:
    """The position of the value before the first outlier above `end`, or else of the highest."""
    if end - start + 1 >= _FEW_LEVELS:
        widest = _OUTLIER_GAP * (values[end] - values[start])
    else:
        common = counts.sum() - counts.cumsum()[end:-1] > _TAIL * counts.sum()
        ranges = np.where(common, _OUTLIER_GAP_OF_A_COMMON_LEVEL, _OUTLIER_GAP)
        widest = ranges * (values[end:-1] - values[first])
    [wide] = (values[end + 1 :] - values[end:-1] > widest).nonzero()
    return end + int(wide[0]) if len(wide) else len(values) - 1


def outlier_notes(numbers: Floats, names: list[str]) -> list[str]:
    """A sentence that names the columns with sentinels, and one for those with other outliers."""
    limits = Limits.of(numbers)
    at_sentinels = np.zeros_like(numbers, dtype=bool)
    for column, value in limits.sentinels:
        at_sentinels[:, column] |= numbers[:, column] == value
    return _cells_note(
        "Repeated values, far from the rest of their column: ",
        numbers,
        at_sentinels,
        names,
        ". Models see them as blanks, each with a column that says where it stood.",
    ) + _cells_note(
        "Outliers, far from the rest of their column: ",
        numbers,
        limits.beyond(numbers) & ~at_sentinels,
        names,
        ". Models see them pulled in to just beyond the other values, and not as missing.",
    )


def _cells_note(
    opening: str, cells: Floats, outlying: Mask, names: list[str], treatment: str
) -> list[str]:
    """Count each column's `outlying` cells, and quote the largest in size."""
    columns = np.flatnonzero(outlying.any(axis=0))
    if not len(columns):
        return []
    parts: list[Part] = []
    for column in columns[:_MOST_COLUMNS_NAMED]:
        values = cells[outlying[:, column], column]
        furthest = f"{max(values, key=abs):.10g}"
        if np.ptp(values):
            furthest = f"up to {furthest}"
        about = f"{quoted([names[column]])} ({counted(len(values), 'cell')}"
        parts += [", ", about, Private(f", {furthest}", ""), ")"]
    if len(columns) > _MOST_COLUMNS_NAMED:
        parts.append(f" and {len(columns) - _MOST_COLUMNS_NAMED:,} more")
    return [Notice(opening, *parts[1:], treatment)]
