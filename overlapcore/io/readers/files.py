"""Reads a file's bytes: finds the format and the encoding, and calls that format's reader."""

import codecs
import io
from collections.abc import Collection
from pathlib import Path, PurePath

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.limits import check_bytes
from overlapcore.io.readers import parquet, workbook
from overlapcore.io.readers.attributes import declares_attributes, read_attributes
from overlapcore.io.readers.csv_cells import lines_of
from overlapcore.io.readers.delimited import read_delimited
from overlapcore.io.readers.libsvm import is_libsvm, is_row_of_zeros, read_libsvm
from overlapcore.io.table import Table
from overlapcore.lazy import deferred
from overlapcore.notices import Notice, Option, private_path

_PICKLE = "a pickle, which is never loaded, because loading one can run code. Save it as CSV"
_PACKED = "compressed. Unpack it first"
_JSON = "JSON, not a table. Save it as CSV"
_REFUSED_STARTS = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): _PICKLE,
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!"): _PACKED,
    (b"\xd0\xcf\x11\xe0",): "an old .xls workbook, or has a password. Save it as .xlsx or CSV",
    (b"%PDF",): "a PDF document, not a table",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "a web page or XML, not a table",
}
_REFUSED_SUFFIXES = {
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), _PICKLE),
    **dict.fromkeys((".json", ".jsonl"), _JSON),
}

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


def read_path(path: Path, options: ReadOptions, expected: Collection[str] = ()) -> Table:
    """Read a file on disk, as `read_table` does."""
    try:
        check_bytes(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(private_path(path), f" cannot be read: {error.strerror}.") from error
    return read_table(content, path.name, options, expected)


def read_table(
    content: bytes, name: str, options: ReadOptions, expected: Collection[str] = ()
) -> Table:
    """Read a file's bytes. The content says what the format is; `name` is only a hint.

    For a file to predict, `expected` has the training table's column names. They find the header,
    and every row below it is data: none is taken for units or a total.
    """
    check_bytes(len(content))
    if not content:
        raise InputError("The file is empty.")
    suffix = PurePath(name).suffix.lower()
    refusal = _REFUSED_SUFFIXES.get(suffix) or next(
        (reason for starts, reason in _REFUSED_STARTS.items() if content.startswith(starts)), None
    )
    if refusal:
        raise InputError(f"The file is {refusal}.")
    if content.startswith(workbook.SIGNATURE):
        return workbook.read_workbook(content, options, expected)
    if parquet.is_parquet(content):
        return parquet.read_parquet(content)
    encoding, notices = choose_encoding(content, options.encoding)
    return _read_text(_decoded(content, encoding), suffix, options, expected).with_notices(*notices)


def _read_text(text: str, suffix: str, options: ReadOptions, expected: Collection[str]) -> Table:
    statements = []
    for line in lines_of(text):
        if line.strip() and not line.lstrip().startswith(("%", "#")):
            statements.append(line)
        if len(statements) >= 3 and not is_row_of_zeros(statements[-1]):
            break
    if statements and declares_attributes(statements[0]):
        return read_attributes(text, suffix)
    if options.delimiter is None and is_libsvm(statements):
        return read_libsvm(text.encode())
    return read_delimited(text, options, expected)


def choose_encoding(content: bytes, named: str | None) -> tuple[str, tuple[str, ...]]:
    """The encoding, and a notice if it is not a UTF."""
    encoding = (
        named
        or deferred("chardet:detect")(
            content, include_encodings=_CANDIDATES, max_bytes=len(content), compat_names=False
        )["encoding"]
    )
    if encoding is None:
        raise InputError(
            "The file is not a table in a known format. If it is text, set its encoding",
            Option("encoding"),
            ".",
        )
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no text encoding {encoding!r}.") from error
    encoding = codecs.lookup(encoding).name
    if encoding.startswith(("utf", "ascii")):
        return encoding, ()
    shown = "Windows-1252 (cp1252)" if encoding == "cp1252" else encoding.upper()
    advice = Notice(
        " That is a guess: if names look garbled, set the encoding", Option("encoding"), "."
    )
    return encoding, (Notice(f"The text was read as {shown}.", "" if named else advice),)


def _decoded(content: bytes, encoding: str) -> str:
    """Every line ends in a line feed. Files that were joined keep no byte-order marks."""
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeError as error:
        raise InputError(
            f"The file is not {encoding} text throughout. Set its encoding",
            Option("encoding"),
            ", or save it as UTF-8.",
        ) from error
    text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return text if text.endswith("\n") else f"{text}\n"
