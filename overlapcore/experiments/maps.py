"""A method's cross-validated score over a grid of its two main settings."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import product
from threading import Event

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.experiments.methods import METHODS, OWN_LEARNER, Arm
from overlapcore.experiments.plan import Level
from overlapcore.experiments.ranking import rank
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec


@dataclass(frozen=True)
class Axis:
    """A field of the spec, and the values to try."""

    field: str
    label: str
    values: tuple[float, ...]


_SCHEME_AXES = (
    Axis("width", "width", (0.15, 0.25, 0.35, 0.5, 1.0, 2.0)),
    Axis("nu", "ν (nu)", (0.01, 0.05, 0.1, 0.2, 0.4)),
)
_COMMITTEE_AXES = (
    Axis("gamma", "γ (gamma)", (0.001, 0.01, 0.03, 0.1, 0.3, 1.0)),
    Axis("C", "C", (0.1, 1.0, 10.0, 100.0)),
)
MAP_AXES = {
    **dict.fromkeys(("separating", "discarding", "merging", "hierarchical"), _SCHEME_AXES),
    "sce-svm": _COMMITTEE_AXES,
}
"""The methods that have a map, with its x and y."""


@dataclass(frozen=True, eq=False)
class ScoreMap:
    """The cells finished so far, all on the same folds.

    The best cell is optimistic: it is chosen on the folds that score it.
    """

    spec: ExperimentSpec
    cells: tuple[Results, ...] = ()

    @property
    def arm(self) -> Arm:
        return self.spec.arms[0]

    @property
    def axes(self) -> tuple[Axis, Axis]:
        return MAP_AXES[self.arm.method]

    @property
    def cell_specs(self) -> list[ExperimentSpec]:
        x, y = self.axes
        pairs = product(y.values, x.values)
        return [self.spec.replace(**{x.field: across, y.field: up}) for up, across in pairs]

    @property
    def progress(self) -> float:
        x, y = self.axes
        return len(self.cells) / (len(x.values) * len(y.values))

    def table(self, metric: str) -> pd.DataFrame:
        """Mean scores, with y down and x across; missing where unfinished or failed."""
        x, y = self.axes
        table = pd.DataFrame(index=y.values, columns=x.values, dtype=float)
        for cell in self.cells:
            (standing,) = rank(cell, metric, cell.levels[0])
            table.loc[getattr(cell.spec, y.field), getattr(cell.spec, x.field)] = standing.mean
        return table


def map_spec(spec: ExperimentSpec, arm: Arm, level: Level) -> ExperimentSpec:
    """One method at one level of a comparison, on that comparison's folds."""
    return spec.replace(
        methods=[arm.method],
        learners=[arm.learner] if METHODS[arm.method].takes_learner else [],
        ratios=[level.ratio] if level.thinned else [],
        kept=[] if level.kept is None else [level.kept],
        tune_svm=spec.tune_svm and arm.learner != OWN_LEARNER,
        regions=False,
    )


def run_map(
    spec: ExperimentSpec,
    dataset: Dataset,
    executor: Executor | None = None,
    *,
    on_progress: Callable[[ScoreMap], object] | None = None,
    cancel: Event | None = None,
) -> ScoreMap:
    """Fill in the map of a spec from `map_spec`. The arguments are those of `run_experiment`."""
    found = ScoreMap(spec)
    for cell_spec in found.cell_specs:
        cell = run_experiment(cell_spec, dataset, executor, cancel=cancel)
        if not cell.complete:
            break
        found = replace(found, cells=(*found.cells, cell))
        if on_progress is not None:
            on_progress(found)
    return found
