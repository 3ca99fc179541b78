"""The engine: cross-validated comparisons of methods, and their statistics."""

from typing import TYPE_CHECKING, Any

from overlapcore.lazy import public_name

if TYPE_CHECKING:
    from overlapcore.experiments.comparison import compare
    from overlapcore.experiments.learners import LEARNERS, Learner
    from overlapcore.experiments.methods import METHODS, Method
    from overlapcore.experiments.metrics import METRICS, Metric
    from overlapcore.experiments.prediction import fit_model
    from overlapcore.experiments.ranking import rank, ranking_table, verdict
    from overlapcore.experiments.results import Results
    from overlapcore.experiments.runner import run_experiment
    from overlapcore.experiments.spec import ExperimentSpec, StudySpec
    from overlapcore.experiments.tuner import tune
    from overlapcore.experiments.tuning import Tuning

__all__ = [
    "LEARNERS",
    "METHODS",
    "METRICS",
    "ExperimentSpec",
    "Learner",
    "Method",
    "Metric",
    "Results",
    "Study",
    "StudySpec",
    "Tuning",
    "compare",
    "compare_many",
    "fit_model",
    "rank",
    "ranking_table",
    "run_experiment",
    "run_study",
    "tune",
    "verdict",
]

_HOMES = ".learners .methods .metrics .spec .ranking .runner .comparison .tuner .prediction"


def __getattr__(name: str) -> Any:
    """The manual has the studies' names here too, though studies are built on this package."""
    return public_name(__name__, name, __all__, [*_HOMES.split(), "..studies"])


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
