import json
from dataclasses import asdict
from pathlib import Path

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
