"""The schemes' base classes. Each scheme adds its sub-models and how rows are routed to them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.models.linear_svm import LinearSVM
from overlapcore.models.rows import Rows, TakesRows, checked_values
from overlapcore.models.schemes.learner import Fit, detect, fit_all
from overlapcore.models.schemes.submodel import Builder, Fallback

# How far the predicted class's score is raised above the rest, if the learner's own scores tie
# or contradict its prediction.
_TIE_BREAK = 1e-9


def learner_has(method: str) -> Callable[["Wrapper"], bool]:
    return lambda wrapper: hasattr(wrapper._learner(), method)


class Wrapper(TakesRows, ClassifierMixin, BaseEstimator, ABC):
    """A classifier that wraps the user's learner, and fits it through `Rows`."""

    estimator: Any
    classes_: NDArray
    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)

    @abstractmethod
    def _fit(self, training: Rows) -> None:
        """Set the fitted attributes, `fallbacks_` last."""

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Find the overlap region in the training rows, then fit the scheme's sub-models.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Class labels.
        groups : array-like of shape (n_samples,), optional
            Any inner folds keep each group together: the scheme's, the detector's or the learner's.

        Returns
        -------
        self
        """
        training = Rows.of(X, y, groups)
        self.classes_ = training.classes
        checked_values(self, training, reset=True)
        self._fit(training)
        return self

    def _learner(self) -> Any:
        return LinearSVM() if self.estimator is None else self.estimator

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self, "fallbacks_")
        if isinstance(X, Rows):
            checked_values(self, X)
            return X
        values = validate_data(self, X, reset=False, dtype=np.float64)
        names = getattr(self, "feature_names_in_", None)
        return Rows(values if names is None else pd.DataFrame(values, columns=names))


class PlainClassifier(Wrapper):
    """The learner on all rows, fitted so that a scheme that needs the same model can reuse it."""

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def predict(self, X: ArrayLike) -> Labels:
        predicted = self._rows(X).ask(self.estimator_, "predict")
        return self.classes_[np.searchsorted(self.estimator_.classes_, predicted)]

    @available_if(learner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._rows(X).ask(self.estimator_, "predict_proba")

    @available_if(learner_has("predict_log_proba"))
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        return self._rows(X).ask(self.estimator_, "predict_log_proba")

    @available_if(learner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> Floats:
        return self._rows(X).ask(self.estimator_, "decision_function")

    def _fit(self, training: Rows) -> None:
        fit = fit_all(training, self._learner())
        self.estimator_, k = fit.estimator, fit.shrunk_k
        self.fallbacks_ = (Fallback("smaller k", model="The learner", rows=k),) if k else ()


class Scheme(Wrapper):
    """A classifier made of sub-models, exactly one of which decides each row.

    A subclass implements `_build`, which adds the sub-models, and `_decide`, which routes rows. The
    parameters and fitted attributes are listed under `SeparatingClassifier`.
    """

    def __init__(self, estimator: Any = None, detector: Any = None) -> None:
        self.estimator = estimator
        self.detector = detector

    @abstractmethod
    def _build(self, builder: Builder) -> None:
        """Add the scheme's models."""

    @abstractmethod
    def _decide(self, X: Rows) -> tuple[Indices, Indices]:
        """For each row, the deciding model's index in `models_`, and the predicted class's code."""

    def _fit(self, training: Rows) -> None:
        self.detector_, self.in_overlap_ = self._detect(training)
        builder = Builder(training, self._learner())
        self._build(builder)
        self.models_, self.fallbacks_ = tuple(builder.models), tuple(builder.fallbacks)

    def predict(self, X: ArrayLike) -> Labels:
        """Predict class labels, each from the sub-model that the row is routed to.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        _, codes = self._decide(self._rows(X))
        return self.classes_[codes]

    def route(self, X: ArrayLike) -> NDArray[np.str_]:
        """Find which sub-model decides each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        names : ndarray of str, of shape (n_samples,)
            "M1", "M2", …, as in `models_`.
        """
        deciders, _ = self._decide(self._rows(X))
        return np.array([model.name for model in self.models_])[deciders]

    @available_if(learner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Predict class probabilities, from the sub-model that decides each row.

        Available only if the learner has ``predict_proba``.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        proba : ndarray of shape (n_samples, n_classes)
            Columns are in the order of `classes_`.
        """
        return as_probabilities(*self._scores(self._rows(X), probabilities))

    @available_if(learner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> Floats:
        """Compute decision values, from the sub-model that decides each row.

        Available only if the learner has ``decision_function``. The sub-models' scales differ.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, one value per row, positive for ``classes_[1]``.
        """
        return as_decision(align_with_predictions(*self._scores(self._rows(X), margins)))

    def _detect(self, training: Rows) -> tuple[Any, Mask]:
        return detect(training, self.detector)

    def _dispatch(self, X: Rows, deciders: Indices) -> tuple[Indices, Indices]:
        """Predict each row with the sub-model whose index `deciders` gives for it."""
        codes = np.empty(len(X), dtype=np.intp)
        for position in range(len(self.models_)):
            rows = np.flatnonzero(deciders == position)
            codes[rows] = self._predict_codes(position, X, rows)
        return deciders, codes

    def _follow(self, X: Rows, *pass_on: int) -> tuple[Indices, Indices]:
        """Predict with M1, M2, … as a chain.

        Rows for which the i-th model predicts the code ``pass_on[i]`` go on to the next model.
        """
        deciders = np.zeros(len(X), dtype=np.intp)
        codes = self._predict_codes(0, X, np.arange(len(X)))
        for position, code in enumerate(pass_on, start=1):
            rows = np.flatnonzero((deciders == position - 1) & (codes == code))
            deciders[rows], codes[rows] = position, self._predict_codes(position, X, rows)
        return deciders, codes

    def _predict_codes(self, position: int, X: Rows, rows: Indices) -> Indices:
        if len(rows) == 0:
            return np.empty(0, dtype=np.intp)
        fit = self.models_[position].fit
        return fit.decode(X.ask(fit.estimator, "predict", rows))

    def _scores(self, X: Rows, score: Callable[..., NDArray]) -> tuple[NDArray, Indices]:
        deciders, codes = self._decide(X)
        table = np.empty((len(X), len(self.classes_)))
        for position in np.unique(deciders):
            rows = np.flatnonzero(deciders == position)
            table[rows] = score(self.models_[position].fit, X, rows, len(self.classes_))
        return table, codes


def probabilities(fit: Fit, X: Rows, rows: Indices, n_classes: int) -> NDArray:
    """A sub-model's probabilities, with one column for each of the scheme's classes.

    Classes that it never saw get 0. The probability of the extra class "overlap" is shared evenly
    among the classes, which keeps their order.
    """
    table = np.zeros((len(rows), n_classes + 1))
    table[:, fit.codes] = X.ask(fit.estimator, "predict_proba", rows)
    table[~table.any(axis=1), -1] = 1  # one-against-all gives only zeros if no model claims a row
    return table[:, :-1] + table[:, -1:] / n_classes


def margins(fit: Fit, X: Rows, rows: Indices, n_classes: int) -> NDArray:
    """A sub-model's decision values, with one column for each of the scheme's classes.

    Classes that it never saw get the row's lowest value. A constant model gives ±1.
    """
    if isinstance(fit.estimator, DummyClassifier):
        return 2 * probabilities(fit, X, rows, n_classes) - 1
    values = X.ask(fit.estimator, "decision_function", rows).astype(float)
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    table = np.repeat(values.min(axis=1, keepdims=True), n_classes + 1, axis=1)
    table[:, fit.codes] = values
    return table[:, :-1]


def align_with_predictions(table: NDArray, predicted: Indices) -> NDArray:
    """Raise the predicted class just above the best, in rows where it is not the best already.

    Even a single learner can disagree with its own scores: SVC breaks tied votes without them.
    """
    rows = np.flatnonzero(table.argmax(axis=1) != predicted)
    best = table[rows].max(axis=1)
    table[rows, predicted[rows]] = best + _TIE_BREAK * np.maximum(1, np.abs(best))
    return table


def as_probabilities(table: NDArray, predicted: Indices) -> NDArray:
    """Rows that sum to 1 and are highest at the predicted class."""
    return align_with_predictions(table / table.sum(axis=1, keepdims=True), predicted)


def as_decision(table: NDArray) -> NDArray:
    """scikit-learn's shape: with two classes, one value that is positive for the second."""
    return (table[:, 1] - table[:, 0]) / 2 if table.shape[1] == 2 else table
