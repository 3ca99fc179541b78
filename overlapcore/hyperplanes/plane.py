"""One linear C-SVM: its hyperplane, whether that is degenerate, and the bounds from its dual."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import compute_class_weight

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.models.linear_solver import solve

NO_ROWS = "it has no rows to learn from"
ONE_CLASS = "its rows are all of one class"
NO_DIRECTION = "its classes are too mixed for any plane to do better, so the optimum is w = 0"
ONE_ANSWER = "its best plane has all its rows on one side"

ClassWeight = str | Mapping[bool, float] | None

_TOLERANCE = 1e-4
_NEGLIGIBLE = 1e-2


@dataclass(frozen=True)
class ClassBound:
    """One class's part in equations 11–15 of Xiong et al. (2013)."""

    rows: int
    cost: float
    """C times the class's weight: the largest α that one of its rows can have."""
    alpha_sum: float
    """Δ, which is the same for both classes (equation 11)."""
    margin_errors: int
    """Rows whose α is at that limit: on or inside the margin, or on the wrong side."""

    @property
    def most_errors(self) -> float:
        """Δ′ = Δ/C, the bound on `margin_errors` (equations 12–14)."""
        return self.alpha_sum / self.cost

    @property
    def most_error_share(self) -> float:
        """Δ′ as a share of the class's rows (equation 15)."""
        return self.most_errors / self.rows


@dataclass(frozen=True, eq=False)
class Plane:
    """A fitted linear SVM, which predicts the positive class where w·x + b > 0.

    Attributes
    ----------
    w : ndarray of shape (n_features,)
        The normal. If it is exactly zero, the sign of `b` gives one prediction for every row.
    b : float
        The intercept.
    degenerate : str or None
        Why the plane does not divide its training rows; None if it does.
    rows, support : ndarray of int
        The indices in X of its training rows, and of its support vectors.
    answers_positive : bool or None
        Whether a degenerate plane predicts positive for all its rows. None if it is not degenerate,
        or has no rows.
    bounds : (ClassBound, ClassBound) or None
        The bounds on margin errors, for the positive class and the negative. None unless its rows
        hold both classes.
    converged : bool
        False if the solver reached its limit of work first.

    See Also
    --------
    fit_hyperplanes : Fits the four planes h1–h4.

    Examples
    --------
    >>> from overlapcore import fit_hyperplanes
    >>> planes = fit_hyperplanes([[-2], [-1], [1], [2]], list("aabb"), positive="b", keep=1, C=10)
    >>> planes.h1.decision_function([[-1], [3]]).round(3).tolist()
    [-1.0, 3.0]
    """

    w: Floats
    b: float
    degenerate: str | None
    rows: Indices = field(repr=False)
    support: Indices = field(repr=False)
    answers_positive: bool | None = None
    bounds: tuple[ClassBound, ClassBound] | None = field(default=None, repr=False)
    converged: bool = field(default=True, repr=False)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Compute w·x + b for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            Positive for the positive class. The margins lie at ±1.
        """
        return np.asarray(X, dtype=np.float64) @ self.w + self.b


def fit_plane(
    X: Floats, is_positive: Mask, rows: Indices, C: float, class_weight: ClassWeight
) -> Plane:
    """Fit a linear SVM on these rows of X. "balanced" weights are computed from these rows."""
    zero, targets = np.zeros(X.shape[1]), is_positive[rows]
    if len(rows) == 0:
        return Plane(zero, 0.0, NO_ROWS, rows, rows)
    if targets.all() or not targets.any():
        answer = bool(targets[0])
        return Plane(zero, 1.0 if answer else -1.0, ONE_CLASS, rows, rows[:0], answer)

    costs = np.full(2, float(C))
    if class_weight is not None:
        costs *= compute_class_weight(class_weight, classes=np.array([False, True]), y=targets)
    centre = X[rows].mean(axis=0)
    centred = X[rows] - centre
    w, intercept, alpha, converged = solve(centred, targets, costs, _TOLERANCE)
    bounds = _bound(alpha[targets], costs[1]), _bound(alpha[~targets], costs[0])
    plane = partial(
        Plane, rows=rows, support=np.sort(rows[alpha > 0]), bounds=bounds, converged=converged
    )
    if _is_round_off(w, centred, bounds[0].alpha_sum):
        return plane(zero, intercept, NO_DIRECTION, answers_positive=intercept > 0)
    b, answers = intercept - float(w @ centre), centred @ w + intercept > 0
    if answers.all() or not answers.any():
        return plane(w, b, ONE_ANSWER, answers_positive=bool(answers[0]))
    return plane(w, b, None)


def _is_round_off(w: Floats, centred: Floats, alpha_sum: float) -> bool:
    """Whether w is zero, apart from the solver's round-off.

    A small C or small units also give a short w. But w/Σα is the gap between the classes'
    α-weighted means, and that closes only if the optimum is zero.
    """
    spread = np.sqrt(centred.var(axis=0).sum())
    gap = np.linalg.norm(w) / alpha_sum
    return bool(np.ptp(centred @ w) < _NEGLIGIBLE and gap <= _NEGLIGIBLE * spread)


def _bound(alpha: Floats, cost: float) -> ClassBound:
    at_limit = int(np.sum(alpha >= cost * (1 - 1e-9)))
    return ClassBound(len(alpha), float(cost), float(alpha.sum()), at_limit)
