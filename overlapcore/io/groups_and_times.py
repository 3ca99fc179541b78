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
from overlapcore.notices import Option, Private
from overlapcore.text import fold

_FEWEST_GROUPS = 5
# Under an ordinary name, fewer values than these are a category, however alike their rows.
_SEVERAL_GROUPS = 10
_MANY_GROUPS = 20
# Levels with this many rows each may as well be categories as entities.
_ROWS_OF_A_CATEGORY = 10
_MOST_PAIRS = 3000
_PAIRS_PER_GROUP = 8
_MOST_FEATURES = 30
_DIFFERENCES_TO_JUDGE = 15
# Squared differences within a level, as a share of those between levels.
_ALIKE_AT, _VERY_ALIKE_AT = 0.6, 0.2

# The kinds of evidence that a column is an entity, weakest first.
_DOUBTFUL, _IDENTIFIER, _ALIKE_NUMBERS, _ALIKE, _NAMED = range(5)

_YEAR_LAST = r"^(?P<day>\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))\b,?(?P<time>.*)$"


def read_groups(cells: pd.Series) -> Labels:
    """Number the groups from 0. A row with a blank cell is a group of its own."""
    codes, distinct = pd.factorize(cells.mask(cells.isin(NO_NUMBER)))
    merged = pd.factorize(np.array([fold(cell) for cell in distinct.tolist()], dtype=object))[0]
    return _blanks_apart(np.append(merged, -1)[codes])


def _blanks_apart(codes: Labels) -> Labels:
    """Give each -1 a new code."""
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def find_entities(
    cells: pd.DataFrame, columns: Mapping[str, Column], y: pd.Series, roles: Mapping[str, str]
) -> list[str]:
    """The columns that seem to identify an entity with several rows, the best group first.

    `columns` holds each column in the role that it would otherwise have, and `roles` the user's.
    Where either guess would give a wrong score, the user is asked.
    """
    rows = _Rows({name: c.values for name, c in columns.items() if c.values is not None}, y)
    ranks = {name: _rank(cells[name], column, rows) for name, column in columns.items()}
    found = {name: rank for name, rank in ranks.items() if rank and rank[0] != _DOUBTFUL}
    doubtful = [name for name, rank in ranks.items() if rank and name not in {*found, *roles}]
    if doubtful and not found and "group" not in roles.values():
        raise InputError(
            f"All rows with one value of {doubtful[0]!r} have the same label. If it identifies "
            "something with several rows, such as a patient, make it the group",
            Option("group"),
            ". If it is a feature, give it that role",
            Option("category"),
            Option("numeric"),
            ".",
        )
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
    if _is_named(name, written, sizes):
        return (_NAMED, -len(sizes))
    evidence = None if few else _evidence_in_rows(cells, numbers, written, sizes, rows)
    if evidence == _ALIKE_NUMBERS:  # An ID comes before the measurements.
        return (evidence, -list(rows.features).index(name))
    is_identifier = column.reason == "ID" or (named_like_id(name) and _has_small_levels(sizes))
    if is_identifier and evidence != _ALIKE:
        evidence = _IDENTIFIER
    return () if evidence is None else (evidence, -len(sizes))


def _is_named(name: str, written: pd.Series, sizes: pd.Series) -> bool:
    """A few values in a bare "subject" or "household" may be school subjects, or sizes."""
    if not ENTITY.fullmatch(name) or len(sizes) >= _MANY_GROUPS:
        return named_like_entity(name)
    if written.dtype == float:
        return len(sizes) > _FEWEST_GROUPS and _stands_in_runs(written, sizes)
    return len(sizes) > _FEWEST_GROUPS and bool(sizes.index.str.fullmatch(r"\D+\d+").all())


def _evidence_in_rows(
    cells: pd.Series, numbers: pd.Series | None, written: pd.Series, sizes: pd.Series, rows: "_Rows"
) -> int | None:
    """What the other columns say: whether rows of one value share their label, or features."""
    name = str(cells.name)
    named, many = named_like_entity(name) or named_like_id(name), len(sizes) >= _MANY_GROUPS
    if not named and (len(sizes) < _SEVERAL_GROUPS or sizes.max() > len(cells) / 5):
        return None
    numbered = numbers is not None and _is_numbered(numbers)
    like_codes = (
        numbers is None or numbered or numbers.min() >= 1000 or _stands_in_runs(written, sizes)
    )
    one_label = rows.fixes_label(written)
    if not (one_label or (like_codes and (many or named))):
        return None

    if numbers is None:
        levels = read_groups(cells)
    else:
        levels = _blanks_apart(pd.factorize(numbers, sort=True)[0])
    found = _ALIKE if numbers is None or numbered else _ALIKE_NUMBERS
    # Large levels may well be categories, and need stronger evidence.
    bar = _ALIKE_AT if one_label or named or _has_small_levels(sizes) else _VERY_ALIKE_AT
    if rows.share_features(levels, name, bar, ordered=numbers is not None):
        return found
    # Equal runs, numbered in turn, are a study's design: neighbours may have one label too.
    designed = (
        numbered and _stands_in_runs(written, sizes) and (sizes == sizes.median()).mean() > 0.8
    )
    if not like_codes or not rows.share_label(levels, ordered=numbers is not None and not designed):
        return None
    if sizes.mean() < _ROWS_OF_A_CATEGORY and many:
        return found
    return _DOUBTFUL if one_label else None


