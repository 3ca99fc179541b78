"""h1–h4 as the imbalance grows: fitted on one balanced hold-out, and over many seeds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from overlapcore.arrays import Indices, Mask
from overlapcore.dashboard.core.fits.holdout import (
    Holdout,
    Partition,
    ProjectedHoldout,
    close_frame,
    on_all_features,
    split_dataset,
)
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate
from overlapcore.data.splitting import draw_by_class
from overlapcore.errors import InputError
from overlapcore.hyperplanes.plane import Plane, fit_plane
from overlapcore.hyperplanes.planes import (
    PLANE_NAMES,
    Hyperplanes,
    balance_and_undersample,
    balanced_rows,
    split_at_overlap,
)
from overlapcore.models.detector import DetectorSettings
from overlapcore.plotting.projection import Projection, has_own_units, on_canvas

MOST_TRAINING_ROWS = 200
"""Per class. Each frame of a drag fits up to a dozen SVMs on these rows, and draws them."""

_MOST_TEST_ROWS = 2000
_FRESH_SEEDS = 2**31

SEPARATING = "h3 + h4"
SEEDS = 20
SEED_RATIOS = (1, 2, 3, 5, 8, 10, 15, 20)
FEWEST_SEEDS = 5
"""A median of fewer planes than this is not given."""


@dataclass(frozen=True)
class PlaneSettings:
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    C: float = 1.0
    weighted: bool = False
    seed: int = 0

    @property
    def for_h2(self) -> "PlaneSettings":
        """Without the detector's settings, which h1 and h2 do not depend on."""
        return PlaneSettings(C=self.C, weighted=self.weighted, seed=self.seed)


@dataclass(frozen=True)
class PlaneScore:
    """Of the positive class, on the test rows."""

    recall: float
    f1: float

    @classmethod
    def of(cls, truth: Mask, predicted: Mask, ratio: float) -> "PlaneScore":
        """Score the test rows as if they had the training rows' imbalance, `ratio`:1."""
        recall, false_alarms = predicted[truth].mean(), ratio * predicted[~truth].mean()
        return cls(float(recall), float(2 * recall / (1 + recall + false_alarms)))


@dataclass(frozen=True, eq=False)
class RatioFit:
    """The four planes at one imbalance ratio, with their scores.

    Attributes
    ----------
    planes : Hyperplanes
        In the units of the picture's axes, though their detector takes standardised rows.
    kept_positives : int
    ratio : float
        The ratio reached with whole rows, which may differ from the one asked for.
    scores : mapping
        Of each plane that has rows, used alone on all test rows, and of `SEPARATING`.
    tested_positives : int
        The test rows that a recall is a share of.
    """

    planes: Hyperplanes
    kept_positives: int
    ratio: float
    scores: Mapping[str, PlaneScore]
    tested_positives: int


def balanced_split(data: Dataset, seed: int, usable: Indices | None = None) -> Partition:
    """Hold out test rows, then undersample the training rows to equal classes.

    Only the `usable` rows are kept, but they have no say in which rows are held out. Generated
    data holds none out, because it is tested on fresh rows.
    """
    is_positive = data.labels == data.positive
    train, test, protocol = np.arange(len(is_positive)), np.arange(0), ""
    if data.source.kind != "generated":
        rows = _at_most(3 * _MOST_TEST_ROWS, is_positive, seed)
        split = split_dataset(data.grouped.take(rows), seed, len(rows))
        train, test, protocol = rows[split.train], rows[split.test], split.protocol
        if usable is not None:
            train, test = np.intersect1d(train, usable), np.intersect1d(test, usable)
        if any(len(set(is_positive[part])) < 2 for part in (train, test)):
            raise InputError(
                "A class has too few rows with both these features to train on some and test on "
                "others. Choose other features."
            )
    balanced = balanced_rows(is_positive[train], np.random.default_rng(seed), MOST_TRAINING_ROWS)
    return Partition(train[balanced], test, data.positive, protocol=protocol)


def balanced_holdout(data: Dataset, seed: int) -> Holdout:
    """The balanced split on all features. Generated and painted data have only the two drawn."""
    if has_own_units(data):
        return balanced_projected_holdout(data, seed, on_canvas(data))
    return on_all_features(data, balanced_split(data, seed))


def balanced_projected_holdout(
    data: Dataset, seed: int, projection: Projection
) -> ProjectedHoldout:
    """The balanced split on the projection's two features, framed round its training rows."""
    split = balanced_split(data, seed, projection.rows)
    train, test = projection.take(split.train), projection.take(split.test)
    if data.source.kind == "generated":
        test = on_canvas(_fresh_rows(data))
    train = train.with_frame(*close_frame(data, train.points))
    return ProjectedHoldout.of(train, test, split.positive)


def rows_a_class(balanced: Holdout) -> int:
    return len(balanced.train) // 2


def negative_class(holdout: Holdout) -> str:
    return str(holdout.train_labels[holdout.train_labels != holdout.positive][0])


