"""Finds the table among the rows of a sheet or text file: its header, titles and footers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple

from overlapcore.errors import InputError
from overlapcore.io.limits import check_shape
from overlapcore.io.readers.orange import is_orange_header, with_orange_header
from overlapcore.io.table import NO_NUMBER, PADDING, Table, cells_from_rows, looks_like_number
from overlapcore.notices import Notice, Option, Private
from overlapcore.text import counted, fold, quoted

_HEAD_ROWS = (100, 1000)
_HEAD_CELLS = 30_000
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计"}

_MOST_ROWS_ABOVE = 40
_UNIT = re.compile(r"[(\[].*[)\]]|[-%$€£]|°.|\w+/\w+|[kcm]?[mgs]|years?|days?")


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_grid(rows: Iterable[Row], header_line: int | None, expected: Collection[str]) -> Table:
    """Find the table among the rows. Whatever is left out is named in a notice.

    If column names are `expected`, they find the header, and every row below it is kept.
    """
    rows = iter(rows)
    head = _take_head(rows, header_line or 0)
    filled = [row for row in head if any(row.cells)]
    if not filled:
        raise InputError("The file is empty.")
    width = usual_width([row for row in filled if row.line >= (header_line or 0)] or filled)
    header: Row | None
    if orange := _orange_header(filled, header_line):
        header, types, flags = orange
        start = flags.line + 1
        filled = [row for row in filled if not header.line < row.line < start]
    elif header := _expected_header(filled, expected, header_line):
        start = header.line + 1
    else:
        header, start = find_header(filled, width, header_line)
    skipped = [row for row in filled if row.line < start and row is not header]
    notices = [_left_out(skipped, "above the data")] if skipped else []
    names = [""] * width
    if header is None:
        notices.append("No header was read, so the columns are called column 1, column 2, …")
    else:
        names = _fit_names(header, [row for row in filled if row.line >= start], width)
    body = chain((row for row in head if row.line >= start), rows)
    cells = cells_from_rows(even_rows(body, len(names), notices), names)
    unnamed = tuple(given for given, name in zip(cells, names, strict=True) if not name)
    table = _without_repeated_header(Table(cells, unnamed, notices=tuple(notices)), names)
    if orange:
        return with_orange_header(table, types.cells, flags.cells)
    return _without_total(table, keep=bool(expected))


def usual_width(rows: list[Row]) -> int:
    """The number of cells in the rows that hold most of the cells."""
    cells: Counter[int] = Counter()
    for row in rows:
        cells[len(row.cells)] += len(row.cells)
    return cells.most_common(1)[0][0]


def even_rows(rows: Iterable[Row], width: int, notices: list[str]) -> Iterator[list[str]]:
    """Rows of `width` cells. Another length is an error, except in comments and a footer."""
    comments: list[Row] = []
    footer: list[Row] = []
    for row in rows:
        cells = row.cells
        if len(cells) == width and not footer:
            yield cells
        elif not "".join(cells).strip(PADDING):
            continue
        elif len(cells) < width and cells[0].startswith(("#", "%")):
            comments.append(row)
        elif len(cells) == 1 and not looks_like_number(cells[0]):
            footer.append(row)
        elif footer or len(cells) < width or "".join(cells[width:]).strip(PADDING):
            raise _uneven(footer[0] if footer else row, width)
        else:
            yield cells[:width]
    for kind, where in ((comments, "as comments"), (footer, "below the data")):
        if kind:
            notices.append(_left_out(kind, where))


def _take_head(rows: Iterator[Row], from_line: int) -> list[Row]:
    head: list[Row] = []
    filled = 0
    for row in rows:
        check_shape(len(head), len(row.cells))
        head.append(Row(row.line, [cell.strip(PADDING) for cell in row.cells]))
        filled += row.line >= from_line and any(head[-1].cells)
        if filled >= _HEAD_ROWS[1] or (
            filled >= _HEAD_ROWS[0] and filled * len(row.cells) > _HEAD_CELLS
        ):
            break
    return head


def _orange_header(rows: list[Row], line: int | None) -> tuple[Row, Row, Row] | None:
    """The rows of names, types and flags, if the file has them. The last may be a blank line."""
    for names, types, flags in zip(rows[:_MOST_ROWS_ABOVE], rows[1:], rows[2:], strict=False):
        # Single letters could be data, so below the first row it takes the word "class".
        if line in (None, names.line) and (names is rows[0] or "class" in flags.cells):
            if is_orange_header(types.cells, flags.cells):
                return names, types, flags
            if flags.line > types.line + 1 and is_orange_header(types.cells, []):
                return names, types, Row(types.line + 1, [])
    return None


def _expected_header(rows: list[Row], expected: Collection[str], line: int | None) -> Row | None:
    """The first row with the most of these names, if it has half of them; or the user's line."""
    if not expected:
        return None
    if line is not None:
        return next((row for row in rows if row.line == line), None)
    names = set(map(fold, expected))
    found = [len(names.intersection(map(fold, row.cells))) for row in rows[:_MOST_ROWS_ABOVE]]
    return rows[found.index(max(found))] if 2 * max(found) >= len(names) else None


