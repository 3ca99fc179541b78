"""Install a wheel or a URL in a clean environment, and use each command from another folder."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.browser import PROJECTOR, chromium, live_plot, serve, settle

PAGES = ("", "data", "overlap", "schemes", "hyperplanes", "ensemble", "compare", "papers")
ACCENT = "rgb(91, 63, 181)"


def check_commands(program: Path, folder: Path) -> None:
    def run(arguments: str) -> bytes:
        return subprocess.check_output([program, *arguments.split()], cwd=folder)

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
        check_commands(program, folder)
        check_dashboard(program, folder)
    print(f"{requirement} installs and works.")


if __name__ == "__main__":
    main(sys.argv[1])
