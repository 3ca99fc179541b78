"""Groups and time reach whatever holds rows out inside a method."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.neighbors import KNeighborsClassifier

from overlapcore import SVDD, Preprocessor, compare, diagnose, load_dataset
from overlapcore.models import svdd


def patients(seed):
    rng, patient = np.random.default_rng(seed), np.arange(300) // 5
    X = rng.normal(size=(60, 2))[patient] + rng.normal(0, 0.001, (300, 2))
    return X, rng.integers(2, size=60)[patient], patient


@pytest.mark.parametrize("seed", range(3))
def test_a_suggested_width_holds_new_groups(seed):
    X, _, patient = patients(seed)
    fresh = np.random.default_rng(99).normal(size=(2000, 2))
    grouped, leaky = (SVDD(width="auto").fit(X, groups=each) for each in (patient, None))
    assert (grouped.predict(fresh) == 1).mean() > 0.7 > (leaky.predict(fresh) == 1).mean()


@pytest.mark.parametrize("role", ["group", "time"])
def test_a_comparison_chooses_widths_on_its_own_kind_of_folds(role, monkeypatch):
    X, y, patient = patients(0)
    table = pd.DataFrame({"when": patient, "x": X[:, 1], "key": patient, "label": y})
    # `when` repeats the key, so that the preprocessed rows still show it.
    seen, own_folds = [], svdd.own_folds
    monkeypatch.setattr(
        svdd, "own_folds", lambda *given: seen.append(own_folds(*given)) or seen[-1]
    )
    data = load_dataset(table, numeric="when", **{role: "key"})
    compare("separating", data, cv=2, width="auto", add_baselines=False)
    folds = [(train[:, 0], held[:, 0]) for search in seen for train, held, _ in search]
    assert len(folds) > 10
    for train, held in folds:
        assert train.max() < held.min() if role == "time" else set(train).isdisjoint(held)


@pytest.mark.parametrize("seed", range(3))
def test_target_encoding_does_not_read_a_rows_class_from_its_group(seed):
    patient = np.arange(1000) // 5
    y = np.random.default_rng(seed).integers(2, size=200)[patient]
    table = pd.DataFrame({"street": [f"s{each}" for each in patient]})
    grouped, leaky = (
        Preprocessor().fit_transform(table, y, each)[:, 0] for each in (patient, None)
    )
    assert abs(np.corrcoef(grouped, y)[0, 1]) < 0.1
    assert np.corrcoef(leaky, y)[0, 1] > 0.9


def test_target_encoding_never_reads_the_future():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"street": [f"s{each}" for each in rng.integers(150, size=1200)]})
    y, keys = rng.integers(2, size=1200), np.c_[:1200, :1200]
    other_future = np.r_[y[:600], y[:599:-1]]

    def shares(labels):
        preprocessor = Preprocessor()
        encoded = preprocessor.fit_transform(table, labels, keys)
        return preprocessor.scaler_.inverse_transform(encoded)[:, 0]

    np.testing.assert_allclose(shares(y)[:600], shares(other_future)[:600])
    assert not np.allclose(shares(y)[1000:], shares(other_future)[1000:])


@pytest.mark.parametrize(
    "role", [{"time": "two_years"}, {"time": "three_years"}, {"group": "site"}], ids=str
)
def test_target_encoding_keeps_a_real_signal_in_few_periods_or_groups(role):
    rng, row = np.random.default_rng(0), np.arange(3000)
    city = rng.integers(200, size=3000)
    keys = {"two_years": row // 1500, "three_years": row // 1000, "site": row % 2}
    table = pd.DataFrame({"x": rng.normal(size=3000), "city": [f"c{each}" for each in city]})
    table = table.assign(**{name: keys[name] for name in role.values()}, label=city % 3 == 0)
    data = load_dataset(table, category="city", **role)
    results = compare("logistic", data, cv=2, add_baselines=False, keep_giveaways=True)
    assert results.summary()["Score"].item() > 0.9


def test_a_splitter_without_groups_is_not_warned_of_duplicates(recwarn):
    X, y, _ = patients(0)
    results = compare("logistic", np.r_[X, X[:2]], np.r_[y, y[:2]], cv=KFold(2))
    assert not any("groups parameter" in str(each) for each in [*recwarn, *results.notes])


def test_a_search_inside_a_scheme_gets_its_groups():
    X, y, patient = patients(0)
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, cv=GroupKFold(2))
    results = compare([("separating", search)], X, y, groups=patient, cv=2)
    assert results.fits["error"].isna().all()
    assert not results.fit_notes["note"].str.contains("groups").any()


@pytest.mark.parametrize(
    "config", [{"transform_output": "pandas"}, {"enable_metadata_routing": True}]
)
def test_scikit_learns_settings_change_no_result(config):
    X, y, patient = patients(0)
    table = pd.DataFrame(X, columns=["a", "b"]).assign(
        street=[f"s{n % 130}" for n in range(300)], plan=list("abc") * 100
    )
    y = y | (X[:, 0] > 0)

    def results():
        methods = ["reference", "separating", ("smote", "nb"), "sce-svm"]
        scores = compare(
            methods, table, y, groups=patient, cv=2, cost=2, add_baselines=False
        ).scores
        return scores["value"].tolist(), diagnose(table, y, groups=patient).report()

    expected = results()
    with config_context(**config):
        assert results() == expected
