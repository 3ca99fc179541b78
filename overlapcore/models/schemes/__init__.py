"""Classifiers that treat the overlap apart from the other rows."""

from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.fallback import Fallback
from overlapcore.models.schemes.four import (
    DiscardingClassifier,
    HierarchicalClassifier,
    MergingClassifier,
    SeparatingClassifier,
)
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
