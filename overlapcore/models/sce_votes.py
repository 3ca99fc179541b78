"""SCE-SVM's mixed voting, which the setting ``voting="paper"`` chooses."""

from copy import copy
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils.validation import check_is_fitted

from overlapcore.arrays import Floats, Labels


class HardVotesSoftScores(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """One fitted SCE-SVM, with classes from its hard votes and scores from its soft ones.

    A score's sign may therefore disagree with the predicted class.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.soft_ = clone(self.estimator).set_params(voting="soft").fit(X, y)
        self.hard_ = copy(self.soft_).set_params(voting="hard")
        self.classes_, self.approximations_ = self.soft_.classes_, self.soft_.approximations_
        return self

    def predict(self, X: ArrayLike) -> Labels:
        check_is_fitted(self)
        return self.hard_.predict(X)

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.soft_.decision_function(X)
