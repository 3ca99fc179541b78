"""Excel workbooks (.xlsx)."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import range_boundaries

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.limits import MAX_ROWS, check_bytes, check_shape
from overlapcore.io.readers.grid import Row, read_grid
from overlapcore.io.table import Table, looks_like_number
from overlapcore.notices import Notice, Option
from overlapcore.text import find_name, fold, quoted

SIGNATURE = b"PK\x03\x04"
_LAST_EXCEL_ROW = 2**20
_ROWS_THAT_SET_THE_WIDTH = 1000
_ROWS_THAT_RANK_A_SHEET = 100
_FLOATS = (float, datetime.timedelta)  # a duration is stored as a fraction of a day
_ZERO_PADDED = re.compile(r"0[0 -]*0")
_MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class _Merged(NamedTuple):
    """A merged range's columns, as in a slice, and its last line."""

    start: int
    stop: int
    last_line: int


def sheet_names(content: bytes) -> list[str]:
    """The sheets to choose from; none if the file is not a workbook."""
    if not content.startswith(SIGNATURE):
        return []
    with _open(content) as workbook:
        return [sheet.title for sheet in workbook.worksheets]


def read_workbook(content: bytes, options: ReadOptions, expected: Collection[str]) -> Table:
    with _open(content) as workbook:
        sheets = {sheet.title: sheet for sheet in workbook.worksheets}
        name: str | None
        if options.sheet is None:
            name = _choose_sheet(sheets, expected)
        elif (name := find_name(options.sheet, sheets)) is None:
            raise InputError(
                f"There is no sheet {options.sheet!r}. The sheets are {quoted(sheets)}."
            )
        table = _read_sheet(sheets[name], options.header, expected)
    others = [other for other in sheets if other != name]
    if options.sheet is None and others:
        return table.with_notices(
            Notice(f"Read the sheet {name!r}, and not {quoted(others)}", Option("sheet"), ".")
        )
    return table


@contextmanager
def _open(content: bytes) -> Iterator[Any]:
    """openpyxl streams the rows, so a stray cell in a far corner allocates nothing."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_bytes(sum(part.file_size for part in archive.infolist()), unpacked=True)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it skips
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            with closing(workbook):
                yield workbook
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged workbook fails in the zip, XML or cell layer
        raise InputError(
            "The file is damaged, or is an archive but not an .xlsx workbook. Unpack it, or save "
            "it as .xlsx or CSV."
        ) from error


def _read_sheet(sheet: Any, header_line: int | None, expected: Collection[str]) -> Table:
    with_floats: set[int] = set()
    rows = _rows(sheet, with_floats, _merged_ranges(sheet))
    table = read_grid(_padded(rows), header_line, expected)
    return replace(table, typed=tuple(n for at, n in enumerate(table.cells) if at in with_floats))


def _choose_sheet(sheets: dict[str, Any], expected: Collection[str]) -> str:
    """The first long table, or else the longest. Summaries are short, and notes lack numbers."""
    heads = {name: _first_rows(sheet) for name, sheet in sheets.items()}
    tables = [name for name in heads if len(heads[name]) > 1]
    names = set(map(fold, expected))
    matching = [n for n in tables if names and any(names <= {*map(fold, r)} for r in heads[n][:10])]
    visible = [name for name in matching or tables if sheets[name].sheet_state == "visible"]
    candidates = visible or matching or tables or list(sheets)
    numeric = [name for name in candidates if _holds_numbers(heads[name])]
    longest = max(candidates, key=lambda name: (len(heads[name]), name in numeric))
    if numeric and longest not in numeric:
        raise InputError(
            f"The data could be on the sheet {longest!r} or on {quoted(numeric)}. Choose the sheet",
            Option("sheet"),
            ".",
        )
    return longest


def _first_rows(sheet: Any) -> list[list[str]]:
    rows = islice(_rows(sheet, set(), {}), _ROWS_THAT_RANK_A_SHEET + 50)  # with room for titles
    return [row.cells for row in rows if sum(map(bool, row.cells)) > 1][:_ROWS_THAT_RANK_A_SHEET]


def _holds_numbers(rows: list[list[str]]) -> bool:
    return len(rows) >= 10 and sum(any(map(looks_like_number, cells)) for cells in rows) > 5


def _merged_ranges(sheet: Any) -> dict[int, list[_Merged]]:
    """By their first line. openpyxl gives them only once it holds the whole sheet in memory."""
    with sheet._get_source() as source:
        references = _MERGED_RANGE.findall(source.read())
    ranges: dict[int, list[_Merged]] = {}
    for reference in references:
        left, top, right, bottom = range_boundaries(reference.decode())
        ranges.setdefault(top, []).append(_Merged(left - 1, right, bottom))
    return ranges


def _unmerged(rows: Iterable[Any], ranges: dict[int, list[_Merged]]) -> Iterator[Any]:
    """Each merged cell fills its range, but for a title, and for rows with nothing of their own."""
    active: list[tuple[_Merged, Any]] = []
    for line, stored in enumerate(rows, start=1):
        active = [(merged, cell) for merged, cell in active if line <= merged.last_line]
        if not active and line not in ranges:
            yield stored
            continue
        own = {at: cell for at, cell in enumerate(stored) if cell.value is not None}
        for merged in ranges.get(line, ()):
            if merged.start in own and (len(own) > 1 or merged.stop == merged.start + 1):
                active.append((merged, own[merged.start]))
        if own:
            own |= {at: cell for merged, cell in active for at in range(merged.start, merged.stop)}
        yield [own.get(at, EMPTY_CELL) for at in range(max(own, default=-1) + 1)]


def _rows(sheet: Any, with_floats: set[int], merged: dict[int, list[_Merged]]) -> Iterator[Row]:
    """The rows that hold anything, without trailing blanks. Notes where fractions are stored."""
    sheet.reset_dimensions()  # some programs declare a smaller range than they fill
    for line, stored in enumerate(_unmerged(sheet.iter_rows(), merged), start=1):
        if line > _LAST_EXCEL_ROW:
            check_shape(rows=MAX_ROWS + 1)
        with_floats.update(at for at, cell in enumerate(stored) if isinstance(cell.value, _FLOATS))
        cells = [_as_text(cell) for cell in stored]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            check_shape(columns=len(cells))
            yield Row(line, cells)


def _padded(rows: Iterator[Row]) -> Iterator[Row]:
    """Rows of one length, with the empty rows between them, as a CSV export would have."""
    head = list(islice(rows, _ROWS_THAT_SET_THE_WIDTH))
    width = max((len(row.cells) for row in head), default=0)
    previous = head[0].line if head else 0
    for part in (head, rows):
        for line, cells in part:
            yield from (Row(empty, [""] * width) for empty in range(previous + 1, line))
            yield Row(line, cells + [""] * (width - len(cells)))
            previous = line


def _as_text(cell: Any) -> str:
    value = cell.value
    if type(value) is int and value >= 0:
        # IDs and postcodes are often numbers whose format, such as 00000, supplies the zeros.
        layout = cell.number_format.replace("\\", "")
        if _ZERO_PADDED.fullmatch(layout) and len(str(value)) <= layout.count("0"):
            return layout.replace("0", "{}").format(*str(value).zfill(layout.count("0")))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
