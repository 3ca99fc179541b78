"""Fits a scheme's detector and sub-models, each once for the same rows and settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from overlapcore.arrays import Indices, Mask
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.rows import Rows, fit_on, settings_key, takes_rows

# libsvm keeps x·x′ in single precision. From about here, round-off can stop it ever converging.
_MAX_SQUARED_OFFSET = 1e3


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted learner, with the classes that it saw and any setting that was changed for it.

    A class's code is its index in the scheme's ``classes_``. The code ``len(classes_)`` stands
    for the overlap region as an extra class.

    Attributes
    ----------
    estimator : classifier
    codes : ndarray of int
        The code of each of ``estimator.classes_``.
    shrunk_k : int or None
        k-NN's k, if it had to be lowered.
    """

    estimator: Any
    codes: Indices
    shrunk_k: int | None = None

    def decode(self, predictions: NDArray) -> Indices:
        """The codes of the estimator's predictions."""
        return self.codes[np.searchsorted(self.estimator.classes_, predictions)]


def detect(training: Rows, detector: Any = None) -> tuple[Any, Mask]:
    """The fitted detector, and which training rows it puts in the overlap region."""
    detector = OverlapDetector() if detector is None else detector

    def fit() -> tuple[Any, Mask]:
        fitted = clone(detector, safe=False)
        groups = {"groups": training.groups} if type(fitted).fit is OverlapDetector.fit else {}
        X = training if takes_rows(fitted) else training.table.copy()
        fitted.fit(X, training.labels, **groups)
        return fitted, training.ask(fitted, "in_overlap").astype(bool)

    return training.once(settings_key(detector), fit)


def fit_part(training: Rows, learner: Any, rows: Indices, targets: Indices) -> Fit:
    """Fit a clone on these rows, or a constant if their values or targets are all equal."""

    def fit() -> Fit:
        values, classes = training.values[rows], training.classes
        groups = None if training.groups is None else training.groups[rows]
        part = Rows(training.table.take(rows, axis=0), _labels(targets, classes, learner), groups)
        part.values, part.labels = values, part.y  # They have been validated.
        identical = len(rows) < len(training) and (values == values[0]).all()
        if identical or (targets == targets[0]).all():
            return Fit(DummyClassifier().fit(part.X, part.y), np.unique(targets))
        return _fit_adapted(learner, part, targets, classes)

    return training.once((settings_key(learner), rows.tobytes(), targets.tobytes()), fit)


def fit_all(training: Rows, learner: Any) -> Fit:
    """The learner on all rows, with their true labels."""
    return fit_part(training, learner, np.arange(len(training)), training.codes)


def _fit_adapted(learner: Any, rows: Rows, targets: Indices, classes: NDArray) -> Fit:
    """Fit a copy of `learner`, without the settings that these rows would make invalid."""
    estimator = clone(learner)
    codes, first_rows = np.unique(targets, return_index=True)
    shrunk_k = None
    for part, sees_labels in _parts(estimator):
        if isinstance(part, KNeighborsClassifier) and part.n_neighbors > len(targets):
            part.n_neighbors = shrunk_k = len(targets)
        if getattr(part, "decision_function_shape", None) == "ovo":
            part.decision_function_shape = "ovr"  # one score per class, not per pair of classes
        if sees_labels and not np.array_equal(codes, np.arange(len(classes))):
            _adapt_class_settings(part, targets, rows.y[first_rows], classes)
    if _is_linear_svc(estimator) and np.square(rows.X.mean(axis=0)).sum() > _MAX_SQUARED_OFFSET:
        # Moving the origin leaves a linear SVM's predictions as they are.
        estimator = make_pipeline(StandardScaler(with_std=False), estimator)
    return Fit(fit_on(estimator, rows), codes, shrunk_k)


def _is_linear_svc(estimator: Any) -> bool:
    return isinstance(estimator, SVC) and estimator.kernel == "linear"


def needs_codes(estimator: Any) -> bool:
    """Whether it takes no labels but 0, 1, 2…, as XGBoost does."""
    return any(type(part).__module__.startswith("xgboost.") for part, _ in _parts(estimator))


def _labels(targets: Indices, classes: NDArray, learner: Any) -> NDArray:
    """The user's labels; or codes if the overlap region is a class, whose name might be taken."""
    if needs_codes(learner):
        return np.unique(targets, return_inverse=True)[1]
    return targets if targets.max() == len(classes) else classes[targets]


def _parts(value: Any, sees_labels: bool = True) -> Iterator[tuple[Any, bool]]:
    """Every estimator nested in `value`, and whether it is given the labels unchanged."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item, sees_labels)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield value, sees_labels
        relabels = isinstance(value, OneVsRestClassifier | OneVsOneClassifier)
        yield from _parts(list(vars(value).values()), sees_labels and not relabels)


def _adapt_class_settings(part: Any, targets: Indices, seen: NDArray, classes: NDArray) -> None:
    """Restate per-class weights and priors for the labels `seen`, in the order of their codes."""
    codes = np.unique(targets)
    weights = getattr(part, "class_weight", None)
    if isinstance(weights, dict) and not set(weights).isdisjoint(classes):
        by_code = [*(weights.get(label, 1.0) for label in classes), 1.0]
        part.class_weight = {label: by_code[code] for label, code in zip(seen, codes, strict=True)}
    if getattr(part, "priors", None) is not None:
        overlap_share = np.mean(targets == len(classes))
        priors = np.asarray(part.priors, dtype=float)[codes[codes < len(classes)]]
        priors *= (1 - overlap_share) / priors.sum()
        part.priors = np.append(priors, overlap_share) if overlap_share else priors
