"""``--report`` and ``--report-rows``, which `inspect` and `compare` share."""

from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from overlapcore.cli.options import OUTPUT, Command
from overlapcore.errors import InputError
from overlapcore.reports import html_report


@dataclass(frozen=True)
class ReportFile:
    path: Path | None
    rows: bool

    def content(self, result: Any, **view: Any) -> bytes:
        """The arguments are `html_report`'s."""
        return html_report(result, rows=self.rows, **view).encode()


def report_options(command: Command) -> Command:
    """Give a command the two options. It receives them as `report`, a `ReportFile`."""

    @click.option(
        "--report",
        type=OUTPUT,
        metavar="FILE.html",
        help="Write one web page for a colleague. It holds no rows of the table.",
    )
    @click.option("--report-rows", is_flag=True, help="Let the report show rows and cells.")
    @wraps(command)
    def with_report(report: Path | None, report_rows: bool, **arguments: Any) -> Any:
        if report is None and report_rows:
            raise InputError("--report-rows needs --report FILE.html.")
        # No suffix is fine: it may be /dev/stdout.
        if report is not None and report.suffix.lower() not in (".html", ".htm", ""):
            raise InputError(f"Cannot write {report}: a report is a web page. End it in .html.")
        return command(report=ReportFile(report, report_rows), **arguments)

    return with_report
