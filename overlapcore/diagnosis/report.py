"""The sentences and tables of a diagnosis, for the command, the page and a saved report."""

import math
import textwrap

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.error_split import ErrorSplit
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.diagnosis.where import MISLABELLED, Rule
from overlapcore.text import counted, listed

HEADINGS = {
    "best_error": "missed at best",
    "overlap_share": "in overlap",
    "fisher_ratio": "Fisher ratio",
    "n1": "N1",
    "n3": "N3",
    "kdn": "kDN",
}
FORMATS = {"rows": "{:,}", "width": "{:g}", "Fisher ratio": "{:.3g}"} | dict.fromkeys(
    ["missed at best", "in overlap", "coverage", "N1", "N3", "kDN", *ROW_TYPES], "{:.1%}"
)
"""The columns of the table of classes, by their headings."""
MEASURES = {
    "Missed at best": "the share of the class's held-out rows that the best model gets wrong.",
    "In overlap": "the share of rows inside two or more classes' SVDD boundaries.",
    "Fisher ratio": "the best single feature's (μ₁ − μ₂)²/(σ₁² + σ₂²). Higher is easier.",
    "N1": "the share of rows that the minimum spanning tree joins to another class.",
    "N3": "the share of rows whose nearest neighbour is of another class.",
    "kDN": "the share of other classes among a row's 5 nearest. Idle columns raise it.",
    "Row types": "of those 5, 0 or 1 is safe, 2 or 3 borderline, 4 rare and 5 an outlier.",
}
RULE_FINDINGS = (
    "The rules come from a small tree grown on some of the rows, and are counted on the others. "
    "A part is “mostly” one class at odds of 4 to 1, both as the classes are and at equal sizes, "
    "where a few rows of a rare class count for many. Any other part is mixed. It is “overlap” if "
    "the reference model, with every column, also clearly gets 5% or more of it wrong."
)
NO_RULES = "No short rule tells the classes apart."
ABOUT_SUSPECTS = (
    "A row looks mislabelled if a model that never saw it finds it typical of another class. "
    "Overlap alone puts a few rows there, so check them before you change any."
)
ABOUT_FEATURES = "100%: the classes are alike in this feature. 0%: it alone tells them apart."
_COLUMNS_NAMED = 5
_SUSPECTS_NAMED = 10


def missing_cells(data: Dataset) -> int:
    return int(data.X.isna().to_numpy().sum())


def data_sentence(data: Dataset) -> str:
    ignored = ", ".join(f"{name} ({reason})" for name, reason in data.ignored.items())
    return (
        f"{len(data.X):,} rows, {counted(data.X.shape[1], 'feature')}, "
        f"{counted(missing_cells(data), 'missing cell')}. Label: {data.label}."
    ) + (ignored and f" Not features: {ignored}.")


def error_lines(errors: ErrorSplit) -> str:
    steps = errors.steps | {"What remains": f"{errors.best:.1%} ({errors.interval_text})"}
    if errors.bayes is not None:
        steps["True Bayes error"] = f"{errors.bayes:.1%}"
    heading = "Balanced error, the mean share of a class that is missed, on held-out rows:"
    return "\n".join([heading, *(f"  {name:<25}{text}" for name, text in steps.items())])


def rule_lines(rules: tuple[Rule, ...]) -> str:
    listed = [f"  {rule.text}\n      {rule_counts(rule)}" for rule in rules]
    heading = "Where the classes mix, counted on held-out rows:"
    return "\n".join([heading, *listed, wrapped(RULE_FINDINGS)] if rules else [])


def rule_counts(rule: Rule) -> str:
    return f"{rule.finding}: {counted(rule.rows, 'row')}; {rule.mix}"


def duplicates_sentence(duplicates: int, conflicting: int) -> str:
    return (
        f"Duplicate rows: {duplicates:,}. Rows with a twin of another class, which no model can "
        f"tell apart: {conflicting:,}."
    )


def giveaway_sentence(column: str) -> str:
    return (
        f"{column} alone gives the label away. If it is not known before the label is, ignore "
        "that column (--ignore)."
    )


def columns_sentence(names: tuple[str, ...]) -> str:
    shown = listed((f"“{name}”" for name in names), _COLUMNS_NAMED)
    return shown and f"Columns that separate the classes, best first: {shown}."


def suspects_sentence(suspects: pd.DataFrame, *, numbered: bool = True) -> str:
    if suspects.empty:
        return ""
    rows = suspects.row[suspects.finding == MISLABELLED].astype(str).tolist()
    named = ", ".join(rows[:_SUSPECTS_NAMED] + ["…"] * (len(rows) > _SUSPECTS_NAMED)) * numbered
    return (
        f"Rows that look mislabelled: {len(rows):,}{named and f' (numbers {named})'}. "
        f"Rows with a likelier label that are merely in the overlap: {len(suspects) - len(rows):,}."
    )


def class_measures(classes: pd.DataFrame) -> pd.DataFrame:
    """Indexed by class, with the columns of `FORMATS`."""
    return classes.rename(columns=HEADINGS)[list(FORMATS)]


def class_table(classes: pd.DataFrame, *columns: str) -> str:
    shown = classes[list(columns)].rename(columns=HEADINGS)
    cells = {name: shown[name].map(FORMATS[name].format, na_action="ignore") for name in shown}
    table = pd.DataFrame(cells, dtype=object).fillna("n/a").rename_axis(index=None, columns="class")
    with pd.option_context("display.unicode.east_asian_width", True):
        return table.to_string()


def wrapped(*sentences: str) -> str:
    return "\n".join(
        textwrap.fill(sentence, 100, break_on_hyphens=False) for sentence in sentences if sentence
    )


def percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{share:.1%}"
