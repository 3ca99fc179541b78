"""The label: which column holds it, and which classes its cells name."""

import re
from collections.abc import Collection
from itertools import dropwhile, takewhile

import numpy as np
import pandas as pd

from overlapcore.data.dataset import find_class, rarest_counted
from overlapcore.data.names import named_like_entity, named_like_id
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.categories import gaps, is_letter_code, speller
from overlapcore.io.cells import (
    NO_CATEGORY,
    NO_NUMBER,
    NO_VALUE,
    Written,
    is_among,
    looks_like_number,
    renamed,
    rewrite,
    spread_sample,
)
from overlapcore.io.limits import MAX_CLASSES
from overlapcore.io.roles import holds_dates, why_no_category
from overlapcore.io.table import Table
from overlapcore.notices import Notice, Option, Private
from overlapcore.text import counted, fold, quoted, same_spellings, spell

_SURE_NAME = re.compile(r"(?:class[ _]?)?label|target|标签")
_OUTCOME_NAME = re.compile(r"(?:is[ _]?)?(?:outcome|churn(?:ed)?|fraud|survived|attrition|exited)")
# Features have these names too: a passenger's class, or an earlier default.
_POSSIBLE_NAME = re.compile(
    r"(?:is[ _]?)?(?:class|default|diagnosis|species|klasse|classe|clase|类别|分类|是否.+)"
)
_NOTE_NAME = re.compile(r"remarks?|comments?|notes|备注")
_FEW_CLASSES = 10
_SEVERAL_OUTCOMES = 3

_SMALL_CLASS = 5
_MOST_BEFORE_MERGING = 20 * MAX_CLASSES


def suggest_label(table: Table) -> tuple[str, bool]:
    """The likeliest label column, and whether the file or the column's name says so."""
    if table.label is not None:
        return table.label, True
    cells = table.cells
    folded = {name: fold(name) for name in cells.columns.tolist()}
    own = [name for name in folded if name not in table.results]

    def is_filled(name: str) -> bool:
        return not is_among(cells[name], NO_VALUE).all()

    sure = [name for name in folded if _SURE_NAME.fullmatch(folded[name])]
    outcomes = [name for name in own if _OUTCOME_NAME.fullmatch(folded[name])]
    coordinates = any(folded[name] == "x" and is_filled(name) for name in own)
    possible = [
        name
        for name in own
        if _POSSIBLE_NAME.fullmatch(folded[name]) or (folded[name] == "y" and not coordinates)
    ]
    named = [name for name in own if name in sure + outcomes + possible and _classes(cells[name])]
    if not sure and not named:
        return _by_position(table, list(filter(is_filled, own)) or list(cells)), False
    last = next(filter(is_filled, reversed(own)), None)
    label = (sure or named)[-1]
    rivals = [name for name in named if name != label and len(_classes(cells[name])) > 1]
    if rivals and (label != last or not set(rivals) <= set(possible)):
        raise InputError(
            "More than one column is named like a label: "
            f"{quoted(name for name in cells if name in (label, *rivals))}. Choose the label "
            "column",
            Option("label"),
            ", and ignore any other that gives the answer away",
            Option("ignore"),
            ".",
        )
    return label, not rivals and (label in sure or label == last)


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
    if table.has_header:
        # A remark or a patient's number gives way only to a column that looks like a label.
        rest = list(dropwhile(lambda name: _is_bookkeeping(cells[name]), reversed(names)))
        if len(rest) > 1 and 1 < len(_classes(cells[rest[0]])) <= _FEW_CLASSES:
            return _unless_one_of_several(cells, rest)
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
        "label column",
        Option("label"),
        f" with at most {MAX_CLASSES} values{hint}.",
    )


def _unless_one_of_several(cells: pd.DataFrame, from_last: list[str]) -> str:
    """The last column, unless it ends a run with the same values: any could be the outcome."""
    classes = _classes(cells[from_last[0]])
    alike = list(takewhile(lambda name: _classes(cells[name]) == classes, from_last))
    if len(alike) >= _SEVERAL_OUTCOMES:
        raise InputError(
            f"Any of {quoted(reversed(alike))} could be the label. Choose the label column",
            Option("label"),
            ", and ignore any other that gives the answer away",
            Option("ignore"),
            ".",
        )
    return from_last[0]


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
    written = Written(cells, NO_VALUE)
    sample = written.sample
    return holds_dates(sample) or (_is_text(set(sample)) and bool(why_no_category(written)))


