"""ARFF and KEEL files, which declare each column on an @attribute line."""

import re
from collections.abc import Iterator
from itertools import chain

import arff

from overlapcore.errors import InputError
from overlapcore.io.readers.delimited import split_rows
from overlapcore.io.readers.grid import even_rows
from overlapcore.io.table import Table, cells_from_rows, column_names
from overlapcore.text import find_name

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_DIRECTION = re.compile(r"@(input|output)s?\s+(.*)", re.IGNORECASE)
_KEEL_RANGE = re.compile(r"(?:real|integer)\s*\[", re.IGNORECASE)


def declares_attributes(first_line: str) -> bool:
    return re.match(r"@(relation|attribute)\s", first_line.strip(), re.IGNORECASE) is not None


def read_attributes(lines: Iterator[str], suffix: str) -> Table:
    header = _take_header(lines)
    declared = [found for line in header if (found := _ATTRIBUTE.fullmatch(line))]
    if not declared:
        raise InputError("The file declares no column: it has no @attribute line.")
    names = column_names([found[1].strip("'\"") for found in declared])
    types = [found[2] for found in declared]
    categories = tuple(name for name, kind in zip(names, types, strict=True) if kind[:1] == "{")
    directions = {
        found[1].lower(): [find_name(name.strip("'\" "), names) for name in found[2].split(",")]
        for line in header
        if (found := _DIRECTION.fullmatch(line))
    }
    notices: list[str] = []
    if directions or suffix == ".dat" or any(map(_KEEL_RANGE.match, types)):
        rows = even_rows(split_rows(lines, ",", len(header) + 1), len(names), notices)
        label = directions.get("output", names)[-1]
    else:
        rows = _arff_rows(lines, types, len(header))
        label = None  # ARFF does not say
    inputs = directions.get("input", names)
    cells = cells_from_rows(rows, names)
    return Table(
        cells,
        label=label,
        categories=categories,
        unused=() if None in inputs else tuple(n for n in names if n not in (*inputs, label)),
        typed=tuple(names),
        notices=tuple(notices),
    )


def _take_header(lines: Iterator[str]) -> list[str]:
    header = []
    for line in lines:
        header.append(line.strip())
        if header[-1].lower().startswith("@data"):
            return header
    raise InputError("The file declares its columns, but has no @data line.")


def _arff_rows(lines: Iterator[str], types: list[str], header_lines: int) -> Iterator[list[str]]:
    """liac-arff splits the rows. It is told that every column is text, because it would cut the
    fraction off an "integer", and refuses dates."""
    header = [f"@attribute a{position} string" for position in range(len(types))]
    # A sparse row leaves out zeros, and a category's first value counts as zero.
    omitted = [_first_level(kind) if kind[:1] == "{" else "0" for kind in types]
    line, text = header_lines, ""

    def tracked() -> Iterator[str]:
        nonlocal line, text
        for text in lines:
            line += 1
            yield text

    source = chain(["@relation table", *header, "@data"], tracked())
    try:
        for values in arff.load(source, return_type=arff.DENSE_GEN)["data"]:
            cells = [value or "" for value in values]
            if text.lstrip().startswith("{"):
                given = set(map(int, re.findall(r"[{,]\s*(\d+)\s", text)))
                cells = [cell if at in given else omitted[at] for at, cell in enumerate(cells)]
            yield cells
    except InputError:
        raise
    except (arff.ArffException, ValueError) as error:
        raise InputError(
            f"Line {line} is not an ARFF row of {len(types)} values. Mend that line."
        ) from error


def _first_level(declaration: str) -> str:
    first = re.match(r"""\{\s*(?:'([^']*)'|"([^"]*)"|([^,}]*))""", declaration)
    return "".join(first.groups("")) if first else ""
