"""Each column's role: numeric, category, group, time or ignored."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from statistics import median
from typing import Literal

import pandas as pd

from overlapcore.data.columns import BLANK, FEWEST_BLANKS
from overlapcore.data.names import ENTITY, INDEX_NAME, named_like_entity, named_like_id
from overlapcore.io.numerals import NumberReader, ParsedNumbers, holds_durations
from overlapcore.io.table import (
    LIMIT_SIGN,
    NO_CATEGORY,
    NO_NUMBER,
    Table,
    looks_like_number,
    rewrite,
    spread_sample,
)
from overlapcore.notices import Notice, Option, Private
from overlapcore.text import counted, quoted, same_spellings, spell

Role = Literal["numeric", "category", "group", "time", "ignore"]

FILLED = "(filled)"
"""The level of every cell that is not blank, in a column where only that can be learnt."""

DATES_FILLED = 0.9
"""Dates in a smaller share of the rows cannot be their time."""
# With fewer of its cells filled, such a column cannot be the time or the group either.
_FILLED_ENOUGH = {"date": DATES_FILLED, "ID": 0.5, "free text": 0.5}

_FEW_LEVELS = 12
_MANY_LEVELS = 100
_MIN_SERIAL_ROWS = 30
_ROWS_TO_JUDGE = 10  # in fewer rows, any column can have a different value in each

# "Number" alone says little: an invoice number is an ID, and a Reynolds number is not.
_RECORD = (
    rf"{ENTITY.pattern}|passenger|order|row|sample|record|case|serial|invoice|ticket|policy|claim"
    r"|card|phone|code|id|reference|transaction|registration|roll|tracking|contract|loan|part"
)
_SERIAL_NAME = re.compile(
    r"(?i)(?:^|[\W_]|row)(?:no|nr|code|key)\.?$|^(?:index|row|number|#)$"
    rf"|(?:{_RECORD})(?:id|[\W_]?number)$"
)
_DATE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:date|datetime|timestamp)(?:$|[\W_]))|[a-z]Date$|日期$")
_RUNNING_TOTAL = re.compile(r"(?i)(?<!valid)(?<!effective)(?<=\w)[\W_]?to[\W_]?date$")
_FRACTION = re.compile(r"\d*(?:\.|,(?!\d{3}$))\d*[1-9]\d*")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|(?:19|20)\d\d[-/]\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}|\d{{4}}年\d\d?月(?:\d\d?日)?"
)
DATE = re.compile(rf"(?:{_DAY})(?:[ t,]+{_TIME})?|{_TIME}", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """A feature's values, or the reason why the column is not a feature."""

    values: pd.Series | None = None
    reason: str = ""
    notices: tuple[str, ...] = ()


def read_column(cells: pd.Series, role: Role | None, table: Table, reader: NumberReader) -> Column:
    """Read a column in the role that it was given, or in the one that it seems to have."""
    name = str(cells.name)
    if role == "ignore":
        return Column(reason="by choice")
    if role in ("group", "time"):
        return Column(reason=role)
    if role == "numeric":
        return numeric_column(reader.read(cells))
    if role == "category":
        return _category_column(cells, table)
    if name in table.unused:
        return Column(reason="not among the file's inputs")
    if name in table.results:
        return Column(reason="added by overlapcore")
    first = name == table.cells.columns[0]
    if INDEX_NAME.fullmatch(name) or (first and table.has_header and name in table.unnamed):
        return Column(reason="row index")
    written = cells[~cells.isin(gaps(NO_NUMBER, table.declared.get(name, ())))]
    if written.empty:
        return Column(reason="empty")
    column = _as_it_seems(cells, written, table, reader)
    too_few = _FILLED_ENOUGH.get(column.reason, 0) * len(cells)
    if FEWEST_BLANKS <= len(written) < min(too_few, len(cells) - FEWEST_BLANKS):
        notice = Notice(
            f"Column {name!r} is often blank, and its values are no feature ({column.reason}), so "
            "models see only whether a cell is blank."
        )
        return Column(blank_or_filled(cells), notices=(notice,))
    return column


