"""Which method wins where: scores on generated data, over a grid of overlap and imbalance.

Each cell trains every method on several draws of the data, and scores it on fresh rows. The draws
are independent, and all methods share them, so differences take an ordinary paired t-test.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from threading import Event

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context

from overlapcore.arrays import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate, joint_density
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.fitting import Split, fit_and_score
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.statistics import ALPHA, Estimate, corrected_mean

OVERLAPS = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)
RATIOS = (1, 2, 3, 5, 10, 20, 50)
Place = tuple[float, float]
"""A cell's overlap and ratio."""
PLACES: tuple[Place, ...] = tuple(product(OVERLAPS, RATIOS))
DRAWS = 5
LEAST_GAP = 0.01
"""A smaller difference is a tie, however steady it is."""
FRESH_ROWS, FRESH_MINORITY = 1000, 50
"""A draw's test rows: at least this many in all, and of the minority."""

_FRESH_SEEDS = 2**31  # Above every seed that a spec can have.
_POSITIVE_WEIGHTS = 2.0 ** np.array([-8, -4, *np.arange(-2, 7, 0.5), 10, 40])
_POLL_SECONDS = 0.1
_NOT_FOR_MAPS = (
    *("ratios", "kept", "thin_training_only", "folds", "repeats", "sample"),
    *("regions", "plain_folds", "keep_giveaways", "budget", "calibrate"),
)


@dataclass(frozen=True)
class CellSpec:
    """All that a cell depends on. The metrics that read the rows' scores need `ranks`."""

    spec: ExperimentSpec
    overlap: float
    ratio: float
    ranks: bool = False

    def rows(self, draw: int) -> tuple[Dataset, Dataset]:
        """One draw's training rows, and fresh rows from the same distribution."""
        name = self.spec.source.name
        made = replace(self.spec.source.generator, overlap=self.overlap, ratio=self.ratio)
        train = generate(name, replace(made, seed=made.seed + draw))
        parts = 1 + (len(train.classes) - 1) * self.ratio
        rows = max(FRESH_ROWS, round(FRESH_MINORITY * parts))
        return train, generate(name, replace(made, rows=rows, seed=_FRESH_SEEDS + made.seed + draw))


@dataclass(frozen=True, eq=False)
class Cell:
    """`scores` is draws × contenders and `bayes` is draws, for each metric. NaN is a failure."""

    scores: Mapping[str, Floats]
    bayes: Mapping[str, Floats]
    errors: Mapping[int, str]

    def gain(self, metric: str, position: int, over: int) -> Estimate:
        """Positive is better, even for a cost."""
        return _paired(metric, self.scores[metric][:, position], self.scores[metric][:, over])

    def shortfall(self, metric: str, position: int) -> Estimate:
        """How far a method falls short of the Bayes rule."""
        return _paired(metric, self.bayes[metric], self.scores[metric][:, position])

    def ranking(self, metric: str) -> list[tuple[int, float]]:
        """The position and mean of each method that has a score, best first."""
        means = enumerate(self.scores[metric].mean(axis=0).tolist())
        scored = (each for each in means if not np.isnan(each[1]))
        return sorted(scored, key=lambda each: -METRICS[metric].sign * each[1])

    def leaders(self, metric: str) -> list[int]:
        """The best method, then all that it does not clearly beat. One alone is a clear winner."""
        order = [position for position, _ in self.ranking(metric)]
        return [each for each in order if not is_clear(self.gain(metric, order[0], each))]


def is_clear(gap: Estimate) -> bool:
    return abs(gap.mean) >= LEAST_GAP and gap.p_value < ALPHA


def _paired(metric: str, ours: Floats, theirs: Floats) -> Estimate:
    gains = METRICS[metric].sign * (ours - theirs)
    return corrected_mean(gains, test_to_train=0)  # Draws share no rows.


@dataclass(frozen=True, eq=False)
class WinnerMap:
    """The cells finished so far, by overlap and ratio."""

    spec: ExperimentSpec
    cells: Mapping[Place, Cell] = field(default_factory=dict)

    @cached_property
    def contenders(self) -> tuple[Contender, ...]:
        return self.spec.contenders

    @property
    def progress(self) -> float:
        return len(self.cells) / len(PLACES)


def mapped_metrics(spec: ExperimentSpec) -> list[str]:
    """Without a cost, each method keeps its own decision rule, and is not calibrated."""
    keys = [key for key, each in METRICS.items() if not each.calibrated]
    return keys if spec.cost is None else [*keys, "cost"]


