"""Outlines and filled areas in the plane: of a surface, of SVDDs, of a classifier's predictions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import contourpy
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter

from overlapcore.arrays import Floats
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.svdd import BOUNDARY
from overlapcore.plotting.projection import Projection

_GAP = np.full((1, 2), np.nan)

_LINES_OVER_ALL_ROWS = 70
_LINES_SHARED_BY_CLASSES = 90
_MOST_LINES_THROUGH_ROWS = 400

_COARSE_CELLS = 64
_REFINEMENTS = 2
# With dozens of classes nearly every point is near a border, and refining would take seconds.
_MOST_POINTS_IN_A_REFINEMENT = 6000
_SMOOTHING_CELLS = 1.0


@dataclass(frozen=True, eq=False)
class Grid:
    """Rising x and y lines, not always evenly spaced. Values on it are len(ys) × len(xs)."""

    xs: Floats
    ys: Floats

    @classmethod
    def over(cls, projection: Projection, lines: int) -> "Grid":
        """Evenly spaced lines across a projection's frame."""
        return cls(np.linspace(*projection.x_range, lines), np.linspace(*projection.y_range, lines))

    @property
    def points(self) -> Floats:
        """Every grid point as a row, in the order of a surface's flattened values."""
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


@dataclass(frozen=True, eq=False)
class Boundaries:
    """The SVDDs' outlines, and a path that fills their overlap."""

    outlines: list[Floats]
    """One for each of the detector's classes."""
    overlap: Floats


def trace_boundaries(detector: OverlapDetector, points: Floats, fitted: Floats) -> Boundaries:
    """The SVDDs' outlines in the units of `points`. `fitted` is those rows as they were fitted."""
    grid = _fitting_grid(detector)
    surfaces = [svdd.decision_grid(grid.xs, grid.ys) for svdd in detector.svdds_]
    highest, second = surfaces[0], np.full_like(surfaces[0], -1.0)
    for surface in surfaces[1:]:
        second = np.maximum(second, np.minimum(highest, surface))
        highest = np.maximum(highest, surface)

    spread = fitted.std(axis=0)
    scale = np.divide(points.std(axis=0), spread, out=np.ones(2), where=spread > 0)
    shift = points.mean(axis=0) - scale * fitted.mean(axis=0)
    return Boundaries(
        [shift + scale * grid.outline(surface) for surface in surfaces],
        shift + scale * grid.area(second),
    )


def _fitting_grid(detector: OverlapDetector) -> Grid:
    """A grid that is fine where the boundaries run, however far an outlier lies.

    It also has lines through the boundary rows, so the outlines pass through them exactly.
    """
    svdds = detector.svdds_
    support = np.vstack([svdd.support_vectors_ for svdd in svdds])
    lines = [_spanning(support.min(axis=0), support.max(axis=0), 0.1, _LINES_OVER_ALL_ROWS)]
    each = max(_LINES_SHARED_BY_CLASSES // len(svdds), 8)
    for svdd in svdds:
        ordered = np.sort(svdd.support_vectors_, axis=0)
        trim = 1 + len(ordered) // 20 if len(ordered) > 4 else 0
        lines.append(_spanning(ordered[trim], ordered[-1 - trim], 0.25, each))
        # A wide kernel gives a circle, which can reach far past a long, thin class.
        lines.append(_spanning(ordered[0], ordered[-1], 0.75, each // 2))
    on_boundary = np.vstack(
        [svdd.support_vectors_[svdd.row_kinds_[svdd.support_] == BOUNDARY] for svdd in svdds]
    )
    lines.append(on_boundary[:: 1 + len(on_boundary) // _MOST_LINES_THROUGH_ROWS])
    xs, ys = np.vstack(lines).T
    return Grid(np.unique(xs), np.unique(ys))


def _spanning(low: Floats, high: Floats, margin: float, count: int) -> Floats:
    pad = margin * (np.max(high - low) or 1.0)
    return np.linspace(low - pad, high + pad, count)


@dataclass(frozen=True, eq=False)
class DecisionRegions:
    """A path to fill for each predicted label, and the curves between them."""

    areas: Mapping[str, Floats]
    borders: Floats


def trace_regions(predict: Callable[[Floats], NDArray], projection: Projection) -> DecisionRegions:
    """Predict on a coarse grid, then refine it, but only where neighbours disagree."""
    grid = Grid.over(projection, _COARSE_CELLS + 1)
    names, codes = np.unique(predict(grid.points), return_inverse=True)
    codes = codes.reshape(len(grid.ys), len(grid.xs))
    code_of = {name: code for code, name in enumerate(names.tolist())}
    for _ in range(_REFINEMENTS):
        finer = codes.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
        unsure = maximum_filter(finer, 3) != minimum_filter(finer, 3)
        unsure[::2, ::2] = False
        if not 0 < unsure.sum() <= _MOST_POINTS_IN_A_REFINEMENT:
            break
        grid, codes = Grid.over(projection, len(finer)), finer
        predicted = predict(grid.points[unsure.ravel()]).tolist()
        codes[unsure] = [code_of.setdefault(name, len(code_of)) for name in predicted]

    # The blur turns the grid's staircase into a line.
    leads = [
        gaussian_filter((codes == code) - 0.5, _SMOOTHING_CELLS, mode="nearest")
        for code in code_of.values()
    ]
    return DecisionRegions(
        {str(name): _corners(grid.area(lead)) for name, lead in zip(code_of, leads, strict=True)},
        np.concatenate([np.empty((0, 2)), *(_corners(grid.outline(lead)) for lead in leads[1:])]),
    )


def _corners(path: Floats) -> Floats:
    """The path without the points that lie on a straight run."""
    steps = np.diff(path, axis=0)
    headings = np.arctan2(steps[:, 1], steps[:, 0])
    straight = np.zeros(len(path), dtype=bool)
    straight[1:-1] = (np.abs(np.diff(headings)) < 1e-6) & steps[1:].any(1) & steps[:-1].any(1)
    return path[~straight]
