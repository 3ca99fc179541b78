import errno
import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from overlapcore.cli import main
from overlapcore.errors import InputError
from overlapcore.io.catalogue import External
from overlapcore.papers import protocol, store
from overlapcore.studies.checkpoints import current_versions


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """An empty working folder, no downloaded data, and a stand-in for the stored run's place."""
    current_versions.cache_clear()  # New workers see any edit made since the tests began.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OVERLAPCORE_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(store, "STORED_RUN", tmp_path / "stored")


def test_one_experiment_runs_alone_and_names_what_it_skips(tmp_path, capsys, monkeypatch):
    def offline(entry):
        raise InputError(f"{entry.name} could not be downloaded.")

    monkeypatch.setattr(External, "download", offline)
    assert main(["reproduce", "--only", "overlap", "--download", "--workers", "1"]) == 0

    printed = capsys.readouterr()
    assert "Skipped, as not available: fourclass, splice, pima." in printed.out
    assert "splice could not be downloaded" in printed.err
    assert "7 of 7 jobs done" in printed.err
    (folder,) = (tmp_path / "overlapcore-results").iterdir()
    shares = pd.read_csv(folder / "cells.csv").dropna(subset="defaults")
    assert len(shares) == 7
    assert shares["matched"].tolist() == pytest.approx(shares["printed"].tolist(), abs=0.01)
    assert json.loads((folder / "run.json").read_text())["seed"] == 0
    assert not (tmp_path / "stored").exists()


def test_a_full_disk_loses_no_verdict(capsys, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "Full")

    monkeypatch.setattr("overlapcore.cli.reproduce.open_executor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr("os.fsync", refuse)
    assert main(["reproduce", "--only", "hyperplanes", "--quick"]) == 1

    printed = capsys.readouterr()
    assert "5. Outside the overlap, imbalance moves an SVM less" in printed.out
    for name in ("scores.csv.gz", "run.json", "cells.csv", "verdicts.csv"):
        assert f"{name}: Full." in printed.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--store", "--quick"], "whole full run"),
        (["--store", "--only", "overlap"], "whole full run"),
        (["--store"], "lacks fourclass, splice, pima, phoneme"),
        (["--only", "table-9"], "table-9"),
        (["--seed", "-1"], "--seed"),
    ],
)
def test_bad_input_ends_in_one_line_before_any_work(tmp_path, capsys, arguments, cause):
    assert main(["reproduce", *arguments]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_a_cluster_stores_the_same_scores_as_local_workers(tmp_path, capsys, monkeypatch):
    distributed = pytest.importorskip("distributed")
    for name in set(protocol.EXPERIMENTS) - {"hyperplanes"}:
        monkeypatch.delitem(protocol.EXPERIMENTS, name)
    monkeypatch.setitem(protocol.MODES, "full", protocol.MODES["quick"])

    assert main(["reproduce", "--out", "local", "--workers", "1"]) == 0
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        assert main(["reproduce", "--scheduler", cluster.scheduler_address, "--store"]) == 0

    assert "5. Outside the overlap, imbalance moves an SVM less" in capsys.readouterr().out
    local = store.Run.load(next((tmp_path / "local").iterdir()))
    pd.testing.assert_frame_equal(store.Run.load(tmp_path / "stored").scores, local.scores)
