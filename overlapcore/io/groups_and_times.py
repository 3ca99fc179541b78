"""The columns that decide how rows are split: which rows belong together, and their time order."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats, Labels
from overlapcore.errors import InputError
from overlapcore.io.numerals import NumberReader
from overlapcore.io.roles import DATE, ENTITY, Column, named_like_entity, named_like_id
from overlapcore.io.table import NO_NUMBER, looks_like_number, spread_sample
from overlapcore.text import fold

_FEWEST_GROUPS = 5
_MANY_GROUPS = 20
_MOST_PAIRS = 3000
_PAIRS_PER_GROUP = 8
_MOST_FEATURES = 30
_DIFFERENCES_TO_JUDGE = 15

# The kinds of evidence that a column is an entity, weakest first.
_IDENTIFIER, _ALIKE_NUMBERS, _ALIKE, _NAMED = range(4)

_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b,?(.*)$"


def read_groups(cells: pd.Series) -> Labels:
    """Number the groups from 0. A row with a blank cell is a group of its own."""
    codes, distinct = pd.factorize(cells.mask(cells.isin(NO_NUMBER)))
    merged = pd.factorize(np.array([fold(cell) for cell in distinct.tolist()], dtype=object))[0]
    return _blanks_apart(np.append(merged, -1)[codes])


def _blanks_apart(codes: Labels) -> Labels:
    """Give each -1 a new code."""
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def find_entities(cells: pd.DataFrame, columns: Mapping[str, Column], y: pd.Series) -> list[str]:
    """The columns that seem to identify an entity with several rows, the best group first.

    `columns` holds each column in the role that it would otherwise have.
    """
    rows = _Rows({name: c.values for name, c in columns.items() if c.values is not None}, y)
    ranks = {name: _rank(cells[name], column, rows) for name, column in columns.items()}
    found = {name: rank for name, rank in ranks.items() if rank}
    return sorted(found, key=found.__getitem__, reverse=True)


def _rank(cells: pd.Series, column: Column, rows: "_Rows") -> tuple[int, ...]:
    """Empty if the column is no entity. Between equals the coarser wins: patient over visit."""
    name, numbers = str(cells.name), column.values
    if numbers is not None and numbers.dtype != float:
        numbers = None
    if column.reason in ("date", "added by overlapcore"):
        return ()
    if numbers is not None and ((numbers > np.floor(numbers)).any() or numbers.min() < 0):
        return ()
    written = cells[~cells.isin(NO_NUMBER)] if numbers is None else numbers.dropna()
    sizes = written.value_counts()
    few = len(sizes) < _FEWEST_GROUPS
    # A value that fills most of a column is a placeholder or a category.
    if len(sizes) < 3 or sizes.max() == 1 or (not few and sizes.max() > len(cells) / 2):
        return ()

    many = len(sizes) >= _MANY_GROUPS
    small = many and len(sizes) ** 2 >= len(written)
    in_runs = (written != written.shift()).sum() == len(sizes)
    if named_like_entity(name):
        # A few values in a bare "subject" or "household" may be school subjects, or sizes.
        coded = not few and (in_runs or sizes.index.astype(str).str.fullmatch(r"\D+\d+").all())
        if many or coded or not ENTITY.fullmatch(name):
            return (_NAMED, -len(sizes))

    identifier = column.reason == "ID" or (named_like_id(name) and small)
    alike = False
    if many and sizes.max() <= len(cells) / 5:
        if numbers is None:
            alike = rows.alike_within(read_groups(cells), name, small, ordered=False)
        elif (numbered := _is_numbered(numbers)) or numbers.min() >= 1000 or in_runs:
            # Equal runs, numbered in turn, are a study's design. No measurement falls like that.
            designed = numbered and in_runs and (sizes == sizes.median()).mean() > 0.8
            levels = _blanks_apart(pd.factorize(numbers, sort=True)[0])
            position = list(rows.features).index(name)  # an ID comes before the measurements
            if rows.alike_within(levels, name, small, ordered=not designed):
                return (_ALIKE, -len(sizes)) if numbered else (_ALIKE_NUMBERS, -position)
    if alike:
        return (_ALIKE, -len(sizes))
    return (_IDENTIFIER, -len(sizes)) if identifier else ()


def _is_numbered(numbers: pd.Series) -> bool:
    """Whether the values count up from a start such as 0, 1 or 1001, with few gaps."""
    distinct = np.sort(numbers.dropna().unique())
    return bool(distinct[0] % 100 <= 1 and (np.diff(distinct) == 1).mean() > 0.8)


class _Rows:
    """A table's rows without their copies, which would make every column look like an entity."""

    def __init__(self, features: dict[str, pd.Series], y: pd.Series) -> None:
        self.features, self._y = features, y

    @cached_property
    def _distinct(self) -> Labels:
        """Positions, in a fixed random order."""
        hashes = pd.util.hash_pandas_object(self._y, index=False)
        for values in self.features.values():
            hashes = hashes * 31 + pd.util.hash_pandas_object(values, index=False)
        return np.random.default_rng(0).permutation(np.flatnonzero(~hashes.duplicated()))

    @cached_property
    def _classes(self) -> Labels:
        return pd.factorize(self._y)[0]

    @cached_property
    def _ranks(self) -> dict[str, Floats]:
        """Some numeric features, as ranks so that wild values count for little."""
        names = [name for name, values in self.features.items() if values.dtype == float]
        names = names[:: 1 + len(names) // _MOST_FEATURES]
        return {name: self.features[name].rank().to_numpy() for name in names}

    def alike_within(self, levels: Labels, name: str, small: bool, *, ordered: bool) -> bool:
        """Whether two rows of one level are far more alike than rows of different levels.

        Rows with equal values of a measurement are alike too, but no more so than rows with
        neighbouring values. So if the levels are `ordered`, those are the comparison. Large
        groups may well be categories, and need stronger evidence than `small` ones.
        """
        row, relative, stranger = self._triples(levels, ordered)
        classes = self._classes
        apart = (classes[row] != classes[stranger]).sum()
        within = (classes[row] != classes[relative]).sum()
        if small and apart >= _DIFFERENCES_TO_JUDGE and within <= 0.1 * apart:
            return True
        ratios = []
        for feature, ranks in self._ranks.items():
            near, far = (ranks[row] - ranks[relative]) ** 2, (ranks[row] - ranks[stranger]) ** 2
            if feature != name and (count := (far > 0).sum()) >= _DIFFERENCES_TO_JUDGE:
                by_chance = np.exp(-7 / np.sqrt(count))  # about four standard errors below 1
                ratios.append((np.nanmean([*near, 0]) / np.nanmean(far), by_chance))
        bar = 0.6 if small and len(ratios) > 2 else 0.2
        steady = sum(ratio <= min(bar, by_chance) for ratio, by_chance in ratios)
        return bool(len(ratios) > 1 and steady >= 0.75 * len(ratios))

    def _triples(self, levels: Labels, ordered: bool) -> tuple[Labels, Labels, Labels]:
        """Rows, each with another of its level and with one to compare that with."""
        random = np.random.default_rng(0)
        rows = self._distinct[np.argsort(levels[self._distinct], kind="stable")]
        _, starts, level, sizes = np.unique(
            levels[rows], return_index=True, return_inverse=True, return_counts=True
        )
        place = np.arange(len(rows)) - starts[level]
        paired = np.flatnonzero(place < np.minimum(sizes[level] - 1, _PAIRS_PER_GROUP))
        paired = random.permutation(paired)[:_MOST_PAIRS]
        if ordered:
            beside = np.abs(level[paired] - 1)
            others = starts[beside] + random.integers(sizes[beside])
        else:
            others = random.integers(len(rows), size=len(paired))
        return rows[paired], rows[paired + 1], rows[others]


def read_times(cells: pd.Series, reader: NumberReader) -> Floats:
    """Numbers as they are, and dates as seconds since 1970."""
    if (blank := cells.isin(NO_NUMBER)).any():
        raise _time_error(cells, blank, "has no time", "Fill it in, or delete the row")
    sample = spread_sample(cells, 300).tolist()
    if 2 * sum(looks_like_number(c) and not DATE.fullmatch(c) for c in sample) > len(sample):
        times = reader.read(cells).values
        if times.hasnans:
            raise _time_error(cells, times.isna(), "is no number like the others", "Correct it")
    else:
        distinct = cells.drop_duplicates()
        times = cells.map(_read_dates(distinct).set_axis(distinct))
    if times.nunique() == 1:
        raise InputError(
            f"The time column {cells.name!r} is {cells.iloc[0]!r} in every row. Choose another "
            "time column (--time), or none."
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
    parts = text.str.extract(_YEAR_LAST).dropna()
    plain = _seconds(text[dated].drop(parts.index, errors="ignore"))

    def reading(year: int, month: int, day: int) -> pd.Series:
        century = parts[year].map(lambda y: "" if len(y) > 2 else "19" if int(y) > 68 else "20")
        dates = century.astype("str") + parts[year] + "-" + parts[month].str.zfill(2)
        dates += "-" + parts[day].str.zfill(2) + parts[3]
        seconds = _seconds(dates[parts[month].astype(int) <= 12])
        return pd.concat([plain, seconds]).reindex(cells.index)

    readings = [reading(2, 1, 0), reading(2, 0, 1)]
    if len(parts) and (parts[0].str.len() == 2).all() and (parts[2].str.len() == 2).all():
        # 24/01/31 may start with its year. Days taken for years would spread over decades.
        year_first = reading(0, 1, 2)
        if all(r.hasnans or np.ptp(year_first) < np.ptp(r) for r in readings):
            readings.append(year_first)
    best, *others = sorted(readings, key=lambda times: times.isna().sum())
    remedy = "Write the dates year first, as in 2024-01-31"
    if best.hasnans:
        raise _time_error(cells, best.isna(), "is no date like the others", remedy)
    for other in others:
        if not other.hasnans and (moved := best.rank() != other.rank()).any():
            fault = "does not show which part is the day, and the rows' order depends on it"
            raise _time_error(cells, moved & (best != other), fault, remedy)
    return best


def _seconds(text: pd.Series) -> pd.Series:
    """NaN where unreadable. A time without a zone is taken for UTC."""

    def parse(text: pd.Series, format: str) -> pd.Series:
        times = pd.to_datetime(text, format=format, errors="coerce", utc=True)
        return (times.dt.as_unit("us").astype("int64") / 1e6).where(times.notna())

    seconds = parse(text, "ISO8601")  # far quicker than "mixed"
    return seconds.fillna(parse(text[seconds.isna()], "mixed"))


def _time_error(cells: pd.Series, faulty: pd.Series, fault: str, remedy: str) -> InputError:
    row = faulty.idxmax()
    return InputError(
        f"In the time column {cells.name!r}, row {int(row) + 1:,} ({cells[row]!r}) {fault}. "
        f"{remedy}, or choose another time column (--time)."
    )
