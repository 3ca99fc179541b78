"""What the schemes have in common. Each adds only its models and its route through them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.models.schemes import scores
from overlapcore.models.schemes.shared import Rows, SharedFits, with_names
from overlapcore.models.schemes.submodel import Builder

Codes = NDArray[np.intp]


def learner_has(method: str) -> Callable[["Wrapper"], bool]:
    return lambda wrapper: hasattr(wrapper._learner(), method)


class Wrapper(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that wraps the user's learner, and fits it through `SharedFits`."""

    estimator: Any

    @abstractmethod
    def _fit(self, shared: SharedFits) -> None:
        """Set the fitted attributes, `fallbacks_` last."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the overlap, then fit the scheme's models."""
        return self.fit_shared(SharedFits(X, y))

    def fit_shared(self, shared: SharedFits) -> Self:
        """As `fit`, reusing whatever other schemes have fitted on the same rows."""
        validate_data(self, shared.X, skip_check_array=True)
        self.classes_ = shared.classes
        self._fit(shared)
        return self

    def _learner(self) -> Any:
        return SVC(kernel="linear") if self.estimator is None else self.estimator

    def _rows(self, X: ArrayLike | Rows) -> Rows:
        check_is_fitted(self, "fallbacks_")
        if isinstance(X, Rows):
            return X
        values = validate_data(self, X, reset=False, dtype=np.float64)
        return Rows(with_names(values, getattr(self, "feature_names_in_", None)))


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
    fallbacks_ : tuple of str
        A sentence for each departure from the scheme that the data forced.
    """

    def __init__(self, estimator: Any = None, detector: Any = None) -> None:
        self.estimator = estimator
        self.detector = detector

    @abstractmethod
    def _build(self, builder: Builder) -> None:
        """Add the scheme's models."""

    @abstractmethod
    def _decide(self, X: Rows) -> tuple[Codes, Codes]:
        """For each row, the deciding model's position in `models_`, and the class's code."""

    def _fit(self, shared: SharedFits) -> None:
        self.detector_, self.in_overlap_ = self._detect(shared)
        builder = Builder(shared, self._learner())
        self._build(builder)
        self.models_, self.fallbacks_ = tuple(builder.models), tuple(builder.fallbacks)

    def predict(self, X: ArrayLike | Rows) -> NDArray:
        """Each row's class."""
        _, codes = self._decide(self._rows(X))
        return self.classes_[codes]

    def route(self, X: ArrayLike | Rows) -> NDArray[np.str_]:
        """The name of the sub-model that decides each row."""
        deciders, _ = self._decide(self._rows(X))
        return np.array([model.name for model in self.models_])[deciders]

    @available_if(learner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike | Rows) -> NDArray:
        """Class probabilities from the sub-model that decides each row."""
        return scores.as_probabilities(*self._scores(self._rows(X), scores.probabilities))

    @available_if(learner_has("decision_function"))
    def decision_function(self, X: ArrayLike | Rows) -> NDArray:
        """Decision values from the sub-model that decides each row; their scales differ."""
        return scores.as_decision(scores.agreeing(*self._scores(self._rows(X), scores.margins)))

    def _detect(self, shared: SharedFits) -> tuple[Any, NDArray[np.bool_]]:
        return shared.detect(self.detector)

    def _dispatch(self, X: Rows, deciders: Codes) -> tuple[Codes, Codes]:
        """Ask each model about the rows that are assigned to it."""
        codes = np.empty(len(X), dtype=np.intp)
        for position in range(len(self.models_)):
            rows = np.flatnonzero(deciders == position)
            codes[rows] = self._ask(position, X, rows)
        return deciders, codes

    def _follow(self, X: Rows, *handed_on: int) -> tuple[Codes, Codes]:
        """Ask M1, M2… in turn. Each hands to the next the rows it gives its code in `handed_on`."""
        deciders = np.zeros(len(X), dtype=np.intp)
        codes = self._ask(0, X, np.arange(len(X)))
        for position, code in enumerate(handed_on, start=1):
            rows = np.flatnonzero((deciders == position - 1) & (codes == code))
            deciders[rows], codes[rows] = position, self._ask(position, X, rows)
        return deciders, codes

    def _ask(self, position: int, X: Rows, rows: NDArray[np.intp]) -> Codes:
        if len(rows) == 0:
            return np.empty(0, dtype=np.intp)
        fit = self.models_[position].fit
        return fit.decode(X.ask(fit.estimator, "predict", rows))

    def _scores(self, X: Rows, score: Callable[..., NDArray]) -> tuple[NDArray, Codes]:
        deciders, codes = self._decide(X)
        table = np.empty((len(X), len(self.classes_)))
        for position in np.unique(deciders):
            rows = np.flatnonzero(deciders == position)
            table[rows] = score(self.models_[position].fit, X, rows, len(self.classes_))
        return table, codes
