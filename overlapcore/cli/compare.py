"""``overlapcore compare``: cross-validate methods on the same folds, and say who won."""

import sys
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from overlapcore.cli.options import OUTPUT, check_outputs, print_notices, reading_options
from overlapcore.cli.spec_options import INPUT, fitting_options, setting, spec_from_options
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.evidence import describe_folds, level_name
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import binary_only, make_plan
from overlapcore.experiments.ranking import find_baseline, rank, ranking_table, verdict
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import load_source
from overlapcore.io.writing import to_csv, write_file


@click.command("compare")
@click.argument("data", required=False)
@reading_options
@setting("--methods", f"Any of {', '.join(METHODS)}.")
@setting("--learners", f"Any of {', '.join(LEARNERS)}.")
@setting("--ratios", "Majority rows per minority row. Without it, the data as it is.")
@setting("--kept", "Shares of the minority to keep, such as 0.2,0.4, in place of ratios.")
@setting("--thin-training-only", "Thin the training folds, and test on untouched rows.")
@setting("--folds", "Folds. They keep copies and groups together, and follow --time.")
@setting("--plain-folds", "Ignore copies, groups and time, as the papers do. Rows may then leak.")
@setting("--repeats", "Times to thin and cut the folds afresh.")
@setting("--calibrate", "Calibrate every method, and add the Brier score.")
@fitting_options
@click.option(
    "--spec",
    "spec_file",
    type=INPUT,
    help="Rerun a saved spec. DATA and other options, if given, replace its own.",
)
@click.option(
    "--metric",
    type=click.Choice(list(METRICS)),
    help="What to rank by. [default: macro_f1; cost with --cost; recall with --budget]",
)
@click.option(
    "--against",
    metavar="METHOD",
    help="Test the others against this one, by name or label. [default: each one's plain learner]",
)
@click.option("--out", type=OUTPUT, help="Write every score to this CSV file.")
@click.option("--predictions", type=OUTPUT, help="Write the out-of-fold predictions as CSV.")
@click.option("--save-spec", type=OUTPUT, help="Write the spec as JSON.")
@click.option("--workers", type=click.IntRange(min=1), help="Processes. [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
def command(
    data: str | None,
    spec_file: Path | None,
    metric: str | None,
    against: str | None,
    out: Path | None,
    predictions: Path | None,
    save_spec: Path | None,
    workers: int | None,
    scheduler: str | None,
    download: bool,
    **settings: Any,
) -> int:
    """Cross-validate methods on the same folds of DATA, a catalogue name or a file."""
    spec = spec_from_options(data, spec_file, settings)
    spec = measuring(spec, metric)
    check_outputs([out, predictions, save_spec], spec.source)
    check_outputs([out, predictions], spec.source, spec_file)  # a spec may replace itself
    dataset = load_source(spec.source, download=download)
    print_notices(dataset.notices)
    spec = _two_classes_if_needed(spec, dataset)
    find_baseline(spec.contenders, against)  # A wrong name should fail before the run.
    planned = make_plan(spec, spec.contenders, dataset).notes
    print_notices(planned)

    results = run_with_progress(spec, dataset, workers, scheduler)
    if out:
        write_file(out, to_csv(results.scores))
    if predictions:
        write_file(predictions, to_csv(results.predictions()))
    if save_spec:
        write_file(save_spec, spec.to_json().encode())
    print_notices(tuple(note for note in results.notes if note not in planned))
    _report(results, spec.main_metric, against)
    if results.scores["value"].isna().all():
        raise InputError(f"Every method failed. {results.fits['error'].iloc[0]}")
    return 0


def measuring(spec: ExperimentSpec, metric: str | None) -> ExperimentSpec:
    """The spec, ranking by this metric if one is given, and calibrating if its metric needs it."""
    spec = spec.replace(metric=metric or spec.metric)
    if METRICS[spec.main_metric].calibrated and not spec.calibrates:
        spec = spec.replace(calibrate=True)
    if remedy := spec.why_unmeasured(spec.main_metric):
        raise InputError(remedy)
    return spec


def _two_classes_if_needed(spec: ExperimentSpec, dataset: Dataset) -> ExperimentSpec:
    refused = binary_only((METHODS[key] for key in spec.methods), dataset)
    if not refused or spec.against_rest is not None:
        return spec
    problem = f"{refused[0]} takes two classes, and the data has {len(dataset.classes)}."
    if spec.source.options.positive is not None:
        return spec.replace(against_rest=dataset.positive)
    if not sys.stdin.isatty():
        raise InputError(
            f"{problem} Say which stands against the rest with --positive: "
            f"{', '.join(dataset.classes)}."
        )
    question, classes = f"{problem} Which stands against the rest?", click.Choice(dataset.classes)
    return spec.replace(against_rest=click.prompt(question, type=classes, err=True))


def run_with_progress(
    spec: ExperimentSpec, dataset: Dataset, workers: int | None = None, scheduler: str | None = None
) -> Results:
    with (
        open_executor(workers, scheduler) as executor,
        tqdm(unit="task", disable=None, leave=False) as bar,
    ):

        def advance(results: Results) -> None:
            if results.done:
                bar.update()
            else:
                bar.reset(results.total)

        return run_experiment(spec, dataset, executor, on_progress=advance)


def _report(results: Results, metric: str, against: str | None) -> None:
    notes = results.fit_notes.groupby(["method", "learner", "note"])["folds"].sum()
    print_notices(
        tuple(
            f"{results.label_of(method, learner)}, in {folds} fold{'s' * (folds > 1)}: {note}"
            for (method, learner, note), folds in notes.items()
        )
    )
    click.echo(results.protocol)
    for level in results.levels:
        table = ranking_table(rank(results, metric, level, against))
        at, folds = level_name(results, level), describe_folds(results, level)
        click.echo(f"\n{METRICS[metric].label} at {at}, {folds}")
        click.echo(table.to_string(index=False, na_rep="", float_format="{:.3f}".format))
        click.echo(verdict(results, metric, level, against))
