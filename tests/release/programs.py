"""The released programs, and a way to run a program or a command as a user would."""

import os
import re
import shlex
import tomllib
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from overlapcore import load_dataset
from overlapcore.cli import main
from overlapcore.experiments import LEARNERS
from overlapcore.io.writing import to_csv

FOLDER = Path(__file__).parent
PROGRAMS = {
    f"{file.stem}-{name}": program | {"written": FOLDER / file.stem / "written" / name}
    for file in sorted(FOLDER.glob("*.toml"))
    for name, program in tomllib.loads(file.read_text("utf-8")).items()
}
# pandas fits a table to the terminal. A worker takes longer to start than to finish.
_ENVIRONMENT = {"COLUMNS": "80", "LINES": "24", "LOKY_MAX_CPU_COUNT": "1"}
# The last column of a ranking table, which differs on every run.
_FIT_TIME = re.compile(r"(?<= )\d+\.\d+$", re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    printed: str
    notices: str
    files: dict[str, bytes]


def without_fit_times(output):
    return _FIT_TIME.sub("", output) if "Fit (s)" in output else output


@cache
def given_files():
    data = load_dataset("haberman")
    tables = {"churn.csv": to_csv(data.X.join(data.y)), "next-month.csv": to_csv(data.X.head())}
    return tables | {file.name: file.read_bytes() for file in FOLDER.glob("*/specs/*.json")}


@cache
def run_code(code):
    return _run(partial(exec, code, {}), {})


def run_command(line, files):
    """Run in a folder that has these `files`. Those that it writes or replaces come back."""
    return _run_command(tuple(shlex.split(line, comments=True)), frozenset(files.items()))


@cache
def _run_command(words, files):
    return _run(partial(main, list(words[1:])), dict(files))


def _run(program, files):
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        patch.dict(os.environ, _ENVIRONMENT),
        patch.dict(LEARNERS),  # An example may register a learner.
        redirect_stdout(StringIO()) as printed,
        redirect_stderr(StringIO()) as notices,
    ):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        given = {Path(name): Path(name).stat().st_ino for name in files}
        assert not program(), notices.getvalue()
        written = {
            path.as_posix(): path.read_bytes()
            for path in Path().rglob("*")
            if path.is_file() and path.stat().st_ino != given.get(path)
        }
    return Outcome(printed.getvalue(), notices.getvalue(), written)
