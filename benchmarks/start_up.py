"""How long ``--help`` and a mistyped option take, over importing scikit-learn and pandas."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.harness import Measurement, best_time
from benchmarks.release import THIS
from overlapcore.cli.commands import overlapcore


def _seconds(*arguments: str, status: int = 0) -> float:
    def start() -> None:
        done = subprocess.run([sys.executable, *arguments], cwd=THIS, capture_output=True)
        assert done.returncode == status, done.stderr

    return best_time(start, repeats=5)


def run() -> Iterator[Measurement]:
    libraries = _seconds("-c", "import sklearn, pandas")
    statuses = {f"{name} --help".strip(): 0 for name in ("", *overlapcore.commands)}
    for line, status in (statuses | {"compare wine --metods plain": 2}).items():
        seconds = _seconds("-m", "overlapcore", *line.split(), status=status)
        detail = f"{seconds:.2f} s against {libraries:.2f} s"
        yield Measurement(f"overlapcore {line}", seconds / libraries, at_most=0.3, detail=detail)
