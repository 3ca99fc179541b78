"""``overlapcore inspect``: is the trouble overlap, imbalance, or both?"""

import json
from pathlib import Path
from typing import Any

import click
import pandas as pd

from overlapcore.cli.options import (
    OUTPUT,
    SectionedCommand,
    check_outputs,
    check_report,
    print_notices,
    reading_options,
    report_options,
    then_writing,
)
from overlapcore.diagnosis.compute import diagnose
from overlapcore.io.loading import load_dataset
from overlapcore.io.numerals import mark_to_write
from overlapcore.io.writing import to_csv
from overlapcore.models.svdd import DEFAULT_NU
from overlapcore.models.width import AUTO, Width
from overlapcore.notices import as_flag, worded
from overlapcore.reports import html_report
from overlapcore.reports.diagnosis_layout import diagnosis_text


def _number_or_auto(text: str) -> Width:
    """The estimator checks the number's range."""
    try:
        return AUTO if text == AUTO else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a number nor 'auto'.") from None


@click.command(cls=SectionedCommand)
@report_options
@click.argument("data")
@reading_options
@click.option(
    "--nu",
    type=click.FloatRange(0, 1, min_open=True),
    default=DEFAULT_NU,
    help="The largest share of a class that may lie outside its boundary.",
)
@click.option(
    "--width",
    type=_number_or_auto,
    metavar="WIDTH",
    default=AUTO,
    help="The kernel's width, relative to each class's spread; auto suggests one for each class.",
)
@click.option(
    "--exact",
    is_flag=True,
    help="On a large table, fit exact SVDDs and find every row's neighbours. Slow.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
@click.option(
    "--out",
    type=OUTPUT,
    help="Write the rows as CSV, with their region, scores and row type added.",
)
@click.option(
    "--suspects",
    type=OUTPUT,
    help="Write the rows that most look mislabelled as CSV, with their row numbers.",
)
def command(
    data: str,
    nu: float,
    width: Width,
    exact: bool,
    as_json: bool,
    out: Path | None,
    suspects: Path | None,
    report: Path | None,
    report_rows: bool,
    **reading: Any,
) -> None:
    """Diagnose DATA: is its trouble overlap, imbalance, or both?

    DATA is a catalogue name or a file.
    """
    check_report(report, report_rows)
    dataset = load_dataset(data, **reading)
    print_notices(dataset.notices)
    check_outputs([out, suspects, report], dataset.source)
    diagnosis = diagnose(dataset, nu=nu, width=width, exact=exact)

    def as_csv(rows: pd.DataFrame) -> bytes:
        return to_csv(rows, mark_to_write(dataset.original, dataset.source.options.decimal))

    files = {
        out: lambda: as_csv(diagnosis.annotated_rows()),
        suspects: lambda: as_csv(diagnosis.suspect_rows()),
        report: lambda: html_report(diagnosis, rows=report_rows).encode(),
    }
    with then_writing(files):
        if as_json:
            notes = [worded(each, as_flag) for each in (*dataset.notices, *diagnosis.notes)]
            click.echo(json.dumps(diagnosis.to_dict() | {"notes": notes}, indent=2))
        else:
            click.echo(diagnosis_text(diagnosis, for_shell=True))
