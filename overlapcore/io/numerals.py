"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5, (12), $5, 40%, <0.5 and 1:30:00."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from overlapcore.arrays import Floats
from overlapcore.errors import InputError
from overlapcore.io.cells import LIMIT_SIGN, Written, spread_sample
from overlapcore.io.table import Table
from overlapcore.notices import Option, Private

_OTHER_MARK = {".": ",", ",": "."}
_CURRENCY = "[$€£¥]"
_AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_STORED = r"-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?"
_LARGEST = 1e150  # beyond this a variance overflows
_UNIT = r"\d+(?:\.\d+)? ?(?:d|days?|h|hr|hours?|m|min|minutes?|s|sec|seconds?)"
_DURATION = re.compile(
    r"-?(?:\d+ days?,? \+?)?\d+(?::[0-5]\d){1,2}(?:[.,]\d+)?"
    rf"|-?{_UNIT}(?:,? ?{_UNIT})*|P(?:\d+D)?T(?:\d+(?:\.\d+)?[HMS])+"
)


def _pattern(mark: str) -> str:
    group = f"[{_OTHER_MARK[mark]} '’]"
    in_threes = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    in_lakhs = rf"[1-9][0-9]?(?:{group}[0-9][0-9])+{group}[0-9]{{3}}"
    whole = f"(?:[0-9]+|{in_threes}|{in_lakhs})"
    return rf"[-+]?(?:(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity)"


_PATTERNS = {mark: _pattern(mark) for mark in _OTHER_MARK}
_NO_CELLS = pd.Series(dtype="str")


@dataclass(frozen=True, eq=False)
class ParsedNumbers:
    """A column read as numbers. Unreadable and infinite cells are NaN in `values`."""

    name: str
    values: Floats
    unreadable: pd.Series
    """The text of the cells that are neither numbers nor missing."""
    infinite: int
    thousands: str | None = None
    """An example, if every mark in the column was taken to group thousands."""
    bare_percentage: str | None = None
    """An example, if numbers without a % sign were read as percentages, like their neighbours."""
    limit: str | None = None
    """An example, if cells such as <0.5 were read as just beyond their limit."""
    duration: str | None = None
    """An example, if the cells are durations, read as seconds."""

    @property
    def count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))


class NumberReader:
    """Reads a table's columns. Where a column's 1,234 is unclear, the other columns decide.

    `decimal` is the user's choice of mark. `likely` is the mark of a related file, which is
    used only if this file gives no evidence.
    """

    def __init__(self, table: Table, decimal: str | None, likely: str | None = None) -> None:
        self._table, self._decimal, self._likely = table, decimal, likely
        self._typed = set(table.typed)

    def read(self, column: Written) -> ParsedNumbers:
        thousands = bare = limit = duration = None
        if column.plain and self._is_decimal_mark(column.plain.mark, column):
            numbers, unreadable = column.plain.values, _NO_CELLS
        else:
            written = column.cells
            if holds_durations(spread_sample(written, 100).tolist()):
                values = _seconds(written)
                duration = next(iter(written[values.index]), None)
            else:
                values, thousands = self._read_written(written)
                limit = next(iter(written[values.index][written.str.match(LIMIT_SIGN)]), None)
                signed = written.str.contains("%", regex=False)[values.index]
                if are_percentages(values[~signed], values[signed]):
                    values, bare = values.where(signed, values / 100), written[signed.idxmin()]
            numbers = values.reindex(column.column.index).to_numpy(float)
            unreadable = written[~written.index.isin(values.index)]
        if infinite := int(np.count_nonzero(np.abs(numbers) > _LARGEST)):
            numbers = np.where(np.abs(numbers) > _LARGEST, np.nan, numbers)
        examples = thousands, bare, limit, duration
        return ParsedNumbers(column.name, numbers, unreadable, infinite, *examples)

    def _is_decimal_mark(self, mark: str, column: Written) -> bool:
        """Whether the one mark among plain numbers is known not to group thousands."""
        if not mark or (mark == "." and column.name in self._typed):
            return True
        if self._decimal:
            return mark == self._decimal
        return column.proves_mark() or self._usual_mark == mark

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(cells for _, cells in self._table.cells.items())

    @property
    def _usual_mark(self) -> str | None:
        """The decimal mark of a column that does not show its own, if the table settles that."""
        if self._marks:
            return min(self._marks) if len(self._marks) == 1 else None
        return "." if self._table.delimiter == "," else self._likely

    def _read_written(self, written: pd.Series) -> tuple[pd.Series, str | None]:
        """The cells that are numbers in any convention, and an example of a thousands mark."""
        # A number that was stored as one has a point, whatever was typed in the cells around it.
        stored = written[:0]
        if written.name in self._typed:
            stored = written[written.str.fullmatch(_STORED)]
        text, scale = _undecorated(written.drop(stored.index))
        marks = _proven_marks(text)
        unclear = text[text.str.fullmatch(_AMBIGUOUS.pattern)]
        mark = self._choose_mark(text, marks, unclear)
        grouped = not marks and len(unclear) and mark not in unclear.iloc[0]
        text = text[text.str.fullmatch(_PATTERNS[mark])]
        text = text.str.replace(f"[{_OTHER_MARK[mark]} '’]", "", regex=True)
        values = _beyond_limits(_cast(text.str.replace(",", ".")), written) / scale[text.index]
        return pd.concat([_cast(stored), values]), unclear.iloc[0] if grouped else None

    def _choose_mark(self, text: pd.Series, marks: dict[str, str], unclear: pd.Series) -> str:
        if self._decimal:
            return self._decimal
        if len(marks) == 2:
            raise InputError(
                f"Column {text.name!r} has both ",
                Private(repr(marks["."])),
                " and ",
                Private(repr(marks[","])),
                ". Set the decimal mark",
                Option("decimal"),
                ", or read the column as categories",
                Option("category"),
                ".",
            )
        if marks or unclear.empty:
            return next(iter(marks), ".")
        example = unclear.iloc[0]
        if self._usual_mark:
            return self._usual_mark
        if not self._marks:
            # 850 beside 12.500 is how thousands look; decimals would be 850.000, or else 12.5.
            grouped = unclear.str.endswith("0").any() and text.str.fullmatch(r"[1-9][0-9]*").any()
            if "." in example and self._table.delimiter != ";" and not grouped:
                return "."
        fraction = example.replace(",", ".")
        raise InputError(
            f"In column {text.name!r}, ",
            Private(repr(example)),
            " could be ",
            Private(f"{fraction} or {fraction.replace('.', '')}", "a fraction or a whole number"),
            ". Set the decimal mark",
            Option("decimal"),
            ".",
        )


