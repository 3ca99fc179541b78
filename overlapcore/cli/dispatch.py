"""From a parsed command to the module that runs it, and from a failure to one line."""

import os
import signal
import sys
from importlib import import_module
from itertools import chain
from typing import Any

import click


class Command(click.Command):
    """Calls ``run`` in the module of its name. Its help lists the options under headings."""

    def __init__(
        self, name: str, help: str, sections: dict[str, list[Any]], epilog: str | None = None
    ) -> None:
        super().__init__(name, params=[*chain(*sections.values())], help=help, epilog=epilog)
        self.sections = sections

    def invoke(self, ctx: click.Context) -> Any:
        # A library that is loading may swallow Ctrl-C, or report it as its own error.
        previous = signal.signal(signal.SIGINT, lambda *_: os._exit(interrupted()))
        try:
            module = import_module(f"{__package__}.{self.name}")
        finally:
            signal.signal(signal.SIGINT, previous)
        return ctx.invoke(module.run, **ctx.params)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, own in self.sections.items():
            rows = (each.get_help_record(ctx) for each in own if isinstance(each, click.Option))
            with formatter.section(title):
                formatter.write_dl(list(filter(None, rows)))


def fail(message: str, status: int) -> int:
    print("overlapcore:", " ".join(message.split()), file=sys.stderr)
    return status


def interrupted() -> int:
    return fail("interrupted", 130)
