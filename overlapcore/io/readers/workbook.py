"""Excel workbooks (.xlsx).

calamine reads .xls and .ods too, but fills every sheet up to its furthest cell as it opens them,
so a small file can take all the memory. Only an .xlsx sheet can be measured first.
"""

import datetime
import io
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.cells import looks_like_number
from overlapcore.io.limits import MAX_BYTES, check_bytes, check_shape
from overlapcore.io.readers.grid import read_grid
from overlapcore.io.readers.header import Row
from overlapcore.io.readers.xlsx_parts import extent, sheet_parts, zero_padded_cells
from overlapcore.io.table import Table
from overlapcore.notices import Notice, Option
from overlapcore.text import find_name, fold, quoted

SIGNATURE = b"PK\x03\x04"
_MOST_CELLS_SPANNED = MAX_BYTES // 8
_ROWS_THAT_RANK_A_SHEET = 100


class _Workbook:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        check_bytes(sum(part.file_size for part in self._archive.infolist()), unpacked=True)
        if {"content.xml", "xl/workbook.bin"}.intersection(self._archive.namelist()):
            raise InputError("The file is an .ods or .xlsb workbook. Save it as .xlsx or CSV.")
        self._parts = sheet_parts(self._archive)
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
        ]
        self.names = [each.name for each in sheets]
        self.visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> CalamineSheet:
        """Measured first, since calamine fills the whole rectangle up to the furthest cell."""
        lines, columns = extent(self._archive.read(self._parts[name]))
        check_shape(columns=columns)  # formulas that give no text may fill any number of rows
        if lines * columns > _MOST_CELLS_SPANNED:
            raise InputError(
                f"The sheet {name!r} reaches row {lines:,} and column {columns:,}, and the limit "
                f"is {_MOST_CELLS_SPANNED:,} cells. Delete stray cells, or choose another sheet",
                Option("sheet"),
                ".",
            )
        return self._book.get_sheet_by_name(name, load_merged_cells=True)

    def layouts(self, name: str) -> dict[int, dict[int, str]]:
        return zero_padded_cells(self._archive, self._parts[name])


def sheet_names(content: bytes) -> list[str]:
    """The sheets to choose from; none if the file is not a workbook."""
    if not content.startswith(SIGNATURE):
        return []
    with _naming_damage():
        return _Workbook(content).names


def read_workbook(content: bytes, options: ReadOptions, expected: Collection[str]) -> Table:
    with _naming_damage():
        book = _Workbook(content)
        name: str | None
        if options.sheet is None:
            name = _choose_sheet(book, expected)
        elif (name := find_name(options.sheet, book.names)) is None:
            raise InputError(
                f"There is no sheet {options.sheet!r}. The sheets are {quoted(book.names)}."
            )
        sheet, layouts = book.sheet(name), book.layouts(name)
    with_floats: set[int] = set()
    rows = _as_rows(_unmerged(_stored_rows(sheet, layouts), sheet), with_floats)
    table = read_grid(rows, options, expected)
    table = replace(table, typed=tuple(n for at, n in enumerate(table.cells) if at in with_floats))
    others = [other for other in book.names if other != name]
    if options.sheet is None and others:
        return table.with_notices(
            Notice(f"Read the sheet {name!r}, and not {quoted(others)}", Option("sheet"), ".")
        )
    return table


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        raise InputError(
            "The file is damaged, or is an archive but not an .xlsx workbook. Unpack it, or save "
            "it as .xlsx or CSV."
        ) from error


def _choose_sheet(book: _Workbook, expected: Collection[str]) -> str:
    """The first long table, or else the longest. Summaries are short, and notes lack numbers."""
    if len(book.names) == 1:
        return book.names[0]
    names, heads, matching = set(map(fold, expected)), {}, []
    for name in book.names:
        heads[name] = head = _first_rows(book.sheet(name))
        if len(head) > 1 and any(names <= {*map(fold, row)} for row in head[:10]):
            matching.append(name)
            is_long = len(head) == _ROWS_THAT_RANK_A_SHEET
            if is_long and name in book.visible and _holds_numbers(head):
                return name  # no later sheet can win, so none is loaded
    tables = [name for name in heads if len(heads[name]) > 1]
    visible = [name for name in matching or tables if name in book.visible]
    candidates = visible or matching or tables or book.names
    numeric = [name for name in candidates if _holds_numbers(heads[name])]
    longest = max(candidates, key=lambda name: (len(heads[name]), name in numeric))
    if numeric and longest not in numeric:
        raise InputError(
            f"The data could be on the sheet {longest!r} or on {quoted(numeric)}. Choose the sheet",
            Option("sheet"),
            ".",
        )
    return longest


def _first_rows(sheet: CalamineSheet) -> list[list[str]]:
    filled = (row.cells for row in _as_rows(_stored_rows(sheet, {}), set()) if any(row.cells))
    rows = islice(filled, _ROWS_THAT_RANK_A_SHEET + 50)  # with room for titles
    return [cells for cells in rows if sum(map(bool, cells)) > 1][:_ROWS_THAT_RANK_A_SHEET]


def _holds_numbers(rows: list[list[str]]) -> bool:
    return len(rows) >= 10 and sum(any(map(looks_like_number, cells)) for cells in rows) > 5


def _stored_rows(sheet: CalamineSheet, layouts: dict[int, dict[int, str]]) -> Iterator[list[Any]]:
    """From cell A1 on, with the zeros that the cells' formats supply."""
    if sheet.start is None:
        return
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for line, stored in enumerate(rows, start=1):
        values = [""] * sheet.start[1] + stored
        for at, layout in layouts.get(line, {}).items():
            digits = _as_text(values[at]) if values[at:] and type(values[at]) is float else ""
            if digits.isdecimal() and len(digits) <= layout.count("0"):
                values[at] = layout.replace("0", "{}").format(*digits.zfill(layout.count("0")))
        yield values


def _unmerged(rows: Iterable[list[Any]], sheet: CalamineSheet) -> Iterator[list[Any]]:
    """Each merged cell fills its range, but for a title, and for rows with nothing of their own."""
    ranges: dict[int, list[tuple[int, int, int]]] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        ranges.setdefault(top, []).append((left, right + 1, bottom))
    active: list[tuple[int, int, int, Any]] = []
    for at, values in enumerate(rows):
        if active or at in ranges:
            own = len(values) - values.count("")
            active = [merged for merged in active if at <= merged[2]] + [
                (left, stop, bottom, values[left])
                for left, stop, bottom in ranges.get(at, ())
                if values[left : left + 1] not in ([], [""]) and (own > 1 or stop == left + 1)
            ]
            for left, stop, _, value in active if own else ():
                values[left:stop] = [value] * len(values[left:stop])
        yield values


def _as_rows(rows: Iterable[list[Any]], with_floats: set[int]) -> Iterator[Row]:
    """From the first that holds anything to the last. Notes where fractions are stored."""
    previous = 0
    for line, values in enumerate(rows, start=1):
        if values.count("") == len(values):
            continue
        yield from (
            Row(empty, [""] * len(values)) for empty in range(previous + 1, line) if previous
        )
        previous = line
        with_floats.update(
            at  # a duration is a fraction of a day
            for at, value in enumerate(values)
            if at not in with_floats
            and (type(value) is datetime.timedelta or (type(value) is float and value % 1))
        )
        yield Row(line, list(map(_as_text, values)))


def _as_text(value: Any) -> str:
    if type(value) is float:
        return str(value).removesuffix(".0")
    return value.value if type(value) is CellError else str(value)
