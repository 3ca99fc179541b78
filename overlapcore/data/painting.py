"""Rows put down by hand."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from overlapcore.data.dataset import Dataset, rarest_class
from overlapcore.data.generators import CLASS_NAMES, FEATURES, Points
from overlapcore.data.source import Source
from overlapcore.errors import InputError

CANVAS = ((-6.0, 6.0), (-4.0, 4.0))
MOST_ROWS = 60_000
PAINTED = Source("file", "painted.csv")
"""A saved spec finds a painting again under the name that it downloads as."""


@dataclass(frozen=True, eq=False)
class Painting:
    """Every change gives a new painting, so undo is keeping the old one."""

    points: Points = field(default_factory=lambda: np.empty((0, 2)))
    labels: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, dtype=str))

    def add(self, points: ArrayLike, label: str) -> "Painting":
        new = np.round(np.asarray(points, dtype=float).reshape(-1, 2), 4)
        if label not in CLASS_NAMES or not np.isfinite(new).all():
            raise InputError(f"A stroke needs finite points and one of {', '.join(CLASS_NAMES)}.")
        if len(self.points) + len(new) > MOST_ROWS:
            raise InputError(f"A painting holds at most {MOST_ROWS:,} rows.")
        return Painting(np.vstack([self.points, new]), np.append(self.labels, [label] * len(new)))

    def erase(self, centres: ArrayLike, radius: float) -> "Painting":
        distances = cdist(self.points, np.asarray(centres, dtype=float).reshape(-1, 2))
        kept = (distances > radius).all(axis=1)
        return Painting(self.points[kept], self.labels[kept])

    @cached_property
    def dataset(self) -> Dataset:
        y = pd.Series(self.labels, name="label", dtype="str")
        positive = rarest_class(y) if len(y) else ""
        return Dataset(pd.DataFrame(self.points, columns=list(FEATURES)), y, PAINTED, positive)
