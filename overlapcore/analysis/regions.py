"""The areas in which any classifier gives each of its answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter

from overlapcore.analysis.flat import Flat
from overlapcore.analysis.surface import Floats

_COARSE_CELLS = 64
_REFINEMENTS = 2
# With dozens of classes nearly every point is near a border, and refining would take seconds.
_MOST_POINTS_IN_A_REFINEMENT = 6000
_SMOOTHING_CELLS = 1.0


@dataclass(frozen=True, eq=False)
class Regions:
    """A path to fill for each answer, and the curves between them."""

    areas: Mapping[str, Floats]
    borders: Floats


def trace_regions(answer: Callable[[Floats], NDArray], flat: Flat) -> Regions:
    """Ask on a coarse grid, then ever more finely, but only where neighbours disagree."""
    grid = flat.grid(_COARSE_CELLS + 1)
    names, codes = np.unique(answer(grid.points), return_inverse=True)
    codes = codes.reshape(len(grid.ys), len(grid.xs))
    code_of = {name: code for code, name in enumerate(names.tolist())}
    for _ in range(_REFINEMENTS):
        finer = codes.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
        unsure = maximum_filter(finer, 3) != minimum_filter(finer, 3)
        unsure[::2, ::2] = False
        if not 0 < unsure.sum() <= _MOST_POINTS_IN_A_REFINEMENT:
            break
        grid, codes = flat.grid(len(finer)), finer
        answers = answer(grid.points[unsure.ravel()]).tolist()
        codes[unsure] = [code_of.setdefault(name, len(code_of)) for name in answers]

    # The blur turns the grid's staircase into a line.
    leads = [
        gaussian_filter((codes == code) - 0.5, _SMOOTHING_CELLS, mode="nearest")
        for code in code_of.values()
    ]
    return Regions(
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
