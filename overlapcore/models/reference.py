"""The reference model: a strong, calibrated yardstick for how well classes can be told apart."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.data.splitting import (
    groups_by_class,
    has_times,
    inner_folds,
    places_in_class,
    without_times,
)
from overlapcore.errors import InputError
from overlapcore.models.decision import (
    Calibration,
    by_class,
    calibrate,
    calibrate_by_fold,
    check_scoring,
    choose_rule,
    in_columns,
    positive_code,
    threshold_for_cost,
)
from overlapcore.models.kernel import one_thread
from overlapcore.models.reference_members import KERNEL_ROWS, MEMBERS, MOST_ROWS, Margins
from overlapcore.models.rows import Rows, TakesRows

_CHUNK_ROWS = 4_096
_UNCALIBRATED = (
    "The reference model is not calibrated: a class has too few rows, groups or periods for "
    "inner folds."
)
_NOT_REFITTED = "The reference model's lesser members were fitted on all rows but one inner fold."
_STOPPED_EARLY = "One of the reference model's SVMs reached its limit of work before it converged."

_Fitted = dict[str, tuple[Margins, Indices]]
"""Each fitted member, with the classes that its training rows had."""


class ReferenceClassifier(TakesRows, ClassifierMixin, BaseEstimator):
    """Varied learners, averaged and calibrated out of fold, with a threshold for a score or cost.

    This is overlapcore's own addition, and is in neither paper. Its members are logistic
    regression, an additive model, a Gaussian for each class, three RBF SVMs (one on screened
    columns), extra trees and boosted trees. It standardises every column but those of 0 and 1.
    For text or missing values, put a `Preprocessor` before it.

    Parameters
    ----------
    scoring : str, default="f1_macro"
        What `predict` aims at: "f1_macro", "f1" (of the positive class), "g_mean",
        "balanced_accuracy", "matthews_corrcoef" or "accuracy". The probabilities do not depend
        on it, so `predict` need not give the most probable class.
    cost : float, optional
        The cost of missing a positive row, in false alarms. It overrides `scoring`: rows are
        flagged above a probability of 1 / (1 + cost).
    random_state : int, RandomState or None, default=None
        Seeds the folds, the trees and the samples of a large table.
    positive : label, optional
        The class of interest; by default the rarest.
    cv : int or splitter, default=5
        The inner folds. A count gives shuffled stratified folds that keep groups together.
    calibration_rows : int, optional
        Fit no more inner folds once they have tested this many rows of every class, counting a
        group as one row. A member with less than an equal share of the weight then keeps its last
        fold's fit, unless that fold is in time order or leaves rows out. By default all are fitted.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    positive_ : label
    threshold_ : float or None
        The positive class is predicted where its probability is above this. With more than two
        classes it is None, unless `cost` or "f1" singles that class out.
    rule_ : callable
        Turns probabilities into positions in `classes_`, as `predict` does.
    oof_probabilities_ : ndarray of shape (n_samples, n_classes)
        Each training row's probabilities, from members and a calibration fitted on other folds.
        NaN for a row that no fold tests, such as the earliest in time.
    weights_ : dict of str to float
        Each member's share of the average.
    approximations_ : tuple of str
        A sentence for each shortcut, such as a sample of a large table or an SVM stopped early.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    diagnose : Uses this model to estimate the error that overlap leaves.
    sklearn.ensemble.StackingClassifier : Stacking with members of your choice.

    References
    ----------
    .. [1] D. Wolpert, "Stacked generalization", Neural Networks 5, 1992.
    .. [2] J. Platt, "Probabilistic outputs for support vector machines", Advances in Large Margin
       Classifiers, 1999.
    .. [3] C. Elkan, "The foundations of cost-sensitive learning", IJCAI, 2001.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from overlapcore import ReferenceClassifier
    >>> X, y = make_circles((80, 20), noise=0.1, factor=0.3, random_state=0)
    >>> model = ReferenceClassifier(cost=4, random_state=0).fit(X, y)
    >>> model.threshold_, model.predict([[0, 0], [1, 0]]).tolist()
    (0.2, [1, 0])
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)

    def __init__(
        self,
        scoring: str = "f1_macro",
        cost: float | None = None,
        random_state: int | RandomState | None = None,
        *,
        positive: Any = None,
        cv: Any = 5,
        calibration_rows: int | None = None,
    ) -> None:
        self.scoring = scoring
        self.cost = cost
        self.random_state = random_state
        self.positive = positive
        self.cv = cv
        self.calibration_rows = calibration_rows

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Score the rows out of fold, calibrate, choose the threshold, and refit on all rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Class labels.
        groups : array-like of shape (n_samples,), optional
            Passed to the splitter. With a count of folds, each group stays within one fold.

        Returns
        -------
        self
        """
        training = Rows.of(X, y, groups)
        self.classes_, rows, codes = training.classes, training.values, training.codes
        validate_data(self, training.X, skip_check_array=True)
        self._check_parameters()
        positive = positive_code(self.positive, self.classes_, codes)
        self.positive_ = self.classes_[positive]

        # Standardising a rare 0/1 column would let it dominate every distance.
        self._measured = ~np.isin(rows, (0, 1)).all(axis=0)
        self._scaler = StandardScaler().set_output(transform="default").fit(rows)
        rows = self._scaled(rows)
        rng = check_random_state(self.random_state)
        seed = rng.randint(2**31 - 1)
        places = _places_in_sample(codes, rng)

        def fit_members(part: Indices | slice, fitted: _Fitted) -> _Fitted:
            """All the members on these rows, but for those that are already `fitted`."""
            sample = rows[part], codes[part], places[part], seed
            return {name: fitted.get(name) or _fit_member(name, *sample) for name in MEMBERS}

        unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
        with one_thread(), unchecked:
            margins, fold_of, spare = self._out_of_fold(training, rows, seed, fit_members)
            self.approximations_ = _sampling_notes(len(rows))
            self.oof_probabilities_ = np.full(margins.shape[:2], np.nan)
            if (tested := fold_of >= 0).any():
                margins, truth = margins[tested], codes[tested]
                self._calibration = calibrate(margins, truth)
                self.oof_probabilities_[tested] = calibrate_by_fold(margins, truth, fold_of[tested])
                self.weights_ = _shares(self._calibration, margins)
                spare = {n: spare[n] for n in spare if self.weights_[n] < 1 / len(MEMBERS)}
                self._members = fit_members(slice(None), spare)
            else:
                self._members = fit_members(slice(None), {})
                margins = self._margins(self._members, rows)
                equal = np.full(len(MEMBERS), 1 / len(MEMBERS))
                self._calibration = Calibration(equal, np.zeros(len(self.classes_)))
                self.weights_ = _shares(self._calibration, margins)
                self.approximations_ += (_UNCALIBRATED,)

        self.approximations_ += (_NOT_REFITTED,) if spare else ()
        if any(getattr(member, "stopped_early", False) for member, _ in self._members.values()):
            self.approximations_ += (_STOPPED_EARLY,)
        self.rule_ = choose_rule(self._calibration(margins), positive, self.scoring, self.cost)
        self.threshold_ = self.rule_.threshold
        return self

    def _out_of_fold(
        self, training: Rows, rows: Floats, seed: int, fit_members: Callable[..., _Fitted]
    ) -> tuple[Floats, Indices, _Fitted]:
        """Margins and folds for enough rows to calibrate on, and any members that need no refit.

        An untested row's fold is -1.
        """
        margins = np.full((len(rows), len(self.classes_), len(MEMBERS)), np.nan)
        fold_of = np.full(len(rows), -1)
        folds = inner_folds(rows, training.codes, training.groups, self.cv, seed)
        # Of folds in time order, the last learns from the most rows.
        for fold, (train, test) in reversed(list(enumerate(folds))):
            members = fit_members(train, {})
            margins[test], fold_of[test] = self._margins(members, rows[test]), fold
            if self._can_calibrate(training, fold_of >= 0):
                in_order = has_times(training.groups) or train.max() < test.min()
                must_refit = in_order or len(train) + len(test) < len(rows)
                return margins, fold_of, {} if must_refit else members
        return margins, fold_of, {}

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Estimate calibrated probabilities, for the class shares of the training rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            Columns are in the order of `classes_`.
        """
        check_is_fitted(self)
        if isinstance(X, Rows):
            return X.ask(self, "predict_proba")
        rows = self._scaled(validate_data(self, X, dtype=np.float64, reset=False))
        with one_thread():
            return self._calibration(self._margins(self._members, rows))

    def predict(self, X: ArrayLike) -> Labels:
        """Predict the class labels that are best for `scoring` or `cost`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        probabilities = self.predict_proba(X)
        return self.classes_[self.rule_(probabilities)]

    def _check_parameters(self) -> None:
        check_scoring(self.scoring)
        if self.cost is not None:
            threshold_for_cost(self.cost)
        rows = self.calibration_rows
        if rows is not None and not (isinstance(rows, Integral) and int(rows) > 0):
            raise InputError(f"calibration_rows must be a whole number from 1 up, not {rows!r}.")

    def _can_calibrate(self, training: Rows, tested: Mask) -> bool:
        groups = None if training.groups is None else without_times(training.groups[tested])
        sizes = groups_by_class(training.codes[tested], groups)
        return len(sizes) == len(self.classes_) and sizes.min() >= (self.calibration_rows or np.inf)

    def _scaled(self, X: Floats) -> Floats:
        return np.where(self._measured, self._scaler.transform(X), X)

    def _margins(self, members: _Fitted, X: Floats) -> Floats:
        """Rows × classes × members. A class that a member never saw gets the row's lowest."""
        margins = np.empty((len(X), len(self.classes_), len(members)))
        for start in range(0, len(X), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            for column, (member, known) in enumerate(members.values()):
                values = by_class(member(X[chunk]))
                margins[chunk, :, column] = in_columns(values, known, len(self.classes_))
        return margins


def _places_in_sample(codes: Indices, rng: RandomState) -> Indices:
    """Each row's place in a random queue in which the classes take turns.

    Its first n rows are a sample that keeps the small classes whole. Every fold draws on the same
    sample, so all see the same class shares, and calibrating on all rows undoes the shift.
    """
    return np.argsort(np.lexsort(places_in_class(codes, rng)))


def _fit_member(
    name: str, X: Floats, codes: Indices, places: Indices, seed: int
) -> tuple[Margins, Indices]:
    kept = places < MEMBERS[name].most_rows
    return MEMBERS[name].fit(X[kept], codes[kept], seed), np.unique(codes[kept])


def _shares(calibration: Calibration, margins: Floats) -> dict[str, float]:
    spread = (margins - margins.mean(axis=1, keepdims=True)).std(axis=0).mean(axis=0)
    influence = calibration.slopes * spread + np.finfo(float).tiny
    return dict(zip(MEMBERS, (influence / influence.sum()).tolist(), strict=True))


def _sampling_notes(n_rows: int) -> tuple[str, ...]:
    return tuple(
        f"The reference model fitted its {members} on {most:,} rows, keeping the small classes."
        for members, most in (("SVMs", KERNEL_ROWS), ("other members", MOST_ROWS))
        if n_rows > most
    )
