"""See and handle class overlap and class imbalance."""

from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.errors import InputError
from overlapcore.hyperplanes.planes import fit_hyperplanes
from overlapcore.io.loading import load_dataset
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.rules.c45 import C45Classifier
from overlapcore.models.rules.ripper import RipperClassifier
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.models.schemes.four import (
    DiscardingClassifier,
    HierarchicalClassifier,
    MergingClassifier,
    SeparatingClassifier,
)
from overlapcore.models.schemes.tuned import SeparatingClassifierCV
from overlapcore.models.svdd import SVDD

__all__ = [
    "SVDD",
    "C45Classifier",
    "Dataset",
    "DiscardingClassifier",
    "HierarchicalClassifier",
    "InputError",
    "MergingClassifier",
    "OverlapDetector",
    "Preprocessor",
    "RipperClassifier",
    "SCESVMClassifier",
    "SeparatingClassifier",
    "SeparatingClassifierCV",
    "fit_hyperplanes",
    "load_dataset",
]
