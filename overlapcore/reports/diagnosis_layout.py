"""What a diagnosis says, and in what order: for the prompt, the command, the page and a report."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.data.source import without_folders
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.diagnosis.verdict import in_brief
from overlapcore.diagnosis.where import MISLABELLED, MIXED, Rule
from overlapcore.notices import Notice, Private, without_details
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import Palette
from overlapcore.reports import diagnosis_figures as figures
from overlapcore.reports.blocks import (
    ABOUT_ROWS,
    Block,
    Form,
    Picture,
    Section,
    Table,
    Terms,
    Text,
    heading,
    next_command,
    notices,
    short_form,
)
from overlapcore.reports.render_text import as_text
from overlapcore.reports.rerun import diagnosis_code, predict_code, predict_command, where_to_run
from overlapcore.text import counted, listed, quoted

ABOUT_SEPARATION = "100%: this column alone tells the classes apart. 0%: they are alike in it."
_ABOUT_RULES = (
    "The rules come from a small tree grown on some of the rows, and are counted on the others. "
    "A part is “mostly” one class at odds of 4 to 1, both as the classes are and at equal sizes, "
    "where a few rows of a rare class count for many. Any other part is mixed. Its remaining "
    "error is clear if the reference model, with every column, clearly gets 5% or more of it wrong."
)
_ABOUT_SUSPECTS = (
    "A row looks mislabelled if a model that never saw it finds it typical of another class, and "
    "the classes do not merely mix there. Check such rows before you change any."
)
_ABOUT_BALANCED_ERROR = (
    "Balanced error is the share of a class that is missed, averaged over the classes. "
    "The remaining error is the least that was reached on held-out rows, not a proven limit."
)
_MEASURES = {
    "Remaining error": "the share of the class's held-out rows that the best model gets wrong.",
    "Overlap region": "the share of rows inside two or more classes' SVDD boundaries.",
    "Fisher ratio": "the best single feature's (μ₁ − μ₂)²/(σ₁² + σ₂²). Higher is easier.",
    "N1": "the share of rows that the minimum spanning tree joins to another class.",
    "N3": "the share of rows whose nearest neighbour is of another class.",
    "kDN": "other classes' share of a row's 5 nearest. Uninformative columns raise it.",
    "Row types": "of those 5, 0 or 1 is safe, 2 or 3 borderline, 4 rare and 5 an outlier.",
}
_HEADINGS = {
    "best_error": "remaining error",
    "overlap_share": "overlap region",
    "fisher_ratio": "Fisher ratio",
    "n1": "N1",
    "n3": "N3",
    "kdn": "kDN",
}
_FORMATS = {"rows": "{:,}", "width": "{:g}", "Fisher ratio": "{:.3g}"} | dict.fromkeys(
    ["remaining error", "overlap region", "coverage", "N1", "N3", "kDN", *ROW_TYPES], "{:.1%}"
)
# A rule that counts fewer rows, or names a category of fewer, would describe them one by one.
_FEWEST_ROWS_IN_A_RULE = 5
_SUSPECTS_NAMED = 10


def diagnosis_layout(found: Diagnosis, *, for_shell: bool = False) -> list[Section]:
    [shared] = without_folders(found.dataset.source)
    command = predict_command(found, found.dataset.source) if for_shell else ""
    return [
        Section("short", _short(found), Form.SHORT),
        Section("data", _data(found.dataset), Form.GRAPHICAL),
        Section("answer", _answer(found), Form.PAGE),
        Section("finding", _finding(found)),
        Section("picture", _picture(found), Form.REPORT),
        Section("predict", _predict(found, predict_command(found, shared)), Form.REPORT),
        Section("errors", chain(_data(found.dataset), _errors(found)), Form.TERMINAL),
        Section("highlights", _highlights(found), Form.BRIEF),
        Section("where", _where(found), Form.LONG),
        Section("suspects", _suspects(found), Form.LONG),
        Section("classes", _classes(found), Form.LONG),
        Section("features", _features(found), Form.LONG),
        Section("features", _best_feature_picture(found), Form.REPORT_WITH_ROWS),
        Section("notes", [Text(*without_details(found.notes))], Form.BRIEF),
        Section("notes", [Text(*found.notes, style="small")], Form.DETAILS | Form.PAGE),
        Section("method", _method(found), Form.REPORT),
        Section("predict", _predict(found, command), Form.TERMINAL),
    ]


def diagnosis_text(found: Diagnosis) -> str:
    return as_text(diagnosis_layout(found), width=100)


def _short(found: Diagnosis) -> Iterator[Block]:
    yield from short_form(
        f"Diagnosis of {found.dataset.name}",
        _by_class(found, "rows", "best_error", "overlap_share", "coverage", "kdn", *ROW_TYPES),
        found.verdict,
        Notice("Next step: ", found.next_step),
        f"The overlap region and the coverage come from SVDDs with {found.svdd_settings}.",
        *found.notes,
    )


def _by_class(found: Diagnosis, *columns: str) -> pd.DataFrame:
    return found.classes[list(columns)].rename(columns=_HEADINGS).reset_index()


def _data(data: Dataset) -> Iterator[Block]:
    text = (
        f"{data.name}: {len(data.X):,} rows, {counted(data.X.shape[1], 'feature')}, "
        f"{counted(data.X.isna().to_numpy().sum(), 'missing cell')}. Label: {data.label}."
    )
    for name, role in data.ignored.items():
        if role in ("group", "time"):  # A notice names the columns that play no part.
            text += f" {role.capitalize()}: {name}."
    yield Text(text, style="small")


def _answer(found: Diagnosis) -> Iterator[Block]:
    verdict, step = in_brief(found.verdict, found.errors, found.key_columns, found.errors_without)
    yield Text(verdict, Notice("Next step: ", step))


def _finding(found: Diagnosis) -> Iterator[Block]:
    yield Text(found.verdict, style="finding")
    yield Text(Notice("Next step: ", found.next_step))


def _picture(found: Diagnosis) -> Iterator[Block]:
    yield from ABOUT_ROWS
    yield main_picture(found, Palette(found.dataset.classes))


def _predict(found: Diagnosis, command: str) -> Iterator[Block]:
    if found.predict_settings and (errors := found.errors_to_expect):
        how = f"To predict new rows with the model that reached {errors.best:.1%}"
        how += "" if command else ", in Python"
        yield from next_command(how, command or predict_code(found))


def main_picture(found: Diagnosis, palette: Palette) -> Picture:
    data, key, without = found.dataset, found.key_columns, found.errors_without
    if found.errors is None:
        return sizes_picture(data, palette)
    errors, caption = found.errors_to_expect or found.errors, _ABOUT_BALANCED_ERROR
    basis = f"What the best model still misses, averaged over the classes{_on_tested_rows(found)}"
    readouts = [
        Readout("Remaining error", f"{errors.best:.1%}", basis, errors.interval_text),
        Readout("Guessing", f"{errors.chance:.0%}", help="The error of a random answer."),
        _imbalance(data),
    ]
    if key and without:
        word, other = ("with", found.errors) if found.giveaways else ("without", without)
        label = f"Error {word} {quoted(key.names, 1)}"
        readouts.insert(1, Readout(label, f"{other.best:.1%}", help=other.interval_text))
    if key and found.giveaways:
        measured = "without" if without else "with"
        caption = f"The bars are measured {measured} {quoted(key.names)}. {caption}"
    if errors.bayes is not None:
        detail = "The least possible, known for generated data"
        readouts.insert(1, Readout("True Bayes error", f"{errors.bayes:.1%}", detail))
    return Picture(figures.error_parts(errors), caption, 280, readouts, only=Form.GRAPHICAL)


def _on_tested_rows(found: Diagnosis) -> str:
    rows = len(found.dataset.y)
    tested = found.errors.tested if found.errors else rows
    return f", on {tested:,} of {rows:,} rows" if tested < rows else ""


def sizes_picture(data: Dataset, palette: Palette) -> Picture:
    caption = (
        f"{counted(len(data.y), 'row')} in {len(data.classes):,} classes, with "
        f"{counted(data.X.shape[1], 'feature')}."
    )
    figure = figures.class_sizes(data.counts, palette)
    return Picture(figure, caption, _bars_height(data), [_imbalance(data)], only=Form.GRAPHICAL)


def _bars_height(data: Dataset) -> int:
    return min(400, 90 + 45 * len(data.classes))


def _imbalance(data: Dataset) -> Readout:
    most, fewest = max(data.counts.values()), min(data.counts.values())
    return Readout(
        "Imbalance",
        f"{most / fewest:,.1f}:1",
        help=f"The largest class has {counted(most, 'row')}, and the smallest {fewest:,}.",
    )


def _errors(found: Diagnosis) -> Iterator[Block]:
    """The main picture, in words."""
    if errors := found.errors:
        steps = {"Guessing": f"{errors.chance:.1%}", **errors.steps}
        steps["Remaining error"] = f"{errors.best:.1%} ({errors.interval_text})"
        if found.key_columns and (without := found.errors_without):
            name = f"Without {quoted(found.key_columns.names, 1)}"
            steps[name] = f"{without.best:.1%} ({without.interval_text})"
        if errors.bayes is not None:
            steps["True Bayes error"] = f"{errors.bayes:.1%}"
        yield heading(f"Held-out balanced error{_on_tested_rows(found)}:", Form.TERMINAL)
        yield Terms(steps)
        yield Text(_ABOUT_BALANCED_ERROR, only=Form.DETAILS)


def _highlights(found: Diagnosis) -> Iterator[Block]:
    yield Text(_best_columns(found, most=3))
    if found.rules and (rule := found.rules[0]).mostly is None:
        yield Text(f"Where {rule.text}, the rows are {_described(rule)}.")
    if (found.suspects.finding == MISLABELLED).any():
        yield Text(_mislabelled(found))
    yield Text("Add --details for the rules, the overlap region, each class and the definitions.")


def _telling_columns(found: Diagnosis) -> pd.Series:
    """Columns are ranked by separation everywhere. These have significant evidence too."""
    return found.separation[found.separation.index.isin(found.separating_columns)]


def _best_columns(found: Diagnosis, most: int) -> str:
    columns = listed((f"“{k}” {v:.0%}" for k, v in _telling_columns(found).items()), most)
    return columns and f"Columns that tell the classes apart, by separation: {columns}."


def _described(rule: Rule) -> str:
    return f"{rule.finding}: {rule.rows:,} of {rule.held_out:,} held out; {rule.mix}"


def _mislabelled(found: Diagnosis) -> Notice:
    rows = found.suspects.row[found.suspects.finding == MISLABELLED].astype(str).tolist()
    numbers = f" (at row {listed(rows, _SUSPECTS_NAMED)})" if rows else ""
    return Notice(f"Rows that look mislabelled: {len(rows):,}", Private(numbers, public=""), ".")


def _where(found: Diagnosis) -> Iterator[Block]:
    yield heading("Where the classes mix")
    yield Text(_best_columns(found, most=5), only=~Form.PAGE)
    if found.giveaways:
        yield Text("These rules may use the columns that give the label away.", style="warning")
    if not found.rules:
        yield Text("No short rule tells the classes apart.", only=Form.GRAPHICAL)
        return
    rules = {rule.text: _described(rule) for rule in found.rules}
    broad = (rule.text for rule in found.rules if rule.fewest_rows >= _FEWEST_ROWS_IN_A_RULE)
    general = {text: rules[text] for text in broad}
    yield heading("Where the classes mix:", Form.DETAILS)
    yield Terms(rules, long=True, only=~Form.REPORT_WITHOUT_ROWS)
    yield Terms(general, long=True, only=Form.REPORT_WITHOUT_ROWS)
    if hidden := len(rules) - len(general):
        left_out = f"Left out: {counted(hidden, 'rule')} that would single out a few rows."
        yield Text(left_out, only=Form.REPORT_WITHOUT_ROWS)
    yield Text(_ABOUT_RULES, style="small")


def _suspects(found: Diagnosis) -> Iterator[Block]:
    yield heading("Suspect labels")
    suspects = found.suspects
    if found.errors and (untested := len(found.dataset.y) - found.errors.tested):
        yield Text(f"{counted(untested, 'row')} went untested, and cannot be suspects.")
    if suspects.empty:
        why = "Labels can be judged only where a model tells the classes apart."
        if found.errors and found.errors.signal:
            why = "Every tested row has its likeliest label."
        yield Text(why, only=Form.GRAPHICAL)
        return
    mixed = f"Rows with a likelier label that are merely mixed: {sum(suspects.finding == MIXED):,}."
    yield Text(Notice(_mislabelled(found), " ", mixed))
    yield Table(found.suspect_rows(), most_rows=25, only=Form.PAGE | Form.REPORT_WITH_ROWS)
    yield Text(_ABOUT_SUSPECTS, style="small", only=Form.GRAPHICAL)


def _classes(found: Diagnosis) -> Iterator[Block]:
    yield heading("Class by class")
    figure = figures.row_types(found.classes, sampled=found.neighbour_rows < len(found.dataset.y))
    caption = "A row's type says how many of its 5 nearest neighbours are of another class."
    yield Picture(figure, caption, _bars_height(found.dataset), only=Form.GRAPHICAL)
    yield Text(found.svdd_sentence)
    measures = "rows", "width", "overlap_share", "coverage", "fisher_ratio", "n1", "n3"
    for columns in (measures, ("best_error", "kdn", *ROW_TYPES)):
        yield Table(_by_class(found, *columns), _FORMATS, missing="n/a")
    yield Terms(_MEASURES)
    yield Text(
        f"Duplicate rows: {found.duplicate_rows:,}. Rows with a duplicate in another class, which "
        f"no model can tell apart: {found.conflicting_rows:,}."
    )


def _features(found: Diagnosis) -> Iterator[Block]:
    yield heading("Features")
    if found.key_columns:
        yield Text(found.key_columns.notice, style="warning", only=Form.REPORT)
    table = found.separation.reset_index()
    yield Table(table, {"separation": "{:.0%}"}, most_rows=15, only=Form.REPORT | Form.DETAILS)
    yield Text(ABOUT_SEPARATION, style="small", only=Form.REPORT | Form.DETAILS)


def _best_feature_picture(found: Diagnosis) -> Iterator[Block]:
    """It needs rows, since a histogram's ends, and its lone bars, are single rows' values."""
    yield feature_picture(found, best_feature(found), Palette(found.dataset.classes))


def best_feature(found: Diagnosis) -> str:
    return [*_telling_columns(found).index, *found.separation.index][0]


def feature_picture(found: Diagnosis, name: str, palette: Palette) -> Picture:
    """One feature's distribution in each class."""
    data, caption = found.dataset, f"The separation of “{name}” is {found.separation[name]:.0%}."
    return Picture(figures.distribution(data.X[name], data.y, palette), caption)


def _method(found: Diagnosis) -> Iterator[Block]:
    yield heading("How the rows were split")
    yield Text(found.protocol)
    yield from notices(*found.dataset.notices, *found.notes)
    yield heading("To run it again")
    yield Text(diagnosis_code(found), style="code")
    yield Text(where_to_run(found.dataset.source))
