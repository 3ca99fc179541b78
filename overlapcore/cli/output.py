"""What the commands share: the screen, notices on standard error, and the files that they write."""

import os
import shutil
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click
from tqdm import tqdm

from overlapcore.data.dataset import Dataset
from overlapcore.data.source import Source
from overlapcore.diagnosis.giveaways import Giveaway
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE, External
from overlapcore.io.writing import check_writable, write_file
from overlapcore.notices import as_flag, without_details, worded
from overlapcore.reports.blocks import Form, Section
from overlapcore.reports.render_text import as_text, wrapped
from overlapcore.text import quoted

Files = Mapping[Path | None, bytes | Callable[[], bytes]]

_WIDEST = 100
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip")


def check_report(path: Path | None, rows: bool) -> None:
    if path is None and rows:
        raise InputError("--report-rows needs --report FILE.html.")
    # No suffix is fine: it may be /dev/stdout.
    if path is not None and path.suffix.lower() not in (".html", ".htm", ""):
        raise InputError(f"Cannot write {path}: a report is a web page. End it in .html.")


def as_screen(layout: Iterable[Section], details: bool) -> str:
    return as_text(layout, Form.DETAILS if details else Form.BRIEF, as_flag, _width(sys.stdout))


def print_notices(notices: Iterable[str], details: bool = True, prefix: str = "note") -> None:
    """On standard error, which leaves standard output to the result."""
    width = _width(sys.stderr)
    for notice in dict.fromkeys(notices if details else without_details(notices)):
        kind = "warning" if isinstance(notice, Giveaway) else prefix
        click.echo(wrapped(f"{kind}: {worded(notice, as_flag)}", width, "  "), err=True)


def closing_notices(details: bool, prefix: str = "note") -> list[str]:
    """Notices that are added to this list follow the command's answer, or precede its error.

    The list that was asked for first is printed last.
    """
    notices: list[str] = []
    click.get_current_context().call_on_close(lambda: print_notices(notices, details, prefix))
    return notices


def progress_bar(data: Dataset) -> tqdm:
    """It names the label, so that a wrong guess shows before a long run ends."""
    return tqdm(desc=f"Label {quoted([data.label])}", unit="fit", disable=None, leave=False)


def _width(stream: TextIO) -> int | None:
    """A pipe or a log gets whole lines, which can be searched."""
    return min(shutil.get_terminal_size().columns, _WIDEST) if stream.isatty() else None


def download_sets(names: Container[str]) -> None:
    """Fetch those that are missing. One that cannot be had does not stop the others."""
    for name, entry in CATALOGUE.items():
        if name in names and isinstance(entry, External) and not entry.available:
            try:
                entry.download()
            except InputError as error:
                click.echo(worded(error.notice, as_flag), err=True)


def check_outputs(outputs: list[Path | None], source: Source, other: Path | None = None) -> None:
    """Check before the run that the outputs can be written, without changing existing files.

    The source's file and `other` are inputs, and so must not be written.
    """
    data = Path(source.name) if source.kind == "file" else None
    taken = {_identity(path) for path in (data, other) if path}
    for path in filter(None, outputs):
        if _identity(path) in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Use another name.")
        taken.add(_identity(path))
        if path.suffix.lower() in _NOT_TEXT:
            raise InputError(f"Cannot write {path}: tables are written as CSV. Use another name.")
        check_writable(path)


@contextmanager
def then_writing(files: Files) -> Iterator[None]:
    """Print results in this block, and the files that have a path are written after it.

    A full disk then loses no results, and a closed pipe no files. Every file is tried, and the
    error names those that failed.
    """
    try:
        yield
    finally:
        failures = []
        for path, content in files.items():
            try:
                if path is not None:
                    write_file(path, content() if callable(content) else content)
            except InputError as error:
                failures += [error.notice, " "]
        if failures:
            raise InputError(*failures[:-1])


def _identity(path: Path) -> tuple[int, int] | str:
    """The same for every name of one file, hard links included."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
