"""The engine: cross-validated comparisons of methods, and their statistics."""

from importlib import import_module
from typing import Any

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


def __getattr__(name: str) -> Any:
    """The manual has these names here, though studies are built on this package."""
    if name in ("Study", "compare_many", "run_study"):
        return getattr(import_module("overlapcore.studies"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
