"""See and handle class overlap and class imbalance."""

from overlapcore.analysis.hyperplanes import fit_hyperplanes
from overlapcore.data.dataset import Dataset
from overlapcore.data.loading import load_dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.errors import InputError
from overlapcore.models.c45 import C45Classifier
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.ripper import RipperClassifier
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.models.schemes.discarding import DiscardingClassifier
from overlapcore.models.schemes.hierarchical import HierarchicalClassifier
from overlapcore.models.schemes.merging import MergingClassifier
from overlapcore.models.schemes.separating import SeparatingClassifier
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
