"""Reading a fraud-sized CSV, from its bytes to a `Dataset`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import Measurement, best_time
from overlapcore.io.loading import load_dataset

ROWS, FEATURES = 285_000, 30


def run() -> Iterator[Measurement]:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, FEATURES)).round(15)).add_prefix("V")
    table["Class"] = (rng.random(ROWS) < 0.002).astype(int)
    with TemporaryDirectory() as folder:
        whole, tenth = Path(folder, "whole.csv"), Path(folder, "tenth.csv")
        pyarrow.csv.write_csv(pa.table(table), whole)
        pyarrow.csv.write_csv(pa.table(table.head(ROWS // 10)), tenth)
        small = best_time(partial(load_dataset, tenth), 2)
        large = best_time(partial(load_dataset, whole), 1)
        bare = best_time(partial(pd.read_csv, whole), 1)
        detail = f"{large:.1f} s for {whole.stat().st_size / 2**20:.0f} MB"
    yield Measurement(
        "reading: time for ten times the rows", large / small, at_most=12, detail=detail
    )
    yield Measurement("reading: time over a bare pandas.read_csv", large / bare)