def _is_bookkeeping(cells: pd.Series) -> bool:
    """Whether a column is constant, or by its name holds remarks or says whose row it is."""
    name, count = str(cells.name), Written(cells, NO_VALUE).count_distinct()
    entities = named_like_entity(name) and count > _FEW_CLASSES
    return count == 1 or entities or bool(_NOTE_NAME.fullmatch(fold(name))) or _is_metadata(cells)


def read_classes(cells: pd.Series, declared: Collection[str] = ()) -> tuple[pd.Series, list[str]]:
    """The class of each row that has one, and notices. Declared values are taken as written."""
    codes, distinct = cells.array.factorize()
    counts = pd.Series(np.bincount(codes), distinct).sort_values(ascending=False, kind="stable")
    counts = counts[~counts.index.isin(gaps(NO_VALUE, declared))]
    if is_continuous(list(set(map(spell, counts.index.tolist()))), int(counts.sum())):
        raise InputError(
            f"The label {cells.name!r} is continuous: it has {len(counts):,} different numbers. "
            f"Choose a column of at most {MAX_CLASSES} classes",
            Option("label"),
            ", or cut this one into ranges first.",
        )
    _check_not_too_many(cells, len(counts), _MOST_BEFORE_MERGING)
    doubtful = [text for text in counts.index if text in gaps(NO_CATEGORY, declared)]
    others = counts.drop([*doubtful, "-"], errors="ignore")
    if not declared and len(others) > 1 and all(map(looks_like_number, others.index)):
        counts, doubtful = others, []  # among 0 and 1, NA is R's missing value

    spellings = []
    for texts in same_spellings(counts.to_dict()):
        exact = declared or is_letter_code(texts[0])
        spellings += [[text] for text in texts] if exact else [texts]
    name_of = speller(declared)
    class_of = {text: name_of(texts[0]) for texts in spellings for text in texts}
    y = renamed(cells, codes, list(distinct), list(map(class_of.get, distinct))).dropna()

    notices: list[str] = [
        Notice("The labels ", Private(quoted(texts)), f" are one class, {class_of[texts[0]]!r}.")
        for texts in spellings
        if len(set(map(spell, texts))) > 1
    ]
    if doubtful:
        notices.append(
            Notice(
                f"{doubtful[0]!r} is kept as a class. If it means no label, leave it out",
                Option("leave_out"),
                ".",
            )
        )
    if len(y) < len(cells):
        notices.append(f"Left out {counted(len(cells) - len(y), 'row')} with no label.")
    return y, notices


def regroup(y: pd.Series, options: ReadOptions) -> tuple[pd.Series, str, list[str]]:
    """Leave out and merge classes as asked, check what remains, and choose the positive class."""
    notices = []
    classes = sorted(y.unique()) if options.leave_out or options.merge else []
    left_out = [find_class(name, classes) for name in options.leave_out]
    if left_out:
        dropped = y.isin(left_out)
        y = y[~dropped]
        notices.append(f"Left out {counted(int(dropped.sum()), 'row')} of {quoted(left_out)}.")
    if any(not new.strip() for _, new in options.merge):
        raise InputError("A merged class needs a name.")
    new_name = {find_class(old, classes): new.strip() for old, new in options.merge}
    kept = [name for name in classes if name not in new_name]
    spelling = {fold(name): name for name in kept}
    new_name = {
        old: new if new in kept else spelling.setdefault(fold(new), new)
        for old, new in new_name.items()
    }
    if new_name:
        y = rewrite(y, lambda name: new_name.get(name, name))

    counts = y.value_counts().sort_index()
    if len(counts) < 2:
        found = "no class in any row"
        if len(counts):  # The column may be no label at all, and its value no class.
            found = Notice("only one class, ", Private(repr(counts.index[0])))
        raise InputError(
            f"The label {y.name!r} has ",
            found,
            ", and at least two are needed. Choose another label column",
            Option("label"),
            ", or add rows of another class.",
        )
    _check_not_too_many(y, len(counts), MAX_CLASSES)
    small = counts[counts < _SMALL_CLASS]
    if len(small):
        notices.append(
            Notice(
                f"Classes with fewer than {_SMALL_CLASS} rows: {quoted(small.index)}. They are "
                "kept, but cross-validation needs a row of each class in every fold: merge such "
                "classes or leave them out",
                Option("merge"),
                Option("leave_out"),
                ".",
            )
        )
    if options.positive is None:
        return y, rarest_counted(counts), notices
    return y, find_class(options.positive, counts.index.tolist()), notices


def _check_not_too_many(y: pd.Series, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"The label {y.name!r} has {count:,} classes, and the limit is {MAX_CLASSES}. Choose "
            "another label column",
            Option("label"),
            ", or merge classes",
            Option("merge"),
            ".",
        )
