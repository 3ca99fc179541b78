"""The candidates for related rows: a column, a part of an ID, a date, and consecutive rows."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import chi2_contingency

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.data.columns import float_columns, with_gaps_blank
from overlapcore.data.likeness import CLOSE, Likeness, excess
from overlapcore.data.names import named_like_birth_date, named_like_identifier
from overlapcore.data.splitting import cut_folds, time_periods
from overlapcore.notices import Notice
from overlapcore.text import quoted

# The `excess` of close pairs that counts. An ID or a date is there to say which rows belong
# together, so less is asked of it than of a feature or of the rows' order.
_ALIKE_IF_EXPECTED, _ALIKE = 0.1, 0.3
_SAME_LABEL_IF_EXPECTED, _SAME_LABEL = 0.5, 0.9
# With fewer values a column is a plain category, or a scale such as 1 to 5.
_FEWEST_IDS, _FEWEST_ENTITIES = 6, 10
# Where the evidence is partial, the levels must be many, and each too small to learn a category by.
_MANY_ENTITIES, _ROWS_OF_A_CATEGORY = 20, 10
_LEAST_CODE = 1000  # Smaller numbers that repeat are mostly counts, ages and scores.
# The share of the best evidence at which a coarser grouping wins: see `find_grouping`.
_NEARLY_AS_STRONG = 0.6
_CELLS_JUDGED = 200
_NUMBERS_MEASURED, _FEATURES_SCREENED, _ROWS_SCREENED = 10, 10, 2000
_WORDS = r"\d+|[^\W\d_]+"
_MOST_WORDS = 8  # Each costs two more candidates, and longer texts are seldom IDs.
# Rank correlations. A feature that tracks the date or the order makes neighbours alike by itself.
_RESTATES_THE_DATE, _FOLLOWS_THE_ORDER, _COUNTS_FROM_THE_DATE = 0.98, 0.9, -0.7
_FURTHER_ON = 10  # Rows so far apart are past most entities' runs, but still near in a sort.
_RUNS_PER_CLASS = 10  # One for each of the default folds.
# The fewest pairs of serial numbers that differ by one: if they rise down the table, and if not.
# A table of one row for each age or year seldom has a hundred.
_STEPS_IN_ORDER, _STEPS_IN_ANY_ORDER = 25, 100
_STEPS_FOR_A_TIE = 25  # Measurements have about two.


@dataclass(frozen=True)
class Grouping:
    """Rows that share a column's value or, given `words`, those words and numbers of it."""

    column: str
    words: slice | None = None
    unclear: bool = False
    """The column fixes the label, but may as well be a category."""
    measured: bool = False
    """It may as well be a measurement, such as a product's price, so it stays a feature."""
    for_blanks: "Grouping | None" = None
    """What keeps rows together where this column is blank."""

    def groups(self, read_keys: Callable[["Grouping"], pd.Series]) -> Indices:
        """Each row's group, numbered from 0. A row with no key is a group of its own."""
        own = _Levels(read_keys(self))
        return own.filled(self.for_blanks.groups(read_keys)) if self.for_blanks else own.of_rows

    def keys(self, cells: pd.Series) -> pd.Series:
        if self.words is None:
            return cells
        words, find = self.words, re.compile(_WORDS).findall
        texts = cells.to_numpy(object, na_value="")
        keys = [" ".join(find(text)[words]) or None for text in texts]
        return pd.Series(keys, cells.index, "str", cells.name)

    def question(self, as_group: str, as_feature: Notice) -> Notice:
        return Notice(
            f"All rows with one value of {self.column!r} have the same label. If it identifies "
            "something with several rows, such as a patient, ",
            as_group,
            ". If it is a feature, ",
            as_feature,
            ".",
        )

    def describe(self) -> str:
        text = f"the rows of each {quoted([self.column])}"
        if self.words is not None:
            text = f"the rows that share the repeating part of {quoted([self.column])}"
        return f"{text} (where blank, {self.for_blanks.describe()})" if self.for_blanks else text


