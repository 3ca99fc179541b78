"""Tells the row of column names from titles, units and data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from overlapcore.errors import InputError
from overlapcore.io.cells import NO_NUMBER, numbers_among
from overlapcore.notices import Option, Private
from overlapcore.text import quoted

MOST_ROWS_ABOVE = 40
_UNIT = re.compile(r"[(\[].*[)\]]|[-%$€£]|°.|\w+/\w+|[kcm]?[mgs]|years?|days?")


class Row(NamedTuple):
    line: int
    cells: list[str]


def first_cells(row: Row, most: int = 4) -> Private:
    """In brackets. A report has only the line's number."""
    return Private(f" ({quoted(row.cells, most)})", public="")


@dataclass(frozen=True)
class _RowEvidence:
    """Whether a row looks like a header or like data, from how its cells fit their columns."""

    words: int
    """Words in columns of numbers."""
    numbers: tuple[str, ...]
    """Numbers in columns of numbers."""
    novel: int
    """Values seen nowhere else in columns of categories."""
    familiar: int
    """Values that recur in columns of categories."""

    @property
    def as_names(self) -> int:
        return self.words + self.novel

    @property
    def as_data(self) -> int:
        return len(self.numbers) + self.familiar


class _ColumnProfile:
    """What the columns hold, judged by the first rows."""

    def __init__(self, rows: list[Row], width: int) -> None:
        # Titles and names come first, so the later half says best what the data is like.
        later = len(rows) // 2
        self.numeric: set[int] = set()
        self.fractional = False
        self.levels: dict[int, Counter[str]] = {}
        self.used = 0
        full = [row.cells for row in rows if len(row.cells) >= width]
        for position, column in enumerate(islice(zip(*full, strict=False), width)):
            self.used += any(column)
            values = [
                cell for cell in column[min(later, MOST_ROWS_ABOVE) :] if cell not in NO_NUMBER
            ]
            numbers = numbers_among(values)
            if numbers and 2 * len(numbers) >= len(values):
                self.numeric.add(position)
                self.fractional |= not "".join(numbers).replace("-", "").isdigit()
            elif values and 2 * len(set(values)) <= len(values):
                self.levels[position] = counts = Counter(column)
                # A name that is merged down two header rows does not recur as a value does.
                for above, below in pairwise(column[:MOST_ROWS_ABOVE]):
                    if above == below and counts[above] == 2:
                        counts[above] = 1
        self.width = width

    def compare(self, row: Row) -> _RowEvidence:
        values = {at: cell for at, cell in enumerate(row.cells) if cell not in NO_NUMBER}
        over_numbers = [cell for at, cell in values.items() if at in self.numeric]
        numbers = tuple(numbers_among(over_numbers))
        recurs = [self.levels[at][cell] > 1 for at, cell in values.items() if at in self.levels]
        words = len(over_numbers) - len(numbers)
        return _RowEvidence(words, numbers, recurs.count(False), recurs.count(True))

    def spanned_by(self, row: Row) -> bool:
        """Whether a row fills the columns, as a title does not. R omits the first one's name."""
        filled = _filled(row) + (not row.cells[0] or len(row.cells) < self.width)
        enough = len(row.cells) >= max(self.width - 1, min(self.width, 2))
        return enough and 2 * filled > self.used and (_distinct(row) > 0 or self.used == 1)


def find_header(rows: list[Row], width: int, line: int | None) -> tuple[Row | None, int]:
    """The row of names, if any, and the line on which the data starts.

    `rows` are the first rows that are not blank, without their padding. `line` is the user's
    choice of header line.
    """
    if line == 0:
        return None, next(row.line for row in rows if len(row.cells) > 1 or width == 1)
    if line is not None:
        rows = [row for row in rows if row.line >= line]
        if not rows or rows[0].line != line:
            raise InputError(
                f"Line {line} is empty, so it cannot be the header", Option("header"), "."
            )
    columns = _ColumnProfile(rows, width)
    top = rows[:MOST_ROWS_ABOVE]
    spanning = list(filter(columns.spanned_by, top)) or top
    header = rows[0] if line else _row_of_words(spanning, columns)
    if header is None:
        first = next((row for row in spanning if len(row.cells) >= width), spanning[0])
        if not _is_numbered_header(first, columns.compare(first), columns):
            full = ((row, columns.compare(row)) for row in top if len(row.cells) >= width)
            data = (row for row, like in full if like.as_data > like.as_names)
            return None, min(first.line, next(data, first).line)
        header = first
    below = next((row for row in top if row.line > header.line), None)
    if below and len(rows) > 3 and _gives_units(columns.compare(below), columns):
        return header, below.line + 1
    return header, header.line + 1


def _row_of_words(spanning: list[Row], columns: _ColumnProfile) -> Row | None:
    """The most header-like row, among those not preceded by an equally full row of data."""
    header, fullest_data = None, -1
    for row in spanning:
        if _filled(row) <= fullest_data:
            continue
        like = columns.compare(row)
        if like.as_data and like.as_names <= like.as_data:
            fullest_data = _filled(row)
        elif header is None or _outranks(row, like, header):
            header = row
    return header


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _distinct(row: Row) -> int:
    """Different names, leaving aside the first column's, which a saved index leaves blank."""
    return len(set(row.cells) - {"", row.cells[0]})


def _outranks(row: Row, like: _RowEvidence, earlier: Row) -> bool:
    """Whether the earlier row is only a title, or groups the names that this one gives."""
    if like.as_data or not like.words or row.cells == earlier.cells:
        return False
    if _distinct(row) != _distinct(earlier):
        return _distinct(row) > _distinct(earlier)
    if row.line > earlier.line + 1:
        return True
    if any(_UNIT.fullmatch(cell) for cell in row.cells[1:]):
        return False
    raise InputError(
        f"Line {earlier.line}",
        first_cells(earlier),
        f" and line {row.line}",
        first_cells(row),
        " could each be the column names. Set the header line",
        Option("header"),
        ".",
    )


def _gives_units(like: _RowEvidence, columns: _ColumnProfile) -> bool:
    return not like.as_data and like.words > 0 and 2 * like.words >= len(columns.numeric) - 1


def _is_numbered_header(row: Row, like: _RowEvidence, columns: _ColumnProfile) -> bool:
    """Whether a first row that is mostly like data is names after all, such as years."""
    whole = [int(cell) for cell in like.numbers if cell.isdecimal() and len(cell) < 10]
    steps = {after - before for before, after in pairwise(whole)}
    in_series = len(whole) == len(like.numbers) and len(steps) == 1 and min(steps) > 0
    if in_series and like.as_names and not like.familiar:
        return True
    if in_series and steps == {1} and whole[0] <= 1 and len(whole) > 2 and not like.familiar:
        if (columns.fractional and whole[0] == 0) or len(whole) > 5:
            return True
    elif not like.as_names or (not like.words and like.familiar >= like.novel):
        return False
    raise InputError(
        f"Line {row.line}",
        first_cells(row, 5),
        " could be column names or a row of data. Set the header line",
        Option("header"),
        f" to {row.line} if it is names, or to 0 if it is data.",
    )
