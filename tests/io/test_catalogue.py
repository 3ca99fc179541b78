from types import SimpleNamespace
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest

from overlapcore.data.source import Source
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE, External
from overlapcore.io.loading import load_dataset, load_source

FOURCLASS = "".join(f"{'+1' if row < 307 else '-1'} 1:{row} 2:{row % 9}\n" for row in range(862))


def offline(*args, **kwargs):
    raise URLError("no route")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OVERLAPCORE_DATA", str(tmp_path / "sets"))
    monkeypatch.setattr("sklearn.datasets.fetch_openml", offline)
    monkeypatch.setattr("sklearn.datasets.fetch_file", offline)
    return tmp_path / "sets"


def serve_openml(monkeypatch, negatives):
    frame = pd.DataFrame(np.arange(768 * 8).reshape(768, 8) / 8)
    frame["class"] = ["tested_negative"] * negatives + ["tested_positive"] * (768 - negatives)
    monkeypatch.setattr("sklearn.datasets.fetch_openml", lambda **_: SimpleNamespace(frame=frame))


@pytest.mark.parametrize("name", [n for n, e in CATALOGUE.items() if not isinstance(e, External)])
def test_each_set_keeps_all_its_columns(name):
    data = load_dataset(name)
    assert data.X.shape == CATALOGUE[name].shape
    assert set(data.X.dtypes) == {np.dtype(float)}
    assert data.notices == ()


def test_ionosphere():
    data = load_dataset("ionosphere")
    assert (data.X.shape, data.counts, data.positive) == (
        (351, 34),
        {"bad": 126, "good": 225},
        "bad",
    )
    assert data.X["V3"][0] == 0.99539


def test_nothing_is_downloaded_unasked(monkeypatch, folder):
    serve_openml(monkeypatch, 500)
    with pytest.raises(InputError, match=r"--download.*openml\.org/d/37.*pima\.arff") as error:
        load_dataset("pima")
    assert str(folder) in str(error.value)
    assert not CATALOGUE["pima"].available


def test_offline_the_message_says_where_to_get_the_file():
    with pytest.raises(InputError, match=r"no route.*binary/splice.*OVERLAPCORE_DATA"):
        load_dataset("splice", download=True)


def test_a_download_is_renamed_and_kept(monkeypatch):
    serve_openml(monkeypatch, 500)
    load_dataset("pima", download=True)
    monkeypatch.setattr("sklearn.datasets.fetch_openml", offline)
    data = load_dataset("pima", download=True)
    assert (data.counts, data.X["glucose"][0]) == ({"neg": 500, "pos": 268}, 0.125)


def test_a_download_of_the_wrong_shape_is_not_kept(monkeypatch):
    serve_openml(monkeypatch, 400)
    with pytest.raises(InputError, match="The download is not pima"):
        load_dataset("pima", download=True)
    assert not CATALOGUE["pima"].available


def test_a_set_is_the_same_downloaded_or_saved_by_hand(monkeypatch, tmp_path, folder):
    (saved := tmp_path / "fourclass").write_text(FOURCLASS)
    monkeypatch.setattr("sklearn.datasets.fetch_file", lambda *args, **kwargs: saved)
    downloaded = load_dataset("fourclass", download=True)
    monkeypatch.setenv("OVERLAPCORE_DATA", str(tmp_path))
    assert load_dataset("fourclass").fingerprint == downloaded.fingerprint
    assert downloaded.counts == {"-1": 555, "1": 307}


def test_a_catalogue_name_is_never_a_path(tmp_path):
    (path := tmp_path / "own.csv").write_text("x,label\n1,a\n2,b\n")
    for name in (str(path), "../sample_data/sonar"):
        with pytest.raises(InputError, match="There is no data set"):
            load_source(Source("catalogue", name))
