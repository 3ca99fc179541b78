"""Tables written so that a spreadsheet shows users' text as text, and files written atomically."""

import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from overlapcore.errors import InputError

_FORMULA = r"'*[ \n]*[=+\-@\t\r]"
# None of these can name a function, a cell or a program, or do a sum.
_AMOUNT = r"[+-][0-9.,'’ \x{a0}\x{202f}%$€£¥]*(?:[0-9][eE][+-]?[0-9]+%?|[0-9] ?°?\pL+)?"
_PHONE_NUMBER = r"\+[0-9]+ [0-9(][0-9 ()./-]*"
_HARMLESS = rf"^ *(?:{_AMOUNT}|{_PHONE_NUMBER}|[+-]+) *$"
# A spreadsheet that expects another delimiter starts a new cell in the middle of ours.
_BREAK = r"[,;\t\n]"
_INNER_FORMULA = r"""'*"*(?:=|[+\-@][^,;\t\n]*?(?:\pL\(|\|))"""


def to_csv(table: pd.DataFrame, decimal: str = ".") -> bytes:
    """CSV without the index. A cell that would run as a formula gets a leading apostrophe.

    With a `decimal` comma, semicolons separate the cells, as spreadsheets then expect. Excel needs
    a byte-order mark to read anything but ASCII, so those files carry one.
    """
    safe = table.apply(_escape_formulas)
    safe.columns = pd.Index(_escape_formulas(pd.Series(table.columns.astype(str))))
    delimiter = ";" if decimal == "," else ","
    text = safe.to_csv(index=False, sep=delimiter, decimal=decimal, lineterminator="\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def without_apostrophes(cells: pa.Array) -> pa.Array:
    """Remove the apostrophes that `to_csv`, or another program, put before formula-like text."""
    cells = pc.replace_substring_regex(cells, f"^ *'({_FORMULA})", r"\1")
    return pc.replace_substring_regex(cells, f"({_BREAK})'({_INNER_FORMULA})", r"\1\2")


def _escape_formulas(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    cells = pa.array(column.astype("str"), pa.large_string())
    cells = pc.replace_substring_regex(cells, f"({_BREAK})({_INNER_FORMULA})", r"\1'\2")
    guarded = pc.replace_substring_regex(cells, f"^({_FORMULA})", r"'\1")
    cells = pc.if_else(pc.match_substring_regex(cells, _HARMLESS), cells, guarded)
    return cells.to_pandas().set_axis(column.index)


def write_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all: if anything fails, the old file is still there.

    The file keeps its permissions, and a symbolic link is followed. A stream, such as
    ``/dev/stdout``, cannot be replaced and is simply written to.
    """
    with _naming_failure(path):
        old = _existing(path)
        if old and (descriptor := _standard_stream(old)):
            # Opening it again would empty a file that the shell has redirected it to.
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif old and not stat.S_ISREG(old.st_mode):
            path.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content, old)


def check_writable(path: Path) -> None:
    """Raise now what `write_file` would raise after a long run. Nothing is changed."""
    with _naming_failure(path):
        old = _existing(path)
        if old is None or (stat.S_ISREG(old.st_mode) and not _standard_stream(old)):
            with _draft_beside(Path(os.path.realpath(path))) as draft:
                draft.touch(exist_ok=False)


@contextmanager
def _naming_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _existing(path: Path) -> os.stat_result | None:
    """The status of what is at the path, if there is anything and it may be written."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if _standard_stream(status):
        return status
    # A pipe from the shell, /dev/fd/63, has its reader. A named one may wait for one for ever.
    if stat.S_ISFIFO(status.st_mode) and path.parent.name != "fd":
        raise InputError(f"Cannot write {path}: it is a named pipe. Use a file, or /dev/stdout.")
    if not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only.")
    return status


def _standard_stream(status: os.stat_result) -> int | None:
    """The descriptor of standard output or standard error, if this file is one of them."""
    for descriptor in (1, 2):
        with suppress(OSError):  # closed
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    """An unused name in the target's own folder, whose access a file inherits on Windows.

    ``tempfile`` would make it private to its owner, and it would stay so after the rename.
    """
    draft = target.with_name(f".overlapcore-{secrets.token_hex(8)}")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _replace(target: Path, content: bytes, old: os.stat_result | None) -> None:
    mode = 0o600 if old else 0o666  # The old file may be private.
    with _draft_beside(target) as draft:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if old:
            if hasattr(os, "chown"):
                with suppress(OSError):  # only root may give a file away
                    os.chown(draft, -1, old.st_gid)
                    os.chown(draft, old.st_uid, -1)
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(target)
