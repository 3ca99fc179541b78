"""Each column's role: numeric, category, group, time or ignored."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Literal

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats
from overlapcore.data.columns import BLANK, FEWEST_BLANKS
from overlapcore.data.names import ENTITY, INDEX_NAME, named_like_entity, named_like_id
from overlapcore.io.categories import gaps, read_categories
from overlapcore.io.cells import (
    LIMIT_SIGN,
    NO_NUMBER,
    Written,
    numbers_among,
    rewrite,
    spread_sample,
)
from overlapcore.io.numerals import NumberReader, ParsedNumbers, holds_durations
from overlapcore.io.table import Table
from overlapcore.notices import Notice, Option, Private
from overlapcore.text import counted, quoted, spell

Role = Literal["numeric", "category", "group", "time", "ignore"]

FILLED = "(filled)"
"""The level of every cell that is not blank, in a column where only that can be learnt."""

DATES_FILLED = 0.9
"""Dates in a smaller share of the rows cannot be their time."""
# With fewer of its cells filled, such a column cannot be the time or the group either.
_FILLED_ENOUGH = {"date": DATES_FILLED, "ID": 0.5, "free text": 0.5}

_AS_THOUSANDS = Notice(" was taken to group thousands", Option("decimal"))
_FEW_LEVELS = 12
_MANY_LEVELS = 100
_MIN_SERIAL_ROWS = 30
_ROWS_TO_JUDGE = 10  # in fewer rows, any column can have a different value in each

# "Number" alone says little: an invoice number is an ID, and a Reynolds number is not.
_RECORD = (
    rf"{ENTITY.pattern}|passenger|order|row|sample|record|case|serial|invoice|ticket|policy|claim"
    r"|card|phone|code|id|reference|transaction|registration|roll|tracking|contract|loan|part"
)
_SERIAL_NAME = re.compile(
    r"(?i)(?:^|[\W_]|row)(?:no|nr|code|key)\.?$|^(?:index|row|number|#)$"
    rf"|(?:{_RECORD})(?:id|[\W_]?number)$"
)
_DATE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:date|datetime|timestamp)(?:$|[\W_]))|[a-z]Date$|日期$")
_RUNNING_TOTAL = re.compile(r"(?i)(?<!valid)(?<!effective)(?<=\w)[\W_]?to[\W_]?date$")
_FRACTION = re.compile(r"\d*(?:\.|,(?!\d{3}$))\d*[1-9]\d*")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|(?:19|20)\d\d[-/]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}|\d{{4}}年\d\d?月(?:\d\d?日)?"
)
DATE = re.compile(rf"(?:{_DAY})(?:[ t,]+{_TIME})?|{_TIME}", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """A feature's values, or the reason why the column is not a feature."""

    values: Floats | pd.Series | None = None
    reason: str = ""
    notices: tuple[str, ...] = ()
    levels: int = 0
    """The number of categories; 0 for numbers."""


def read_columns(
    cells: Iterable[pd.Series], roles: Mapping[str, Role], table: Table, reader: NumberReader
) -> dict[str, Column]:
    """Read each column in the role that it was given, or in the one that it seems to have."""
    columns = [Written(c, gaps(NO_NUMBER, table.declared.get(c.name, ()))) for c in cells]
    return {each.name: _read_column(each, roles.get(each.name), table, reader) for each in columns}


def _read_column(written: Written, role: Role | None, table: Table, reader: NumberReader) -> Column:
    name, cells = written.name, written.column
    if role == "ignore":
        return Column(reason="by choice")
    if role in ("group", "time"):
        return Column(reason=role)
    if role == "numeric":
        return numeric_column(reader.read(Written(cells)))
    if role == "category":
        return _category_column(written, table)
    if name in table.unused:
        return Column(reason="not among the file's inputs")
    if name in table.results:
        return Column(reason="added by overlapcore")
    first = name == table.first_column
    if INDEX_NAME.fullmatch(name) or (first and table.has_header and name in table.unnamed):
        return Column(reason="row index")
    if not len(written):
        return Column(reason="empty")
    column = _as_it_seems(written, table, reader)
    too_few = _FILLED_ENOUGH.get(column.reason, 0) * len(cells)
    if FEWEST_BLANKS <= len(written) < min(too_few, len(cells) - FEWEST_BLANKS):
        notice = Notice(
            f"Column {name!r} is often blank, and its values are no feature ({column.reason}), so "
            "models see only whether a cell is blank."
        )
        return Column(blank_or_filled(cells), notices=(notice,), levels=2)
    return column