class _Levels:
    """A column's distinct keys, and how many rows have each."""

    def __init__(self, keys: pd.Series) -> None:
        self.name, self.is_number = keys.name, keys.dtype == float
        cells = keys.to_numpy() if self.is_number else keys.array
        codes, self.keys = pd.factorize(cells, sort=self.is_number)
        self.blank = codes < 0
        self.sizes = np.bincount(codes[~self.blank])
        self.of_rows = np.where(self.blank, len(self.keys) - 1 + np.cumsum(self.blank), codes)

    def repeat(self, fewest: int) -> bool:
        """Whether there are enough, some repeat, and no placeholder or blank fills most rows."""
        if len(self.sizes) < fewest or self.sizes.max() == 1:
            return False
        rows = len(self.of_rows)
        return bool(2 * max(self.sizes.max(), rows - self.sizes.sum()) <= rows)

    def filled(self, others: Indices) -> Indices:
        """Each row's level. A blank row takes that of a row in its other group, if one has any."""
        level_of = len(self.keys) + np.arange(others.max() + 1)
        level_of[others[~self.blank]] = self.of_rows[~self.blank]
        levels = np.where(self.blank, level_of[others], self.of_rows)
        return np.unique(levels, return_inverse=True)[1]

    def count_up(self) -> bool:
        """Whether they are numbers that count up from such as 0, 1 or 1001, with few gaps."""
        return self.is_number and self.keys[0] % 100 <= 1 and (np.diff(self.keys) == 1).mean() > 0.8


_Candidate = tuple[Grouping, _Levels]


def find_grouping(
    rows: Likeness, columns: pd.DataFrame, spare: Collection[str] = ()
) -> Grouping | None:
    """The column that best identifies something with several rows, such as a patient.

    `spare` are columns that are known to be IDs, and would otherwise go unused.
    """
    found, columns = [], with_gaps_blank(columns)
    distinct = columns if len(rows.rows) == len(columns) else columns.iloc[rows.rows]
    for name, cells in _likeliest(rows, _without_fractions(distinct)).items():
        own = _Levels(cells)
        is_unique = not own.is_number and 2 * len(own.sizes) > own.sizes.sum()
        # Measuring cannot tell 30 patients from 30 wards. A name settles that, and nothing else.
        is_id = is_unique or name in spare or named_like_identifier(name)
        for grouping in (Grouping(name), *(_parts(name, cells) if is_unique else ())):
            levels = _Levels(grouping.keys(cells)) if grouping.words else own
            strength, unclear = _evidence(rows, levels, is_id=is_id)
            if strength:
                measured = own.is_number and not (is_id or own.count_up())
                judged = replace(grouping, unclear=unclear, measured=measured)
                found.append((strength, (judged, levels)))
    if not found:
        # Too few rows may repeat to tell. An unused ID costs no feature as the group.
        unused = _without_fractions(columns[list(spare)])
        return next((Grouping(n) for n in unused if _Levels(unused[n]).repeat(_FEWEST_IDS)), None)
    # A patient wins over their clinic, which is less alike, and their visits, which are finer.
    best = max(strength for strength, _ in found)
    strong = [each for strength, each in found if strength >= _NEARLY_AS_STRONG * best]
    (first, _), (second, _) = min(product(strong, repeat=2), key=lambda pair: _rank(*pair))
    return first if second is first else replace(first, for_blanks=second)


def _rank(first: _Candidate, for_blanks: _Candidate) -> tuple[int, ...]:
    """Lowest for the surest candidate that makes the fewest groups, with another for its blanks."""
    (grouping, own), (second, other) = first, for_blanks
    doubts = grouping.unclear, grouping.measured, second.unclear
    groups = own.filled(other.of_rows) if own.blank.any() else own.of_rows
    return *doubts, groups.max(), own.blank.sum(), second is not grouping


def _without_fractions(columns: pd.DataFrame) -> pd.DataFrame:
    """Fractions among a column's first values are measurements, even if some others are words."""
    is_float, numbers = float_columns(columns)
    first = ~np.isnan(numbers)
    first &= first.cumsum(axis=0) <= _CELLS_JUDGED
    shares = np.zeros(len(is_float))
    shares[is_float] = (first & (numbers > np.floor(numbers))).sum(axis=0) / first.sum(axis=0).clip(
        1
    )
    for at in np.flatnonzero(~is_float):
        cells = columns.iloc[:, at].array
        texts = cells.take(np.flatnonzero(~cells.isna())[:_CELLS_JUDGED]).to_numpy()
        numbers = pd.to_numeric(texts, errors="coerce")
        shares[at] = (numbers > np.floor(numbers)).sum() / max(len(texts), 1)
    return columns.iloc[:, shares <= 0.2]


