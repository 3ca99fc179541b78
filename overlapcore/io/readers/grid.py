"""Finds the table among the rows of a sheet or text file: its header, titles and footers."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.cells import NO_NUMBER, PADDING, looks_like_number
from overlapcore.io.inference import check_first_rows
from overlapcore.io.limits import MAX_ENCODED_COLUMNS, check_shape
from overlapcore.io.readers.header import MOST_ROWS_ABOVE, Row, find_header
from overlapcore.io.readers.orange import is_orange_header, with_orange_header
from overlapcore.io.table import Table, cells_from_rows
from overlapcore.notices import Notice, Private
from overlapcore.text import counted, fold, quoted

BodyReader = Callable[[int, list[str], list[str]], pd.DataFrame]
"""Gives the cells from a line on, under these names, and adds to the notices."""

_HEAD_ROWS = (100, 1000)
_HEAD_CELLS = 5_000
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计"}


def read_grid(
    rows: Iterable[Row],
    options: ReadOptions,
    expected: Collection[str],
    read_body: BodyReader | None = None,
) -> Table:
    """Find the table among the rows. Whatever is left out is named in a notice.

    If column names are `expected`, they find the header, and every row below it is kept.
    With `read_body`, only the first of the `rows` are used. Without it, all are of one length.
    """
    rows, header_line = iter(rows), options.header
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
    notices = [left_out(skipped, "above the data")] if skipped else []
    names = [""] * width
    if header is None:
        notices.append("No header was read, so the columns are called column 1, column 2, …")
    else:
        names = _fit_names(header, [row for row in filled if row.line >= start], width)
    first_rows = [row for row in head if row.line >= start]
    if len(names) > MAX_ENCODED_COLUMNS + 1 and not expected:
        even = (row.cells for row in first_rows if len(row.cells) == len(names))
        check_first_rows(Table(cells_from_rows(even, names)), options)
    if read_body and first_rows:
        cells = read_body(first_rows[0].line, names, notices)
    else:
        cells = cells_from_rows((row.cells for row in chain(first_rows, rows)), names)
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
    for names, types, flags in zip(rows[:MOST_ROWS_ABOVE], rows[1:], rows[2:], strict=False):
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
    found = [len(names.intersection(map(fold, row.cells))) for row in rows[:MOST_ROWS_ABOVE]]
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
    repeats = np.ones(len(table.cells), dtype=bool)
    for (_, column), name in zip(table.cells.items(), names, strict=True):
        repeats &= column.array == name
        if not repeats.any():
            return table
    notice = f"Left out {counted(int(repeats.sum()), 'row')} that only repeated the header."
    return replace(
        table,
        cells=table.cells[~repeats].reset_index(drop=True),
        notices=(*table.notices, notice),
    )


def _without_total(table: Table, *, keep: bool) -> Table:
    rows, columns = range(len(table.cells))[:-51:-1], table.cells.columns.tolist()
    cells = ((row, name, table.cells.at[row, name]) for row in rows for name in columns)
    last, column, word = next((each for each in cells if each[2]), (0, "", ""))
    if fold(word).rstrip(":") not in _TOTALS or (table.cells[column] == word).sum() > 1:
        return table
    if (table.cells.tail(50) != "").any(axis="columns").sum() < 3:
        return table
    # A firm may be called Total. A row of sums has no category or class that other rows have.
    words = {
        n: c
        for n, c in table.cells.iloc[last].items()
        if not (c in NO_NUMBER or looks_like_number(c))
    }
    if any((table.cells[name] == cell).sum() > 1 for name, cell in words.items()):
        return table
    if keep:
        kept = Notice(
            "The last row starts with ", Private(repr(word)), ", and is kept like any other."
        )
        return table.with_notices(kept)
    notice = Notice("Left out the last row, which starts with ", Private(repr(word)), ".")
    above = table.cells.iloc[:last]
    return replace(table, cells=above, notices=(*table.notices, notice))


def left_out(rows: list[Row], where: str) -> str:
    text = " ".join(filter(None, rows[0].cells))
    return Notice(
        f"Left out {counted(len(rows), 'line')} {where}, from line {rows[0].line}: ",
        Private(quoted([text])),
        ".",
    )
