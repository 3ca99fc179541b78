"""Ablations: each paper's method with its key step made random, to test whether that step helps."""

from typing import Any, Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.models.rows import Rows
from overlapcore.models.sce_subsets import committee_size, deal_subsets
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.models.schemes.four import SeparatingClassifier
from overlapcore.models.schemes.learner import detect


class RandomRegionClassifier(SeparatingClassifier):
    """Separating, with a random half-space that holds as many training rows as the overlap region.

    Any split gives a simple learner two models in place of one. This measures that gain alone.

    Parameters
    ----------
    estimator, detector
        As for `SeparatingClassifier`. The detector sets only the region's size.
    random_state : int, RandomState or None

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(100, noise=0.3, random_state=0)
    >>> random, real = RandomRegionClassifier().fit(X, y), SeparatingClassifier().fit(X, y)
    >>> bool(random.in_overlap_.sum() == real.in_overlap_.sum())
    True
    """

    def __init__(
        self, estimator: Any = None, detector: Any = None, random_state: Any = None
    ) -> None:
        super().__init__(estimator, detector)
        self.random_state = random_state

    def _detect(self, training: Rows) -> tuple[Any, Mask]:
        _, in_overlap = detect(training, self.detector)
        region = _HalfSpace(int(in_overlap.sum()), self.random_state).fit(training.values)
        return region, region.in_overlap(training.values)


class _HalfSpace(BaseEstimator):
    """One side of a random hyperplane, placed so that `size` training rows lie there."""

    def __init__(self, size: int, random_state: Any) -> None:
        self.size = size
        self.random_state = random_state

    def fit(self, X: Floats) -> Self:
        self.direction_ = check_random_state(self.random_state).normal(size=X.shape[1])
        projections = np.r_[np.inf, np.sort(self._project(X))[::-1], -np.inf]
        self.level_ = projections[self.size : self.size + 2].mean()
        return self

    def in_overlap(self, X: ArrayLike) -> Mask:
        return self._project(X) >= self.level_

    def _project(self, X: ArrayLike) -> Floats:
        # Unlike a matrix product, this rounds a row the same way in any batch, so duplicate rows
        # on the hyperplane fall on one side.
        return (np.ascontiguousarray(X) * self.direction_).sum(axis=1)


class RandomSubsetsSVMClassifier(SCESVMClassifier):
    """SCE-SVM with the majority split into random subsets, without clustering.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [5], [10], [11]], list("aaaaaabb")
    >>> [len(subset) for subset in RandomSubsetsSVMClassifier().fit(X, y).subsets_]
    [2, 2, 2]
    """

    def _split(
        self, majority: Floats, n_minority: int, rng: RandomState
    ) -> tuple[Indices, list[Indices]]:
        groups = rng.permutation(len(majority)) % n_minority
        return groups, deal_subsets(groups, committee_size(len(majority), n_minority), rng)
