"""Support vector data description: the smallest ball round a class, in RBF feature space."""

from collections.abc import Iterable
from functools import cache
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore import defaults
from overlapcore.arrays import Floats, Labels, Mask
from overlapcore.errors import InputError
from overlapcore.models.kernel import (
    KeptKernels,
    SortedRows,
    rbf_grid_sums,
    rbf_sums,
    rbf_sums_reach,
)
from overlapcore.models.svdd_solver import GAMMA, solve_approximately, solve_exactly, widest_kernel
from overlapcore.models.width import (
    AUTO,
    Shares,
    Splits,
    Width,
    WidthSearch,
    coverage_bar,
    own_folds,
    search_widths,
)

DEFAULT_NU, DEFAULT_WIDTH = defaults.NU, defaults.WIDTH
# The most rows that each solver fits exactly.
EXACT_UP_TO = {"auto": 20_000, "fast": 2_500, "exact": np.inf}
# If at most this many rows may lie outside, single rows shape the ball and the exact fit is quick,
# so it is always used.
_FEW_OUTSIDE = 20

INNER, BOUNDARY, OUTER = 0, 1, 2
ROW_KINDS = ("inner", "boundary", "outer")


class SVDD(OutlierMixin, BaseEstimator):
    """Support vector data description with the kernel exp(−‖x − y‖²/(2σ²)).

    It finds the smallest ball in feature space that holds most of the training rows.
    Rows on the boundary count as inside, so at most νn training rows are outside. The result does
    not depend on the order of the rows. The input is not scaled.

    Parameters
    ----------
    nu : float in (0, 1], default=0.1
        The largest share of training rows that may lie outside.
    width : float or "auto", default=0.5
        σ in units of the training rows' root-mean-square pairwise distance (taken as 1 if the
        rows are identical). "auto" takes the narrowest of 14 widths from 0.05 to 3 whose boundary
        holds 80% of held-out rows at ν = 0.1 (in proportion to 1 − ν otherwise), or else the one
        that comes closest. It uses 5 folds. Above 1,000 rows it uses a sample, and the
        narrowest width rises with the rows, to 0.3 at 2,500.
    sigma : float, optional
        σ in the units of X. If given, `width` is ignored.
    solver : {"auto", "fast", "exact"}, default="auto"
        Above 20,000 rows (unless νn ≤ 20), "auto" confines the ball's centre to the span of a small
        sample, so that fitting and scoring take time linear in the rows. That is close to exact
        near the default width, and less so for narrow kernels. "fast" does so above 2,500 rows,
        and "exact" never.

    Attributes
    ----------
    width_ : float
        The width used: as given, as chosen by "auto", or as `sigma` implies.
    width_search_ : WidthSearch or None
        If "auto" chose it: the ``widths`` tried, their held-out ``coverages``, the ``bar``, the
        chosen ``width``, its ``coverage``, and whether that ``reached`` the bar.
    sigma_, gamma_ : float
        σ, and γ = 1/(2σ²).
    radius_ : float
        R, in feature space.
    support_, support_vectors_, dual_coef_ : ndarray
        The indices of the rows with α > 0, those rows, and their α, which sums to 1.
    row_kinds_ : ndarray of shape (n_samples,)
        `INNER` (α = 0), `BOUNDARY` (α > 0, on the boundary) or `OUTER` (outside), per training row.
    offset_ : float
        −R², less the solver's tolerance: ``decision_function = score_samples − offset_``.
    approximate_ : bool
        Whether the fit is approximate.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    OverlapDetector : One SVDD per class, to find where classes overlap.
    sklearn.svm.OneClassSVM : The same boundary for an RBF kernel, parametrised by γ.

    References
    ----------
    .. [1] D. Tax and R. Duin, "Support vector data description", Machine Learning 54(1), 2004.

    Examples
    --------
    >>> from overlapcore import SVDD
    >>> svdd = SVDD().fit([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> svdd.predict([[1, 1], [5, 5]]).tolist()
    [1, -1]
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)
    _kernels: KeptKernels | None = None
    """Those of the training rows, which a search shares among its SVDDs."""

    def __init__(
        self,
        nu: float = DEFAULT_NU,
        width: Width = DEFAULT_WIDTH,
        sigma: float | None = None,
        solver: str = "auto",
    ) -> None:
        self.nu = nu
        self.width = width
        self.sigma = sigma
        self.solver = solver

    def fit(self, X: ArrayLike, y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Find the smallest ball around the rows of X.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored
        groups : array-like of shape (n_samples,), optional
            A width of "auto" is chosen on folds that keep each group together.

        Returns
        -------
        self
        """
        rows = validate_data(self, X, dtype=np.float64)
        check_consistent_length(rows, groups)
        return self._fit(rows, None if groups is None else np.asarray(groups))

    def decision_function(self, X: ArrayLike) -> Floats:
        """Compute R² − d², where d is a row's distance from the centre in feature space.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            Zero or more is inside the boundary.
        """
        check_is_fitted(self)
        return self._decision(validate_data(self, X, dtype=np.float64, reset=False))

    def decision_grid(self, xs: ArrayLike, ys: ArrayLike) -> Floats:
        """Evaluate `decision_function` on a grid, for an SVDD of two features.

        Parameters
        ----------
        xs, ys : array-like of shape (n_xs,) and (n_ys,)
            The grid's values of the first feature, and of the second.

        Returns
        -------
        scores : ndarray of shape (n_ys, n_xs)
        """
        check_is_fitted(self)
        if self.n_features_in_ != 2:
            raise InputError(f"A grid needs an SVDD of 2 features, not {self.n_features_in_}.")
        xs, ys = np.asarray(xs, dtype=np.float64), np.asarray(ys, dtype=np.float64)
        grid = rbf_grid_sums(xs, ys, self._centres, 2 * self._weights, self.gamma_)
        grid -= 2 * self._threshold
        return grid

    def score_samples(self, X: ArrayLike) -> Floats:
        """Compute −d², the negated squared distance from the centre in feature space.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            Higher is nearer the centre.
        """
        return self.decision_function(X) + self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.int_]:
        """Predict whether each row is an inlier.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
            +1 inside or on the boundary, −1 outside.
        """
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def _fit(self, X: Floats, groups: Labels | None = None, others: Floats | None = None) -> Self:
        """`others` are the other classes' rows, which only the choice of a width looks at."""
        self._check_parameters()
        self.n_features_in_ = X.shape[1]
        rows = self._kernels or SortedRows(X)
        order = rows.order
        searching = self.width == AUTO and self.sigma is None
        self.width_search_ = (
            suggest_width(self, own_folds(X, groups, others), len(X)) if searching else None
        )
        self.width_, self.sigma_ = self._width_and_sigma(rows.spread, len(X))
        self.gamma_ = GAMMA / self.sigma_**2
        Z = rows.centred / self.sigma_
        self.approximate_ = len(X) > EXACT_UP_TO[self.solver] and self.nu * len(X) > _FEW_OUTSIDE
        if self.approximate_:
            solution = solve_approximately(Z, self.nu)
        else:
            kept = self._kernels
            solution = solve_exactly(Z, self.nu, kept.to(kept.rows, self.gamma_) if kept else None)
        self._centres, self._weights = X[order[solution.centres]], solution.weights
        self._sorted_alpha = solution.alpha

        alpha, sums = np.empty((2, len(X)))
        alpha[order], sums[order] = solution.alpha, solution.sums
        self.support_ = np.flatnonzero(alpha)
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = alpha[self.support_]
        self._threshold = solution.level - solution.slack
        kinds = np.where(sums < self._threshold, OUTER, np.where(alpha > 0, BOUNDARY, INNER))
        self.row_kinds_ = kinds.astype(np.int8)
        squared_radius = 1 + float(solution.alpha @ solution.sums) - 2 * solution.level
        self.radius_ = squared_radius**0.5 if squared_radius > solution.slack else 0.0
        self.offset_ = -squared_radius - 2 * solution.slack
        return self

    def _decision(self, X: Floats) -> Floats:
        if self._kernels is None:
            sums = rbf_sums(X, self._centres, self._weights, self.gamma_)
        else:
            sums = self._kernels.to(X, self.gamma_) @ self._sorted_alpha
        return 2 * (sums - self._threshold)

    def _is_inside(self, X: Floats) -> Mask:
        if self._kernels or self.approximate_:
            return self._decision(X) >= 0
        return rbf_sums_reach(self._threshold, X, self._centres, self._weights, self.gamma_)

    def _check_parameters(self) -> None:
        if not (_is_positive(self.nu) and self.nu <= 1):
            raise InputError(f"nu must be above 0 and at most 1, not {self.nu!r}.")
        if not (self.width == AUTO if isinstance(self.width, str) else _is_positive(self.width)):
            raise InputError(f"width must be a positive number or 'auto', not {self.width!r}.")
        if self.sigma is not None and not _is_positive(self.sigma):
            raise InputError(f"sigma must be a positive number or None, not {self.sigma!r}.")
        if self.solver not in EXACT_UP_TO:
            raise InputError(f"solver must be 'auto', 'fast' or 'exact', not {self.solver!r}.")

    def _width_and_sigma(self, spread: float, n_rows: int) -> tuple[float, float]:
        if self.sigma is None:
            width = float(self.width_search_.width if self.width_search_ else self.width)
            sigma = width * (spread or 1.0)
        else:
            width, sigma = float(self.sigma) / (spread or 1.0), float(self.sigma)
        widest = widest_kernel(n_rows)
        if 0 < spread * widest < sigma:
            raise InputError(
                f"The kernel is too wide to tell these {n_rows:,} rows apart. "
                f"Use a width of at most {widest:g}, which is σ = {spread * widest:.3g}."
            )
        if not 1e-150 < sigma < 1e150:
            raise InputError(f"σ = {sigma:g} is too extreme to compute with. Scale the features.")
        return width, sigma


