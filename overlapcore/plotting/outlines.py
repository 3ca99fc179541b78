"""Outlines and filled areas in the plane: of a surface, of SVDDs, of a classifier's predictions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import contourpy
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from overlapcore.arrays import Floats, Labels
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.svdd import BOUNDARY
from overlapcore.plotting.projection import Projection

_GAP = np.full((1, 2), np.nan)

_LINES_OVER_ALL_ROWS = 70
_LINES_SHARED_BY_CLASSES = 90
_MOST_LINES_THROUGH_ROWS = 150

_COARSE_CELLS = 40
# With dozens of classes nearly every point is near a border, and refining would take seconds.
_MOST_POINTS_IN_A_REFINEMENT = 9000
_SMOOTHING_CELLS = 1.0


@dataclass(frozen=True, eq=False)
class Grid:
    """Rising x and y lines, not always evenly spaced. Values on it are len(ys) × len(xs)."""

    xs: Floats
    ys: Floats

    @classmethod
    def over(cls, projection: Projection, lines: int) -> "Grid":
        """Square cells over a projection's frame, with this many lines along its longer side."""
        ranges = projection.x_range, projection.y_range
        sides = np.ptp(ranges, axis=1)
        counts = np.ceil((lines - 1) * sides / sides.max()).astype(int) + 1
        return cls(*(np.linspace(*ends, count) for ends, count in zip(ranges, counts, strict=True)))

    def halved(self) -> "Grid":
        """An even grid, with another line between every two."""
        return Grid(*(np.linspace(own[0], own[-1], 2 * len(own) - 1) for own in (self.xs, self.ys)))

    @property
    def points(self) -> Floats:
        """Every grid point as a row, in the order of a surface's flattened values."""
        return np.stack(self._mesh, axis=-1).reshape(-1, 2)

    def outline(self, values: Floats) -> Floats:
        """The curves where the values are zero, as points with a row of NaN between curves."""
        return _outline(self._contours(values))

    def area(self, values: Floats) -> Floats:
        """One closed path that, filled, covers where the values are above zero.

        Plotly fills each curve of a trace on its own, which would paint over holes. So every ring
        is tied to one anchor by a bridge of no width; holes run the other way round, and cancel.
        """
        return _area(self._contours(values), 0.0, np.inf)

    def divide(self, values: Floats, above: str, below: str) -> "DecisionRegions":
        """The areas above zero and below it, under these names, and the curves between them."""
        contours = self._contours(values)
        areas = {above: _area(contours, 0.0, np.inf), below: _area(contours, -np.inf, 0.0)}
        areas = {name: coarse(path) for name, path in areas.items()}
        return DecisionRegions(areas, coarse(_outline(contours)))

    def _contours(self, values: Floats) -> contourpy.ContourGenerator:
        """Made directly: `contour_generator`'s checks take longer than a small outline."""
        surface = np.reshape(values, (len(self.ys), len(self.xs)))
        mask: Any = np.ma.getmaskarray(surface) if isinstance(surface, np.ma.MaskedArray) else None
        return contourpy.SerialContourGenerator(
            *self._mesh,
            np.ma.getdata(surface),
            mask,
            corner_mask=True,
            line_type=contourpy.LineType.Separate,
            fill_type=contourpy.FillType.OuterOffset,
            quad_as_tri=False,
            z_interp=contourpy.ZInterp.Linear,
        )

    @cached_property
    def _mesh(self) -> tuple[Floats, Floats]:
        return np.meshgrid(self.xs, self.ys)


def _outline(contours: contourpy.ContourGenerator) -> Floats:
    return one_path([np.asarray(curve) for curve in contours.lines(0.0)])


def _area(contours: contourpy.ContourGenerator, low: float, high: float) -> Floats:
    shapes, offsets = contours.filled(low, high)[:2]
    rings = [
        ring
        for shape, starts in zip(shapes, offsets, strict=True)
        for ring in np.split(np.asarray(shape), np.asarray(starts)[1:-1])
    ]
    return _joined([part for ring in rings for part in (ring, rings[0][:1])])


def lead(surfaces: Floats, own: int) -> Floats:
    """How far one class's surface is above the best other: above zero where it wins."""
    return surfaces[own] - np.delete(surfaces, own, axis=0).max(axis=0)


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


