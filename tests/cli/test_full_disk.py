import errno
from contextlib import nullcontext
from pathlib import Path

import click
import pytest

from overlapcore.cli import main

FULL = Path("/dev/full")
QUICK = "--methods class-weights --learners nb --folds 2"
RUNS = {
    "inspect haberman --out a.csv --suspects b.csv --report c.html": "Next step:",
    f"compare haberman {QUICK} --out a.csv --predictions b.csv --report c.html": "highest Macro-F1",
    f"compare haberman wine {QUICK} --out a.csv --tables . --report c.html": "On 2 data sets",
}


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch, tmp_path):
    monkeypatch.setattr("overlapcore.cli.compare.open_executor", lambda *_: nullcontext())
    monkeypatch.chdir(tmp_path)


@pytest.mark.skipif(not FULL.exists(), reason="It needs a device that is always full.")
@pytest.mark.parametrize(("arguments", "finding"), RUNS.items())
def test_results_are_printed_and_every_other_file_is_written(arguments, finding, capsys):
    Path("a.csv").symlink_to(FULL)
    assert main(arguments.split()) == 1
    printed = capsys.readouterr()
    assert finding in printed.out
    assert printed.err.endswith("overlapcore: Cannot write a.csv: No space left on device.\n")
    others = ["b.csv"] if "b.csv" in arguments else ["ranks.csv", "means.csv", "tables.tex"]
    assert all(Path(name).stat().st_size for name in [*others, "c.html"])


def test_one_line_names_every_file_that_was_not_written(capsys, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "Full")

    monkeypatch.setattr("os.fsync", refuse)
    assert main(["inspect", "haberman", "--out", "a.csv", "--report", "c.html"]) == 1
    assert capsys.readouterr().err == (
        "overlapcore: Cannot write a.csv: Full. Cannot write c.html: Full.\n"
    )


def test_files_are_written_though_the_results_cannot_be_printed(monkeypatch):
    def refuse(*_, **__):
        raise OSError("The output is full.")

    monkeypatch.setattr(click, "echo", refuse)
    assert main(["inspect", "haberman", "--out", "a.csv"]) == 1
    assert len(Path("a.csv").read_text().splitlines()) == 1 + 306
