"""The best that any classifier can do on generated data."""

from dataclasses import dataclass

import numpy as np

from overlapcore.analysis.surface import Floats, Grid, lead
from overlapcore.data.generators import joint_density
from overlapcore.data.source import Source

_AXIS = np.linspace(-8.4, 8.4, 281)
_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Bayes:
    boundary: Floats
    error: float


def bayes_rule(source: Source) -> Bayes:
    """The Bayes boundary and error of a generated source, from its density on a fine grid."""
    grid = Grid(_AXIS, _AXIS)
    joint = joint_density(source.name, source.generator, grid.points)
    total = joint.sum(axis=1, keepdims=True)
    posterior = np.divide(joint, total, out=np.zeros_like(joint), where=total > 0)
    # Where classes tie, any answer is as good; the first class keeps that ground.
    outlines = [grid.outline(lead(posterior, code) - _TIE) for code in range(1, joint.shape[1])]
    return Bayes(np.vstack(outlines), float(1 - joint.max(axis=1).sum() / total.sum()))
