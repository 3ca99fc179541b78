"""The separating scheme, with its regions chosen by cross-validation."""

from collections.abc import Sequence
from dataclasses import asdict
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, logsumexp
from sklearn.metrics import check_scoring
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from overlapcore.errors import InputError
from overlapcore.models.schemes import search
from overlapcore.models.schemes.base import (
    Scheme,
    Wrapper,
    as_decision,
    as_probabilities,
    learner_has,
)
from overlapcore.models.schemes.search import Candidate
from overlapcore.models.sharing import QueryRows, SharedFits


class SeparatingClassifierCV(Wrapper):
    """Separating, with ν and the width picked on inner folds. It may decide not to split.

    Each ν and width is tried with the paper's two regions, and "by class": the non-overlap is
    divided by the one boundary that a row is inside, and the rarest class's ν is at most 0.1.
    The best few candidates are refitted on all rows and averaged, the better with more weight.

    Parameters
    ----------
    estimator : classifier, optional
        The learner. By default ``SVC(kernel="linear")``.
    scoring : str or callable, default="f1_macro"
        A scikit-learn scoring name, or ``scorer(estimator, X, y)``. Higher is better.
    nus, widths : sequence of float
        The grid.
    detector : OverlapDetector, optional
        Supplies the settings that are not tuned, such as `solver`.
    by_class : bool, default=True
        False tries only the paper's two regions.
    n_best : int, default=5
        The most candidates to average.
    min_gain : float, default=0.01
        The rows are split only if that beats the plain learner's inner score by more than this.
    cv : int, default=3
        The number of stratified inner folds; fewer if a class is smaller.
    max_rows : int or None, default=3000
        A larger table is searched on a stratified sample of about this size.
    random_state : int, RandomState or None
        Shuffles the inner folds.

    Attributes
    ----------
    best_params_ : dict
        ``regions`` ("none", "two" or "by class"), ``nu`` and ``width`` of the candidate with most
        weight. With no split, the last two are None.
    best_score_ : float
        Its mean inner score, which is optimistic.
    best_estimator_, detector_
        That candidate fitted on all rows, and its detector (None with no split).
    estimators_, weights_
        The schemes that are averaged, best first, and their weights, which sum to 1.
    cv_results_ : dict of sequences
        One entry a candidate, as in ``GridSearchCV``, and its ``weight``. The first is no split.
    fallbacks_ : tuple of str
        What the data forced on the search and on the best candidate.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(120, noise=0.1, factor=0.4, random_state=0)
    >>> model = SeparatingClassifierCV(nus=[0.1], widths=[0.5], random_state=0).fit(X, y)
    >>> model.best_params_
    {'regions': 'two', 'nu': 0.1, 'width': 0.5}
    """

    def __init__(
        self,
        estimator: Any = None,
        scoring: Any = "f1_macro",
        *,
        nus: Sequence[float] = (0.03, 0.25, 0.5),
        widths: Sequence[float] = (0.17, 0.25, 0.35, 0.5, 1.0),
        detector: Any = None,
        by_class: bool = True,
        n_best: int = 5,
        min_gain: float = 0.01,
        cv: int = 3,
        max_rows: int | None = 3000,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.nus = nus
        self.widths = widths
        self.detector = detector
        self.by_class = by_class
        self.n_best = n_best
        self.min_gain = min_gain
        self.cv = cv
        self.max_rows = max_rows
        self.random_state = random_state

    def predict(self, X: ArrayLike | QueryRows) -> NDArray:
        """Each row's class."""
        rows = self._rows(X)
        if len(self.estimators_) == 1:
            return self.best_estimator_.predict(rows)
        return self.classes_[self._blend(rows).argmax(axis=1)]

    @available_if(learner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike | QueryRows) -> NDArray:
        """The weighted mean of the chosen schemes' probabilities."""
        blend = self._blend(self._rows(X))
        return as_probabilities(np.exp(blend), blend.argmax(axis=1))

    @available_if(learner_has("decision_function"))
    def decision_function(self, X: ArrayLike | QueryRows) -> NDArray:
        """A lone scheme's decision values, or else the logarithm of the schemes' mean support."""
        rows = self._rows(X)
        if len(self.estimators_) == 1:
            return self.best_estimator_.decision_function(rows)
        return as_decision(self._blend(rows))

    def _fit(self, shared: SharedFits) -> None:
        self._check_parameters()
        splits, learner = self._splits(), self._learner()
        scorer = check_scoring(learner, self.scoring)
        rng = check_random_state(self.random_state)
        folds = search.inner_folds(shared.codes, self.cv, self.max_rows, rng)
        candidates = [split.scheme(learner, self.detector, shared) for split in splits]
        by_fold = [search.score_fold(shared, fold, candidates, scorer) for fold in folds]
        scores = np.array(by_fold or [[np.nan] * len(splits)], dtype=float)
        means = scores.mean(axis=0)
        weights = search.weigh(means, self.n_best, self.min_gain)
        chosen = np.argsort(-weights)[: np.count_nonzero(weights)]

        self.cv_results_ = search.results_table(splits, scores, weights)
        self.best_params_, self.best_score_ = asdict(splits[chosen[0]]), float(means[chosen[0]])
        self.estimators_ = [candidates[index].fit_shared(shared) for index in chosen]
        self.weights_ = weights[chosen]
        self.best_estimator_ = self.estimators_[0]
        self.detector_ = self.best_estimator_.detector_
        self.fallbacks_ = (*self._search_notes(shared, folds), *self.best_estimator_.fallbacks_)

    def _splits(self) -> list[Candidate]:
        grid = [(float(nu), float(width)) for nu in self.nus for width in self.widths]
        splits = [Candidate("none"), *(Candidate("two", *setting) for setting in grid)]
        return splits + [Candidate("by class", *setting) for setting in grid if self.by_class]

    def _check_parameters(self) -> None:
        for name in ("nus", "widths"):
            values = getattr(self, name)
            if np.ndim(values) != 1 or not len(values) or np.array(values).dtype.kind not in "iuf":
                raise InputError(f"{name} must list at least one number, not {values!r}.")
        for name, least in (("n_best", 1), ("cv", 2), ("max_rows", 1)):
            value = getattr(self, name)
            if (name, value) == ("max_rows", None):
                continue
            if not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
        if not (isinstance(self.min_gain, Real) and float(self.min_gain) >= 0):
            raise InputError(f"min_gain must be 0 or more, not {self.min_gain!r}.")
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            raise InputError(f"scoring must be one name or one callable, not {self.scoring!r}.")

    def _search_notes(self, shared: SharedFits, folds: Sequence[tuple[NDArray, NDArray]]) -> list:
        if not folds:
            return ["Tuning needs two classes of two rows or more, so the rows were not split."]
        notes = []
        if len(folds) < self.cv:
            name = shared.classes[np.bincount(shared.codes) == len(folds)][0]
            notes.append(f"“{name}” has {len(folds)} rows, so tuning used {len(folds)} folds.")
        if (searched := sum(map(len, folds[0]))) < len(shared.y):
            notes.append(f"ν and the width were tuned on a sample of {searched:,} rows.")
        if np.isnan(self.best_score_):
            notes.append("The score was undefined on an inner fold, so the rows were not split.")
        return notes

    def _blend(self, X: QueryRows) -> NDArray:
        """The logarithm of each class's mean support. Logarithms keep far rows in order."""
        support = np.array([_log_support(scheme, X) for scheme in self.estimators_])
        return logsumexp(support, axis=0, b=self.weights_[:, None, None])


def _log_support(scheme: Scheme, X: QueryRows) -> NDArray:
    """A scheme's probabilities, or the softmax of its decision values, or else its vote."""
    if hasattr(scheme, "predict_proba"):
        support = scheme.predict_proba(X)
    elif hasattr(scheme, "decision_function"):
        values = scheme.decision_function(X)
        return log_softmax(np.c_[-values, values] if values.ndim == 1 else values, axis=1)
    else:
        support = scheme.predict(X)[:, None] == scheme.classes_
    return np.log(np.maximum(support, np.finfo(float).tiny))
