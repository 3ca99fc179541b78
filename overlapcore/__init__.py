"""See and handle class overlap and class imbalance."""

from overlapcore.data import Dataset, Preprocessor
from overlapcore.diagnosis import Diagnosis, diagnose
from overlapcore.errors import InputError
from overlapcore.experiments import Results, compare
from overlapcore.hyperplanes import fit_hyperplanes
from overlapcore.io import load_dataset
from overlapcore.models import (
    SVDD,
    C45Classifier,
    DiscardingClassifier,
    HierarchicalClassifier,
    MergingClassifier,
    OverlapDetector,
    ReferenceClassifier,
    RipperClassifier,
    SCESVMClassifier,
    SeparatingClassifier,
    SeparatingClassifierCV,
    SMOTEBoostClassifier,
)
from overlapcore.reports import html_report
from overlapcore.studies import Study, compare_many

__version__ = "0.2.0"

__all__ = [
    "SVDD",
    "C45Classifier",
    "Dataset",
    "Diagnosis",
    "DiscardingClassifier",
    "HierarchicalClassifier",
    "InputError",
    "MergingClassifier",
    "OverlapDetector",
    "Preprocessor",
    "ReferenceClassifier",
    "Results",
    "RipperClassifier",
    "SCESVMClassifier",
    "SMOTEBoostClassifier",
    "SeparatingClassifier",
    "SeparatingClassifierCV",
    "Study",
    "__version__",
    "compare",
    "compare_many",
    "diagnose",
    "fit_hyperplanes",
    "html_report",
    "load_dataset",
]
