"""ARFF and KEEL files, which declare each column on an @attribute line."""

import re
from collections.abc import Iterator

from overlapcore.errors import InputError
from overlapcore.io.readers import arff
from overlapcore.io.readers.csv_cells import lines_of, read_body, without_padding
from overlapcore.io.table import Table, cells_from_rows, column_names
from overlapcore.text import find_name

_ATTRIBUTE = re.compile(rf"@attribute\s+({arff.QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_DIRECTION = re.compile(r"@(input|output)s?\s+(.*)", re.IGNORECASE)


def declares_attributes(first_line: str) -> bool:
    return re.match(r"@(relation|attribute)\s", first_line.strip(), re.IGNORECASE) is not None


def read_attributes(text: str, suffix: str) -> Table:
    lines = lines_of(text)
    header = _take_header(lines)
    types = _types_by_name(header)
    names = list(types)
    levels = {name: arff.nominal_values(kind) for name, kind in types.items() if kind[:1] == "{"}
    directions = {
        found[1].lower(): [find_name(name.strip("'\" "), names) for name in found[2].split(",")]
        for line in header
        if (found := _DIRECTION.fullmatch(line))
    }
    notices: list[str] = []
    if directions or suffix == ".dat":
        body = without_padding("\n" * len(header) + "".join(lines), ",")
        cells = read_body(body, ",", 1, names, notices)
        label = directions.get("output", names)[-1]
        # KEEL has no way to tell these from a gap.
        levels = {name: [v for v in levels[name] if v not in ("?", "<null>")] for name in levels}
    else:
        # A sparse row leaves out zeros, and a category's first value counts as zero.
        omitted = [(levels.get(name) or ["0"])[0] for name in names]
        cells = cells_from_rows(arff.read_rows(lines, len(header) + 1, omitted, notices), names)
        label = None  # ARFF does not say
    inputs = directions.get("input", names)
    return Table(
        cells,
        label=label,
        categories=tuple(levels),
        unused=() if None in inputs else tuple(n for n in names if n not in (*inputs, label)),
        typed=tuple(names),
        notices=tuple(notices),
    ).with_declared(levels)


def _take_header(lines: Iterator[str]) -> list[str]:
    header = []
    for line in lines:
        header.append(line.strip())
        if header[-1].lower().startswith("@data"):
            return header
    raise InputError("The file declares its columns, but has no @data line.")


def _types_by_name(header: list[str]) -> dict[str, str]:
    attributes = [found for line in header if (found := _ATTRIBUTE.fullmatch(line))]
    if not attributes:
        raise InputError("The file declares no column: it has no @attribute line.")
    names = column_names([arff.unquoted(found[1]) for found in attributes])
    types = {name: found[2] for name, found in zip(names, attributes, strict=True)}
    for name, kind in types.items():
        if kind.lower().startswith("relational"):
            raise InputError(
                f"Attribute {name!r} is relational: each row holds a table of its own. Flatten "
                "it first, as Weka's MultiInstanceToPropositional filter does."
            )
    return types