def _as_it_seems(written: Written, table: Table, reader: NumberReader) -> Column:
    name, is_plain = written.name, bool(written.plain)
    if not is_plain and name not in table.categories and holds_durations(written.sample):
        if name in table.typed or not _only_like_durations(written.sample):
            return _unless_constant(numeric_column(reader.read(written)))
        if holds_dates(written.sample):
            notice = Notice(
                f"Column {name!r} was taken for times of day. If it holds durations, or the time "
                "of day matters, make it numeric",
                Option("numeric"),
                ".",
            )
            return Column(reason="date", notices=(notice,))
    if not is_plain and holds_dates(written.sample):
        return Column(reason="date")
    if named_like_id(name) and not _holds_fractions(name, written.sample):
        many = written.count_distinct() > min(_MANY_LEVELS, len(written) / 2)
        return Column(reason="ID") if many else _unless_constant(_category_column(written, table))

    notices: tuple[str, ...] = ()
    if name not in table.categories and _holds_codes(written):
        notices = (
            Notice(
                f"Column {name!r} has leading zeros, so it was read as codes and not as numbers",
                Option("numeric"),
                ".",
            ),
        )
    elif name not in table.categories and (is_plain or _holds_numbers(written.sample)):
        numbers = reader.read(written)
        if _is_numeric(numbers):
            reason = _why_no_measurement(numbers.values, written, table)
            return Column(reason=reason) if reason else _unless_constant(numeric_column(numbers))
        notices = (
            Notice(
                f"Column {name!r} was not read as numbers, because it also holds ",
                Private(quoted(numbers.unreadable.unique(), 3)),
                ". To treat those as missing, make it numeric",
                Option("numeric"),
                ".",
            ),
        )
    if reason := why_no_category(written):
        return Column(reason=reason, notices=notices)
    return _unless_constant(_category_column(written, table, notices))


def blank_or_filled(cells: pd.Series) -> pd.Series:
    return rewrite(cells, lambda cell: BLANK if cell in NO_NUMBER else FILLED)


def _holds_numbers(sample: list[str]) -> bool:
    """With no plain number beside them, <30 and >30 are the names of ranges."""
    numbers = numbers_among(sample)
    return 2 * len(numbers) >= len(sample) and not all(re.match(LIMIT_SIGN, x) for x in numbers)


def _holds_codes(written: Written) -> bool:
    """Whether zero-padded numbers are names: few and far apart, or 0117 beside 117."""
    if not (written.first.isdecimal() and written.has_leading_zeros()):
        return False
    sample = written.sample
    padded = (len(cell) > 2 and cell[0] == "0" for cell in sample)
    if not all(map(str.isdecimal, sample)) or sum(padded) < 0.02 * len(sample):
        return False
    distinct = written.cells.drop_duplicates()
    if distinct.str.lstrip("0").duplicated().any():
        return True
    few = len(distinct) <= min(_MANY_LEVELS, len(written) / 2)
    return few and max(map(float, sample)) - min(map(float, sample)) > 10 * len(distinct)


def _only_like_durations(sample: list[str]) -> bool:
    """Whether these could as well be times of day, or names such as 30s and 5m.

    No clock passes 24:00, and hardly any log is kept mostly before six in the morning.
    """
    hours = [int(found[1]) for cell in sample if (found := re.match(r"(\d+):", cell))]
    if 2 * len(hours) > len(sample) and not any("day" in cell for cell in sample):
        return max(hours) <= 24 and median(hours) >= 6
    return all(re.fullmatch(r"[\d. ]+[dhms]", cell) for cell in sample)


def numeric_column(numbers: ParsedNumbers) -> Column:
    """The values, with a notice for each thing that was not simply a number."""
    name = numbers.name
    notices: list[str] = []
    if len(numbers.unreadable):
        notices.append(
            Notice(
                f"Column {name!r} has {counted(len(numbers.unreadable), 'cell')} with no number, "
                "treated as missing: ",
                Private(quoted(numbers.unreadable.unique(), 3)),
                f", first in row {numbers.unreadable.index[0] + 1:,}.",
            )
        )
    if numbers.infinite:
        notices.append(
            f"Column {name!r} has {counted(numbers.infinite, 'infinite value')}, treated as "
            "missing."
        )
    as_percentages = " were taken for percentages, like those beside them"
    conversions = [
        ("numbers such as", numbers.bare_percentage, as_percentages),
        ("cells such as", numbers.limit, " were read as numbers just beyond that limit"),
        ("durations such as", numbers.duration, " were read as seconds"),
        ("the mark in", numbers.thousands, _AS_THOUSANDS),
    ]
    notices += [
        Notice(f"In column {name!r}, {kind} ", Private(repr(example)), how, ".")
        for kind, example, how in conversions
        if example
    ]
    return Column(numbers.values, notices=tuple(notices))


