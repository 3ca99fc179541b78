"""The plan of a comparison: its levels of imbalance and its folds, checked against the data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import preprocessing_notes
from overlapcore.data.splitting import RowSplit, stratified_sample
from overlapcore.diagnosis.giveaways import find_key_columns, grouped_without, without_columns
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender, Portable
from overlapcore.experiments.fitting import Split
from overlapcore.experiments.folds import Fold, count_folds, given_splits, own_splits
from overlapcore.experiments.levels import Level, check_level, levels_of
from overlapcore.experiments.methods import Method
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.settings import Settings
from overlapcore.models.decision import threshold_for_cost
from overlapcore.models.detector import unfitted_svdds
from overlapcore.notices import Option

S = TypeVar("S", bound=Settings)


class NoPositiveClassError(InputError):
    """A method takes two classes, and the user has not said which of several is the positive."""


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
        Those that are measured, so that workers also get the user's own.
    budget_share : float or None
        The budget as a share of the rows, before any were sampled or undersampled.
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

    def folds(self) -> Iterator[Fold]:
        """Repeat by repeat, so that partial results cover every level early."""
        data, settings = self.dataset, self.settings
        for repeat, level in product(range(settings.repeats), self.levels):
            seed = settings.seed + repeat
            splits = self.given_splits.get((level.ratio, repeat))
            for number, (train, test) in enumerate(
                splits or own_splits(level, settings, data, seed)
            ):
                if settings.thin_training_only:
                    train = level.select(data, train, seed)
                yield Fold.of(level, repeat, number, train, test)

    def split(self, fold: Fold) -> Split:
        test, seed = self.dataset.take(fold.test), self.settings.seed + fold.repeat
        searched = any(each.params for each in self.contenders)
        return Split(
            self.dataset, fold.train, test.X, test.labels, seed, self.budget_share, searched
        )


def make_plan(
    settings: Settings,
    contenders: Sequence[Contender],
    dataset: Dataset,
    cv: Any = None,
    *,
    for_forecast: bool = False,
) -> Plan:
    """Check that the settings suit the data, without fitting anything.

    `cv` is a splitter or an iterable of splits. Without one, the data chooses its folds.
    Judging the columns takes most of the time, so a plan `for_forecast` skips it. Never run one.
    """
    share, given_data = settings.budget_share(len(dataset.y)), dataset
    found, notes = without_leaks(settings, contenders, dataset, judge_columns=not for_forecast)
    if cv is None or settings.plain_folds:
        dataset = found.checked
    else:  # The user's folds number every row, and a splitter gets only the user's groups.
        dataset = replace(dataset, X=found.X)
        if found.read_as == "catalogue":  # The check's notice is about the literature's folds.
            notes = [note for note in notes if note not in found.notices]
    dataset = replace(dataset, notices=given_data.notices)
    settings, dataset, adapted = prepare(settings, contenders, dataset)
    notes += adapted
    contenders = _tuned_here(contenders, given_data, notes)
    if settings.plain_folds and cv is None and given_data.split_keys is not None:
        notes.append(
            "Plain folds do split related rows between training and testing, which can flatter "
            "the scores."
        )
    notes += _threshold_notes(settings, dataset.positive, share)
    levels = levels_of(settings, dataset)
    for level in levels:
        check_level(level, dataset, notes)
    if cv is None:
        given, counts = {}, [count_folds(level, settings, dataset, notes) for level in levels]
    else:
        given = given_splits(cv, levels, settings, dataset)
        counts = [len(given[level.ratio, 0]) for level in levels]
    protocol = _protocol(settings, dataset, cv)
    splits = [split for each in given.values() for split in each]
    if splits and not settings.plain_folds:
        notes += _leak_notes(found.take(found.y.index.get_indexer(dataset.y.index)), splits)
    if splits and all(train.max() < test.min() for train, test in splits):
        # The user's folds follow the order of the rows, so the inner folds will too.
        dataset = replace(dataset, times=np.arange(len(dataset.y), dtype=float))
    keys = *METRICS, settings.main_metric
    return Plan(
        settings,
        tuple(contenders),
        replace(dataset, original=None),  # Workers have no use for the columns that were left out.
        tuple(replace(level, folds=count) for level, count in zip(levels, counts, strict=True)),
        tuple(dict.fromkeys(notes)),
        given,
        protocol,
        Portable({str(key): METRICS[key] for key in keys if not settings.why_unmeasured(key)}),
        share,
    )


def without_leaks(
    settings: Settings,
    contenders: Sequence[Contender],
    data: Dataset,
    *,
    judge_columns: bool = True,
) -> tuple[Dataset, list[str]]:
    """`data.grouped`, less any columns that give the label away, and notes on what was found."""
    if len(data.classes) < 2:
        raise InputError(
            "The data has one class, or none. Choose a label column with at least two."
        )
    found = _as_folded(settings, data)
    notes: list[str] = []
    is_table = any(each.preprocess for each in contenders) or isinstance(data.X, pd.DataFrame)
    if judge_columns and is_table:
        found, notes = _without_giveaways(settings, contenders, data)
        if data.original is None:  # Or else the reader has named the outliers.
            notes += preprocessing_notes(found.X)
    return found, [*found.notices[len(data.notices) :], *notes]


def _as_folded(settings: Settings, data: Dataset) -> Dataset:
    """With the groups and times that the folds respect."""
    if settings.plain_folds:
        return replace(data, groups=None, times=None, copies=0, related="")
    return data.grouped


def _without_giveaways(
    settings: Settings, contenders: Sequence[Contender], data: Dataset
) -> tuple[Dataset, list[str]]:
    found = _as_folded(settings, data)
    # A file's columns are judged alike under any folds, since the pages show that judgement.
    judged = found if data.read_as is None else data
    key = find_key_columns(judged, class_against_rest(settings, contenders, data))
    if key is None:
        return found, []
    if not key.is_left_out(keep=settings.keep_giveaways):
        return found, [key.notice]
    # A user's pipeline may pick its columns by name or by position.
    in_place = any(each.runs_users_code for each in contenders)
    if settings.plain_folds:
        return without_columns(found, key.names, in_place=in_place), [key.left_out_notice]
    return grouped_without(data, key.names, in_place=in_place), [key.left_out_notice]


def prepare(
    settings: S, contenders: Sequence[Contender], data: Dataset
) -> tuple[S, Dataset, list[str]]:
    """The settings, rows and classes that every method gets, and notes on them.

    If a method takes only two classes, all get the positive class against the rest.
    """
    notes: list[str] = []
    refused = binary_only((each.definition for each in contenders), data)
    if (positive := class_against_rest(settings, contenders, data)) is not None:
        settings, data = settings.replace(against_rest=positive), data.one_against_rest(positive)
    if refused:
        why = f"{refused[0]} takes two classes"
        notes.append(f"{why}, so every method has “{data.positive}” against the rest.")
    if settings.sample is not None and settings.sample < (rows := len(data.y)):
        chosen = stratified_sample(
            data.labels, settings.sample, settings.seed, at_least=settings.folds
        )
        data = data.take(chosen)
        notes.append(
            f"These results are for a stratified sample: {len(chosen):,} of {rows:,} rows."
        )
    # Raises now if ν or the width is given for a class that is not in the data.
    unfitted_svdds(settings.detector.build(data.classes), np.array(data.classes))
    return settings, data, notes


def class_against_rest(
    settings: Settings, contenders: Sequence[Contender], data: Dataset
) -> str | None:
    """The class that was chosen, or that a two-class method needs. None keeps every class."""
    refused = binary_only((each.definition for each in contenders), data)
    if settings.against_rest is not None or not refused:
        return settings.against_rest
    if data.source.options.positive is None:
        raise NoPositiveClassError(
            f"{refused[0]} takes two classes, and the data has {len(data.classes)}. Name the "
            "positive class",
            Option("positive"),
            f", to stand against the rest: {', '.join(map(str, data.classes))}.",
        )
    return str(data.positive)


def _tuned_here(
    contenders: Sequence[Contender], data: Dataset, notes: list[str]
) -> list[Contender]:
    """A file of the same name counts as the same data: it may only have grown."""
    tuned = [e for e in contenders if any(mark in data_marks(data) for mark in e.tuned_on)]
    if tuned:
        notes.append(
            "A setting was tuned on these rows, which flatters every method that takes it. "
            "The tuning's own score is the one to expect on new rows."
        )
    return [each if each in tuned else replace(each, tuned_on=()) for each in contenders]


def data_marks(data: Dataset) -> tuple[str, str]:
    """Its name without folders, or else its fingerprint; and its fingerprint."""
    named = data.source.kind in ("file", "catalogue")
    return PurePath(data.name).name if named else data.fingerprint, data.fingerprint


def binary_only(methods: Iterable[Method], dataset: Dataset) -> list[str]:
    """The labels of those methods that cannot take this many classes."""
    return [each.label for each in methods if each.binary_only and len(dataset.classes) > 2]


def _threshold_notes(settings: Settings, positive: Any, share: float | None) -> list[str]:
    conditions = []
    if settings.cost is not None:
        conditions.append(f"its probability is above {threshold_for_cost(settings.cost):.3g}")
    if share is not None:
        conditions.append(f"it would be among the likeliest {100 * share:.3g}% of training rows")
    notes = []
    if conditions:
        notes.append(
            f"Every method is calibrated on its training rows, and predicts “{positive}” for a row "
            f"if {' and '.join(conditions)}. All scores of predicted classes describe that rule."
        )
    if settings.calibrates and settings.thin_training_only and (settings.ratios or settings.kept):
        notes.append(
            "Probabilities are calibrated on undersampled rows, so they do not fit the class "
            "shares of the untouched test rows."
        )
    return notes


def _leak_notes(found: Dataset, splits: list[RowSplit]) -> list[str]:
    """What the check found that the user's own folds do not guard against."""
    notes = []
    groups = found.groups
    if groups is not None and any(set(groups[a]) & set(groups[b]) for a, b in splits):
        notes.append(
            "These folds put duplicates of a row, or rows of one group, on both sides, which can "
            "flatter the scores. A count of folds (cv=10) keeps them together."
        )
    if found.made is not None:
        notes.append(
            "These folds use rows that were made by oversampling, which flatters the scores. A "
            "count of folds (cv=10) leaves them out."
        )
    return notes


def _protocol(settings: Settings, data: Dataset, cv: Any) -> str:
    if cv is not None:
        how = f"Folds by {type(cv).__name__}" if hasattr(cv, "split") else "Folds as given"
    elif settings.plain_folds:
        how = "Plain stratified folds, which ignore duplicates, groups and time"
    else:
        how = data.describe_folds()
    return f"{how}. The label is {data.label!r}."
