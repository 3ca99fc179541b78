"""The discarding scheme: learn from the clear rows only."""

import numpy as np

from overlapcore.models.schemes.base import Codes, Scheme
from overlapcore.models.schemes.shared import Rows
from overlapcore.models.schemes.submodel import Builder


class DiscardingClassifier(Scheme):
    """Drop the training rows in the overlap, and fit one model (M1) on the rest.

    Parameters
    ----------
    estimator : classifier, optional
        The learner. By default ``SVC(kernel="linear")``.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.

    Attributes
    ----------
    classes_, detector_, in_overlap_, models_, fallbacks_
        See `Scheme`. A class that lay wholly in the overlap is named in `fallbacks_`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> model = DiscardingClassifier().fit(X, y)
    >>> bool(model.in_overlap_[model.models_[0].rows].any())
    False
    """

    def _build(self, builder: Builder) -> None:
        model = builder.add("the rows outside the overlap", ~self.in_overlap_)
        for code in np.setdiff1d(np.arange(len(self.classes_)), model.fit.codes):
            builder.fallbacks.append(
                f"Every row of “{builder.names[code]}” lies in the overlap and was discarded, "
                "so that class is never predicted."
            )

    def _decide(self, X: Rows) -> tuple[Codes, Codes]:
        return self._follow(X)
