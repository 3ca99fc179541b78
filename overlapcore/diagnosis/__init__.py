"""Whether a table's trouble is overlap, imbalance or both."""

from overlapcore.diagnosis.compute import diagnose
from overlapcore.diagnosis.result import Diagnosis

__all__ = ["Diagnosis", "diagnose"]
