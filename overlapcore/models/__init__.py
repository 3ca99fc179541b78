"""Estimators: arrays in, arrays out."""

from overlapcore.models.calibrated import CalibratedThresholdClassifier
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.reference import ReferenceClassifier
from overlapcore.models.rules import C45Classifier, RipperClassifier
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.models.schemes import (
    DiscardingClassifier,
    HierarchicalClassifier,
    MergingClassifier,
    SeparatingClassifier,
    SeparatingClassifierCV,
)
from overlapcore.models.smoteboost import SMOTEBoostClassifier
from overlapcore.models.svdd import SVDD

__all__ = [
    "SVDD",
    "C45Classifier",
    "CalibratedThresholdClassifier",
    "DiscardingClassifier",
    "HierarchicalClassifier",
    "MergingClassifier",
    "OverlapDetector",
    "ReferenceClassifier",
    "RipperClassifier",
    "SCESVMClassifier",
    "SMOTEBoostClassifier",
    "SeparatingClassifier",
    "SeparatingClassifierCV",
]
