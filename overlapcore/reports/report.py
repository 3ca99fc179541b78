"""What a report of a diagnosis, a comparison or a study says, and in what order."""

import json
from dataclasses import replace

import pandas as pd

from overlapcore.data.source import Source, without_folders
from overlapcore.diagnosis import report as wording
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.evidence import describe_rows
from overlapcore.experiments.levels import Level
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import find_baseline
from overlapcore.experiments.results import Results
from overlapcore.experiments.settings import Settings, look_up
from overlapcore.experiments.spec import ExperimentSpec, Spec
from overlapcore.plotting.theme import Palette
from overlapcore.reports import diagnosis_view
from overlapcore.reports.breakdown import class_f1, contenders_with_predictions
from overlapcore.reports.notebook import main_figure
from overlapcore.reports.page import Page
from overlapcore.reports.redaction import Redactor
from overlapcore.reports.rerun import diagnosis_code, where_to_run
from overlapcore.reports.results_view import ResultsView
from overlapcore.reports.study_figures import critical_difference_figure
from overlapcore.studies.study import Study
from overlapcore.text import counted

# A rule that counts fewer rows, or names a category of fewer, would describe them one by one.
_FEWEST_ROWS_IN_A_RULE = 5
_FEATURES_SHOWN = 15
_ROWS_SHOWN = 25
_COLUMNS_SHOWN = 22


def html_report(
    result: Diagnosis | Results | Study,
    *,
    rows: bool = False,
    metric: str | None = None,
    against: Contender | str | None = None,
    level: Level | str | None = None,
) -> str:
    """Write a result as one web page, which opens offline and prints.

    It gives the finding, the figures, how the rows were split, every notice, and the spec or
    command that reruns it. That reads the data from its source again, without any changes that
    were made to it in Python.

    Parameters
    ----------
    result : Diagnosis, Results or Study
    rows : bool, default=False
        Also show what comes from single rows: the suspect or misclassified ones, a feature's
        histogram, and the cells that notices quote.
    metric : str, optional
        What a comparison or a study is ranked by. By default, as in its `summary`.
    against : str, optional
        The method that a comparison's others are tested against.
    level : str or Level, optional
        The level of imbalance, such as "5:1", whose finding leads a comparison. By default the
        highest. The other levels follow it.

    Returns
    -------
    str
        About 5 MB of HTML. Save it as UTF-8.

    See Also
    --------
    diagnose, compare, compare_many : Compute the results.

    Examples
    --------
    >>> from overlapcore import diagnose, html_report, load_dataset
    >>> "Diagnosis of haberman" in html_report(diagnose(load_dataset("haberman")))
    True
    """
    if isinstance(result, Results):
        baseline = find_baseline(result.contenders, against)
        view = ResultsView(
            result, _metric(result.settings, metric), _level(result, level), baseline
        )
        return _comparison(view, rows).html()
    if against is not None or level is not None:
        raise InputError("against and level are only for the Results of one comparison.")
    if isinstance(result, Study):
        return _study(result, _metric(result.settings, metric), rows).html()
    if not isinstance(result, Diagnosis):
        raise InputError(
            f"A report is of a Diagnosis, Results or a Study, not a {type(result).__name__}."
        )
    if metric is not None:
        raise InputError("A diagnosis takes no metric: it always gives the balanced error.")
    return _diagnosis(result, rows).html()


def _metric(settings: Settings, metric: str | None) -> str:
    metric = metric or settings.main_metric
    look_up(METRICS, metric, "metric")
    return metric


def _level(results: Results, level: Level | str | None) -> Level:
    if isinstance(level, str):
        return look_up({each.label: each for each in results.levels}, level, "level")
    return level or results.levels[-1]


