"""A committee read in two ways at once, as the rerun of Du and Zhang's tables needs."""

from copy import copy
from typing import Any, Self

from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils.validation import check_is_fitted


class HardLabels(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """One fitted SCE-SVM, with classes from its hard votes and scores from its soft ones.

    A score's sign may therefore disagree with the predicted class.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.soft_ = clone(self.estimator).set_params(voting="soft").fit(X, y)
        self.hard_ = copy(self.soft_).set_params(voting="hard")
        self.classes_ = self.soft_.classes_
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        return self.hard_.predict(X)

    def decision_function(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        return self.soft_.decision_function(X)
