"""The separating scheme: one model for the overlap, one for everywhere else."""

import numpy as np

from overlapcore.models.schemes.base import Codes, Scheme
from overlapcore.models.schemes.shared import Rows
from overlapcore.models.schemes.submodel import Builder


class SeparatingClassifier(Scheme):
    """M1 learns the overlap and M2 the rest; the detector sends each new row to one of them.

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
    >>> model = SeparatingClassifier().fit(X, y)
    >>> model.route([[0.5, 0.25], [-3, 3]]).tolist()
    ['M1', 'M2']
    """

    def _build(self, builder: Builder) -> None:
        builder.add("the rows in the overlap", self.in_overlap_)
        builder.add("the rows outside the overlap", ~self.in_overlap_)

    def _decide(self, X: Rows) -> tuple[Codes, Codes]:
        return self._dispatch(X, np.where(X.ask(self.detector_, "in_overlap"), 0, 1))