def _diagnosis(found: Diagnosis, rows: bool) -> Page:
    data, errors = found.dataset, found.errors
    title = f"Diagnosis of {without_folders(data.source)[0].name}"
    page = Page(title, wording.data_sentence(data), rows=rows)
    page.finding([found.verdict], f"Next step: {found.next_step}")
    numbers = diagnosis_view.readouts(found)
    page.numbers(numbers)
    bars_height = 80 + 30 * len(data.classes)
    page.figure(main_figure(found), numbers[0].help, 280 if errors else bars_height)

    page.heading("Where the classes mix")
    _rules(page, found)

    page.heading("Class by class")
    caption = "A row's type says how many of its 5 nearest neighbours are of another class."
    page.figure(diagnosis_view.row_types_figure(found), caption, bars_height)
    page.table(wording.class_measures(found.classes).reset_index(), wording.FORMATS)
    page.small_print(*(f"{name}: {meaning}" for name, meaning in wording.MEASURES.items()))
    page.text(
        found.svdd_sentence,
        wording.duplicates_sentence(found.duplicate_rows, found.conflicting_rows),
    )

    page.heading("Features")
    features = found.features[::-1][["feature", "overlap"]]
    page.table(features.head(_FEATURES_SHOWN), {"overlap": "{:.0%}"})
    page.small_print(wording.ABOUT_FEATURES + _first(_FEATURES_SHOWN, len(features), "feature"))
    if rows:  # A histogram's ends, and its lone bars, are single rows' values.
        best = diagnosis_view.best_feature(found)
        page.figure(*diagnosis_view.feature_figure(found, best, Palette(data.classes)))

    page.heading("Suspect labels")
    _suspects(page, found)

    page.heading("How the rows were split")
    page.text(found.protocol)
    names = [*data.X, *data.ignored, data.label, *data.classes]
    notices = map(Redactor([data.source], names, rows=rows), (*data.notices, *found.notes))
    page.notices([*map(wording.giveaway_sentence, found.giveaways), *notices])
    page.heading("To run it again")
    page.code(diagnosis_code(found))
    page.text(where_to_run(data.source))
    return page


def _rules(page: Page, found: Diagnosis) -> None:
    shown = [
        rule for rule in found.rules if page.rows or rule.fewest_rows >= _FEWEST_ROWS_IN_A_RULE
    ]
    page.text(wording.columns_sentence(found.separating_columns))
    if shown:
        cells = [(rule.text, wording.rule_counts(rule)) for rule in shown]
        page.table(pd.DataFrame(cells, columns=["Rule", "Its held-out rows"]))
        page.small_print(wording.RULE_FINDINGS)
    if hidden := len(found.rules) - len(shown):
        page.text(f"Left out: {counted(hidden, 'rule')} that would single out a few rows.")
    if not found.rules:
        page.text(wording.NO_RULES)


def _suspects(page: Page, found: Diagnosis) -> None:
    if found.suspects.empty:
        page.text(diagnosis_view.why_no_suspects(found))
        return
    page.text(wording.suspects_sentence(found.suspects, numbered=page.rows))
    page.small_print(wording.ABOUT_SUSPECTS)
    if page.rows:
        _table_of_rows(page, found.suspect_rows())


def _table_of_rows(page: Page, table: pd.DataFrame) -> None:
    page.table(table.iloc[:_ROWS_SHOWN, :_COLUMNS_SHOWN])
    page.small_print(
        _first(_ROWS_SHOWN, len(table), "row") + _first(_COLUMNS_SHOWN, table.shape[1], "column")
    )


def _first(most: int, count: int, noun: str) -> str:
    return f" These are the first {most} of {counted(count, noun)}." * (count > most)


def _comparison(view: ResultsView, rows: bool) -> Page:
    results, metric, source = view.results, METRICS[view.metric], view.results.source
    names = [*results.columns, *results.classes]
    redact = Redactor([source], names, results.fits["error"].dropna(), rows=rows)
    levels = [view, *(replace(view, level=each) for each in results.levels if each != view.level)]
    about = f"{counted(len(results.contenders), 'method')} on {counted(len(results.y), 'row')}."
    [short] = without_folders(source)
    about += f" {_scored_by(results.settings, view.metric)}"
    page = Page(f"Comparison on {short.name}", about, rows=rows)
    page.finding([view.verdict], *(each.verdict for each in levels[1:]))
    page.numbers(view.readouts())
    if any(each.scored for level in levels for each in level.standings):
        caption = f"Each method's mean {metric.label} on held-out rows, with its 95% interval."
        page.figure(view.scores_figure(), caption, 400)
    if differences := view.differences_figure():
        caption = "Each method's gain over its baseline on the same folds, with its interval."
        page.figure(differences, caption, 400)

    for each in levels:
        if each.standings:
            _ranking(page, each, redact)
    if rows:
        _mistakes(page, view)

    page.heading("How the rows were split")
    page.text(results.protocol, *(describe_rows(results, each.level) for each in levels))
    fit_notes = [
        f"{method}, in {counted(folds, 'fold')} at {each.level.label}: {redact(note)}"
        for each in levels
        for method, folds, note in each.fit_notes().itertuples(index=False)
    ]
    notices = map(redact, (*results.notices, *view.cautions()))
    page.notices(filter(None, [*notices, view.added_baselines(), *fit_notes]))

    page.heading("To run it again")
    if isinstance(spec := results.settings, ExperimentSpec):
        _spec(page, view.command(), spec.replace(source=short, metric=view.metric), source)
    else:
        _settings_only(page, spec, "compare")
    return page


