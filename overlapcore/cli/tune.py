"""``overlapcore tune``: one method's score over a grid of settings, and the setting to keep."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from overlapcore import defaults
from overlapcore.cli.output import (
    Files,
    as_screen,
    check_outputs,
    check_report,
    closing_notices,
    progress_bar,
    then_writing,
)
from overlapcore.cli.spec_options import spec_from, training_data
from overlapcore.errors import InputError
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.tuner import search, start_tuning
from overlapcore.io.writing import to_csv
from overlapcore.reports.report import html_report
from overlapcore.reports.tuning_layout import tuning_json, tuning_layout

_LISTS = ("nu", "width", "C", "gamma")


def run(
    data: str,
    method: str | None,
    learner: str | None,
    grid: tuple[str, ...],
    metric: str | None,
    ratio: float | None,
    n_folds: int,
    details: bool,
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
    check_report(report, report_rows)
    lists = [n for n in _LISTS if "," in str(settings[n]) and "=" not in settings[n]]
    values = _grid([*(f"{name}={settings.pop(name)}" for name in lists), *grid])
    spec = spec_from([data], None, settings).replace(
        methods=[method or ("plain" if learner else "separating")],
        learners=[learner or defaults.LEARNER],
        ratios=[] if ratio is None else [ratio],
        folds=n_folds,
    )
    assert isinstance(spec, ExperimentSpec)
    if learner and not spec.contenders[0].base_learner:
        raise InputError(f"{spec.contenders[0].label} has its own learner, and takes no other.")
    check_outputs([out, save_spec, report], spec.source)
    notices = closing_notices(details)
    spec, dataset = training_data(spec, notices, download=download)
    tuning = start_tuning(spec, spec.contenders, dataset, metric=metric)
    origin = click.get_current_context().get_parameter_source
    held = [n for n in _LISTS if n not in lists and origin(n) is ParameterSource.COMMANDLINE]
    free = {name: each for name, each in tuning.usual_grid.items() if name not in held}
    if tuning.usual_grid and not (free or values):
        raise InputError(f"Nothing is left to tune. Give a list, as in --{held[0]} 0.1,0.5.")
    tuning = replace(tuning, usual_grid=free)
    notices += [note for note in tuning.plan.notes if note != tuning.giveaway]

    with (
        open_executor(workers, scheduler) as executor,
        progress_bar(dataset) as bar,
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
        in_the_answer = () if as_json else (tuning.giveaway, tuning.low_recall)
        notices += [note for note in tuning.notes if note not in in_the_answer]
        if as_json:
            click.echo(tuning_json(tuning))
            return
        click.echo(as_screen(tuning_layout(tuning, save_spec), details))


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
