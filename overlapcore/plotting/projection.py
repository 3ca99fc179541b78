"""A data set laid out in two dimensions, for drawing."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif

from overlapcore.arrays import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CANVAS, PAINTED, reach
from overlapcore.data.preprocess import Encoded
from overlapcore.data.splitting import places_in_class
from overlapcore.errors import InputError

Range = tuple[float, float]

STANDARDISED = " (standardised)"
_LEAST_UNSHARED_VARIANCE = 0.2


@dataclass(frozen=True, eq=False)
class Projection:
    """Rows as points on two axes. A model fitted on `points` must still standardise them."""

    points: Floats
    labels: NDArray[np.str_]
    rows: NDArray[np.intp]
    """Each point's position in the data set."""
    ids: NDArray[np.intp]
    """See `row_ids`."""
    names: tuple[str, str]
    x_range: Range
    y_range: Range
    centres: Floats | float = 0.0
    scales: Floats | float = 1.0
    sides: tuple[tuple[str, str], tuple[str, str]] | None = None
    """If the axes are scores: what each means below zero, and above it. It is Plotly markup."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The features' own names."""
        return tuple(name.removesuffix(STANDARDISED) for name in self.names)

    def original_units(self, points: Floats) -> Floats:
        """Points on the axes, in the units of the table's columns."""
        return self.centres + self.scales * points

    def take(self, rows: NDArray[np.intp]) -> "Projection":
        """The points of these positions in the data set. A row without a point is skipped."""
        return self[np.isin(self.rows, rows)]

    def __getitem__(self, chosen: NDArray[np.bool_] | NDArray[np.intp] | slice) -> "Projection":
        """Some of the points, by a mask or by their positions among the points."""
        parts = ("points", "labels", "rows", "ids")
        return replace(self, **{name: getattr(self, name)[chosen] for name in parts})

    def with_frame(self, x_range: Range, y_range: Range) -> "Projection":
        return replace(self, x_range=x_range, y_range=y_range)


def row_ids(labels: NDArray[np.str_]) -> NDArray[np.intp]:
    """A number for each row that stays its own as classes grow or shrink, so that it can glide."""
    codes, places = places_in_class(labels)
    return places * (codes.max(initial=0) + 1) + codes


def on_canvas(dataset: Dataset) -> Projection:
    """Generated or painted rows in their own units, on axes that no slider moves."""
    points, source = dataset.X.to_numpy(), dataset.source
    furthest = np.abs(points).max(axis=0, initial=0)
    if source.kind == "generated":
        furthest = np.array(reach(source.name, source.generator.rows, source.generator.seed))
    x, y = np.maximum(np.ceil(2 * furthest) / 2, np.max(CANVAS, axis=1)).tolist()
    first, second = dataset.X
    rows, ids = np.arange(len(points)), row_ids(dataset.labels)
    return Projection(points, dataset.labels, rows, ids, (first, second), (-x, x), (-y, y))


def on_features(dataset: Dataset, encoded: Encoded, pair: tuple[int, int] = (0, 1)) -> Projection:
    """The rows that have both of two encoded features.

    Generated and painted data keep their own units, on fixed axis ranges. Other features
    are standardised, so that equal axis scales show the distances that the models see.
    """
    if has_own_units(dataset):
        return on_canvas(dataset)
    if len(encoded.names) < 2:
        raise InputError(
            "This picture needs two features, and the data has only one. "
            "The Data, Overlap and Compare pages can work with it."
        )
    if pair[0] == pair[1]:
        raise InputError("Choose two different features.")
    first, second = (encoded.names[feature] for feature in pair)
    sources = [encoded.sources[feature] for feature in pair]
    measured = [encoded.sources[at] for at in pair if not encoded.names[at].endswith(" = (blank)")]
    rows = np.flatnonzero(dataset.X[measured].notna().all(axis="columns"))
    if len(np.unique(dataset.labels[rows])) < 2:
        raise InputError(f"Fewer than two classes have rows with both {first} and {second}.")
    names = [
        encoded.names[feature] + STANDARDISED
        if encoded.names[feature] == source
        else encoded.names[feature]
        for feature, source in zip(pair, sources, strict=True)
    ]
    projection = _framed(encoded.values[:, list(pair)][rows], dataset, rows, names)
    return replace(projection, centres=encoded.centres[[*pair]], scales=encoded.scales[[*pair]])


def on_components(dataset: Dataset, encoded: Encoded) -> Projection:
    """All rows on the first two principal components. Of one feature, the second is zero."""
    values = np.pad(encoded.values, ((0, 0), (0, max(0, 2 - len(encoded.names)))))
    pca = PCA(2, random_state=0).fit(values)
    names = [
        f"Component {number} ({share:.0%} of the variance)"
        for number, share in enumerate(pca.explained_variance_ratio_, start=1)
    ]
    return _framed(pca.transform(values), dataset, np.arange(len(dataset.y)), names)


def has_own_units(dataset: Dataset) -> bool:
    """Whether the data is generated or painted, and so is drawn without standardising."""
    return dataset.source.kind == "generated" or dataset.source is PAINTED


def most_separating_pair(values: Floats, labels: NDArray[np.str_]) -> tuple[int, int]:
    """Two features that tell the classes apart and spread out well.

    Give it training rows only, if a score will be reported.
    """
    if values.shape[1] <= 2:
        return 0, 1
    # A feature with only a few values draws as stripes, so those come last.
    spread = np.minimum([len(np.unique(column)) for column in values[:2000].T], 10)
    centred = values - values.mean(axis=0)
    first = int(np.lexsort((_f_statistics(centred, labels), spread))[-1])
    # The second is judged by what it adds to the first. A near copy would draw as a diagonal.
    along = centred[:, first] / (np.linalg.norm(centred[:, first]) or 1.0)
    added = centred - np.outer(along, along @ centred)
    unlike = (spread > 1) & (added.var(axis=0) > _LEAST_UNSHARED_VARIANCE * centred.var(axis=0))
    ranked = np.lexsort((_f_statistics(added, labels), spread, unlike))
    return first, int(ranked[ranked != first][-1])


def frame_around(
    points: Floats, least_aspect: float = 0.5, margin: float = 0.07, least_size: float = 1.0
) -> tuple[Range, Range]:
    """Axis ranges that hold the points, with a margin for boundaries that bulge past them.

    The shorter side's least length and the margin are shares of the longer side, which is at
    least `least_size`.
    """
    low, high = points.min(axis=0), points.max(axis=0)
    longest = max((high - low).max(), least_size) or 1.0
    half = np.maximum(high - low, least_aspect * longest) / 2 + margin * longest
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    return (float(left), float(right)), (float(bottom), float(top))


def _f_statistics(values: Floats, labels: NDArray[np.str_]) -> Floats:
    """Each column's F statistic between the classes, and 0 for a constant one."""
    varied = values.std(axis=0) > 1e-9
    strength = np.zeros(values.shape[1])
    if varied.any():
        with np.errstate(divide="ignore", invalid="ignore"):
            strength[varied] = np.nan_to_num(f_classif(values[:, varied], labels)[0])
    return strength


def _framed(
    points: Floats, dataset: Dataset, rows: NDArray[np.intp], names: list[str]
) -> Projection:
    frame = frame_around(points)
    ids = row_ids(dataset.labels)[rows]
    return Projection(points, dataset.labels[rows], rows, ids, (names[0], names[1]), *frame)
