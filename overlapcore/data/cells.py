"""What a cell's text means: nothing, a number, or a name that has several spellings."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import pandas as pd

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

_NUMBER_LIKE = re.compile(
    r"[-+−(]?[$€£¥]? ?-?(?:[.,]?\d(?:[\d.,'’]|\s(?=\d{3}))*(?:e[-+]?\d+)?|inf(?:inity)?)"
    r"\s?[%$€£¥]?[-)]?",
    re.IGNORECASE,
)
_WHOLE_NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,14})(?:,00?|(?:\.\d*)?(?:[eE][-+]?\d\d?)?)")


def looks_like_number(cell: str) -> bool:
    """In any convention. `numerals` decides what the number is."""
    return _NUMBER_LIKE.fullmatch(unicodedata.normalize("NFKC", cell)) is not None


def spell(text: str) -> str:
    """One spelling for what is plainly the same: 1, +1 and 1.0, or the two codings of é."""
    if _WHOLE_NUMBER.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """A key shared by names that differ only in case, spacing, letter width or a final stop."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return spell(plain.removesuffix(".") or plain)


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The name itself, or else the only one that is another spelling of it."""
    names = list(names)
    if wanted in names:
        return wanted
    alike = [name for name in names if fold(name) == fold(wanted)]
    return alike[0] if len(alike) == 1 else None


def rewrite(cells: pd.Series, change: Callable[[str], str | None]) -> pd.Series:
    """Apply a function once to each distinct cell. None makes the cell missing."""
    codes, distinct = pd.factorize(cells)
    changed = pd.array([change(cell) for cell in distinct.tolist()], dtype="str")
    return pd.Series(changed.take(codes, allow_fill=True), index=cells.index, name=cells.name)


def spread_sample(cells: pd.Series, size: int = 1000) -> pd.Series:
    """About `size` cells, from all through the column."""
    return cells.iloc[:: max(1, len(cells) // size)]


def quoted(names: Iterable[str], most: int = 8) -> str:
    """A short list for a message."""
    names = list(names)
    shown = ", ".join(repr(name if len(name) <= 40 else f"{name[:39]}…") for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