def _as_it_seems(
    cells: pd.Series, written: pd.Series, table: Table, reader: NumberReader
) -> Column:
    name = str(cells.name)
    sample = spread_sample(written, 300).tolist()
    if name not in table.categories and holds_durations(sample):
        if name in table.typed or not _only_like_durations(sample):
            return _unless_constant(numeric_column(reader.read(cells)))
        if holds_dates(sample):
            notice = Notice(
                f"Column {name!r} was taken for times of day. If it holds durations, or the time "
                "of day matters, make it numeric",
                Option("numeric"),
                ".",
            )
            return Column(reason="date", notices=(notice,))
    if holds_dates(sample):
        return Column(reason="date")
    if named_like_id(name) and not _holds_fractions(name, sample):
        many = written.nunique() > min(_MANY_LEVELS, len(written) / 2)
        return Column(reason="ID") if many else _unless_constant(_category_column(cells, table))

    notices: tuple[str, ...] = ()
    if name not in table.categories and _holds_codes(written, sample):
        notices = (
            Notice(
                f"Column {name!r} has leading zeros, so it was read as codes and not as numbers",
                Option("numeric"),
                ".",
            ),
        )
    elif name not in table.categories and _holds_numbers(sample):
        numbers = reader.read(cells)
        if _is_numeric(numbers):
            reason = _why_no_measurement(numbers.values.dropna(), sample, table)
            return Column(reason=reason) if reason else _unless_constant(numeric_column(numbers))
        notices = (
            Notice(
                f"Column {name!r} was not read as numbers, because it also holds ",
                Private(quoted(numbers.unreadable.unique(), 3)),
                ". To treat those as missing, make it numeric",
                Option("numeric"),
                ".",
            ),
        )
    if reason := why_no_category(written):
        return Column(reason=reason, notices=notices)
    return _unless_constant(_category_column(cells, table, notices))


def blank_or_filled(cells: pd.Series) -> pd.Series:
    return rewrite(cells, lambda cell: BLANK if cell in NO_NUMBER else FILLED)


def _holds_numbers(sample: list[str]) -> bool:
    """With no plain number beside them, <30 and >30 are the names of ranges."""
    numbers = list(filter(looks_like_number, sample))
    return 2 * len(numbers) >= len(sample) and not all(re.match(LIMIT_SIGN, x) for x in numbers)


def _holds_codes(written: pd.Series, sample: list[str]) -> bool:
    """Whether zero-padded numbers are names: few and far apart, or 0117 beside 117."""
    padded = [cell for cell in sample if len(cell) > 2 and cell[0] == "0" and cell.isdecimal()]
    if len(padded) < 0.02 * len(sample) or not all(map(str.isdecimal, sample)):
        return False
    distinct = written.drop_duplicates()
    if distinct.str.lstrip("0").duplicated().any():
        return True
    few = len(distinct) <= min(_MANY_LEVELS, len(written) / 2)
    return few and max(map(float, sample)) - min(map(float, sample)) > 10 * len(distinct)


def _only_like_durations(sample: list[str]) -> bool:
    """Whether these could as well be times of day, or names such as 30s and 5m.

    No clock passes 24:00, and hardly any log is kept mostly before six in the morning.
    """
    hours = [int(found[1]) for cell in sample if (found := re.match(r"(\d+):", cell))]
    if 2 * len(hours) > len(sample) and not any("day" in cell for cell in sample):
        return max(hours) <= 24 and median(hours) >= 6
    return all(re.fullmatch(r"[\d. ]+[dhms]", cell) for cell in sample)


def numeric_column(numbers: ParsedNumbers) -> Column:
    """The values, with a notice for each thing that was not simply a number."""
    name = numbers.values.name
    notices: list[str] = []
    if len(numbers.unreadable):
        notices.append(
            Notice(
                f"Column {name!r} has {counted(len(numbers.unreadable), 'cell')} with no number, "
                "treated as missing: ",
                Private(quoted(numbers.unreadable.unique(), 3)),
                f", first in row {numbers.unreadable.index[0] + 1:,}.",
            )
        )
    if numbers.infinite:
        notices.append(
            f"Column {name!r} has {counted(numbers.infinite, 'infinite value')}, treated as "
            "missing."
        )
    as_percentages = " were taken for percentages, like those beside them"
    as_thousands = Notice(" was taken to group thousands", Option("decimal"))
    readings = [
        ("numbers such as", numbers.bare_percentage, as_percentages),
        ("cells such as", numbers.limit, " were read as numbers just beyond that limit"),
        ("durations such as", numbers.duration, " were read as seconds"),
        ("the mark in", numbers.thousands, as_thousands),
    ]
    notices += [
        Notice(f"In column {name!r}, {kind} ", Private(repr(example)), how, ".")
        for kind, example, how in readings
        if example
    ]
    return Column(numbers.values, notices=tuple(notices))


def gaps(usual: frozenset[str], declared: Iterable[str]) -> frozenset[str]:
    """The spellings of a missing value, but for those that the file declares to be values."""
    return usual - (set(declared) - {"", "?"})


def speller(declared: Collection[str]) -> Callable[[str], str]:
    """`spell`, unless it would merge two of the values that a file declares."""
    return spell if len(set(map(spell, declared))) == len(set(declared)) else str


