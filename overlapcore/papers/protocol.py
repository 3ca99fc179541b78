"""Which work each experiment of the rerun does, and on which data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.papers import published as paper
from overlapcore.papers.experiments import EXPERIMENTS
from overlapcore.papers.jobs import Comparison, OverlapShares, PlaneOffsets, Reseeded, Work

_XIONG_METRICS = ("macro_f1", "f1")
_PLANE_SHARES_KEPT = (0.4, 0.2)


@dataclass(frozen=True)
class Mode:
    """How much of the protocol is run."""

    folds: int
    thinning_repeats: int
    committee_seeds: int
    plane_draws: int
    most_rows: int | None
    tuned_scheme_sets: tuple[str, ...]
    tuned_svm_sets: tuple[str, ...]
    plain_folds: bool = True
    """The papers split rows without regard to duplicates, and by default so does the rerun."""


MODES = {
    "full": Mode(
        10, 10, 5, 100, None, paper.XIONG_SETS, ("pima", "phoneme", "haberman", "balance")
    ),
    "quick": Mode(3, 1, 3, 10, 2_000, ("ionosphere", "sonar", "glass"), ("haberman",)),
}
MODES |= {
    f"{name}-copies-together": replace(mode, plain_folds=False) for name, mode in MODES.items()
}


@dataclass(frozen=True)
class RerunJob:
    """The unit that is saved when it ends, and that a resumed run does not repeat."""

    experiment: str
    source: Source
    work: Work


Workload = Iterator[tuple[Source, Work]]


def scheme_spec(experiment: str, dataset: str, mode: Mode, seed: int) -> ExperimentSpec:
    """The comparison behind one set's cells of Xiong et al., before ν and the width are matched."""
    changes: dict[str, dict[str, Any]] = {
        "schemes": {},
        "schemes-matched": {"one_against_all": dataset in paper.MULTICLASS_SETS},
        "schemes-tuned": {
            "methods": ("plain", "separating-tuned"),
            "learners": paper.BOUNDARY_LEARNERS,
        },
        "imbalance": {
            "methods": ("plain", "separating"),
            "learners": paper.BOUNDARY_LEARNERS,
            "kept": paper.SHARES_KEPT,
            "repeats": mode.thinning_repeats,
        },
    }
    every = {"methods": ("plain", *paper.SCHEMES), "learners": paper.XIONG_LEARNERS}
    return _spec(dataset, mode, seed).replace(**every | changes[experiment])


def committee_spec(dataset: str, mode: Mode, seed: int, *, tuned: bool = False) -> ExperimentSpec:
    """The comparison behind one set's cells of Du and Zhang."""
    return _spec(dataset, mode, seed).replace(
        methods=paper.DU_METHODS,
        learners=(paper.DU_LEARNER,),
        against_rest=paper.AGAINST_REST.get(dataset),
        voting="paper",
        tune_svm=tuned,
    )


def _spec(dataset: str, mode: Mode, seed: int) -> ExperimentSpec:
    source = Source("catalogue", dataset)
    return ExperimentSpec(
        source=source,
        folds=mode.folds,
        seed=seed,
        sample=mode.most_rows,
        regions=False,
        exact=True,  # SMOTE takes letter past the size at which an RBF SVM samples its rows.
        plain_folds=mode.plain_folds,
    )


def overlap_jobs(mode: Mode, seed: int) -> Workload:
    return (
        (Source("catalogue", name), OverlapShares(seed, mode.plain_folds))
        for name in paper.XIONG_SETS
    )


def schemes_jobs(experiment: str, mode: Mode, seed: int) -> Workload:
    for name in mode.tuned_scheme_sets if experiment == "schemes-tuned" else paper.XIONG_SETS:
        spec = scheme_spec(experiment, name, mode, seed)
        yield spec.source, Comparison(spec, _XIONG_METRICS, experiment == "schemes-matched")


def imbalance_jobs(mode: Mode, seed: int) -> Workload:
    for name in paper.THINNED_SETS:
        spec = scheme_spec("imbalance", name, mode, seed)
        for share in spec.kept:
            yield spec.source, Comparison(spec.replace(kept=(share,)), ("macro_f1",))


def planes_jobs(mode: Mode, seed: int, **detector: float) -> Workload:
    source = Source("generated", "gaussians", GeneratorSettings(seed=seed))
    for keep in _PLANE_SHARES_KEPT:
        yield source, PlaneOffsets(keep, mode.plane_draws, **detector)


def rivals_jobs(mode: Mode, seed: int, *, tuned: bool = False) -> Workload:
    for name in mode.tuned_svm_sets if tuned else paper.DU_SETS:
        spec = committee_spec(name, mode, seed, tuned=tuned)
        for method in spec.methods:
            yield spec.source, Comparison(spec.replace(methods=(method,)), paper.DU_METRICS)


def seeds_jobs(mode: Mode, seed: int) -> Workload:
    for name in paper.DU_SETS:
        spec = committee_spec(name, mode, seed).replace(methods=("sce-svm",))
        for repeat in range(mode.committee_seeds):
            yield spec.source, Reseeded(spec, paper.DU_METRICS, repeat)


def plan_jobs(mode: str, seed: int, experiments: Iterable[str] = EXPERIMENTS) -> list[RerunJob]:
    """Every job of these experiments, whether or not its data is at hand."""
    wanted = set(experiments)
    return [
        RerunJob(name, source, work)
        for name, experiment in EXPERIMENTS.items()
        if name in wanted
        for source, work in experiment.workload(MODES[mode], seed)
    ]
