"""What a study says, and in what order: for the prompt, the command, the page and a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from overlapcore.experiments.metrics import METRICS
from overlapcore.plotting.readout import Readout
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
    short_form,
)
from overlapcore.reports.comparison_layout import scored_by
from overlapcore.reports.spec_commands import rerun_from_settings
from overlapcore.reports.study_figures import critical_difference_figure
from overlapcore.studies.mean_ranks import MeanRanks, p_text
from overlapcore.studies.study import Study
from overlapcore.text import counted

_FOLDED = "Add --against METHOD to test one against each rival, or --details for every pair."


def study_layout(study: Study, rankings: Sequence[MeanRanks]) -> list[Section]:
    """`rankings` are those of the levels to show."""
    metric, sets = rankings[0].metric, Table(study.datasets, {"Rows": "{:,}"})
    finding = [
        Text(scored_by(study.settings, metric), style="small"),
        Text(*(each.verdict for each in rankings), style="finding"),
        Text(*study.problems),
        *ABOUT_ROWS,
    ]
    method = [
        heading("The data sets, and how their rows were split", Form.GRAPHICAL),
        sets,
        *notices(*study.notes[len(study.problems) :]),
    ]
    return [
        Section("short", _short(study, rankings), Form.SHORT),
        Section("verdicts", [Text(*(each.verdict for each in rankings))], Form.TERMINAL),
        Section("finding", finding, Form.REPORT),
        *(Section("details", _level(study, each)) for each in rankings),
        Section("sets", _sets(study, rankings[0]), Form.TERMINAL),
        Section("details", method, Form.GRAPHICAL),
        Section("rerun", rerun_from_settings(study.settings, metric, "compare_many"), Form.REPORT),
    ]


def _short(study: Study, rankings: Sequence[MeanRanks]) -> Iterator[Block]:
    title = f"{METRICS[rankings[0].metric].label} across data sets"
    found = [line for each in rankings for line in (each.verdict, *each.notes)]
    yield from short_form(title, study.summary(), *found, *study.notes, *study.reuse)


def _sets(study: Study, ranking: MeanRanks) -> Iterator[Block]:
    """A split is a sentence, which a terminal's table cannot wrap."""
    yield Table(study.datasets.drop(columns="Split"), {"Rows": "{:,}"})
    for split, names in study.datasets.groupby("Split", sort=False)["Data set"]:
        yield Text(f"{', '.join(names)}: {split}")
    if ranking.against is None:
        yield Text(_FOLDED, only=Form.BRIEF)


def _level(study: Study, ranking: MeanRanks) -> Iterator[Block]:
    metric, at = METRICS[ranking.metric].label, f" at {ranking.level}" if ranking.level else ""
    yield heading(f"{metric}{at}, across the data sets", Form.FULL)
    if not ranking.ranks.empty:
        yield ranks_picture(study, ranking)
    yield Table(ranking.summary(), {"Mean rank": "{:.2f}"})
    yield Text(*ranking.notes, only=Form.REPORT)
    yield heading(f"{metric} on each data set{at}: mean ± SD over the folds", Form.FULL)
    yield Table(ranking.scores_in_words().reset_index(allow_duplicates=True))
    if len(pairs := ranking.pairs()):
        title = f"{ranking.against} against each rival" if ranking.against else "Pair by pair"
        forms = Form.FULL if ranking.against else Form.LONG
        yield heading(title + at, forms)
        yield Table(pairs.drop(columns="Method") if ranking.against else pairs, only=forms)
        yield Text(ranking.how_tested, style="small", only=forms)


def ranks_picture(study: Study, ranking: MeanRanks) -> Picture:
    readouts, ranking = [], replace(ranking, against=None)  # The diagram is of every pair.
    if pairs := len(ranking.pairs()):
        mean, sets = ranking.ranks.mean(), counted(len(ranking.ranks), "data set")
        who = mean.index[0] if mean.iloc[0] < mean.iloc[1] else "A tie"
        readouts = [
            Readout("Best mean rank", f"{mean.iloc[0]:.2f}", f"{who}, on {sets}"),
            Readout(
                "Pairs that differ clearly",
                f"{len(ranking.clear_pairs)} of {pairs}",
                f"Friedman {p_text(ranking.friedman.p_value)}" if pairs > 1 else "",
                "By Wilcoxon's signed-rank test at 5%, with Holm's adjustment for every pair.",
            ),
        ]
    figure = critical_difference_figure(ranking, study.contenders)
    height = max(figure["layout"]["height"], 260)
    return Picture(figure, ranking.caption, height, readouts, only=Form.REPORT)