def _scored_by(settings: Settings, metric: str) -> str:
    text = f"{METRICS[metric].label}: {METRICS[metric].help}"
    if settings.cost is not None:
        text += f" A miss costs {settings.cost:g} times as much as a false alarm."
    if (budget := settings.budget) is not None:
        rows = f"{100 * budget:g}% of the rows" if budget < 1 else counted(int(budget), "row")
        text += f" At most {rows} may be flagged."
    return text


def _ranking(page: Page, view: ResultsView, redact: Redactor) -> None:
    page.heading(f"Ranking by {METRICS[view.metric].label} {view.basis}")
    table = view.ranking().replace({"Finding": r"(?s)^failed: .*"}, "failed", regex=True)
    page.table(table, {"Difference": "{:+.3f}"})
    failed = (each for each in view.standings if each.error is not None)
    page.text(*(f"{each.contender.label} failed. {redact(str(each.error))}" for each in failed))
    page.small_print(view.how_tested())
    by_class = class_f1(view.results, view.level).add_prefix("F1 of ")
    if len(by_class):
        page.table(by_class.reset_index(names="Method"))


def _mistakes(page: Page, view: ResultsView) -> None:
    results = view.results
    usable = contenders_with_predictions(results, view.level)
    best = next((each.contender for each in view.standings if each.contender in usable), None)
    if best is None:
        return
    table = results.predictions()
    own = (table[["method", "learner"]] == [best.method, best.learner]).all(axis=1)
    table = table[own & (table["ratio"] == view.level.ratio) & (table["repeat"] == 0)]
    wrong = table[table["true"] != table["predicted"]].sort_values("row")
    page.heading(f"Rows that {best.label} gets wrong at {view.level.label}")
    page.text(f"{len(wrong):,} of {counted(len(table), 'test row')}, in the first repeat.")
    if len(wrong):
        _table_of_rows(page, wrong[["row", "true", "predicted", "score"]])


def _study(study: Study, metric: str, rows: bool) -> Page:
    study = _redacted(study, rows)
    rankings, scale = study.rankings(metric), METRICS[metric]
    methods, sets = (
        counted(len(study.contenders), "method"),
        counted(len(study.finished), "data set"),
    )
    page = Page(f"A study of {methods} on {sets}", _scored_by(study.settings, metric), rows=rows)
    page.finding([each.verdict for each in rankings], *study.problems)
    for each in rankings:
        at = f" at {each.level}" * bool(each.level)
        page.heading(f"Mean ranks by {scale.label}{at}")
        if not each.ranks.empty:
            page.figure(critical_difference_figure(each, study.contenders), each.caption)
        page.table(each.summary(), {"Mean rank": "{:.2f}"})
        page.text(*each.notes)
        if len(pairs := each.pairs()):
            page.heading(f"Pair by pair{at}")
            page.table(pairs)
        page.heading(f"{scale.label} on each data set{at}")
        page.table(each.means.reset_index(allow_duplicates=True))

    page.heading("How the rows were split")
    page.table(study.datasets, {"Rows": "{:,}"})
    page.notices(study.notes[len(study.problems) :])
    page.heading("To run it again")
    if spec := study.spec:
        spec = spec.replace(sources=without_folders(*spec.sources), metric=metric)
        _spec(page, "overlapcore compare --spec spec.json", spec, *spec.sources)
    else:
        _settings_only(page, study.settings, "compare_many")
    return page


def _redacted(study: Study, rows: bool) -> Study:
    errors = [*study.fits["error"].dropna(), *study.left_out.values()]
    redact = Redactor(study.sources, study.names, errors, rows=rows)
    finished = {
        name: replace(
            each,
            notes=tuple(map(redact, each.notes)),
            fits=each.fits.assign(error=each.fits["error"].map(redact, na_action="ignore")),
        )
        for name, each in study.finished.items()
    }
    left_out = {name: redact(why) for name, why in study.left_out.items()}
    return replace(study, finished=finished, left_out=left_out)


def _spec(page: Page, command: str, spec: Spec, *sources: Source) -> None:
    page.code(command)
    page.text(f"{where_to_run(*sources)} It needs this, saved as spec.json:".strip())
    page.code(_on_one_line(spec))


def _settings_only(page: Page, settings: Settings, function: str) -> None:
    page.text(
        f"It was run by {function}() in Python, whose methods may be code, so it has no spec. "
        "Ask its author for the script. These were its settings:"
    )
    page.code(_on_one_line(settings))


def _on_one_line(settings: Settings) -> str:
    """Indented JSON would fill a printed page."""
    return json.dumps(settings.model_dump(mode="json"), ensure_ascii=False)
