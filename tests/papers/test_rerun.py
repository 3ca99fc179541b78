from concurrent.futures import Executor, Future
from dataclasses import replace

import pandas as pd
import pytest

from overlapcore.errors import InputError
from overlapcore.io.loading import load_source
from overlapcore.papers import protocol, rerun, store
from overlapcore.papers.jobs import PlaneOffsets
from overlapcore.papers.rerun import Rerun
from overlapcore.studies import checkpoints

PLANES = ["hyperplanes"]


class Here(Executor):
    """Runs each job at once, and counts them."""

    def __init__(self):
        self.jobs = 0

    def submit(self, fn, /, *args):
        self.jobs += 1
        future = Future()
        try:
            future.set_result(fn(*args))
        except Exception as error:
            future.set_exception(error)
        return future


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setitem(protocol.MODES, "quick", replace(protocol.MODES["quick"], plane_draws=3))


def jobs_run(*settings):
    Rerun(*settings).run(executor := Here(), PLANES)
    return executor.jobs


def test_an_interrupted_run_resumes_to_the_same_scores(tmp_path):
    def interrupt(done, total):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Rerun(tmp_path / "a", "quick").run(Here(), PLANES, interrupt)
    resumed = Rerun(tmp_path / "a", "quick").run(executor := Here(), PLANES)

    assert (executor.jobs, resumed.record.resumed_jobs, resumed.record.jobs) == (1, 1, 2)
    whole = Rerun(tmp_path / "b", "quick").run(Here(), PLANES)
    pd.testing.assert_frame_equal(resumed.scores, whole.scores)


def test_work_is_reused_only_for_the_same_seed_mode_and_software(tmp_path, monkeypatch):
    assert jobs_run(tmp_path, "quick", 0) == 2
    assert jobs_run(tmp_path, "quick", 0) == 0
    assert jobs_run(tmp_path, "quick", 1) == 2
    assert Rerun(tmp_path, "full", 0).run(Here(), []).record.jobs == 0
    newer = checkpoints.current_versions() | {"code": "edited"}
    monkeypatch.setattr(checkpoints, "current_versions", lambda: newer)
    assert jobs_run(tmp_path, "quick", 0) == 2


def test_work_is_not_reused_for_changed_data(tmp_path, monkeypatch):
    jobs_run(tmp_path, "quick")
    load = load_source
    monkeypatch.setattr(rerun, "load_source", lambda source: load(source).take(range(300)))
    assert jobs_run(tmp_path, "quick") == 2


@pytest.mark.parametrize("kept_bytes", [0, 5, 100])
def test_a_damaged_job_is_run_again(tmp_path, kept_bytes):
    jobs_run(tmp_path, "quick")
    file = next(tmp_path.glob("*/jobs/*/*"))
    file.write_bytes(file.read_bytes()[:kept_bytes])
    assert jobs_run(tmp_path, "quick") == 1


def test_a_failed_job_is_named_and_retried_and_the_others_finish(tmp_path, monkeypatch):
    scores = PlaneOffsets.scores
    with monkeypatch.context() as patch:
        patch.setattr(
            PlaneOffsets,
            "scores",
            lambda work, data: scores(work, data) if work.keep > 0.3 else 1 / 0,
        )
        record = Rerun(tmp_path, "quick").run(Here(), PLANES).record
    assert record.failures == ("hyperplanes on gaussians: ZeroDivisionError: division by zero",)
    assert jobs_run(tmp_path, "quick") == 1


def test_a_worker_with_other_software_refuses_the_job(tmp_path, monkeypatch):
    older = checkpoints.current_versions() | {"numpy": "1.0"}

    class Elsewhere(Here):
        def submit(self, fn):
            with monkeypatch.context() as patch:
                patch.setattr(checkpoints, "current_versions", lambda: older)
                return super().submit(fn)

    (failure,) = Rerun(tmp_path, "quick").run(Elsewhere(), PLANES).record.failures
    assert failure.endswith("another version of: numpy.")


def test_a_saved_run_loads_again_unless_its_format_is_another(tmp_path):
    mine = Rerun(tmp_path, "quick")
    run = mine.run(Here(), PLANES)
    run.save(mine.folder)
    loaded = store.Run.load(mine.folder)
    assert loaded.record == run.record
    pd.testing.assert_frame_equal(loaded.scores, run.scores)

    record = mine.folder / "run.json"
    record.write_text(record.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match="another format"):
        store.Run.load(mine.folder)
