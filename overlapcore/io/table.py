"""A file's cells as text, before any of them is read as a number or a class."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from overlapcore.errors import InputError
from overlapcore.io.cells import NO_VALUE, PADDING, in_one_piece, is_among, may_hold
from overlapcore.io.limits import check_bytes, check_shape
from overlapcore.io.writing import without_apostrophes
from overlapcore.text import distinct_names, find_name, quoted

_TEXT = pd.StringDtype("pyarrow", np.nan)
_CELLS_AT_ONCE = 200_000
_REMARKS = r"(?: \((?:added|approximate)\))*"
_RESULTS = re.compile(
    rf"^(?:region{_REMARKS}\n(?:score .+\n){{2,}}row type|prediction{_REMARKS}\nscore{_REMARKS}\n"
    rf"region(?:{_REMARKS}\nprobability(?:{_REMARKS}\nprobability of .+)*)?){_REMARKS}$",
    re.MULTILINE,
)


@dataclass(frozen=True, eq=False)
class Table:
    """What every reader returns.

    Attributes
    ----------
    cells : DataFrame
        Text without its padding; "" where blank.
    unnamed : tuple of str
        The columns that had no name in the file, and are called ``column 1`` and so on.
    label, categories, unused
        What the file itself declares about its columns.
    declared : mapping of str to tuple of str
        The exact values that the file lists for a column. Each is a value, even ``NA``, and no
        two are spellings of one.
    typed : tuple of str
        The columns whose numbers were stored as numbers: there, a point is always a decimal mark,
        and 7:30:00 is a duration.
    sparse : bool
        A column that the file never mentions is all zeros.
    """

    cells: pd.DataFrame
    unnamed: tuple[str, ...] = ()
    label: str | None = None
    categories: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    declared: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    typed: tuple[str, ...] = ()
    sparse: bool = False
    delimiter: str | None = None
    notices: tuple[str, ...] = ()

    @property
    def has_header(self) -> bool:
        return len(self.unnamed) < self.cells.shape[1]

    @cached_property
    def first_column(self) -> str:
        return self.cells.columns[0]

    @cached_property
    def results(self) -> frozenset[str]:
        """The columns that a diagnosis or a prediction added. They were made from the labels."""
        runs = _RESULTS.findall("\n".join(self.cells.columns.tolist()))
        return frozenset(name for run in runs for name in run.split("\n"))

    def column(self, name: str) -> str:
        """The column that the user means by this name."""
        found = find_name(name, self.cells)
        if found is None:
            raise InputError(
                f"There is no column {name!r}. The columns are {quoted(self.cells, 30)}."
            )
        return found

    def with_notices(self, *notices: str) -> "Table":
        return replace(self, notices=(*notices, *self.notices))

    def with_declared(self, levels: Mapping[str, Sequence[str]]) -> "Table":
        """Record each list of values that its column keeps to. Any other list proves nothing."""
        listed = {name: tuple(v.strip(PADDING) for v in levels[name]) for name in levels}
        declared = {
            name: tuple(filter(None, values))
            for name, values in listed.items()
            if self.cells[name].isin(NO_VALUE.union(values)).all()
        }
        return replace(self, declared=declared)

    def without_empty_columns(self) -> "Table":
        """Without the empty nameless columns that spreadsheets and trailing delimiters leave."""
        if not self.unnamed:
            return self
        kept = [n for n in self.cells if n not in self.unnamed or (self.cells[n] != "").any()]
        names = column_names(["" if name in self.unnamed else name for name in kept])
        renamed = dict(zip(kept, names, strict=True))
        return replace(
            self,
            cells=self.cells[kept].set_axis(names, axis="columns"),
            unnamed=tuple(renamed[name] for name in kept if name in self.unnamed),
            declared={renamed[name]: self.declared[name] for name in kept if name in self.declared},
            typed=tuple(renamed[name] for name in kept if name in self.typed),
        )

    def without_empty_parts(self) -> "Table":
        """Without empty nameless columns, and without empty rows."""
        empty = np.ones(len(self.cells), dtype=bool)
        for name in self.cells:
            if empty.any():
                empty &= is_among(self.cells[name], frozenset([""]))
        cells = self.cells[~empty].reset_index(drop=True) if empty.any() else self.cells
        return replace(self, cells=cells).without_empty_columns()


def column_names(written: Sequence[str]) -> list[str]:
    """Distinct names: ``column 3`` for a blank one, ``age (2)`` for a second ``age``."""
    tidy = (unicodedata.normalize("NFC", " ".join(text.strip(PADDING).split())) for text in written)
    return distinct_names(name or f"column {position}" for position, name in enumerate(tidy, 1))


def gather_rows(rows: Iterable[Sequence[str]], width: int) -> pa.Table:
    """Rows of equal length, taken a batch at a time, so that few Python strings are ever alive."""
    check_shape(columns=width)
    schema = text_schema(width)
    table, rows = schema.empty_table(), iter(rows)
    size = 0
    while batch := list(islice(rows, _CELLS_AT_ONCE // width)):
        columns = list(zip(*batch, strict=True))
        size += sum(len("".join(column)) for column in columns)
        check_shape(len(table) + len(batch), width)
        check_bytes(size, unpacked=True)
        table = pa.concat_tables([table, pa.table(columns, schema=schema)])
    return table


def text_schema(width: int) -> pa.Schema:
    return pa.schema((str(position), pa.large_string()) for position in range(width))


def cells_from_rows(rows: Iterable[Sequence[str]], names: Sequence[str]) -> pd.DataFrame:
    return cells_from_text(gather_rows(rows, len(names)), names)


def cells_from_text(table: pa.Table, names: Sequence[str]) -> pd.DataFrame:
    """Cells as a person or a spreadsheet wrote them, without apostrophes before formulas."""
    header, *columns = (
        without_apostrophes(text) if may_hold(text, "'") else text
        for text in map(in_one_piece, [pa.array(names, pa.large_string()), *table.columns])
    )
    return cells_from_columns(columns, header.to_pylist())


def cells_from_columns(columns: Iterable[pa.Array], names: Sequence[str]) -> pd.DataFrame:
    """Write typed columns as text. Numbers keep every digit."""
    texts = (_as_text(column) for column in columns)
    trimmed = (pc.utf8_trim(text, PADDING) if may_hold(text, PADDING) else text for text in texts)
    arrays = (pd.arrays.ArrowStringArray(text, dtype=_TEXT) for text in trimmed)
    return pd.DataFrame(dict(zip(column_names(names), arrays, strict=True)), copy=False)


def cells_from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    columns = (_as_arrow(column) for _, column in frame.items())
    return cells_from_columns(columns, list(map(str, frame.columns)))


def table_from_frame(frame: pd.DataFrame) -> Table:
    """A DataFrame's cells, with what its dtypes say about the columns."""
    check_shape(*frame.shape)
    cells = cells_from_frame(frame)
    dtypes = dict(zip(cells, frame.infer_objects().dtypes, strict=True))
    return Table(
        cells,
        categories=tuple(name for name in cells if _is_categorical(dtypes[name])),
        typed=tuple(name for name in cells if pd.api.types.is_float_dtype(dtypes[name])),
    )


