"""``overlapcore reproduce``: run both papers' experiments, and judge their claims."""

from pathlib import Path

import click
import pandas as pd
from tqdm import tqdm

from overlapcore.cli.output import download_sets, then_writing
from overlapcore.errors import InputError
from overlapcore.experiments.executors import open_executor
from overlapcore.io.writing import to_csv
from overlapcore.papers import store, tables
from overlapcore.papers.claims import verdicts
from overlapcore.papers.experiments import EXPERIMENTS
from overlapcore.papers.protocol import MODES, plan_jobs
from overlapcore.papers.rerun import Rerun

_HOW_TO_GET = "Add --download, or set OVERLAPCORE_DATA to a folder that holds them."


def run(
    only: tuple[str, ...],
    quick: bool,
    copies_together: bool,
    seed: int,
    out: Path,
    download: bool,
    workers: int | None,
    scheduler: str | None,
    as_stored: bool,
) -> None:
    if as_stored and (quick or only or copies_together):
        raise InputError(
            "--store takes a whole full run on the papers' folds, so it cannot go with --quick, "
            "--only or --copies-together."
        )
    mode, experiments = "quick" if quick else "full", only or tuple(EXPERIMENTS)
    if copies_together:
        mode += "-copies-together"
    if download:
        download_sets({job.source.name for job in plan_jobs(mode, seed, experiments)})
    rerun = Rerun(out, mode, seed)
    if skipped := ", ".join(rerun.skipped(experiments)):
        if as_stored:
            raise InputError(f"--store needs every data set, and lacks {skipped}. {_HOW_TO_GET}")
        click.echo(f"Skipped, as not available: {skipped}. {_HOW_TO_GET}")

    run = _run(rerun, experiments, workers, scheduler)
    _report(run, rerun.folder)
    if run.record.failures:
        raise InputError(
            "Some jobs failed, and are listed in run.json. The same command tries them again. "
            f"The first was {run.record.failures[0]}"
        )
    if as_stored:
        run.save(store.STORED_RUN)
        click.echo(f"Replaced the stored run in {store.STORED_RUN}.")


def _run(
    rerun: Rerun, experiments: tuple[str, ...], workers: int | None, scheduler: str | None
) -> store.Run:
    with (
        open_executor(workers, scheduler) as executor,
        tqdm(unit="job", disable=None, leave=False, smoothing=0) as bar,
    ):

        def advance(done: int, total: int) -> None:
            if bar.disable:  # A log gets plain lines.
                click.echo(f"{done} of {total} jobs done", err=True)
            bar.total = total
            bar.update(done - bar.n)

        return rerun.run(executor, experiments, advance)


def _report(run: store.Run, folder: Path) -> None:
    judged = verdicts(run.scores)
    written = {
        "cells.csv": tables.cells(run.scores),
        "gains.csv": tables.all_gains(run.scores),
        "thinning.csv": tables.thinning(run.scores),
        "verdicts.csv": judged,
    }
    files = run.files() | {name: to_csv(table.round(4)) for name, table in written.items()}
    with then_writing({folder / name: content for name, content in files.items()}):
        _print_verdicts(run.record, judged, folder)


def _print_verdicts(record: store.Record, judged: pd.DataFrame, folder: Path) -> None:
    if MODES[record.mode].plain_folds:
        click.echo("The folds are plain and stratified, as in the papers: duplicates may be split.")
    for (number, text), rows in judged.groupby(["claim", "text"]):
        click.echo(f"\n{number}. {text}")
        for row in rows.itertuples():
            click.echo(f"   {tables.SETTINGS[row.setting]}: {row.verdict}. {row.reason}")
    if len(judged) and (record.mode.startswith("quick") or record.jobs < record.planned_jobs):
        click.echo("\nThese verdicts are rough, since they rest on less than the full run.")
    click.echo(
        f"\n{record.jobs} of the protocol's {record.planned_jobs} jobs are done "
        f"({record.resumed_jobs} from earlier), in {record.cpu_seconds:,.0f} s of processor time. "
        f"This command took {record.wall_seconds:,.0f} s.\n"
        f"Our figure beside each printed one: {folder / 'cells.csv'}"
    )
