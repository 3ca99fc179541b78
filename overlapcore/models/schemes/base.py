"""What the schemes have in common. Each adds only its models and its route through them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Indices
from overlapcore.models.schemes.fallback import Fallback
from overlapcore.models.schemes.learner import Fit
from overlapcore.models.schemes.rows import QueryRows, TrainingRows, with_names
from overlapcore.models.schemes.submodel import Builder
from overlapcore.models.sharing import shared_memo

# How far a predicted class is put ahead when the learner's own scores tie or contradict it.
_LEAD = 1e-9


W = TypeVar("W", bound="Wrapper")


def learner_has(method: str) -> Callable[["Wrapper"], bool]:
    return lambda wrapper: hasattr(wrapper._learner(), method)


class Wrapper(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that wraps the user's learner, and fits it through `TrainingRows`."""

    estimator: Any
    classes_: NDArray

    @abstractmethod
    def _fit(self, training: TrainingRows) -> None:
        """Set the fitted attributes, `fallbacks_` last."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the overlap, then fit the scheme's models."""
        return fit_on(self, TrainingRows.of(X, y))

    def _learner(self) -> Any:
        return SVC(kernel="linear") if self.estimator is None else self.estimator

    def _rows(self, X: ArrayLike) -> QueryRows:
        check_is_fitted(self, "fallbacks_")
        if shared_memo(X):  # Whoever shares rows has prepared them like the training rows.
            return QueryRows(X)
        values = validate_data(self, X, reset=False, dtype=np.float64)
        return QueryRows(with_names(values, getattr(self, "feature_names_in_", None)))


def fit_on(model: W, training: TrainingRows, **options: Any) -> W:
    """Fit a wrapper on rows that are already validated."""
    validate_data(model, training.X, skip_check_array=True)
    model.classes_ = training.classes
    model._fit(training, **options)
    return model


