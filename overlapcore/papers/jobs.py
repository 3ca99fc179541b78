"""The kinds of work in a rerun. Each turns one data set into rows of scores, in one worker."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate
from overlapcore.data.preprocess import array_preprocessor, encode
from overlapcore.diagnosis.coverage import coverage_folds
from overlapcore.errors import InputError
from overlapcore.experiments.plan import make_plan
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_experiment, run_plan
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.hyperplanes.planes import fit_hyperplanes
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH
from overlapcore.papers.published import printed_share

_BISECTION_STEPS = 12
_HIGHEST_NU, _LOWEST_NU, _WIDEST = 0.99, 0.01, 3.0


class ScoreRow(NamedTuple):
    """One row of a run's scores."""

    method: str
    metric: str
    value: float
    learner: str = ""
    kept: float = 1.0
    repeat: int = 0
    fold: int = 0


class Work(Protocol):
    """What a job computes. Its ``repr`` must hold every setting, as it keys the saved results."""

    def scores(self, dataset: Dataset) -> Iterator[ScoreRow]: ...


@dataclass(frozen=True)
class OverlapShares:
    """The overlap share and held-out coverage, at the defaults and at the printed share."""

    seed: int
    plain_folds: bool = True

    def scores(self, dataset: Dataset) -> Iterator[ScoreRow]:
        keys = None if self.plain_folds else dataset.grouped.split_keys
        folds = coverage_folds(
            dataset.X, dataset.labels, array_preprocessor(), split_keys=keys, seed=self.seed
        )
        settings = {
            "defaults": overlap_at(dataset),
            "matched": match_share(dataset, printed_share(dataset.name)),
        }
        for name, overlap in settings.items():
            coverage = folds.coverage(OverlapDetector(overlap.nu, overlap.width))
            yield ScoreRow(name, "overlap_share", overlap.share)
            yield ScoreRow(name, "coverage", coverage.overall)
            yield ScoreRow(name, "nu", overlap.nu)
            yield ScoreRow(name, "width", overlap.width)


@dataclass(frozen=True)
class Comparison:
    """A cross-validation. If `matched`, at the setting that gives the printed overlap share."""

    spec: ExperimentSpec
    metrics: tuple[str, ...]
    matched: bool = False

    def scores(self, dataset: Dataset) -> Iterator[ScoreRow]:
        spec = self.spec.replace(add_baselines=False)
        if self.matched:
            overlap = match_share(dataset, printed_share(dataset.name))
            spec = spec.replace(nu=overlap.nu, width=overlap.width)
        return _rows(run_experiment(spec, dataset), self.metrics)


@dataclass(frozen=True)
class Reseeded:
    """One method on the spec's own folds, with only the model's seed changed."""

    spec: ExperimentSpec
    metrics: tuple[str, ...]
    repeat: int

    def scores(self, dataset: Dataset) -> Iterator[ScoreRow]:
        plan = make_plan(self.spec, self.spec.contenders[:1], dataset)
        splits = [(fold.train, fold.test) for fold in plan.folds()]
        reseeded = self.spec.replace(seed=self.spec.seed + self.repeat, sample=None)
        results = run_plan(make_plan(reseeded, plan.contenders, plan.dataset, splits))
        return (
            row._replace(learner="", repeat=self.repeat) for row in _rows(results, self.metrics)
        )


def _rows(results: Results, metrics: tuple[str, ...]) -> Iterator[ScoreRow]:
    if len(failed := results.fits.dropna(subset="error")):
        raise InputError(f"{failed['method'].iloc[0]} failed. ", failed["error"].iloc[0])
    scores = results.scores if results.spec.kept else results.scores.assign(kept=1.0)
    wanted = scores.loc[scores["metric"].isin(metrics), list(ScoreRow._fields)]
    return map(ScoreRow._make, wanted.itertuples(index=False))


@dataclass(frozen=True)
class PlaneOffsets:
    """How far h2, h3 and h4 lie from h1, on fresh draws of a generated set. NaN if degenerate."""

    keep: float
    draws: int
    nu: float = DEFAULT_NU
    width: float = DEFAULT_WIDTH

    def scores(self, dataset: Dataset) -> Iterator[ScoreRow]:
        settings, detector = dataset.source.generator, OverlapDetector(self.nu, self.width)
        for repeat in range(self.draws):
            seed = settings.seed + repeat
            drawn = generate(dataset.name, replace(settings, seed=seed))
            X, y = encode(drawn).values, drawn.labels
            planes = fit_hyperplanes(
                X, y, positive=drawn.positive, keep=self.keep, detector=detector, random_state=seed
            )
            for name in ("h2", "h3", "h4"):
                measures = {
                    "offset": abs(planes.offset(name)),
                    "angle": planes.angle(name),
                    "distance": planes.distance(name),
                }
                for metric, value in measures.items():
                    yield ScoreRow(name, metric, value, "svm", self.keep, repeat)


@dataclass(frozen=True)
class OverlapSetting:
    """A setting, and the share of all the rows that it puts in the overlap region."""

    nu: float
    width: float
    share: float


def overlap_at(
    dataset: Dataset, nu: float = DEFAULT_NU, width: float = DEFAULT_WIDTH
) -> OverlapSetting:
    X = encode(dataset).values
    detector = OverlapDetector(nu, width).fit(X, dataset.labels)
    return OverlapSetting(nu, width, float(detector.in_overlap(X).mean()))


def match_share(dataset: Dataset, share: float) -> OverlapSetting:
    """Find the ν and width whose overlap share is nearest `share`.

    It bisects along one path of settings, which passes through the defaults.
    """
    low, high = -1.0, 1.0
    tried = []
    for _ in range(_BISECTION_STEPS):
        step = (low + high) / 2
        tried.append(overlap_at(dataset, *_along_path(step)))
        low, high = (step, high) if tried[-1].share < share else (low, step)
    return min(tried, key=lambda overlap: abs(overlap.share - share))


def _along_path(step: float) -> tuple[float, float]:
    """Below 0, a higher ν shrinks the boundaries. Above, a lower ν and wider kernel grow them."""
    if step <= 0:
        return round(DEFAULT_NU - step * (_HIGHEST_NU - DEFAULT_NU), 3), DEFAULT_WIDTH
    nu = DEFAULT_NU * (_LOWEST_NU / DEFAULT_NU) ** step
    return round(nu, 3), round(DEFAULT_WIDTH * (_WIDEST / DEFAULT_WIDTH) ** step, 3)
