"""The search behind the surface: coarse at once, then finer, wider and zoomed in."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.dataset import Dataset
from overlapcore.experiments import grids
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.tuner import start_tuning
from overlapcore.experiments.tuning import Tuning
from overlapcore.models.schemes.search import Grid

CELLS = 63
"""In the usual grid."""
_ZOOMED_VALUES = 7

Ranges = Mapping[str, tuple[float, float]]
"""The lowest and highest value of each parameter."""


@dataclass(frozen=True)
class Surface:
    """A job's result: the cells so far, and the share of its present grid that is done."""

    tuning: Tuning
    progress: float = 0.0


Report = Callable[[Surface], object]


@cached
def judged(tuning: Tuning, metric: str, follows_a_tuning: bool) -> Tuning:
    """Cached, because its resamples take longer than a run of the page."""
    return replace(tuning.with_metric(metric), follows_a_tuning=follows_a_tuning)


def usual_surface(spec: ExperimentSpec, data: Dataset, limits: Ranges, **job: Any) -> Surface:
    """Every third value of the usual grid, and then the rest. It keeps to the sliders' `limits`."""
    tuning = start_tuning(spec, spec.contenders, data)
    whole = _within({name: tuning.usual_grid[grids.parameter_of(name)] for name in limits}, limits)
    coarse = {name: [*values[:-2:3], values[-1]] for name, values in whole.items()}
    for grid in (coarse, whole):
        tuning = _extended(tuning, grid, **job)
    return Surface(tuning, 1)


def refined_surface(tuning: Tuning, limits: Ranges, window: Ranges, **job: Any) -> Surface:
    """Go past any edge that holds the best setting, and then fill the window."""
    for _ in range(grids.MOST_WIDENINGS):
        if wider := wider_grid(tuning, limits):
            tuning = _extended(tuning, wider, **job)
    return Surface(_extended(tuning, zoomed_grid(window), **job) if window else tuning, 1)


def wider_grid(tuning: Tuning, limits: Ranges) -> Grid:
    """Empty if the best setting is at no edge, or the sliders end there too."""
    wider = _within(tuning.wider_grid, limits)
    return {} if wider == tuning.grid else wider


def _extended(
    tuning: Tuning, grid: Grid, *, executor: Executor | None, on_progress: Report, cancel: Event
) -> Tuning:
    def report(done: int, total: int) -> None:
        on_progress(Surface(tuning, done / total))

    return tuning.extend(grid, executor, on_progress=report, cancel=cancel)


def zoomed_grid(window: Ranges) -> Grid:
    return {name: grids.between(*ends, _ZOOMED_VALUES) for name, ends in window.items()}


def _within(grid: Grid, limits: Ranges) -> Grid:
    return {
        name: grids.axis_of(min(max(each, limits[name][0]), limits[name][1]) for each in values)
        for name, values in grid.items()
    }
