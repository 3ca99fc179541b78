"""The engine: cross-validated comparisons of methods, and their statistics."""

from overlapcore.experiments.comparison import compare
from overlapcore.experiments.learners import LEARNERS, Learner
from overlapcore.experiments.methods import METHODS, Method
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.ranking import rank, ranking_table, verdict
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec

__all__ = [
    "LEARNERS",
    "METHODS",
    "METRICS",
    "ExperimentSpec",
    "Learner",
    "Method",
    "Metric",
    "Results",
    "compare",
    "rank",
    "ranking_table",
    "run_experiment",
    "verdict",
]
