"""See and handle class overlap and class imbalance."""

from typing import TYPE_CHECKING

from overlapcore.lazy import public_name

__version__ = "0.3.0"

__all__ = [
    "SVDD",
    "C45Classifier",
    "CalibratedThresholdClassifier",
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
    "Tuning",
    "__version__",
    "compare",
    "compare_many",
    "diagnose",
    "fit_hyperplanes",
    "fit_model",
    "html_report",
    "load_dataset",
    "tune",
]

# Where the public names are, lowest layer first. Each is imported on first use: the libraries take
# seconds to load, and the command must be running by then to answer Ctrl-C.
_HOMES = (
    "errors",
    "data",
    "io",
    "models",
    "hyperplanes",
    "diagnosis",
    "experiments",
    "studies",
    "reports.report",
)

if TYPE_CHECKING:
    from overlapcore.data import Dataset, Preprocessor
    from overlapcore.diagnosis import Diagnosis, diagnose
    from overlapcore.errors import InputError
    from overlapcore.experiments import Results, Tuning, compare, fit_model, tune
    from overlapcore.hyperplanes import fit_hyperplanes
    from overlapcore.io import load_dataset
    from overlapcore.models import (
        SVDD,
        C45Classifier,
        CalibratedThresholdClassifier,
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
    from overlapcore.reports.report import html_report
    from overlapcore.studies import Study, compare_many
else:

    def __getattr__(name: str) -> object:
        return public_name(__name__, name, __all__, [f".{home}" for home in _HOMES])

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
