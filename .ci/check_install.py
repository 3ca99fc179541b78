"""Install a wheel or a URL in a clean environment, and use each command from another folder."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.browser import PROJECTOR, chromium, live_plot, serve, settle

PAGES = ("", "data", "overlap", "schemes", "hyperplanes", "ensemble", "compare", "papers")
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
    environment = os.environ | {"PATH": str(program.parent), "PYTHONPATH": ""}
    return subprocess.check_output(
        [program, *arguments], cwd=folder, env=environment, timeout=TIMEOUT_SECONDS
    )


def check_commands(program: Path, folder: Path) -> None:
    def run(arguments: str) -> bytes:
        return run_alone(program, *arguments.split(), folder=folder)

    assert json.loads(run("inspect sonar --json"))["classes"] == {"M": 111, "R": 97}
    run("compare haberman --methods plain,separating,sce-svm --folds 3 --out scores.csv")
    assert "sce-svm" in (folder / "scores.csv").read_text()
    run("reproduce --quick --only hyperplanes --out rerun")
    assert any((folder / "rerun").iterdir())


def check_dashboard(program: Path, folder: Path) -> None:
    python = str(program.with_name("python"))
    with serve([str(program), "app"], python, folder) as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        for name in PAGES:
            page.goto(f"{server.url}/{name}?data=ionosphere")
            settle(page)
            assert page.get_by_test_id("stException").count() == 0, name
            page.locator(".live-graph .main-svg").first.wait_for()
        page.goto(f"{server.url}/overlap")
        slider = live_plot(page, "overlap").get_by_role("slider").first
        assert slider.evaluate("node => getComputedStyle(node).accentColor") == ACCENT


def main(requirement: str) -> None:
    with TemporaryDirectory() as scratch:
        environment, folder = Path(scratch, "environment"), Path(scratch, "elsewhere")
        folder.mkdir()
        venv.create(environment, with_pip=True)
        subprocess.check_call([environment / "bin" / "pip", "install", "--quiet", requirement])
        program = environment / "bin" / "overlapcore"
        run_alone(program.with_name("python"), "-c", LIBRARY, folder=folder)
        check_commands(program, folder)
        check_dashboard(program, folder)
    print(f"{requirement} installs and works.")


if __name__ == "__main__":
    main(sys.argv[1])
