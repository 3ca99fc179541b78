"""A two-class data set made ready for h1–h4: balanced training rows, and unseen rows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from overlapcore.analysis.flat import Flat, has_own_units, on_features
from overlapcore.analysis.holdout import split_rows
from overlapcore.analysis.hyperplanes import balanced_rows
from overlapcore.analysis.surface import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import FEATURES, generate
from overlapcore.data.preprocess import Encoded, Preprocessor
from overlapcore.data.sampling import Rows
from overlapcore.errors import InputError

MOST_TRAINING_ROWS = 200
"""A class. A film fits about a hundred SVMs on them, and redraws every one in each frame."""

_MOST_UNSEEN_ROWS = 2000
_FRESH_SEEDS = 2**31
_LEAST_HALF_SIZE = (5.0, 3.0)


@dataclass(frozen=True, eq=False)
class Trial:
    """Rows standardised by the training rows' means and spreads.

    Attributes
    ----------
    values, labels : ndarray
        The training rows, as many of one class as of the other.
    origin, unit : ndarray or float
        ``origin + unit * values`` is in the units that planes are drawn and measured in.
    """

    values: Floats
    labels: NDArray[np.str_]
    positive: str
    unseen: Floats
    unseen_is_positive: NDArray[np.bool_]
    seed: int
    origin: Floats | float = 0.0
    unit: Floats | float = 1.0

    @property
    def negative(self) -> str:
        return str(self.labels[self.labels != self.positive][0])

    @property
    def rows_a_class(self) -> int:
        return len(self.labels) // 2


@dataclass(frozen=True, eq=False)
class BalancedSplit:
    """Positions in a data set. Generated data holds none out: it is scored on fresh rows."""

    training: Rows
    held_out: Rows


def balanced_split(dataset: Dataset, seed: int, usable: Rows | None = None) -> BalancedSplit:
    """Hold rows out, then balance the rest. A row is held out or not whatever else is `usable`."""
    is_positive = dataset.labels == dataset.positive
    training, held_out = np.arange(len(is_positive)), np.arange(0)
    if dataset.source.kind != "generated":
        rows = _at_most(3 * _MOST_UNSEEN_ROWS, is_positive, seed)
        split = split_rows(dataset.take(rows), seed, len(rows))
        training, held_out = rows[split.train], rows[split.test]
    if usable is not None:
        training, held_out = np.intersect1d(training, usable), np.intersect1d(held_out, usable)
        if any(len(set(is_positive[part])) < 2 for part in (training, held_out)):
            raise InputError(
                "A class has too few rows with both these features to train on some and test on "
                "others. Choose other features."
            )
    balanced = balanced_rows(is_positive[training], np.random.default_rng(seed), MOST_TRAINING_ROWS)
    return BalancedSplit(training[balanced], held_out)


def full_trial(dataset: Dataset, seed: int) -> Trial:
    """On all features."""
    split = balanced_split(dataset, seed)
    training = dataset.take(split.training)
    unseen = _fresh(dataset) if dataset.source.kind == "generated" else dataset.take(split.held_out)
    preprocessor = Preprocessor().fit(training.X)
    trial = Trial(
        preprocessor.transform(training.X),
        training.labels,
        dataset.positive,
        preprocessor.transform(unseen.X),
        unseen.labels == dataset.positive,
        seed,
    )
    if not has_own_units(dataset):
        return trial
    return replace(trial, origin=preprocessor.scaler_.mean_, unit=preprocessor.scaler_.scale_)


def flat_trial(
    dataset: Dataset, encoded: Encoded, pair: tuple[int, int], seed: int
) -> tuple[Trial, Flat]:
    """On two features, with its training rows laid out for drawing."""
    if has_own_units(dataset):
        trial = full_trial(dataset, seed)
        points = trial.origin + trial.unit * trial.values
        rows = balanced_split(dataset, seed).training
        # The canvas's middle, in whole steps: small drifts show, and the axes seldom change.
        x, y = np.maximum(np.ceil(np.abs(points).max(axis=0)), _LEAST_HALF_SIZE).tolist()
        return trial, Flat(points, trial.labels, rows, FEATURES, (-x, x), (-y, y))
    split = balanced_split(dataset, seed, on_features(dataset, encoded, pair).rows)
    training = replace(encoded, values=encoded.values[split.training])
    flat = on_features(dataset.take(split.training), training, pair)
    scaler = StandardScaler().fit(flat.points)
    trial = Trial(
        scaler.transform(flat.points),
        flat.labels,
        dataset.positive,
        scaler.transform(encoded.values[split.held_out][:, list(pair)]),
        dataset.labels[split.held_out] == dataset.positive,
        seed,
        scaler.mean_,
        scaler.scale_,
    )
    return trial, replace(flat, rows=split.training)


def redrawn(dataset: Dataset, **changes: int) -> Dataset:
    """Generated data again with other settings, and the same class against the rest."""
    settings = replace(dataset.source.generator, **changes)
    return generate(dataset.source.name, settings).one_against_rest(dataset.positive)


def _fresh(dataset: Dataset) -> Dataset:
    rows = round(_MOST_UNSEEN_ROWS * len(dataset.y) / min(dataset.counts.values()))
    seed = (dataset.source.generator.seed + _FRESH_SEEDS) % 2**32
    fresh = redrawn(dataset, rows=rows, seed=seed)
    return fresh.take(_at_most(_MOST_UNSEEN_ROWS, fresh.labels == fresh.positive, seed))


def _at_most(rows_a_class: int, is_positive: NDArray[np.bool_], seed: int) -> Rows:
    """Scores weigh the classes anew, so a sample need not keep their shares."""
    rng = np.random.default_rng(seed)
    sides = np.flatnonzero(is_positive), np.flatnonzero(~is_positive)
    return np.sort(np.concatenate([rng.permutation(side)[:rows_a_class] for side in sides]))