def trace_boundaries(
    detector: OverlapDetector, points: Floats, fitted: Floats, *, small: bool = False
) -> Boundaries:
    """The SVDDs' outlines in the units of `points`. `fitted` is those rows as they were fitted.

    A `small` panel needs only half the grid's lines.
    """
    grid = _fitting_grid(detector, step=2 if small else 1)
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


def _fitting_grid(detector: OverlapDetector, step: int) -> Grid:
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
    through_rows = on_boundary[:: 1 + len(on_boundary) // _MOST_LINES_THROUGH_ROWS]
    xs, ys = np.vstack([*(even[::step] for even in lines), through_rows]).T
    return Grid(np.unique(xs), np.unique(ys))


def _spanning(low: Floats, high: Floats, margin: float, count: int) -> Floats:
    pad = margin * (np.max(high - low) or 1.0)
    return np.linspace(low - pad, high + pad, count)


@dataclass(frozen=True, eq=False)
class DecisionRegions:
    """A path to fill for each predicted label, and the curves between them."""

    areas: Mapping[str, Floats]
    borders: Floats


def trace_regions(
    predict: Callable[[Floats], Sequence[Labels]], projection: Projection, refinements: int = 2
) -> list[DecisionRegions]:
    """The regions of several models, whose predictions `predict` gives together.

    It predicts on a coarse grid, then refines that, but only where neighbours disagree.
    """
    code_of: dict[str, int] = {}

    def codes_at(points: Floats) -> NDArray[np.int16]:
        predicted = np.array(predict(points), dtype=str)
        codes = np.full(predicted.shape, -1, dtype=np.int16)
        while (unnamed := codes < 0).any():
            name = str(predicted.flat[unnamed.argmax()])
            codes[predicted == name] = code_of.setdefault(name, len(code_of))
        return codes

    grid = Grid.over(projection, _COARSE_CELLS + 1)
    codes = codes_at(grid.points).reshape(-1, len(grid.ys), len(grid.xs))
    for _ in range(refinements):
        corners = codes[:, :-1, :-1], codes[:, 1:, :-1], codes[:, :-1, 1:], codes[:, 1:, 1:]
        mixed = np.any([each != corners[0] for each in corners[1:]], axis=(0, 1))
        unsure = np.zeros((2 * len(grid.ys) - 1, 2 * len(grid.xs) - 1), dtype=bool)
        for down, across in np.ndindex(3, 3):
            unsure[down::2, across::2][: len(mixed), : mixed.shape[1]] |= mixed
        unsure[::2, ::2] = False
        if not 0 < unsure.sum() <= _MOST_POINTS_IN_A_REFINEMENT:
            break
        grid = grid.halved()
        codes = codes.repeat(2, axis=1).repeat(2, axis=2)[:, :-1, :-1]
        down, across = np.nonzero(unsure)
        codes[:, down, across] = codes_at(np.column_stack([grid.xs[across], grid.ys[down]]))
    return [_regions(grid, own, code_of) for own in codes]


def _regions(grid: Grid, codes: NDArray[np.int16], code_of: Mapping[str, int]) -> DecisionRegions:
    wins = {name: own for name, code in code_of.items() if (own := codes == code).any()}

    def blurred(name: str) -> Floats:
        """The blur turns the grid's staircase into a line."""
        return gaussian_filter(wins[name] - 0.5, _SMOOTHING_CELLS, mode="nearest", truncate=2.5)

    if len(wins) == 2:
        first, second = wins
        return grid.divide(blurred(first), first, second)
    parts = {name: grid.divide(blurred(name), "own", "others") for name in wins}
    borders = [part.borders for part in list(parts.values())[1:]]
    return DecisionRegions(
        {name: part.areas["own"] for name, part in parts.items()}, _joined(borders)
    )


def coarse(path: Floats) -> Floats:
    """A path of standardised units, in fewer digits and without the points of straight runs."""
    steps = np.diff(path, axis=0)
    headings = np.arctan2(steps[:, 1], steps[:, 0])
    straight = np.zeros(len(path), dtype=bool)
    straight[1:-1] = (np.abs(np.diff(headings)) < 1e-6) & steps[1:].any(1) & steps[:-1].any(1)
    return path[~straight].round(3)
