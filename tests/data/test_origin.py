"""A loaded table's X and y bring its groups and times to `compare` and `diagnose`."""

import pickle

import numpy as np
import pandas as pd
import pytest

from overlapcore import InputError, Preprocessor, compare, diagnose, load_dataset
from overlapcore.data.dataset import Dataset


@pytest.fixture(scope="module")
def visits():
    """Sixty patients with random labels, and five similar visits each."""
    rng = np.random.default_rng(0)
    patient = rng.permutation(np.arange(300) // 5)
    table = pd.DataFrame(rng.normal(size=(60, 8))[patient] + rng.normal(0, 0.1, (300, 8)))
    table = table.add_prefix("x").mask(rng.random((300, 8)) < 0.02)
    return table.assign(
        patient_id=[f"P{each}" for each in patient],
        day=rng.permutation(300),
        label=rng.choice(["ill", "well"], 60)[patient],
    )


def test_random_labels_score_by_chance_with_x_and_y(visits):
    data = load_dataset(visits)
    apart, whole = compare("knn", data.X, data.y, cv=5), compare("knn", data, cv=5)
    pd.testing.assert_frame_equal(apart.scores, whole.scores)
    assert apart.protocol == whole.protocol
    assert apart.summary()["Score"].item() < 0.65
    assert diagnose(data.X, data.y).trouble == "no signal"


CHANGES = {
    "columns": lambda X, y: (X[["x1", "x7"]].assign(ratio=X.x1 / X.x2), y),
    "filled and scaled": lambda X, y: (X.fillna(0) * 2 + 1, y == "ill"),
    "rounded": lambda X, y: (X.abs().round(), y),
    "filtered": lambda X, y: (X[X.x0 > 0], y[X.x0 > 0]),
    "shuffled": lambda X, y: (X.sample(frac=1, random_state=1), y.sample(frac=1, random_state=1)),
    "array": lambda X, y: (Preprocessor().fit_transform(X), y),
    "labels as an array": lambda X, y: (X.copy(), y.to_numpy()),
    "pickled": lambda X, y: pickle.loads(pickle.dumps((X, y))),
    "joined": lambda X, y: (pd.concat([X[150:], X[:150]]), pd.concat([y[150:], y[:150]])),
}


@pytest.mark.parametrize("change", CHANGES)
def test_groups_and_times_follow_the_rows(visits, change):
    data = load_dataset(visits, time="day")
    X, y = CHANGES[change](data.X, data.y)
    found, rows = Dataset.from_arrays(X, y), visits.loc[getattr(X, "index", visits.index)]
    assert (pd.factorize(found.groups)[0] == pd.factorize(rows["patient_id"])[0]).all()
    assert found.times.tolist() == rows["day"].tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fill", [pd.DataFrame.dropna, lambda X: X.fillna(X.iloc[0])])
def test_renumbered_rows_are_recognised_by_their_values(visits, seed, fill):
    # A rising column keeps its order however many rows are dropped.
    table = visits.assign(odometer=np.random.default_rng(seed).random(300).cumsum())
    data = load_dataset(table, time="day", numeric="odometer")
    X = fill(data.X).sample(frac=0.8, random_state=seed).sort_index()
    found = Dataset.from_arrays(*(each.reset_index(drop=True) for each in (X, data.y[X.index])))
    rows = table.loc[X.index]
    assert (pd.factorize(found.groups)[0] == pd.factorize(rows["patient_id"])[0]).all()
    assert found.times.tolist() == rows["day"].tolist()


@pytest.mark.parametrize("change", [pd.DataFrame.to_numpy, lambda X: X + 1])
def test_renumbered_and_changed_rows_are_refused_unless_groups_are_given(visits, change):
    data = load_dataset(visits)
    X, y = (each[10:].reset_index(drop=True) for each in (data.X, data.y))
    with pytest.raises(InputError, match=r"renumbered.*with groups"):
        Dataset.from_arrays(change(X), y)
    assert Dataset.from_arrays(change(X), y, range(290)).groups.tolist() == list(range(290))


def test_giving_groups_never_drops_the_times(visits):
    data = load_dataset(visits, time="day")
    assert Dataset.from_arrays(data.X, data.y, range(300)).times.tolist() == visits["day"].tolist()
    X, y = (each[10:].reset_index(drop=True) for each in (data.X + 1, data.y))
    with pytest.raises(InputError, match="renumbered"):
        Dataset.from_arrays(X, y, range(290))


def test_a_pickle_of_some_rows_holds_no_others(visits):
    X = load_dataset(visits).X.dropna()
    assert X.iloc[-1, 0].tobytes() in pickle.dumps(X)
    assert X.iloc[-1, 0].tobytes() not in pickle.dumps(X[:5])


@pytest.mark.filterwarnings("error")
def test_x_can_still_be_saved(visits, tmp_path):
    X = load_dataset(visits).X
    X.to_parquet(tmp_path / "X.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "X.parquet"), X)


def test_a_named_positive_class_stands_against_the_rest_either_way():
    data = load_dataset("wine", positive="class_1")
    for given in ([data], [data.X, data.y]):
        assert compare(["sce-svm"], *given, cv=2).classes == ("class_1", "not class_1")
