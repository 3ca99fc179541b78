"""The plan of a comparison: its levels of imbalance and its folds, checked against the data."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, check_cv

from overlapcore.arrays import Indices
from overlapcore.data.columns import typed_frame
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import preprocessing_notes
from overlapcore.data.sampling import stratified_sample
from overlapcore.data.splitting import RowSplit, groups_by_class, restrict
from overlapcore.diagnosis.measures import giveaway_notes
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender, Portable
from overlapcore.experiments.levels import Level, check_level, levels_of
from overlapcore.experiments.methods import Method
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.settings import Settings
from overlapcore.models.decision import threshold_for_cost
from overlapcore.models.detector import unfitted_svdds
from overlapcore.notices import Option
from overlapcore.text import counted, quoted

_ROWS_TO_FIND_GIVEAWAYS = 20_000


class NoPositiveClassError(InputError):
    """A method takes two classes, and the user has not said which of several is the positive."""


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


@dataclass(frozen=True, eq=False)
class Plan:
    """A comparison that has been checked against its data, and is ready to run.

    Attributes
    ----------
    dataset : Dataset
        The data as every method sees it: perhaps one class against the rest, perhaps a sample.
    given_splits : mapping
        The splits of the user's own splitter, by level and repeat. Empty if there is none.
    protocol : str
        A sentence on how the rows are split, and which column is the label.
    notes : tuple of str
        Sentences for the user on what had to be adapted to the data, such as fewer folds.
    metrics : Portable
        Those of `METRICS` that are measured, so that workers also get any that the user added.
    budget_share : float or None
        The budget as a share of the rows, before any were sampled or thinned out.
    """

    settings: Settings
    contenders: tuple[Contender, ...]
    dataset: Dataset
    levels: tuple[Level, ...]
    notes: tuple[str, ...]
    given_splits: Mapping[tuple[float, int], list[RowSplit]]
    protocol: str
    metrics: Portable[dict[str, Metric]]
    budget_share: float | None

    @property
    def columns(self) -> tuple[str, ...]:
        data = self.dataset
        return (*map(str, getattr(data.X, "columns", ())), *data.ignored, data.label)

    def folds(self) -> Iterator[Fold]:
        """Repeat by repeat, so that partial results cover every level early."""
        data, settings = self.dataset, self.settings
        for repeat, level in product(range(settings.repeats), self.levels):
            seed = settings.seed + repeat
            splits = self.given_splits.get((level.ratio, repeat))
            for number, (train, test) in enumerate(
                splits or _own_splits(level, settings, data, seed)
            ):
                if settings.thin_training_only:
                    train = level.select(data, train, seed)
                yield Fold.of(level, repeat, number, train, test)


def make_plan(
    settings: Settings, contenders: Sequence[Contender], dataset: Dataset, cv: Any = None
) -> Plan:
    """Check that the settings suit the data, without fitting anything.

    `cv` is a splitter or an iterable of splits. Without one, the data chooses its folds.
    """
    notes: list[str] = []
    share = settings.budget_share(len(dataset.y))
    settings = _with_two_classes_if_needed(settings, contenders, dataset, notes)
    dataset = prepare_dataset(dataset, settings, contenders, notes, find_copies=cv is None)
    notes += _threshold_notes(settings, dataset.positive, share)
    # Raises now if ν or the width is given for a class that is not in the data.
    unfitted_svdds(settings.detector.build(dataset.classes), np.array(dataset.classes))
    levels = levels_of(settings, dataset)
    for level in levels:
        check_level(level, dataset, notes)
    given = {} if cv is None else _given_splits(cv, levels, settings, dataset)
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
    if any(each.preprocess for each in contenders) or isinstance(dataset.X, pd.DataFrame):
        notes += table_notes(dataset)
    protocol = _protocol(settings, dataset, cv, notes)
    splits = [split for each in given.values() for split in each]
    related = dataset.grouped.groups if splits and not settings.plain_folds else None
    if related is not None and any(set(related[a]) & set(related[b]) for a, b in splits):
        notes.append(
            "These folds put copies of a row, or rows of one group, on both sides, which can "
            "flatter the scores. A count of folds (cv=10) keeps them together."
        )
    if splits and all(train.max() < test.min() for train, test in splits):
        # The user's folds follow the order of the rows, so the inner folds will too.
        dataset = replace(dataset, times=np.arange(len(dataset.y), dtype=float))
    # Workers get this table, and have no use for the columns that were left out.
    dataset = replace(dataset, original=None)
    return Plan(
        settings,
        tuple(contenders),
        dataset,
        tuple(levels),
        tuple(dict.fromkeys(notes)),
        given,
        protocol,
        Portable({key: each for key, each in METRICS.items() if not settings.why_unmeasured(key)}),
        share,
    )


def binary_only(methods: Iterable[Method], dataset: Dataset) -> list[str]:
    """The labels of those methods that cannot take this many classes."""
    return [each.label for each in methods if each.binary_only and len(dataset.classes) > 2]


def _with_two_classes_if_needed(
    settings: Settings, contenders: Sequence[Contender], data: Dataset, notes: list[str]
) -> Settings:
    """If a method takes only two classes, all get the positive one against the rest."""
    refused = binary_only((each.definition for each in contenders), data)
    if not refused or settings.against_rest is not None:
        return settings
    if data.source.options.positive is None:
        raise NoPositiveClassError(
            f"{refused[0]} takes two classes, and the data has {len(data.classes)}. Name the "
            "positive class",
            Option("positive"),
            f", to stand against the rest: {', '.join(map(str, data.classes))}.",
        )
    notes.append(
        f"{refused[0]} takes two classes, so every method has “{data.positive}” against the rest."
    )
    return settings.replace(against_rest=str(data.positive))


def table_notes(data: Dataset) -> list[str]:
    """Columns that give the label away and, unless the reader has named them, wild values."""
    rows = stratified_sample(data.labels, _ROWS_TO_FIND_GIVEAWAYS, at_least=1_000)
    sample = data.take(rows)
    notes = giveaway_notes(typed_frame(sample.X), pd.factorize(sample.labels)[0])
    return notes + (preprocessing_notes(data.X) if data.original is None else [])


def _threshold_notes(settings: Settings, positive: Any, share: float | None) -> list[str]:
    conditions = []
    if settings.cost is not None:
        conditions.append(f"its probability is above {threshold_for_cost(settings.cost):.3g}")
    if share is not None:
        conditions.append(f"it would be among the likeliest {100 * share:.3g}% of training rows")
    notes = [
        f"Every method is calibrated on its training rows, and predicts “{positive}” for a row if "
        f"{' and '.join(conditions)}. All scores of predicted classes describe that rule."
    ] * settings.sets_threshold
    if settings.calibrates and settings.thin_training_only and (settings.ratios or settings.kept):
        notes.append(
            "Probabilities are calibrated on thinned rows, so they do not fit the class shares of "
            "the untouched test rows."
        )
    return notes


def _protocol(settings: Settings, data: Dataset, cv: Any, notes: list[str]) -> str:
    """How the rows are split. What that leaves unguarded is added to `notes`."""
    if cv is not None:
        how = f"Folds by {type(cv).__name__}" if hasattr(cv, "split") else "Folds as given"
    elif settings.plain_folds:
        how = "Plain stratified folds, which ignore copies, groups and time"
    else:
        how = data.describe_folds()
    dates = [name for name, reason in data.ignored.items() if reason == "date"]
    if dates and data.times is None and cv is None:
        notes.append(
            f"The folds ignore time, so a model may learn from rows later than those it is tested "
            f"on. To test on the future, make {quoted(dates, 3)} the time column (--time)."
        )
    return f"{how}. The label is {data.label!r}."


def prepare_dataset(
    dataset: Dataset,
    settings: Settings,
    contenders: Sequence[Contender],
    notes: list[str],
    *,
    find_copies: bool = True,
) -> Dataset:
    """The rows and classes that the methods get, after checking that each accepts the classes."""
    if settings.plain_folds:
        dataset = replace(dataset, groups=None, times=None, copies=0)
    elif find_copies:
        dataset = dataset.grouped
    if len(dataset.classes) < 2:
        raise InputError(
            "The data has one class, or none. Choose a label column with at least two."
        )
    if settings.against_rest is not None:
        dataset = dataset.one_against_rest(settings.against_rest)
    rows = len(dataset.y)
    if settings.sample is not None and settings.sample < rows:
        chosen = stratified_sample(
            dataset.labels, settings.sample, settings.seed, at_least=settings.folds
        )
        dataset = dataset.take(chosen)
        notes.append(
            f"These results are for a stratified sample: {len(chosen):,} of {rows:,} rows."
        )
    return dataset


def _rows_to_split(level: Level, settings: Settings, data: Dataset, seed: int) -> Indices:
    rows = np.arange(len(data.y))
    return rows if settings.thin_training_only else level.select(data, rows, seed)


def _own_splits(level: Level, settings: Settings, data: Dataset, seed: int) -> list[RowSplit]:
    rows, keys = _rows_to_split(level, settings, data, seed), data.split_keys
    splitter = data.splitter(level.folds if data.times is None else settings.folds, seed)
    splits = splitter.split(rows, data.labels[rows], None if keys is None else keys[rows])
    return [(rows[train], rows[test]) for train, test in splits]


def _split(splitter: Any, data: Dataset, rows: Indices) -> list[RowSplit]:
    part = data if len(rows) == len(data.y) else data.take(rows)
    splits = splitter.split(part.X, part.labels, part.groups)
    return [(rows[train], rows[test]) for train, test in splits]


def _given_splits(
    cv: Any, levels: list[Level], settings: Settings, data: Dataset
) -> dict[tuple[float, int], list[RowSplit]]:
    """The user's splits, by level and repeat.

    A splitter is run on the thinned rows. Predefined splits just lose the rows that are thinned
    out.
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
            raise InputError(f"cv cannot split the data at {level.label}: {error}") from error
        splits = [restrict(split, rows) for split in splits]
        if not splits or not all(len(train) and len(test) for train, test in splits):
            raise InputError(f"At {level.label}, cv gives no fold, or one with no rows on a side.")
        given[level.ratio, repeat] = splits
    return given


