"""A comparison's folds at each level of imbalance: our own, or the user's, checked."""

import hashlib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.model_selection import PredefinedSplit, check_cv

from overlapcore.arrays import Indices
from overlapcore.data.dataset import Dataset
from overlapcore.data.splitting import (
    Folds,
    RowSplit,
    cut_folds,
    groups_by_class,
    groups_for,
    restrict,
)
from overlapcore.errors import InputError
from overlapcore.experiments.levels import Level
from overlapcore.experiments.settings import Settings
from overlapcore.notices import Option, Private
from overlapcore.text import counted


@dataclass(frozen=True, eq=False)
class Fold:
    """A pair of training rows and test rows, as positions in the plan's data set."""

    level: Level
    repeat: int
    number: int
    test: Indices
    n_train: int
    packed_train: bytes
    """`train`, compressed: results keep every fold, and each trains on most of the table."""

    @classmethod
    def of(cls, level: Level, repeat: int, number: int, train: Indices, test: Indices) -> Self:
        steps = np.diff(train, prepend=0).astype(np.int32)
        return cls(level, repeat, number, test, len(train), zlib.compress(steps.tobytes(), 1))

    @cached_property
    def rows_key(self) -> str:
        """Equal for folds of the same rows."""
        return hashlib.sha256(self.packed_train + self.test.tobytes()).hexdigest()

    @property
    def train(self) -> Indices:
        return np.frombuffer(zlib.decompress(self.packed_train), np.int32).cumsum(dtype=np.intp)


def own_splits(level: Level, settings: Settings, data: Dataset, seed: int) -> list[RowSplit]:
    """Before `count_folds` has set the level's number, as many as the settings ask for."""
    n_folds = level.folds if level.folds and data.times is None else settings.folds
    rows = _rows_to_split(level, settings, data, seed)
    return cut_folds(data.labels, data.split_keys, n_folds, seed, rows=rows)


def count_folds(level: Level, settings: Settings, data: Dataset, notes: list[str]) -> int:
    """As many folds as were asked for, if every class has a row, a group or a period for each."""
    seeds = range(settings.seed, settings.seed + settings.repeats)
    quotas = level.quotas(data.counts, data.positive)
    sizes, unit = data.counts if settings.thin_training_only else quotas, "rows"
    if data.groups is not None:
        kept = (_rows_to_split(level, settings, data, seed) for seed in seeds)
        fewest = np.min([groups_by_class(data.labels[r], data.groups[r]) for r in kept], axis=0)
        sizes, unit = dict(zip(data.classes, fewest.tolist(), strict=True)), "groups"
    smallest = min(sizes, key=sizes.__getitem__)
    subject = f"At {level.label}, class" if quotas != data.counts else "Class"
    undersampled = quotas[smallest] < data.counts[smallest]
    other_ratio = f"a {'lower' if smallest == data.positive else 'higher'} ratio"
    if sizes[smallest] < 2:
        remedy = f"Use {other_ratio}" if undersampled else "Add rows from other groups"
        raise InputError(
            f"{subject} “{smallest}” lies in only one group, or is duplicates of one row, so it "
            f"cannot be both trained on and tested. {remedy}, choose a group column with smaller "
            "groups",
            Option("group"),
            ", or ignore the groups",
            Option("plain_folds"),
            ".",
        )
    if data.times is not None:
        return _count_periods(level, settings, data, notes)
    if sizes[smallest] < settings.folds:
        note = (
            f"{subject} “{smallest}” has only {sizes[smallest]} {unit}, so {sizes[smallest]} folds "
            f"were used instead of {settings.folds}."
        )
        if undersampled:
            note += f" To use more, use {other_ratio}."
        elif len(sizes) > 2:
            note += " To use more, merge that class or leave it out."
        notes.append(note)
    return min(settings.folds, sizes[smallest])


def _count_periods(level: Level, settings: Settings, data: Dataset, notes: list[str]) -> int:
    by_repeat = [
        own_splits(level, settings, data, settings.seed + n) for n in range(settings.repeats)
    ]
    if not (found := min(map(len, by_repeat))):
        raise InputError(
            f"At {level.label}, no point in time has rows of every class both before and after "
            "it. Use a finer time column or a lower ratio, or split without time."
        )
    if found < settings.folds:
        notes.append(
            f"At {level.label}, only {counted(found, 'period')} of {settings.folds} could be "
            "tested: each needs a time of its own, and every class both in it and before it."
        )
    if data.groups is not None:
        tested = sum(len(test) for _, test in by_repeat[0])
        notes.append(
            f"At {level.label}, {tested:,} rows are tested: only later ones whose group, or "
            "duplicate, is not trained on."
        )
    return found


def _rows_to_split(level: Level, settings: Settings, data: Dataset, seed: int) -> Indices:
    rows = np.arange(len(data.y))
    return rows if settings.thin_training_only else level.select(data, rows, seed)


def _split(splitter: Any, data: Dataset, rows: Indices) -> list[RowSplit]:
    part = data if len(rows) == len(data.y) else data.take(rows)
    groups = part.split_keys if isinstance(splitter, Folds) else part.groups
    splits = splitter.split(part.X, part.labels, groups_for(splitter, groups))
    return [(rows[train], rows[test]) for train, test in splits]


def given_splits(
    cv: Any, levels: list[Level], settings: Settings, data: Dataset
) -> dict[tuple[float, int], list[RowSplit]]:
    """The user's splits, by level and repeat.

    A splitter is run on the undersampled rows. Predefined splits just lose the others.
    """
    if isinstance(cv, type | str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv must be a count, a splitter such as KFold(5), or splits, not {cv!r}.")
    splitter = check_cv(cv)
    is_fixed = isinstance(splitter, PredefinedSplit | type(check_cv([])))
    if is_fixed and settings.sample is not None:
        raise InputError(
            "Fixed splits number the rows of the whole table, so it cannot be sampled."
        )
    given = {}
    for repeat, level in product(range(settings.repeats), levels):
        rows = _rows_to_split(level, settings, data, settings.seed + repeat)
        try:
            splits = _split(splitter, data, np.arange(len(data.y)) if is_fixed else rows)
        except (ValueError, IndexError) as error:
            raise InputError(
                f"cv cannot split the data at {level.label}: ", Private(str(error))
            ) from error
        splits = [restrict(split, rows) for split in splits]
        if not splits or not all(len(train) and len(test) for train, test in splits):
            raise InputError(f"At {level.label}, cv gives no fold, or one with no rows on a side.")
        given[level.ratio, repeat] = splits
    return given
