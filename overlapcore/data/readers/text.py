"""From bytes to lines."""

import codecs
import io
from collections.abc import Iterator

import chardet

from overlapcore.data.limits import MAX_ROWS, check_shape
from overlapcore.errors import InputError

# Guessing is weak on tables of numbers; a short list of candidates makes it much less so.
_CANDIDATES = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "cp1252",
)
_LONGEST_LINE = 2**22
_MOST_LINES = 5 * MAX_ROWS  # blank lines and cells of several lines are not rows


def choose_encoding(content: bytes, named: str | None) -> tuple[str, tuple[str, ...]]:
    """The encoding, and a notice if it is not a UTF."""
    encoding = (
        named
        or chardet.detect(
            content, include_encodings=_CANDIDATES, max_bytes=len(content), compat_names=False
        )["encoding"]
    )
    if encoding is None:
        raise InputError(
            "The file is not a table in a known format. If it is text, set its encoding "
            "(--encoding)."
        )
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no text encoding {encoding!r}.") from error
    encoding = codecs.lookup(encoding).name
    if encoding.startswith(("utf", "ascii")):
        return encoding, ()
    shown = "Windows-1252 (cp1252)" if encoding == "cp1252" else encoding.upper()
    advice = (
        "" if named else " That is a guess: if names look garbled, set the encoding (--encoding)."
    )
    return encoding, (f"The text was read as {shown}.{advice}",)


def read_lines(content: bytes, encoding: str) -> Iterator[str]:
    """Each line with its ending, which is always a line feed."""
    stream = io.TextIOWrapper(io.BytesIO(content), encoding)
    try:
        for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), start=1):
            if len(line) == _LONGEST_LINE:
                raise InputError(f"Line {number} is too long to be a row of a table.")
            if number > _MOST_LINES:
                check_shape(rows=number)
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(
            f"The file is not {encoding} text throughout. Set its encoding (--encoding), or save "
            "it as UTF-8."
        ) from error
