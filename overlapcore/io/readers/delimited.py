"""CSV, TSV and columns set apart by spaces."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.readers.grid import Row, read_grid, usual_width
from overlapcore.io.table import PADDING, Table, looks_like_number

DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "spaces"}
"""In order of preference: a comma or a space may well be part of a cell, a tab hardly."""

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_LEFTOVER_WEIGHTS = {"\t": 2, ";": 1, "|": 1, ",": 1, " ": 0.4}
"""How strongly each character, left inside a cell, suggests the wrong delimiter."""
_HEAD_LINES = 100
_HEAD_CHARACTERS = 2**20


def read_delimited(lines: Iterator[str], options: ReadOptions, expected: Collection[str]) -> Table:
    head = _take_head(lines)
    hint = _EXCEL_HINT.fullmatch(head[0]) if head else None
    if hint:
        head[0] = "\n"
    delimiter = options.delimiter or (hint[1] if hint else _find_delimiter(head))
    table = read_grid(split_rows(chain(head, lines), delimiter), options.header, expected)
    return replace(table, delimiter=delimiter)


def split_rows(
    lines: Iterable[str], delimiter: str, first_line: int = 1, strict: bool = True
) -> Iterator[Row]:
    """Each row with the line that it starts on.

    pandas would fill a short row with blanks and say nothing; this parser lets us count cells.
    """
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:
        lines = _without_spaces_after_quotes(lines, delimiter)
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


def _without_spaces_after_quotes(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """The csv module refuses the space in ``"a" ,``. Spaces inside the quotes must stay."""
    mark = re.escape(delimiter)
    cell = re.compile(rf'((?:^|(?<={mark})) *+"(?:[^"]++|"")*+("?))(?: +(?={mark}|$))?')
    open_quote = ""  # of a cell that continues on the next line
    for line in lines:
        if open_quote or '" ' in line or line.count('"') % 2:
            cells = cell.findall(whole := open_quote + line)
            line = cell.sub(r"\1", whole)[len(open_quote) :]
            open_quote = '"' if cells and not cells[-1][1] else ""
        yield line


def _take_head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == _HEAD_LINES or size > _HEAD_CHARACTERS:
            break
    return head


def _find_delimiter(head: list[str]) -> str:
    """The one that splits the lines most evenly, and of those, into the cleanest cells."""
    fits = {delimiter: _delimiter_score(head, delimiter) for delimiter in DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][0] else ","


def _delimiter_score(head: list[str], delimiter: str) -> tuple[float, float]:
    """How evenly a delimiter splits the lines, then how clean the cells are. Higher is better."""
    # Not strict: the head may end inside a quoted cell, and a wrong delimiter trips over quotes.
    try:
        split = list(split_rows(head, delimiter, strict=False))
    except InputError:  # an over-long cell
        return 0, 0
    rows = [row for row in split if "".join(row.cells).strip(PADDING)]
    table = list(dropwhile(lambda row: len(row.cells) == 1, rows))
    if not table or (width := usual_width(table)) == 1:
        return 0, 0
    even = [row for row in table if len(row.cells) == width]
    # Where tabs split the table, spaces do too, and may split its title by chance.
    by_tabs = delimiter == "\t" and 2 * len(even) > len(rows)
    evenness = len(even) / len(table if by_tabs else rows)

    sample = even[-20:]
    cells = (cell.strip(PADDING) for row in sample for cell in row.cells[:100])
    words = [cell for cell in cells if cell and not looks_like_number(cell)]
    if delimiter.isspace() and 2 * sum(word[-1] in ",;|" for word in words) > len(sample):
        evenness /= 2  # the spaces in "1, 2, 3" only pad
    leftovers = sum(
        word.count(mark) * weight for word in words for mark, weight in _LEFTOVER_WEIGHTS.items()
    )
    return evenness, -leftovers / len(sample)