def _likeliest(rows: Likeness, columns: pd.DataFrame) -> pd.DataFrame:
    """Of many columns of numbers, those whose equal values join the most alike labels or features.

    A table of counts has thousands. Text, and columns that are named like an ID, always stay.
    """
    is_float, numbers = float_columns(columns)
    if is_float.sum() <= 2 * _NUMBERS_MEASURED:
        return columns
    shuffled = np.random.default_rng(0).permutation(len(numbers))[:_ROWS_SCREENED]
    order = shuffled[numbers.T[:, shuffled].argsort(axis=1)]
    steps = np.diff(np.take_along_axis(numbers.T, order, axis=1))
    tied = (steps == 0) & ((steps > 0).sum(axis=1, keepdims=True) >= _FEWEST_ENTITIES - 1)
    column, first, second = tied.nonzero()[0], order[:, :-1][tied], order[:, 1:][tied]
    ranks = rows.values.T[:: 1 + len(rows.names) // _FEATURES_SCREENED]
    distances = sum((rank[first] - rank[second]) ** 2 for rank in ranks)
    kept = ~is_float | [named_like_identifier(name) for name in columns.columns.tolist()]
    for gaps in (distances, rows.classes[first] != rows.classes[second]):
        totals = np.bincount(column, gaps - np.sum(gaps) / max(len(column), 1), len(order))
        scores = totals / np.sqrt(1 + tied.sum(axis=1))
        kept[np.flatnonzero(is_float)[scores.argsort()[:_NUMBERS_MEASURED]]] = True
    return columns.iloc[:, kept]


def _parts(name: str, cells: pd.Series) -> Iterator[Grouping]:
    """Each start of an ID, such as ``rec_S07`` in ``rec_S07_3``, and each later word alone."""
    count = min(int(cells.dropna().head(100).str.count(_WORDS).median()), _MOST_WORDS)
    for end in range(1, count):
        yield Grouping(name, slice(end))
        yield Grouping(name, slice(end, end + 1))


def _evidence(rows: Likeness, found: _Levels, *, is_id: bool) -> tuple[float, bool]:
    """How strongly the keys identify entities (0 if not at all), and whether that is unclear."""
    if not found.repeat(_FEWEST_IDS if is_id else _FEWEST_ENTITIES):
        return 0, False
    sizes, is_number = found.sizes, found.is_number
    if is_number and (found.keys[0] < 0 or (found.keys % 1).any()):
        return 0, False
    counts_up = found.count_up()
    is_code = is_id or not is_number or counts_up or found.keys[0] >= _LEAST_CODE
    # Equal levels, numbered in turn, are a study's design and no measurement.
    is_design = counts_up and (sizes == np.median(sizes)).mean() > 0.8
    levels, may_be_measured = found.of_rows, is_number and not is_id
    label = _same_label(rows, levels, ordered=may_be_measured and not is_design)
    # A ward's rows are alike too, but it has many of them, with either label.
    small = len(sizes) >= _MANY_ENTITIES and sizes.mean() < _ROWS_OF_A_CATEGORY
    if label < _SAME_LABEL and not (is_id or (is_code and small)):
        return 0, False
    features = _same_features(rows, levels, rows.names == found.name, ordered=may_be_measured)
    if is_id:
        related = features >= _ALIKE_IF_EXPECTED or label >= _SAME_LABEL_IF_EXPECTED
        return (features + label if related else 0), False
    alike, one_label = features >= _ALIKE, label >= _SAME_LABEL
    if (alike and one_label) or (is_code and small and (alike or one_label)):
        return features + label, False
    return (label, True) if is_code and label == 1 else (0, False)


def _same_features(rows: Likeness, levels: Indices, own: Mask, *, ordered: bool) -> float:
    """Equal values of a measurement are alike too, but no more than neighbouring values are."""
    first, second = rows.in_levels(levels)
    by_chance = CLOSE
    if ordered and len(first):
        levels = rows.with_class(levels)
        beside = rows.any_of(levels, np.abs(levels[first] - 1))
        by_chance = max(CLOSE, rows.close((first, beside), own).mean())
    return excess(rows.close((first, second), own), by_chance)


def _same_label(rows: Likeness, levels: Indices, *, ordered: bool) -> float:
    first, second = rows.in_levels(levels, of_one_class=False)
    own = rows.classes[first]
    by_chance = (np.bincount(rows.classes) / len(levels))[own].mean()
    if ordered:
        beside = rows.any_of(levels, np.abs(levels[first] - 1))
        # If neighbouring values share a label too, it follows a measurement.
        if (own == rows.classes[beside]).mean() > (1 + by_chance) / 2:
            return 0
    return excess(own == rows.classes[second], by_chance)


def follows_time(rows: Likeness, name: str, times: Floats, groups: Labels | None) -> bool:
    """Whether rows near in time, but of different groups, are alike, and folds can follow it."""
    if named_like_birth_date(name):
        return False
    times = times[rows.rows]
    own = np.arange(len(times)) if groups is None else groups[rows.rows]
    first, second = rows.in_order(times)
    apart = own[first] != own[second]
    correlations = rows.correlations(times)
    without, by_chance = np.abs(correlations) > _RESTATES_THE_DATE, CLOSE
    # An age falls with a date of birth, and a tenure with a date of joining. Rows that are near in
    # such a date are alike, but no more than those of one age or tenure.
    if correlations[age := correlations.argmin()] < _COUNTS_FROM_THE_DATE:
        without[age] = True
        by_chance = max(CLOSE, rows.close(rows.in_order(rows.values[:, age]), without).mean())
    if excess(rows.close((first[apart], second[apart]), without), by_chance) < _ALIKE_IF_EXPECTED:
        return False
    return len(cut_folds(rows.classes, np.column_stack([times, own]), 5, seed=0)) > 1


def likeness_in_runs(rows: Likeness) -> float:
    """The `excess` of consecutive rows that are close, beyond what sorting the table explains."""
    places = np.arange(len(rows.rows), dtype=float)
    first, second = pairs = rows.in_order(places)
    steps = np.sign(rows.values[second] - rows.values[first])
    is_sorted = _sorted_by(steps)
    without = is_sorted | (np.abs(rows.correlations(places)) > _FOLLOWS_THE_ORDER)
    # Sorting also brings together rows a little further apart, and all those of one value.
    controls = [rows.in_order(places, _FURTHER_ON)] if without.any() else []
    for column in rows.values.T[is_sorted & (2 * np.abs(steps).sum(axis=0) < len(steps))]:
        controls.append(rows.in_levels(pd.factorize(column)[0]))
    by_chance = [rows.close(each, without).mean() for each in controls if len(each[0])]
    return excess(rows.close(pairs, without), max([CLOSE, *by_chance]))


def _sorted_by(steps: Floats) -> Mask:
    """The columns that move one way from row to row, or do so where those before them tie."""
    found, tied = np.zeros(steps.shape[1], dtype=bool), steps
    while 4 * len(tied) > len(steps):
        changes = np.abs(tied).sum(axis=0)
        # Sorted pieces that were joined move one way less often, but still more than by chance.
        one_way = np.abs(tied.sum(axis=0)) > np.minimum(0.8 * changes, 4 * changes**0.5)
        if not one_way.any():
            break
        found, tied = found | one_way, tied[~tied[:, one_way].any(axis=1)]
    return found


def find_runs(rows: Likeness) -> Indices | None:
    """If consecutive rows are related, the rows at which to cut the table into runs.

    Each class is spread over about ten stretches, and each is cut where its rows differ most.
    """
    if likeness_in_runs(rows) < _ALIKE:
        return None
    later, sizes = np.arange(1, len(rows.rows)), np.bincount(rows.classes)
    jumps = pd.Series(rows.distances((later - 1, later)), later)
    stretch = np.cumsum(_RUNS_PER_CLASS / sizes[rows.classes[later]]).astype(int)
    largest = jumps[jumps.groupby(stretch).idxmax()]
    # A stretch that lies within one entity has only small jumps.
    return rows.rows[largest.index[largest >= largest.quantile(0.75) / 4]]


def are_serial(numbers: Floats) -> Mask:
    """Which columns hold serial numbers.

    Where whole measurements often differ by one, they are equal about half as often.
    """
    steps = np.diff(np.sort(numbers, axis=0), axis=0)
    in_order = (np.diff(numbers, axis=0) > 0).sum(axis=0) > 0.9 * len(steps)
    fewest = np.where(in_order, _STEPS_IN_ORDER, _STEPS_IN_ANY_ORDER)
    for_ties = _STEPS_FOR_A_TIE * (1 + (steps == 0).sum(axis=0))
    return (steps == 1).sum(axis=0) >= np.maximum(fewest, for_ties)


def tells_label(column: Floats, y: ArrayLike) -> bool:
    """Whether some ranges of a column hold more than their share of a class."""
    ranges = time_periods(column, round(len(column) ** 0.5))
    return bool(chi2_contingency(pd.crosstab(ranges, np.asarray(y))).pvalue < 0.01)
