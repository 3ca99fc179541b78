"""One split into training and test rows, on all features or on the two of a picture."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import reach
from overlapcore.data.preprocess import Preprocessor, array_preprocessor, units_of
from overlapcore.data.splitting import HOLD_OUT_PARTS, hold_out, places_in_class, stratified_sample
from overlapcore.errors import InputError
from overlapcore.plotting.projection import Projection, Range, frame_around, most_separating_pair

SAMPLE_ROWS = 3000
FEWEST_FOR_A_FINDING = 5
"""With fewer rows of a class than this, a page gives the count in place of a ratio or verdict."""

_FEWEST_SAMPLED_OF_A_CLASS = 45


class Standardiser:
    """`StandardScaler` without its checks, which take longer than a frame of a drag can spare."""

    def __sklearn_clone__(self) -> Self:
        return type(self)()

    def fit(self, X: Floats) -> Self:
        self.mean_, self.scale_ = X.mean(axis=0), np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
        return self

    def transform(self, X: Floats) -> Floats:
        return (X - self.mean_) / self.scale_

    def inverse_transform(self, X: Floats) -> Floats:
        return X * self.scale_ + self.mean_


@dataclass(frozen=True, eq=False)
class Partition:
    """Training and test rows by position, the class to score, and a note if they are a sample."""

    train: Indices
    test: Indices
    positive: str
    note: str = ""
    protocol: str = ""
    """How copies, groups or time shaped the split, if they did."""


@dataclass(frozen=True, eq=False)
class Holdout:
    """Training and test arrays. The preprocessing is fitted on the training rows alone.

    Attributes
    ----------
    train_rows, test_rows : ndarray of int
        The rows' positions in the table.
    features : tuple of str
        The names of the arrays' columns.
    units : ndarray
        The centres and the scales that turn those back into the table's units.
    """

    train: Floats
    train_labels: Labels
    train_groups: Labels | None
    test: Floats
    test_labels: Labels
    positive: str
    train_rows: Indices
    test_rows: Indices
    features: tuple[str, ...]
    units: Floats
    is_draft: bool = field(default=False, kw_only=True)

    def training_on(self, kept: Indices) -> Self:
        """For a draft: only some of the training rows, but the same units and test rows."""
        groups = None if self.train_groups is None else self.train_groups[kept]
        return replace(
            self,
            train=self.train[kept],
            train_labels=self.train_labels[kept],
            train_groups=groups,
            train_rows=self.train_rows[kept],
            is_draft=True,
        )


@dataclass(frozen=True, eq=False)
class ProjectedHoldout(Holdout):
    """A hold-out on the two features of a picture.

    Attributes
    ----------
    projection : Projection
        The training rows on the picture's axes.
    tested : Projection
        The test rows on the same axes.
    scaler : Standardiser
        Turns points on the axes into a model's input.
    unplaced : int
        How many rows of the split lack one of the two features.
    """

    projection: Projection
    tested: Projection
    scaler: Standardiser
    unplaced: int

    @classmethod
    def of(
        cls,
        train: Projection,
        test: Projection,
        positive: str,
        unplaced: int = 0,
        groups: Labels | None = None,
    ) -> "ProjectedHoldout":
        """Standardise both parts by the training rows' means and standard deviations."""
        scaler = Standardiser().fit(train.points)
        return cls(
            train=scaler.transform(train.points),
            train_labels=train.labels,
            train_groups=groups,
            test=scaler.transform(test.points),
            test_labels=test.labels,
            positive=positive,
            train_rows=train.rows,
            test_rows=test.rows,
            features=train.columns,
            units=np.array([train.original_units(scaler.mean_), train.scales * scaler.scale_]),
            projection=train,
            tested=test.with_frame(train.x_range, train.y_range),
            scaler=scaler,
            unplaced=unplaced,
        )

    @property
    def train_points(self) -> Floats:
        return self.projection.points

    def training_on(self, kept: Indices) -> Self:
        return replace(super().training_on(kept), projection=self.projection[kept])


