"""Fits the user's learner on a subset of rows, adapting settings that the subset makes invalid."""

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

from overlapcore.arrays import Indices

# libsvm keeps x·x′ in single precision. From about here, round-off can stop it ever converging.
_MAX_SQUARED_OFFSET = 1e3


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted learner, with the classes that it saw and any setting that was changed for it.

    A class's code is its index in the scheme's ``classes_``. The code ``len(classes_)`` stands
    for the overlap as an extra class.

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


def fit_constant(X: Any, targets: Indices, classes: NDArray) -> Fit:
    """A model that always gives the commonest target."""
    estimator = DummyClassifier().fit(X, _labels(targets, classes))
    return Fit(estimator, np.unique(targets))


def fit_learner(learner: Any, X: Any, targets: Indices, classes: NDArray) -> Fit:
    """Fit a copy of `learner`, with its settings adapted to these rows and targets."""
    estimator = clone(learner)
    labels = _labels(targets, classes)
    codes, first_rows = np.unique(targets, return_index=True)
    shrunk_k = None
    for part, sees_labels in _parts(estimator):
        if isinstance(part, KNeighborsClassifier) and part.n_neighbors > len(targets):
            part.n_neighbors = shrunk_k = len(targets)
        if getattr(part, "decision_function_shape", None) == "ovo":
            part.decision_function_shape = "ovr"  # one score per class, not per pair of classes
        if sees_labels and not np.array_equal(codes, np.arange(len(classes))):
            _adapt_class_settings(part, targets, labels[first_rows], classes)
    if _is_linear_svm(estimator) and np.square(X.mean(axis=0)).sum() > _MAX_SQUARED_OFFSET:
        # Moving the origin leaves a linear SVM's predictions as they are.
        estimator = make_pipeline(StandardScaler(with_std=False), estimator)
    return Fit(estimator.fit(X, labels), codes, shrunk_k)


def _is_linear_svm(estimator: Any) -> bool:
    return isinstance(estimator, SVC) and estimator.kernel == "linear"


def _labels(targets: Indices, classes: NDArray) -> NDArray:
    """The user's labels; or codes if the overlap is a class, as any name for it might be taken."""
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
