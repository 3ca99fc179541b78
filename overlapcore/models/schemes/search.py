"""The candidates that `SeparatingClassifierCV` chooses among, and their scores on inner folds."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.model_selection import check_cv

from overlapcore.arrays import Indices, Mask
from overlapcore.data.splitting import RowSplit, StratifiedFolds, groups_by_class, restrict
from overlapcore.models.detector import OverlapDetector, Region, regions_of
from overlapcore.models.schemes.base import Scheme, fit_on
from overlapcore.models.schemes.four import SeparatingClassifier
from overlapcore.models.schemes.rows import QueryRows, TrainingRows, settings_key, with_names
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

    def _detect(self, training: TrainingRows) -> tuple[None, Mask]:
        return None, np.zeros(len(training.y), dtype=bool)

    def _build(self, builder: Builder) -> None:
        builder.add("all rows")

    def _decide(self, X: QueryRows) -> tuple[Indices, Indices]:
        return self._follow(X)


class SeparatingByClass(Scheme):
    """Separating, with the non-overlap divided by the one boundary that a row is inside.

    M1 learns the overlap. M2 predicts outside every boundary; few training rows lie there, so it
    learns from all. M3, M4… each learn the rows inside one class's boundary alone.
    """

    def _build(self, builder: Builder) -> None:
        regions = self._regions(QueryRows(builder.training.X))
        builder.add("the rows in the overlap", regions == _OVERLAP)
        builder.add("all rows, for use outside every boundary")
        for region, name in enumerate(builder.names[:-1], start=_FIRST_CLASS):
            builder.add(f"the rows inside the boundary of “{name}” alone", regions == region)

    def _decide(self, X: QueryRows) -> tuple[Indices, Indices]:
        return self._dispatch(X, self._regions(X))

    def _regions(self, X: QueryRows) -> Indices:
        inside = X.ask(self.detector_, "membership")
        region, alone = regions_of(inside), _FIRST_CLASS + inside.argmax(axis=1)
        return np.select([region == Region.NONE, region == Region.ONE], [_OUTSIDE, alone], _OVERLAP)


@dataclass(frozen=True)
class Candidate:
    """One candidate: no split, the paper's two regions, or the overlap and one region per class."""

    regions: Literal["none", "two", "by class"]
    nu: float | None = None
    width: float | None = None

    def scheme(
        self, learner: Any, template: OverlapDetector | None, training: TrainingRows
    ) -> Scheme:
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


def inner_folds(
    training: TrainingRows,
    cv: Any,
    groups: NDArray | None,
    max_rows: int | None,
    rng: np.random.RandomState,
) -> tuple[list[RowSplit], int]:
    """The folds that can score a candidate, and how many folds `cv` asks for.

    Above `max_rows`, the folds cover only a sample.

    A fold must train on every class. With a count of folds, a class of one row or one group is only
    trained on, and there are no folds unless two classes have more.
    """
    codes = training.codes
    rows = _sample(codes, max_rows, rng)
    if not isinstance(cv, Integral):
        given = [
            restrict(fold, rows) for fold in check_cv(cv).split(training.X, training.y, groups)
        ]
        n_classes = len(training.classes)
        return [f for f in given if len(set(codes[f[0]])) == n_classes and len(f[1])], len(given)
    units = np.arange(len(codes)) if groups is None else groups
    too_small = np.array(groups_by_class(codes[rows], units[rows])) < 2
    untested = np.isin(units[rows], units[rows[too_small[codes[rows]]]])
    rows, lone = rows[~untested], rows[untested]
    own_groups = None if groups is None else groups[rows]
    spread = groups_by_class(codes[rows], own_groups)
    if len(spread) < 2 or min(spread) < 2:
        return [], int(cv)
    folds = StratifiedFolds(int(cv), rng).split(rows, codes[rows], own_groups)
    return [(np.union1d(rows[train], lone), rows[test]) for train, test in folds], int(cv)


def _sample(codes: Indices, max_rows: int | None, rng: np.random.RandomState) -> Indices:
    share = 1 if max_rows is None else max_rows / len(codes)
    quotas = np.maximum(np.ceil(share * np.bincount(codes)).astype(int), _MIN_SAMPLED_ROWS)
    order = rng.permutation(len(codes))
    chosen = [order[codes[order] == code][:quota] for code, quota in enumerate(quotas)]
    return np.sort(np.concatenate(chosen))


def score_fold(
    training: TrainingRows,
    fold: RowSplit,
    candidates: Sequence[Scheme],
    scorer: Callable[..., float],
) -> list[float]:
    """Each candidate's score on one fold."""
    train, test = fold
    detectors = [scheme.detector for scheme in candidates if scheme.detector is not None]
    # The fold's detectors stay cached for other learners. Sub-models are cached only in the fork.
    key = train.tobytes(), settings_key(detectors)
    part = training.once(key, lambda: _with_detectors(training, train, detectors)).fork()
    X, y = with_names(training.values[test], training.feature_names), training.y[test]
    return [scorer(fit_on(copy(scheme), part), X, y) for scheme in candidates]


def _with_detectors(
    training: TrainingRows, rows: Indices, detectors: Sequence[Any]
) -> TrainingRows:
    part = TrainingRows(with_names(training.values[rows], training.feature_names), training.y[rows])
    for detector in detectors:
        part.detect(detector)
    return part


def weigh(means: NDArray, n_best: int, min_gain: float) -> NDArray:
    """Each candidate's weight, from its mean score. The first candidate is "no split".

    It has all the weight unless another beats it by more than `min_gain`. Otherwise the `n_best`
    highest share it, but none that scored below the first. Of equal scores only the earliest
    counts: they nearly always come from the same regions.
    """
    weights = np.zeros(len(means))
    scored = np.flatnonzero(means >= means[0])  # NaN is never chosen
    if len(scored) == 0 or means[scored].max() - means[0] <= min_gain:
        weights[0] = 1
        return weights
    _, ascending = np.unique(means[scored], return_index=True)
    best = scored[ascending[-n_best:]]
    weights[best] = np.exp((means[best] - means[best].max()) / _WEIGHT_SCALE)
    return weights / weights.sum()


def results_table(
    candidates: Sequence[Candidate], scores: NDArray, weights: NDArray
) -> dict[str, list | NDArray]:
    """`cv_results_` as ``GridSearchCV`` lays it out, from scores as folds × candidates."""
    params, means = [asdict(each) for each in candidates], scores.mean(axis=0)
    return {
        "params": params,
        **{f"param_{name}": [row[name] for row in params] for name in params[0]},
        **{f"split{fold}_test_score": row for fold, row in enumerate(scores)},
        "mean_test_score": means,
        "std_test_score": scores.std(axis=0),
        "rank_test_score": rankdata(-np.nan_to_num(means, nan=-np.inf), method="min"),
        "weight": weights,
    }