def split_dataset(data: Dataset, seed: int = 0, most_rows: int = SAMPLE_ROWS) -> Partition:
    """Hold out test rows. A table of over `most_rows` is sampled first."""
    floor = min(_FEWEST_SAMPLED_OF_A_CLASS, most_rows // len(data.classes))
    if data.source.kind == "generated":
        # The rows are in random order already. Taken in turn, each keeps its part during a drag.
        codes, places = places_in_class(data.labels)
        quotas = np.maximum(np.round(np.bincount(codes) * most_rows / len(codes)), floor)
        rows = np.flatnonzero(places < quotas[codes])
        train, test = hold_out(codes[rows], None, seed=None)
        note = _sample_note(data, data.labels[rows], most_rows)
        return Partition(rows[train], rows[test], data.positive, note)
    rows = stratified_sample(data.labels, most_rows, seed, at_least=floor)
    sample = data.grouped.take(rows)
    labels, keys = sample.labels, sample.split_keys
    train, test = hold_out(labels, keys, seed)
    if sample.times is not None and not len(test):
        raise InputError("No period has earlier rows of every class to learn from.")
    unit = "rows" if keys is None else "unrelated rows"
    positive = _testable_positive(data, labels[train], labels[test], unit)
    tested = f"One of the {HOLD_OUT_PARTS}" if sample.times is None else "The last"
    is_plain = keys is None and not sample.findings
    how = "" if is_plain else f"{sample.describe_folds()}. {tested} is held out"
    return Partition(rows[train], rows[test], positive, _sample_note(data, labels, most_rows), how)


def close_frame(data: Dataset, points: Floats) -> tuple[Range, Range]:
    """Axis ranges close round these rows. For generated data, no slider moves them."""
    if data.source.kind == "generated":
        x, y = reach(data.name, data.source.generator.rows, data.source.generator.seed)
        points = np.array([[-1], [1]]) * [max(x, 1.3 * y), y]
    return frame_around(points, least_aspect=0.65, margin=0.03, least_size=0)


def on_all_features(data: Dataset, split: Partition) -> Holdout:
    preprocessor, known = array_preprocessor(), data.take(split.train)
    groups = _training_groups(data, split.train)
    return Holdout(
        train=preprocessor.fit_transform(known.X, known.labels, groups),
        train_labels=known.labels,
        train_groups=groups,
        test=preprocessor.transform(data.X.iloc[split.test]),
        test_labels=data.labels[split.test],
        positive=split.positive,
        train_rows=split.train,
        test_rows=split.test,
        features=tuple(preprocessor.get_feature_names_out()),
        units=units_of(preprocessor),
    )


def on_two_features(data: Dataset, split: Partition, projection: Projection) -> ProjectedHoldout:
    """The split on the projection's two features, without the rows that lack one of them."""
    train, test = projection.take(split.train), projection.take(split.test)
    positive = _testable_positive(data, train.labels, test.labels, "rows with both these features")
    if lost := sorted(set(data.classes) - set(train.labels.tolist())):
        raise InputError(f"No training row of “{lost[0]}” has both these features. Choose others.")
    points = np.vstack([train.points, test.points])
    train = train.with_frame(*close_frame(data, points))
    unplaced = len(split.train) + len(split.test) - len(points)
    return ProjectedHoldout.of(train, test, positive, unplaced, _training_groups(data, train.rows))


def best_feature_pair(data: Dataset, split: Partition, names: tuple[str, ...]) -> tuple[int, int]:
    """Two of the encoded features `names` to draw, chosen on the training rows alone."""
    preprocessor = Preprocessor()
    values = preprocessor.fit_transform(data.X.iloc[split.train])
    # A category that only test rows have is all zeros here.
    columns = dict(zip(preprocessor.get_feature_names_out(), values.T, strict=True))
    seen = np.column_stack([columns.get(name, np.zeros(len(values))) for name in names])
    return most_separating_pair(seen, data.labels[split.train])


def _training_groups(data: Dataset, rows: Indices) -> Labels | None:
    keys = None if data.source.kind == "generated" else data.grouped.split_keys
    return None if keys is None else keys[rows]


def _testable_positive(data: Dataset, train: Labels, test: Labels, rows: str) -> str:
    """The data's positive class or, if it is too small to score, the rarest scorable one."""
    testable = [name for name in data.classes if name in train and name in test]
    if len(testable) < 2:
        short = next(name for name in data.classes if name not in testable)
        raise InputError(
            f"The class “{short}” has too few {rows} to train on some and test on others. "
            "It needs at least 2: add rows, or choose other data."
        )
    return (
        data.positive if data.positive in testable else min(testable, key=data.counts.__getitem__)
    )


def _sample_note(data: Dataset, sampled: Labels, most_rows: int) -> str:
    if len(sampled) == len(data.y):
        return ""
    note = f"{len(sampled):,} of the {len(data.y):,} rows"
    rarest = min(data.classes, key=data.counts.__getitem__)
    before, after = data.counts[rarest] / len(data.y), np.mean(sampled == rarest)
    if np.sum(sampled == rarest) > round(before * most_rows):
        note += f", in which “{rarest}” is raised from {before:.2%} to {after:.2%}"
    return note + "."
