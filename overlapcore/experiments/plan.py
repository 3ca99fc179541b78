"""From a spec and a data set to the rows of every fold, with what had to change on the way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from overlapcore.arrays import Indices
from overlapcore.data.dataset import Dataset
from overlapcore.data.sampling import stratified_sample, thin
from overlapcore.errors import InputError
from overlapcore.experiments.estimator_factory import build_detector
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.spec import ExperimentSpec

_ROUNDING_WORTH_A_NOTE = 0.03


@dataclass(frozen=True)
class Level:
    """One degree of imbalance. Unless `kept` or `thinned`, it is the data as it is."""

    ratio: float
    """Rows of the largest other class per positive row. It identifies the level in every table."""
    kept: float | None = None
    thinned: bool = False
    folds: int = 0

    @property
    def label(self) -> str:
        if self.kept is not None:
            return f"{100 * self.kept:g}% kept"
        return f"{self.ratio if self.thinned else round(self.ratio, 1):g}:1"

    def quotas(self, counts: Mapping[str, int], positive: str) -> dict[str, int]:
        """The rows that each class keeps. Data more imbalanced than asked loses majority rows."""
        if self.kept is not None:
            return {**counts, positive: round(self.kept * counts[positive])}
        if not self.thinned:
            return dict(counts)
        wanted = round(_largest_other(counts, positive) / self.ratio)
        if wanted <= counts[positive]:
            return {**counts, positive: wanted}
        return {name: min(n, round(self.ratio * counts[positive])) for name, n in counts.items()}

    def select(self, labels: NDArray[np.str_], positive: str, seed: int) -> Indices:
        """The positions of the rows that stay."""
        names, sizes = np.unique(labels, return_counts=True)
        counts = dict(zip(names.tolist(), sizes.tolist(), strict=True))
        rows = np.arange(len(labels))
        for name, quota in self.quotas(counts, positive).items():
            if quota < counts[name]:
                rows = rows[thin(labels[rows], name, max(quota, 1) / counts[name], seed)]
        return rows


@dataclass(frozen=True, eq=False)
class Fold:
    """One cut of one repeat. `tested_in` gives each row's fold, or −1 if it was thinned out."""

    level: Level
    repeat: int
    number: int
    tested_in: NDArray[np.int16]

    @property
    def test(self) -> Indices:
        return np.flatnonzero(self.tested_in == self.number)


@dataclass(frozen=True, eq=False)
class Plan:
    """What will run. `dataset` is the task that every method sees: relabelled, perhaps sampled."""

    spec: ExperimentSpec
    dataset: Dataset
    levels: tuple[Level, ...]
    notes: tuple[str, ...]

    def folds(self) -> Iterator[Fold]:
        """Repeat by repeat, so that partial results cover every level early."""
        labels, spec = self.dataset.labels, self.spec
        for repeat in range(spec.repeats):
            seed = spec.seed + repeat
            for level in self.levels:
                rows = np.arange(len(labels))
                if not spec.thin_training_only:
                    rows = level.select(labels, self.dataset.positive, seed)
                cuts = StratifiedKFold(level.folds, shuffle=True, random_state=seed)
                tested_in = np.full(len(labels), -1, dtype=np.int16)
                for number, (_, test) in enumerate(cuts.split(rows, labels[rows])):
                    tested_in[rows[test]] = number
                yield from (Fold(level, repeat, n, tested_in) for n in range(level.folds))

    def training_rows(self, fold: Fold) -> Indices:
        rows = np.flatnonzero((fold.tested_in != fold.number) & (fold.tested_in >= 0))
        if not self.spec.thin_training_only:
            return rows
        labels, seed = self.dataset.labels[rows], self.spec.seed + fold.repeat
        return rows[fold.level.select(labels, self.dataset.positive, seed)]


