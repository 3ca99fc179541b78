"""One split into training and test rows, on all features or on the two of a picture."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.preprocessing import StandardScaler

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.data.sampling import stratified_sample
from overlapcore.errors import InputError
from overlapcore.plotting.projection import Projection, Range, most_separating_pair

SAMPLE_ROWS = 3000
_TEST_SHARE = 1 / 3
_FEWEST_SAMPLED_OF_A_CLASS = 45


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in a data set, the class to score, and a sentence if they are only a sample."""

    train: Indices
    test: Indices
    positive: str
    note: str


@dataclass(frozen=True, eq=False)
class Holdout:
    """Numbers for a model, prepared with what was learnt from the training rows alone."""

    train: Floats
    train_labels: Labels
    test: Floats
    test_labels: Labels
    positive: str


@dataclass(frozen=True, eq=False)
class FlatHoldout(Holdout):
    """A holdout on two features. `scaler` turns points on the axes into a model's input."""

    projection: Projection
    scaler: StandardScaler
    train_points: Floats
    test_points: Floats
    unplaced: int
    """How many rows of the split lack one of the two features."""


def split_rows(data: Dataset, seed: int = 0, most_rows: int = SAMPLE_ROWS) -> Split:
    """Hold out a third of each class, of a sample if need be. A lone row goes to training."""
    floor = min(_FEWEST_SAMPLED_OF_A_CLASS, most_rows // len(data.classes))
    rows = stratified_sample(data.labels, most_rows, seed, at_least=floor)
    labels, rng = data.labels[rows], np.random.default_rng(seed)
    is_test = np.zeros(len(rows), dtype=bool)
    for name in data.classes:
        own = rng.permutation(np.flatnonzero(labels == name))
        is_test[own[: round(_TEST_SHARE * len(own))]] = True
    positive = _testable_positive(data, labels[~is_test], labels[is_test], "rows")
    return Split(rows[~is_test], rows[is_test], positive, _sample_note(data, labels, most_rows))


def hold_out(data: Dataset, split: Split) -> Holdout:
    """The split on all features."""
    preprocessor = Preprocessor()
    train = preprocessor.fit_transform(data.X.iloc[split.train])
    test = preprocessor.transform(data.X.iloc[split.test])
    return Holdout(train, data.labels[split.train], test, data.labels[split.test], split.positive)


def hold_out_flat(data: Dataset, split: Split, projection: Projection) -> FlatHoldout:
    """The split's rows that `flat` can place, in a frame that fits them."""
    train, test = (np.isin(projection.rows, rows) for rows in (split.train, split.test))
    rows = "rows with both these features"
    positive = _testable_positive(data, projection.labels[train], projection.labels[test], rows)
    if lost := sorted(set(data.classes) - set(projection.labels[train].tolist())):
        raise InputError(f"No training row of “{lost[0]}” has both these features. Choose others.")
    scaler = StandardScaler().fit(projection.points[train])
    x_range, y_range = _frame(projection.points[train | test])
    return FlatHoldout(
        train=scaler.transform(projection.points[train]),
        train_labels=projection.labels[train],
        test=scaler.transform(projection.points[test]),
        test_labels=projection.labels[test],
        positive=positive,
        projection=replace(projection, x_range=x_range, y_range=y_range),
        scaler=scaler,
        train_points=projection.points[train],
        test_points=projection.points[test],
        unplaced=len(split.train) + len(split.test) - int(np.sum(train | test)),
    )


def telling_features(data: Dataset, split: Split, names: tuple[str, ...]) -> tuple[int, int]:
    """Two of the encoded features `names` to draw, chosen on the training rows alone."""
    preprocessor = Preprocessor()
    values = preprocessor.fit_transform(data.X.iloc[split.train])
    # A category that only test rows have is all zeros here.
    columns = dict(zip(preprocessor.get_feature_names_out(), values.T, strict=True))
    seen = np.column_stack([columns.get(name, np.zeros(len(values))) for name in names])
    return most_separating_pair(seen, data.labels[split.train])


def _testable_positive(data: Dataset, train: Labels, test: Labels, rows: str) -> str:
    """The data's positive class or, if it is too small to score, the rarest that is not."""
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


def _frame(points: Floats) -> tuple[Range, Range]:
    """Ranges close round the points, as small panels need, and neither of them a sliver."""
    low, high = points.min(axis=0), points.max(axis=0)
    longest = (high - low).max() or 1.0
    half = np.maximum(high - low, 0.7 * longest) / 2 + 0.04 * longest
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    return (float(left), float(right)), (float(bottom), float(top))
