"""imbalanced-learn's samplers, made safe for categories and for tiny classes."""

from typing import Any, ClassVar

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from imblearn.under_sampling import ClusterCentroids
from sklearn.base import clone
from sklearn.utils import check_random_state

from overlapcore.arrays import Floats, Labels
from overlapcore.data.one_hot import whole_categories
from overlapcore.errors import InputError

_ADASYN_MAKES_NONE = ("Not any neigbours", "No samples will be generated")
"""How imbalanced-learn's two messages start, in its own spelling."""


class _WholeCategories:
    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        rows, labels = super().fit_resample(X, y, **params)  # type: ignore[misc]
        if isinstance(rows, np.ndarray):
            rows = whole_categories(np.asarray(X))(rows)
        return rows, labels


class _BetweenNeighbours(_WholeCategories):
    """A new row takes its nearer parent's categories. Too few rows lower the neighbours asked for.

    The real rows come first, in their order, and then the new ones.
    """

    _name: ClassVar[str]
    _within_class: ClassVar[str] = "k_neighbors"

    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        fewest = np.unique(y, return_counts=True)[1].min()
        if fewest < 2:
            raise InputError(
                f"{self._name} needs 2 training rows of every class, and one has only 1."
            )
        for name, most in ((self._within_class, fewest - 1), ("m_neighbors", len(y) - 1)):
            if getattr(self, name, 0) > most:
                return clone(self).set_params(**{name: most}).fit_resample(X, y, **params)
        return super().fit_resample(X, y, **params)


class MixedSMOTE(_BetweenNeighbours, SMOTE):
    """New rows beside any row of a smaller class."""

    _name = "SMOTE"


class MixedBorderlineSMOTE(_BetweenNeighbours, BorderlineSMOTE):
    """New rows beside those whose neighbours are mostly, but not all, of other classes."""

    _name = "Borderline-SMOTE"


class MixedADASYN(_BetweenNeighbours, ADASYN):
    """New rows in proportion to each row's neighbours of other classes.

    imbalanced-learn fails if any class is due none, because it lies apart or is nearly as large
    as the largest. Here that class is left as it is.
    """

    _name = "ADASYN"
    _within_class = "n_neighbors"

    def _fit_resample(self, X: Floats, y: Labels) -> tuple[Floats, Labels]:
        rng = check_random_state(self.random_state)
        rows, labels = [X], [y]
        for label, lacking in self.sampling_strategy_.items():
            size = {label: lacking + np.count_nonzero(y == label)}
            sampler = ADASYN(sampling_strategy=size, random_state=rng, n_neighbors=self.n_neighbors)
            try:
                all_rows, all_labels = sampler.fit_resample(X, y)
            except (RuntimeError, ValueError) as error:
                if not str(error).startswith(_ADASYN_MAKES_NONE):
                    raise
            else:
                rows.append(all_rows[len(y) :])
                labels.append(all_labels[len(y) :])
        return np.vstack(rows), np.concatenate(labels)


class MixedClusterCentroids(_WholeCategories, ClusterCentroids):
    """A centre takes its cluster's commonest categories."""
