"""`tune`'s score against that of its model on fresh rows, and against chance on noise."""

from collections.abc import Iterator
from itertools import cycle, islice, product

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

from benchmarks.harness import Measurement
from overlapcore import load_dataset, tune
from overlapcore.data.generators import GENERATORS

TABLES, ROWS, FRESH_ROWS = 105, 200, 4000
NOISE_TABLES, GROUPS = 40, 60


def generated(seed: int, name: str, overlap: float, ratio: float) -> dict[str, float]:
    data = load_dataset(name, overlap=overlap, ratio=ratio, rows=ROWS + FRESH_ROWS, seed=seed)
    X, X_fresh, y, y_fresh = train_test_split(
        data.X.to_numpy(), data.labels, train_size=ROWS, stratify=data.labels, random_state=seed
    )
    tuning = tune("separating", X, y, random_state=seed)
    fresh = f1_score(y_fresh, tuning.fit().predict(X_fresh), average="macro")
    low, high = tuning.interval
    errors = {"score": tuning.score - fresh, "best": tuning.best_score - fresh}
    return errors | {"held": float(low <= fresh <= high), "width": high - low}


def noise(seed: int, size: int) -> dict[str, float]:
    """Groups of `size` nearly equal rows, with labels that the features say nothing about."""
    rng, groups = np.random.default_rng(seed), np.repeat(np.arange(GROUPS), size)
    X = rng.normal(size=(GROUPS, 5))[groups] + 0.05 * rng.normal(size=(len(groups), 5))
    grid = {"C": [0.3, 3, 100], "gamma": [0.02, 0.1, 0.5, 2]}
    tuning = tune("rbf-svm", X, groups % 2, groups=groups, grid=grid, metric="accuracy")
    return {"score": tuning.score, "best": tuning.best_score}


def run() -> Iterator[Measurement]:
    kinds = cycle(product((0.3, 0.5, 0.7), (1, 2, 4), GENERATORS))
    table = pd.DataFrame(
        generated(seed, name, overlap, ratio)
        for seed, (overlap, ratio, name) in enumerate(islice(kinds, TABLES))
    )
    mean, error = table.mean(), table.sem()
    detail = f"± {error['score']:.3f}; the best cell's is {mean['best']:+.3f}"
    yield Measurement("Score less that on fresh rows", mean["score"], -0.015, 0.015, detail)
    detail = f"mean width {mean['width']:.3f}"
    yield Measurement("Intervals that hold it", mean["held"], at_least=0.9, detail=detail)
    for title, size in (("noise", 1), ("grouped noise", 4)):
        table = pd.DataFrame(noise(seed, size) for seed in range(NOISE_TABLES))
        detail = f"± {table['score'].sem():.3f}; the best cell's is {table['best'].mean():.3f}"
        yield Measurement(f"Accuracy on {title}", table["score"].mean(), 0.47, 0.53, detail)
