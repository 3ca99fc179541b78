"""The label: which column holds it, and which classes its cells name."""

import re
from collections import defaultdict

import pandas as pd

from overlapcore.data.dataset import find_class, rarest_class
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.limits import MAX_CLASSES
from overlapcore.io.roles import holds_dates, named_like_id, why_no_category
from overlapcore.io.table import (
    NO_CATEGORY,
    NO_NUMBER,
    NO_VALUE,
    Table,
    looks_like_number,
    rewrite,
    spread_sample,
)
from overlapcore.text import counted, fold, quoted, spell

_SURE_NAME = re.compile(r"(?:class[ _]?)?label|target|标签")
_LIKELY_NAME = re.compile(
    r"(?:is[ _]?)?(?:class|outcome|churn(?:ed)?|fraud|default|diagnosis|survived|attrition|exited"
    r"|species|klasse|classe|clase|类别|分类|是否.+)"
)
_FEW_CLASSES = 10

_SMALL_CLASS = 5
_MOST_BEFORE_MERGING = 20 * MAX_CLASSES


def suggest_label(table: Table) -> tuple[str, bool]:
    """The likeliest label column, and whether the file or the column's name says so."""
    if table.label is not None:
        return table.label, True
    cells = table.cells
    own = (name for name in cells if name not in table.results)
    names = [name for name in own if not cells[name].isin(NO_VALUE).all()] or list(cells)
    for name in reversed(list(cells)):
        if _SURE_NAME.fullmatch(fold(name)):
            return name, True
    coordinates = any(fold(name) == "x" for name in names)
    for name in reversed(names):
        likely = _LIKELY_NAME.fullmatch(fold(name)) or (fold(name) == "y" and not coordinates)
        if likely and _classes(cells[name]):
            return name, name == names[-1]
    return _by_position(table, names), False


def is_continuous(values: list[str], rows: int) -> bool:
    """Whether these distinct values are measurements and not the names of classes."""
    numbers = [value for value in values if value not in NO_NUMBER]
    if len(numbers) <= 2 or not all(map(looks_like_number, numbers[:1000])):
        return False
    whole = all(re.fullmatch(r"[-+]?\d+(?:[.,]0*)?", value) for value in numbers[:1000])
    return len(numbers) > min(MAX_CLASSES if whole else _FEW_CLASSES, rows / 2)


def _by_position(table: Table, names: list[str]) -> str:
    """Guess the label column from its position and values, when no name gives it away."""
    cells = table.cells
    while len(names) > 2 and _is_metadata(cells[names[-1]]):
        names = names[:-1]
    first, last = names[0], names[-1]
    at_end, at_start = _classes(cells[last]), _classes(cells[first])
    if at_end:
        if table.has_header or len(at_start) < 2:
            return last
        # UCI files often put the class first. Then the last column is like those before it.
        others = [_classes(cells[name]) for name in names[1:-1]]
        ordinary = 2 * others.count(at_end) > len(others) > 1 and at_start not in others
        graded = len(at_end) > _FEW_CLASSES and not _is_text(at_end) and _is_text(at_start)
        return first if ordinary or graded else last
    if _is_text(set(spread_sample(cells[last])) - NO_NUMBER):
        return last  # too many classes, which the next step reports
    candidates = {name: found for name in names if len(found := _classes(cells[name])) > 1}
    if first in candidates and (len(candidates) == 1 or not table.has_header):
        return first
    worded = [name for name, found in candidates.items() if _is_text(found)]
    if len(worded) == 1:
        return worded[0]
    hint = f", such as {quoted(candidates, 5)}" if candidates else ""
    raise InputError(
        f"The last column, {last!r}, is continuous, and no other is clearly the class. Choose a "
        f"label column (--label) with at most {MAX_CLASSES} values{hint}."
    )


def _classes(cells: pd.Series) -> set[str]:
    """The column's values if they could be classes; otherwise none."""
    distinct = cells.unique()
    if len(distinct) > 4 * MAX_CLASSES:
        return set()
    values = {fold(value) for value in distinct.tolist() if value not in NO_VALUE}
    too_many = len(values) > min(MAX_CLASSES, max(2, len(cells) / 2))
    return set() if too_many or is_continuous(list(values), len(cells)) else values


