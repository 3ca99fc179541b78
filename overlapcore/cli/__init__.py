"""The ``overlapcore`` command. Each subcommand is the module of its name."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from overlapcore import __version__
from overlapcore.errors import OUT_OF_MEMORY, InputError
from overlapcore.notices import as_flag, worded

COMMANDS = ("app", "inspect", "compare", "tune", "predict", "reproduce")


class _Commands(click.Group):
    """Imports only the subcommand that runs, and so only the libraries that it needs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        with _exit_on_interrupt():
            return import_module(f"{__name__}.{cmd_name}").command


@click.group(cls=_Commands, context_settings={"show_default": True})
@click.version_option(__version__)
def overlapcore() -> None:
    """See and handle class overlap and class imbalance."""


def main(arguments: list[str] | None = None) -> int:
    """Run a command. Bad input, or running out of memory, ends in one line on standard error."""
    # Windows gives redirected output a code page that lacks ν, and many users' class names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return overlapcore.main(arguments, "overlapcore", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
        return 0
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except InputError as error:
        return _fail(worded(error.notice, as_flag), 1)
    except OSError as error:
        return _fail(str(error), 1)
    except MemoryError:
        return _fail(OUT_OF_MEMORY, 1)
    except click.Abort:
        return _interrupted()


@contextmanager
def _exit_on_interrupt() -> Iterator[None]:
    """For imports: a library that is loading may swallow Ctrl-C, or report it as its own error."""
    previous = signal.signal(signal.SIGINT, lambda *_: os._exit(_interrupted()))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _interrupted() -> int:
    return _fail("interrupted", 130)


def _fail(message: str, status: int) -> int:
    print("overlapcore:", " ".join(message.split()), file=sys.stderr)
    return status
