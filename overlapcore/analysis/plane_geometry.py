"""What a plane in two features looks like: its line, its margins, or the ground it answers for."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from overlapcore.analysis.flat import Flat
from overlapcore.analysis.plane import Plane
from overlapcore.analysis.surface import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, joint_density

_TIE = 1e-9


def frame(flat: Flat) -> Floats:
    """The picture's edge, as a closed path that runs anticlockwise."""
    (left, right), (bottom, top) = flat.x_range, flat.y_range
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])


def segment(plane: Plane, flat: Flat, level: float = 0.0) -> Floats:
    """The ends of w·x + b = level in the picture, lower first. Empty if it misses the picture."""
    edge = frame(flat)
    _, crossings = _crossings(edge, plane.decision_function(edge) - level)
    return crossings[np.lexsort(crossings.T)]


def outside(area: Floats, flat: Flat) -> Floats:
    """A closed path round all of the picture that a `Grid.area` path leaves."""
    edge = frame(flat)
    return np.concatenate([edge, area[::-1], area[-1:], edge[:1]])


def answered(plane: Plane, area: Floats) -> Floats:
    """The part of a closed path's area where a degenerate plane gives its one answer."""
    path = np.concatenate([area, area[:1]])
    heights = plane.decision_function(path) * (1 if plane.answers_positive else -1)
    after, crossings = _crossings(path, heights)
    kept = np.insert(heights >= 0, after + 1, True)
    return np.insert(path, after + 1, crossings, axis=0)[kept]


def bayes_boundaries(dataset: Dataset, flat: Flat, ratios: Sequence[float]) -> list[Floats]:
    """For generated data, the rule with fewest errors at each ratio of negatives to positives."""
    grid, source = flat.grid(240), dataset.source
    joint = joint_density(source.name, source.generator, grid.points)
    share = dataset.counts[dataset.positive] / len(dataset.y)
    code = CLASS_NAMES.index(dataset.positive)
    positive = joint[:, code] / share
    negative = np.delete(joint, code, axis=1).sum(axis=1) / (1 - share)
    total = positive + negative
    chance = np.divide(positive, total, out=np.zeros_like(total), where=total > 0)
    # The logarithm of the odds is near enough linear to place the line well between grid points.
    log_odds = logit(np.clip(chance, _TIE, 1 - _TIE))
    lines = {ratio: grid.outline(log_odds - np.log(ratio) - _TIE) for ratio in set(ratios)}
    return [lines[ratio] for ratio in ratios]


def _crossings(path: Floats, heights: Floats) -> tuple[np.ndarray, Floats]:
    """The steps of a path on which the height changes sign, and where on them it is zero."""
    steps = np.flatnonzero((heights[:-1] >= 0) != (heights[1:] >= 0))
    along = heights[steps] / (heights[steps] - heights[steps + 1])
    return steps, path[steps] + along[:, None] * (path[steps + 1] - path[steps])