def _is_text(values: set[str]) -> bool:
    return 2 * sum(map(looks_like_number, values)) < len(values)


def _is_metadata(cells: pd.Series) -> bool:
    """Whether a column is a date, an ID or a note. Such columns often come after the label."""
    if named_like_id(str(cells.name)) and not _classes(cells):
        return True
    written = cells[~cells.isin(NO_VALUE)]
    sample = spread_sample(written, 300).tolist()
    return holds_dates(sample) or (_is_text(set(sample)) and bool(why_no_category(written)))


def read_classes(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """The class of each row that has one, and notices."""
    counts = cells.value_counts()
    counts = counts[~counts.index.isin(NO_VALUE)]
    if is_continuous(list(set(map(spell, counts.index.tolist()))), int(counts.sum())):
        raise InputError(
            f"The label {cells.name!r} is continuous: it has {len(counts):,} different numbers. "
            f"Choose a column of at most {MAX_CLASSES} classes (--label), or cut this one into "
            "ranges first."
        )
    _check_not_too_many(cells, len(counts), _MOST_BEFORE_MERGING)
    doubtful = [text for text in counts.index if text in NO_CATEGORY]
    others = counts.drop([*doubtful, "-"], errors="ignore")
    if len(others) > 1 and all(map(looks_like_number, others.index)):
        counts, doubtful = others, []  # among 0 and 1, NA is R's missing value

    spellings = defaultdict(list)
    for text, _ in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        spellings[fold(text)].append(text)
    class_of = {text: spell(texts[0]) for texts in spellings.values() for text in texts}
    y = rewrite(cells, class_of.get).dropna()

    notices = [
        f"The labels {quoted(texts)} are one class, {class_of[texts[0]]!r}."
        for texts in spellings.values()
        if len(set(map(spell, texts))) > 1
    ]
    if doubtful:
        notices.append(
            f"{doubtful[0]!r} is kept as a class. If it means no label, leave it out (--leave-out)."
        )
    if len(y) < len(cells):
        notices.append(f"Left out {counted(len(cells) - len(y), 'row')} with no label.")
    return y, notices


def regroup(y: pd.Series, options: ReadOptions) -> tuple[pd.Series, list[str]]:
    """Leave out and merge classes as asked, and check that what remains can be classified."""
    notices = []
    classes = sorted(y.unique())
    left_out = [find_class(name, classes) for name in options.leave_out]
    if left_out:
        dropped = y.isin(left_out)
        y = y[~dropped]
        notices.append(f"Left out {counted(int(dropped.sum()), 'row')} of {quoted(left_out)}.")
    if any(not new.strip() for _, new in options.merge):
        raise InputError("A merged class needs a name.")
    new_name = {find_class(old, classes): new.strip() for old, new in options.merge}
    spelling = {fold(name): name for name in classes if name not in new_name}
    new_name = {old: spelling.setdefault(fold(new), new) for old, new in new_name.items()}
    y = rewrite(y, lambda name: new_name.get(name, name))

    counts = y.value_counts().sort_index()
    if len(counts) < 2:
        found = f"only one class, {counts.index[0]!r}" if len(counts) else "no class in any row"
        raise InputError(
            f"The label {y.name!r} has {found}, and at least two are needed. Choose another label "
            "column (--label), or add rows of another class."
        )
    _check_not_too_many(y, len(counts), MAX_CLASSES)
    small = counts[counts < _SMALL_CLASS]
    if len(small):
        notices.append(
            f"Classes with fewer than {_SMALL_CLASS} rows: {quoted(small.index)}. They are kept, "
            "but cross-validation needs a row of each class in every fold: merge such classes "
            "(--merge) or leave them out (--leave-out)."
        )
    return y, notices


def choose_positive(y: pd.Series, wanted: str | None) -> str:
    return rarest_class(y) if wanted is None else find_class(wanted, sorted(y.unique()))


def _check_not_too_many(y: pd.Series, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"The label {y.name!r} has {count:,} classes, and the limit is {MAX_CLASSES}. Choose "
            "another label column (--label), or merge classes (--merge)."
        )
