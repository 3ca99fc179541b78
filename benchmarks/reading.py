"""Reading a file, from its bytes to a `Dataset`, against pandas reading the same file."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.harness import Measurement, best_time
from benchmarks.tables import SHAPES, mixed_table, write_shape
from overlapcore.io.loading import load_dataset


def run() -> Iterator[Measurement]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        long, wide = write_shape(folder, "long"), write_shape(folder, "wide")
        longer, workbook = folder / "longer.csv", folder / "usual.xlsx"
        mixed_table(10 * SHAPES["long"]["rows"]).to_csv(longer, index=False)
        mixed_table(**SHAPES["usual"]).to_excel(workbook, index=False, engine="openpyxl")
        files = {
            "50,000 rows, over read_csv": (long, pd.read_csv, 4),
            "500,000 rows, over read_csv": (longer, pd.read_csv, 4),
            "200 × 1,900, over read_csv": (wide, pd.read_csv, 15),
            "a workbook, over openpyxl": (workbook, partial(pd.read_excel, engine="openpyxl"), 0.5),
        }
        seconds = {}
        for title, (path, read, target) in files.items():
            seconds[path], bare = _in_turns(path, read)
            detail = f"{seconds[path]:.2f} s for {path.stat().st_size / 2**20:.1f} MB"
            yield Measurement(f"reading: {title}", seconds[path] / bare, None, target, detail)
    yield Measurement("reading: ten times the rows", seconds[longer] / seconds[long], at_most=12)


def _in_turns(path: Path, read: Callable[[Path], object]) -> tuple[float, float]:
    """Our best time and pandas', taken in turns so that other work slows both alike."""
    rounds = [[best_time(partial(f, path), 1) for f in (load_dataset, read)] for _ in range(5)]
    ours, bare = map(min, zip(*rounds, strict=True))
    return ours, bare