def _holds_fractions(name: str, sample: list[str]) -> bool:
    """Whether a column such as `pipe ID` holds measurements."""
    fractions = sum(_FRACTION.fullmatch(cell) is not None for cell in sample)
    return not named_like_entity(name) and 2 * fractions > len(sample)


def holds_dates(sample: list[str]) -> bool:
    return sum(DATE.fullmatch(cell) is not None for cell in sample) > 0.8 * len(sample)


def why_no_category(written: Written) -> str:
    """Why a text column is no feature ("ID" or "free text"), or "" if its values repeat."""
    levels, rows = written.count_distinct(), len(written)
    if 2 * levels <= rows or rows < _ROWS_TO_JUDGE:
        return ""
    words = spread_sample(written.cells).str.count(" ").mean() + 1
    if levels <= min(0.9 * rows, _MANY_LEVELS) and words <= 4:
        return ""
    return "free text" if words > 1.5 else "ID"


def _category_column(written: Written, table: Table, notices: tuple[str, ...] = ()) -> Column:
    values, levels, more = read_categories(written, table.declared.get(written.name, ()))
    return Column(values, "", (*notices, *more), levels)


def _unless_constant(column: Column) -> Column:
    if isinstance(column.values, np.ndarray):
        if np.fmin.reduce(column.values) < np.fmax.reduce(column.values):
            return column
    elif column.levels > 1:
        return column
    values = pd.Series(column.values)
    present = values.dropna()
    if min(len(present), len(values) - len(present)) >= FEWEST_BLANKS:  # a tick, or none
        mark = spell(str(present.iloc[0]))
        ticks = values.isna().map({False: mark, True: BLANK})
        return Column(ticks.astype("str"), notices=column.notices, levels=2)
    reason = "constant" if len(present) == len(values) else "constant where not missing"
    return Column(reason=reason if len(present) else "empty", notices=column.notices)


def _is_numeric(numbers: ParsedNumbers) -> bool:
    """A few stray words among numbers count as missing values, but 0, 1, 2, 3+ are categories."""
    if not (n_bad := len(numbers.unreadable)):
        return True
    levels = pd.Series(numbers.values).nunique()
    is_stray = n_bad <= max(1, 0.02 * numbers.count) or levels > _FEW_LEVELS
    return numbers.count >= 4 * n_bad and is_stray


def _why_no_measurement(numbers: Floats, written: Written, table: Table) -> str:
    """Why a column of numbers is no feature ("ID" or "date"), or "" if it is one."""
    name, values = written.name, numbers[~np.isnan(numbers)]
    first = name == table.first_column
    if len(values) < _ROWS_TO_JUDGE or table.sparse:
        return ""
    if _DATE_NAME.search(name) and not _RUNNING_TOTAL.search(name) and values.min() > 10_000:
        return "date"
    if values[0] % 1 or values.min() < 0 or (values != values.round()).any():
        return ""
    steps = np.diff(np.sort(values))
    if 1 + np.count_nonzero(steps) < 0.9 * len(values):
        return ""
    counts_rows = first and values[0] <= 1 and (np.diff(values) == 1).all()
    # A serial number may start anywhere, and is still found after sorting or a few deletions.
    serial = len(values) >= _MIN_SERIAL_ROWS and (steps == 1).sum() > 0.9 * len(values)
    long_code = first and not table.has_header and np.median(values) >= 100_000
    zero_padded = any(re.fullmatch(r"0\d{3,}", cell) for cell in written.sample)
    in_order = name.lower().endswith("number") and (np.diff(values) >= 0).all()
    named = in_order or _SERIAL_NAME.search(name)
    numbered = (counts_rows or serial) and table.cells.shape[1] > 2
    return "ID" if numbered or long_code or zero_padded or named else ""
