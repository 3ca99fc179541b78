"""From the label column's text to classes."""

from collections import defaultdict

import pandas as pd

from overlapcore.data.cells import (
    NO_CATEGORY,
    NO_VALUE,
    counted,
    fold,
    looks_like_number,
    quoted,
    rewrite,
    spell,
)
from overlapcore.data.dataset import find_class, rarest_class
from overlapcore.data.label_column import is_continuous
from overlapcore.data.limits import MAX_CLASSES
from overlapcore.data.options import ReadOptions
from overlapcore.errors import InputError

_SMALL_CLASS = 5
_MOST_BEFORE_MERGING = 20 * MAX_CLASSES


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
        counts, doubtful = others, []  # among 0 and 1, NA is how R writes a gap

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
