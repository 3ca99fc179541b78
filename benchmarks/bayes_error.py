"""How far the reference model's out-of-fold balanced error lies from the Bayes value.

Each class is an equal mixture of round Gaussians, so its density, and the Bayes error, are known.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import expit, logsumexp
from sklearn.metrics import balanced_accuracy_score

from benchmarks.harness import Measurement
from overlapcore import ReferenceClassifier
from overlapcore.arrays import Floats, Indices

ROWS = (1275, 225)
IDLE_COLUMNS = (0, 20, 50)
NOISE = (0.6, 1.2)
"""Multiples of each shape's standard deviation."""


@dataclass(frozen=True)
class Mixture:
    centres: Floats
    deviation: float

    def draw(self, n_rows: int, rng: np.random.Generator) -> Floats:
        return rng.normal(rng.choice(self.centres, n_rows), self.deviation)

    def log_density(self, X: Floats) -> Floats:
        """Up to a constant that depends only on the number of columns."""
        exponents = -cdist(X, self.centres, "sqeuclidean") / (2 * self.deviation**2)
        return logsumexp(exponents, axis=1, b=1 / len(self.centres) / self.deviation ** X.shape[1])


def shapes(noise: float) -> dict[str, list[Mixture]]:
    """Each problem's majority and minority."""

    def pair(majority: Floats, minority: Floats, deviation: float) -> list[Mixture]:
        return [Mixture(centres, deviation * noise) for centres in (majority, minority)]

    def board(side: int, columns: int) -> list[Mixture]:
        cells = np.array(list(product(range(side), repeat=columns)), dtype=float)
        odd = cells.sum(axis=1) % 2 == 1
        return pair(cells[~odd], cells[odd], 0.33)

    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    spiral = circle * (1 + angles[:, None])
    return {
        "Gaussians": pair(np.zeros((1, 2)), np.ones((1, 2)), 0.7),
        "ten weak columns": pair(np.zeros((1, 10)), np.ones((1, 10)), 1.5),
        "unequal spreads": [Mixture(np.zeros((1, 4)), each) for each in (1, noise / 2)],
        "XOR": board(2, 2),
        "parity of three": board(2, 3),
        "checkerboard": board(4, 2),
        "rings": pair(2 * circle, circle, 0.45),
        "spirals": pair(spiral, -spiral, 1.1),
    }


def bayes_error(classes: list[Mixture], rng: np.random.Generator) -> float:
    """Half the area that the two densities share, by Monte Carlo."""
    X = np.vstack([each.draw(20_000, rng) for each in classes])
    return float(expit(-abs(classes[0].log_density(X) - classes[1].log_density(X))).mean())


def problems(seed: int = 0) -> Iterator[tuple[str, int, float, Floats, Indices]]:
    """Each problem's shape, noise columns, Bayes error, rows and classes."""
    rng = np.random.default_rng(seed)
    for noise in NOISE:
        for (name, classes), idle in product(shapes(noise).items(), IDLE_COLUMNS):
            X = np.vstack([each.draw(n, rng) for each, n in zip(classes, ROWS, strict=True)])
            X = np.hstack([X, rng.normal(size=(len(X), idle))])
            yield name, idle, bayes_error(classes, rng), X, np.repeat([0, 1], ROWS)


def estimated_error(X: Floats, y: Indices) -> float:
    model = ReferenceClassifier("balanced_accuracy", random_state=0).fit(X, y)
    return 1 - balanced_accuracy_score(y, model.rule_(model.oof_probabilities_))


def run() -> Iterator[Measurement]:
    table = pd.DataFrame(
        [(name, idle, abs(estimated_error(X, y) - true)) for name, idle, true, X, y in problems()],
        columns=["shape", "idle", "miss"],
    )
    for name, rows in table.groupby("shape", sort=False):
        by_idle = rows.groupby("idle")["miss"].mean()
        detail = ", ".join(f"{idle} noise columns {miss:.3f}" for idle, miss in by_idle.items())
        yield Measurement(f"Miss, {name}", rows["miss"].mean(), detail=detail)
    yield Measurement(
        "Mean miss from the Bayes balanced error",
        table["miss"].mean(),
        at_most=0.025,
        detail=f"{len(table)} problems; worst {table['miss'].max():.3f}",
    )
