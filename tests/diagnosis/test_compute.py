import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from overlapcore import load_dataset
from overlapcore.cli import main
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.diagnosis import compute
from overlapcore.diagnosis.compute import diagnose
from overlapcore.errors import InputError
from overlapcore.models import svdd

WIDE = {"width": 5}


def dataset(X, labels):
    y = pd.Series(list(labels), name="label")
    return Dataset(pd.DataFrame(X, dtype=float).add_prefix("x"), y, Source("file", "t.csv"), y[0])


def gaussians(sizes, gap):
    codes = np.repeat([0, 1], sizes)
    X = np.random.default_rng(0).normal(size=(len(codes), 2)) + gap * codes[:, None]
    return dataset(X, np.array(["a", "b"])[codes])


@pytest.fixture(autouse=True)
def without_models(monkeypatch):
    """These tests are of the SVDD and neighbour measures, and the models take a second a table."""
    monkeypatch.setattr(compute, "cross_validate", lambda data, seed: (None, []))


@pytest.fixture
def line():
    """Class a spans 0 to 6 and b spans 3 to 21."""
    return dataset([0, 1, 3, 6, 10, 15, 21], "aababbb")


def test_every_figure_on_a_case_worked_by_hand(line):
    found = diagnose(line, **WIDE)
    fisher = (12.25 - 7 / 3) ** 2 / (62 / 9 + 43.6875)
    expected = {
        "rows": [3, 4],
        "overlap_share": [1 / 3, 1 / 4],
        "outside_share": [0, 0],
        "coverage": [1 / 3, 1 / 2],
        "fisher_ratio": [fisher, fisher],
        "n1": [2 / 3, 1 / 2],
        "n3": [1 / 3, 1 / 2],
        "kdn": [0.6, 0.5],
        "safe": [0, 0],
        "borderline": [1, 1],
    }
    for name, values in expected.items():
        assert_allclose(found.classes[name], values, err_msg=name)
    assert (found.overlap_share, found.imbalance_ratio) == pytest.approx((2 / 7, 4 / 3))
    assert (found.trouble, found.notes) == ("unknown", ())
    assert not hasattr(WIDE, "svdds_")


def test_a_large_table_is_estimated_and_says_so(monkeypatch):
    data = gaussians((2_900, 100), 1)
    exact = diagnose(data)
    monkeypatch.setattr(compute, "ALL_ROWS_UP_TO", 1_500)
    monkeypatch.setattr(compute, "_QUERY_ROWS", 1_000)
    monkeypatch.setattr(compute, "_COVERAGE_ROWS_PER_CLASS", 500)
    monkeypatch.setitem(svdd.EXACT_UP_TO, "auto", 2_000)
    found = diagnose(data)

    assert (found.neighbour_rows, found.tree_rows, found.approximate) == (600, 1_500, True)
    assert len(found.notes) == 5
    sampled = found.row_types >= 0
    assert sampled[-100:].all()
    assert_array_equal(found.row_types[sampled], exact.row_types[sampled])
    assert_allclose(found.classes[["n3", "kdn"]], exact.classes[["n3", "kdn"]], atol=0.02)
    rows = found.annotated_rows()
    assert "region (approximate)" in rows
    assert (rows["row type"] == "not sampled").sum() == 2_400
    assert_array_equal(diagnose(data, every_row=True).row_types, exact.row_types)


def test_a_class_that_the_sample_all_but_loses_gets_no_n1(monkeypatch):
    monkeypatch.setattr(compute, "ALL_ROWS_UP_TO", 100)
    classes = diagnose(gaussians((480, 20), 9)).classes
    assert classes.n1.isna().tolist() == [False, True]
    assert classes.n3.tolist() == [0, 0]


def test_annotated_rows_keep_ids_unlabelled_rows_and_the_users_own_columns(line):
    original = pd.DataFrame({"id": [f"00{row}" for row in range(8)], "region": "north"})
    used = [0, 1, 2, 4, 5, 6, 7]
    data = replace(line, X=line.X.set_axis(used), y=line.y.set_axis(used), original=original)
    rows = diagnose(data, **WIDE).annotated_rows()
    assert list(rows) == ["id", "region", "region (added)", "score a", "score b", "row type"]
    assert rows[["id", "region"]].equals(original)
    assert rows.id[rows["region (added)"] == "overlap"].tolist() == ["002", "004"]
    assert rows.id[rows["score a"] >= 0].tolist() == ["000", "001", "002", "004"]
    assert rows.iloc[3, 2:].isna().all()


def test_one_class_is_refused():
    with pytest.raises(InputError, match="two classes"):
        diagnose(dataset([1, 2], "aa"))


