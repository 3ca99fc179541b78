"""A comparison on a table with a column of 1,500 categories, against the same without it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Measurement, best_time
from overlapcore import compare, load_dataset

ROWS, TOWNS = 10_000, 1_500


def run() -> Iterator[Measurement]:
    rng = np.random.default_rng(0)
    y = rng.random(ROWS) < 0.2
    table = pd.DataFrame(rng.normal(size=(ROWS, 4)) + y[:, None]).add_prefix("x").assign(label=y)
    towns = table.assign(town=[f"town {number}" for number in rng.integers(0, TOWNS, ROWS)])
    for method in ("svm", "nb", "separating"):
        without, with_towns = (
            best_time(partial(compare, [method], load_dataset(each), cv=2, add_baselines=False), 2)
            for each in (table, towns)
        )
        detail = f"{with_towns:.2f} s against {without:.2f} s"
        yield Measurement(
            f"{method}, times as long", with_towns / without, at_most=10, detail=detail
        )
