"""The one way in for a file, whether uploaded or on disk."""

from itertools import chain
from pathlib import Path, PurePath

from overlapcore.data.limits import check_bytes
from overlapcore.data.options import ReadOptions
from overlapcore.data.readers import parquet, workbook
from overlapcore.data.readers.attributes import declares_attributes, read_attributes
from overlapcore.data.readers.delimited import read_delimited
from overlapcore.data.readers.libsvm import is_libsvm, read_libsvm
from overlapcore.data.readers.text import choose_encoding, read_lines
from overlapcore.data.table import Table
from overlapcore.errors import InputError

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


def read_path(path: Path, options: ReadOptions) -> Table:
    """Read a file on disk."""
    try:
        check_bytes(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    return read_table(content, path.name, options)


def read_table(content: bytes, name: str, options: ReadOptions) -> Table:
    """Read a file's bytes. The content says what the format is; `name` is only a hint."""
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
        return workbook.read_workbook(content, options)
    if parquet.is_parquet(content):
        return parquet.read_parquet(content)
    encoding, notices = choose_encoding(content, options.encoding)
    return _read_text(content, encoding, suffix, options).with_notices(*notices)


def _read_text(content: bytes, encoding: str, suffix: str, options: ReadOptions) -> Table:
    lines = read_lines(content, encoding)
    head, statements = [], []
    for line in lines:
        head.append(line)
        if line.strip() and not line.lstrip().startswith(("%", "#")):
            statements.append(line)
        if len(statements) == 3:
            break
    lines = chain(head, lines)
    if statements and declares_attributes(statements[0]):
        return read_attributes(lines, suffix)
    if options.delimiter is None and is_libsvm(statements):
        return read_libsvm(lines)
    return read_delimited(lines, options)
