"""``overlapcore inspect``: is the trouble overlap, imbalance, or both?"""

import json
from pathlib import Path

import click

from overlapcore.cli.options import (
    OUTPUT,
    SectionedCommand,
    check_outputs,
    data_options,
    number_or_auto,
)
from overlapcore.cli.report_options import ReportFile, report_options
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.compute import diagnose
from overlapcore.io.numerals import mark_to_write
from overlapcore.io.writing import to_csv, write_file
from overlapcore.models.svdd import DEFAULT_NU
from overlapcore.models.width import AUTO, Width


@click.command(cls=SectionedCommand)
@report_options
@data_options
@click.option(
    "--nu",
    type=click.FloatRange(0, 1, min_open=True),
    default=DEFAULT_NU,
    help="The largest share of a class that may lie outside its boundary.",
)
@click.option(
    "--width",
    type=number_or_auto,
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
    dataset: Dataset,
    nu: float,
    width: Width,
    exact: bool,
    as_json: bool,
    out: Path | None,
    suspects: Path | None,
    report: ReportFile,
) -> None:
    """Diagnose DATA: is its trouble overlap, imbalance, or both?

    DATA is a catalogue name or a file.
    """
    check_outputs([out, suspects, report.path], dataset.source)
    diagnosis = diagnose(dataset, nu=nu, width=width, exact=exact)
    for path, rows in ((out, diagnosis.annotated_rows), (suspects, diagnosis.suspect_rows)):
        if path is not None:
            decimal = mark_to_write(dataset.original, dataset.source.options.decimal)
            write_file(path, to_csv(rows(), decimal))
    report.write(diagnosis)
    click.echo(json.dumps(diagnosis.to_dict(), indent=2) if as_json else diagnosis.report())
