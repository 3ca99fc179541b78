"""The columns that decide how rows are split: which rows belong together, and their time order."""

from functools import cache, partial

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats, Labels
from overlapcore.data.related import Grouping
from overlapcore.errors import InputError
from overlapcore.io.cells import NO_NUMBER, Written, looks_like_number, spread_sample
from overlapcore.io.numerals import NumberReader
from overlapcore.io.roles import DATE, DATES_FILLED
from overlapcore.notices import Option, Private
from overlapcore.text import fold

_YEAR_LAST = r"^(?P<day>\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))\b,?(?P<time>.*)$"


def read_groups(cells: pd.Series) -> Labels:
    """Number the groups from 0. A row with a blank cell is a group of its own."""
    return Grouping(str(cells.name)).groups(partial(read_keys, cells))


def read_keys(cells: pd.Series, grouping: Grouping) -> pd.Series:
    """What a group's rows share, in one spelling. NaN where the cell is blank."""
    return grouping.keys(cells.mask(cells.isin(NO_NUMBER))).map(cache(fold), na_action="ignore")


def guess_times(cells: pd.Series, reader: NumberReader) -> Floats | None:
    """The times in a column of dates, if it gives an order. A few blanks count as the earliest."""
    written = cells[~cells.isin(NO_NUMBER)]
    if len(written) < DATES_FILLED * len(cells):
        return None
    try:
        times = pd.Series(read_times(written, reader), written.index)
    except InputError:
        return None
    return times.reindex(cells.index, fill_value=times.min()).to_numpy()


def read_times(cells: pd.Series, reader: NumberReader) -> Floats:
    """Numbers as they are, and dates as seconds since 1970."""
    if (blank := cells.isin(NO_NUMBER)).any():
        raise _time_error(cells, blank, "has no time", "Fill it in, or delete the row")
    sample = spread_sample(cells, 300).tolist()
    if 2 * sum(looks_like_number(c) and not DATE.fullmatch(c) for c in sample) > len(sample):
        times = pd.Series(reader.read(Written(cells)).values, cells.index)
        if times.hasnans:
            raise _time_error(cells, times.isna(), "is no number like the others", "Correct it")
    else:
        distinct = cells.drop_duplicates()
        times = cells.map(_read_dates(distinct).set_axis(distinct))
    if times.nunique() == 1:
        raise InputError(
            f"The time column {cells.name!r} is ",
            Private(repr(cells.iloc[0])),
            " in every row. Choose another time column",
            Option("time"),
            ", or none.",
        )
    return times.to_numpy(dtype=float)


def _read_dates(cells: pd.Series) -> pd.Series:
    text = cells.str.replace(r"^(\d{4})年(\d\d?)月(\d\d?)日", r"\1-\2-\3", regex=True)
    text = text.str.replace(r"^(\d{4})年(\d\d?)月$", r"\1-\2", regex=True)
    if text.str.fullmatch(r"\d{4}[- ]?Q[1-4]").all():
        text = text.str[:4] + "-" + text.str[-1].map({"1": "01", "2": "04", "3": "07", "4": "10"})
    clock = text.str.match(r"\d\d?:\d\d") & text.str.fullmatch(DATE.pattern, case=False)
    if clock.all():
        text = "1970-01-01 " + text
    # The parser would make up the year of "March", and the whole date of "today".
    dated = text.str.contains(r"\d{4}") | (text.str.fullmatch(DATE.pattern, case=False) & ~clock)
    # Given dayfirst, pandas swaps a day and a month that do not fit. A format is strict.
    parts = text.str.extract(_YEAR_LAST).dropna()
    plain = _seconds(text[dated].drop(parts.index, errors="ignore"))
    if plain.count() == len(cells):
        return plain
    days = parts["day"].str.replace(r"[-.]", "/", regex=True)
    time_of_day = _seconds("1970-01-01" + parts["time"])

    def read_as(*formats: str) -> pd.Series:
        return pd.concat([plain, _seconds(days, formats) + time_of_day]).reindex(cells.index)

    candidates = [read_as("%d/%m/%Y", "%d/%m/%y"), read_as("%m/%d/%Y", "%m/%d/%y")]
    # 24/01/31 may start with its year. Days taken for years would spread over decades.
    year_first = read_as("%y/%m/%d")
    if all(each.hasnans or np.ptp(year_first) < np.ptp(each) for each in candidates):
        candidates.append(year_first)
    best, *others = sorted(candidates, key=lambda times: times.isna().sum())
    remedy = "Write the dates year first, as in 2024-01-31"
    if best.hasnans:
        raise _time_error(cells, best.isna(), "is no date like the others", remedy)
    for other in others:
        if not other.hasnans and (moved := best.rank() != other.rank()).any():
            fault = "does not show which part is the day, and the rows' order depends on it"
            raise _time_error(cells, moved & (best != other), fault, remedy)
    return best


def _seconds(text: pd.Series, formats: tuple[str, ...] = ("ISO8601", "mixed")) -> pd.Series:
    """By the first format that fits, since "mixed" is slow; else NaN. With no zone, it is UTC."""
    seconds = pd.Series(np.nan, text.index)
    for format in formats:
        times = pd.to_datetime(text[seconds.isna()], format=format, errors="coerce", utc=True)
        seconds = seconds.fillna(times.dropna().dt.as_unit("us").astype("int64") / 1e6)
        if not seconds.hasnans:
            break
    return seconds


def _time_error(cells: pd.Series, faulty: pd.Series, fault: str, remedy: str) -> InputError:
    row = faulty.idxmax()
    return InputError(
        f"In the time column {cells.name!r}, row {int(row) + 1:,} (",
        Private(repr(cells[row])),
        f") {fault}. {remedy}, or choose another time column",
        Option("time"),
        ".",
    )
