"""The ``overlapcore`` command. `commands` declares each subcommand, and its module runs it."""

import io
import sys

import click

from overlapcore.cli.commands import overlapcore
from overlapcore.cli.dispatch import fail, interrupted
from overlapcore.errors import OUT_OF_MEMORY, InputError
from overlapcore.notices import as_flag, worded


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
        return fail(error.format_message(), error.exit_code)
    except InputError as error:
        return fail(worded(error.notice, as_flag), 1)
    except OSError as error:
        return fail(str(error), 1)
    except MemoryError:
        return fail(OUT_OF_MEMORY, 1)
    except click.Abort:
        return interrupted()