def _is_categorical(dtype: object) -> bool:
    if isinstance(dtype, pd.ArrowDtype):
        return pa.types.is_dictionary(dtype.pyarrow_dtype)
    return isinstance(dtype, pd.CategoricalDtype)


def _as_arrow(column: pd.Series) -> pa.Array:
    """Numbers stay numbers, to keep every digit. Arrow has no text for some other types."""
    if column.dtype.kind in "iuf" and not isinstance(column.dtype, pd.SparseDtype):
        return pa.array(column)
    if isinstance(column.dtype, pd.StringDtype):
        return pa.array(column, pa.large_string())
    values = zip(column.astype(object), column.isna(), strict=True)
    return pa.array([None if gap else _written(value) for value, gap in values], pa.large_string())


def _as_text(column: pa.Array) -> pa.Array:
    if column.type == pa.large_string() and not column.null_count:
        return in_one_piece(column)
    if pa.types.is_boolean(column.type):
        column = pc.if_else(column, "True", "False")
    if pa.types.is_duration(column.type):  # Arrow would write a count of the file's own unit
        column = pa.array(column.to_pandas().astype("str"))
    try:
        text = None if isinstance(column.type, pa.UuidType) else column.cast(pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        text = None
    if text is None:
        values = column.to_pylist()
        text = pa.array([None if v is None else _written(v) for v in values], pa.large_string())
    return in_one_piece(text.fill_null(""))


def _written(value: object) -> str:
    """Bytes that are not UTF-8 text are written in hexadecimal."""
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return f"0x{value.hex()}"


def append_columns(original: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Join results to the user's table, which may well have a "region" or a "score" of its own."""
    while (taken := added.columns.intersection(original.columns)).size:
        added = added.rename(columns={name: f"{name} (added)" for name in taken})
    return original.join(added)
