"""The ways of splitting the rows that `SeparatingClassifierCV` chooses among."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from overlapcore.models.detector import OverlapDetector
from overlapcore.models.schemes.base import Codes, Scheme
from overlapcore.models.schemes.separating import SeparatingClassifier
from overlapcore.models.schemes.shared import Rows, SharedFits
from overlapcore.models.schemes.submodel import Builder

# In a split by class, a large ν draws the other boundaries in while the rarest class keeps its own.
RAREST_NU = 0.1

_OVERLAP, _OUTSIDE, _FIRST_CLASS = 0, 1, 2


class NoSplit(Scheme):
    """The plain learner, as a scheme of one model and no detector."""

    def _detect(self, shared: SharedFits) -> tuple[None, NDArray[np.bool_]]:
        return None, np.zeros(len(shared.y), dtype=bool)

    def _build(self, builder: Builder) -> None:
        builder.add("all rows")

    def _decide(self, X: Rows) -> tuple[Codes, Codes]:
        return self._follow(X)


class SeparatingByClass(Scheme):
    """Separating, with the non-overlap divided by the one boundary that a row is inside.

    M1 learns the overlap. M2 answers outside every boundary; few training rows lie there, so it
    learns from all. M3, M4… each learn the rows inside one class's boundary alone.
    """

    def _build(self, builder: Builder) -> None:
        regions = self._regions(Rows(builder.shared.X))
        builder.add("the rows in the overlap", regions == _OVERLAP)
        builder.add("all rows, for use outside every boundary")
        for region, name in enumerate(builder.names[:-1], start=_FIRST_CLASS):
            builder.add(f"the rows inside the boundary of “{name}” alone", regions == region)

    def _decide(self, X: Rows) -> tuple[Codes, Codes]:
        return self._dispatch(X, self._regions(X))

    def _regions(self, X: Rows) -> Codes:
        inside = X.ask(self.detector_, "membership")
        count = inside.sum(axis=1)
        alone = _FIRST_CLASS + inside.argmax(axis=1)
        return np.select([count == 0, count == 1], [_OUTSIDE, alone], _OVERLAP)


@dataclass(frozen=True)
class Split:
    """One candidate: no split, the paper's two regions, or the overlap and a region a class."""

    regions: Literal["none", "two", "by class"]
    nu: float | None = None
    width: float | None = None

    def scheme(self, learner: Any, template: OverlapDetector | None, shared: SharedFits) -> Scheme:
        """The candidate, not yet fitted, with a copy of `template` set up for these classes."""
        if self.nu is None:
            return NoSplit(learner)
        detector = OverlapDetector() if template is None else clone(template)
        detector.set_params(nu=self.nu, width=self.width, sigma=None)
        if self.regions == "two":
            return SeparatingClassifier(learner, detector)
        counts = np.bincount(shared.codes)
        if self.nu > RAREST_NU and counts.min() < counts.max():
            nus = np.where(counts == counts.min(), RAREST_NU, self.nu)
            detector.set_params(nu=dict(zip(shared.classes.tolist(), nus.tolist(), strict=True)))
        return SeparatingByClass(learner, detector)
