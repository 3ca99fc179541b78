"""scikit-learn's threshold search, for a learner that may give every row the same score."""

from typing import Any, Self

import numpy as np
from sklearn.model_selection import TunedThresholdClassifierCV

from overlapcore.arrays import Labels

NOT_TUNED = "The learner gave all rows about the same score, so it keeps its own threshold."

# An SVM's solver stops within about 0.001, so scores this close differ only by where it stopped.
_SAME_SCORE = 0.01


class TunedThreshold(TunedThresholdClassifierCV):
    """Keeps the learner's own threshold if its scores are constant, or nearly so.

    A linear SVM's can be, where a rare class lies inside the other. A threshold among such
    scores, found on inner folds, means nothing to the model that is fitted on all rows.
    """

    fallbacks_: tuple[str, ...]

    def _fit(self, X: Any, y: Labels, **params: Any) -> Self:
        try:
            super()._fit(X, y, **params)
        except ValueError as error:
            if "constant predictions" not in str(error):
                raise
            self.fallbacks_ = (NOT_TUNED,)
        else:
            self.fallbacks_ = (NOT_TUNED,) if self._has_collapsed(X) else ()
        return self

    def _has_collapsed(self, X: Any) -> bool:
        if hasattr(self.estimator_, "predict_proba"):
            return False
        scores = self.estimator_.decision_function(X)
        return bool(np.ptp(scores) < _SAME_SCORE * np.abs(scores).max())

    def predict(self, X: Any) -> Labels:
        return self.estimator_.predict(X) if self.fallbacks_ else super().predict(X)
