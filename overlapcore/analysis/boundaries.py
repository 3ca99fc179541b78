"""The outlines of 2-D SVDDs, and the area where they overlap."""

from dataclasses import dataclass

import numpy as np

from overlapcore.analysis.surface import Floats, Grid
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.svdd import BOUNDARY

_LINES_OVER_ALL_ROWS = 70
_LINES_SHARED_BY_CLASSES = 90
_MOST_LINES_THROUGH_ROWS = 400


@dataclass(frozen=True, eq=False)
class Boundaries:
    outlines: list[Floats]
    """One for each of the detector's classes."""
    overlap: Floats


def trace_boundaries(detector: OverlapDetector, points: Floats, fitted: Floats) -> Boundaries:
    """Outlines in the units of `points`, for a detector fitted on those rows rescaled: `fitted`."""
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
