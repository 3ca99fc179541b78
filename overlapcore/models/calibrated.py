"""Calibrated probabilities for any classifier, and the threshold that a cost or a budget sets."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.utils import Tags, check_array, column_or_1d, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from overlapcore.arrays import Floats, Labels
from overlapcore.data.splitting import inner_folds, places_in_class
from overlapcore.errors import InputError
from overlapcore.models.decision import (
    Calibration,
    DecisionRule,
    by_class,
    calibrate,
    in_columns,
    log_odds,
    positive_code,
    threshold_for_budget,
    threshold_for_cost,
)
from overlapcore.models.rows import Rows, TakesRows, as_input, fit_on

_ROWS_OF_A_CLASS = 1_000
_ROUNDING = 1e-12


class CalibratedThresholdClassifier(TakesRows, MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Calibrate a classifier on inner folds, and set its threshold by a cost or a budget.

    The classifier is fitted on all rows, and again on each inner fold. The held-out scores give
    Platt's sigmoid or, for more classes, a softmax. A grid search is not repeated, and a
    `ReferenceClassifier` keeps its own calibration.

    Parameters
    ----------
    estimator : classifier, optional
        Any classifier or pipeline, even one without scores. By default ``LogisticRegression()``.
    cost : float, optional
        The cost of missing a positive row, in false alarms. Rows are flagged above a probability
        of 1 / (1 + cost).
    budget : float in (0, 1], optional
        The largest share of rows to flag. With neither this nor a cost, the likeliest class is
        predicted.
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
    calibration_ : callable or None
        From its margins to probabilities. None if it calibrates itself.
    held_out_probabilities_ : ndarray of shape (n_tested, n_classes)
        Those of the training rows that the inner folds tested.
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
        self.calibration_: Calibration | None = None
        if calibrates_itself(self.estimator_):
            known = self.estimator_.oof_probabilities_
            self.held_out_probabilities_ = known[np.isfinite(known).all(axis=1)]
        else:
            margins, tested = self._held_out_margins(X)
            standard = calibrate(margins, codes[tested])
            centre, spread = self._margin_scale(self.estimator_, X)
            slopes = standard.slopes / spread
            self.calibration_ = Calibration(slopes, standard.intercepts - centre * slopes)
            self.held_out_probabilities_ = standard(margins)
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
        check_is_fitted(self, "held_out_probabilities_")
        thresholds = [] if self.cost is None else [threshold_for_cost(self.cost)]
        if self.budget is not None:
            probabilities = self.held_out_probabilities_ if X is None else self.predict_proba(X)
            thresholds.append(threshold_for_budget(probabilities[:, self._positive], self.budget))
        self.threshold_ = max(thresholds, default=None)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Estimate calibrated probabilities, for the class shares of the training rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
        """
        check_is_fitted(self, "threshold_")
        if self.calibration_ is None:
            return self.estimator_.predict_proba(as_input(self.estimator_, Rows.of(X)))
        return self.calibration_(self._margins(self.estimator_, Rows.of(X)))

    def predict(self, X: Any) -> Labels:
        """Predict the positive class above the threshold, and otherwise the likeliest other.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        probabilities = self.predict_proba(X)
        rule = DecisionRule(np.ones(len(self.classes_)), self._positive, self.threshold_)
        return self.classes_[rule(probabilities)]

    def _classifier(self) -> Any:
        return LogisticRegression() if self.estimator is None else self.estimator

    def _held_out_margins(self, rows: Rows) -> tuple[Floats, Labels]:
        """Standardised margins from the inner folds' models, and the rows that they are for."""
        folds = inner_folds(rows.X, rows.y, rows.groups, self.cv, self.random_state)
        if not folds:
            raise InputError(
                "A class has too few training rows, groups or periods to calibrate on inner folds."
            )
        # Another search could choose another C, whose margins have another shape.
        fitted = self.estimator_
        template = fitted.best_estimator_ if isinstance(fitted, GridSearchCV) else fitted
        margins = []
        for train, test in folds:
            known, unseen = rows.take(train), rows.take(test)
            if takes_kernel(template):
                known, unseen = known.with_columns(train), unseen.with_columns(train)
            known.shared = True  # It is used again, so the model must not change it.
            model = fit_on(clone(template), known)
            centre, spread = self._margin_scale(model, known)
            margins.append((self._margins(model, unseen) - centre) / spread)
        return np.vstack(margins), np.concatenate([test for _, test in folds])

    def _margin_scale(self, model: Any, training: Rows) -> tuple[Floats, float]:
        """The centre and spread of a model's margins on a sample of its own training rows.

        Scaled so, the inner folds' models can share a calibration with the final one. Unscaled they
        may not: a linear SVM that gives up on a rare class has margins a thousand times smaller.
        """
        codes, places = places_in_class(training.y, np.random.default_rng(0))
        sample = np.flatnonzero(places < _ROWS_OF_A_CLASS)
        weights = np.maximum(np.bincount(codes) / _ROWS_OF_A_CLASS, 1)[codes[sample]]
        margins = self._margins(model, training.take(sample))
        centre = np.average(margins, axis=0, weights=weights)
        spread = np.sqrt(np.average((margins - centre) ** 2, axis=0, weights=weights).mean())
        return centre, spread if spread > _ROUNDING else 1

    def _margins(self, model: Any, rows: Rows) -> Floats:
        X = as_input(model, rows)
        if not has_scores(model):
            return (np.reshape(model.predict(X), (-1, 1)) == self.classes_).astype(float)
        if hasattr(model, "decision_function"):
            own = by_class(model.decision_function(X))
        else:
            own = log_odds(model.predict_proba(X))
        columns = pd.Index(self.classes_).get_indexer(model.classes_)
        return in_columns(own, columns, len(self.classes_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self._classifier(), BaseEstimator):
            own = get_tags(self._classifier())
            tags.input_tags = own.input_tags
            tags.classifier_tags.multi_class = getattr(own.classifier_tags, "multi_class", True)
        return tags


def calibrates_itself(model: Any) -> bool:
    """Whether a fitted model was calibrated on inner folds, as the reference model is."""
    return bool(np.isfinite(getattr(model, "oof_probabilities_", np.nan)).any())


def takes_kernel(model: Any) -> bool:
    """Whether the columns of its X stand for rows too."""
    return isinstance(model, BaseEstimator) and get_tags(model).input_tags.pairwise


def has_scores(model: Any) -> bool:
    """Whether a fitted classifier gives one score per class. "ovo" gives one per pair."""
    if not (hasattr(model, "decision_function") or hasattr(model, "predict_proba")):
        return False
    shapes = (v for name, v in model.get_params().items() if name.endswith("function_shape"))
    return len(model.classes_) == 2 or "ovo" not in shapes
