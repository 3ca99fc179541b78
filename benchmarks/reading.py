"""Reading a file, from its bytes to a `Dataset`, against pandas reading the same file."""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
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
            "50,000 quoted rows, over read_csv": (_quoted(folder), pd.read_csv, 4),
            "50,000 rows with IDs and dates, over read_csv": (_dated(folder), pd.read_csv, 4),
            "200 × 1,900, over read_csv": (wide, pd.read_csv, 15),
            "200 × 1,900 counts, over read_csv": (_counts(folder), pd.read_csv, 15),
            "200 × 1,900 with three decimals, over read_csv": (_fixed(folder), pd.read_csv, 15),
            "a workbook, over openpyxl": (workbook, partial(pd.read_excel, engine="openpyxl"), 0.5),
        }
        seconds = {}
        for title, (path, read, target) in files.items():
            seconds[path], bare = _in_turns(path, read)
            detail = f"{seconds[path]:.2f} s for {path.stat().st_size / 2**20:.1f} MB"
            yield Measurement(f"reading: {title}", seconds[path] / bare, None, target, detail)
    yield Measurement("reading: ten times the rows", seconds[longer] / seconds[long], at_most=12)


def _quoted(folder: Path) -> Path:
    """As R writes a table: with row names, and with all text in quotation marks."""
    table = mixed_table(**SHAPES["long"]).rename(index=str)
    table.to_csv(path := folder / "quoted.csv", quoting=csv.QUOTE_NONNUMERIC)
    return path


def _dated(folder: Path) -> Path:
    table, rng = mixed_table(**SHAPES["long"]), np.random.default_rng(0)
    table.insert(0, "customer_id", [f"C{number:06}" for number in rng.permutation(len(table))])
    table.insert(1, "date", np.datetime64("2020-01-01") + rng.integers(1500, size=len(table)))
    table.to_csv(path := folder / "dated.csv", index=False)
    return path


def _counts(folder: Path) -> Path:
    """Of genes, some rare and some common."""
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(2, 2, 1900) * rng.gamma(2, 0.5, (200, 1900)))
    _labelled(counts).to_csv(path := folder / "counts.csv", index=False)
    return path


def _fixed(folder: Path) -> Path:
    """Nearly every cell, such as 5.125, could have a thousands mark."""
    table = _labelled(np.random.default_rng(0).normal(5, 1, (200, 1900)))
    table.to_csv(path := folder / "fixed.csv", index=False, float_format="%.3f")
    return path


def _labelled(numbers: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(numbers).add_prefix("x").join(mixed_table(len(numbers))["label"])


def _in_turns(path: Path, read: Callable[[Path], object]) -> tuple[float, float]:
    """Our best time and pandas', taken in turns so that other work slows both alike."""
    rounds = [[best_time(partial(f, path), 1) for f in (load_dataset, read)] for _ in range(5)]
    ours, bare = map(min, zip(*rounds, strict=True))
    return ours, bare
