"""Two axes on which planes of any dimension are exact lines, and the geometry of those lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from overlapcore.arrays import Floats, Indices
from overlapcore.dashboard.core.fits.holdout import Holdout
from overlapcore.dashboard.hyperplanes.fits import negative_class
from overlapcore.hyperplanes.plane import Plane
from overlapcore.hyperplanes.planes import Hyperplanes
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.scores import side_names

_FRAME = (-1.06, 1.06), (-1.3, 1.3)
_TALLEST = 2.5
_PARALLEL = 1e-9


@dataclass(frozen=True, eq=False)
class Section:
    """Rows and planes on the same two axes. A plane gives a point the score of its row."""

    rows: Projection
    planes: Mapping[str, Plane]

    @property
    def edge(self) -> Floats:
        """The frame, as a closed path that runs anticlockwise."""
        (left, right), (low, high) = self.rows.x_range, self.rows.y_range
        return np.array([[left, low], [right, low], [right, high], [left, high], [left, low]])

    def line(self, plane: Plane, level: float = 0.0) -> Floats:
        """The ends of w·x + b = level in the frame, lower first. Empty if it misses the frame."""
        _, crossings = _crossings(self.edge, plane.decision_function(self.edge) - level)
        return crossings[np.lexsort(crossings.T)]

    def outside(self, area: Floats) -> Floats:
        """A closed path round all of the frame that is outside a `Grid.area` path."""
        return np.concatenate([self.edge, area[::-1], area[-1:], self.edge[:1]])


def unplaced_rows(h1: Plane, holdout: Holdout, ids: Indices) -> Projection:
    """The training rows, with the axes of `against_h1`. That gives them their points."""
    names = "Distance from h1", "Position along h1"
    sides = side_names(negative_class(holdout), holdout.positive)
    if not h1.w.any():
        names, sides = ("The rows' widest direction", "At right angles to it"), ("", "")
    rows = holdout.train_rows
    points, labels = np.zeros((len(rows), 2)), holdout.train_labels
    return Projection(points, labels, rows, ids[rows], names, *_FRAME, sides=(sides, ("", "")))


def against_h1(planes: Hyperplanes, names: Sequence[str], rows: Projection) -> list[Section]:
    """For each named plane, the balanced `rows` on the two directions that it and h1 depend on.

    Across is h1's normal, and up is the part of the other normal at right angles to that. All axes
    have one scale, so the angles are true. It is the largest at which every row is in the frame.
    """
    h1, origin = planes.h1, planes.centre
    if h1.w.any():
        across = h1.w / np.linalg.norm(h1.w)
        origin = origin - h1.w * h1.decision_function(origin) / (h1.w @ h1.w)
    else:
        across = _widest_direction(planes.balanced - origin)
    values = planes.balanced - origin
    reach = np.abs(values @ across).max() or 1.0

    def up(w: Floats) -> Floats:
        tilt = w - (w @ across) * across
        if np.linalg.norm(tilt) > _PARALLEL * np.linalg.norm(w):
            return tilt / np.linalg.norm(tilt)
        # Neither plane depends on this axis, so it can spread the rows at any scale that fits.
        widest = _widest_direction(values - np.outer(values @ across, across))
        return widest * reach / max(np.abs(values @ widest).max(), reach)

    ups = {name: up(planes[name].w) for name in names}
    scale = max(reach, *(np.ptp(values @ each) / _TALLEST for each in ups.values()))

    def section(name: str) -> Section:
        basis = np.column_stack([across, ups[name]])
        points = values @ basis / scale
        middle = np.array([0, (points[:, 1].min() + points[:, 1].max()) / 2])
        drawn = {}
        for each in ("h1", name):
            w, b = scale * planes[each].w @ basis, planes[each].decision_function(origin)
            drawn[each] = replace(planes[each], w=w, b=float(b + w @ middle))
        return Section(replace(rows, points=points - middle), drawn)

    return [section(name) for name in names]


def predicted_area(plane: Plane, area: Floats, positive: bool) -> Floats:
    """The part of a closed path's area where a plane predicts the positive class, or the other."""
    path = np.concatenate([area, area[:1]])
    scores = plane.decision_function(path)
    after, crossings = _crossings(path, scores)
    kept = np.insert((scores > 0) == positive, after + 1, True)
    return np.insert(path, after + 1, crossings, axis=0)[kept]


def _widest_direction(centred: Floats) -> Floats:
    """The first principal axis, with a sign that holds still. Zero if the rows have no spread."""
    _, spreads, directions = np.linalg.svd(centred, full_matrices=False)
    widest = directions[0] * (spreads[0] > _PARALLEL)
    return widest * np.sign(widest[np.abs(widest).argmax()])


def _crossings(path: Floats, heights: Floats) -> tuple[Indices, Floats]:
    """The steps of a path on which the height changes sign, and where on them it is zero."""
    steps = np.flatnonzero((heights[:-1] > 0) != (heights[1:] > 0))
    along = heights[steps] / (heights[steps] - heights[steps + 1])
    return steps, path[steps] + along[:, None] * (path[steps + 1] - path[steps])
