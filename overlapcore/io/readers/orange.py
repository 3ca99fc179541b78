"""Orange's header of three lines: the columns' names, their types and their flags."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from overlapcore.io.table import Table
from overlapcore.notices import Notice, Option
from overlapcore.text import quoted

_NUMERIC = {"c", "continuous"}
_DISCRETE = {"d", "discrete"}
_TEXT = {"s", "string", "text"}
_TYPES = _NUMERIC | _DISCRETE | _TEXT | {"t", "time"}

_CLASS = {"c", "class"}
_WEIGHT = {"w", "weight"}
_FLAGS = _CLASS | _WEIGHT | {"m", "meta", "i", "ignore"}


def is_orange_header(types: Sequence[str], flags: Sequence[str]) -> bool:
    """Whether the two lines below the names are Orange's, and not rows of data."""
    words = [word for cell in flags for word in _words(cell)]
    if not words:
        return len(types) > 1 and _TYPES.issuperset(types)
    return (
        all(kind in _TYPES or len(_words(kind)) != 1 for kind in types)
        and all(word in _FLAGS or "=" in word for word in words)
        # Some column must be a feature, which has no flag.
        and any(_FLAGS.isdisjoint(_words(cell)) for _, cell in zip_longest(types, flags))
        and ("class" in words or not _TYPES.isdisjoint(types))
    )


def with_orange_header(table: Table, types: Sequence[str], flags: Sequence[str]) -> Table:
    """The table, with what the two lines say about its columns."""
    names, blanks = list(table.cells), [""] * table.cells.shape[1]
    kinds = dict(zip(names, [*types, *blanks], strict=False))
    roles = {n: _FLAGS & {*_words(cell)} for n, cell in zip(names, [*flags, *blanks], strict=False)}
    levels = {name: _words(kind) for name, kind in kinds.items() if len(_words(kind)) > 1}
    classes = [name for name in names if roles[name] & _CLASS]
    label = classes[-1] if classes else None
    notices = ["The two lines below the names were read as Orange's column types and flags."]
    if len(classes) > 1:
        notices.append(
            Notice(
                f"Of the classes {quoted(classes)}, the last is the default", Option("label"), "."
            )
        )
    if weights := [name for name in names if roles[name] & _WEIGHT]:
        notices.append(f"The weights in {quoted(weights)} are not used: every row counts once.")
    return replace(
        table.with_declared(levels).with_notices(*notices),
        label=label,
        categories=tuple(name for name in names if kinds[name] in _DISCRETE or name in levels),
        unused=tuple(n for n in names if n != label and (roles[n] or kinds[n] in _TEXT)),
        typed=tuple(name for name in names if kinds[name] in _NUMERIC),
    )


def _words(cell: str | None) -> list[str]:
    """Split at spaces, but not at one that follows a backslash."""
    return [word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |\S)+", cell or "")]
