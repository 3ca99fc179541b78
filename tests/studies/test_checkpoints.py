import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from overlapcore.notices import Notice, Option, Private, parts_of
from overlapcore.studies.checkpoints import Step, StepResult, run_steps

NOTES = ("Plain.", Notice("It has ", Private("'Ann'", "a name"), Option("ignore"), "."))


def work():
    return StepResult({"scores": pd.DataFrame({"value": [0.5]})}, NOTES)


def test_a_checkpoint_keeps_the_parts_of_its_notes(tmp_path):
    step = Step(work, tmp_path / "step.json.gz")
    step.finish(work)
    assert [parts_of(note) for note in step.saved().notes] == [
        ("Plain.",),
        ("It has ", Private("'Ann'", "a name"), Option("ignore"), "."),
    ]


@pytest.mark.parametrize("failing", ["mkdir", "fsync"])
def test_every_step_ends_on_a_full_disk(failing, tmp_path, monkeypatch, caplog):
    def full(*_arguments, **_options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, failing, full)
    steps = {name: Step(work, tmp_path / name / "step.json.gz") for name in "ab"}
    with ThreadPoolExecutor(1) as executor:
        results = dict(run_steps(steps, executor))
    assert [results[name].tables["scores"]["value"].item() for name in "ab"] == [0.5, 0.5]
    assert all("No space left" in each.notes[-1] for each in results.values())
    assert caplog.text.count("checkpoint was not saved") == 2