def fit_ratio(holdout: Holdout, ratio: float, settings: PlaneSettings) -> RatioFit:
    """Fit a balanced hold-out, thinned to this ratio.

    This gives the planes of `fit_hyperplanes`, but keeps h1 and h2 for the next frame of a drag.
    """
    h1, h2 = (_thinned_plane(holdout, each, settings.for_h2) for each in (1, ratio))
    thinned = holdout.train, holdout.train_labels, h2.rows
    detector, outside, inside = split_at_overlap(settings.detector.build(), *thinned)
    h3, h4 = (_plane(holdout, rows, settings) for rows in (outside, inside))
    planes = Hyperplanes(h1, h2, h3, h4, detector, holdout.train)

    predicted = {
        name: planes[name].decision_function(holdout.test) > 0
        for name in PLANE_NAMES
        if len(planes[name].rows)
    } | {SEPARATING: planes.separating(holdout.test)}
    positives = len(planes.kept) - rows_a_class(holdout)
    reached, truth = rows_a_class(holdout) / positives, holdout.test_labels == holdout.positive
    scores = {name: PlaneScore.of(truth, said, reached) for name, said in predicted.items()}
    planes = _in_drawing_units(holdout, planes)
    return RatioFit(planes, positives, reached, scores, int(truth.sum()))


def earlier_h2(holdout: ProjectedHoldout, ratio: float, settings: PlaneSettings) -> Plane:
    """The h2 of `fit_ratio`, without the work of the other planes."""
    return _on_axes(holdout, _thinned_plane(holdout, ratio, settings.for_h2))


@cached
def _thinned_plane(holdout: Holdout, ratio: float, settings: PlaneSettings) -> Plane:
    is_positive = holdout.train_labels == holdout.positive
    _, rows = balance_and_undersample(is_positive, 1 / ratio, settings.seed)
    return _plane(holdout, rows, settings)


def _plane(holdout: Holdout, rows: Indices, settings: PlaneSettings) -> Plane:
    is_positive = holdout.train_labels == holdout.positive
    weights = "balanced" if settings.weighted else None
    return fit_plane(holdout.train, is_positive, rows, settings.C, weights)


def distances_over_seeds(dataset: Dataset, settings: PlaneSettings) -> pd.DataFrame:
    """A row for each seed, ratio and plane after h1, fitted on all features.

    Each seed draws generated data anew; on other data it splits, balances and thins anew. A ratio
    is the median over seeds of the one reached with whole rows. Those out of reach are left out.
    """
    sweeps = []
    for seed in range(settings.seed, settings.seed + SEEDS):
        data = _regenerated(dataset, seed=seed) if dataset.source.kind == "generated" else dataset
        holdout = balanced_holdout(data, seed)
        ratios = [ratio for ratio in SEED_RATIOS if ratio <= rows_a_class(holdout)]
        sweeps.append([fit_ratio(holdout, each, replace(settings, seed=seed)) for each in ratios])
    by_ratio = {
        round(float(np.median([fit.ratio for fit in fits])), 1): [fit.planes for fit in fits]
        for fits in zip(*sweeps, strict=False)
    }
    return pd.DataFrame(
        {
            "ratio": ratio,
            "plane": name,
            "distance": planes.distance(name),
            "degenerate": bool(planes[name].degenerate),
            "nearer": planes.is_nearer(name),
            "drifted": planes.offset(name) > 0,
        }
        for ratio, by_seed in by_ratio.items()
        for planes in by_seed
        for name in PLANE_NAMES[1:]
    )


def summarise_seeds(planes: pd.DataFrame) -> pd.DataFrame:
    """By plane and ratio: the quartiles of the distances that exist, and the counts."""
    groups = planes.groupby(["plane", "ratio"])
    quartiles = groups["distance"].quantile([0.25, 0.5, 0.75]).unstack()
    quartiles.columns = ["low", "median", "high"]
    quartiles.loc[groups["distance"].count() < FEWEST_SEEDS] = np.nan
    return quartiles.join(groups[["degenerate", "nearer", "drifted"]].sum())


def _regenerated(dataset: Dataset, **changes: int) -> Dataset:
    """Generated data again with other settings, and the same class against the rest."""
    settings = replace(dataset.source.generator, **changes)
    return generate(dataset.source.name, settings).one_against_rest(dataset.positive)


def _fresh_rows(dataset: Dataset) -> Dataset:
    rows = round(_MOST_TEST_ROWS * len(dataset.y) / min(dataset.counts.values()))
    seed = (dataset.source.generator.seed + _FRESH_SEEDS) % 2**32
    fresh = _regenerated(dataset, rows=rows, seed=seed)
    return fresh.take(_at_most(_MOST_TEST_ROWS, fresh.labels == fresh.positive, seed))


def _at_most(most: int, is_positive: Mask, seed: int) -> Indices:
    """Up to `most` rows of each class. Scores reweight the classes, so shares need not be kept."""
    drawn = draw_by_class(~is_positive, (most, most), np.random.default_rng(seed))
    return np.sort(drawn)


def _in_drawing_units(holdout: Holdout, planes: Hyperplanes) -> Hyperplanes:
    """Undo the standardising of a picture's features. Planes in all features stay as they are."""
    if not isinstance(holdout, ProjectedHoldout):
        return planes
    h1, h2, h3, h4 = (_on_axes(holdout, planes[name]) for name in PLANE_NAMES)
    balanced = holdout.scaler.inverse_transform(planes.balanced)
    return Hyperplanes(h1, h2, h3, h4, planes.detector, balanced)


def _on_axes(holdout: ProjectedHoldout, plane: Plane) -> Plane:
    w = plane.w / holdout.scaler.scale_
    return replace(plane, w=w, b=plane.b - float(np.sum(w * holdout.scaler.mean_)))
