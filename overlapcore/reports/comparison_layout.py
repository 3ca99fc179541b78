"""What a comparison says, and in what order: for the prompt, the command, the page and a report."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from overlapcore.experiments.evidence import describe_folds, describe_rows, level_name
from overlapcore.experiments.methods import PREDICTING_METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.results import Results
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.standings import baseline_name
from overlapcore.notices import Approximation, Notice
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
from overlapcore.reports.breakdown import class_f1
from overlapcore.reports.results_view import ResultsView
from overlapcore.reports.spec_commands import rerun_from_settings, to_predict
from overlapcore.text import counted


def comparison_layout(view: ResultsView, spec_file: PurePath | None = None) -> list[Section]:
    """The view's own level comes first. A page shows no other."""
    results = view.results
    views = [view, *(replace(view, level=each) for each in results.levels if each != view.level)]
    layout = [
        Section("short", _short(results), Form.SHORT),
        Section("verdicts", [Text(*(each.verdict for each in views))], Form.TERMINAL),
        Section("finding", _finding(views), Form.REPORT),
    ]
    for each in views:
        forms = Form.FULL if each is view else Form.TERMINAL | Form.REPORT
        layout.append(Section("ranking", _ranking(each), forms))
        layout.append(Section("classes", _classes(each), forms & Form.LONG))
    return [
        *layout,
        Section("protocol", _protocol(views), Form.TERMINAL),
        Section("predict", _predict(view, spec_file), Form.TERMINAL),
        Section("mistakes", _mistakes(view), Form.REPORT_WITH_ROWS),
        Section("method", _method(views), Form.REPORT),
    ]


def _short(results: Results) -> Iterator[Block]:
    yield from short_form(
        f"{METRICS[results.settings.main_metric].label} on {len(results.y):,} rows",
        results.summary().drop(columns=["p", "Fit (s)"]),
        *results.verdict().splitlines(),
        results.protocol,
        *results.notes,
    )


def scored_by(settings: Settings, metric: str) -> str:
    text = f"{METRICS[metric].label}: {METRICS[metric].help}"
    if settings.cost is not None:
        text += f" A miss costs {settings.cost:g} times as much as a false alarm."
    if (budget := settings.budget) is not None:
        rows = f"{100 * budget:g}% of the rows" if budget < 1 else counted(int(budget), "row")
        text += f" At most {rows} may be flagged."
    return text


def _protocol(views: list[ResultsView]) -> Iterator[Block]:
    view, results = views[0], views[0].results
    yield Text(results.protocol)
    yield Text(
        "Add --details for p-values, fit times, each class and definitions.", only=Form.BRIEF
    )
    rows = (describe_rows(results, each.level) for each in views)
    yield Text(*rows, scored_by(results.settings, view.metric), only=Form.DETAILS)


def _predict(view: ResultsView, spec_file: PurePath | None) -> Iterator[Block]:
    usable = [e for e in view.standings if e.scored and e.contender.key in PREDICTING_METHODS]
    for best in (each.contender for each in usable[:1]):
        at = f", which leads at {view.level.label}" if len(view.results.levels) > 1 else ""
        purpose = f"To predict new rows with {best.label}{at}"
        yield from to_predict(purpose, view.results.spec, best, spec_file)


def _finding(views: list[ResultsView]) -> Iterator[Block]:
    view, *others = views
    results, metric = view.results, METRICS[view.metric].label
    size = f"{counted(len(results.contenders), 'method')} on {counted(len(results.y), 'row')}."
    yield Text(f"{size} {scored_by(results.settings, view.metric)}", style="small")
    yield Text(view.verdict, style="finding")
    yield Text(*(each.verdict for each in others))
    yield from ABOUT_ROWS
    if any(standing.scored for each in views for standing in each.standings):
        caption = f"Each method's mean {metric} on held-out rows, with its 95% interval."
        yield Picture(view.scores_figure(), caption, 400, view.readouts() + view.overlap_readouts())
    if differences := view.differences_figure():
        caption = "Each method's gain over its baseline on the same folds, with its interval."
        yield Picture(differences, caption, 400)


