"""The separating scheme, with its regions chosen by cross-validation."""

from collections.abc import Sequence
from dataclasses import asdict
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, logsumexp
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from overlapcore.arrays import Floats, Labels
from overlapcore.data.splitting import RowSplit, inner_folds, without_times
from overlapcore.errors import InputError
from overlapcore.models.rows import Rows, fit_on
from overlapcore.models.schemes.base import (
    Scheme,
    Wrapper,
    as_decision,
    as_probabilities,
    learner_has,
)
from overlapcore.models.schemes.candidates import Candidate, results_table, rows_to_search, weigh
from overlapcore.models.schemes.search import best_first, inner_scores, mean_scores
from overlapcore.models.schemes.submodel import Fallback


class SeparatingClassifierCV(Wrapper):
    """The separating scheme, with ν and the kernel width chosen by cross-validation.

    Each ν and width is tried with the paper's two regions, and "by class": the non-overlap is
    divided by the one boundary that a row is inside, and the rarest class's ν is at most 0.1.
    The best few candidates are refitted on all rows and averaged, the better with more weight.
    If no candidate beats the plain learner, the rows are not split.

    Parameters
    ----------
    estimator : classifier, optional
        The learner. By default a linear SVM with C = 1.
    scoring : str or callable, default="f1_macro"
        A scikit-learn scoring name, or ``scorer(estimator, X, y)``. Higher is better.
    nus : sequence of float, default=(0.03, 0.25, 0.5)
        The values of ν to try.
    widths : sequence of float, default=(0.17, 0.25, 0.35, 0.5, 1.0)
        The kernel widths to try with each.
    detector : OverlapDetector, optional
        Supplies the settings that are not tuned, such as `solver`.
    by_class : bool, default=True
        False tries only the paper's two regions.
    n_best : int, default=5
        The most candidates to average.
    min_gain : float, default=0.01
        The rows are split only if that beats the plain learner's inner score by more than this.
    cv : int, splitter or iterable of (train, test), default=3
        The inner folds. A count gives stratified folds that respect the `groups` given to `fit`;
        there are fewer if a class is too small. Folds that lack a class to train on are skipped.
    max_rows : int or None, default=3000
        A larger table is searched on a stratified sample of about this size.
    random_state : int, RandomState or None
        Shuffles the inner folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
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
        One entry per candidate, as in ``GridSearchCV``, and its ``weight``. The first is no split.
    fallbacks_ : tuple of Fallback
        A sentence for each departure that the data forced on the search or the best candidate.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    SeparatingClassifier : The scheme with a fixed detector.

    References
    ----------
    .. [1] H. Xiong, J. Wu, H. Liu and L. Liu, "Towards classification with class overlapping",
       Journal of Management Sciences in China, 2013(4). In Chinese. It defines the scheme; the
       tuning is this package's extension.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from overlapcore import SeparatingClassifierCV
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
        cv: Any = 3,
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

    def predict(self, X: ArrayLike) -> Labels:
        """Predict class labels from the weighted average of the chosen schemes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        rows = self._rows(X)
        if len(self.estimators_) == 1:
            return self.best_estimator_.predict(rows)
        return self.classes_[self._blend(rows).argmax(axis=1)]

    @available_if(learner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Predict class probabilities, as the weighted mean of the chosen schemes'.

        Available only if the learner has ``predict_proba``.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        proba : ndarray of shape (n_samples, n_classes)
            Columns are in the order of `classes_`.
        """
        blend = self._blend(self._rows(X))
        return as_probabilities(np.exp(blend), blend.argmax(axis=1))

    @available_if(learner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> Floats:
        """Compute decision values. Available only if the learner has ``decision_function``.

        If one scheme was chosen, they are its own. Otherwise they come from the logarithm of the
        schemes' weighted mean probabilities, or softmaxed decision values.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, one value per row, positive for ``classes_[1]``.
        """
        rows = self._rows(X)
        if len(self.estimators_) == 1:
            return self.best_estimator_.decision_function(rows)
        return as_decision(self._blend(rows))

    def _fit(self, training: Rows) -> None:
        self._check_parameters()
        candidates, learner = self._candidates(), self._learner()
        scorer = check_scoring(learner, self.scoring)
        rng = check_random_state(self.random_state)
        X, y, groups = training.table, training.labels, training.groups
        cv = self.cv if isinstance(self.cv, Integral) else check_cv(self.cv)
        rows = rows_to_search(training, self.max_rows, rng)
        folds = inner_folds(X, y, groups, cv, rng, rows=rows, every_class=True)
        schemes = [each.scheme(learner, self.detector, training) for each in candidates]
        settings = [asdict(each) for each in candidates]
        scores = inner_scores(training, folds, settings, schemes, scorer)
        means = mean_scores(scores)
        weights = weigh(means, self.n_best, self.min_gain)
        chosen = best_first(weights)[: np.count_nonzero(weights)]

        self.cv_results_ = results_table(settings, scores, weights)
        self.best_params_ = dict(settings[chosen[0]])
        self.best_score_ = float(means[chosen[0]])
        self.estimators_ = [fit_on(schemes[index], training) for index in chosen]
        self.weights_ = weights[chosen]
        self.best_estimator_ = self.estimators_[0]
        self.detector_ = self.best_estimator_.detector_
        wanted = cv if isinstance(cv, Integral) else cv.get_n_splits(X, y, without_times(groups))
        of_search = self._search_fallbacks(len(training), folds, int(wanted))
        self.fallbacks_ = (*of_search, *self.best_estimator_.fallbacks_)

    def _candidates(self) -> list[Candidate]:
        grid = [(float(nu), float(width)) for nu in self.nus for width in self.widths]
        kinds: tuple[Any, ...] = ("two", "by class") if self.by_class else ("two",)
        return [Candidate("none"), *(Candidate(kind, *pair) for kind in kinds for pair in grid)]

    def _check_parameters(self) -> None:
        for name in ("nus", "widths"):
            values = getattr(self, name)
            if np.ndim(values) != 1 or not len(values) or np.array(values).dtype.kind not in "iuf":
                raise InputError(f"{name} must list at least one number, not {values!r}.")
        for name, least in (("n_best", 1), ("cv", 2), ("max_rows", 1)):
            value = getattr(self, name)
            is_splitter = name == "cv" and not isinstance(value, Real | str | None)
            if is_splitter or (name == "max_rows" and value is None):
                continue
            if not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
        if not (isinstance(self.min_gain, Real) and float(self.min_gain) >= 0):
            raise InputError(f"min_gain must be 0 or more, not {self.min_gain!r}.")
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            raise InputError(f"scoring must be one name or one callable, not {self.scoring!r}.")

    def _search_fallbacks(self, n_rows: int, folds: list[RowSplit], wanted: int) -> list[Fallback]:
        if not folds:
            return [Fallback("no folds")]
        fallbacks = []
        if len(folds) < wanted:
            fallbacks.append(Fallback("fewer folds", folds=len(folds), wanted=wanted))
        searched = len(np.unique(np.concatenate([part for fold in folds for part in fold])))
        if self.max_rows is not None and max(searched, self.max_rows) < n_rows:
            fallbacks.append(Fallback("sampled", rows=searched))
        if np.isnan(self.best_score_):
            fallbacks.append(Fallback("undefined score"))
        return fallbacks

    def _blend(self, X: Any) -> NDArray:
        """The log of each class's weighted mean support. Logs keep extreme scores from tying."""
        support = np.array([_log_support(scheme, X) for scheme in self.estimators_])
        return logsumexp(support, axis=0, b=self.weights_[:, None, None])


def _log_support(scheme: Scheme, X: Any) -> NDArray:
    """A scheme's probabilities, or the softmax of its decision values, or else its vote."""
    if hasattr(scheme, "predict_proba"):
        support = scheme.predict_proba(X)
    elif hasattr(scheme, "decision_function"):
        values = scheme.decision_function(X)
        return log_softmax(np.c_[-values, values] if values.ndim == 1 else values, axis=1)
    else:
        support = scheme.predict(X)[:, None] == scheme.classes_
    return np.log(np.maximum(support, np.finfo(float).tiny))