def held_out_coverage(svdd: SVDD, splits: Splits) -> float:
    """The share of held-out rows inside `svdd` when refitted to each fold. NaN without folds."""
    # The private methods skip validation, which costs as much as a small fit.
    return _share_inside((svdd._fit(fold.train), fold.held) for fold in splits)


def suggest_width(svdd: SVDD, splits: Splits, n_rows: int) -> WidthSearch:
    """Search the folds of a class of `n_rows` for the width that suits `svdd`'s ν."""
    svdd._check_parameters()
    if not splits:
        return WidthSearch(DEFAULT_WIDTH, coverage_bar(svdd.nu))

    @cache
    def fitted(width: float, fold: int) -> SVDD:
        return SVDD(svdd.nu, width, solver=svdd.solver)._fit(splits[fold].train)

    def shares_at(width: float) -> Shares:
        fits = [(fitted(width, number), fold) for number, fold in enumerate(splits)]
        coverage = _share_inside((fit, fold.held) for fit, fold in fits)
        others = [(fit, fold.others) for fit, fold in fits if len(fold.others)]
        return Shares(coverage, _share_inside(others) if others else 0.0)

    def estimate_at(width: float) -> float:
        # Only a support vector can fall outside when it is left out.
        return float(np.mean(fitted(width, len(splits) - 1).row_kinds_ == INNER))

    return search_widths(svdd.nu, n_rows, shares_at, estimate_at)


def _share_inside(tests: Iterable[tuple[SVDD, Floats]]) -> float:
    inside = [svdd._is_inside(held) for svdd, held in tests]
    return float(np.concatenate(inside).mean()) if inside else np.nan


def _is_positive(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) < np.inf
