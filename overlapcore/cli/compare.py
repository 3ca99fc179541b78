"""``overlapcore compare``: cross-validate methods on the same folds, and say who won."""

from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from overlapcore.cli.commands import CHECKPOINTS
from overlapcore.cli.output import (
    as_screen,
    check_outputs,
    check_report,
    closing_notices,
    download_sets,
    print_notices,
    progress_bar,
    then_writing,
)
from overlapcore.cli.spec_options import spec_from, training_data
from overlapcore.errors import InputError
from overlapcore.experiments.evidence import describe_fit_notes
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.plan import Plan, make_plan
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_plan
from overlapcore.experiments.spec import StudySpec
from overlapcore.experiments.standings import find_baseline
from overlapcore.io.writing import to_csv, write_file
from overlapcore.reports.comparison_layout import comparison_layout
from overlapcore.reports.report import html_report
from overlapcore.reports.results_view import ResultsView
from overlapcore.reports.study_layout import study_layout
from overlapcore.studies.runner import prepare_folder, run_study
from overlapcore.studies.study import TABLE_FILES, Study
from overlapcore.text import quoted


def run(
    data: tuple[str, ...],
    own_options: tuple[tuple[str, str], ...],
    spec_file: Path | None,
    metric: str | None,
    against: str | None,
    out: Path | None,
    predictions: Path | None,
    tables: Path | None,
    checkpoints: Path | None,
    report: Path | None,
    report_rows: bool,
    save_spec: Path | None,
    workers: int | None,
    scheduler: str | None,
    download: bool,
    details: bool,
    **settings: Any,
) -> None:
    check_report(report, report_rows)
    spec = spec_from(data, spec_file, settings, own_options).measuring(metric)
    if isinstance(spec, StudySpec):
        _refuse("one data set", predictions=predictions)
    else:
        _refuse("several data sets", tables=tables, checkpoints=checkpoints)
    find_baseline(spec.contenders, against)  # A wrong name should fail before the run.
    outputs = [out, predictions, report]
    if tables:
        prepare_folder(tables)
        outputs += [tables / name for name in TABLE_FILES]
    for source in spec.sources if isinstance(spec, StudySpec) else [spec.source]:
        check_outputs([*outputs, save_spec], source)
        check_outputs(outputs, source, spec_file)  # a spec may replace itself

    if isinstance(spec, StudySpec):
        if save_spec:
            write_file(save_spec, spec.to_json().encode())
        if download:
            download_sets({each.name for each in spec.sources if each.kind == "catalogue"})
        with open_executor(workers, scheduler) as executor:
            study = _run_study(spec, executor, checkpoints or CHECKPOINTS, details)
        files: dict[Path | None, Any] = {
            out: lambda: to_csv(study.scores),
            report: lambda: html_report(study, rows=report_rows, against=against).encode(),
        }
        if tables:
            files |= {tables / name: each for name, each in study.files(None, against).items()}
        with then_writing(files):
            _print_study(study, against, details)
        return

    notices = closing_notices(details)
    spec, dataset = training_data(spec, notices, download=download)
    plan = make_plan(spec, spec.contenders, dataset)
    notices += plan.notes

    results = run_with_progress(plan, workers, scheduler)
    files = {
        out: lambda: to_csv(results.scores),
        predictions: lambda: to_csv(results.predictions()),
        save_spec: results.spec.to_json().encode(),
        report: lambda: html_report(results, rows=report_rows, against=against).encode(),
    }
    with then_writing(files):
        view = ResultsView.of(results, level=results.levels[0], against=against)
        notices += [*view.cautions(), *describe_fit_notes(results)]
        click.echo(as_screen(comparison_layout(view, save_spec), details))
    if results.scores["value"].isna().all():
        raise InputError("Every method failed. ", results.fits["error"].iloc[0])


def _refuse(needs: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name} needs {needs}.")


def run_with_progress(plan: Plan, workers: int | None, scheduler: str | None = None) -> Results:
    with (
        open_executor(workers, scheduler) as executor,
        progress_bar(plan.dataset) as bar,
    ):

        def advance(results: Results) -> None:
            if results.done:
                bar.update(len(results.done) - bar.n)
            else:
                bar.reset(results.total)

        return run_plan(plan, executor, on_progress=advance)


def _run_study(spec: StudySpec, executor: Executor, checkpoints: Path, details: bool) -> Study:
    """Each note is printed as soon as it is known, so a bad file is named before the long run."""
    printed: set[str] = set()
    stages: set[int] = set()
    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}", disable=None, leave=False) as bar:

        def advance(study: Study) -> None:
            if (ended := len(study.finished) + len(study.left_out)) not in stages:
                stages.add(ended)
                with tqdm.external_write_mode():
                    print_notices((note for note in study.notes if note not in printed), details)
                printed.update(study.notes)
            bar.update(round(100 * study.progress) - bar.n)

        study = run_study(spec, None, executor, checkpoints=checkpoints, on_progress=advance)
    print_notices(study.reuse)
    return study


def _print_study(study: Study, against: str | None, details: bool) -> None:
    """Raises, once all is printed, if a set was lost, so that a script can tell."""
    if study.fits["error"].notna().all():
        raise InputError("Nothing has a score. ", study.problems[0])
    rankings = study.rankings(against=against)
    print_notices(note for ranking in rankings for note in ranking.notes)
    click.echo(as_screen(study_layout(study, rankings), details))
    if lost := [name for name in study.left_out if name not in study.duplicates]:
        raise InputError(f"These results leave out {quoted(lost)}. The notes say why.")
