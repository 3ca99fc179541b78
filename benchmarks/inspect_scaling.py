"""How the time and memory of ``overlapcore inspect`` grow from 20,000 to 200,000 rows."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import Measurement

# A child's peak memory includes its parent's at the fork, so a bare Python starts the command.
_PEAK_OF_COMMAND = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run() -> Iterator[Measurement]:
    with TemporaryDirectory() as folder:
        small, large = (_cost(_table(Path(folder), rows)) for rows in (20_000, 200_000))
    for name, unit, before, after in zip(
        ("time", "memory"), ("s", "MB"), small, large, strict=True
    ):
        yield Measurement(
            f"inspect, {name} at 200,000 rows over 20,000",
            after / before,
            at_most=12,
            detail=f"{after:.0f} {unit} against {before:.0f} {unit}",
        )


def _table(folder: Path, rows: int) -> Path:
    rng = np.random.default_rng(0)
    rare = rng.random(rows) < 0.05
    table = pd.DataFrame(rng.normal(size=(rows, 30)) + 0.5 * rare[:, None]).add_prefix("x")
    path = folder / f"{rows}.csv"
    table.round(5).assign(label=np.where(rare, "rare", "common")).to_csv(path, index=False)
    return path


def _cost(path: Path) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    command = [sys.executable, "-m", "overlapcore", "inspect", str(path), "--json"]
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", _PEAK_OF_COMMAND, *command]))
    return time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)
