"""A table's columns as numbers or as categories, and the wild values among the numbers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.errors import InputError
from overlapcore.text import counted, quoted

MOST_LEVELS = 100
"""A category with more levels than this is not given a column for each."""

_GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A"]
_NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_TAIL = 0.05
_RANGES_TO_BE_WILD = 3
_FEWEST_VALUES = 20
_MOST_COLUMNS_NAMED = 5


def as_frame(X: Any) -> pd.DataFrame:
    """Any two-dimensional X, dense or sparse, as a DataFrame."""
    if not isinstance(X, pd.DataFrame) and sparse.issparse(X):
        X = X.toarray()
    return pd.DataFrame(X)


def typed_frame(X: Any) -> pd.DataFrame:
    """X with every column as floats or as text, as `Preprocessor` reads it."""
    table = as_frame(X).reset_index(drop=True)
    columns = [
        numeric_values(column.to_frame(0), [0])[:, 0]
        if holds_numbers(column)
        else category_text(column)
        for _, column in table.items()
    ]
    return pd.DataFrame(dict(enumerate(columns))).set_axis(table.columns.map(str), axis="columns")


def holds_numbers(column: pd.Series) -> bool:
    """Judged by the values, since an array with one text column stores its numbers as objects."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    if column.dtype.kind in "biufmM":
        return True
    is_gap = column.isin(_GAPS)
    written = column[~is_gap].dropna()
    kind = pd.api.types.infer_dtype(written)
    if kind in (*_NUMBER_KINDS, "datetime", "date"):
        return True
    if written.empty or not all(
        pd.to_numeric(part, errors="coerce").notna().all() for part in (written.head(), written)
    ):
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
    numbers = part.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isinf(numbers), np.nan, numbers)


def _converted(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    column = column.mask(column.isin(_GAPS)) if column.dtype.kind == "O" else column
    if column.dtype.kind == "M" or pd.api.types.infer_dtype(column) in ("datetime", "date"):
        return (pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    numbers = pd.to_numeric(column.astype(object).where(column.notna(), np.nan), errors="coerce")
    if len(words := column[column.notna() & numbers.isna()]):
        raise InputError(
            f"Column {column.name!r} held numbers when fitted, but has {words.iloc[0]!r}."
        )
    return numbers.astype(float)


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
    """

    low: Floats
    high: Floats
    central_range: Floats

    @classmethod
    def of(cls, numbers: Floats) -> Self:
        """A side with wild values ends at its last tame one; any other, where they would begin."""
        ordered = np.sort(numbers, axis=0)
        count = (~np.isnan(ordered)).sum(axis=0)

        def at(positions: Indices) -> Floats:
            return ordered[positions.clip(0, len(ordered) - 1), np.arange(ordered.shape[1])]

        # The lowest and the highest value are set aside first: a sentinel may fill many cells.
        lowest, highest = ordered[0], at(count - 1)
        first, last = (ordered == lowest).sum(axis=0), count - 1 - (ordered == highest).sum(axis=0)
        tail = (_TAIL * (last - first + 1)).astype(int).clip(min=0)
        start, end = at(first + tail), at(last - tail)
        # If that leaves no range, as with 0, 1 and −9999, each end is judged by the other values.
        has_range = end > start
        start, end = np.where(has_range, start, at(first)), np.where(has_range, end, at(last))
        below = np.where(has_range, end, highest) - start
        above = end - np.where(has_range, start, lowest)
        low, high = start - _RANGES_TO_BE_WILD * below, end + _RANGES_TO_BE_WILD * above
        n_low, n_high = (ordered < low).sum(axis=0), (ordered > high).sum(axis=0)

        def applies(spread: Floats, n_wild: Indices) -> Mask:
            return (count >= _FEWEST_VALUES) & (spread > 0) & (2 * n_wild < count)

        limits_low, limits_high = applies(below, n_low), applies(above, n_high)
        return cls(
            np.where(limits_low, np.where(n_low, at(n_low), low), -np.inf),
            np.where(limits_high, np.where(n_high, at(count - 1 - n_high), high), np.inf),
            np.fmin(np.where(limits_low, below, np.inf), np.where(limits_high, above, np.inf)),
        )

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


def wild_value_notes(numbers: Floats, names: list[str]) -> list[str]:
    """One sentence that names the columns with wild values, and the furthest value of each."""
    limits = Limits.of(numbers)
    wild, found = limits.beyond(numbers), []
    for column in np.flatnonzero(wild.any(axis=0)):
        values = numbers[wild[:, column], column]
        furthest = values[
            np.abs(values - values.clip(limits.low[column], limits.high[column])).argmax()
        ]
        others = "" if (values == furthest).all() else "up to "
        found.append(
            f"{quoted([names[column]])} ({counted(len(values), 'cell')}, {others}{furthest:.10g})"
        )
    if not found:
        return []
    more = len(found) - _MOST_COLUMNS_NAMED
    listed = ", ".join(found[:_MOST_COLUMNS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
    return [
        f"Wild values, far from the rest of their column: {listed}. Models see them pulled in to "
        "just beyond the other values, and not as missing."
    ]
