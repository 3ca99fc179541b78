"""An SVC that predicts a picture's thousands of points in time for the next frame."""

from functools import cached_property
from itertools import combinations

import numpy as np
from sklearn.svm import SVC

from overlapcore.arrays import Floats, Labels
from overlapcore.models.kernel import rbf_sums


class QuickSVC(SVC):
    """Fit it once, with an RBF kernel and a numeric γ or "scale".

    It predicts as `SVC` does, by the votes of each pair of classes, but with matrix products.
    """

    def fit(self, X: Floats, y: Labels) -> "QuickSVC":
        self.gamma_ = 1 / (X.shape[1] * X.var() or 1) if self.gamma == "scale" else self.gamma
        return super().fit(X, y)

    def predict(self, X: Floats) -> Labels:
        sums = rbf_sums(X, self.support_vectors_, self._pair_weights, self.gamma_)
        values = sums + self.intercept_
        if len(self.classes_) == 2:  # scikit-learn turns this one value round.
            return self.classes_[(values[:, 0] >= 0).astype(int)]
        first, second = np.eye(len(self.classes_))[np.transpose(self._pairs)]
        return self.classes_[((values > 0) @ first + (values <= 0) @ second).argmax(axis=1)]

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes_)), 2))

    @cached_property
    def _pair_weights(self) -> Floats:
        """Each support vector's weight in each pair's decision, from libsvm's packed layout."""
        owners = np.repeat(np.arange(len(self.classes_)), self.n_support_)
        coefficients = self.dual_coef_
        return np.column_stack(
            [
                coefficients[second - 1] * (owners == first)
                + coefficients[first] * (owners == second)
                for first, second in self._pairs
            ]
        )