def map_spec(spec: ExperimentSpec) -> ExperimentSpec:
    """The spec without what a map varies or ignores, so that equal maps have equal specs."""
    if spec.source.kind != "generated":
        raise InputError("Only generated data can be drawn again at any overlap and imbalance.")
    made = replace(spec.source.generator, overlap=OVERLAPS[0], ratio=RATIOS[0])
    defaults = {name: ExperimentSpec.model_fields[name].default for name in _NOT_FOR_MAPS}
    return spec.replace(source=replace(spec.source, generator=made), **defaults)


def run_winner_map(
    spec: ExperimentSpec,
    executor: Executor,
    *,
    ranks: bool = False,
    known: dict[Place, Cell] | None = None,
    on_progress: Callable[[WinnerMap], object] | None = None,
    cancel: Event | None = None,
) -> WinnerMap:
    """Fill in the map. Its cells in `known` are not computed again, and new ones are added."""
    spec, cells = map_spec(spec), {} if known is None else known
    waiting = {
        executor.submit(score_cell, CellSpec(spec, *place, ranks)): place
        for place in PLACES
        if place not in cells
    }
    while waiting and not (cancel and cancel.is_set()):
        if on_progress is not None:
            on_progress(WinnerMap(spec, dict(cells)))
        for future in wait(waiting, _POLL_SECONDS, FIRST_COMPLETED).done:
            cells[waiting.pop(future)] = future.result()
    for future in waiting:
        future.cancel()
    return WinnerMap(spec, dict(cells))


def score_cell(cell: CellSpec) -> Cell:
    """Train and score every method on each draw. A method that fails does not stop the rest."""
    contenders = cell.spec.contenders
    keys = [key for key in mapped_metrics(cell.spec) if cell.ranks or not METRICS[key].ranks]
    metrics, spec = {key: METRICS[key] for key in keys}, cell.spec
    scores, errors, bayes = np.full((len(keys), DRAWS, len(contenders)), np.nan), {}, []
    for draw in range(DRAWS):
        drawn = cell.rows(draw)
        task, fresh = (
            each.one_against_rest(spec.against_rest) if spec.against_rest else each
            for each in drawn
        )
        split = Split(task, np.arange(len(task.y)), fresh.X, fresh.labels, spec.seed + draw)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            fits = [
                fit_and_score(each, split, spec, metrics, calibrate=spec.cost is not None)
                for each in contenders
            ]
        for position, fit in enumerate(fits):
            scores[:, draw, position] = [fit.values.get(key, np.nan) for key in keys]
            if fit.error:
                errors[position] = fit.error
        classes = len(task.classes), task.classes.index(task.positive)
        rules = _bayes_rules(drawn[1], task)
        outcomes = [
            Outcome(split.truth, predicted, *classes, score, cost=spec.cost)
            for predicted, score in rules
        ]
        bayes.append([[metric.value(each) for metric in metrics.values()] for each in outcomes])
    signs = np.array([metric.sign for metric in metrics.values()])
    best = signs[:, None] * _best_on_other_draws(signs * np.array(bayes))
    return Cell(dict(zip(keys, scores, strict=True)), dict(zip(keys, best, strict=True)), errors)


def _bayes_rules(fresh: Dataset, task: Dataset) -> list[tuple[NDArray[np.intp], Floats]]:
    """The likeliest class by the true densities, at each weight of the positive class.

    Weight 1 makes the fewest errors. Other scores, such as F1, are best at another weight.
    """
    joint = joint_density(fresh.source.name, fresh.source.generator, np.asarray(fresh.X))
    by_class = dict(zip(fresh.classes, joint.T, strict=True))
    rest = sum(each for name, each in by_class.items() if name != task.positive)
    joint = np.array([by_class.get(name, rest) for name in task.classes])
    is_positive = np.array([[name == task.positive] for name in task.classes])
    posterior = by_class[task.positive] / joint.sum(axis=0)
    return [
        ((joint * np.where(is_positive, weight, 1)).argmax(axis=0), posterior)
        for weight in _POSITIVE_WEIGHTS
    ]


def _best_on_other_draws(values: Floats) -> Floats:
    """From draws × weights × metrics to metrics × draws. No draw chooses its own weight."""
    chosen = (values.sum(axis=0) - values).argmax(axis=1, keepdims=True)
    return np.take_along_axis(values, chosen, axis=1)[:, 0].T
