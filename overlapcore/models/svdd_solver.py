"""The SVDD's dual problem, for rows in units of σ."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.svm import OneClassSVM

from overlapcore.errors import InputError
from overlapcore.models.kernel import Floats, Rows, rbf_sums

# γ = 1/(2σ²), and the rows come in units of σ.
GAMMA = 0.5
# libsvm keeps kernel values in single precision. Where they differ from 1 by less than this,
# it is given K − 1, which has the same optimum and keeps its digits.
_LOW_CONTRAST = 1e-2
MAX_PRECOMPUTED_ROWS = 2_000
_FEW_ROWS = 500
_NARROW_WIDTH = 0.45
_MAX_ITERATIONS = 20_000_000


@dataclass(frozen=True)
class Solution:
    """A solved dual. A point x is inside if Σⱼ weights[j]·K(x, Z[centres[j]]) ≥ level − slack.

    `alpha` and `sums` hold α and that sum for each training row. In an exact solution the centres
    are the support vectors, and the weights their α.
    """

    alpha: Floats
    sums: Floats
    level: float
    slack: float
    centres: Rows
    weights: Floats


def widest_kernel(n_rows: int) -> float:
    """The largest `width` at which round-off still lets the solver tell this many rows apart."""
    return 1e5 if n_rows <= MAX_PRECOMPUTED_ROWS else 1e3


def solve_exactly(Z: Floats, nu: float) -> Solution:
    """Minimise αᵀKα subject to Σα = 1 and 0 ≤ α ≤ 1/(νn). Z is centred and in units of σ."""
    n = len(Z)
    nu = max(nu, 1 / n)  # below this the bound on α is slack anyway
    contrast = _contrast(Z)
    tolerance = _tolerance(Z, nu * n, contrast)
    alpha = np.full(n, 1 / n) if nu == 1 else _libsvm(Z, nu, contrast, tolerance)
    support = alpha > 0
    sums = rbf_sums(Z, Z[support], alpha[support], GAMMA)
    level = _level(sums, support, bounded=alpha * nu * n > 1 - 1e-12)
    slack = tolerance / (nu * n) + 1e-7 * contrast
    return Solution(alpha, sums, level, slack, np.flatnonzero(support), alpha[support])


def _contrast(Z: Floats) -> float:
    """About 1 − K for a typical pair of distinct rows: the scale of all tolerances."""
    norms = np.einsum("ij,ij->i", Z, Z)
    norms = np.sort(norms[norms > 0])
    return min(1.0, float(norms[len(norms) // 2])) if len(norms) else 1e-6


def _tolerance(Z: Floats, total: float, contrast: float) -> float:
    """When to stop, on libsvm's scale, where α adds up to `total` and not to 1."""
    if len(Z) > _FEW_ROWS and 2 * Z.var(axis=0).sum() > _NARROW_WIDTH**-2:
        # A narrow kernel makes the score almost flat inside the class. Settling it to 1e-6 on
        # our own scale is quick; going on to 1e-6 on libsvm's would take many times as long.
        return max(1e-6 * contrast, 1e-14) * total
    return max(1e-6 * contrast, 1e-14 * total)


def _libsvm(Z: Floats, nu: float, contrast: float, tolerance: float) -> Floats:
    """With an RBF kernel, libsvm's one-class problem is the SVDD's, with α scaled by νn."""
    solver = OneClassSVM(nu=nu, gamma=GAMMA, tol=tolerance, max_iter=_MAX_ITERATIONS)
    rows = Z
    if contrast < _LOW_CONTRAST and len(Z) <= MAX_PRECOMPUTED_ROWS:
        solver.kernel = "precomputed"
        rows = np.expm1(-GAMMA * cdist(Z, Z, "sqeuclidean"))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        solver.fit(rows)
    if solver.fit_status_:
        raise InputError("The SVDD did not converge. Try another ν or a narrower kernel.")
    alpha = np.zeros(len(Z))
    alpha[solver.support_] = solver.dual_coef_[0]
    return alpha / (nu * len(Z))


def _level(sums: Floats, support: np.ndarray, bounded: np.ndarray) -> float:
    """The kernel sum on the boundary. Only rows with α at its bound can fall below it."""
    if bounded.all():
        return float(sums.max())
    lowest_inside = float(sums[~bounded].min())
    if (support & ~bounded).any():
        return lowest_inside
    # No row pins the boundary, so any level in the gap is optimal. Like libsvm, take the middle.
    return min(lowest_inside, (lowest_inside + float(sums[bounded].max())) / 2)
