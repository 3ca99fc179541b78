"""The candidates that `SeparatingClassifierCV` chooses among, and their weights."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.base import clone

from overlapcore.arrays import Indices, Mask
from overlapcore.data.splitting import places_in_class
from overlapcore.models.detector import OverlapDetector, Region, regions_of
from overlapcore.models.rows import Rows
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.four import SeparatingClassifier
from overlapcore.models.schemes.search import best_first, mean_scores
from overlapcore.models.schemes.submodel import Builder

# The rarest class's largest ν in a split by class: a larger ν shrinks only the other boundaries.
RAREST_NU = 0.1

_OVERLAP, _OUTSIDE, _FIRST_CLASS = 0, 1, 2

# A candidate that scores this much below the best gets 1/e of the best one's weight.
_WEIGHT_SCALE = 0.02
# Sampling a large table leaves each class at least this many rows, if it has them.
_MIN_SAMPLED_ROWS = 100


class NoSplit(Scheme):
    """The plain learner, as a scheme of one model and no detector."""

    def _detect(self, training: Rows) -> tuple[None, Mask]:
        return None, np.zeros(len(training), dtype=bool)

    def _build(self, builder: Builder) -> None:
        builder.add("all rows")

    def _decide(self, X: Rows) -> tuple[Indices, Indices]:
        return self._follow(X)


class SeparatingByClass(Scheme):
    """Separating, with the non-overlap divided by the one boundary that a row is inside.

    M1 learns the overlap region. M2 predicts outside every boundary; few training rows lie
    there, so it learns from all. M3, M4… each learn the rows inside one class's boundary alone.
    """

    def _build(self, builder: Builder) -> None:
        regions = self._regions(Rows(builder.training.table))
        builder.add("the rows in the overlap region", regions == _OVERLAP)
        builder.add("all rows, for use outside every boundary")
        for region, name in enumerate(builder.names[:-1], start=_FIRST_CLASS):
            builder.add(f"the rows inside the boundary of “{name}” alone", regions == region)

    def _decide(self, X: Rows) -> tuple[Indices, Indices]:
        return self._dispatch(X, self._regions(X))

    def _regions(self, X: Rows) -> Indices:
        inside = X.ask(self.detector_, "membership")
        region, alone = regions_of(inside), _FIRST_CLASS + inside.argmax(axis=1)
        return np.select([region == Region.NONE, region == Region.ONE], [_OUTSIDE, alone], _OVERLAP)


@dataclass(frozen=True)
class Candidate:
    """One candidate: no split, the paper's two regions, or the overlap region and one per class."""

    regions: Literal["none", "two", "by class"]
    nu: float | None = None
    width: float | None = None

    def scheme(self, learner: Any, template: OverlapDetector | None, training: Rows) -> Scheme:
        """The candidate, not yet fitted, with a copy of `template` set up for these classes."""
        if self.nu is None:
            return NoSplit(learner)
        detector = OverlapDetector() if template is None else clone(template)
        detector.set_params(nu=self.nu, width=self.width, sigma=None)
        if self.regions == "two":
            return SeparatingClassifier(learner, detector)
        counts = np.bincount(training.codes)
        if self.nu > RAREST_NU and counts.min() < counts.max():
            nus = np.where(counts == counts.min(), RAREST_NU, self.nu)
            detector.set_params(nu=dict(zip(training.classes.tolist(), nus.tolist(), strict=True)))
        return SeparatingByClass(learner, detector)


def rows_to_search(training: Rows, max_rows: int | None, rng: np.random.RandomState) -> Indices:
    share = 1 if max_rows is None else max_rows / len(training)
    codes, places = places_in_class(training.codes, rng)
    quotas = np.ceil(share * np.bincount(codes)).clip(min=_MIN_SAMPLED_ROWS)
    return np.flatnonzero(places < quotas[codes])


def weigh(means: NDArray, n_best: int, min_gain: float) -> NDArray:
    """Each candidate's weight, from its mean score. The first candidate is "no split".

    It has all the weight unless another beats it by more than `min_gain`. Otherwise the `n_best`
    highest share it, but none that scored below the first. Of equal scores only the earliest
    counts: they nearly always come from the same regions.
    """
    ranked = best_first(means)
    distinct = ranked[np.diff(means[ranked], prepend=np.inf) != 0]
    best = distinct[means[distinct] >= means[0]][:n_best]
    weights = np.zeros(len(means))
    if len(best) == 0 or means[best[0]] - means[0] <= min_gain:
        weights[0] = 1
        return weights
    weights[best] = np.exp((means[best] - means[best[0]]) / _WEIGHT_SCALE)
    return weights / weights.sum()


def results_table(
    params: list[dict[str, Any]], scores: NDArray, weights: NDArray
) -> dict[str, list | NDArray]:
    """`cv_results_` as ``GridSearchCV`` lays it out, from scores as folds × candidates."""
    means = mean_scores(scores)
    return {
        "params": params,
        **{f"param_{name}": [row[name] for row in params] for name in params[0]},
        **{f"split{fold}_test_score": row for fold, row in enumerate(scores)},
        "mean_test_score": means,
        "std_test_score": np.sqrt(mean_scores((scores - means) ** 2)),
        "rank_test_score": rankdata(-np.nan_to_num(means, nan=-np.inf), method="min"),
        "weight": weights,
    }
