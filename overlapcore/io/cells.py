"""What a cell's text can mean, and quick questions about a column of such text."""

import re
import unicodedata
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from overlapcore.arrays import Floats, Indices, Mask

PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"


def _spellings(*words: str) -> frozenset[str]:
    return frozenset(
        form for word in words for form in (word, word.lower(), word.upper(), word.title())
    )


_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")

NO_VALUE = _spellings("", "?", "<null>", "<NA>", "NaN", "null", "\\N", *_SPREADSHEET_ERRORS)
"""Missing in any column, the label's included."""
NO_CATEGORY = NO_VALUE | _spellings("NA", "N/A", "n.a.")
NO_NUMBER = NO_CATEGORY | _spellings("None", "missing", "unknown", "-", "--", "–", "—", ".")

_ROWS_AT_ONCE = 1000
_TO_FLOATS = pc.CastOptions(pa.float64())

LIMIT_SIGN = r"(?:[<>]=?|[≤≥]) ?"
"""What a laboratory writes before the limit of what it can measure, as in <0.5."""
_DECIMALS = re.compile(r"(?:-?[0-9][0-9.,]*+\0)*+")
_NUMBER_LIKE = re.compile(
    rf"(?:{LIMIT_SIGN})?"
    r"[-+−(]?[$€£¥]? ?-?(?:[.,]?\d(?:[\d.,'’]|\s(?=\d{3}))*(?:e[-+]?\d+)?|inf(?:inity)?)"
    r"\s?[%$€£¥]?[-)]?",
    re.IGNORECASE,
)


def looks_like_number(cell: str) -> bool:
    """Whether a cell is a number in any notation. The `numerals` module finds its value."""
    return _NUMBER_LIKE.fullmatch(unicodedata.normalize("NFKC", cell)) is not None


def numbers_among(cells: list[str]) -> list[str]:
    """The cells that look like numbers. Most columns hold only numbers, or few distinct words."""
    if _DECIMALS.fullmatch("\0".join(cells) + "\0"):
        return cells
    numbers = set(filter(looks_like_number, set(cells)))
    return [cell for cell in cells if cell in numbers]


def rewrite(cells: pd.Series, change: Callable[[str], str | None]) -> pd.Series:
    """Apply a function once to each distinct cell. None makes the cell missing."""
    codes, distinct = pd.factorize(cells)
    return renamed(cells, codes, distinct.tolist(), list(map(change, distinct.tolist())))


def renamed(cells: pd.Series, codes: Indices, old: list[str], new: list[str | None]) -> pd.Series:
    """Factorised cells, with new names for their levels."""
    if new == old:
        return cells
    values = pd.array(new, dtype="str").take(codes, allow_fill=True)
    return pd.Series(values, index=cells.index, name=cells.name)


