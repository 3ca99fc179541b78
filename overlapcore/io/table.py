"""A file's cells as text, before any of them is read as a number or a class."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from overlapcore.errors import InputError
from overlapcore.io.limits import check_bytes, check_shape
from overlapcore.io.writing import without_apostrophes
from overlapcore.text import distinct_names, find_name, quoted

PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"

_CELLS_AT_ONCE = 200_000
_REMARKS = r"(?: \((?:added|approximate)\))*"
_RESULTS = re.compile(
    rf"^(?:region{_REMARKS}\n(?:score .+\n){{2,}}row type|prediction{_REMARKS}\nscore{_REMARKS}\n"
    rf"region(?:{_REMARKS}\nprobability(?:{_REMARKS}\nprobability of .+)*)?){_REMARKS}$",
    re.MULTILINE,
)


def _spellings(*words: str) -> frozenset[str]:
    return frozenset(
        form for word in words for form in (word, word.lower(), word.upper(), word.title())
    )


_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")

NO_VALUE = _spellings("", "?", "<null>", "<NA>", "NaN", "null", "\\N", *_SPREADSHEET_ERRORS)
"""Missing in any column, the label's included."""
NO_CATEGORY = NO_VALUE | _spellings("NA", "N/A", "n.a.")
NO_NUMBER = NO_CATEGORY | _spellings("None", "missing", "unknown", "-", "--", "–", "—", ".")

LIMIT_SIGN = r"(?:[<>]=?|[≤≥]) ?"
"""What a laboratory writes before the limit of what it can measure, as in <0.5."""
_NUMBER_LIKE = re.compile(
    rf"(?:{LIMIT_SIGN})?"
    r"[-+−(]?[$€£¥]? ?-?(?:[.,]?\d(?:[\d.,'’]|\s(?=\d{3}))*(?:e[-+]?\d+)?|inf(?:inity)?)"
    r"\s?[%$€£¥]?[-)]?",
    re.IGNORECASE,
)


def looks_like_number(cell: str) -> bool:
    """Whether a cell is a number in any notation. The `numerals` module finds its value."""
    return _NUMBER_LIKE.fullmatch(unicodedata.normalize("NFKC", cell)) is not None


def rewrite(cells: pd.Series, change: Callable[[str], str | None]) -> pd.Series:
    """Apply a function once to each distinct cell. None makes the cell missing."""
    codes, distinct = pd.factorize(cells)
    changed = pd.array([change(cell) for cell in distinct.tolist()], dtype="str")
    return pd.Series(changed.take(codes, allow_fill=True), index=cells.index, name=cells.name)


def spread_sample(cells: pd.Series, size: int = 1000) -> pd.Series:
    """About `size` cells, from all through the column."""
    return cells.iloc[:: max(1, len(cells) // size)]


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
    def results(self) -> frozenset[str]:
        """The columns that a diagnosis or a prediction added. They were made from the labels."""
        runs = _RESULTS.findall("\n".join(self.cells))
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
        filled = (self.cells != "").any(axis="columns")
        cells = self.cells if filled.all() else self.cells[filled].reset_index(drop=True)
        return replace(self, cells=cells).without_empty_columns()


def column_names(written: Sequence[str]) -> list[str]:
    """Distinct names: ``column 3`` for a blank one, ``age (2)`` for a second ``age``."""
    tidy = (unicodedata.normalize("NFC", " ".join(text.strip(PADDING).split())) for text in written)
    return distinct_names(name or f"column {position}" for position, name in enumerate(tidy, 1))


def cells_from_rows(rows: Iterable[Sequence[str]], names: Sequence[str]) -> pd.DataFrame:
    """Gather rows of equal length, a batch at a time, so that few Python strings are ever alive."""
    width, count, size = len(names), 0, 0
    check_shape(columns=width)
    parts: list[list[pa.Array]] = [[] for _ in names]
    rows = iter(rows)
    while batch := list(islice(rows, _CELLS_AT_ONCE // width)):
        cells = list(chain.from_iterable(batch))
        count, size = count + len(batch), size + sum(map(len, cells))
        check_shape(count, width)
        check_bytes(size, unpacked=True)
        flat = without_apostrophes(pa.array(cells, pa.large_string()))
        for position, part in enumerate(parts):
            part.append(flat.take(np.arange(position, len(flat), width)))
    names = without_apostrophes(pa.array(names, pa.large_string())).to_pylist()
    return cells_from_columns(
        (pa.chunked_array(parts.pop(0), pa.large_string()).combine_chunks() for _ in names), names
    )


def cells_from_columns(columns: Iterable[pa.Array], names: Sequence[str]) -> pd.DataFrame:
    """Write typed columns as text. Numbers keep every digit."""
    texts = [_as_text(column) for column in columns]
    return pa.table(texts, names=column_names(names)).to_pandas()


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
    return pc.utf8_trim(text.fill_null(""), PADDING)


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
