"""The schemes: classifiers that treat the rows in the overlap region differently."""

from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.four import (
    DiscardingClassifier,
    HierarchicalClassifier,
    MergingClassifier,
    SeparatingClassifier,
)
from overlapcore.models.schemes.submodel import Fallback
from overlapcore.models.schemes.tuned import SeparatingClassifierCV

__all__ = [
    "DiscardingClassifier",
    "Fallback",
    "HierarchicalClassifier",
    "MergingClassifier",
    "Scheme",
    "SeparatingClassifier",
    "SeparatingClassifierCV",
]
