"""h1–h4 as the imbalance grows: measured on one trial, and over many seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.analysis.hyperplanes import PLANE_NAMES, Hyperplanes, sweep_hyperplanes
from overlapcore.analysis.overlap import DetectorSettings
from overlapcore.analysis.plane import NO_ROWS, Plane
from overlapcore.analysis.plane_trial import Trial, full_trial, redrawn
from overlapcore.data.dataset import Dataset

SEPARATING = "h3 + h4"
SEEDS = 20
SEED_RATIOS = (1, 2, 3, 5, 7, 10, 15, 20)
FEWEST_SEEDS = 5
"""A median of fewer planes than this is not given."""


@dataclass(frozen=True)
class PlaneSettings:
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    C: float = 1.0
    weighted: bool = False


@dataclass(frozen=True)
class Score:
    """Of the positive class, on unseen rows. NaN for a plane that had no rows."""

    recall: float
    f1: float

    @classmethod
    def of(cls, truth: NDArray[np.bool_], called: NDArray[np.bool_], ratio: float) -> "Score":
        """With the rows weighted to `ratio` negatives a positive, as the training rows are."""
        recall, false_alarms = called[truth].mean(), ratio * called[~truth].mean()
        return cls(float(recall), float(2 * recall / (1 + recall + false_alarms)))


@dataclass(frozen=True, eq=False)
class Stage:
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
    scores: Mapping[str, Score]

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


def drift(trial: Trial, ratios: Sequence[float], settings: PlaneSettings) -> list[Stage]:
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


def _stage(trial: Trial, planes: Hyperplanes) -> Stage:
    kept_positives = len(planes.kept) - trial.rows_a_class
    ratio, truth = trial.rows_a_class / kept_positives, trial.unseen_is_positive

    def alone(name: str) -> Score:
        plane = planes[name]
        if plane.degenerate == NO_ROWS:
            return Score(np.nan, np.nan)
        if plane.degenerate and name in ("h3", "h4"):
            # Its line, if it has one, is an accident of ground that it never decides.
            return Score.of(truth, np.full(len(truth), plane.answers_positive), ratio)
        return Score.of(truth, plane.decision_function(trial.unseen) > 0, ratio)

    scores = {name: alone(name) for name in PLANE_NAMES}
    scores[SEPARATING] = Score.of(truth, planes.separating(trial.unseen), ratio)
    return Stage(_in_drawing_units(trial, planes), kept_positives, ratio, scores)


def _in_drawing_units(trial: Trial, planes: Hyperplanes) -> Hyperplanes:
    def converted(plane: Plane) -> Plane:
        w = plane.w / trial.unit
        return replace(plane, w=w, b=plane.b - float(np.sum(w * trial.origin)))

    h1, h2, h3, h4 = (converted(planes[name]) for name in PLANE_NAMES)
    return Hyperplanes(h1, h2, h3, h4, planes.detector, trial.origin + trial.unit * planes.centre)
