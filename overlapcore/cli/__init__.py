"""The ``overlapcore`` command. `commands` declares each subcommand, and its module runs it."""

import atexit
import io
import os
import sys
import threading
from contextlib import suppress

import click

from overlapcore.cli.commands import overlapcore
from overlapcore.cli.dispatch import fail, interrupted
from overlapcore.errors import OUT_OF_MEMORY, InputError
from overlapcore.notices import as_flag, worded


def main(arguments: list[str] | None = None) -> int:
    """Run a command. Bad input, or running out of memory, ends in one line on standard error."""
    status = 0
    if arguments is None:
        # Registered first, it runs after the libraries have tidied up.
        atexit.register(lambda: _leave_running_threads(status))
    status = _run(arguments)
    return status


def _leave_running_threads(status: int) -> None:
    """A usual exit unloads BLAS, and a fit that is still running would then crash the process."""
    if status and threading.active_count() > 1:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        os._exit(status)


def _run(arguments: list[str] | None) -> int:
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
