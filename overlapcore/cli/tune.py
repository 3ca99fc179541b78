"""``overlapcore tune``: one method's score over a grid of settings, and the setting to keep."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from tqdm import tqdm

from overlapcore.cli.options import (
    OUTPUT,
    Files,
    SectionedCommand,
    check_outputs,
    check_report,
    print_notices,
    reading_options,
    report_options,
    then_writing,
    worker_options,
)
from overlapcore.cli.spec_options import fitting_options, setting, spec_from
from overlapcore.errors import InputError
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.tuner import search, start_tuning
from overlapcore.io.loading import load_source
from overlapcore.io.writing import to_csv
from overlapcore.notices import as_flag
from overlapcore.reports import html_report
from overlapcore.reports.render_text import as_text
from overlapcore.reports.tuning_layout import tuning_json, tuning_layout

_LISTS = ("nu", "width", "C", "gamma")


@click.command("tune", cls=SectionedCommand, short_help="Find a method's best setting.")
@click.argument("data")
@reading_options
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    metavar="METHOD",
    help="Any that compare takes. [default: separating; plain with --learner]",
)
@click.option(
    "--learner",
    type=click.Choice(list(LEARNERS)),
    help="For a method that has no learner of its own. [default: svm]",
)
@click.option(
    "--grid",
    multiple=True,
    metavar="NAME=A,B",
    help="Values for any parameter, such as max_depth=2,4 or nu[CLASS]=0.1,0.2. May be repeated.",
)
@click.option(
    "--metric",
    type=click.Choice(list(METRICS)),
    help="What to choose by. [default: macro_f1; cost with --cost; recall with --budget]",
)
@click.option(
    "--ratio", type=float, help="Undersample to this many majority rows per minority row."
)
@click.option("--folds", "n_folds", default=5, help="They keep groups together, and follow --time.")
@setting("--plain-folds", "Ignore duplicates, groups and time, as the papers do. Rows may leak.")
@setting("--repeats", "Times to undersample and cut the folds afresh.")
@fitting_options
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--out", type=OUTPUT, help="Write every setting's score to this CSV file.")
@click.option("--save-spec", type=OUTPUT, help="Write the best setting as a spec, for predict.")
@report_options
@worker_options
def command(
    data: str,
    method: str | None,
    learner: str | None,
    grid: tuple[str, ...],
    metric: str | None,
    ratio: float | None,
    n_folds: int,
    as_json: bool,
    out: Path | None,
    save_spec: Path | None,
    report: Path | None,
    report_rows: bool,
    workers: int | None,
    scheduler: str | None,
    download: bool,
    **settings: Any,
) -> None:
    """Cross-validate a method on DATA at every setting of a grid, and score the best honestly.

    --nu, --width, --C and --gamma take lists, as in --nu 0.05,0.1. A single value holds that
    parameter still. With no list and no --grid, the method's usual grid is tried.
    """
    check_report(report, report_rows)
    lists = [n for n in _LISTS if "," in str(settings[n]) and "=" not in settings[n]]
    values = _grid([*(f"{name}={settings.pop(name)}" for name in lists), *grid])
    spec = spec_from([data], None, settings).replace(
        methods=[method or ("plain" if learner else "separating")],
        learners=[learner or "svm"],
        ratios=[] if ratio is None else [ratio],
        folds=n_folds,
    )
    assert isinstance(spec, ExperimentSpec)
    if learner and not spec.contenders[0].base_learner:
        raise InputError(f"{spec.contenders[0].label} has its own learner, and takes no other.")
    check_outputs([out, save_spec, report], spec.source)
    dataset = load_source(spec.source, download=download)
    print_notices(dataset.notices)
    tuning = start_tuning(spec, spec.contenders, dataset, metric=metric)
    origin = click.get_current_context().get_parameter_source
    held = [n for n in _LISTS if n not in lists and origin(n) is ParameterSource.COMMANDLINE]
    free = {name: each for name, each in tuning.usual_grid.items() if name not in held}
    if tuning.usual_grid and not (free or values):
        raise InputError(f"Nothing is left to tune. Give a list, as in --{held[0]} 0.1,0.5.")
    tuning = replace(tuning, usual_grid=free)
    print_notices(tuning.plan.notes)

    with (
        open_executor(workers, scheduler) as executor,
        tqdm(unit="fit", disable=None, leave=False) as bar,
    ):

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        tuning = search(tuning, values or None, executor, advance)
    files: Files = {
        out: lambda: to_csv(tuning.scores),
        save_spec: lambda: tuning.spec.to_json().encode(),
        report: lambda: html_report(tuning, rows=report_rows).encode(),
    }
    with then_writing(files):
        print_notices(note for note in tuning.notes if note not in tuning.plan.notes)
        if as_json:
            click.echo(tuning_json(tuning))
            return
        click.echo(as_text(tuning_layout(tuning, save_spec), name_option=as_flag, width=100))


def _grid(assignments: list[str]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for assignment in assignments:
        name, equals, values = assignment.rpartition("=")
        if not equals:
            raise InputError(f"--grid takes a name and values, as in C=1,10, not {assignment!r}.")
        grid.setdefault(name, []).extend(_value(v.strip()) for v in values.split(",") if v.strip())
    return grid


def _value(text: str) -> Any:
    """A number, True, False or None if it is one, and otherwise the text."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
