"""What a tuning says, and in what order: for the prompt, the command, the page and a report."""

from collections.abc import Iterator

import pandas as pd

from overlapcore.experiments import grids
from overlapcore.experiments.evidence import describe_folds, level_name
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.tuning import Tuning
from overlapcore.reports.blocks import (
    ABOUT_ROWS,
    Block,
    Form,
    Picture,
    Section,
    Table,
    Text,
    heading,
    notices,
)
from overlapcore.reports.comparison_layout import scored_by
from overlapcore.reports.tuning_figure import surface_figure, surface_table, tuned_names
from overlapcore.text import counted

_TEXT = Form.SHORT | Form.TERMINAL


def tuning_layout(tuning: Tuning) -> list[Section]:
    return [
        Section("finding", _finding(tuning), Form.ANY),
        Section("surface", _surface(tuning), Form.ANY),
        Section("levels", _levels(tuning), Form.ANY),
        Section("short", [Text(tuning.plan.protocol, *tuning.notes)], Form.SHORT),
        Section("method", _method(tuning), Form.GRAPHICAL),
    ]


def _finding(tuning: Tuning) -> Iterator[Block]:
    assert tuning.untuned is not None
    results, level = tuning.untuned, tuning.plan.levels[0]
    size = f"{counted(len(tuning.cells), 'setting')} at {level_name(results, level)}"
    title = f"{tuning.contender.label}: {size}, {describe_folds(results, level)}"
    yield heading(title, _TEXT | Form.REPORT)
    yield Text(tuning.verdict(), style="finding")
    yield from ABOUT_ROWS


def _surface(tuning: Tuning) -> Iterator[Block]:
    names, label = tuned_names(tuning), METRICS[tuning.metric].label
    held = {name: value for name, value in tuning.best_params.items() if name not in names}
    what = f"Mean {label} over the folds" + (f", with {grids.describe(held)}" if held else "")
    table, plateau = surface_table(tuning), surface_table(tuning, "plateau") == 1
    texts = table.map("{:.3f}".format, na_action="ignore").fillna("") + plateau.map(
        lambda level: "*" if level else " "
    )
    corner = " \\ ".join(map(grids.symbol, names))
    yield heading(f"{what}. * is not clearly worse than the best.", _TEXT)
    yield Table(texts.reset_index(names=corner), most_rows=14, only=_TEXT)
    yield Picture(surface_figure(tuning), f"{what}.", 440, only=Form.GRAPHICAL)


def _levels(tuning: Tuning) -> Iterator[Block]:
    rows = [("Best setting, on new rows", tuning.score, "")]
    rows.append(("Best setting, on the folds that chose it", tuning.best_score, ""))
    for name, score, gain in (
        ("Default setting", tuning.default_score, tuning.gain_over_default),
        ("Plain learner", tuning.plain_score, tuning.gain_over_plain),
    ):
        if gain is not None:
            rows.append((name, score, f"{gain.mean:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"))
    yield Table(pd.DataFrame(rows, columns=["", METRICS[tuning.metric].label, "Gain over it"]))


def _method(tuning: Tuning) -> Iterator[Block]:
    yield heading("How it was scored")
    yield Text(
        scored_by(tuning.plan.settings, tuning.metric),
        tuning.plan.protocol,
        "The best of many settings is partly lucky. So the choice is made again on resamples of "
        "the held-out predictions, and scored on the rows that each left out. What it loses there "
        "is taken off its score, and the spread gives the 95% intervals.",
    )
    yield from notices(*tuning.plan.dataset.notices, *tuning.notes)
