"""LIBSVM files: a label, then index:value for each entry that is not zero."""

import io
import re

import pyarrow as pa
from sklearn.datasets import load_svmlight_file

from overlapcore.errors import InputError
from overlapcore.io.limits import MAX_ENCODED_COLUMNS, check_bytes, check_lines, check_shape
from overlapcore.io.table import Table, cells_from_columns
from overlapcore.notices import Private
from overlapcore.text import quoted

_LABEL = r"[-+]?\d[\d.eE+-]*"
_ENTRY = r"\d+:[^\s:,;]+"
_LINE = re.compile(rf"(?:{_LABEL}(?:,{_LABEL})*|{_ENTRY})(?:\s+qid:\d+)?(?:\s+{_ENTRY})*")
_SEVERAL_LABELS = re.compile(rf"^[ \t]*{_LABEL},\S*".encode(), re.MULTILINE)
_TOO_WIDE = f"The file has a feature index above {MAX_ENCODED_COLUMNS:,}, the limit on columns."


def is_row_of_zeros(line: str) -> bool:
    """Whether a line could be a label with no entries. Such lines do not show the format."""
    return re.fullmatch(_LABEL, line.partition("#")[0].strip()) is not None


def is_libsvm(head: list[str]) -> bool:
    rows = [line.partition("#")[0].strip() for line in head]
    labelled = any(":" not in row.split()[0] for row in rows if row)
    return labelled and any(":" in row for row in rows) and all(map(_LINE.fullmatch, rows))


def read_libsvm(text: bytes) -> Table:
    check_lines(text.count(b"\n"))
    if several := _SEVERAL_LABELS.search(text):
        line = text.count(b"\n", 0, several.start()) + 1
        raise InputError(
            f"The file is multi-label LIBSVM: line {line} has the labels ",
            Private(quoted([several[0].decode().strip()])),
            ". Give each row exactly one class.",
        )
    try:
        # Indices are taken as written, so that two files always agree on a column's name.
        X, y = load_svmlight_file(io.BytesIO(text), zero_based=True)
    except OverflowError as error:
        raise InputError(_TOO_WIDE) from error
    except ValueError as error:
        raise InputError("The LIBSVM file cannot be read: ", Private(str(error))) from error
    rows, end = X.shape
    if end - 1 > MAX_ENCODED_COLUMNS:
        raise InputError(_TOO_WIDE)
    check_shape(rows, end)
    check_bytes(8 * rows * end, unpacked=True)
    indices = range(0 if (X.indices == 0).any() else 1, end)
    dense = X.toarray(order="F")
    columns = [*(pa.array(dense[:, index]) for index in indices), pa.array(y)]
    names = [*(f"column {index}" for index in indices), "label"]
    return Table(cells_from_columns(columns, names), label="label", typed=tuple(names), sparse=True)
