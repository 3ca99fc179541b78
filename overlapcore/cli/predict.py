"""``overlapcore predict``: fit on one table, and predict the rows of another."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from overlapcore.cli.options import (
    FORMAT_OPTIONS,
    OUTPUT,
    Command,
    check_outputs,
    data_options,
    number_or_auto,
    print_notices,
)
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.prediction import predict
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import read_new_rows
from overlapcore.io.readers.files import read_path
from overlapcore.io.writing import to_csv, write_file
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH


def _new_file_options(command: Command) -> Command:
    for name, settings in reversed(FORMAT_OPTIONS.items()):
        settings = settings | {"help": f"As --{name}, for NEW."}
        command = click.option(f"--new-{name}", **settings)(command)
    return command


@click.command("predict")
@data_options
@click.argument("new", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_new_file_options
@click.option("--method", type=click.Choice(list(METHODS)), default="plain", help="What to fit.")
@click.option(
    "--learner",
    type=click.Choice(list(LEARNERS)),
    default="svm",
    help="For a method that has no learner of its own.",
)
@click.option("--nu", default=DEFAULT_NU, help="The SVDDs' ν.")
@click.option(
    "--width",
    type=number_or_auto,
    metavar="WIDTH",
    default=DEFAULT_WIDTH,
    help="The SVDDs' kernel width, or auto.",
)
@click.option("--exact", is_flag=True, help="Never approximate an SVDD or SCE-SVM.")
@click.option("--sample", type=int, metavar="ROWS", help="Fit on a stratified sample.")
@click.option("--seed", default=0, help="Fixes every random choice.")
@click.option("--out", type=OUTPUT, help="Write the CSV here, and not to standard output.")
def command(
    dataset: Dataset, new: Path, method: str, learner: str, out: Path | None, **settings: Any
) -> None:
    """Fit a method on all of DATA, and predict the rows of the file NEW.

    NEW has DATA's columns in any order, with or without the label. The output is NEW's rows, each
    with its prediction, score and region.
    """
    source = dataset.source
    options = ReadOptions(**{name: settings.pop(f"new_{name}") for name in FORMAT_OPTIONS})
    against_rest = (
        dataset.positive if METHODS[method].binary_only and source.options.positive else None
    )
    spec = ExperimentSpec(
        source=source, methods=[method], learners=[learner], against_rest=against_rest, **settings
    )
    check_outputs([out], source, new)
    try:
        rows = read_new_rows(dataset, partial(read_path, new), options)
    except InputError as error:
        raise InputError(_about(new, str(error))) from error
    print_notices(tuple(_about(new, notice) for notice in rows.notices))
    predictions = predict(spec, dataset, rows)
    print_notices(predictions.notes)
    content = to_csv(predictions.rows, rows.decimal)
    if out:
        write_file(out, content)
    else:
        click.echo(content, nl=False)


def _about(new: Path, message: str) -> str:
    """The reader's message, naming NEW and the options that apply to it."""
    for name in FORMAT_OPTIONS:
        message = message.replace(f"(--{name})", f"(--new-{name})")
    return f"{new.name}: {message}"
