"""The kinds of work in a rerun. Each turns one data set into rows of scores, in one worker."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from overlapcore.analysis.coverage import cut_folds
from overlapcore.analysis.hyperplanes import fit_hyperplanes
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate
from overlapcore.data.preprocess import Preprocessor, encode
from overlapcore.experiments.fitting import Task, run_task
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.papers.matching import match_share, overlap_at
from overlapcore.experiments.papers.published import printed_share
from overlapcore.experiments.plan import make_plan
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.models.detector import OverlapDetector


class Score(NamedTuple):
    """One measured value, and what it is of."""

    method: str
    metric: str
    value: float
    learner: str = ""
    kept: float = 1.0
    repeat: int = 0
    fold: int = 0


class Work(Protocol):
    """Its ``repr`` must hold every setting, since saved results are filed under it."""

    def scores(self, dataset: Dataset) -> Iterator[Score]: ...


@dataclass(frozen=True)
class OverlapShares:
    """The overlap share and held-out coverage, at the defaults and at the matching setting."""

    seed: int

    def scores(self, dataset: Dataset) -> Iterator[Score]:
        folds = cut_folds(dataset.X, dataset.labels, Preprocessor(), seed=self.seed)
        settings = {
            "defaults": overlap_at(dataset),
            "matched": match_share(dataset, printed_share(dataset.name)),
        }
        for name, overlap in settings.items():
            coverage = folds.coverage(OverlapDetector(overlap.nu, overlap.width))
            yield Score(name, "overlap_share", overlap.share)
            yield Score(name, "coverage", coverage.overall)
            yield Score(name, "nu", overlap.nu)
            yield Score(name, "width", overlap.width)


@dataclass(frozen=True)
class Comparison:
    """A cross-validation. If `matched`, at the setting that gives the printed overlap share."""

    spec: ExperimentSpec
    metrics: tuple[str, ...]
    matched: bool = False

    def scores(self, dataset: Dataset) -> Iterator[Score]:
        spec = self.spec
        if self.matched:
            overlap = match_share(dataset, printed_share(dataset.name))
            spec = spec.replace(nu=overlap.nu, width=overlap.width)
        results = run_experiment(spec, dataset)
        if len(failed := results.fits.dropna(subset="error")):
            raise RuntimeError("{method} failed. {error}".format(**failed.iloc[0]))
        scores = results.scores if spec.kept else results.scores.assign(kept=1.0)
        wanted = scores.loc[scores["metric"].isin(self.metrics), list(Score._fields)]
        return map(Score._make, wanted.itertuples(index=False))


@dataclass(frozen=True)
class Reseeded:
    """One method on the spec's own folds, with only the model's seed moved on."""

    spec: ExperimentSpec
    metrics: tuple[str, ...]
    repeat: int

    def scores(self, dataset: Dataset) -> Iterator[Score]:
        plan = make_plan(self.spec, dataset)
        for planned in plan.folds():
            fold = replace(planned, repeat=self.repeat)
            (answer,) = run_task(plan, Task(fold, self.spec.arms, regions=False)).answers
            if answer.error is not None:
                raise RuntimeError(answer.error)
            for metric, value in zip(METRICS, answer.values, strict=True):
                if metric in self.metrics:
                    yield Score(
                        answer.arm.method, metric, value, repeat=self.repeat, fold=fold.number
                    )


@dataclass(frozen=True)
class PlaneOffsets:
    """How far h2, h3 and h4 lie from h1, on fresh draws of a generated set. NaN if degenerate."""

    keep: float
    draws: int

    def scores(self, dataset: Dataset) -> Iterator[Score]:
        settings = dataset.source.generator
        for repeat in range(self.draws):
            seed = settings.seed + repeat
            drawn = generate(dataset.name, replace(settings, seed=seed))
            X, y = encode(drawn).values, drawn.labels
            planes = fit_hyperplanes(
                X, y, positive=drawn.positive, keep=self.keep, random_state=seed
            )
            for name in ("h2", "h3", "h4"):
                yield Score(name, "offset", abs(planes.offset(name)), "svm", self.keep, repeat)