def _fit_names(header: Row, body: list[Row], width: int) -> list[str]:
    """One name a column, where the header is longer or shorter than the rows."""
    names = header.cells
    full = [row.cells for row in body if len(row.cells) == width]
    if len(names) > width and not any(names[width:]):
        return names[:width]
    if len(names) == width - 1 and any(cells[-1] for cells in full):
        # R writes row names with no name above them. They are quoted text or count upwards.
        first = [cells[0] for cells in full]
        numbers = [int(cell) for cell in first if cell.isdecimal() and len(cell) < 10]
        if len(set(first)) == len(first) and numbers == sorted(numbers):
            return ["", *names]
    return names


def _without_repeated_header(table: Table, names: list[str]) -> Table:
    """Files that were joined end to end repeat their header."""
    if not table.has_header:
        return table
    repeats = table.cells
    for column, name in zip(table.cells, names, strict=True):
        repeats = repeats[repeats[column] == name]
        if repeats.empty:
            return table
    notice = f"Left out {counted(len(repeats), 'row')} that only repeated the header."
    return replace(
        table,
        cells=table.cells.drop(repeats.index).reset_index(drop=True),
        notices=(*table.notices, notice),
    )


def _without_total(table: Table, *, keep: bool) -> Table:
    last = table.cells.tail(50)
    last = last[(last != "").any(axis="columns")]
    if len(last) < 3:
        return table
    column, word = next((name, cell) for name, cell in last.iloc[-1].items() if cell)
    if fold(word).rstrip(":") not in _TOTALS or (table.cells[column] == word).sum() > 1:
        return table
    # A firm may be called Total. A row of sums has no category or class that other rows have.
    words = {n: c for n, c in last.iloc[-1].items() if not (c in NO_NUMBER or looks_like_number(c))}
    if any((table.cells[name] == cell).sum() > 1 for name, cell in words.items()):
        return table
    if keep:
        kept = Notice(
            "The last row starts with ", Private(repr(word)), ", and is kept like any other."
        )
        return table.with_notices(kept)
    notice = Notice("Left out the last row, which starts with ", Private(repr(word)), ".")
    return replace(
        table, cells=table.cells.iloc[: last.index[-1]], notices=(*table.notices, notice)
    )


def _left_out(rows: list[Row], where: str) -> str:
    text = " ".join(filter(None, rows[0].cells))
    return Notice(
        f"Left out {counted(len(rows), 'line')} {where}, from line {rows[0].line}: ",
        Private(quoted([text])),
        ".",
    )


def _uneven(row: Row, width: int) -> InputError:
    return InputError(
        f"Line {row.line} has {counted(len(row.cells), 'cell')} where the table has {width}",
        _first_cells(row),
        ". Mend that line, or set the delimiter",
        Option("delimiter"),
        " or the header line",
        Option("header"),
        ".",
    )


def _first_cells(row: Row, most: int = 4) -> Private:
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
                self.levels[position] = counts = Counter(column)
                # A name that is merged down two header rows does not recur as a value does.
                for above, below in pairwise(column[:_MOST_ROWS_ABOVE]):
                    if above == below and counts[above] == 2:
                        counts[above] = 1
        self.width = width

    def compare(self, row: Row) -> _RowEvidence:
        values = {at: cell for at, cell in enumerate(row.cells) if cell not in NO_NUMBER}
        over_numbers = [cell for at, cell in values.items() if at in self.numeric]
        numbers = tuple(filter(looks_like_number, over_numbers))
        recurs = [self.levels[at][cell] > 1 for at, cell in values.items() if at in self.levels]
        words = len(over_numbers) - len(numbers)
        return _RowEvidence(words, numbers, recurs.count(False), recurs.count(True))

    def spanned_by(self, row: Row) -> bool:
        """Whether a row fills the columns, as a title does not. R omits the first one's name."""
        filled = sum(map(bool, row.cells)) + (not row.cells[0] or len(row.cells) < self.width)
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
    top = [(row, columns.compare(row)) for row in rows[:_MOST_ROWS_ABOVE]]
    spanning = [pair for pair in top if columns.spanned_by(pair[0])] or top
    header = rows[0] if line else _row_of_words(spanning)
    if header is None:
        first, like = next((pair for pair in spanning if len(pair[0].cells) >= width), spanning[0])
        if not _is_numbered_header(first, like, columns):
            data = (r for r, like in top if len(r.cells) >= width and like.as_data > like.as_names)
            return None, min(first.line, next(data, first).line)
        header = first
    below = next((pair for pair in top if pair[0].line > header.line), None)
    if below and len(rows) > 3 and _gives_units(below[1], columns):
        return header, below[0].line + 1
    return header, header.line + 1


def _row_of_words(spanning: list[tuple[Row, _RowEvidence]]) -> Row | None:
    """The most header-like row, among those not preceded by an equally full row of data."""
    header, fullest_data = None, -1
    for row, like in spanning:
        if like.as_data and like.as_names <= like.as_data:
            fullest_data = max(fullest_data, _filled(row))
        elif _filled(row) > fullest_data and (header is None or _outranks(row, like, header)):
            header = row
    return header


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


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
        _first_cells(earlier),
        f" and line {row.line}",
        _first_cells(row),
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
        _first_cells(row, 5),
        " could be column names or a row of data. Set the header line",
        Option("header"),
        f" to {row.line} if it is names, or to 0 if it is data.",
    )
