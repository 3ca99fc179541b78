"""The Bayes rule of generated data: the fewest errors that any classifier can average."""

from dataclasses import dataclass

import numpy as np

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.generators import AXIS, joint_density_on_grid
from overlapcore.data.source import Source
from overlapcore.plotting.outlines import Grid, lead

_DIGITS = 9
_TIE = 1e-10


@dataclass(frozen=True, eq=False)
class BayesRule:
    boundary: Floats
    error: float
    missed: tuple[float, ...]
    """The share of each class that it gets wrong."""


@cached
def bayes_rule(source: Source) -> BayesRule:
    """From the source's density on a fine grid."""
    grid = Grid(AXIS, AXIS)
    joint = joint_density_on_grid(source.name, source.generator, grid.xs, grid.ys)
    total = joint.sum(axis=0)
    posterior = np.divide(joint, total, out=np.zeros_like(joint), where=total > 0)
    leads = [lead(posterior, code).round(_DIGITS) for code in range(len(joint))]
    # Where classes tie, any answer is as good: each gets an equal share, and the first the outline.
    won = np.array([_share_above_zero(each) for each in leads])
    sizes = joint.sum(axis=(1, 2))
    missed = sizes - (joint * won / np.maximum(won.sum(axis=0), _TIE)).sum(axis=(1, 2))
    # A border is drawn once, by the later of its two classes. Twice, its dashes would merge.
    later_wins = [np.any(np.greater(leads[code + 1 :], 0), axis=0) for code in range(len(leads))]
    borders = map(np.ma.masked_array, leads[1:], later_wins[1:])
    boundary = np.vstack([grid.outline(each - _TIE) for each in borders])
    return BayesRule(boundary, float(missed.sum() / sizes.sum()), tuple((missed / sizes).tolist()))


def _share_above_zero(surface: Floats) -> Floats:
    """Of each grid cell. Whole cells would put a class's misses out by up to a percentage point."""
    slope = np.hypot(*np.gradient(surface))
    return np.clip(0.5 + surface / (slope + _TIE), 0, 1)