def _holds_fractions(name: str, sample: list[str]) -> bool:
    """Whether a column such as `pipe ID` holds measurements."""
    fractions = sum(_FRACTION.fullmatch(cell) is not None for cell in sample)
    return not named_like_entity(name) and 2 * fractions > len(sample)


def holds_dates(sample: list[str]) -> bool:
    return sum(DATE.fullmatch(cell) is not None for cell in sample) > 0.8 * len(sample)


def why_no_category(written: pd.Series) -> str:
    """Why a text column is no feature ("ID" or "free text"), or "" if its values repeat."""
    levels, rows = written.nunique(), len(written)
    words = spread_sample(written).str.count(" ").mean() + 1
    hardly_repeat = levels > 0.9 * rows or (
        2 * levels > rows and (levels > _MANY_LEVELS or words > 4)
    )
    if rows < _ROWS_TO_JUDGE or not hardly_repeat:
        return ""
    return "free text" if words > 1.5 else "ID"


def _category_column(cells: pd.Series, table: Table, notices: tuple[str, ...] = ()) -> Column:
    declared, where = table.declared.get(str(cells.name), ()), f"In column {cells.name!r}, "
    missing = gaps(NO_CATEGORY, declared)
    levels = set(cells.unique().tolist())
    others = levels - missing
    # Among EU and AS, NA is North America.
    if "NA" in levels & missing and others and all(re.fullmatch("[A-Z]{2}", x) for x in others):
        missing -= {"NA"}
        notices += (Notice(where, Private("'NA'"), " is a code like the others, not a gap."),)
    name_of = speller(declared)
    values = rewrite(cells, lambda cell: None if cell in missing else name_of(cell))
    if declared:
        return Column(values, "", notices)

    spellings = same_spellings(values.value_counts().to_dict())
    words = _spellings_of_words(spellings)
    if codes := [texts for texts in spellings if len(texts) > 1 and texts[0] not in words]:
        notices += (Notice(where, "codes such as ", Private(quoted(codes[0])), " are kept apart."),)
    if words:
        usual = {text: texts[0] for texts in words.values() for text in texts}
        values = rewrite(values, lambda text: usual.get(text, text))
        first, *more = words.values()
        merged = Notice(
            where, Private(quoted(first)), " are one category, ", Private(repr(first[0])), "."
        )
        if more:
            merged += Notice(" Likewise ", Private(quoted((texts[0] for texts in more), 3)), ".")
        notices += (merged,)
    return Column(values, "", notices)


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


def _unless_constant(column: Column) -> Column:
    assert column.values is not None
    present = column.values.dropna()
    if len(present) and (present != present.iloc[0]).any():
        return column
    if min(len(present), len(column.values) - len(present)) >= FEWEST_BLANKS:  # a tick, or none
        mark = spell(str(present.iloc[0]))
        ticks = column.values.isna().map({False: mark, True: BLANK})
        return Column(ticks.astype("str"), notices=column.notices)
    reason = "constant" if len(present) == len(column.values) else "constant where not missing"
    return Column(reason=reason if len(present) else "empty", notices=column.notices)


def _is_numeric(numbers: ParsedNumbers) -> bool:
    """A few stray words among numbers count as missing values, but 0, 1, 2, 3+ are categories."""
    n_bad, count = len(numbers.unreadable), numbers.values.count()
    if n_bad == 0 or (n_bad <= max(1, 0.02 * count) and count >= 4 * n_bad):
        return True
    return count >= 4 * n_bad and numbers.values.nunique() > _FEW_LEVELS


def _why_no_measurement(values: pd.Series, sample: list[str], table: Table) -> str:
    """Why a column of numbers is no feature ("ID" or "date"), or "" if it is one."""
    name = str(values.name)
    first = name == table.cells.columns[0]
    if len(values) < _ROWS_TO_JUDGE or table.sparse:
        return ""
    if _DATE_NAME.search(name) and not _RUNNING_TOTAL.search(name) and values.min() > 10_000:
        return "date"
    if (values % 1 != 0).any() or values.min() < 0 or values.nunique() < 0.9 * len(values):
        return ""
    counts_rows = first and values.iloc[0] <= 1 and (values.diff().iloc[1:] == 1).all()
    # A serial number may start anywhere, and is still found after sorting or a few deletions.
    serial = len(values) >= _MIN_SERIAL_ROWS and (values.sort_values().diff() == 1).mean() > 0.9
    long_code = first and not table.has_header and values.median() >= 100_000
    zero_padded = any(re.fullmatch(r"0\d{3,}", cell) for cell in sample)
    in_order = name.lower().endswith("number") and values.is_monotonic_increasing
    named = in_order or _SERIAL_NAME.search(name)
    numbered = (counts_rows or serial) and table.cells.shape[1] > 2
    return "ID" if numbered or long_code or zero_padded or named else ""
