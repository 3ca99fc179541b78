"""Cuts delimited text into cells: Arrow does the table, and the csv module the rows around it."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from overlapcore.errors import InputError
from overlapcore.io.cells import PADDING, has_cell_over, looks_like_number
from overlapcore.io.limits import MAX_LINES, check_lines, check_shape
from overlapcore.io.readers.grid import left_out
from overlapcore.io.readers.header import Row, first_cells
from overlapcore.io.table import cells_from_text, gather_rows, text_schema
from overlapcore.notices import Option
from overlapcore.text import counted

_LONGEST_LINE = 2**22
_QUOTED = '"(?:[^"]++|"")*+"'
_UNIT_SEPARATOR = "\x1f"  # stands in for a delimiter that is not ASCII, which Arrow cannot take


def lines_of(text: str) -> Iterator[str]:
    """Each line with its line feed, without a copy of the whole text."""
    for number, line in enumerate(re.finditer(".*\n", text), start=1):
        if len(line[0]) > _LONGEST_LINE:
            raise InputError(f"Line {number} is too long to be a row of a table.")
        check_lines(number)
        yield line[0]


def split_rows(
    lines: Iterable[str], delimiter: str, first_line: int = 1, strict: bool = True
) -> Iterator[Row]:
    """Each row, of whatever length, with the line that it starts on."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            if cells:
                yield Row(line, cells)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {line} has a quotation mark that is not closed at the end of its cell, or a "
            f"cell that is too long ({error}). Mend that line."
        ) from error


def without_padding(text: str, delimiter: str) -> str:
    """Without spaces around quoted cells, or runs of them between cells, which Arrow would keep.

    It would also pass over a misplaced quotation mark, so that is refused here.
    """
    if delimiter == " ":
        spaces = rf'(?m)(?:^[^\S\n]*|(?<!\s)[^\S\n]++$|( )(?=[ "]) *)({_QUOTED})?'
        text = re.sub(spaces, r"\1\2", text.replace("\t", " "))
    elif _quotes_are_in_place(text, delimiter):
        return text
    else:
        end = f"{re.escape(delimiter)}\n"
        text = re.sub(f"(?<![^{end}]) *+({_QUOTED}) *+(?=[{end}])", r"\1", text)
    if not _quotes_are_in_place(text, delimiter):
        _name_broken_line(text, delimiter)
    return text


def _quotes_are_in_place(text: str, delimiter: str) -> bool:
    end = rf"\x{{{ord(delimiter):x}}}\n"
    cells = rf'^(?:(?:"(?:[^"]|"")*"| *(?:[^" {end}][^{end}]*)?)[{end}])*$'
    return '"' not in text or pc.match_substring_regex(text, cells).as_py()


def _name_broken_line(text: str, delimiter: str) -> None:
    """Arrow does not know lines, so the csv module raises the error."""
    deque(split_rows(lines_of(text), delimiter), maxlen=0)


def read_body(
    text: str, delimiter: str, first_line: int, names: list[str], notices: list[str]
) -> pd.DataFrame:
    """The cells from `first_line` on, of a text that is `without_padding`."""
    width, start = len(names), sum(map(len, islice(lines_of(text), first_line - 1)))
    try:
        table, others = _parse(text, start, delimiter, width)
    except pa.ArrowInvalid:
        _name_broken_line(text, delimiter)
        raise
    # Two stray quotation marks make one cell of all the rows between them.
    longest = csv.field_size_limit()
    if any(has_cell_over(part, longest) for column in table.columns for part in column.chunks):
        _name_broken_line(text, delimiter)
    if others:
        places: list[int] = []
        rows = _on_their_lines(others, f"\n{text[start:]}", delimiter, first_line)
        longer = gather_rows(_overlong_rows(rows, table, places, notices), width)
        order = np.insert(np.arange(len(table)), places, len(table) + np.arange(len(places)))
        table = pa.concat_tables([table, longer]).take(order) if places else table
        check_shape(len(table), width)
    return cells_from_text(table, names)


def _parse(
    text: str, start: int, delimiter: str, width: int
) -> tuple[pa.Table, list[tuple[int, str]]]:
    """The rows of `width` cells; and each other row's text, with how many of those precede it."""
    others: list[tuple[int, str]] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        others.append((row.number - 1 - len(others), row.text))
        return "skip" if len(others) <= MAX_LINES else "error"

    mark = delimiter if delimiter.isascii() else _UNIT_SEPARATOR
    text, schema = text.replace(delimiter, mark), text_schema(width)
    reader = pyarrow.csv.open_csv(
        pa.BufferReader(pa.py_buffer(text.encode())[len(text[:start].encode()) :]),
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=4 * _LONGEST_LINE, column_names=schema.names
        ),
        pyarrow.csv.ParseOptions(
            delimiter=mark, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=schema, check_utf8=False),
    )
    batches = []
    for batch in reader:
        batches.append(batch)
        check_shape(sum(map(len, batches)), width)
    table = pa.Table.from_batches(batches, schema)
    if mark != delimiter:
        table = pa.table(
            [pc.replace_substring(c, mark, delimiter) for c in table.columns], schema=schema
        )
    return table, [(place, row.replace(mark, delimiter)) for place, row in others]


def _on_their_lines(
    others: list[tuple[int, str]], text: str, delimiter: str, line: int
) -> Iterator[tuple[int, Row]]:
    """Each row's place and cells. The `text` starts with a line feed, and then `line`."""
    counted_to = searched_to = 0
    for place, written in others:
        at = text.index(f"\n{written}\n", searched_to)
        line += text.count("\n", counted_to, at)
        counted_to, searched_to = at, at + len(written) + 1
        for row in split_rows([written], delimiter, line):
            yield place, row


def _overlong_rows(
    rows: Iterable[tuple[int, Row]], table: pa.Table, places: list[int], notices: list[str]
) -> Iterator[list[str]]:
    """Those with only blanks too many. Any other is an error, but for comments and a footer."""
    width = table.num_columns
    comments: list[Row] = []
    footer: list[Row] = []
    for place, row in rows:
        cells = row.cells
        if not "".join(cells).strip(PADDING):
            continue
        if len(cells) < width and cells[0].startswith(("#", "%")):
            comments.append(row)
        elif len(cells) == 1 and not looks_like_number(cells[0].strip(PADDING)):
            if not footer and any(map(_has_text, table.slice(place).columns)):
                raise _uneven(row, width)
            footer.append(row)
        elif footer or len(cells) < width or "".join(cells[width:]).strip(PADDING):
            raise _uneven(footer[0] if footer else row, width)
        else:
            places.append(place)
            yield cells[:width]
    for kind, where in ((comments, "as comments"), (footer, "below the data")):
        if kind:
            notices.append(left_out(kind, where))


def _has_text(column: pa.ChunkedArray) -> bool:
    return any(has_cell_over(part, 0) for part in pc.utf8_trim(column, PADDING).chunks)


def _uneven(row: Row, width: int) -> InputError:
    return InputError(
        f"Line {row.line} has {counted(len(row.cells), 'cell')} where the table has {width}",
        first_cells(Row(row.line, [cell.strip(PADDING) for cell in row.cells])),
        ". Mend that line, or set the delimiter",
        Option("delimiter"),
        " or the header line",
        Option("header"),
        ".",
    )
