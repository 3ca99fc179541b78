"""Any sampler in front of any learner."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.metaestimators import available_if

from overlapcore.arrays import Floats, Labels
from overlapcore.errors import InputError
from overlapcore.models.rows import Rows, TakesRows, as_input, asks_for_groups, fit_on, settings_key


def _learner_has(method: str) -> Any:
    return available_if(lambda resampled: hasattr(resampled.estimator, method))


def resample(sampler: Any, real: Rows) -> Rows:
    """The sampler's output. Learners that follow equal samplers on the same rows share it."""

    def work() -> Rows:
        return Rows(*clone(sampler).fit_resample(as_input(sampler, real), real.y), shared=True)

    return real.once(settings_key(sampler), work)


class Resampled(TakesRows, MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """imbalanced-learn's pipeline of two steps, but a learner that asks for groups gets them.

    A new row joins the group of the nearest real one.
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)

    def __init__(self, sampler: Any, estimator: Any) -> None:
        self.sampler = sampler
        self.estimator = estimator

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        real = Rows.of(X, y, groups)
        rows = resample(self.sampler, real).fork()
        if lost := len(np.unique(real.y)) - len(np.unique(rows.y)):
            raise InputError(
                f"The sampler removed every training row of {lost} of the classes, "
                "which the learner could then never predict."
            )
        if real.groups is not None and asks_for_groups(self.estimator):
            rows.groups = real.groups[pairwise_distances_argmin(rows.values, real.values)]
        self.estimator_ = fit_on(clone(self.estimator), rows)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Any) -> Labels:
        return self.estimator_.predict(as_input(self.estimator_, Rows.of(X)))

    @_learner_has("predict_proba")
    def predict_proba(self, X: Any) -> Floats:
        return self.estimator_.predict_proba(as_input(self.estimator_, Rows.of(X)))

    @_learner_has("decision_function")
    def decision_function(self, X: Any) -> Floats:
        return self.estimator_.decision_function(as_input(self.estimator_, Rows.of(X)))
