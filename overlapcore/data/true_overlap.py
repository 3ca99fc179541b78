"""The true overlap of generated data: where two classes' densest 90% meet.

An SVDD estimates the densest 1 − ν of its class, so this is what the detector aims at by default.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates

from overlapcore.arrays import Floats, Mask
from overlapcore.data.generators import AXIS, class_densities
from overlapcore.data.source import Source

DENSEST = 0.9


@dataclass(frozen=True, eq=False)
class TrueOverlap:
    """Surfaces on the grid of `AXIS` by `AXIS`. They depend on neither imbalance nor the rows."""

    classes: Floats
    """For each class, a surface that is above zero in its densest part."""
    shared: Floats
    """Above zero where two or more of those are."""

    @classmethod
    def of(cls, source: Source) -> "TrueOverlap":
        densities = class_densities(source.name, source.generator)
        surfaces = np.array([density / _level(density) - 1 for density in densities])
        highest, second = surfaces[0], np.full_like(surfaces[0], -1.0)
        for surface in surfaces[1:]:
            second = np.maximum(second, np.minimum(highest, surface))
            highest = np.maximum(highest, surface)
        return cls(surfaces, second)

    def holds(self, points: Floats) -> Mask:
        """Whether each point is in the true overlap."""
        cells = (points.T[::-1] - AXIS[0]) / (AXIS[1] - AXIS[0])
        inside = [map_coordinates(each, cells, order=1, cval=-1) > 0 for each in self.classes]
        return np.sum(inside, axis=0) >= 2


def _level(density: Floats) -> float:
    """The density above which `DENSEST` of the class lies."""
    rising = np.sort(density, axis=None)
    below = np.cumsum(rising)
    return float(rising[np.searchsorted(below, (1 - DENSEST) * below[-1])])
