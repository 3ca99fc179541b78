"""Run the same Python on this checkout and on release 0.2.0, which git's history holds."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

THIS = Path(__file__).resolve().parent.parent
_RELEASE_COMMIT = "f3171e7"


@contextmanager
def previous_release() -> Iterator[Path]:
    """A folder with the release's files, compiled so that neither side pays for that."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", _RELEASE_COMMIT], cwd=THIS)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        for root in (Path(folder), THIS):
            run_python(root, "-m", "compileall", "-q", "overlapcore")
        yield Path(folder)


def run_python(root: Path, *arguments: str | Path) -> tuple[float, str]:
    """The seconds and the output of a new Python that imports the package from `root`."""
    environment = os.environ | {"PYTHONPATH": str(root)}
    start = time.perf_counter()
    output = subprocess.check_output(
        [sys.executable, *arguments], cwd=root, env=environment, text=True
    )
    return time.perf_counter() - start, output
