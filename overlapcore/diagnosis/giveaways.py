"""A quick check for columns that a score rests on, and that may not be known when predicting."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from overlapcore.arrays import Floats, Indices
from overlapcore.data.columns import as_frame, typed_frame, with_constants
from overlapcore.data.dataset import Dataset
from overlapcore.data.leaks import with_duplicates_grouped
from overlapcore.data.splitting import RowSplit, capped_sample, cut_folds
from overlapcore.diagnosis.error_split import OVERLAPPING_FROM
from overlapcore.diagnosis.held_out import class_codes, class_means
from overlapcore.diagnosis.measures import feature_overlap
from overlapcore.notices import Notice, Option
from overlapcore.text import quoted

_MOST_ROWS = 10_000
# A smaller class can fall in a range of its own by chance, so it is not judged.
_FEWEST_ROWS = 5
_BINS = 16
# The share of rows that may break a rule which otherwise gives the label.
_SLACK = 0.02
_FLAG_PRECISION = 0.9
_FLAGGED_SHARE = 0.75
_BY_CHANCE = 0.001


class Giveaway(Notice):
    """Says that columns give the label away."""


class LeftOutGiveaway(Giveaway):
    """No model used them."""


class UsedGiveaway(Giveaway):
    """They were used all the same, so it is read before any score."""


@dataclass(frozen=True)
class KeyColumns:
    """Columns that give the label away or else, less suspiciously, carry most of the score."""

    names: tuple[str, ...]
    give_label_away: bool
    were_read: bool = field(default=True, compare=False)
    """Whether the table came through the reader, which can ignore them. A bare X did not."""
    can_be_left_out: bool = field(default=False, compare=False)
    """Whether they give the label away, in a DataFrame that has other columns to predict from."""

    def is_left_out(self, *, keep: bool) -> bool:
        return self.can_be_left_out and not keep

    @property
    def pronoun(self) -> str:
        return "them" if len(self.names) > 1 else "it"

    @property
    def finding(self) -> str:
        names, several = quoted(self.names), len(self.names) > 1
        if not self.give_label_away:
            return f"Most of the score rests on {names}"
        if several:
            return f"Columns {names} give the label away"
        return f"Column {names} alone gives the label away"

    @property
    def left_out(self) -> str:
        return f"{self.finding}, so no model here uses {self.pronoun}."

    @property
    def question(self) -> Notice:
        text = "Is that column known at the time of predicting? If not, it is a leak: leave it out"
        if len(self.names) > 1:
            text = "Are those columns known at the time of predicting? If not, they are a leak: "
            text += "leave them out"
        return Notice(text, Option("ignore") if self.were_read else " of X", ".")

    @property
    def notice(self) -> Notice:
        kind = UsedGiveaway if self.give_label_away else Notice
        return kind(f"{self.finding}. ", self.question)

    @property
    def left_out_notice(self) -> Notice:
        them = self.pronoun
        keep = f" Keep {them} only if you will have {them} at the time of predicting"
        return LeftOutGiveaway(self.left_out, keep, Option("keep_giveaways"), ".")


def giveaway_in(notes: Iterable[str]) -> str:
    """The one of a result's notes which says that it used give-aways, if any does."""
    return next((note for note in notes if isinstance(note, UsedGiveaway)), "")


def without_columns(data: Dataset, names: Collection[str], *, in_place: bool = False) -> Dataset:
    """The columns are dropped or, `in_place`, made constant."""
    table = as_frame(data.X)
    named = table.columns.map(str).isin(list(names))
    if not named.any():
        return data
    X = with_constants(table, np.flatnonzero(named)) if in_place else table.loc[:, ~named]
    return replace(data, X=X, ignored={**dict.fromkeys(names, "give-away"), **data.ignored})


def grouped_without(data: Dataset, names: Collection[str], *, in_place: bool = False) -> Dataset:
    """`data.grouped`, checked afresh without columns that may have hidden how rows are related."""
    before = data.grouped
    after = replace(without_columns(data, names, in_place=in_place), copies=None).grouped
    if before.related and not after.related:  # One of those columns may have shown the groups.
        after = replace(after, groups=before.groups, related=before.related, copies=before.copies)
        after = with_duplicates_grouped(after)
    return replace(after, question=before.question or after.question)


def find_key_columns(data: Dataset, against_rest: str | None = None) -> KeyColumns | None:
    """Of several classes, a give-away need mark only the positive one, or that against the rest."""
    if data.source.kind == "generated":  # Every column is drawn before its label is known.
        return None
    data = data.grouped
    if data.made is not None:
        data = data.take(np.flatnonzero(~data.made))
    whole = one_class = _key_columns(data)
    if len(data.classes) > 2:
        one_class = _key_columns(data.one_against_rest(against_rest))
    found = [key for key in (whole, one_class) if key and key.give_label_away]
    if not found:
        return whole if against_rest is None else one_class
    names = tuple(dict.fromkeys(name for key in found for name in key.names))
    columns = set(map(str, data.X)) if isinstance(data.X, pd.DataFrame) else set()
    others = columns.difference(names, data.ignored)
    return replace(found[0], names=names, can_be_left_out=bool(others))


