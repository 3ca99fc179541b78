"""What a tuning says, and in what order: for the prompt, the command, the page and a report."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import PurePath

import pandas as pd
from pydantic_core import to_json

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
from overlapcore.reports.rerun import where_to_run
from overlapcore.reports.spec_commands import to_predict, tune_command
from overlapcore.reports.tuning_figure import surface_figure, surface_table, tuned_names
from overlapcore.text import counted

_TEXT = Form.SHORT | Form.TERMINAL
_FOLDED = "Add --details for the untuned scores and the method."


def tuning_layout(tuning: Tuning, spec_file: PurePath | None = None) -> list[Section]:
    return [
        Section("finding", _finding(tuning), Form.ANY),
        Section("surface", _surface(tuning), Form.ANY),
        Section("levels", _levels(tuning), ~Form.BRIEF),
        Section("short", [Text(tuning.plan.protocol, *tuning.notes)], Form.SHORT),
        Section("protocol", [Text(tuning.plan.protocol, _FOLDED)], Form.BRIEF),
        Section("method", _method(tuning), Form.LONG),
        Section("method", notices(*tuning.plan.dataset.notices, *tuning.notes), Form.GRAPHICAL),
        Section("predict", _predict(tuning, spec_file), Form.TERMINAL),
        Section("rerun", _rerun(tuning), Form.REPORT),
    ]


def tuning_json(tuning: Tuning) -> str:
    gains = {
        "gain_over_default": tuning.gain_over_default,
        "gain_over_plain": tuning.gain_over_plain,
    }
    names = "metric best_params best_score score interval default_score plain_score notes"
    found = {
        "version": 1,
        "method": tuning.contender.label,
        "verdict": tuning.verdict(),
        **{name: getattr(tuning, name) for name in names.split()},
        **{name: gain and asdict(gain) | {"clear": gain.clear} for name, gain in gains.items()},
        "protocol": tuning.plan.protocol,
        "scores": tuning.scores.to_dict("records"),
    }
    return to_json(found, indent=2, inf_nan_mode="null").decode()


def _title(tuning: Tuning) -> str:
    assert tuning.untuned is not None
    results, level = tuning.untuned, tuning.plan.levels[0]
    size = f"{counted(len(tuning.cells), 'setting')} at {level_name(results, level)}"
    return f"{tuning.contender.label}: {size}, {describe_folds(results, level)}"


def _finding(tuning: Tuning) -> Iterator[Block]:
    yield heading(_title(tuning), Form.SHORT | Form.REPORT)
    yield Text(tuning.verdict(), style="finding")
    if tuning.low_recall:  # It must be read before the command that predicts.
        yield Text(tuning.low_recall, only=Form.TERMINAL)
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
    yield heading(_title(tuning), Form.TERMINAL)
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
        text = f"{gain.mean:+z.3f} ({gain.low:+z.3f} to {gain.high:+z.3f})" if gain else ""
        rows.append((name, score, text))
    columns = ["", METRICS[tuning.metric].label, "Gain over it"]
    yield Table(pd.DataFrame(rows, columns=columns).dropna())


def _method(tuning: Tuning) -> Iterator[Block]:
    yield heading("How it was scored")
    yield Text(
        scored_by(tuning.plan.settings, tuning.metric),
        tuning.plan.protocol,
        "The best of many settings is partly lucky. So the choice is made again on resamples of "
        "the held-out predictions, and scored on the rows that each left out. What it loses there "
        "is taken off its score, and the spread gives the 95% intervals.",
    )


def _predict(tuning: Tuning, spec_file: PurePath | None) -> Iterator[Block]:
    purpose, spec = "To predict new rows at this setting", tuning.spec
    yield from to_predict(purpose, spec, spec.contenders[0], spec_file)


def _rerun(tuning: Tuning) -> Iterator[Block]:
    if command := tune_command(tuning):
        yield heading("To run it again")
        yield Text(command, style="code")
        yield Text(where_to_run(tuning.dataset.source))
