"""From the rows of a sheet or a text file, titles and footers included, to a `Table`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from overlapcore.data.cells import PADDING, counted, fold, looks_like_number, quoted
from overlapcore.data.limits import check_shape
from overlapcore.data.readers.header import Row, find_header
from overlapcore.data.table import Table, cells_from_rows
from overlapcore.errors import InputError

_HEAD_ROWS = (100, 1000)
_HEAD_CELLS = 30_000
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计"}


def read_grid(rows: Iterable[Row], header_line: int | None) -> Table:
    """Find the table among the rows. Whatever is left out is named in a notice."""
    rows = iter(rows)
    head = _take_head(rows, header_line or 0)
    filled = [row for row in head if any(row.cells)]
    if not filled:
        raise InputError("The file is empty.")
    width = usual_width([row for row in filled if row.line >= (header_line or 0)] or filled)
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
    table = Table(cells, unnamed, notices=tuple(notices))
    return _without_total(_without_repeated_header(table, names))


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


def _without_total(table: Table) -> Table:
    last = table.cells.tail(50)
    last = last[(last != "").any(axis="columns")]
    if len(last) < 3:
        return table
    column, word = next((name, cell) for name, cell in last.iloc[-1].items() if cell)
    if fold(word).rstrip(":") not in _TOTALS or (table.cells[column] == word).sum() > 1:
        return table
    notice = f"Left out the last row, which starts with {word!r}."
    return replace(
        table, cells=table.cells.iloc[: last.index[-1]], notices=(*table.notices, notice)
    )


def _left_out(rows: list[Row], where: str) -> str:
    text = " ".join(filter(None, rows[0].cells))
    return (
        f"Left out {counted(len(rows), 'line')} {where}, from line {rows[0].line}: "
        f"{quoted([text])}."
    )


def _uneven(row: Row, width: int) -> InputError:
    return InputError(
        f"Line {row.line} has {counted(len(row.cells), 'cell')} where the table has {width} "
        f"({quoted(row.cells, 4)}). Mend that line, or set the delimiter (--delimiter) or the "
        "header line (--header)."
    )
