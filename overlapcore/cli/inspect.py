"""``overlapcore inspect``: is the trouble overlap, imbalance, or both?"""

import json
import math
import textwrap
from pathlib import Path
from typing import Any

import click
import pandas as pd

from overlapcore.cli.options import OUTPUT, check_outputs, data_options
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.compute import Diagnosis, annotated_rows, diagnose
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.io.writing import to_csv
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH

_FEATURES_SHOWN = 5
_HEADINGS = {
    "overlap_share": "in overlap",
    "fisher_ratio": "Fisher ratio",
    "n1": "N1",
    "n3": "N3",
    "kdn": "kDN",
}


@click.command()
@data_options
@click.option(
    "--nu",
    type=click.FloatRange(0, 1, min_open=True),
    default=DEFAULT_NU,
    help="The largest share of a class that may lie outside its boundary.",
)
@click.option(
    "--width",
    type=click.FloatRange(0, min_open=True),
    default=DEFAULT_WIDTH,
    help="The kernel's width, relative to each class's spread.",
)
@click.option(
    "--exact",
    is_flag=True,
    help="On a large table, fit exact SVDDs and find every row's neighbours. Slow.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a report.")
@click.option(
    "--out",
    type=OUTPUT,
    help="Write the rows as CSV, with their region, scores and row type added.",
)
def command(
    dataset: Dataset, nu: float, width: float, exact: bool, as_json: bool, out: Path | None
) -> None:
    """Diagnose DATA: is its trouble overlap, imbalance, or both?

    DATA is a catalogue name or a file.
    """
    check_outputs([out], dataset.source)
    detector = OverlapDetector(nu, width, solver="exact" if exact else "auto")
    diagnosis = diagnose(dataset, detector, every_row=exact)
    if out is not None:
        out.write_bytes(to_csv(annotated_rows(dataset, diagnosis)))
    if as_json:
        summary = _summary(dataset, diagnosis, detector)
        click.echo(json.dumps(_without_non_finite(summary), indent=2))
    else:
        click.echo("\n\n".join(filter(None, _report(dataset, diagnosis, detector))))


def _summary(dataset: Dataset, found: Diagnosis, detector: OverlapDetector) -> dict[str, Any]:
    return {
        "rows": len(dataset.X),
        "features": dataset.X.shape[1],
        "label": dataset.label,
        "positive": dataset.positive,
        "classes": dataset.counts,
        "missing_cells": _missing_cells(dataset),
        "ignored_columns": list(dataset.ignored),
        "trouble": found.trouble,
        "verdict": found.verdict,
        "imbalance_ratio": found.imbalance_ratio,
        "nu": detector.nu,
        "width": detector.width,
        "approximate": found.approximate,
        "overlap_share": found.overlap_share,
        "outside_share": found.outside_share,
        "held_out_coverage": found.coverage.overall,
        "by_class": found.classes.to_dict("index"),
        "feature_overlap": found.features.set_index("feature").overlap.to_dict(),
        "giveaway_features": list(found.giveaways),
        "duplicate_rows": found.duplicate_rows,
        "conflicting_rows": found.conflicting_rows,
        "notes": [*dataset.notices, *found.notes],
    }


def _without_non_finite(value: Any) -> Any:
    """JSON has no NaN or infinity; they become null."""
    if isinstance(value, dict):
        return {key: _without_non_finite(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _report(dataset: Dataset, found: Diagnosis, detector: OverlapDetector) -> list[str]:
    ignored = ", ".join(f"{name} ({reason})" for name, reason in dataset.ignored.items())
    most_shared = found.features.head(_FEATURES_SHOWN)
    shared = ", ".join(f"{row.feature} {row.overlap:.0%}" for row in most_shared.itertuples())
    return [
        _lines(
            f"{dataset.name}: {len(dataset.X):,} rows, {dataset.X.shape[1]:,} features, "
            f"{_missing_cells(dataset):,} missing cells. Label: {dataset.label}.",
            ignored and f"Ignored: {ignored}.",
        ),
        _lines(found.verdict),
        _lines(
            f"At nu {detector.nu:g} and width {detector.width:g}, {found.overlap_share:.1%} of "
            f"rows are in the SVDD overlap and {found.outside_share:.1%} are inside no boundary. "
            f"Held-out coverage, the share of unseen rows inside their own class's boundary, is "
            f"{_percent(found.coverage.overall)}."
        ),
        _table(
            found.classes, "rows", "overlap_share", "coverage", "fisher_ratio", "n1", "n3", "kdn"
        ),
        _table(found.classes, *ROW_TYPES),
        _lines(
            f"Features whose distributions overlap most: {shared}.",
            f"Duplicate rows: {found.duplicate_rows:,}. "
            f"Rows with a twin of another label: {found.conflicting_rows:,}.",
            *(
                f"{name} alone gives the label away. If it is not known before the label is, "
                "leave it out with --ignore."
                for name in found.giveaways
            ),
        ),
        _lines(*found.notes),
    ]


def _table(classes: pd.DataFrame, *columns: str) -> str:
    formats = {"rows": "{:,}".format, "fisher_ratio": "{:.3g}".format}
    cells = {name: classes[name].map(formats.get(name, _percent)) for name in columns}
    table = pd.DataFrame(cells).rename(columns=_HEADINGS).rename_axis(index=None, columns="class")
    with pd.option_context("display.unicode.east_asian_width", True):
        return table.to_string()


def _lines(*sentences: str) -> str:
    return "\n".join(
        textwrap.fill(sentence, 100, break_on_hyphens=False) for sentence in sentences if sentence
    )


def _percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{share:.1%}"


def _missing_cells(dataset: Dataset) -> int:
    return int(dataset.X.isna().to_numpy().sum())
