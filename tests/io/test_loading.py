import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.loading import load_dataset, load_source


def test_a_name_wins_over_a_file_unless_it_is_written_as_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wine").write_text("x,label\n1,a\n2,b\n")
    assert [len(load_dataset(name).y) for name in ("wine", "./wine", Path("wine"))] == [178, 2, 2]


def test_a_generator_takes_its_settings_and_the_reading_options():
    data = load_dataset("moons", rows=100, ratio=4, positive="A")
    assert (data.counts, data.positive) == ({"A": 80, "B": 20}, "A")
    assert data.X.equals(load_dataset("moons", rows=100, ratio=4).X)


def test_the_source_loads_the_same_data_again():
    data = load_dataset("glass", leave_out=7, ignore="Fe")
    assert (data.X.shape, data.counts) == ((146, 8), {"1": 70, "2": 76})
    assert load_source(data.source).fingerprint == data.fingerprint


def test_options_survive_json():
    options = ReadOptions(ignore=["id"], merge={"a": "b"}, header=0)
    assert {ReadOptions(**json.loads(json.dumps(asdict(options))))} == {options}


def test_an_unknown_name_lists_the_sets(tmp_path):
    with pytest.raises(InputError, match=r"no file or data set 'ionosfere'.*ionosphere"):
        load_dataset("ionosfere")
    with pytest.raises(InputError, match="cannot be read"):
        load_dataset(tmp_path)


def test_a_data_frame_is_read_as_its_file_would_be(tmp_path):
    frame = pd.DataFrame(
        {
            "customer_id": range(500, 540),
            "joined": pd.date_range("2020-01-01", periods=40),
            "spend": pd.array([None, *np.linspace(1.125, 9, 39)], dtype="Float64"),
            7: [1, "?", 2.5, 4] * 10,
            "member": [True, False] * 20,
            "churn": [0, 0, 0, 1] * 10,
        },
        index=list("ab") * 20,
    )
    frame.to_csv(tmp_path / "frame.csv", index=False)
    ours, from_file = load_dataset(frame), load_dataset(tmp_path / "frame.csv")
    pd.testing.assert_frame_equal(ours.X, from_file.X)
    assert list(ours.X) == ["spend", "7", "member"]
    assert (ours.counts, ours.ignored) == (
        {"0": 30, "1": 10},
        {"customer_id": "ID", "joined": "date"},
    )


def test_a_data_frames_categories_stay_categories_and_its_spec_cannot_load_it():
    frame = pd.DataFrame({"zone": pd.Categorical([1, 2, 3, 1]), "kind": list("aabb")})
    data = load_dataset(frame, label="kind")
    assert data.X["zone"].tolist() == ["1", "2", "3", "1"]
    with pytest.raises(InputError, match="in memory"):
        load_source(data.source)


def test_an_unknown_option_is_named_for_every_kind_of_source(tmp_path):
    frame = pd.DataFrame({"x": [1, 2], "label": ["a", "b"]})
    frame.to_csv(tmp_path / "frame.csv", index=False)
    for source in (frame, tmp_path / "frame.csv", "wine", "moons"):
        with pytest.raises(InputError, match=r"no option 'colour'.*delimiter"):
            load_dataset(source, colour=1)


def test_an_option_of_the_wrong_type_is_named_and_none_is_no_option():
    assert load_dataset("haberman", ignore=None, merge=None).X.shape == (306, 3)
    for option, value in {"header": "1", "merge": ["ab", "cd"]}.items():
        with pytest.raises(InputError, match=option):
            load_dataset("haberman", **{option: value})
