"""The package and the command in a new process, as a shell starts them."""

import csv
import os
import pickle
import re
import shutil
import subprocess
import sys

import click
import pytest

import overlapcore
from overlapcore.cli.commands import overlapcore as command_line
from overlapcore.experiments import LEARNERS, METHODS, METRICS
from overlapcore.paths import APP_ROOT


def python(*arguments, folder=APP_ROOT, **variables):
    environment = os.environ | {"PYTHONPATH": str(APP_ROOT)} | variables
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=300)


LAZY = """
import sys, overlapcore, overlapcore.cli
assert set(overlapcore.__all__) <= set(dir(overlapcore))
assert not {"numpy", "pandas", "sklearn"} & set(sys.modules)
assert overlapcore.experiments.spec.ExperimentSpec.__name__ == "ExperimentSpec"
from overlapcore import *
assert compare is overlapcore.experiments.compare
"""


def test_the_libraries_load_when_a_name_is_first_used():
    done = python("-c", LAZY)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("name", sorted(set(overlapcore.__all__) - {"__version__"}))
def test_each_public_name_is_ours_and_can_be_pickled(name):
    value = getattr(overlapcore, name)
    assert (value.__name__, value.__module__.partition(".")[0]) == (name, "overlapcore")
    assert pickle.loads(pickle.dumps(value)) is value


@pytest.mark.parametrize("name", ["comapre", "__wrapped__", "no.such"])
def test_any_other_name_is_missing(name):
    assert not hasattr(overlapcore, name)


# What an extension module does with an exception that is raised while it loads.
INTERRUPTED_IMPORT = """
import runpy, signal, sys

class Interrupting:
    def find_spec(self, name, path, target):
        if name == "numpy":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise ImportError("initialization failed") from error

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupting())
runpy.run_module("overlapcore", run_name="__main__")
"""


@pytest.mark.parametrize("command", ["inspect haberman", "compare haberman"])
def test_ctrl_c_while_the_libraries_load_ends_in_one_line(command):
    done = python("-c", INTERRUPTED_IMPORT, *command.split())
    assert (done.returncode, done.stderr.decode().strip()) == (130, "overlapcore: interrupted")


# The crash of a usual exit is a race, so this reports that exit instead.
INTERRUPTED_FIT = """
import atexit, runpy, sys, threading
from overlapcore.cli import compare
from overlapcore.experiments.executors import open_executor

def run(**options):
    started = threading.Event()
    with open_executor() as executor:
        executor.submit(lambda: (started.set(), threading.Event().wait()))
        started.wait()
        print("begun")
        raise KeyboardInterrupt

atexit.register(print, "BLAS is unloaded next", file=sys.stderr)
compare.run = run
runpy.run_module("overlapcore", run_name="__main__")
"""


def test_ctrl_c_during_a_fit_in_the_commands_own_process_ends_in_one_line():
    done = python("-c", INTERRUPTED_FIT, "compare", "haberman")
    assert (done.returncode, done.stderr.decode().strip()) == (130, "overlapcore: interrupted")
    assert done.stdout.decode().strip() == "begun"


def test_the_version_needs_no_installed_package(tmp_path):
    for package in (click, overlapcore):
        shutil.copytree(package.__path__[0], tmp_path / package.__name__)
    done = python("-S", "-m", "overlapcore", "--version", folder=tmp_path, PYTHONPATH="")
    assert done.stdout.decode().strip() == f"overlapcore, version {overlapcore.__version__}"


def imported_by(command, folder=APP_ROOT):
    done = python("-X", "importtime", "-m", "overlapcore", *command.split(), folder=folder)
    modules = re.findall(r"^import time:.*\| +(\S+)$", done.stderr.decode(), re.MULTILINE)
    assert "click" in modules
    return done, set(modules)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        *((f"{name} --help", 0) for name in ("", *command_line.commands)),
        ("inspect haberman --lable x", 2),
        ("compare haberman --methods plain,sepparating", 1),
        ("predict a b --learner forest", 2),
    ],
)
def test_help_and_a_mistyped_option_load_no_library(command, status):
    done, modules = imported_by(command)
    assert done.returncode == status
    assert not {"numpy", "pandas", "sklearn", "pydantic"} & modules


def test_help_lists_every_method_learner_and_metric():
    printed = re.sub(
        r"-\n +", "-", python("-m", "overlapcore", "compare", "--help").stdout.decode()
    )
    assert {*METHODS, *LEARNERS, *METRICS} <= set(re.findall(r"[\w-]+", printed))


def test_inspect_loads_neither_the_engine_nor_what_draws_a_report(folder):
    done, modules = imported_by("inspect table.csv", folder)
    assert done.returncode == 0
    assert not {"imblearn", "plotly", "pydantic", "loky", "overlapcore.studies"} & modules


def on_a_code_page(command, folder):
    done = python("-m", "overlapcore", *command.split(), folder=folder, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def folder(tmp_path):
    rows = [f"{n % 17 + 40 * (n % 2)},{n % 7},{'否是'[n % 2]}" for n in range(60)]
    (tmp_path / "table.csv").write_text("\n".join(["größe,ν,label", *rows]), "utf-8")
    (tmp_path / "new.csv").write_text("größe,ν\n3,1\n50,2\n", "utf-8")
    return tmp_path


def test_redirected_text_keeps_letters_that_the_code_page_lacks(folder):
    assert "是" in on_a_code_page("inspect table.csv --details", folder).decode()
    assert "γ" in on_a_code_page("compare --help", folder).decode()


def test_redirected_predictions_are_utf8_with_one_mark(folder):
    printed = on_a_code_page("predict table.csv new.csv --learner nb", folder)
    assert printed.startswith(b"\xef\xbb\xbf" + "größe,ν,".encode())
    rows = csv.DictReader(printed.decode("utf-8-sig").splitlines())
    assert [row["prediction"] for row in rows] == ["否", "是"]
