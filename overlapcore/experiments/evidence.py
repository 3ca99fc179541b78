"""The folds and rows that one level's scores really rest on, which may be fewer than were asked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from overlapcore.arrays import Indices
from overlapcore.experiments.folds import Fold
from overlapcore.experiments.levels import RATIO_TOLERANCE, Level
from overlapcore.experiments.metrics import METRICS
from overlapcore.notices import Notice
from overlapcore.text import counted

if TYPE_CHECKING:
    from overlapcore.experiments.results import Results

FEWEST_ROWS = 10
"""With fewer test rows of a class, one row moves its recall by more than 0.1."""


def finished_folds(results: Results, level: Level) -> list[Fold]:
    """The folds that every method has finished."""
    done = [[fold for fold, _ in results.by_fold(each, level)] for each in results.contenders]
    common = set(done[0]).intersection(*done)
    return [fold for fold in done[0] if fold in common]


def class_counts(results: Results, rows: Sequence[Indices]) -> pd.Series:
    """Rows by class. A row that repeats test again counts once."""
    distinct = np.unique(np.concatenate([np.empty(0, np.intp), *rows]))
    return results.y.iloc[distinct].value_counts().reindex(results.classes, fill_value=0)


def scarce_class(results: Results, counts: pd.Series, metric: str) -> pd.Series:
    """The class, if any, with too few of these rows to support a finding, and its count.

    A score needs two classes with enough rows, and the positive class if it describes that one.
    """
    needed = counts.index.isin(counts.nlargest(2).index)
    if METRICS[metric].of_positive:
        needed |= counts.index == results.positive
    return counts[needed & (counts < FEWEST_ROWS)].nsmallest(1)


def too_few_rows(results: Results, metric: str, level: Level) -> str:
    """Such as "6 test rows of “R”", if they are too few for a finding. Otherwise empty."""
    counts = class_counts(results, [fold.test for fold in finished_folds(results, level)])
    scarce = scarce_class(results, counts, metric)
    return "".join(f"{counted(rows, 'test row')} of “{name}”" for name, rows in scarce.items())


def describe_folds(results: Results, level: Level) -> str:
    """Such as "10 folds", "10 folds × 3 repeats" or, if unfinished, "4 of 30 folds"."""
    done, repeats = len(finished_folds(results, level)), results.settings.repeats
    if not results.complete and done < level.folds * repeats:
        return f"{done} of {counted(level.folds * repeats, 'fold')}"
    if repeats > 1 and done == level.folds * repeats:
        return f"{counted(level.folds, 'fold')} × {repeats} repeats"
    return counted(done, "fold")


def describe_fit_notes(results: Results, kind: type[str] = str) -> list[str]:
    """Each method's fallbacks, approximations and tuned choices, with the folds they came in."""
    counts: Counter[tuple[str, str]] = Counter()
    for row in results.fit_notes.itertuples():
        if isinstance(row.note, kind):
            counts[results.label_of(row.method, row.learner), row.note] += row.folds
    methods = defaultdict(list)
    for (label, note), folds in counts.items():
        methods[note, folds].append(label)
    return [
        Notice(f"{', '.join(labels)}, in {counted(folds, 'fold')}: ", note)
        for (note, folds), labels in methods.items()
    ]


def level_name(results: Results, level: Level) -> str:
    """The level's label or, if undersampling missed the level's ratio, the ratio it reached."""
    counts = _rows_used(results, level)
    if level.thinned and counts[results.positive]:
        reached = counts.drop(results.positive).max() / counts[results.positive]
        if abs(reached / level.ratio - 1) > RATIO_TOLERANCE:
            return f"{round(reached, 1):g}:1 (the nearest to {level.label})"
    return level.label


def describe_rows(results: Results, level: Level) -> str:
    """The rows behind the level's ratio. With many classes, that is not largest to smallest."""
    counts, positive = _rows_used(results, level), results.positive
    if not counts[positive]:
        return ""
    others = counts.drop(positive)
    subject = "A training fold has" if _undersamples_training(results, level) else "The run has"
    largest = f"“{others.idxmax()}”" + (", the largest other class," if len(others) > 1 else "")
    text = (
        f"{subject} {counted(counts.sum(), 'row')}: {others.max():,} of {largest} to "
        f"{counts[positive]:,} of the positive class, “{positive}” "
        f"({round(others.max() / counts[positive], 1):g}:1)."
    )
    if len(others) > 1 and 0 < others.min() < counts[positive]:
        text += (
            f" The rarest class, “{others.idxmin()}”, has {others.min():,}, so largest to smallest "
            f"is {round(counts.max() / others.min(), 1):g}:1."
        )
    return text


def _undersamples_training(results: Results, level: Level) -> bool:
    return results.settings.thin_training_only and (level.thinned or level.kept is not None)


def _rows_used(results: Results, level: Level) -> pd.Series:
    """By class, the rows that were undersampled to the level, in the fold that has the most."""
    folds = finished_folds(results, level)
    if not folds:
        return class_counts(results, [])
    fold = max(folds, key=lambda each: each.n_train + len(each.test))
    rows = [fold.train] if _undersamples_training(results, level) else [fold.train, fold.test]
    return class_counts(results, rows)


def never_positive(results: Results, level: Level) -> list[str]:
    """The methods that finished without once predicting the positive class."""
    positive = results.classes.index(results.positive)
    fits = {each.label: results.by_fold(each, level) for each in results.contenders}
    return [
        label
        for label, own in fits.items()
        if own and not any(fit.error or positive in fit.predicted for _, fit in own)
    ]
