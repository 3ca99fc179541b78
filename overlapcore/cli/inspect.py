"""``overlapcore inspect``: is the trouble overlap, imbalance, or both?"""

import json
from pathlib import Path
from typing import Any

import click
import pandas as pd

from overlapcore.cli.output import (
    as_screen,
    check_outputs,
    check_report,
    closing_notices,
    then_writing,
)
from overlapcore.diagnosis.compute import diagnose
from overlapcore.io.loading import load_dataset
from overlapcore.io.numerals import mark_to_write
from overlapcore.io.writing import to_csv
from overlapcore.lazy import deferred
from overlapcore.models.width import Width
from overlapcore.notices import as_flag, worded
from overlapcore.reports.diagnosis_layout import diagnosis_layout

_html_report = deferred("overlapcore.reports.report:html_report")


def run(
    data: str,
    nu: float,
    width: Width,
    exact: bool,
    details: bool,
    as_json: bool,
    out: Path | None,
    suspects: Path | None,
    report: Path | None,
    report_rows: bool,
    **read_options: Any,
) -> None:
    check_report(report, report_rows)
    dataset = load_dataset(data, **read_options)
    closing_notices(details).extend(dataset.notices)
    check_outputs([out, suspects, report], dataset.source)
    diagnosis = diagnose(dataset, nu=nu, width=width, exact=exact)

    def as_csv(rows: pd.DataFrame) -> bytes:
        return to_csv(rows, mark_to_write(dataset.original, dataset.source.options.decimal))

    files = {
        out: lambda: as_csv(diagnosis.annotated_rows()),
        suspects: lambda: as_csv(diagnosis.suspect_rows()),
        report: lambda: _html_report(diagnosis, rows=report_rows).encode(),
    }
    with then_writing(files):
        if as_json:
            notes = [worded(each, as_flag) for each in (*dataset.notices, *diagnosis.notes)]
            click.echo(json.dumps(diagnosis.to_dict() | {"notes": notes}, indent=2))
        else:
            click.echo(as_screen(diagnosis_layout(diagnosis, for_shell=True), details))
