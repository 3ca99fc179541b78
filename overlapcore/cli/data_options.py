"""The DATA argument and the options for reading it, shared by the commands."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from overlapcore.data.loading import load_dataset
from overlapcore.data.options import ReadOptions

Command = Callable[..., Any]

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def _delimiter(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    return None if text is None else _DELIMITER_NAMES.get(text, text)


_OPTIONS = (
    click.option("--label", metavar="COLUMN", help="The column that holds the class."),
    click.option(
        "--positive", metavar="CLASS", help="The class of interest. [default: the rarest]"
    ),
    click.option(
        "--numeric",
        metavar="COLUMN",
        multiple=True,
        help="Read this column as numbers. May be repeated.",
    ),
    click.option(
        "--category",
        metavar="COLUMN",
        multiple=True,
        help="Read this column as categories. May be repeated.",
    ),
    click.option(
        "--ignore", metavar="COLUMN", multiple=True, help="Do not use this column. May be repeated."
    ),
    click.option(
        "--merge",
        metavar="CLASS NAME",
        nargs=2,
        multiple=True,
        help="Rename a class; classes of one name become one. May be repeated.",
    ),
    click.option(
        "--leave-out",
        metavar="CLASS",
        multiple=True,
        help="Do not use this class's rows. May be repeated.",
    ),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
    click.option(
        "--encoding", metavar="NAME", help="The text's encoding, such as gb18030 or cp1252."
    ),
    click.option(
        "--delimiter",
        metavar="CHARACTER",
        callback=_delimiter,
        help="What separates cells: a character, 'tab' or 'space'.",
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option(
        "--header",
        metavar="LINE",
        type=click.IntRange(min=0),
        help="The line that holds the column names, from 1; 0 if there is none.",
    ),
    click.option("--download", is_flag=True, help="Download a catalogue set that is not bundled."),
)


def data_options(command: Command) -> Command:
    """Give a command DATA and the reading options. It receives the loaded `dataset` instead.

    What the reader has to say, such as a guessed encoding, goes to standard error.
    """

    @wraps(command)
    def with_dataset(data: str, download: bool, **arguments: Any) -> Any:
        options = {field.name: arguments.pop(field.name) for field in fields(ReadOptions)}
        dataset = load_dataset(data, download=download, **options)
        print_notices(dataset.notices)
        return command(dataset=dataset, **arguments)

    decorated: Command = with_dataset
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return click.argument("data")(decorated)


def print_notices(notices: tuple[str, ...]) -> None:
    """One line each on standard error, so that standard output holds only the result."""
    for notice in notices:
        click.echo(f"note: {notice}", err=True)