def test_arrays_get_the_diagnosis_that_inspect_prints(capsys, monkeypatch):
    monkeypatch.undo()
    data = load_dataset("haberman")
    main(["inspect", "haberman", "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert diagnose(data.X, data.y).to_dict() == printed
    bare = diagnose(data.X.to_numpy(), (data.y == "survived").astype(int).tolist())
    assert list(bare.to_dict()["by_class"].values()) == list(printed["by_class"].values())
    assert len(repr(bare)) < 1000
    assert bare.plot().data[0].x == (printed["best_balanced_error"],) * 3


def test_rows_of_one_group_are_not_each_others_neighbours():
    # Six near copies of each of 100 random rows, with a random label for each hundredth.
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 6)
    X = rng.normal(size=(100, 8))[groups] + rng.normal(0, 0.01, (600, 8))
    y = (np.arange(100) % 2)[groups]
    leaky, grouped = (diagnose(X, y, groups=each, width=0.2) for each in (range(600), groups))
    assert leaky.classes["n3"].max() == 0
    assert grouped.classes["n3"].mean() == pytest.approx(0.5, abs=0.15)
    assert grouped.classes["n1"].min() > 2 * leaky.classes["n1"].max()
    assert grouped.coverage.overall < 0.1 < 0.4 < leaky.coverage.overall


def test_a_rows_copies_are_not_its_neighbours():
    rows = np.repeat(np.arange(200), 4)
    found = diagnose(np.random.default_rng(0).normal(size=(200, 5))[rows], rows % 2)
    assert found.classes["n3"].mean() == pytest.approx(0.5, abs=0.1)
    assert "its duplicates" in found.notes[0]


def test_with_a_time_column_coverage_is_of_later_rows():
    # The classes drift, so a boundary of earlier rows holds few later ones.
    day = np.arange(300)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)) + day[:, None] / 5)
    table = table.add_prefix("x").assign(day=day, label=day % 2)
    assert diagnose(load_dataset(table, ignore="day")).coverage.overall > 0.7
    assert diagnose(load_dataset(table, time="day")).coverage.overall < 0.2


def test_rare_rows_of_german_by_napieralas_second_condition():
    data = load_dataset("german")
    search = NearestNeighbors(n_neighbors=5).fit(StandardScaler().fit_transform(data.X))
    near = search.kneighbors(return_distance=False)
    friends = data.labels[near] == data.labels[:, None]
    only_friend = near[np.arange(1000), friends.argmax(axis=1)]
    rare = (friends.sum(axis=1) == 1) & (friends.sum(axis=1)[only_friend] <= 1)
    assert_array_equal(diagnose(data).row_types == 2, rare)


@pytest.mark.parametrize("seed", range(6))
def test_small_clusters_that_touch_nothing_show_no_overlap(seed):
    data = generate("clusters", GeneratorSettings(rows=400, ratio=3, overlap=0, seed=seed))
    assert diagnose(data).overlap_share < 0.01


def test_the_widths_are_stated_and_a_given_one_wins():
    data = generate("clusters", GeneratorSettings(rows=400, ratio=3, overlap=0))
    found, fixed = diagnose(data), diagnose(data, width=0.5)
    summary, widths = found.to_dict(), found.classes.width.to_dict()
    assert f"suggested widths {widths['B']:g} and {widths['A']:g}." in found.svdd_sentence
    assert summary["width"] == "auto"
    assert summary["by_class"]["B"]["width"] == summary["width_search"]["B"]["width"] < 0.5
    assert found.classes.coverage["B"] == found.width_search["B"].coverage
    assert_array_equal(diagnose(data, width=widths).scores, found.scores)
    assert fixed.overlap_share > 0.6 and "ν 0.1, width 0.5." in fixed.svdd_sentence
    assert list(diagnose(data, width={"B": "auto"}).width_search) == ["B"]


def test_the_suggested_width_is_judged_on_unseen_groups():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 5)
    X, y = rng.normal(size=(60, 2))[groups] + rng.normal(size=(300, 2)) * 1e-3, groups % 2
    leaky, grouped = (diagnose(X, y, groups=each) for each in (range(300), groups))
    assert leaky.classes.width.max() < 0.5 <= grouped.classes.width.min()


def test_the_notes_name_each_class_whose_width_is_a_compromise():
    X = np.random.default_rng(0).normal(size=(1104, 3))
    notes = " ".join(diagnose(X, ["big"] * 1100 + ["few"] * 3 + ["one"]).notes)
    for phrase in ("For 'big', the width", "enough unseen rows of 'few'", "No row of 'one'"):
        assert phrase in notes


def test_a_narrowed_width_is_explained():
    found = diagnose(load_dataset("clusters", overlap=0, ratio=20))
    assert found.overlap_share < 0.05
    assert "unseen rows of 'B' would take in other classes" in " ".join(found.report().split())
    assert "No width holds" not in found.report()
