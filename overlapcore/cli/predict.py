"""``overlapcore predict``: fit on one table, and predict the rows of another."""

import sys
from collections.abc import Iterator
from functools import partial
from math import log
from pathlib import Path
from typing import Any

import click

from overlapcore import defaults
from overlapcore.cli.compare import run_with_progress
from overlapcore.cli.options import FORMAT, INPUT
from overlapcore.cli.output import as_screen, check_outputs, closing_notices, then_writing
from overlapcore.cli.spec_options import spec_from, training_data
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions
from overlapcore.diagnosis.giveaways import without_columns
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.methods import PREDICTING_METHODS
from overlapcore.experiments.plan import make_plan, without_leaks
from overlapcore.experiments.prediction import Predictions, predict
from overlapcore.experiments.prediction_notes import describe_fit
from overlapcore.experiments.ranking import rank, verdict
from overlapcore.experiments.spec import ExperimentSpec, StudySpec
from overlapcore.io.matching import read_new_rows
from overlapcore.io.readers.files import read_path
from overlapcore.io.writing import to_csv
from overlapcore.notices import Notice, Option, parts_of
from overlapcore.reports.blocks import Section, Table, Text
from overlapcore.reports.rerun import flags
from overlapcore.reports.spec_commands import method_options, to_compare

_ROWS_SHOWN = 5


def run(
    files: tuple[str, ...],
    spec_file: Path | None,
    method: str | None,
    learner: str | None,
    metric: str | None,
    workers: int | None,
    out: Path | None,
    download: bool,
    details: bool,
    **settings: Any,
) -> None:
    if len(files) != 2 and not (spec_file and len(files) == 1):
        raise click.UsageError("Give DATA and NEW, or else --spec FILE and NEW.")
    if metric and not spec_file:
        raise click.UsageError("--metric picks the winner of a --spec. To tune, use --tune-metric.")
    new: Path = INPUT(files[-1])
    options = ReadOptions(**{name: settings.pop(f"new_{name}") for name in FORMAT})
    spec = spec_from(files[:-1], spec_file, settings)
    if isinstance(spec, StudySpec):
        raise InputError(f"{spec_file} is a study of several data sets. Give one of them as DATA.")
    if spec_file is None:
        method = method or ("plain" if learner else defaults.PREDICTING_METHOD)
        spec = spec.replace(methods=[method], learners=[learner] if learner else spec.learners)
    candidates = _candidates(spec, method, learner) if spec_file else [spec.contenders[0]]
    for other in (new, spec_file):
        check_outputs([out], spec.source, other)

    warnings, setting = closing_notices(True, "warning"), closing_notices(True, "setting")
    notices = closing_notices(details)
    spec, dataset = training_data(spec, notices, download=download)
    # NEW need not have the columns that no model will use.
    usable = without_columns(dataset, without_leaks(spec, candidates, dataset)[0].ignored)
    try:
        rows = read_new_rows(usable, partial(read_path, new), options)
    except InputError as error:
        raise InputError(_about(new, error.notice)) from error
    notices += (_about(new, notice) for notice in rows.notices)

    chosen, budget_typed = candidates[0], settings["budget"] is not None
    if len(candidates) > 1:
        compared = spec
        if budget_typed and (share := spec.budget_share(len(rows.X))):
            compared = spec.replace(budget=share if share < 1 else len(dataset.y))
        chosen, outcome = _winner(compared, dataset, candidates, metric, workers)
        again = f"The spec has {len(candidates)} methods, so they were compared again."
        notices += again, outcome, f"To skip this, add {_options_for(chosen)}."
    learners = [chosen.learner] if chosen.base_learner else []
    spec = spec.replace(methods=[chosen.method], learners=learners)
    predictions = predict(spec, dataset, rows, budget_counts_new_rows=budget_typed)
    content, whole = to_csv(predictions.rows, rows.decimal), details or not sys.stdout.isatty()
    notices += describe_fit(spec, usable), *predictions.notes[2:]
    setting += filter(None, [predictions.chosen])
    warnings += [_about(new, rows.shift)] if rows.shift else []
    with then_writing({out: content}):
        layout = _layout(predictions, spec, preview=not (out or whole))
        click.echo(as_screen(layout, details), err=True)
        if whole and not out:
            click.echo(content, nl=False)


def _layout(predictions: Predictions, spec: ExperimentSpec, preview: bool) -> Iterator[Section]:
    """For standard error, since standard output may be the CSV."""
    yield Section("finding", [Text(*predictions.notes[:2])])
    if preview:
        added = predictions.rows.iloc[:_ROWS_SHOWN, -predictions.added :].iloc[:, :4]
        table = added.set_axis(range(1, len(added) + 1)).reset_index(names="row")
        more = "To get every row with its own columns, add --out FILE or --details."
        yield Section("rows", [Table(table), Text(more)])
    yield Section("next", to_compare(spec))


def _candidates(spec: ExperimentSpec, method: str | None, learner: str | None) -> list[Contender]:
    """The spec's contenders that fit the names. A lone method does not face its added baseline."""
    asked = spec.replace(add_baselines=False).contenders
    usable = [each for each in spec.contenders if each.method in PREDICTING_METHODS]
    named = [
        each for each in usable if method in (None, each.method) and learner in (None, each.learner)
    ]
    if len(asked) == 1 and asked[0] in named:
        return [asked[0]]
    if not set(asked) & set(usable) and not (method or learner):
        raise InputError(
            "The spec compares only ablations, which test an idea and are not for use."
        )
    if not named:
        choices = "; ".join(map(_options_for, usable)) or "only ablations"
        raise InputError(f"The spec does not compare that. It has {choices}.")
    return named


def _options_for(contender: Contender) -> str:
    return " ".join(flags(method_options(contender)))


def _winner(
    spec: ExperimentSpec,
    dataset: Dataset,
    candidates: list[Contender],
    metric: str | None,
    workers: int | None,
) -> tuple[Contender, str]:
    """Rerun the comparison, at its level of imbalance that is nearest to the data's own."""
    spec, unthinned = spec.measuring(metric), spec.replace(ratios=(), kept=())
    levels, (own,) = (make_plan(each, candidates, dataset).levels for each in (spec, unthinned))
    level = min(levels, key=lambda each: abs(log(each.ratio / own.ratio)))
    only = {
        "ratios": [level.ratio] if level.thinned else [],
        "kept": [level.kept] if level.kept else [],
    }
    spec = spec.replace(**only, regions=False)
    results = run_with_progress(make_plan(spec, spec.contenders, dataset), workers)
    outcome = verdict(results, spec.main_metric, results.levels[0])
    for standing in rank(results, spec.main_metric, results.levels[0]):
        if standing.scored and standing.contender in candidates:
            return standing.contender, outcome
    raise InputError("No method has a score to win by. ", outcome)


def _about(new: Path, message: str) -> str:
    """The reader's message, naming NEW and the options that apply to it."""
    for_new = {Option(name): Option(f"new_{name}") for name in FORMAT}
    parts = (for_new.get(p, p) if isinstance(p, Option) else p for p in parts_of(message))
    return Notice(f"{new.name}: ", *parts)