def holds_durations(sample: list[str]) -> bool:
    """Whether most cells are written as durations are. A time of day may be, too."""
    return 2 * sum(_DURATION.fullmatch(cell) is not None for cell in sample) > len(sample)


def _seconds(written: pd.Series) -> pd.Series:
    """The cells that are durations. 12:30 is minutes and seconds, as it is beside 1:02:30."""
    text = written[written.str.fullmatch(_DURATION.pattern)]
    text = text.str.replace(r"^(-?)(\d+:[\d.,]+)$", r"\g<1>0:\2", regex=True)
    text = text.str.replace(r"(\d),(\d)", r"\1.\2", regex=True)
    text = text.str.replace(r"(\d ?)d\b", r"\1D", regex=True)
    return pd.to_timedelta(text, errors="coerce").dt.total_seconds().dropna()


def _beyond_limits(values: pd.Series, written: pd.Series) -> pd.Series:
    """Move <0.5 and >100 by half of their last digit, so that they differ from 0.5 and 100.

    Other cells have no say in it, so a file to predict gets the same numbers.
    """
    signs = written[values.index][written.str.match(LIMIT_SIGN)].str[0]
    limits = values[signs.index]
    halves = {limit: _last_digit(limit) / 2 for limit in limits.unique()}
    steps = limits.map(halves) * np.where(signs.isin(["<", "≤"]), -1, 1)
    return values + steps.reindex(values.index).fillna(0.0)


def _last_digit(number: float) -> float:
    """The place of the last decimal: 0.01 for 0.25, and 1 for any whole number."""
    return 10.0 ** -len(np.format_float_positional(number).partition(".")[2])


def are_percentages(bare: pd.Series, shares: pd.Series) -> bool:
    """Whether numbers without a % sign fit these shares better once divided by 100."""
    return bool(bare.max() > 1 >= shares.max() or bare.abs().mean() > 10 * shares.abs().mean() > 0)


def decimal_marks(columns: Iterable[pd.Series]) -> set[str]:
    """The decimal marks that these columns' numbers prove to be in use."""
    marks: set[str] = set()
    for cells in columns:
        written = Written(cells)
        if plain := written.plain:
            if plain.mark not in marks and written.proves_mark():
                marks.add(plain.mark)
            continue
        text, _ = _undecorated(spread_sample(written.cells))
        if text.str.fullmatch("|".join(_PATTERNS.values())).sum() > 0.9 * len(text):
            marks |= set(_proven_marks(text))
    return marks


def mark_to_write(cells: pd.DataFrame | None, default: str | None) -> str:
    """The decimal mark for numbers added to these cells: their own, or `default` if unclear."""
    columns = [] if cells is None else [spread_sample(cells[name]) for name in cells]
    if default != "," and not any(c.str.contains(",", regex=False).any() for c in columns):
        return "."
    return "," if (decimal_marks(columns) or {default or "."}) == {","} else "."


def _proven_marks(text: pd.Series) -> dict[str, str]:
    """The decimal marks that some cell requires, each with such a cell as an example."""
    fits = {mark: text.str.fullmatch(pattern) for mark, pattern in _PATTERNS.items()}
    proofs = {mark: text[fits[mark] & ~fits[other]] for mark, other in _OTHER_MARK.items()}
    return {mark: cells.iloc[0] for mark, cells in proofs.items() if len(cells)}


def _undecorated(written: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Cells stripped to sign, digits and marks; and each one's divisor, 100 for a percentage."""
    text = written
    scale = pd.Series(1.0, index=text.index)
    if not text.str.contains(r"[^-+0-9.,e]|[0-9]-$").any():
        return text, scale
    text = text.str.replace(f"^{LIMIT_SIGN}", "", regex=True)
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("−", "-").str.replace("∞", "inf")
    # Amounts in two currencies are not on one scale, so their signs stay and make them text.
    if sum(text.str.contains(sign, regex=False).any() for sign in _CURRENCY[1:-1]) == 1:
        text = text.str.replace(f" ?{_CURRENCY} ?", "", regex=True)
    text = text.str.lower().str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)
    return text.str.replace(" ?%$", "", regex=True), scale.mask(text.str.endswith("%"), 100.0)


def _cast(text: pd.Series) -> pd.Series:
    numbers = pa.array(text).cast(pa.float64())
    return pd.Series(np.asarray(numbers), index=text.index)
