"""See and handle class overlap and class imbalance."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

__version__ = "0.2.0"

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
    "reports",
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
    from overlapcore.reports import html_report
    from overlapcore.studies import Study, compare_many
else:

    def __getattr__(name: str) -> object:
        if name in __all__:
            homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
            return next(getattr(home, name) for home in homes if hasattr(home, name))
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, *_HOMES})
