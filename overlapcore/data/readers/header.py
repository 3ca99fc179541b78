"""Which of a file's first rows holds the column names, and where the data starts."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from overlapcore.data.cells import NO_NUMBER, looks_like_number, quoted
from overlapcore.errors import InputError

_MOST_ROWS_ABOVE = 40


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class _Likeness:
    """How one row's cells compare with the columns that they stand in."""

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


class _Columns:
    """What the columns hold, judged by the first rows."""

    def __init__(self, rows: list[Row], width: int) -> None:
        # Titles and names come first, so the later half says best what the data is like.
        later = len(rows) // 2
        self.numeric: set[int] = set()
        self.fractional = False
        self.levels: dict[int, Counter[str]] = {}
        self.used = 0
        full = [row.cells for row in rows if len(row.cells) >= width]
        for position in range(width):
            column = [cells[position] for cells in full]
            self.used += any(column)
            values = [
                cell for cell in column[min(later, _MOST_ROWS_ABOVE) :] if cell not in NO_NUMBER
            ]
            numbers = [cell for cell in values if looks_like_number(cell)]
            if numbers and 2 * len(numbers) >= len(values):
                self.numeric.add(position)
                self.fractional |= not all(cell.lstrip("-").isdigit() for cell in numbers)
            elif values and 2 * len(set(values)) <= len(values):
                self.levels[position] = Counter(column)
        self.width = width

    def compare(self, row: Row) -> _Likeness:
        values = {at: cell for at, cell in enumerate(row.cells) if cell not in NO_NUMBER}
        over_numbers = [cell for at, cell in values.items() if at in self.numeric]
        numbers = tuple(filter(looks_like_number, over_numbers))
        recurs = [self.levels[at][cell] > 1 for at, cell in values.items() if at in self.levels]
        words = len(over_numbers) - len(numbers)
        return _Likeness(words, numbers, recurs.count(False), recurs.count(True))

    def spanned_by(self, row: Row) -> bool:
        """False for a title. R leaves the name of the first column out altogether."""
        filled = sum(map(bool, row.cells)) + (not row.cells[0] or len(row.cells) < self.width)
        enough = len(row.cells) >= max(self.width - 1, min(self.width, 2))
        return enough and 2 * filled > self.used and (_distinct(row) > 0 or self.used == 1)


def find_header(rows: list[Row], width: int) -> tuple[Row | None, int]:
    """The row of names, if any, and the line on which the data starts.

    `rows` are the first rows that are not blank, without their padding.
    """
    columns = _Columns(rows, width)
    top = [(row, columns.compare(row)) for row in rows[:_MOST_ROWS_ABOVE]]
    spanning = [(row, like) for row, like in top if columns.spanned_by(row)] or top

    header = None
    fullest_data = -1
    for row, like in spanning:
        if like.as_data and like.as_names <= like.as_data:
            fullest_data = max(fullest_data, _filled(row))
        elif _filled(row) > fullest_data and (header is None or _outranks(row, like, header)):
            header = row
    if header is None:
        first, like = next((pair for pair in spanning if len(pair[0].cells) >= width), spanning[0])
        if not _is_numbered_header(first, like, columns):
            return None, min(
                row.line
                for row, like in top
                if row is first or (len(row.cells) >= width and like.as_data > like.as_names)
            )
        header = first

    below = next(((row, like) for row, like in top if row.line > header.line), None)
    if below and len(rows) > 3 and _gives_units(below[1], columns):
        return header, below[0].line + 1
    return header, header.line + 1


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _distinct(row: Row) -> int:
    """Different names, leaving aside the first column, which a saved index leaves blank."""
    return len(set(row.cells[1:]) - {""})


def _outranks(row: Row, like: _Likeness, earlier: Row) -> bool:
    """Whether the earlier row only groups or describes the names that this one gives."""
    return like.as_names > 1 and not like.as_data and _distinct(row) > _distinct(earlier)


def _gives_units(like: _Likeness, columns: _Columns) -> bool:
    return not like.as_data and like.words > 0 and 2 * like.words >= len(columns.numeric) - 1


def _is_numbered_header(row: Row, like: _Likeness, columns: _Columns) -> bool:
    """Whether a first row that is mostly like data is names after all, such as years."""
    whole = [int(cell) for cell in like.numbers if cell.isdecimal() and len(cell) < 10]
    steps = {after - before for before, after in pairwise(whole)}
    in_series = len(whole) == len(like.numbers) and len(steps) == 1 and min(steps) > 0
    if in_series and like.as_names and not like.familiar:
        return True
    if in_series and steps == {1} and whole[0] <= 1 and len(whole) > 2 and not like.familiar:
        if columns.fractional or len(whole) > 5:
            return True
    elif not like.as_names or (not like.words and like.familiar >= like.novel):
        return False
    raise InputError(
        f"Line {row.line} ({quoted(row.cells, 5)}) could be column names or a row of data. "
        f"Set the header line (--header) to {row.line} if it is names, or to 0 if it is data."
    )
