"""Where a table's rows lie with respect to its classes' SVDDs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.dashboard.core.fits.holdout import Standardiser
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Encoded, Preprocessor
from overlapcore.diagnosis.coverage import Coverage, CoverageFolds, coverage_folds
from overlapcore.models.detector import DetectorSettings, OverlapDetector, Region, regions_of
from overlapcore.models.svdd import ROW_KINDS
from overlapcore.models.width import WidthSearch
from overlapcore.plotting.projection import (
    Projection,
    has_own_units,
    on_canvas,
    on_components,
    on_features,
    row_ids,
)


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """The rows that the SVDDs are fitted on, prepared once for any number of settings."""

    table: pd.DataFrame | Floats
    preprocessor: Preprocessor | Standardiser
    """Unfitted: it turns `table` into `values`, and is refitted for held-out rows."""
    values: Floats
    labels: NDArray[np.str_]
    row_numbers: NDArray[np.intp]
    """Counted from 1, in the table as it was read."""
    split_keys: Labels | None

    @classmethod
    def of_all_features(cls, dataset: Dataset, encoded: Encoded) -> "FeatureSpace":
        numbers = dataset.X.index.to_numpy() + 1
        return cls(
            dataset.X,
            Preprocessor(),
            encoded.values,
            dataset.labels,
            numbers,
            dataset.grouped.split_keys,
        )

    @classmethod
    def of_two_features(cls, dataset: Dataset, projection: Projection) -> "FeatureSpace":
        values = Standardiser().fit(projection.points).transform(projection.points)
        numbers = dataset.X.index.to_numpy()[projection.rows] + 1
        # Generated rows are never copies.
        keys = None if dataset.source.kind == "generated" else dataset.grouped.split_keys
        return cls(
            projection.points,
            Standardiser(),
            values,
            projection.labels,
            numbers,
            None if keys is None else keys[projection.rows],
        )

    @cached_property
    def ids(self) -> Indices:
        return row_ids(self.labels)

    @cached_property
    def sizes(self) -> Indices:
        return np.unique(self.labels, return_counts=True)[1]

    @cached_property
    def folds(self) -> CoverageFolds:
        return coverage_folds(
            self.table, self.labels, self.preprocessor, split_keys=self.split_keys
        )


@dataclass(frozen=True, eq=False)
class FittedOverlap:
    """A fitted detector, with the scores and regions of its training rows."""

    detector: OverlapDetector
    codes: NDArray[np.intp]
    """Each row's class, as a position in `classes`."""
    scores: Floats
    sizes: Indices
    """The classes' rows. If the training rows are a sample, counts are scaled up to these."""

    @classmethod
    def fit(
        cls, values: Floats, labels: NDArray[np.str_], settings: DetectorSettings
    ) -> "FittedOverlap":
        """Fit quickly enough for a dragged slider: the fast solver approximates large classes."""
        detector = settings.build().set_params(solver="exact" if settings.exact else "fast")
        detector.fit(values, labels)
        codes = np.searchsorted(detector.classes_, labels)
        return cls(detector, codes, detector.scores(values), np.bincount(codes))

    @property
    def classes(self) -> list[str]:
        return self.detector.classes_.tolist()

    @cached_property
    def regions(self) -> NDArray[np.intp]:
        """Each row's `Region`."""
        return regions_of(self.scores >= 0)

    @property
    def in_overlap(self) -> NDArray[np.bool_]:
        return self.regions == Region.OVERLAP

    @cached_property
    def kinds(self) -> NDArray[np.int8]:
        """Whether each row is inner, boundary or outer, by its own class's SVDD."""
        kinds = np.empty(len(self.codes), dtype=np.int8)
        for code, svdd in enumerate(self.detector.svdds_):
            kinds[self.codes == code] = svdd.row_kinds_
        return kinds

    def share_by_class(self, chosen: NDArray[np.bool_]) -> Floats:
        return np.bincount(self.codes, chosen) / np.bincount(self.codes)

    def count_by_class(self, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        return np.rint(self.share_by_class(chosen) * self.sizes).astype(np.intp)

    def count(self, chosen: NDArray[np.bool_]) -> int:
        return int(self.count_by_class(chosen).sum())

    def share(self, chosen: NDArray[np.bool_]) -> float:
        return float(self.count(chosen) / self.sizes.sum())

    def imbalance(self, chosen: NDArray[np.bool_], positive: str) -> tuple[int, int]:
        """Among the chosen rows, those of the largest other class, and the positive ones."""
        counts = dict(zip(self.classes, self.count_by_class(chosen).tolist(), strict=True))
        positives = counts.pop(positive, 0)
        return max(counts.values(), default=0), positives

    def pairwise(self) -> Floats:
        """For each two classes, the share of their rows that lie inside both their boundaries."""
        inside = self.scores >= 0
        # own[i, j]: rows of class i that are inside both boundary i and boundary j.
        own = np.array(
            [inside[(self.codes == i) & inside[:, i]].sum(axis=0) for i in range(len(self.classes))]
        )
        sizes = np.bincount(self.codes)
        shares = (own + own.T) / np.add.outer(sizes, sizes)
        np.fill_diagonal(shares, np.nan)
        return shares

    def by_class(self) -> pd.DataFrame:
        svdds = self.detector.svdds_
        return pd.DataFrame(
            {
                "class": self.classes,
                "in the overlap region": self.share_by_class(self.in_overlap),
                "rows": self.sizes,
                "ν": [svdd.nu for svdd in svdds],
                "width": [svdd.width_ for svdd in svdds],
                "σ": [svdd.sigma_ for svdd in svdds],
                "γ": [svdd.gamma_ for svdd in svdds],
                **{kind: self.count_by_class(self.kinds == i) for i, kind in enumerate(ROW_KINDS)},
            }
        )


@cached
def project(data: Dataset, pair: tuple[int, int] | None) -> Projection:
    if has_own_units(data):
        return on_canvas(data)
    encoded = selected_data.encoded(data)
    return on_components(data, encoded) if pair is None else on_features(data, encoded, pair)


@cached
def feature_space(data: Dataset, pair: tuple[int, int] | None) -> FeatureSpace:
    # A painting's score plane must be of the very model whose boundaries are drawn.
    pair = (0, 1) if has_own_units(data) else pair
    if pair is None:
        return FeatureSpace.of_all_features(data, selected_data.encoded(data))
    return FeatureSpace.of_two_features(data, project(data, pair))


@cached
def fit_overlap(
    data: Dataset, pair: tuple[int, int] | None, settings: DetectorSettings
) -> FittedOverlap:
    rows = feature_space(data, pair)
    return FittedOverlap.fit(rows.values, rows.labels, settings)


def suggest_widths(
    data: Dataset, pair: tuple[int, int] | None, settings: DetectorSettings
) -> dict[str, WidthSearch]:
    """Each class's suggested width at these settings' ν, on the folds that `coverage` uses."""
    return feature_space(data, pair).folds.suggest(settings.build())


@cached
def coverage(data: Dataset, pair: tuple[int, int] | None, settings: DetectorSettings) -> Coverage:
    return feature_space(data, pair).folds.coverage(settings.build())
