"""The engine: cross-validated comparisons of methods, and their statistics."""

from overlapcore.experiments.comparison import compare
from overlapcore.experiments.learners import LEARNERS, Learner
from overlapcore.experiments.methods import METHODS, Method
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.ranking import rank, ranking_table, verdict
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec, StudySpec
from overlapcore.experiments.study import Study
from overlapcore.experiments.study_runner import compare_many, run_study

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
    "compare",
    "compare_many",
    "rank",
    "ranking_table",
    "run_experiment",
    "run_study",
    "verdict",
]
