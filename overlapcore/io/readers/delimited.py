"""CSV, TSV and columns set apart by spaces: finds the delimiter."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import dropwhile

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.cells import PADDING, looks_like_number
from overlapcore.io.readers.csv_cells import lines_of, read_body, split_rows, without_padding
from overlapcore.io.readers.grid import read_grid, usual_width
from overlapcore.io.table import Table

DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "spaces"}
"""In order of preference: a comma or a space may well be part of a cell, a tab hardly."""

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_LEFTOVER_WEIGHTS = {"\t": 2, ";": 1, "|": 1, ",": 1, " ": 0.4}
"""How strongly each character, left inside a cell, suggests the wrong delimiter."""
_HEAD_LINES = 100
_HEAD_CHARACTERS = 2**20


def read_delimited(text: str, options: ReadOptions, expected: Collection[str]) -> Table:
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() - 1 :]
    delimiter = options.delimiter or (hint[1] if hint else _find_delimiter(text))
    text = without_padding(text, delimiter)
    rows = split_rows(lines_of(text), delimiter)
    table = read_grid(rows, options, expected, partial(read_body, text, delimiter))
    return replace(table, delimiter=delimiter)


def _take_head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == _HEAD_LINES or size > _HEAD_CHARACTERS:
            break
    return head


def _find_delimiter(text: str) -> str:
    """The one that splits the lines most evenly, and of those, into the cleanest cells."""
    head = _take_head(lines_of(text))
    fits = {delimiter: _delimiter_score(head, delimiter) for delimiter in DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][0] else ","


def _delimiter_score(head: list[str], delimiter: str) -> tuple[float, float]:
    """How evenly a delimiter splits the lines, then how clean the cells are. Higher is better."""
    if not any(delimiter in line or (delimiter == " " and "\t" in line) for line in head):
        return 0, 0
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
