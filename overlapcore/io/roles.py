"""Each column's role: numeric, category or ignored."""

import re
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from overlapcore.io.numerals import NumberReader, ParsedNumbers
from overlapcore.io.table import (
    NO_CATEGORY,
    NO_NUMBER,
    Table,
    looks_like_number,
    rewrite,
    spread_sample,
)
from overlapcore.text import counted, quoted, spell

Role = Literal["numeric", "category", "ignore"]

_FEW_LEVELS = 12
_MANY_LEVELS = 100
_MIN_SERIAL_ROWS = 30
_ROWS_TO_JUDGE = 10  # in fewer rows, any column can have a different value in each

_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_])|[a-z](?:ID|Id)$|编号$|序号$|学号$"
)
_SERIAL_NAME = re.compile(
    r"(?i)(?:^|[\W_]|row)(?:no|nr|number|code|key)\.?$|^(?:index|row|#)$"
    r"|(?:customer|client|user|patient|passenger|order|row|sample|record)id$"
)
_INDEX_NAME = re.compile(r"Unnamed: \d+(?:\.\d+)?|__index_level_\d+__")
_DATE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:date|datetime|timestamp)(?:$|[\W_]))|[a-z]Date$|日期$")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|(?:19|20)\d\d[-/]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}|\d{{4}}年\d\d?月(?:\d\d?日)?"
)
_DATE = re.compile(rf"(?:{_DAY})(?:[ t,]+{_TIME})?|{_TIME}", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """A feature's values, or the reason why the column is not a feature."""

    values: pd.Series | None = None
    reason: str = ""
    notices: tuple[str, ...] = ()


def read_column(cells: pd.Series, role: Role | None, table: Table, reader: NumberReader) -> Column:
    """Read a column in the role that it was given, or in the one that it seems to have."""
    name = str(cells.name)
    if role == "ignore":
        return Column(reason="by choice")
    if role == "numeric":
        return numeric_column(reader.read(cells))
    if role == "category":
        return _category_column(cells)
    if name in table.unused:
        return Column(reason="not among the file's inputs")
    if name in table.results:
        return Column(reason="added by overlapcore")
    first = name == table.cells.columns[0]
    if _INDEX_NAME.fullmatch(name) or (first and table.has_header and name in table.unnamed):
        return Column(reason="row index")

    written = cells[~cells.isin(NO_NUMBER)]
    if written.empty:
        return Column(reason="empty")
    sample = spread_sample(written, 300).tolist()
    if holds_dates(sample):
        return Column(reason="date")
    if _ID_NAME.search(name):
        many = written.nunique() > min(_MANY_LEVELS, len(written) / 2)
        return Column(reason="ID") if many else _unless_constant(_category_column(cells))

    notices: tuple[str, ...] = ()
    if name not in table.categories and 2 * sum(map(looks_like_number, sample)) >= len(sample):
        numbers = reader.read(cells)
        if _is_numeric(numbers):
            reason = _why_no_measurement(numbers.values.dropna(), sample, table, first)
            return Column(reason=reason) if reason else _unless_constant(numeric_column(numbers))
        notices = (
            f"Column {name!r} was not read as numbers, because it also holds "
            f"{quoted(numbers.unreadable.unique(), 3)}. To treat those as missing, make it "
            "numeric (--numeric).",
        )
    if reason := why_no_category(written):
        return Column(reason=reason, notices=notices)
    return _unless_constant(_category_column(cells, notices))


def numeric_column(numbers: ParsedNumbers) -> Column:
    """The values, with a notice for each thing that was not simply a number."""
    name, notices = numbers.values.name, []
    if len(numbers.unreadable):
        notices.append(
            f"Column {name!r} has {counted(len(numbers.unreadable), 'cell')} with no number, "
            f"treated as missing: {quoted(numbers.unreadable.unique(), 3)}, first in row "
            f"{numbers.unreadable.index[0] + 1:,}."
        )
    if numbers.infinite:
        notices.append(
            f"Column {name!r} has {counted(numbers.infinite, 'infinite value')}, treated as "
            "missing."
        )
    if numbers.bare_percentage:
        notices.append(
            f"In column {name!r}, numbers such as {numbers.bare_percentage!r} were taken for "
            "percentages, like those beside them."
        )
    if numbers.thousands:
        notices.append(
            f"In column {name!r}, the mark in {numbers.thousands!r} was taken to group thousands "
            "(--decimal)."
        )
    return Column(numbers.values, notices=tuple(notices))


def named_like_id(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _INDEX_NAME.fullmatch(name))


def holds_dates(sample: list[str]) -> bool:
    return sum(_DATE.fullmatch(cell) is not None for cell in sample) > 0.8 * len(sample)


def why_no_category(written: pd.Series) -> str:
    """Why a text column is no feature ("ID" or "free text"), or "" if its values repeat."""
    levels, rows = written.nunique(), len(written)
    words = spread_sample(written).str.count(" ").mean() + 1
    hardly_repeat = levels > 0.9 * rows or (
        2 * levels > rows and (levels > _MANY_LEVELS or words > 4)
    )
    if rows < _ROWS_TO_JUDGE or not hardly_repeat:
        return ""
    return "free text" if words > 1.5 else "ID"


def _category_column(cells: pd.Series, notices: tuple[str, ...] = ()) -> Column:
    missing = NO_CATEGORY
    levels = set(cells.unique().tolist())
    others = levels - missing
    # Among EU and AS, NA is North America.
    if "NA" in levels and others and all(re.fullmatch("[A-Z]{2}", level) for level in others):
        missing -= {"NA"}
        notices += (f"In column {cells.name!r}, 'NA' is a code like the others, not a gap.",)
    return Column(
        rewrite(cells, lambda cell: None if cell in missing else spell(cell)), "", notices
    )


def _unless_constant(column: Column) -> Column:
    assert column.values is not None
    present = column.values.dropna()
    if len(present) and (present != present.iloc[0]).any():
        return column
    reason = "constant" if len(present) == len(column.values) else "constant where not missing"
    return Column(reason=reason if len(present) else "empty", notices=column.notices)


def _is_numeric(numbers: ParsedNumbers) -> bool:
    """A few stray words among numbers count as missing values, but 0, 1, 2, 3+ are categories."""
    n_bad, count = len(numbers.unreadable), numbers.values.count()
    if n_bad == 0 or (n_bad <= max(1, 0.02 * count) and count >= 4 * n_bad):
        return True
    return count >= 4 * n_bad and numbers.values.nunique() > _FEW_LEVELS


def _why_no_measurement(values: pd.Series, sample: list[str], table: Table, first: bool) -> str:
    """Why a column of numbers is no feature ("ID" or "date"), or "" if it is one."""
    name = str(values.name)
    if len(values) < _ROWS_TO_JUDGE or table.sparse:
        return ""
    if _DATE_NAME.search(name) and values.min() > 10_000:
        return "date"
    if (values % 1 != 0).any() or values.min() < 0 or values.nunique() < 0.9 * len(values):
        return ""
    counts_rows = first and values.iloc[0] <= 1 and (values.diff().iloc[1:] == 1).all()
    # A serial number may start anywhere, and is still found after sorting or a few deletions.
    serial = len(values) >= _MIN_SERIAL_ROWS and (values.sort_values().diff() == 1).mean() > 0.9
    long_code = first and not table.has_header and values.median() >= 100_000
    zero_padded = any(re.fullmatch(r"0\d{3,}", cell) for cell in sample)
    named = _SERIAL_NAME.search(name)
    numbered = (counts_rows or serial) and table.cells.shape[1] > 2
    return "ID" if numbered or long_code or zero_padded or named else ""
