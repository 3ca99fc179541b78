"""The merging scheme: the overlap becomes a class of its own."""

import numpy as np

from overlapcore.models.schemes.base import Codes, Scheme
from overlapcore.models.schemes.shared import Rows
from overlapcore.models.schemes.submodel import Builder


class MergingClassifier(Scheme):
    """M1 learns the overlap as an extra class; where it answers "overlap", M2 decides.

    M2 is fitted on the overlap's rows with their true labels.

    Parameters
    ----------
    estimator : classifier, optional
        The learner. By default ``SVC(kernel="linear")``.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.

    Attributes
    ----------
    classes_, detector_, in_overlap_, models_, fallbacks_
        See `Scheme`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> [model.classes for model in MergingClassifier().fit(X, y).models_]
    [('0', '1', 'overlap'), ('0', '1')]
    """

    def _build(self, builder: Builder) -> None:
        merged = np.where(self.in_overlap_, len(self.classes_), builder.shared.codes)
        builder.add("all rows, with the overlap as an extra class", targets=merged)
        builder.add("the rows in the overlap", self.in_overlap_)

    def _decide(self, X: Rows) -> tuple[Codes, Codes]:
        return self._follow(X, len(self.classes_))
