"""The levels of imbalance at which a comparison runs, and the rows that each keeps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from overlapcore.arrays import Indices
from overlapcore.data.dataset import Dataset
from overlapcore.data.leaks import RUNS
from overlapcore.data.splitting import undersample
from overlapcore.errors import InputError
from overlapcore.experiments.settings import Settings

# A note is added if whole rows miss the requested ratio by more than this share.
RATIO_TOLERANCE = 0.03


@dataclass(frozen=True)
class Level:
    """One level of imbalance, reached by randomly undersampling the data.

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
        """How many rows each class keeps. A ratio below the data's own shrinks the majority."""
        if self.kept is not None:
            return {**counts, positive: round(self.kept * counts[positive])}
        if not self.thinned:
            return dict(counts)
        wanted = round(_largest_other(counts, positive) / self.ratio)
        if wanted <= counts[positive]:
            return {**counts, positive: wanted}
        return {name: min(n, round(self.ratio * counts[positive])) for name, n in counts.items()}

    def select(self, data: Dataset, rows: Indices, seed: int) -> Indices:
        """Those of `rows` that are kept at this level."""
        if self.kept is None and not self.thinned:
            return rows
        counts = dict.fromkeys(data.classes, 0) | data.y.iloc[rows].value_counts().to_dict()
        for name, quota in self.quotas(counts, data.positive).items():
            if quota < counts[name]:
                # A class lies in only a few runs, so losing whole ones would cost it its folds.
                groups = None if data.groups is None or data.related == RUNS else data.groups[rows]
                keep = max(quota, 1) / counts[name]
                rows = rows[undersample(data.labels[rows], name, keep, seed, groups)]
        return rows


def levels_of(settings: Settings, dataset: Dataset) -> list[Level]:
    own = _ratio(dataset.counts, dataset.positive)
    levels = [Level(ratio, thinned=True) for ratio in settings.ratios]
    levels += [Level(round(own / share, 4), kept=share) for share in settings.kept]
    by_ratio = {level.ratio: level for level in levels or [Level(round(own, 4))]}
    return [by_ratio[ratio] for ratio in sorted(by_ratio)]


def check_level(level: Level, dataset: Dataset, notes: list[str]) -> None:
    """Raise if the data cannot reach a level. Note a smaller majority or an inexact ratio."""
    counts, positive = dataset.counts, dataset.positive
    quotas = level.quotas(counts, positive)
    _refuse_tiny_classes(level, counts, quotas, positive)
    largest, left = _largest_other(counts, positive), _largest_other(quotas, positive)
    if left < largest:
        notes.append(
            f"The data is already at {_ratio(counts, positive):.1f}:1, so {level.label} was "
            f"reached by undersampling the majority, from {largest:,} rows to {left:,}."
        )
    reached = _ratio(quotas, positive)
    if level.thinned and abs(reached / level.ratio - 1) > RATIO_TOLERANCE:
        notes.append(
            f"The nearest that whole rows come to {level.label} is {reached:.1f}:1 "
            f"({left:,} to {quotas[positive]:,})."
        )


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