def _has_small_levels(sizes: pd.Series) -> bool:
    return len(sizes) >= _MANY_GROUPS and len(sizes) ** 2 >= sizes.sum()


def _stands_in_runs(written: pd.Series, sizes: pd.Series) -> bool:
    return bool((written != written.shift()).sum() == len(sizes))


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
        """Some numeric features, as ranks so that outliers count for little."""
        names = [name for name, values in self.features.items() if values.dtype == float]
        names = names[:: 1 + len(names) // _MOST_FEATURES]
        return {name: self.features[name].rank().to_numpy() for name in names}

    def fixes_label(self, written: pd.Series) -> bool:
        """Whether all rows with one of these values have the same label."""
        classes = pd.Series(self._classes, self._y.index)[written.index].groupby(written)
        return bool((classes.min() == classes.max()).all())

    def share_label(self, levels: Labels, *, ordered: bool) -> bool:
        """Whether two rows of one level differ in label a tenth as often as others, or less."""
        own, related, unrelated = (self._classes[each] for each in self._triples(levels, ordered))
        apart = (own != unrelated).sum()
        return bool(apart >= _DIFFERENCES_TO_JUDGE and (own != related).sum() <= 0.1 * apart)

    def share_features(self, levels: Labels, name: str, bar: float, *, ordered: bool) -> bool:
        """Whether three quarters of the other features vary far less within levels than between."""
        row, related, unrelated = self._triples(levels, ordered)
        ratios = []
        for feature, ranks in self._ranks.items():
            if not ordered:  # Rows that only share a label are no more related for that.
                ranks = ranks - pd.Series(ranks).groupby(self._classes).transform("mean").to_numpy()
            near, far = (ranks[row] - ranks[related]) ** 2, (ranks[row] - ranks[unrelated]) ** 2
            if feature != name and (count := (far > 0).sum()) >= _DIFFERENCES_TO_JUDGE:
                by_chance = np.exp(-7 / np.sqrt(count))  # about four standard errors below 1
                ratios.append((np.nanmean([*near, 0]) / np.nanmean(far), by_chance))
        bar = bar if len(ratios) > 2 else _VERY_ALIKE_AT
        steady = sum(ratio <= min(bar, by_chance) for ratio, by_chance in ratios)
        return bool(len(ratios) > 1 and steady >= 0.75 * len(ratios))

    def _triples(self, levels: Labels, ordered: bool) -> tuple[Labels, Labels, Labels]:
        """Rows, each with another of its level and with one to compare that with.

        Rows with equal values of a measurement are alike too, but no more so than rows with
        neighbouring values. So if the levels are `ordered`, those are the comparison.
        """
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
    days = parts["day"].str.replace(r"[-.]", "/", regex=True)
    time_of_day = _seconds("1970-01-01" + parts["time"])
    plain = _seconds(text[dated].drop(parts.index, errors="ignore"))

    def read_as(*formats: str) -> pd.Series:
        return pd.concat([plain, _seconds(days, formats) + time_of_day]).reindex(cells.index)

    readings = [read_as("%d/%m/%Y", "%d/%m/%y"), read_as("%m/%d/%Y", "%m/%d/%y")]
    # 24/01/31 may start with its year. Days taken for years would spread over decades.
    year_first = read_as("%y/%m/%d")
    if all(each.hasnans or np.ptp(year_first) < np.ptp(each) for each in readings):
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


def _seconds(text: pd.Series, formats: tuple[str, ...] = ("ISO8601", "mixed")) -> pd.Series:
    """By the first format that fits, since "mixed" is slow; else NaN. With no zone, it is UTC."""
    seconds = pd.Series(np.nan, text.index)
    for format in formats:
        times = pd.to_datetime(text[seconds.isna()], format=format, errors="coerce", utc=True)
        seconds = seconds.fillna(times.dropna().dt.as_unit("us").astype("int64") / 1e6)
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