def make_plan(spec: ExperimentSpec, dataset: Dataset) -> Plan:
    """Check that the spec suits the data, without fitting anything."""
    notes: list[str] = []
    dataset = _task(spec, dataset, notes)
    build_detector(spec).unfitted_svdds(np.array(dataset.classes))  # refuses unknown classes
    levels = tuple(_checked(level, spec, dataset, notes) for level in _levels(spec, dataset))
    for key in dict.fromkeys(
        contender.learner for contender in spec.contenders if contender.learner in LEARNERS
    ):
        if stand_in := LEARNERS[key].stand_in_for(len(dataset.y)):
            notes.append(stand_in.note)
    return Plan(spec, dataset, levels, tuple(notes))


def binary_only(methods: tuple[str, ...], dataset: Dataset) -> list[str]:
    """The labels of those methods that cannot take this many classes."""
    if len(dataset.classes) <= 2:
        return []
    return [METHODS[key].label for key in methods if METHODS[key].binary_only]


def _task(spec: ExperimentSpec, dataset: Dataset, notes: list[str]) -> Dataset:
    if len(dataset.classes) < 2:
        raise InputError("The data has one class. Choose a label column with at least two.")
    if spec.against_rest is not None:
        dataset = dataset.one_against_rest(spec.against_rest)
    if refused := binary_only(spec.methods, dataset):
        raise InputError(
            f"{refused[0]} takes two classes, and the data has {len(dataset.classes)}. Name the "
            f"positive class, to stand against the rest: {', '.join(dataset.classes)}."
        )
    rows = len(dataset.y)
    if spec.sample is not None and spec.sample < rows:
        chosen = stratified_sample(dataset.labels, spec.sample, spec.seed, at_least=spec.folds)
        dataset = dataset.take(chosen)
        notes.append(
            f"These results are for a stratified sample: {len(chosen):,} of {rows:,} rows."
        )
    # Workers get this table, and have no use for the columns that were left out.
    return dataset if dataset.original is None else replace(dataset, original=None)


def _levels(spec: ExperimentSpec, dataset: Dataset) -> list[Level]:
    own = _ratio(dataset.counts, dataset.positive)
    levels = [Level(ratio, thinned=True) for ratio in spec.ratios]
    levels += [Level(round(own / share, 4), kept=share) for share in spec.kept]
    by_ratio = {level.ratio: level for level in levels or [Level(round(own, 4))]}
    return [by_ratio[ratio] for ratio in sorted(by_ratio)]


def _checked(level: Level, spec: ExperimentSpec, dataset: Dataset, notes: list[str]) -> Level:
    """The level with its number of folds. What the data forces is added to `notes`."""
    counts, positive = dataset.counts, dataset.positive
    quotas = level.quotas(counts, positive)
    _refuse_tiny_classes(level, counts, quotas, positive)
    at = f"At {level.label}, " if quotas != counts else ""
    largest, left = _largest_other(counts, positive), _largest_other(quotas, positive)
    if left < largest:
        notes.append(
            f"The data is already at {_ratio(counts, positive):.1f}:1, so {level.label} was "
            f"reached by thinning the majority, from {largest:,} rows to {left:,}."
        )
    reached = _ratio(quotas, positive)
    if level.thinned and abs(reached / level.ratio - 1) > _ROUNDING_WORTH_A_NOTE:
        notes.append(
            f"The nearest that whole rows come to {level.label} is {reached:.1f}:1 "
            f"({left:,} to {quotas[positive]:,})."
        )
    cut = counts if spec.thin_training_only else quotas
    smallest = min(cut, key=cut.__getitem__)
    if cut[smallest] < spec.folds:
        notes.append(
            f"{at + 'class' if at else 'Class'} “{smallest}” has only {cut[smallest]} rows, so "
            f"{cut[smallest]} folds were used instead of {spec.folds}."
            + (" To use more, merge that class or leave it out." if len(counts) > 2 else "")
        )
    return replace(level, folds=min(spec.folds, cut[smallest]))


def _refuse_tiny_classes(
    level: Level, counts: Mapping[str, int], quotas: Mapping[str, int], positive: str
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


def _largest_other(counts: Mapping[str, int], positive: str) -> int:
    return max(rows for name, rows in counts.items() if name != positive)


def _ratio(counts: Mapping[str, int], positive: str) -> float:
    return _largest_other(counts, positive) / counts[positive]
