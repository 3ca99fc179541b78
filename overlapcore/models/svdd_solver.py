"""The SVDD's dual problem, for rows in units of σ."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.svm import OneClassSVM

from overlapcore.errors import InputError
from overlapcore.models.kernel import Floats, rbf_sums

# γ = 1/(2σ²), and the rows come in units of σ.
_GAMMA = 0.5
# libsvm keeps kernel values in single precision. Where they differ from 1 by less than this,
# it is given K − 1, which has the same optimum and keeps its digits.
_LOW_CONTRAST = 1e-2
_MAX_PRECOMPUTED_ROWS = 2_000
# The widest kernels, as `width`, that leave three good digits in double and in single precision.
_MAX_WIDTH_PRECOMPUTED = 1e5
_MAX_WIDTH = 1e3
_MAX_ITERATIONS = 20_000_000


@dataclass(frozen=True)
class Solution:
    """A solved dual. A point is inside if its Σⱼ αⱼK(x, xⱼ) is at least ``level − slack``.

    `alpha` and `sums` hold α and that sum for each training row.
    """

    alpha: Floats
    sums: Floats
    level: float
    slack: float


def solve_exactly(Z: Floats, nu: float) -> Solution:
    """Minimise αᵀKα subject to Σα = 1 and 0 ≤ α ≤ 1/(νn). Z is centred and in units of σ."""
    n = len(Z)
    nu = max(nu, 1 / n)  # below this the bound on α is slack anyway
    contrast = _contrast(Z)
    tolerance = max(1e-6 * contrast, 1e-14 * nu * n)
    alpha = np.full(n, 1 / n) if nu == 1 else _libsvm(Z, nu, contrast, tolerance)
    support = alpha > 0
    sums = rbf_sums(Z, Z[support], alpha[support], _GAMMA)
    level = _level(sums, support, bounded=alpha * nu * n > 1 - 1e-12)
    return Solution(alpha, sums, level, slack=tolerance / (nu * n) + 1e-7 * contrast)


def _contrast(Z: Floats) -> float:
    """About 1 − K for a typical pair of distinct rows: the scale of all tolerances."""
    norms = np.einsum("ij,ij->i", Z, Z)
    norms = np.sort(norms[norms > 0])
    return min(1.0, float(norms[len(norms) // 2])) if len(norms) else 1e-6


def _libsvm(Z: Floats, nu: float, contrast: float, tolerance: float) -> Floats:
    """With an RBF kernel, libsvm's one-class problem is the SVDD's, with α scaled by νn."""
    solver = OneClassSVM(nu=nu, gamma=_GAMMA, tol=tolerance, max_iter=_MAX_ITERATIONS)
    rows = Z
    if contrast < _LOW_CONTRAST:
        precompute = len(Z) <= _MAX_PRECOMPUTED_ROWS
        _refuse_too_wide(Z, _MAX_WIDTH_PRECOMPUTED if precompute else _MAX_WIDTH)
        if precompute:
            solver.kernel = "precomputed"
            rows = np.expm1(-_GAMMA * cdist(Z, Z, "sqeuclidean"))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        solver.fit(rows)
    if solver.fit_status_:
        raise InputError("The SVDD did not converge. Try another ν or a narrower kernel.")
    alpha = np.zeros(len(Z))
    alpha[solver.support_] = solver.dual_coef_[0]
    return alpha / (nu * len(Z))


def _refuse_too_wide(Z: Floats, limit: float) -> None:
    spread = np.sqrt(2 * Z.var(axis=0).sum())
    if Z.any() and spread * limit < 0.999:
        raise InputError(
            f"The kernel is too wide to tell these {len(Z):,} rows apart. "
            f"Use a width of at most {limit:g}, or a smaller sigma."
        )


def _level(sums: Floats, support: np.ndarray, bounded: np.ndarray) -> float:
    """The kernel sum on the boundary. Only rows with α at its bound can fall below it."""
    if bounded.all():
        return float(sums.max())
    lowest_inside = float(sums[~bounded].min())
    if (support & ~bounded).any():
        return lowest_inside
    # No row pins the boundary, so any level in the gap is optimal. Like libsvm, take the middle.
    return min(lowest_inside, (lowest_inside + float(sums[bounded].max())) / 2)
