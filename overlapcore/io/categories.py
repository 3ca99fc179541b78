"""A column of categories: which cells are gaps, and which are spellings of one word."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable

import numpy as np
import pandas as pd

from overlapcore.io.cells import NO_CATEGORY, Written, renamed
from overlapcore.notices import Notice, Private
from overlapcore.text import quoted, same_spellings, spell

_COUNTRY = re.compile("[A-Z]{2}")


def read_categories(column: Written, declared: Collection[str]) -> tuple[pd.Series, int, list[str]]:
    """Each cell's category, how many there are, and notices. Declared values stay as written."""
    cells, (codes, distinct) = column.column, column.levels
    where, missing = f"In column {cells.name!r}, ", gaps(NO_CATEGORY, declared)
    levels, notices = distinct.tolist(), list[str]()
    others = set(levels) - missing
    # Among EU and AS, NA is North America.
    if "NA" in missing and "NA" in levels and others and all(map(_COUNTRY.fullmatch, others)):
        missing -= {"NA"}
        notices.append(Notice(where, Private("'NA'"), " is a code like the others, not a gap."))
    name_of = speller(declared)
    names = [None if level in missing else name_of(level) for level in levels]
    counts: Counter[str] = Counter()
    for name, count in zip(names, np.bincount(codes).tolist(), strict=True):
        if name is not None and not declared:
            counts[name] += count

    spellings = same_spellings(counts)
    words = _spellings_of_words(spellings)
    if apart := [texts for texts in spellings if len(texts) > 1 and texts[0] not in words]:
        example = Private(quoted(apart[0]))
        notices.append(Notice(where, "codes such as ", example, " are kept apart."))
    if words:
        usual = {text: texts[0] for texts in words.values() for text in texts}
        names = [name and usual.get(name, name) for name in names]
        first, *more = words.values()
        merged = Notice(
            where, Private(quoted(first)), " are one category, ", Private(repr(first[0])), "."
        )
        if more:
            merged += Notice(" Likewise ", Private(quoted((texts[0] for texts in more), 3)), ".")
        notices.append(merged)
    return renamed(cells, codes, levels, names), len(set(names) - {None}), notices


def gaps(usual: frozenset[str], declared: Iterable[str]) -> frozenset[str]:
    """The spellings of a missing value, but for those that the file declares to be values."""
    return usual - (set(declared) - {"", "?"}) if declared else usual


def speller(declared: Collection[str]) -> Callable[[str], str]:
    """`spell`, unless it would merge two of the values that a file declares."""
    return spell if len(set(map(spell, declared))) == len(set(declared)) else str


def _spellings_of_words(spellings: list[list[str]]) -> dict[str, list[str]]:
    """Those that are one word typed in several ways, by the commonest. In a code, case counts."""
    varied = [texts for texts in spellings if len(texts) > 1]
    if not varied:
        return {}
    initials = {texts[0].lower() for texts in spellings} in ({"y", "n"}, {"m", "f"}, {"t", "f"})
    # "No" is a word beside "Yes", but "Co" may be a code beside "CO" and "Ni".
    shortest = 2 if any(_has_word(texts[0], 3) for texts in spellings) else 3
    return {
        texts[0]: texts
        for texts in varied
        if initials or all(_has_word(text, shortest) for text in texts)
    }


def _has_word(text: str, shortest: int) -> bool:
    return any(
        word.isalpha()
        and len(word) >= shortest
        and (len(word) > 4 or word in (word.lower(), word.upper(), word.title()))
        and not is_letter_code(word)
        for word in re.split(r"[\W_]+", text)
    )


def is_letter_code(text: str) -> bool:
    """Whether a text is made of repeated letters, like the genotype AaBb or the rating Aaa."""
    return bool(re.fullmatch(r"(?:([a-z])\1++)+", text.lower()))
