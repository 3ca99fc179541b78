"""Which column holds the class."""

import re

import pandas as pd

from overlapcore.data.cells import (
    NO_NUMBER,
    NO_VALUE,
    fold,
    looks_like_number,
    quoted,
    spread_sample,
)
from overlapcore.data.limits import MAX_CLASSES
from overlapcore.data.roles import holds_dates, named_like_id, why_no_category
from overlapcore.data.table import Table
from overlapcore.errors import InputError

_SURE_NAME = re.compile(r"(?:class[ _]?)?label|target|标签")
_LIKELY_NAME = re.compile(
    r"(?:is[ _]?)?(?:class|outcome|churn(?:ed)?|fraud|default|diagnosis|survived|attrition|exited"
    r"|species|klasse|classe|clase|类别|分类|是否.+)"
)
_FEW_CLASSES = 10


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
    cells = table.cells
    while len(names) > 2 and _is_remark(cells[names[-1]]):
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


def _is_remark(cells: pd.Series) -> bool:
    """A date, an ID or a note, as often follows the class."""
    if named_like_id(str(cells.name)) and not _classes(cells):
        return True
    written = cells[~cells.isin(NO_VALUE)]
    sample = spread_sample(written, 300).tolist()
    return holds_dates(sample) or (_is_text(set(sample)) and bool(why_no_category(written)))
