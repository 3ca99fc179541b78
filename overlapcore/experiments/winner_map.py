"""Which method wins where: scores on generated data, over a grid of overlap and imbalance.

Each cell trains every method on several draws of the data, and scores it on fresh rows. The draws
are independent, and all methods share them, so differences take an ordinary paired t-test.
"""

import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from threading import Event

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from overlapcore.arrays import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate, joint_density
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.fitting import describe_error, label_codes
from overlapcore.experiments.metrics import METRICS, Outcome, has_scores, positive_score
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.statistics import ALPHA, Estimate, corrected_mean
from overlapcore.models.kernel import thread_pools
from overlapcore.models.sharing import sharing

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
    *("regions", "plain_folds", "budget", "calibrate"),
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
        return _paired(self.scores[metric][:, position], self.scores[metric][:, over])

    def shortfall(self, metric: str, position: int) -> Estimate:
        """How far a method is below the Bayes rule."""
        return _paired(self.bayes[metric], self.scores[metric][:, position])

    def ranking(self, metric: str) -> list[tuple[int, float]]:
        """The position and mean of each method that has a score, best first."""
        means = enumerate(self.scores[metric].mean(axis=0).tolist())
        return sorted((each for each in means if not np.isnan(each[1])), key=lambda each: -each[1])

    def leaders(self, metric: str) -> list[int]:
        """The best method, then all that it does not clearly beat. One alone is a clear winner."""
        order = [position for position, _ in self.ranking(metric)]
        return [each for each in order if not is_clear(self.gain(metric, order[0], each))]


def is_clear(gap: Estimate) -> bool:
    return abs(gap.mean) >= LEAST_GAP and gap.p_value < ALPHA


def _paired(ours: Floats, theirs: Floats) -> Estimate:
    return corrected_mean(ours - theirs, test_to_train=0)  # Draws share no rows.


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


def mapped_metrics() -> list[str]:
    """Each method keeps its own decision rule, and is not calibrated. Higher is better."""
    return [key for key, each in METRICS.items() if not (each.calibrated or each.lower_is_better)]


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
    keys = [key for key in mapped_metrics() if cell.ranks or not METRICS[key].ranks]
    scores, errors, bayes = np.full((len(keys), DRAWS, len(contenders)), np.nan), {}, []
    with (
        thread_pools().limit(limits=1),
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        for draw in range(DRAWS):
            drawn = cell.rows(draw)
            train, fresh = _as_methods_see(*drawn, cell.spec.against_rest)
            truth = label_codes(fresh.labels, train)
            with sharing(train.X, train.labels, fresh.X):
                for position, contender in enumerate(contenders):
                    try:
                        predicted, score = _answers(cell, draw, contender, train, fresh)
                    except Exception as error:
                        errors[position] = describe_error(error)
                    else:
                        scores[:, draw, position] = _values(keys, train, truth, predicted, score)
            rules = _bayes_rules(drawn[1], train)
            bayes.append([_values(keys, train, truth, *answers) for answers in rules])
    best = _best_on_other_draws(np.array(bayes))
    return Cell(dict(zip(keys, scores, strict=True)), dict(zip(keys, best, strict=True)), errors)


def _as_methods_see(train: Dataset, fresh: Dataset, positive: str | None) -> list[Dataset]:
    scaler = StandardScaler().fit(np.asarray(train.X))
    sides = (each.one_against_rest(positive) if positive else each for each in (train, fresh))
    return [replace(each, X=scaler.transform(np.asarray(each.X))) for each in sides]


def _answers(
    cell: CellSpec, draw: int, contender: Contender, train: Dataset, fresh: Dataset
) -> tuple[NDArray[np.integer], Floats | None]:
    spec = cell.spec
    factory = EstimatorFactory(
        spec, train, len(train.y), spec.seed + draw, METRICS[spec.tune_metric]
    )
    model = contender.build(factory).fit(train.X, train.labels)
    scored = cell.ranks and has_scores(model)
    score = positive_score(model, fresh.X, train.positive) if scored else None
    return label_codes(model.predict(fresh.X), train), score


def _values(
    keys: list[str],
    data: Dataset,
    truth: NDArray[np.integer],
    predicted: NDArray[np.integer],
    score: Floats | None,
) -> list[float]:
    outcome = Outcome(truth, predicted, len(data.classes), data.classes.index(data.positive), score)
    return [METRICS[key].value(outcome) for key in keys]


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
