"""An SVC that predicts a picture's thousands of points in time for the next frame."""

import numpy as np
from sklearn.svm import SVC

from overlapcore.arrays import Floats, Labels
from overlapcore.models.kernel import pair_weights, rbf_sums


class QuickSVC(SVC):
    """Fit it once, with an RBF kernel and a numeric γ or "scale".

    It predicts as `SVC` does, by the votes of each pair of classes, but with matrix products.
    """

    def fit(self, X: Floats, y: Labels) -> "QuickSVC":
        self.gamma_ = 1 / (X.shape[1] * X.var() or 1) if self.gamma == "scale" else self.gamma
        return super().fit(X, y)

    def decision_function(self, X: Floats) -> Floats:
        return self._by_pair(X)[:, 0] if len(self.classes_) == 2 else super().decision_function(X)

    def predict(self, X: Floats) -> Labels:
        values = self._by_pair(X)
        if len(self.classes_) == 2:  # scikit-learn turns this one value round.
            return self.classes_[(values[:, 0] >= 0).astype(int)]
        first, second = np.eye(len(self.classes_))[np.array(np.triu_indices(len(self.classes_), 1))]
        return self.classes_[((values > 0) @ first + (values <= 0) @ second).argmax(axis=1)]

    def _by_pair(self, X: Floats) -> Floats:
        return rbf_sums(X, self.support_vectors_, pair_weights(self), self.gamma_) + self.intercept_