def _key_columns(data: Dataset) -> KeyColumns | None:
    """A give-away is a record of the label: a code for it, flags of it, or its source number.

    Measurements that merely lie far apart are none, so the most that they get is a question.
    """
    judged = np.flatnonzero(data.y.map(data.counts) >= _FEWEST_ROWS)
    if data.y.iloc[judged].nunique() < 2:
        return None
    data = data.take(judged[capped_sample(data.labels[judged], _MOST_ROWS, 0, at_least=100)])
    X, codes = typed_frame(data.X), class_codes(data)
    splits = cut_folds(codes, data.split_keys, 5, 0, every_class=True)
    if not splits or X.empty:
        return None
    tested = codes[np.concatenate([test for _, test in splits])]
    if len(np.unique(tested)) < len(data.classes):
        return None
    evidence = {name: _held_out_evidence(X[name], codes, splits) for name in X}
    chance = 1 - 1 / len(data.classes)

    def error_of(names: list[str]) -> float:
        total = sum((evidence[name] for name in names), np.zeros((len(tested), 1)))
        return float(class_means(total.argmax(axis=1) != tested, tested).mean())

    def error_without(names: list[str]) -> float:
        return error_of([name for name in X if name not in names])

    alone = {name: error_of([name]) for name in X}
    strong = [name for name in X if alone[name] <= chance / 2]
    flags, were_read = _flags(X, codes), data.read_as is not None
    # Names and IDs part the classes too, but not on held-out rows, unless one class has none.
    tried = [name for name in X if name in strong + flags or pd.api.types.is_numeric_dtype(X[name])]
    overlap = feature_overlap(X[tried], codes).set_index("feature").overlap
    parting = [name for name in tried if overlap[name] <= _SLACK]
    records = [name for name in parting if _records_label(X[name], codes)]
    if records:  # One of them would make up the share of rows that the flags must mark.
        flags = _flags(X.drop(columns=records), codes)
    if records or (len(flags) > 1 and error_without(flags) >= OVERLAPPING_FROM):
        return KeyColumns(tuple(name for name in X if name in records + flags), True, were_read)
    best = parting or sorted(strong, key=alone.__getitem__)[:1]
    error = 0 if parting else min(error_of(best), error_without([]))
    if 0 < len(best) < X.shape[1] and mostly_lost(error, error_without(best), chance):
        return KeyColumns(tuple(best), False, were_read)
    return None


def mostly_lost(error: float, without: float, chance: float) -> bool:
    """Whether, without some columns, half the lead over guessing goes, or the error multiplies."""
    return without > min((error + chance) / 2, 3 * error + OVERLAPPING_FROM)


def _held_out_evidence(column: pd.Series, codes: Indices, splits: list[RowSplit]) -> Floats:
    """Naive Bayes' term for this column: each tested row's log likelihood in each class."""
    is_number = pd.api.types.is_numeric_dtype(column)
    cells, values = pd.factorize(column.to_numpy(), sort=is_number)
    if is_number and len(values) > _BINS:
        # The bins are equally full at equal class sizes, so a rare class has some of its own.
        weights = np.bincount(cells + 1, 1 / np.bincount(codes)[codes])[1:]
        bins = (weights.cumsum() / weights.sum() * _BINS).astype(np.intp)
        cells = np.where(cells < 0, -1, bins[cells])
    parts = []
    for train, test in splits:
        counts = np.zeros((cells.max() + 2, codes.max() + 1))  # The last row is the blanks'.
        np.add.at(counts, (cells[train], codes[train]), 1)
        sizes = counts.sum(axis=0).clip(min=1)
        parts.append(np.log(counts / sizes + 1 / sizes.min() / 2)[cells[test]])
    return np.vstack(parts)


def _records_label(column: pd.Series, codes: Indices) -> bool:
    """Of a column that parts the classes: is it categories, or a number under a threshold?"""
    if not pd.api.types.is_numeric_dtype(column):
        return True
    by_class = column.groupby(codes)
    commonest = by_class.value_counts(normalize=True, dropna=False).groupby(level=0).max()
    if (commonest < 1 - _SLACK).sum() <= 1:
        return True
    ranges = by_class.quantile(np.array([0, 0.05, 0.25, 0.75, 0.95, 1])).unstack()
    least, low, first, third, high, most = ranges.sort_values(by=0).to_numpy().T
    # Measured classes grow sparse near each other. Those made by a threshold stay dense up to it.
    nearest_twentieth, next_fifth = low[1:] - high[:-1], (first - low)[1:] + (high - third)[:-1]
    return bool((most[:-1] < least[1:]).all() and (nearest_twentieth < 0.6 * next_fifth).all())


def _flags(X: pd.DataFrame, codes: Indices) -> list[str]:
    """Columns that hold one value except in one class, if they mark most of every class but one."""
    names, marked_classes = [], 0
    values = {name: pd.factorize(X[name], use_na_sentinel=False)[0] for name in X}
    for own in codes == np.unique(codes)[:, None]:
        flags = {}
        for name, cells in values.items():
            raised = cells != np.bincount(cells[~own]).argmax()
            if raised.any() and raised[~own].mean() <= _SLACK:
                hits = raised[own].sum()
                luck = hypergeom.sf(hits - 1, len(own), own.sum(), raised.sum())
                if hits >= _FLAG_PRECISION * raised.sum() and luck < _BY_CHANCE / len(values):
                    flags[name] = raised[own]
        if flags and np.any(list(flags.values()), axis=0).mean() >= _FLAGGED_SHARE:
            names += list(flags)
            marked_classes += 1
    return names if marked_classes >= codes.max() else []
