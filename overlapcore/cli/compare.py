"""``overlapcore compare``: cross-validate methods on the same folds, and say who won."""

import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from tqdm import tqdm

from overlapcore.cli.options import OUTPUT, check_outputs, print_notices, reading_options
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions, Source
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
from overlapcore.io.loading import find_source, load_source
from overlapcore.io.writing import to_csv, write_file


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _by_class(text: str) -> str | dict[str, str]:
    if "=" not in text:
        return text
    return {name: value for name, _, value in (item.rpartition("=") for item in _listed(text))}


def _setting(flag: str, help: str, name: str = "", **options: Any) -> Any:
    """An option for one of the spec's fields. The spec supplies its default, and checks it."""
    name = name or flag.removeprefix("--").replace("-", "_")
    default = ExperimentSpec.model_fields[name].default
    if isinstance(default, bool):
        return click.option(flag, name, is_flag=True, help=help)
    if isinstance(default, tuple):
        default, options = ",".join(default) or None, {"type": _listed, "metavar": "A,B"}
    return click.option(flag, name, default=default, help=help, **options)


@click.command("compare")
@click.argument("data", required=False)
@reading_options
@_setting("--methods", f"Any of {', '.join(METHODS)}.")
@_setting("--learners", f"Any of {', '.join(LEARNERS)}.")
@_setting("--ratios", "Majority rows per minority row. Without it, the data as it is.")
@_setting("--kept", "Shares of the minority to keep, such as 0.2,0.4, in place of ratios.")
@_setting("--thin-training-only", "Thin the training folds, and test on untouched rows.")
@_setting("--folds", "Folds. They keep copies and groups together, and follow --time.")
@_setting("--plain-folds", "Ignore copies, groups and time, as the papers do. Rows may then leak.")
@_setting("--repeats", "Times to thin and cut the folds afresh.")
@_setting("--seed", "Fixes every random choice.")
@_setting("--against-rest", "Set this class against all the others.", metavar="CLASS")
@_setting("--sample", "Use a stratified sample.", metavar="ROWS")
@_setting("--one-against-all", "Give each learner one model a class.")
@_setting("--weighted", "The schemes wrap a class-weighted learner.")
@_setting("--tune-metric", "What tuning maximises.", type=click.Choice(list(METRICS)))
@_setting("--nu", "The SVDDs' ν: one, or CLASS=0.1,CLASS=0.2.", type=str, metavar="NU")
@_setting(
    "--width", "The SVDDs' kernel width, or auto: one, or by class.", type=str, metavar="WIDTH"
)
@_setting("--exact", "Never approximate an SVDD or SCE-SVM.")
@_setting("--C", "Every SVM's C.")
@_setting("--gamma", "Every RBF SVM's γ: a number, or scale.")
@_setting("--voting", "SCE-SVM's: soft, hard, or paper (hard classes, soft scores).")
@_setting("--tune-svm", "Choose C and γ of SCE-SVM and rbf-svm on inner folds.")
@click.option(
    "--spec",
    "spec_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Rerun a saved spec. DATA and other options, if given, replace its own.",
)
@click.option(
    "--metric", type=click.Choice(list(METRICS)), default="macro_f1", help="What to rank by."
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
    metric: str,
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
    spec = _spec(data, spec_file, _given_options(settings))
    check_outputs([out, predictions, save_spec], spec.source)
    check_outputs([out, predictions], spec.source, spec_file)  # a spec may replace itself
    dataset = load_source(spec.source, download=download)
    print_notices(dataset.notices)
    spec = _two_classes_if_needed(spec, dataset)
    find_baseline(spec.contenders, against)  # A wrong name should fail before the run.
    planned = make_plan(spec, spec.contenders, dataset).notes
    print_notices(planned)

    results = _run(spec, dataset, workers, scheduler)
    if out:
        write_file(out, to_csv(results.scores))
    if predictions:
        write_file(predictions, to_csv(results.predictions()))
    if save_spec:
        write_file(save_spec, spec.to_json().encode())
    print_notices(tuple(note for note in results.notes if note not in planned))
    _report(results, metric, against)
    if results.scores["value"].isna().all():
        raise InputError(f"Every method failed. {results.fits['error'].iloc[0]}")
    return 0


def _given_options(settings: dict[str, Any]) -> dict[str, Any]:
    """The options given on the command line. Only these replace a saved spec's settings."""
    source_of = click.get_current_context().get_parameter_source
    return {
        name: _by_class(value) if name in ("nu", "width") else value
        for name, value in settings.items()
        if source_of(name) is ParameterSource.COMMANDLINE
    }


def _spec(data: str | None, spec_file: Path | None, typed: dict[str, Any]) -> ExperimentSpec:
    reading = {
        each.name: typed.pop(each.name) for each in fields(ReadOptions) if each.name in typed
    }
    if spec_file is None:
        if data is None:
            raise InputError("Give DATA, a catalogue name or a file, or else --spec FILE.")
        return ExperimentSpec(source=find_source(data, **reading), **typed)
    saved = ExperimentSpec.from_json(spec_file.read_bytes())
    source: Source = saved.source if data is None else find_source(data)
    source = replace(source, options=replace(saved.source.options, **reading))
    if "ratios" in typed or "kept" in typed:
        typed = {"ratios": (), "kept": ()} | typed
    if "positive" in reading and saved.against_rest is not None:
        typed = {"against_rest": reading["positive"]} | typed
    return saved.replace(source=source, **typed)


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


def _run(
    spec: ExperimentSpec, dataset: Dataset, workers: int | None, scheduler: str | None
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
