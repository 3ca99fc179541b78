"""Calibrated probabilities for any classifier, and the threshold that a cost or a budget sets."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags, check_array, column_or_1d, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.data.splitting import inner_folds, places_in_class
from overlapcore.errors import InputError
from overlapcore.models.decision import (
    Calibration,
    calibrate,
    class_scores,
    exact_log_odds,
    has_scores,
    in_columns,
    positive_code,
    threshold_for_budget,
    threshold_for_cost,
)
from overlapcore.models.rows import Rows, TakesRows, as_input, fit_on
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.search import SEARCHES

_ROWS_OF_A_CLASS = 1_000
_ROWS_OF_A_SUB_MODEL = 10
_ROUNDING = 1e-12


class CalibratedThresholdClassifier(TakesRows, MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Calibrate a classifier on inner folds, and set its threshold by a cost or a budget.

    The classifier is fitted on all rows, and again on each inner fold. The held-out scores give
    Platt's sigmoid or, for more classes, a softmax. Each sub-model of a scheme gets its own, so
    that all are on one scale. A grid search is not repeated, and a `ReferenceClassifier` keeps its
    own calibration.

    Parameters
    ----------
    estimator : classifier, optional
        Any classifier or pipeline, even one without scores. By default ``LogisticRegression()``.
    cost : float, optional
        The cost of missing a positive row, in false alarms. Rows are flagged above a probability
        of 1 / (1 + cost).
    budget : float in (0, 1], optional
        The share of rows to flag: at most this of the rows that set the threshold, and so about
        this of new ones. With neither a budget nor a cost, the likeliest class is predicted.
    positive : label, optional
        The class to flag; by default the rarest.
    cv : int, splitter or iterable of (train, test), default=3
        The inner folds. A count gives shuffled stratified folds that keep groups together.
    random_state : int, RandomState or None, default=None
        Shuffles the inner folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    positive_ : label
    estimator_ : classifier
        The classifier, fitted on all rows.
    calibrations_ : dict of callable
        From margins to probabilities: by a scheme's sub-model, and under "" for all rows.
    held_out_ : DataFrame
        The training rows that the inner folds tested: each one's ``true`` class, the classifier's
        ``own`` prediction, and the class ``predicted`` here. They show what to expect of new rows.
    threshold_ : float or None
        The positive class is predicted where its probability is above this.
    n_features_in_, feature_names_in_
        The classifier's own.

    See Also
    --------
    ReferenceClassifier : A strong model that is calibrated already.
    sklearn.model_selection.TunedThresholdClassifierCV : Chooses a threshold for a score.

    References
    ----------
    .. [1] J. Platt, "Probabilistic outputs for support vector machines", Advances in Large Margin
       Classifiers, 1999.
    .. [2] C. Elkan, "The foundations of cost-sensitive learning", IJCAI, 2001.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from sklearn.svm import SVC
    >>> from overlapcore.models import CalibratedThresholdClassifier
    >>> X, y = make_circles((80, 20), noise=0.1, factor=0.3, random_state=0)
    >>> model = CalibratedThresholdClassifier(SVC(), cost=4, random_state=0).fit(X, y)
    >>> model.threshold_, model.predict([[0, 0], [1, 0]]).tolist()
    (0.2, [1, 0])
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)

    def __init__(
        self,
        estimator: Any = None,
        *,
        cost: float | None = None,
        budget: float | None = None,
        positive: Any = None,
        cv: Any = 3,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.cost = cost
        self.budget = budget
        self.positive = positive
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the classifier, calibrate it on held-out rows, and choose the threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Whatever the classifier takes.
        y : array-like of shape (n_samples,)
        groups : array-like of shape (n_samples,), optional
            Passed to the splitter, and to the classifier if it asks for them.

        Returns
        -------
        self
        """
        if not isinstance(X, Rows):
            y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
            check_classification_targets(y)
            X = Rows(*indexable(X, y, groups), shared=True)
        self.estimator_ = fit_on(clone(self._classifier()), X)
        self.classes_ = getattr(self.estimator_, "classes_", np.unique(X.y))
        codes = pd.Index(self.classes_).get_indexer(X.y)
        self._positive = positive_code(self.positive, self.classes_, codes)
        self.positive_ = self.classes_[self._positive]
        self.calibrations_: dict[str, Calibration] = {}
        if calibrates_itself(self.estimator_):
            known = self.estimator_.oof_probabilities_
            tested = np.flatnonzero(np.isfinite(known).all(axis=1))
            own = self.classes_[self.estimator_.rule_(known[tested])]
            self._held_out_logs = np.log(known[tested].clip(min=np.finfo(float).tiny))
        else:
            tested, own = self._calibrate(X, codes)
        self.held_out_ = pd.DataFrame({"true": X.y[tested], "own": own}, index=tested)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        return self.set_threshold()

    def set_threshold(self, X: Any = None) -> Self:
        """Choose the threshold again, without refitting: for another cost, or other rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), optional
            The rows to spend the budget on; by default, the held-out training rows.

        Returns
        -------
        self
        """
        check_is_fitted(self, "held_out_")
        self._least_probability = None if self.cost is None else threshold_for_cost(self.cost)
        self._least_odds = None
        thresholds = [self._least_probability] if self._least_probability else []
        if self.budget is not None:
            logs = self._held_out_logs if X is None else self.predict_log_proba(X)
            odds = exact_log_odds(logs)[:, self._positive]
            self._least_odds = threshold_for_budget(odds, self.budget)
            thresholds.append(float(expit(self._least_odds)))
        self.threshold_ = max(thresholds, default=None)
        self.held_out_ = self.held_out_.assign(predicted=self._decide(self._held_out_logs))
        return self

    def predict_log_proba(self, X: Any) -> Floats:
        """Compute the logarithms of `predict_proba`, which rank rows even where that gives 1.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        logs : ndarray of shape (n_samples, n_classes)
        """
        check_is_fitted(self, "held_out_")
        rows = Rows.of(X)
        if not self.calibrations_:
            probabilities = self.estimator_.predict_proba(as_input(self.estimator_, rows))
            return np.log(probabilities.clip(min=np.finfo(float).tiny))
        return _calibrated_logs(self.calibrations_, *self._margins(self.estimator_, rows))

    def predict_proba(self, X: Any) -> Floats:
        """Estimate calibrated probabilities, for the class shares of the training rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
        """
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Labels:
        """Predict the positive class above the threshold, and otherwise the likeliest other.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        return self._decide(self.predict_log_proba(X))

    def _classifier(self) -> Any:
        return LogisticRegression() if self.estimator is None else self.estimator

    def _decide(self, logs: Floats) -> Labels:
        support, flagged = logs.copy(), np.ones(len(logs), dtype=bool)
        if self._least_probability is not None:
            flagged &= np.exp(logs[:, self._positive]) > self._least_probability
        if self._least_odds is not None:
            flagged &= exact_log_odds(logs)[:, self._positive] > self._least_odds
        if self.threshold_ is not None:
            support[:, self._positive] = np.where(flagged, np.inf, -np.inf)
        return self.classes_[support.argmax(axis=1)]

    def _calibrate(self, rows: Rows, codes: Indices) -> tuple[Indices, Labels]:
        """Returns the rows that the inner folds test, and the classifier's own predictions."""
        folds = inner_folds(rows.X, rows.y, rows.groups, self.cv, self.random_state)
        if not folds:
            raise InputError(
                "A class has too few training rows, groups or periods to calibrate on inner folds."
            )
        held_out = (self._held_out(rows, *fold) for fold in folds)
        margins, routes, own = map(np.concatenate, zip(*held_out, strict=True))
        tested = np.concatenate([test for _, test in folds])
        standard = {
            route: calibrate(margins[members], codes[tested][members])
            for route, members in _by_route(routes)
        }
        self._held_out_logs = _calibrated_logs(standard, margins, routes)
        for route, (centre, spread) in self._scales(self.estimator_, rows).items():
            found = standard.get(route, standard[""])
            slopes = found.slopes / spread
            self.calibrations_[route] = Calibration(slopes, found.intercepts - centre * slopes)
        return tested, own

    def _held_out(self, rows: Rows, train: Indices, test: Indices) -> tuple[Floats, Labels, Labels]:
        """One inner fold's standardised margins, sub-models and predictions."""
        # Another search could choose another C, whose margins have another shape.
        fitted = self.estimator_
        template = fitted.best_estimator_ if isinstance(fitted, SEARCHES) else fitted
        known, unseen = rows.take(train), rows.take(test)
        if takes_kernel(template):
            known, unseen = known.with_columns(train), unseen.with_columns(train)
        known.shared = unseen.shared = True  # They are used again, so must not be changed.
        model = fit_on(clone(template), known)
        scales, (margins, routes) = self._scales(model, known), self._margins(model, unseen)
        for route in np.unique(routes):
            centre, spread = scales.get(route, scales[""])
            margins[routes == route] = (margins[routes == route] - centre) / spread
        return margins, routes, np.ravel(model.predict(as_input(model, unseen)))

    def _scales(self, model: Any, training: Rows) -> dict[str, tuple[Floats, float]]:
        """The centre and spread of each sub-model's margins, on a sample of the training rows.

        Scaled so, the inner folds' models can share a calibration with the final one. Unscaled they
        may not: a linear SVM that gives up on a rare class has margins a thousand times smaller.
        Log odds are on one scale already. Scaled, each model's certain rows would land elsewhere.
        """
        codes, places = places_in_class(training.y, np.random.default_rng(0))
        sample = np.flatnonzero(places < _ROWS_OF_A_CLASS)
        weights = np.maximum(np.bincount(codes) / _ROWS_OF_A_CLASS, 1)[codes[sample]]
        (margins, routes), scales = self._margins(model, training.take(sample)), {}
        if not hasattr(model, "decision_function"):
            return {route: (np.zeros(len(self.classes_)), 1) for route, _ in _by_route(routes)}
        for route, members in _by_route(routes):
            mean = partial(np.average, axis=0, weights=weights[members])
            centre = mean(margins[members])
            spread = np.sqrt(mean((margins[members] - centre) ** 2).mean())
            scales[route] = centre, spread if spread > _ROUNDING else 1
        return scales

    def _margins(self, model: Any, rows: Rows) -> tuple[Floats, Labels]:
        """Rows × classes, and the sub-model that decides each row, or "" if there are none."""
        X = as_input(model, rows)
        if has_scores(model):
            columns = pd.Index(self.classes_).get_indexer(model.classes_)
            margins = in_columns(class_scores(model, X).astype(float), columns, len(self.classes_))
        else:
            margins = (np.reshape(model.predict(X), (-1, 1)) == self.classes_).astype(float)
        if not isinstance(model, Scheme):
            return margins, np.full(len(margins), "")
        # By what it learnt: another fit's M2 may be a fallback, or stand for another class.
        learnt = {each.name: f"{each.description}: {each.classes}" for each in model.models_}
        return margins, pd.Series(model.route(X)).map(learnt).to_numpy(dtype=str)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self._classifier(), BaseEstimator):
            own = get_tags(self._classifier())
            tags.input_tags = own.input_tags
            tags.classifier_tags.multi_class = getattr(own.classifier_tags, "multi_class", True)
        return tags


def _by_route(routes: Labels) -> list[tuple[str, Mask]]:
    """All the rows under "", and then those of each sub-model that has enough."""
    names, sizes = np.unique(routes[routes != ""], return_counts=True)
    own = [(str(name), routes == name) for name in names[sizes >= _ROWS_OF_A_SUB_MODEL]]
    return [("", np.ones(len(routes), dtype=bool)), *own]


def _calibrated_logs(by_route: dict[str, Calibration], margins: Floats, routes: Labels) -> Floats:
    logs = np.empty(margins.shape)
    for route in np.unique(routes):
        logs[routes == route] = by_route.get(route, by_route[""]).logs(margins[routes == route])
    return logs


def calibrates_itself(model: Any) -> bool:
    """Whether a fitted model was calibrated on inner folds, as the reference model is."""
    return bool(np.isfinite(getattr(model, "oof_probabilities_", np.nan)).any())


def takes_kernel(model: Any) -> bool:
    """Whether the columns of its X stand for rows too."""
    return isinstance(model, BaseEstimator) and get_tags(model).input_tags.pairwise
