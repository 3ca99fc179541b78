"""The ``overlapcore`` command. Each subcommand is the module of its name."""

import sys
from importlib import import_module

import click

from overlapcore.errors import OUT_OF_MEMORY, InputError
from overlapcore.notices import as_flag, worded

COMMANDS = ("app", "inspect", "compare", "predict", "reproduce")


class _Commands(click.Group):
    """Imports only the subcommand that runs, and so only the libraries that it needs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"show_default": True})
@click.version_option(package_name="overlapcore")
def overlapcore() -> None:
    """See and handle class overlap and class imbalance."""


def main(arguments: list[str] | None = None) -> int:
    """Run a command. Bad input, or running out of memory, ends in one line on standard error."""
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
        return _fail("interrupted", 130)


def _fail(message: str, status: int) -> int:
    print("overlapcore:", " ".join(message.split()), file=sys.stderr)
    return status
