"""The overlap share at the suggested widths, against the generators' true overlap regions.

The rule for the width was chosen on seeds 0 to 9, so it is measured on others.
"""

from collections.abc import Iterable, Iterator
from itertools import product

import pandas as pd
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Measurement
from overlapcore import OverlapDetector
from overlapcore.data.generators import GENERATORS, generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.data.true_overlap import TrueOverlap

SEEDS = range(100, 105)
OVERLAPS = (0, 1 / 3, 2 / 3, 1)
RATIOS = (1, 5, 20)


def shares(seeds: Iterable[int]) -> pd.DataFrame:
    """For each table, the shares of its rows in the true overlap and in the SVDDs'."""
    found = {}
    for name, overlap, ratio, seed in product(GENERATORS, OVERLAPS, RATIOS, seeds):
        data = generate(name, GeneratorSettings(overlap, ratio, seed=seed))
        X = StandardScaler().fit_transform(data.X)
        found[f"{name} at overlap {overlap:.2f}, {ratio}:1, seed {seed}"] = {
            "true": TrueOverlap.of(data.source).holds(data.X.to_numpy()).mean(),
            "suggested": OverlapDetector(width="auto").fit(X, data.y).in_overlap(X).mean(),
            "default": OverlapDetector().fit(X, data.y).in_overlap(X).mean(),
        }
    return pd.DataFrame(found).T


def run() -> Iterator[Measurement]:
    table = shares(SEEDS)
    misses = table.sub(table["true"], axis=0).abs()
    apart = table[table["true"] == 0]
    yield Measurement(
        "Mean miss of the overlap share",
        misses["suggested"].mean(),
        at_most=0.05,
        detail=f"{len(table)} tables; {misses['default'].mean():.3f} at the default width",
    )
    yield Measurement(
        "Largest share where the truth is none",
        apart["suggested"].max(),
        at_most=0.25,
        detail=f"{apart['suggested'].idxmax()}, of {len(apart)} tables; "
        f"{apart['default'].max():.2f} at the default width",
    )
    yield Measurement(
        "Largest miss", misses["suggested"].max(), detail=misses["suggested"].idxmax()
    )