class PlainClassifier(Wrapper):
    """The learner on all rows, fitted so that a scheme that needs the same model can reuse it."""

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def predict(self, X: ArrayLike) -> NDArray:
        return self._rows(X).ask(self.estimator_, "predict")

    @available_if(learner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> NDArray:
        return self._rows(X).ask(self.estimator_, "predict_proba")

    @available_if(learner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> NDArray:
        return self._rows(X).ask(self.estimator_, "decision_function")

    def _fit(self, training: TrainingRows) -> None:
        fit = training.fit_all(self._learner())
        self.estimator_, k = fit.estimator, fit.shrunk_k
        self.fallbacks_ = (Fallback("smaller k", model="The learner", rows=k),) if k else ()


class Scheme(Wrapper):
    """A classifier made of sub-models, exactly one of which decides each row.

    Attributes
    ----------
    classes_ : ndarray
    detector_ : detector
        Fitted on the training rows.
    in_overlap_ : ndarray of bool
        Which training rows lie in the overlap.
    models_ : tuple of SubModel
        M1, M2… in order.
    fallbacks_ : tuple of Fallback
        Each departure from the scheme that the data forced. These are strings with attributes.
    """

    def __init__(self, estimator: Any = None, detector: Any = None) -> None:
        self.estimator = estimator
        self.detector = detector

    @abstractmethod
    def _build(self, builder: Builder) -> None:
        """Add the scheme's models."""

    @abstractmethod
    def _decide(self, X: QueryRows) -> tuple[Indices, Indices]:
        """For each row, the deciding model's position in `models_`, and the class's code."""

    def _fit(self, training: TrainingRows) -> None:
        self.detector_, self.in_overlap_ = self._detect(training)
        builder = Builder(training, self._learner())
        self._build(builder)
        self.models_, self.fallbacks_ = tuple(builder.models), tuple(builder.fallbacks)

    def predict(self, X: ArrayLike) -> NDArray:
        """Each row's class."""
        _, codes = self._decide(self._rows(X))
        return self.classes_[codes]

    def route(self, X: ArrayLike) -> NDArray[np.str_]:
        """The name of the sub-model that decides each row."""
        deciders, _ = self._decide(self._rows(X))
        return np.array([model.name for model in self.models_])[deciders]

    @available_if(learner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Class probabilities from the sub-model that decides each row."""
        return as_probabilities(*self._scores(self._rows(X), probabilities))

    @available_if(learner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> NDArray:
        """Decision values from the sub-model that decides each row; their scales differ."""
        return as_decision(agreeing(*self._scores(self._rows(X), margins)))

    def _detect(self, training: TrainingRows) -> tuple[Any, NDArray[np.bool_]]:
        return training.detect(self.detector)

    def _dispatch(self, X: QueryRows, deciders: Indices) -> tuple[Indices, Indices]:
        """Ask each model about the rows that are assigned to it."""
        codes = np.empty(len(X), dtype=np.intp)
        for position in range(len(self.models_)):
            rows = np.flatnonzero(deciders == position)
            codes[rows] = self._ask(position, X, rows)
        return deciders, codes

    def _follow(self, X: QueryRows, *handed_on: int) -> tuple[Indices, Indices]:
        """Ask M1, M2… in turn. Each hands to the next the rows it gives its code in `handed_on`."""
        deciders = np.zeros(len(X), dtype=np.intp)
        codes = self._ask(0, X, np.arange(len(X)))
        for position, code in enumerate(handed_on, start=1):
            rows = np.flatnonzero((deciders == position - 1) & (codes == code))
            deciders[rows], codes[rows] = position, self._ask(position, X, rows)
        return deciders, codes

    def _ask(self, position: int, X: QueryRows, rows: NDArray[np.intp]) -> Indices:
        if len(rows) == 0:
            return np.empty(0, dtype=np.intp)
        fit = self.models_[position].fit
        return fit.decode(X.ask(fit.estimator, "predict", rows))

    def _scores(self, X: QueryRows, score: Callable[..., NDArray]) -> tuple[NDArray, Indices]:
        deciders, codes = self._decide(X)
        table = np.empty((len(X), len(self.classes_)))
        for position in np.unique(deciders):
            rows = np.flatnonzero(deciders == position)
            table[rows] = score(self.models_[position].fit, X, rows, len(self.classes_))
        return table, codes


def probabilities(fit: Fit, X: QueryRows, rows: NDArray[np.intp], n_classes: int) -> NDArray:
    """Unseen classes get 0. The overlap's probability is shared evenly, which keeps the order."""
    table = np.zeros((len(rows), n_classes + 1))
    table[:, fit.codes] = X.ask(fit.estimator, "predict_proba", rows)
    table[~table.any(axis=1), -1] = 1  # one-against-all gives only zeros if no model claims a row
    return table[:, :-1] + table[:, -1:] / n_classes


def margins(fit: Fit, X: QueryRows, rows: NDArray[np.intp], n_classes: int) -> NDArray:
    """One decision value a class. Unseen classes get the row's lowest; a constant gives ±1."""
    if isinstance(fit.estimator, DummyClassifier):
        return 2 * probabilities(fit, X, rows, n_classes) - 1
    values = X.ask(fit.estimator, "decision_function", rows).astype(float)
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    table = np.repeat(values.min(axis=1, keepdims=True), n_classes + 1, axis=1)
    table[:, fit.codes] = values
    return table[:, :-1]


def agreeing(table: NDArray, predicted: NDArray[np.intp]) -> NDArray:
    """Raise the predicted class just above the best, in rows where it is not the best already.

    Learners need this themselves: SVC breaks tied votes without looking at its scores.
    """
    rows = np.flatnonzero(table.argmax(axis=1) != predicted)
    best = table[rows].max(axis=1)
    table[rows, predicted[rows]] = best + _LEAD * np.maximum(1, np.abs(best))
    return table


def as_probabilities(table: NDArray, predicted: NDArray[np.intp]) -> NDArray:
    """Rows that sum to 1 and are highest at the predicted class."""
    return agreeing(table / table.sum(axis=1, keepdims=True), predicted)


def as_decision(table: NDArray) -> NDArray:
    """scikit-learn's shape: with two classes, one value that is positive for the second."""
    return (table[:, 1] - table[:, 0]) / 2 if table.shape[1] == 2 else table
