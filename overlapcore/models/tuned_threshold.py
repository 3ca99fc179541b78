"""scikit-learn's threshold search, for a learner that may give every row the same score."""

from typing import Any, Self

from sklearn.model_selection import TunedThresholdClassifierCV

from overlapcore.arrays import Labels

NOT_TUNED = "The learner gave all rows of an inner fold one score, so it keeps its own threshold."


class TunedThreshold(TunedThresholdClassifierCV):
    """Keeps the learner's own threshold if its scores are constant.

    A linear SVM's can be, where a rare class lies inside the other.
    """

    fallbacks_: tuple[str, ...]

    def _fit(self, X: Any, y: Labels, **params: Any) -> Self:
        self.fallbacks_ = ()
        try:
            super()._fit(X, y, **params)
        except ValueError as error:
            if "constant predictions" not in str(error):
                raise
            self.fallbacks_ = (NOT_TUNED,)
        return self

    def predict(self, X: Any) -> Labels:
        return self.estimator_.predict(X) if self.fallbacks_ else super().predict(X)