def _ranking(view: ResultsView) -> Iterator[Block]:
    results, level, metric = view.results, view.level, METRICS[view.metric].label
    title = f"{metric} at {level_name(results, level)}, {describe_folds(results, level)}"
    yield heading(title, Form.DETAILS | Form.REPORT)
    if view.standings:
        ranking, formats = view.ranking(), {"Difference": "{:+.3f}"}
        against = f", each against {baseline_name(results, view.against)}"
        yield heading(title + (against if "Against" in ranking else ""), Form.BRIEF)
        brief = ranking.drop(columns=["p", "Against", "Fit (s)"], errors="ignore")
        yield Table(brief, formats, only=Form.BRIEF)
        yield Table(ranking, formats, only=Form.LONG)
    yield Text(
        f"Mean {metric} {view.basis}.",
        _how_tested(view),
        "Fit is one fold's processor time, unshared.",
        style="small",
        only=Form.LONG,
    )
    for each in view.standings:
        if each.error is not None:
            yield Text(Notice(f"{each.contender.label} failed. ", each.error), style="error")
    notes = results.fit_notes
    among_notices = notes["note"].map(lambda note: isinstance(note, Approximation)).astype(bool)
    notes = notes[(notes["ratio"] == level.ratio) & ~among_notices]
    if len(notes):
        methods = list(map(results.label_of, notes["method"], notes["learner"]))
        table = pd.DataFrame({"Method": methods, "Folds": notes["folds"], "Note": notes["note"]})
        yield heading("Fallbacks and tuned choices", Form.GRAPHICAL)
        yield Table(table, only=Form.GRAPHICAL)


def _how_tested(view: ResultsView) -> str:
    if tests := sum(each.difference is not None for each in view.standings):
        text = (
            "Intervals and p-values are corrected for folds sharing training rows (Nadeau and "
            "Bengio)."
        )
        if tests > 1:
            text += (
                f" Across these {tests} tests, p-values are adjusted, and the intervals hold "
                "together with 95% confidence (Bonferroni)."
            )
        return text
    if not view.results.complete:
        return "Nothing is tested until the run is complete."
    if any(each.contender.tuned_on for each in view.standings):
        return "A setting that was tuned on these rows cannot be tested on them."
    if any(each.untested for each in view.standings):
        return "The rows are too few to test a difference. Keep more of the rare class."
    return "To test a difference, add another method, or choose a baseline."


def _classes(view: ResultsView) -> Iterator[Block]:
    scores = class_f1(view.results, view.level).add_prefix("F1 of ")
    if len(scores):
        yield heading(f"By class at {view.level.label}", Form.DETAILS | Form.REPORT)
        yield Table(scores.reset_index(names="Method"))


def _mistakes(view: ResultsView) -> Iterator[Block]:
    if (best := view.best_with_predictions) is None:
        return
    table = view.results.predictions()
    own = (table[["method", "learner"]] == [best.method, best.learner]).all(axis=1)
    table = table[own & (table["ratio"] == view.level.ratio) & (table["repeat"] == 0)]
    wrong = table[table["true"] != table["predicted"]].sort_values("row")
    yield heading(f"Rows that {best.label} gets wrong at {view.level.label}")
    yield Text(f"{len(wrong):,} of {counted(len(table), 'test row')}, in the first repeat.")
    if len(wrong):
        yield Table(wrong[["row", "true", "predicted", "score"]], most_rows=25)


def _method(views: list[ResultsView]) -> Iterator[Block]:
    view, results = views[0], views[0].results
    yield heading("How the rows were split")
    yield Text(results.protocol, *(describe_rows(results, each.level) for each in views))
    yield from notices(*results.notices, *view.cautions(), view.added_baselines())
    yield from rerun_from_settings(results.settings, view.metric, "compare", view.command())
