"""An ``SVC`` whose work is bounded, and how to tell that any SVM in a model was cut short."""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.data.splitting import capped_sample
from overlapcore.models.kernel import pair_weights, rbf_kernel, rbf_sums
from overlapcore.notices import Notice, Option

STOPPED_EARLY = (
    "An SVM reached its limit of work before it converged, so its boundary is approximate. "
    "A smaller C converges sooner."
)
ROWS_A_CLASS = 10_000
SAMPLED = Notice(
    "An RBF SVM used a sample of its largest classes, since the table is large. "
    "It can be forced exact",
    Option("exact"),
    ".",
)
MOST_WORK = 10**8
"""Rows times support vectors, for a fit of about ten seconds."""
_MAX_KERNEL_ROWS = 3_000


def step_limit(rows: int) -> int:
    """libsvm's ``max_iter``: about a second on a small table. C = 1 takes a step or two a row."""
    return max(30 * rows, 300_000_000 // max(rows, 300))


def svm_notes(model: Any) -> list[str]:
    """What was approximated by this fitted model, or by any SVM inside it."""
    parts = list(_estimators(model))
    applies = {
        STOPPED_EARLY: any(getattr(part, "fit_status_", 0) == 1 for part in parts),
        SAMPLED: any(isinstance(part, SampledSVC) and part.sampled_ for part in parts),
    }
    return [note for note in applies if applies[note]]


def stopped_early(model: Any) -> bool:
    return STOPPED_EARLY in svm_notes(model)


def _estimators(model: Any) -> Iterator[Any]:
    """A model, and each estimator inside it."""
    parts, seen = [model], set()
    for part in parts:
        if isinstance(part, (list, tuple)):
            inner = part
        elif hasattr(part, "fit") and not isinstance(part, type):
            yield part
            # A scheme's sub-model keeps its estimator in a property.
            inner = [getattr(part, "estimator", None), *getattr(part, "__dict__", {}).values()]
        else:
            continue
        if id(part) not in seen:  # A user's model may refer to itself.
            seen.add(id(part))
            parts += inner


class MemberSVC(SVC):
    """``SVC``, with `step_limit` for its default ``max_iter``. Its ensemble reports a stop."""

    max_iter: int

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        given = self.max_iter
        if given == -1 and np.ndim(y):
            self.max_iter = step_limit(np.shape(y)[0])
        try:
            return super().fit(X, y, sample_weight)
        finally:
            self.max_iter = given

    def _warn_from_fit_status(self) -> None:
        """A filter on warnings would also silence other threads."""

    def _validate_targets(self, y: Labels) -> Floats:
        """`fit` has checked y's shape. Checking its labels again takes as long as a small fit."""
        are_classes = isinstance(y, np.ndarray) and (y.dtype.kind in "biu" or isinstance(y[0], str))
        if self.class_weight is not None or not are_classes or (y == y[0]).all():
            return super()._validate_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.class_weight_ = np.ones(len(self.classes_))
        return codes.astype(np.float64)


class BoundedSVC(MemberSVC):
    """A bounded ``SVC`` that warns if it stops early, and makes an RBF kernel by matrix products.

    That is several times faster than libsvm, unless there are few support vectors.
    """

    def _dense_fit(
        self, X: Floats, y: Floats, weights: Floats, solver: int, kernel: str, random_seed: int
    ) -> None:
        # libsvm drops rows of no weight, and `support_` then numbers only those that are left.
        if kernel != "rbf" or len(X) > _MAX_KERNEL_ROWS or (weights <= 0).any():
            super()._dense_fit(X, y, weights, solver, kernel, random_seed)
            return
        values = rbf_kernel(X, X, self._gamma)
        np.fill_diagonal(values, 1)  # Round-off here would break libsvm's ties another way.
        super()._dense_fit(values, y, weights, solver, "precomputed", random_seed)
        self.support_vectors_ = X[self.support_]

    def _warn_from_fit_status(self) -> None:
        if self.fit_status_:
            warnings.warn(STOPPED_EARLY, ConvergenceWarning, stacklevel=2)

    def _dense_decision_function(self, X: Floats) -> Floats:
        """libsvm's value for each pair of classes, positive for the first."""
        if self.kernel != "rbf":
            return super()._dense_decision_function(X)
        sums = rbf_sums(X, self.support_vectors_, pair_weights(self), self._gamma) + self.intercept_
        return -sums if len(self.classes_) == 2 else sums

    def _dense_predict(self, X: Floats) -> Labels:
        if self.kernel != "rbf":
            return super()._dense_predict(X)
        return votes(-self._dense_decision_function(X), len(self.classes_)).argmax(axis=1)


class SampledSVC(BoundedSVC):
    """A `BoundedSVC` that samples the largest classes of a large table, and weights them up.

    The exact fit's time grows with the rows times the support vectors, so a rare class, which
    leaves few of those, allows a larger sample.
    """

    sampled_ = False
    support_: Indices

    def _dense_fit(
        self, X: Floats, y: Floats, weights: Floats, solver: int, kernel: str, random_seed: int
    ) -> None:
        codes, weights = y.astype(int), weights if len(weights) else np.ones(len(y))
        sizes = np.bincount(codes)
        mass = np.bincount(codes, weights) * self.class_weight_
        # It takes about so many rows of the heaviest class to balance the others in the dual.
        support = (mass.sum() / mass.max() - 1) * sizes[mass.argmax()]
        most = max(ROWS_A_CLASS * len(sizes), int(MOST_WORK / max(support, 1)))
        kept = capped_sample(y, most, random_seed)
        self.sampled_ = len(kept) < len(X)
        stands_for = (sizes / np.bincount(codes[kept]))[codes[kept]]
        super()._dense_fit(
            X[kept], y[kept], stands_for * weights[kept], solver, kernel, random_seed
        )
        self.support_ = kept[self.support_]


@cache
def pair_marks(classes: int) -> Floats:
    """Two tables of pairs × classes, which mark each pair's first class and its second."""
    return np.eye(classes)[np.array(np.triu_indices(classes, 1))]


def votes(margins: Floats, classes: int) -> Floats:
    """Each class's wins, from a margin for each pair that is positive for its second class."""
    first, second = pair_marks(classes)
    return first.sum(axis=0) + (margins >= 0) @ (second - first)
