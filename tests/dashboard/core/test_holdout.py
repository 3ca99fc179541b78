import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from overlapcore import load_dataset
from overlapcore.dashboard.core.fits.holdout import (
    Standardiser,
    best_feature_pair,
    on_all_features,
    on_two_features,
    split_dataset,
)
from overlapcore.data.dataset import Dataset, rarest_class
from overlapcore.data.preprocess import encode
from overlapcore.data.source import Source
from overlapcore.errors import InputError
from overlapcore.plotting.projection import on_features


def table(features=3, **counts):
    y = pd.Series(np.repeat(list(counts), list(counts.values())), name="label")
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(len(y), features))).add_prefix("f")
    return Dataset(X, y, Source("file", "mine.csv"), rarest_class(y))


def projected_holdout(data, split):
    return on_two_features(data, split, on_features(data, encode(data)))


def test_a_third_of_each_class_is_held_out_and_the_seed_says_which():
    data = table(a=30, b=9, c=2)
    split = split_dataset(data, seed=1)
    assert "".join(data.labels[split.test]) == "a" * 10 + "b" * 3 + "c"
    assert sorted([*split.train, *split.test]) == list(range(41))
    assert split.note == ""
    assert split.test.tolist() == split_dataset(data, 1).test.tolist()
    assert split.test.tolist() != split_dataset(data, 2).test.tolist()


def test_test_rows_change_neither_the_scaling_nor_the_features_chosen():
    data = table(features=4, a=40, b=20)
    data.X.loc[data.y == "b", ["f2", "f3"]] += [2, 3]
    split = split_dataset(data)
    before = on_all_features(data, split).train, projected_holdout(data, split).train
    data.X.iloc[split.test, :2] = np.where(data.labels[split.test] == "b", 90.0, 0.0)[:, None]
    np.testing.assert_array_equal(on_all_features(data, split).train, before[0])
    np.testing.assert_allclose(projected_holdout(data, split).train, before[1], atol=1e-12)
    assert best_feature_pair(data, split, encode(data).names) == (3, 2)


def test_a_category_seen_only_in_test_rows_does_not_shift_the_features_chosen():
    data = table(features=1, a=20, b=10)
    split = split_dataset(data)
    data.X["kind"] = np.where(data.y == "b", "y", "x")
    data.X.loc[split.test[0], "kind"] = "new"
    names = encode(data).names
    assert "kind = new" not in [names[i] for i in best_feature_pair(data, split, names)]


def test_a_sample_says_when_it_makes_the_rare_class_commoner():
    assert split_dataset(table(a=900, b=100), most_rows=500).note == "500 of the 1,000 rows."
    note = split_dataset(table(a=9950, b=50), most_rows=1000).note
    assert note == "1,040 of the 10,000 rows, in which “b” is raised from 0.50% to 4.33%."


def test_a_lone_row_is_trained_on_and_another_class_is_scored():
    data = table(a=9, b=6, c=1)
    split = split_dataset(data)
    assert (15 in split.train, split.positive) == (True, "b")
    with pytest.raises(InputError, match="“b” has too few rows"):
        split_dataset(table(a=9, b=1))


def test_rows_with_gaps_are_left_out_of_the_picture_only():
    data = table(a=12, b=6, c=6)
    data.X.loc[:3, "f0"] = np.nan
    split = split_dataset(data)
    projected, whole = projected_holdout(data, split), on_all_features(data, split)
    assert (projected.unplaced, len(projected.train) + len(projected.test)) == (4, 20)
    assert len(whole.train) + len(whole.test) == 24
    data.X.loc[data.y == "c", "f1"] = np.nan
    with pytest.raises(InputError, match="No training row of “c” has both"):
        projected_holdout(data, split)


@pytest.mark.parametrize("role", ["group", "time", None])
def test_no_test_row_has_a_relative_among_the_training_rows(role):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100, 4))).add_prefix("x")
    frame = frame.assign(key=rng.integers(0, 30, 100), label=rng.choice(["a", "b"], 100))
    frame = pd.concat([frame, frame])
    split = split_dataset(load_dataset(frame, **{role or "ignore": "key"}))
    train, test = frame.iloc[split.train], frame.iloc[split.test]
    assert 0.25 < len(test) / len(frame) < 0.42
    assert set(train["x0"]).isdisjoint(test["x0"])
    assert role is None or set(train["key"]).isdisjoint(test["key"])
    assert role != "time" or train["key"].max() < test["key"].min()


def test_the_standardiser_is_scikit_learn_s_even_for_a_constant_feature():
    X = np.random.default_rng(0).normal(5, 3, (50, 3))
    X[:, 2] = 0.1
    ours, theirs = Standardiser().fit(X), StandardScaler().fit(X)
    np.testing.assert_allclose(ours.transform(X + 1), theirs.transform(X + 1))
    np.testing.assert_allclose(ours.inverse_transform(X), theirs.inverse_transform(X))
