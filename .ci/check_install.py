"""Install in a clean environment, and use every command and page.

check_install.py WHEEL                 with pip, to be used from another folder. A URL will do.
check_install.py --checkout PYTHON     only requirements.txt, with uv, to be used in a checkout
"""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.browser import PROJECTOR, chromium, live_plot, serve, settle

ROOT = Path(__file__).resolve().parents[1]
PAGES = ("", "data", "overlap", "schemes", "hyperplanes", "ensemble", "tune", "compare", "papers")
ACCENT = "rgb(91, 63, 181)"
TIMEOUT_SECONDS = 600

LIBRARY = """
from overlapcore import *
from sklearn.naive_bayes import GaussianNB

data = load_dataset("haberman")
results = compare({"nb": GaussianNB(), "sce": SCESVMClassifier()}, data.X, data.y, cv=3, n_jobs=2)
assert results.complete and results.fits["error"].isna().all(), results.fits
"""


def run_alone(program: Path, *arguments: str, folder: Path) -> bytes:
    """Run as in a slim container: only what the install brought, and no tools such as pgrep."""
    environment = os.environ | {"PATH": str(program.parent)}
    return subprocess.check_output(
        [program, *arguments], cwd=folder, env=environment, timeout=TIMEOUT_SECONDS
    )


def check_commands(program: Path, *start: str, folder: Path) -> None:
    def run(arguments: str) -> bytes:
        return run_alone(program, *start, *arguments.split(), folder=folder)

    run_alone(program.with_name("python"), "-c", LIBRARY, folder=folder)
    assert run("--version").startswith(b"overlapcore, version ")
    assert json.loads(run("inspect sonar --json"))["classes"] == {"M": 111, "R": 97}
    assert json.loads(run("tune haberman --nu 0.1,0.3 --json"))["best_params"]
    run("compare haberman sonar --methods plain,separating,sce-svm --folds 3 --out scores.csv")
    assert "sonar,sce-svm" in (folder / "scores.csv").read_text()
    run("reproduce --quick --only hyperplanes --out rerun")
    assert any((folder / "rerun").iterdir())


def check_dashboard(program: Path, *arguments: str, folder: Path) -> None:
    python = str(program.with_name("python"))
    with serve([str(program), *arguments], python, folder) as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        for name in PAGES:
            page.goto(f"{server.url}/{name}?data=ionosphere")
            settle(page)
            assert page.get_by_test_id("stException").count() == 0, name
            page.locator(".live-graph .main-svg").first.wait_for()
        page.goto(f"{server.url}/overlap")
        slider = live_plot(page, "overlap").get_by_role("slider").first
        assert slider.evaluate("node => getComputedStyle(node).accentColor") == ACCENT


def check_wheel(requirement: str, environment: Path, folder: Path) -> None:
    folder.mkdir()
    venv.create(environment, with_pip=True)
    subprocess.check_call([environment / "bin" / "pip", "install", "--quiet", requirement])
    program = environment / "bin" / "overlapcore"
    check_commands(program, folder=folder)
    check_dashboard(program, "app", folder=folder)
    print(f"{requirement} installs with pip and works, on Python {sys.version.split()[0]}.")


def check_checkout(base_python: str, environment: Path, folder: Path) -> None:
    version = subprocess.check_output([base_python, "--version"], text=True).strip()
    print(f"Trying requirements.txt with uv, on {version}.", flush=True)
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    python, uv = environment / "bin" / "python", [sys.executable, "-m", "uv", "--quiet"]
    subprocess.check_call([*uv, "venv", "--python", base_python, environment])
    install = [*uv, "pip", "install", "--python", python]
    subprocess.check_call([*install, "-r", folder / "requirements.txt"])
    check_commands(python, "-m", "overlapcore", folder=folder)
    check_dashboard(python.with_name("streamlit"), "run", "app.py", folder=folder)
    # The libraries may be newer than the test suite's, and must give the same numbers.
    subprocess.check_call([*install, "pytest"])
    subprocess.check_call([python, "-m", "pytest", "--quiet", "tests/test_release.py"], cwd=folder)
    print(f"requirements.txt installs with uv and works, on {version}.")


if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)  # It would lend this checkout to the new environment.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # uv compiles nothing, so every process would.
    check = check_checkout if sys.argv[1] == "--checkout" else check_wheel
    with TemporaryDirectory() as scratch:
        check(sys.argv[-1], Path(scratch, "environment"), Path(scratch, "folder"))
