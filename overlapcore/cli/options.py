"""What the commands share: the options for reading DATA, notices, and output files."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import reduce
from pathlib import Path
from typing import Any

import click

from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE, External
from overlapcore.io.writing import check_writable, write_file
from overlapcore.notices import as_flag, worded

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
Files = Mapping[Path | None, bytes | Callable[[], bytes]]

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}

OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip")


_SECTIONS = {
    "Files to write": "out suspects predictions tables report report_rows save_spec checkpoints",
    "Reading the data": " ".join(f.name for f in fields(ReadOptions)) + " own_options download",
    "Reading the file to predict": "new_sheet new_encoding new_delimiter new_decimal new_header",
    "Tuning and the models' settings": "tune_metric weighted nu width exact C gamma tune_svm",
    "The papers' protocol": "kept plain_folds one_against_all voting",
    "Workers and clusters": "workers scheduler",
}


class SectionedCommand(click.Command):
    """Its help lists the everyday options first, and the others under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        title_of = {name: title for title, names in _SECTIONS.items() for name in names.split()}
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        for title in ("Options", *_SECTIONS):
            own = (each for each in options if title_of.get(each.name or "", "Options") == title)
            if rows := [row for each in own if (row := each.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _delimiter(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    return None if text is None else _DELIMITER_NAMES.get(text, text)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator. The help lists them in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _repeatable(name: str, metavar: str, purpose: str, nargs: int = 1) -> Decorator:
    return click.option(
        name, metavar=metavar, nargs=nargs, multiple=True, help=f"{purpose} May be repeated."
    )


FORMAT_OPTIONS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "The workbook's sheet."},
    "encoding": {"metavar": "NAME", "help": "The text's encoding, such as gb18030 or cp1252."},
    "delimiter": {
        "metavar": "CHARACTER",
        "callback": _delimiter,
        "help": "What separates cells: a character, 'tab' or 'space'.",
    },
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "header": {
        "metavar": "LINE",
        "type": click.IntRange(min=0),
        "help": "The line that holds the column names, from 1; 0 if there is none.",
    },
}
"""How a file is laid out, as opposed to what its columns mean."""

reading_options = together(
    click.option("--label", metavar="COLUMN", help="The column that holds the class."),
    click.option(
        "--positive", metavar="CLASS", help="The class of interest; by default the rarest."
    ),
    _repeatable("--numeric", "COLUMN", "Read this column as numbers."),
    _repeatable("--category", "COLUMN", "Read this column as categories."),
    _repeatable("--ignore", "COLUMN", "Do not use this column."),
    click.option("--group", metavar="COLUMN", help="Rows with one value here share a fold."),
    click.option("--time", metavar="COLUMN", help="Train on earlier rows, and test on later ones."),
    _repeatable("--merge", "CLASS NAME", "Rename a class; classes of one name become one.", 2),
    _repeatable("--leave-out", "CLASS", "Do not use this class's rows."),
    *(click.option(f"--{name}", **settings) for name, settings in FORMAT_OPTIONS.items()),
    click.option("--download", is_flag=True, help="Download a catalogue set that is not bundled."),
)
"""An option for each field of `ReadOptions`, and ``--download``."""

report_options = together(
    click.option(
        "--report",
        type=OUTPUT,
        metavar="FILE.html",
        help="Write one web page for a colleague. It holds no rows of the table.",
    ),
    click.option("--report-rows", is_flag=True, help="Let the report show rows and cells."),
)
worker_options = together(
    click.option("--workers", type=click.IntRange(min=1), help="Processes. [default: one a core]"),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run on the Dask scheduler at this address."
    ),
)


def check_report(path: Path | None, rows: bool) -> None:
    if path is None and rows:
        raise InputError("--report-rows needs --report FILE.html.")
    # No suffix is fine: it may be /dev/stdout.
    if path is not None and path.suffix.lower() not in (".html", ".htm", ""):
        raise InputError(f"Cannot write {path}: a report is a web page. End it in .html.")


def print_notices(notices: Iterable[str]) -> None:
    """One line each on standard error, so that standard output holds only the result."""
    for notice in notices:
        click.echo(f"note: {worded(notice, as_flag)}", err=True)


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
