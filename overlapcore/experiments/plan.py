"""The plan of a comparison: its levels of imbalance and its folds, checked against the data."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.model_selection import PredefinedSplit, check_cv

from overlapcore.arrays import Indices, Labels
from overlapcore.data.dataset import Dataset
from overlapcore.data.sampling import (
    RowSplit,
    StratifiedFolds,
    groups_by_class,
    restrict,
    stratified_sample,
    thin,
)
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender, Portable
from overlapcore.experiments.methods import Method
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.settings import Settings
from overlapcore.models.detector import unfitted_svdds

# A note is added if whole rows miss the requested ratio by more than this share.
_RATIO_TOLERANCE = 0.03


@dataclass(frozen=True)
class Level:
    """One level of imbalance, reached by thinning (randomly undersampling) the data.

    With `kept` None and `thinned` False, it is the data as it is.

    Attributes
    ----------
    ratio : float
        Rows of the largest other class per positive row. It identifies the level in every table.
    kept : float or None
        The share of the positive class to keep, if the level was asked for as a share.
    thinned : bool
        Whether the level was asked for as a ratio.
    folds : int
        The number of folds at this level.
    """

    ratio: float
    kept: float | None = None
    thinned: bool = False
    folds: int = 0

    @property
    def label(self) -> str:
        if self.kept is not None:
            return f"{100 * self.kept:g}% kept"
        return f"{self.ratio if self.thinned else round(self.ratio, 1):g}:1"

    def quotas(self, counts: Mapping[Any, int], positive: Any) -> dict[Any, int]:
        """How many rows each class keeps. A ratio below the data's own thins the majority."""
        if self.kept is not None:
            return {**counts, positive: round(self.kept * counts[positive])}
        if not self.thinned:
            return dict(counts)
        wanted = round(_largest_other(counts, positive) / self.ratio)
        if wanted <= counts[positive]:
            return {**counts, positive: wanted}
        return {name: min(n, round(self.ratio * counts[positive])) for name, n in counts.items()}

    def select(self, labels: Labels, positive: Any, seed: int) -> Indices:
        """The positions of the rows that are kept at this level."""
        names, sizes = np.unique(labels, return_counts=True)
        counts = dict(zip(names.tolist(), sizes.tolist(), strict=True))
        rows = np.arange(len(labels))
        for name, quota in self.quotas(counts, positive).items():
            if quota < counts[name]:
                rows = rows[thin(labels[rows], name, max(quota, 1) / counts[name], seed)]
        return rows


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

    @property
    def train(self) -> Indices:
        return np.frombuffer(zlib.decompress(self.packed_train), np.int32).cumsum(dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Plan:
    """A comparison that has been checked against its data, and is ready to run.

    Attributes
    ----------
    dataset : Dataset
        The data as every method sees it: perhaps one class against the rest, perhaps a sample.
    given_splits : mapping
        The splits of the user's own splitter, by level and repeat. Empty if there is none.
    in_time_order : bool
        Whether each of those trains only on earlier rows than it tests.
    notes : tuple of str
        Sentences for the user on what had to be adapted to the data, such as fewer folds.
    metrics : Portable
        A copy of `METRICS`, so that workers also get any that the user added.
    """

    settings: Settings
    contenders: tuple[Contender, ...]
    dataset: Dataset
    levels: tuple[Level, ...]
    notes: tuple[str, ...]
    given_splits: Mapping[tuple[float, int], list[RowSplit]]
    in_time_order: bool
    metrics: Portable[dict[str, Metric]]

    def folds(self) -> Iterator[Fold]:
        """Repeat by repeat, so that partial results cover every level early."""
        data, settings = self.dataset, self.settings
        for repeat, level in product(range(settings.repeats), self.levels):
            seed = settings.seed + repeat
            splits = self.given_splits.get((level.ratio, repeat)) or _split(
                StratifiedFolds(level.folds, seed),
                data,
                _rows_to_split(level, settings, data, seed),
            )
            for number, (train, test) in enumerate(splits):
                if settings.thin_training_only:
                    train = train[level.select(data.labels[train], data.positive, seed)]
                yield Fold.of(level, repeat, number, train, test)


def make_plan(
    settings: Settings, contenders: Sequence[Contender], dataset: Dataset, cv: Any = None
) -> Plan:
    """Check that the settings suit the data, without fitting anything.

    `cv` is a splitter or an iterable of splits. Without one, the folds are stratified.
    """
    notes: list[str] = []
    dataset = _prepare_dataset(dataset, settings, contenders, notes)
    # Raises now if ν or the width is given for a class that is not in the data.
    unfitted_svdds(settings.detector.build(dataset.classes), np.array(dataset.classes))
    levels = _levels(settings, dataset)
    for level in levels:
        _check_level(level, dataset, notes)
    given = {} if cv is None else _given_splits(check_cv(cv), levels, settings, dataset)
    levels = [
        replace(
            level,
            folds=len(given[level.ratio, 0])
            if given
            else _fold_count(level, settings, dataset, notes),
        )
        for level in levels
    ]
    learners = filter(None, (each.base_learner for each in contenders))
    notes += [found.note for each in learners if (found := each.stand_in_for(len(dataset.y)))]
    ordered = [train.max() < test.min() for splits in given.values() for train, test in splits]
    return Plan(
        settings,
        tuple(contenders),
        dataset,
        tuple(levels),
        tuple(dict.fromkeys(notes)),
        given,
        bool(ordered) and all(ordered),
        Portable(dict(METRICS)),
    )


def binary_only(methods: Iterable[Method], dataset: Dataset) -> list[str]:
    """The labels of those methods that cannot take this many classes."""
    return [each.label for each in methods if each.binary_only and len(dataset.classes) > 2]


def _prepare_dataset(
    dataset: Dataset, settings: Settings, contenders: Sequence[Contender], notes: list[str]
) -> Dataset:
    """Apply `against_rest` and `sample`, and check that every method accepts the classes."""
    if len(dataset.classes) < 2:
        raise InputError("The data has one class. Choose a label column with at least two.")
    if settings.against_rest is not None:
        dataset = dataset.one_against_rest(settings.against_rest)
    if refused := binary_only((each.definition for each in contenders), dataset):
        raise InputError(
            f"{refused[0]} takes two classes, and the data has {len(dataset.classes)}. Name the "
            f"positive class, to stand against the rest: {', '.join(map(str, dataset.classes))}."
        )
    rows = len(dataset.y)
    if settings.sample is not None and settings.sample < rows:
        chosen = stratified_sample(
            dataset.labels, settings.sample, settings.seed, at_least=settings.folds
        )
        dataset = dataset.take(chosen)
        notes.append(
            f"These results are for a stratified sample: {len(chosen):,} of {rows:,} rows."
        )
    # Workers get this table, and have no use for the columns that were left out.
    return dataset if dataset.original is None else replace(dataset, original=None)


def _rows_to_split(level: Level, settings: Settings, data: Dataset, seed: int) -> Indices:
    if settings.thin_training_only:
        return np.arange(len(data.y))
    return level.select(data.labels, data.positive, seed)


def _split(splitter: Any, data: Dataset, rows: Indices) -> list[RowSplit]:
    part = data if len(rows) == len(data.y) else data.take(rows)
    splits = splitter.split(part.X, part.labels, part.groups)
    return [(rows[train], rows[test]) for train, test in splits]


def _given_splits(
    splitter: Any, levels: list[Level], settings: Settings, data: Dataset
) -> dict[tuple[float, int], list[RowSplit]]:
    """The user's splits, by level and repeat.

    A splitter is run on the thinned rows. Predefined splits just lose the rows that are thinned
    out.
    """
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
            raise InputError(f"cv cannot split the data at {level.label}: {error}") from error
        splits = [restrict(split, rows) for split in splits]
        if not splits or not all(len(train) and len(test) for train, test in splits):
            raise InputError(f"At {level.label}, cv gives no fold, or one with no rows on a side.")
        given[level.ratio, repeat] = splits
    return given


def _levels(settings: Settings, dataset: Dataset) -> list[Level]:
    own = _ratio(dataset.counts, dataset.positive)
    levels = [Level(ratio, thinned=True) for ratio in settings.ratios]
    levels += [Level(round(own / share, 4), kept=share) for share in settings.kept]
    by_ratio = {level.ratio: level for level in levels or [Level(round(own, 4))]}
    return [by_ratio[ratio] for ratio in sorted(by_ratio)]


def _check_level(level: Level, dataset: Dataset, notes: list[str]) -> None:
    """Raise if the data cannot reach a level. Note a thinned majority or an inexact ratio."""
    counts, positive = dataset.counts, dataset.positive
    quotas = level.quotas(counts, positive)
    _refuse_tiny_classes(level, counts, quotas, positive)
    largest, left = _largest_other(counts, positive), _largest_other(quotas, positive)
    if left < largest:
        notes.append(
            f"The data is already at {_ratio(counts, positive):.1f}:1, so {level.label} was "
            f"reached by thinning the majority, from {largest:,} rows to {left:,}."
        )
    reached = _ratio(quotas, positive)
    if level.thinned and abs(reached / level.ratio - 1) > _RATIO_TOLERANCE:
        notes.append(
            f"The nearest that whole rows come to {level.label} is {reached:.1f}:1 "
            f"({left:,} to {quotas[positive]:,})."
        )


def _fold_count(level: Level, settings: Settings, data: Dataset, notes: list[str]) -> int:
    """As many folds as were asked for, if every class has a row, or a group, for each."""
    quotas = level.quotas(data.counts, data.positive)
    sizes, unit = data.counts if settings.thin_training_only else quotas, "rows"
    if data.groups is not None:
        seeds = range(settings.seed, settings.seed + settings.repeats)
        kept = (_rows_to_split(level, settings, data, seed) for seed in seeds)
        fewest = np.min([groups_by_class(data.labels[r], data.groups[r]) for r in kept], axis=0)
        sizes, unit = dict(zip(data.classes, fewest.tolist(), strict=True)), "groups"
    smallest = min(sizes, key=sizes.__getitem__)
    subject = f"At {level.label}, class" if quotas != data.counts else "Class"
    if sizes[smallest] < 2:
        raise InputError(
            f"{subject} “{smallest}” lies in only one group, so it cannot be both trained on and "
            "tested. Add rows from other groups, or use smaller groups."
        )
    if sizes[smallest] < settings.folds:
        notes.append(
            f"{subject} “{smallest}” has only {sizes[smallest]} {unit}, so {sizes[smallest]} folds "
            f"were used instead of {settings.folds}."
            + (" To use more, merge that class or leave it out." if len(sizes) > 2 else "")
        )
    return min(settings.folds, sizes[smallest])


def _refuse_tiny_classes(
    level: Level, counts: Mapping[Any, int], quotas: Mapping[Any, int], positive: Any
) -> None:
    for name, rows in counts.items():
        if rows < 2:
            raise InputError(
                f"Class “{name}” has only 1 row, and cross-validation needs 2. Leave it out, "
                "merge it with another, or set one class against the rest."
            )
    if quotas[positive] < 2:
        remedy = (
            f"Use a ratio of at most {_largest_other(counts, positive) // 2}"
            if level.thinned
            else f"Keep at least {np.ceil(200 / counts[positive]):g}%"
        )
        raise InputError(
            f"The data cannot reach {level.label}: class “{positive}” would keep "
            f"{quotas[positive]} of its {counts[positive]} rows, and needs 2. {remedy}."
        )


def _largest_other(counts: Mapping[Any, int], positive: Any) -> int:
    return max(rows for name, rows in counts.items() if name != positive)


def _ratio(counts: Mapping[Any, int], positive: Any) -> float:
    return _largest_other(counts, positive) / counts[positive]