def spread_sample(cells: pd.Series, size: int = 1000) -> pd.Series:
    """About `size` cells, from all through the column."""
    return cells.iloc[:: max(1, len(cells) // size)]


def in_one_piece(text: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(text, pa.ChunkedArray):
        return text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    return text


def _as_bytes(text: pa.Array) -> tuple[bytes, NDArray[np.int64]]:
    """A `large_string` array's cells end to end, and their bounds. Arrow would go cell by cell."""
    _, offsets, content = text.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    start, end = int(bounds[0]), int(bounds[-1])
    return bytes(memoryview(content)[start:end]), bounds - start if start else bounds


def may_hold(text: pa.Array, characters: str) -> bool:
    """Whether a cell has the first byte of one of these. For ASCII, that is the character."""
    content, _ = _as_bytes(text)
    return any(character.encode()[0] in content for character in characters)


def has_cell_over(text: pa.Array, size: int) -> bool:
    """Whether a cell takes more than so many bytes."""
    _, offsets, content = text.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    return content.size > size and bool((np.diff(bounds) > size).any())


def is_among(cells: pd.Series, spellings: frozenset[str]) -> Mask:
    """As pandas' ``isin``, which takes a millisecond to convert the spellings."""
    return np.asarray(pc.is_in(pa.array(cells.array), options=_lookup(spellings)))


@lru_cache(maxsize=16)
def _lookup(spellings: frozenset[str]) -> pc.SetLookupOptions:
    return pc.SetLookupOptions(pa.array(spellings, pa.large_string()))


class PlainNumbers(NamedTuple):
    values: Floats
    """NaN at the gaps."""
    mark: str
    """The one mark among their digits, or ""."""


class Written:
    """The cells of a column that are not `gaps`. They stay in Arrow until pandas is needed.

    `rows` marks them. `plain` has their numbers, if each is as Python writes one, or has a comma
    in place of the point.
    """

    def __init__(self, column: pd.Series, gaps: frozenset[str] = NO_NUMBER) -> None:
        self.column, self.name = column, str(column.name)
        self._text = in_one_piece(pa.array(column.array, pa.large_string()))
        self._bytes = content, bounds = _as_bytes(self._text)
        self.rows = bounds[1:] > bounds[:-1]
        # No gap but the blank ends in a digit, which spares most columns of numbers the search.
        ends = np.frombuffer(b"0" + content, np.uint8).take(bounds[1:])
        words = len(ends.tobytes().translate(None, b"0123456789"))
        if 2 * words > len(ends):
            codes, distinct = self.levels
            self.rows = ~is_among(pd.Series(distinct), gaps)[codes]
        elif words:
            self.rows = ~is_among(column, gaps)
        self._count = int(np.count_nonzero(self.rows))
        self.first = self._text[int(self.rows.argmax())].as_py() if self._count else ""
        # Arrow goes on after a cell that it cannot convert, and slowly.
        is_number = looks_like_number(self.first)
        self.plain = _plain_numbers(content, bounds, self.rows) if is_number else None

    def __len__(self) -> int:
        return self._count

    @cached_property
    def cells(self) -> pd.Series:
        return self.column[self.rows]

    @cached_property
    def sample(self) -> list[str]:
        """About 300, from all through the column."""
        return self._text.take(self.rows.nonzero()[0][:: max(1, len(self) // 300)]).to_pylist()

    @cached_property
    def levels(self) -> tuple[Indices, pd.api.extensions.ExtensionArray]:
        """Each row's place among the column's distinct cells, and those. Gaps are among them."""
        return self.column.array.factorize()

    def has_leading_zeros(self) -> bool:
        """Whether a cell of three characters or more starts with 0."""
        content, bounds = self._bytes
        starts = bounds[:-1][bounds[1:] - bounds[:-1] > 2]
        return b"0" in np.frombuffer(content, np.uint8).take(starts).tobytes()

    def proves_mark(self) -> bool:
        """Whether the mark of a `plain` number cannot group thousands, as that of 1,234 could."""
        mark = self.plain.mark if self.plain else ""
        starts = range(0, len(self._text), _ROWS_AT_ONCE) if mark else ()
        parts = (slice(start, start + _ROWS_AT_ONCE) for start in starts)
        return any((_are_proofs(self._text[part], mark) & self.rows[part]).any() for part in parts)

    def count_distinct(self) -> int:
        codes, distinct = self.levels
        return len(distinct) - len(pd.unique(codes[~self.rows]))


def _are_proofs(text: pa.Array, mark: str) -> Mask:
    """Which have the mark, but not after one to three digits (the first no 0) and before three."""
    content, bounds = _as_bytes(text)
    codes, starts = np.frombuffer(content + b"00", np.uint8), bounds[:-1]
    places = starts + pc.find_substring(text, mark).to_numpy()
    digits = starts + ((codes[starts] == ord("-")) | (codes[starts] == ord("+")))
    may_group = (codes[digits] > ord("0")) & (places - digits <= 3) & (bounds[1:] - places == 4)
    return (places >= starts) & ~may_group


def _plain_numbers(content: bytes, bounds: NDArray[np.int64], rows: Mask) -> PlainNumbers | None:
    mark = next((mark for mark in ".," if mark.encode() in content), "")
    content = content.replace(b",", b".") if mark == "," else content
    parts = np.packbits(rows, bitorder="little"), bounds, content
    text = pa.Array.from_buffers(pa.large_string(), len(rows), list(map(pa.py_buffer, parts)))
    try:
        numbers = pc.call_function("cast", [text], _TO_FLOATS)
    except pa.ArrowInvalid:
        return None
    return PlainNumbers(numbers.to_numpy(zero_copy_only=False), mark)