def _fold_count(level: Level, settings: Settings, data: Dataset, notes: list[str]) -> int:
    """As many folds as were asked for, if every class has a row, or a group, for each."""
    seeds = range(settings.seed, settings.seed + settings.repeats)
    if data.times is not None:
        found = min(len(_own_splits(level, settings, data, seed)) for seed in seeds)
        if not found:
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
            tested = sum(len(test) for _, test in _own_splits(level, settings, data, settings.seed))
            notes.append(
                f"At {level.label}, {tested:,} rows are tested: only later ones whose group, or "
                "copy, is not trained on."
            )
        return found
    quotas = level.quotas(data.counts, data.positive)
    sizes, unit = data.counts if settings.thin_training_only else quotas, "rows"
    if data.groups is not None:
        kept = (_rows_to_split(level, settings, data, seed) for seed in seeds)
        fewest = np.min([groups_by_class(data.labels[r], data.groups[r]) for r in kept], axis=0)
        sizes, unit = dict(zip(data.classes, fewest.tolist(), strict=True)), "groups"
    smallest = min(sizes, key=sizes.__getitem__)
    subject = f"At {level.label}, class" if quotas != data.counts else "Class"
    thinned = quotas[smallest] < data.counts[smallest]
    other_ratio = f"a {'lower' if smallest == data.positive else 'higher'} ratio"
    if sizes[smallest] < 2:
        remedy = f"Use {other_ratio}" if thinned else "Add rows from other groups"
        raise InputError(
            f"{subject} “{smallest}” lies in only one group, or is copies of one row, so it cannot "
            f"be both trained on and tested. {remedy}, choose a group column with smaller groups "
            "(--group), or ignore the groups (--plain-folds)."
        )
    if sizes[smallest] < settings.folds:
        notes.append(
            f"{subject} “{smallest}” has only {sizes[smallest]} {unit}, so {sizes[smallest]} folds "
            f"were used instead of {settings.folds}."
            + (
                f" To use more, use {other_ratio}."
                if thinned
                else " To use more, merge that class or leave it out."
                if len(sizes) > 2
                else ""
            )
        )
    return min(settings.folds, sizes[smallest])
