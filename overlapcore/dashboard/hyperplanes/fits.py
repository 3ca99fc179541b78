"""h1–h4 as the imbalance grows: fitted on one balanced hold-out, and over many seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from overlapcore.arrays import Floats, Indices
from overlapcore.dashboard.core.holdout import split_rows
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import FEATURES, generate
from overlapcore.data.preprocess import Encoded, Preprocessor
from overlapcore.errors import InputError
from overlapcore.hyperplanes.plane import NO_ROWS, Plane
from overlapcore.hyperplanes.planes import (
    PLANE_NAMES,
    Hyperplanes,
    balanced_rows,
    sweep_hyperplanes,
)
from overlapcore.models.detector import DetectorSettings
from overlapcore.plotting.projection import Projection, has_own_units, on_features

MOST_TRAINING_ROWS = 200
"""A class. A film fits about a hundred SVMs on them, and redraws every one in each frame."""

_MOST_UNSEEN_ROWS = 2000
_FRESH_SEEDS = 2**31
_LEAST_HALF_SIZE = (5.0, 3.0)

SEPARATING = "h3 + h4"
SEEDS = 20
SEED_RATIOS = (1, 2, 3, 5, 7, 10, 15, 20)
FEWEST_SEEDS = 5
"""A median of fewer planes than this is not given."""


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

    training: Indices
    held_out: Indices


def balanced_split(dataset: Dataset, seed: int, usable: Indices | None = None) -> BalancedSplit:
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
) -> tuple[Trial, Projection]:
    """On two features, with its training rows laid out for drawing."""
    if has_own_units(dataset):
        trial = full_trial(dataset, seed)
        points = trial.origin + trial.unit * trial.values
        rows = balanced_split(dataset, seed).training
        # The canvas's middle, in whole steps: small drifts show, and the axes seldom change.
        x, y = np.maximum(np.ceil(np.abs(points).max(axis=0)), _LEAST_HALF_SIZE).tolist()
        return trial, Projection(points, trial.labels, rows, FEATURES, (-x, x), (-y, y))
    split = balanced_split(dataset, seed, on_features(dataset, encoded, pair).rows)
    training = replace(encoded, values=encoded.values[split.training])
    projection = on_features(dataset.take(split.training), training, pair)
    scaler = StandardScaler().fit(projection.points)
    trial = Trial(
        scaler.transform(projection.points),
        projection.labels,
        dataset.positive,
        scaler.transform(encoded.values[split.held_out][:, list(pair)]),
        dataset.labels[split.held_out] == dataset.positive,
        seed,
        scaler.mean_,
        scaler.scale_,
    )
    return trial, replace(projection, rows=split.training)


def redrawn(dataset: Dataset, **changes: int) -> Dataset:
    """Generated data again with other settings, and the same class against the rest."""
    settings = replace(dataset.source.generator, **changes)
    return generate(dataset.source.name, settings).one_against_rest(dataset.positive)


def _fresh(dataset: Dataset) -> Dataset:
    rows = round(_MOST_UNSEEN_ROWS * len(dataset.y) / min(dataset.counts.values()))
    seed = (dataset.source.generator.seed + _FRESH_SEEDS) % 2**32
    fresh = redrawn(dataset, rows=rows, seed=seed)
    return fresh.take(_at_most(_MOST_UNSEEN_ROWS, fresh.labels == fresh.positive, seed))


def _at_most(rows_a_class: int, is_positive: NDArray[np.bool_], seed: int) -> Indices:
    """Scores weigh the classes anew, so a sample need not keep their shares."""
    rng = np.random.default_rng(seed)
    sides = np.flatnonzero(is_positive), np.flatnonzero(~is_positive)
    return np.sort(np.concatenate([rng.permutation(side)[:rows_a_class] for side in sides]))


@dataclass(frozen=True)
class PlaneSettings:
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    C: float = 1.0
    weighted: bool = False


@dataclass(frozen=True)
class PlaneScore:
    """Of the positive class, on unseen rows. NaN for a plane that had no rows."""

    recall: float
    f1: float

    @classmethod
    def of(cls, truth: NDArray[np.bool_], called: NDArray[np.bool_], ratio: float) -> "PlaneScore":
        """With the rows weighted to `ratio` negatives a positive, as the training rows are."""
        recall, false_alarms = called[truth].mean(), ratio * called[~truth].mean()
        return cls(float(recall), float(2 * recall / (1 + recall + false_alarms)))


@dataclass(frozen=True, eq=False)
class RatioFit:
    """One imbalance ratio.

    Attributes
    ----------
    planes : Hyperplanes
        In the trial's drawing units, though their detector takes standardised rows.
    kept_positives : int
    ratio : float
        What whole rows made of the ratio asked for.
    scores : mapping
        Of each plane used alone on all unseen rows, and of `SEPARATING`. A degenerate h3 or h4
        is scored by its one answer.
    """

    planes: Hyperplanes
    kept_positives: int
    ratio: float
    scores: Mapping[str, PlaneScore]

    def table(self) -> pd.DataFrame:
        """One row a rule."""
        planes = self.planes
        geometry = {
            name: (len(planes[name].rows), planes.offset(name), planes.angle(name))
            for name in PLANE_NAMES
        } | {SEPARATING: (len(planes.kept), np.nan, np.nan)}
        return pd.DataFrame(
            [(name, *geometry[name], own.recall, own.f1) for name, own in self.scores.items()],
            columns=["plane", "rows", "offset", "angle", "recall", "F1"],
        )


def drift(trial: Trial, ratios: Sequence[float], settings: PlaneSettings) -> list[RatioFit]:
    """A stage for each ratio. Ratios that keep the same rows share one."""
    sweep = _sweep(trial, ratios, settings)
    stages = {planes: _stage(trial, planes) for planes in dict.fromkeys(sweep)}
    return [stages[planes] for planes in sweep]


def offsets_over_seeds(dataset: Dataset, settings: PlaneSettings, first_seed: int) -> pd.DataFrame:
    """Columns: seed, ratio, plane, offset and degenerate, on all features.

    Each seed draws generated data anew; on other data it splits, balances and thins anew. Ratios
    beyond the data's reach are left out.
    """
    records = []
    for seed in range(first_seed, first_seed + SEEDS):
        data = redrawn(dataset, seed=seed) if dataset.source.kind == "generated" else dataset
        trial = full_trial(data, seed)
        ratios = [ratio for ratio in SEED_RATIOS if ratio <= trial.rows_a_class]
        for ratio, fitted in zip(ratios, _sweep(trial, ratios, settings), strict=True):
            planes = _in_drawing_units(trial, fitted)
            records += [
                (seed, ratio, name, planes.offset(name), planes[name].degenerate is not None)
                for name in PLANE_NAMES[1:]
            ]
    return pd.DataFrame(records, columns=["seed", "ratio", "plane", "offset", "degenerate"])


def summarise_seeds(offsets: pd.DataFrame) -> pd.DataFrame:
    """By plane and ratio: the quartiles of the offsets that exist, and the degenerate count."""
    groups = offsets.groupby(["plane", "ratio"])
    quartiles = groups["offset"].quantile([0.25, 0.5, 0.75]).unstack()
    quartiles.columns = ["low", "median", "high"]
    quartiles.loc[groups["offset"].count() < FEWEST_SEEDS] = np.nan
    return quartiles.assign(degenerate=groups["degenerate"].sum())


def _sweep(trial: Trial, ratios: Sequence[float], settings: PlaneSettings) -> list[Hyperplanes]:
    return sweep_hyperplanes(
        trial.values,
        trial.labels,
        positive=trial.positive,
        keeps=[1 / ratio for ratio in ratios],
        C=settings.C,
        class_weight="balanced" if settings.weighted else None,
        detector=settings.detector.build(),
        random_state=trial.seed,
    )


def _stage(trial: Trial, planes: Hyperplanes) -> RatioFit:
    kept_positives = len(planes.kept) - trial.rows_a_class
    ratio, truth = trial.rows_a_class / kept_positives, trial.unseen_is_positive

    def alone(name: str) -> PlaneScore:
        plane = planes[name]
        if plane.degenerate == NO_ROWS:
            return PlaneScore(np.nan, np.nan)
        if plane.degenerate and name in ("h3", "h4"):
            # Its line, if it has one, is an accident of ground that it never decides.
            return PlaneScore.of(truth, np.full(len(truth), plane.answers_positive), ratio)
        return PlaneScore.of(truth, plane.decision_function(trial.unseen) > 0, ratio)

    scores = {name: alone(name) for name in PLANE_NAMES}
    scores[SEPARATING] = PlaneScore.of(truth, planes.separating(trial.unseen), ratio)
    return RatioFit(_in_drawing_units(trial, planes), kept_positives, ratio, scores)


def _in_drawing_units(trial: Trial, planes: Hyperplanes) -> Hyperplanes:
    def converted(plane: Plane) -> Plane:
        w = plane.w / trial.unit
        return replace(plane, w=w, b=plane.b - float(np.sum(w * trial.origin)))

    h1, h2, h3, h4 = (converted(planes[name]) for name in PLANE_NAMES)
    return Hyperplanes(h1, h2, h3, h4, planes.detector, trial.origin + trial.unit * planes.centre)
