"""Curves and filled areas where a function on a grid is zero or more."""

from collections.abc import Sequence
from dataclasses import dataclass

import contourpy
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_GAP = np.full((1, 2), np.nan)


@dataclass(frozen=True, eq=False)
class Grid:
    """Rising x and y lines, not always evenly spaced. Values on it are len(ys) × len(xs)."""

    xs: Floats
    ys: Floats

    @property
    def points(self) -> Floats:
        """Every crossing as a row, in the order of a surface's flattened values."""
        return np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)

    def outline(self, values: Floats) -> Floats:
        """The curves where the values are zero, as points with a row of NaN between curves."""
        curves = self._contours(values).lines(0.0)
        return one_path([np.asarray(curve) for curve in curves])

    def area(self, values: Floats) -> Floats:
        """One closed path that, filled, covers where the values are above zero.

        Plotly fills each curve of a trace on its own, which would paint over holes. So every ring
        is tied to one anchor by a bridge of no width; holes run the other way round, and cancel.
        """
        shapes, offsets = self._contours(values).filled(0.0, np.inf)[:2]
        rings = [
            ring
            for shape, starts in zip(shapes, offsets, strict=True)
            for ring in np.split(np.asarray(shape), np.asarray(starts)[1:-1])
        ]
        return _joined([part for ring in rings for part in (ring, rings[0][:1])])

    def _contours(self, values: Floats) -> contourpy.ContourGenerator:
        surface = np.reshape(values, (len(self.ys), len(self.xs)))
        return contourpy.contour_generator(
            self.xs, self.ys, surface, line_type="Separate", fill_type="OuterOffset"
        )


def lead(scores: Floats, column: int) -> Floats:
    """How far one column is ahead of the best other: above zero where its class wins."""
    return scores[:, column] - np.delete(scores, column, axis=1).max(axis=1)


def one_path(lines: Sequence[Floats]) -> Floats:
    """Several lines as one trace's points, with a row of NaN after each."""
    return _joined([part for line in lines if len(line) for part in (line, _GAP)])


def _joined(parts: list[Floats]) -> Floats:
    return np.concatenate(parts) if parts else np.empty((0, 2))
