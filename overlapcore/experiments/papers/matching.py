"""The SVDD setting at which a data set has a given overlap share. No test score plays a part."""

from dataclasses import dataclass

from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import encode
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH

_HALVINGS = 12
_HIGHEST_NU, _LOWEST_NU, _WIDEST = 0.99, 0.01, 3.0


@dataclass(frozen=True)
class Overlap:
    """A setting, and the share of all the rows that it puts in the overlap."""

    nu: float
    width: float
    share: float


def overlap_at(dataset: Dataset, nu: float = DEFAULT_NU, width: float = DEFAULT_WIDTH) -> Overlap:
    X = encode(dataset).values
    detector = OverlapDetector(nu, width).fit(X, dataset.labels)
    return Overlap(nu, width, float(detector.in_overlap(X).mean()))


def match_share(dataset: Dataset, share: float) -> Overlap:
    """The nearest to `share` that halving finds, along one path through the defaults."""
    low, high = -1.0, 1.0
    tried = []
    for _ in range(_HALVINGS):
        step = (low + high) / 2
        tried.append(overlap_at(dataset, *_along_path(step)))
        low, high = (step, high) if tried[-1].share < share else (low, step)
    return min(tried, key=lambda overlap: abs(overlap.share - share))


def _along_path(step: float) -> tuple[float, float]:
    """Below 0, a higher ν shrinks the boundaries. Above, a lower ν and wider kernel grow them."""
    if step <= 0:
        return round(DEFAULT_NU - step * (_HIGHEST_NU - DEFAULT_NU), 3), DEFAULT_WIDTH
    nu = DEFAULT_NU * (_LOWEST_NU / DEFAULT_NU) ** step
    return round(nu, 3), round(DEFAULT_WIDTH * (_WIDEST / DEFAULT_WIDTH) ** step, 3)
