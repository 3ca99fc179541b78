"""One comparison on several data sets: mean ranks, tests across the sets, and checkpoints."""

from overlapcore.studies.runner import compare_many, run_study
from overlapcore.studies.study import Study

__all__ = ["Study", "compare_many", "run_study"]
