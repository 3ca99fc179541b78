"""Solvers of the SVDD's dual problem, for rows in units of σ: exact, and approximate.

The approximate one takes time linear in the rows. An exact fit to a sample picks a few hundred
landmarks: its support vectors, and rows that it leaves outside. The centre is then confined to
their span in feature space (Nyström), where Newton's method fits it to the whole table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.svm import OneClassSVM

from overlapcore.arrays import Floats, Indices
from overlapcore.errors import InputError
from overlapcore.models import libsvm
from overlapcore.models.kernel import rbf_kernel, rbf_sums, rbf_sums_below

# γ = 1/(2σ²), and the rows come in units of σ.
GAMMA = 0.5
# libsvm keeps kernel values in single precision. Where they differ from 1 by less than this,
# it is given K − 1, which has the same optimum and keeps its digits.
_LOW_CONTRAST = 1e-2
MAX_PRECOMPUTED_ROWS = 2_000
# Up to this many rows, the whole kernel takes less time than scikit-learn's checks.
_SMALL_KERNEL = 400
# NumPy's kernel values come this many times faster than libsvm's. The largest kernel is 290 MB.
_KERNEL_SPEED_UP, _LARGE_KERNEL = 6, 6_000
# With more features than this, the support vectors are mostly the rows furthest from the mean.
_FEW_FEATURES = 3
# If more than this share of the rows must be tried, it is as quick to solve for all.
_MOST_TRIED, _SPARE_ROWS = 0.7, 100
_FEW_ROWS = 500
_NARROW_WIDTH = 0.45
_MAX_ITERATIONS = 20_000_000

_LANDMARKS = 400
# This many landmarks are outlying rows of the whole table, rather than rows of the sample.
_TAIL_LANDMARKS = 150
# The centre is fitted to at most this many rows, which bounds memory. The radius uses them all.
_MAX_FITTED_ROWS = 80_000
# The hinge loss's smoothing band stops narrowing once it holds only this share of the rows.
_BAND_SHARE = 0.01
# A fit whose boundary level is below this share of the sample's is degenerate.
_COLLAPSED = 0.1
# A boundary level below this would underflow.
_LOWEST_LEVEL = 1e-100
_MAX_NARROWINGS = 10
_MAX_NEWTON_STEPS = 12


@dataclass(frozen=True)
class Solution:
    """A solved dual. A point x is inside if Σⱼ weights[j]·K(x, Z[centres[j]]) ≥ level − slack.

    `alpha` and `sums` hold α and that sum for each training row. In an exact solution the centres
    are the support vectors, the weights their α, and the sum of an inner row may be understated.
    """

    alpha: Floats
    sums: Floats
    level: float
    slack: float
    centres: Indices
    weights: Floats


def widest_kernel(n_rows: int) -> float:
    """The largest `width` at which round-off still lets the solver tell this many rows apart."""
    return 1e5 if n_rows <= MAX_PRECOMPUTED_ROWS else 1e3


def solve_exactly(Z: Floats, nu: float, kernel: Floats | None = None) -> Solution:
    """Minimise αᵀKα subject to Σα = 1 and 0 ≤ α ≤ 1/(νn). Z is centred and in units of σ.

    `kernel` is K, if it is at hand.
    """
    n = len(Z)
    nu = max(nu, 1 / n)  # below this the bound on α is slack anyway
    contrast = _contrast(Z)
    tolerance = _tolerance(Z, nu * n, contrast)
    slack = tolerance / (nu * n) + 1e-7 * contrast
    solve = partial(_libsvm, total=nu * n, contrast=contrast, tolerance=tolerance)
    if kernel is None and n > _SMALL_KERNEL and Z.shape[1] > _FEW_FEATURES:
        alpha, sums = _solve_outermost(Z, solve, nu * n, slack)
    else:
        alpha = solve(Z, kernel=kernel)
        sums = rbf_sums(Z, *_expansion(Z, alpha)) if kernel is None else kernel @ alpha
    support = alpha > 0
    level = _level(sums, support, bounded=alpha * nu * n > 1 - 1e-12)
    return Solution(alpha, sums, level, slack, np.flatnonzero(support), alpha[support])


def _solve_outermost(
    Z: Floats, solve: Callable[..., Floats], total: float, slack: float
) -> tuple[Floats, Floats]:
    """α and the kernel sums. Only the outer rows are solved for, and any that they leave outside.

    Rows inside the boundary have α = 0, so the optimum is that of all the rows.
    """
    order = np.argsort(-np.square(Z - Z.mean(axis=0)).sum(axis=1), kind="stable")
    count, supports = int(total + min(1.5 * total, len(Z) / 6)), int(total)
    while True:
        count = len(Z) if count > _MOST_TRIED * len(Z) else count + _SPARE_ROWS
        tried, rest, alpha = order[:count], order[count:], np.zeros(len(Z))
        alpha[tried] = solve(Z[tried], supports=supports)
        support, sums = alpha > 0, np.empty(len(Z))
        expansion, supports = _expansion(Z, alpha), int(support.sum())
        sums[support] = rbf_sums(Z[support], *expansion)
        level = sums[support].max()
        # A sample's sums also rank its rows, for `solve_approximately`, so they must be exact.
        needed_below = level if len(Z) > MAX_PRECOMPUTED_ROWS else np.inf
        sums[~support] = rbf_sums_below(needed_below, Z[~support], *expansion)
        outside = int(np.count_nonzero(sums[rest] < level - slack))
        if not outside:
            return alpha, sums
        order[count:] = rest[np.argsort(sums[rest], kind="stable")]
        count += 2 * outside


def _expansion(Z: Floats, alpha: Floats) -> tuple[Floats, Floats, float]:
    return Z[alpha > 0], alpha[alpha > 0], GAMMA


def _contrast(Z: Floats) -> float:
    """About 1 − K for a typical pair of distinct rows: the scale of all tolerances."""
    norms = np.einsum("ij,ij->i", Z, Z)
    norms = np.sort(norms[norms > 0])
    return min(1.0, float(norms[len(norms) // 2])) if len(norms) else 1e-6


def _tolerance(Z: Floats, total: float, contrast: float) -> float:
    """The stopping tolerance on libsvm's scale, where α adds up to `total` and not to 1."""
    if len(Z) > _FEW_ROWS and 2 * Z.var(axis=0).sum() > _NARROW_WIDTH**-2:
        # A narrow kernel makes the score almost flat inside the class. Settling it to 1e-6 on
        # our own scale is quick; going on to 1e-6 on libsvm's would take many times as long.
        return max(1e-6 * contrast, 1e-14) * total
    return max(1e-6 * contrast, 1e-14 * total)


def _libsvm(
    Z: Floats,
    total: float,
    contrast: float,
    tolerance: float,
    kernel: Floats | None = None,
    supports: int = 0,
) -> Floats:
    """With an RBF kernel, libsvm's one-class problem is the SVDD's, with α scaled by νn = `total`.

    `supports` is a guess at the number of support vectors, for each of which it needs a row of K.
    """
    if total >= len(Z):
        return np.full(len(Z), 1 / len(Z))
    whole_kernel_pays = len(Z) <= np.clip(_KERNEL_SPEED_UP * supports, _SMALL_KERNEL, _LARGE_KERNEL)
    if contrast < _LOW_CONTRAST and len(Z) <= MAX_PRECOMPUTED_ROWS:
        kernel = np.expm1(-GAMMA * cdist(Z, Z, "sqeuclidean"))
    elif kernel is None and whole_kernel_pays:
        kernel = rbf_kernel(Z, Z, GAMMA)
    settings: dict[str, Any] = {"nu": total / len(Z), "tol": tolerance, "max_iter": _MAX_ITERATIONS}
    if kernel is None:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            solver = OneClassSVM(gamma=GAMMA, **settings).fit(Z)
        support, weights, converged = solver.support_, solver.dual_coef_, not solver.fit_status_
    else:
        support, _, weights, _, converged = libsvm.solve(libsvm.ONE_CLASS, kernel, **settings)
    if not converged:
        raise InputError("The SVDD did not converge. Try another ν or a narrower kernel.")
    alpha = np.zeros(len(Z))
    alpha[support] = weights[0]
    return alpha / total


def _level(sums: Floats, support: np.ndarray, bounded: np.ndarray) -> float:
    """The kernel sum on the boundary. Only rows with α at its bound can fall below it."""
    if bounded.all():
        return float(sums.max())
    lowest_inside = float(sums[~bounded].min())
    if (support & ~bounded).any():
        return lowest_inside
    # No row pins the boundary, so any level in the gap is optimal. Like libsvm, take the middle.
    return min(lowest_inside, (lowest_inside + float(sums[bounded].max())) / 2)


def solve_approximately(Z: Floats, nu: float) -> Solution:
    """As `solve_exactly`, and still with at most νn rows outside."""
    # A fixed shuffle of the sorted rows: a fair sample that no seed or row order can change.
    fitted = np.random.default_rng(0).permutation(len(Z))[:_MAX_FITTED_ROWS]
    pilot = solve_exactly(Z[fitted[: int(min(MAX_PRECOMPUTED_ROWS, _LANDMARKS / nu))]], nu)
    pilot_centres = fitted[pilot.centres]
    pilot_sums = rbf_sums(Z, Z[pilot_centres], pilot.weights, GAMMA)

    outermost = fitted[np.lexsort([pilot.sums, -pilot.alpha])[: _LANDMARKS - _TAIL_LANDMARKS]]
    # The table's tail reaches further than the sample's, most of all when ν is small.
    tail = np.argsort(pilot_sums, kind="stable")[: max(_TAIL_LANDMARKS, int(2 * nu * len(Z)))]
    candidates = np.union1d(outermost, tail[:: len(tail) // _TAIL_LANDMARKS][:_TAIL_LANDMARKS])
    independent, basis = _orthonormal_basis(Z[candidates], tolerance=10 * pilot.slack)
    landmarks = candidates[independent]

    features = rbf_sums(Z[fitted], Z[landmarks], basis, GAMMA)
    start = pilot.weights @ features[pilot.centres]
    centre, scaled_alphas = _fit_centre(features, start, max(1.0, nu * len(fitted)), pilot.slack)
    alpha, weights = np.zeros(len(Z)), basis @ centre
    alpha[fitted] = scaled_alphas / scaled_alphas.sum()
    sums = rbf_sums(Z, Z[landmarks], weights, GAMMA)
    if _nth_lowest(sums, nu * len(Z)) < _COLLAPSED * pilot.level:
        # So narrow a kernel leaves many rows out of the landmarks' reach. The best centre in their
        # span is then almost zero and useless, so the sample's own centre is used instead.
        landmarks, weights, sums = pilot_centres, pilot.weights, pilot_sums
        alpha[:] = np.bincount(landmarks, weights, minlength=len(Z))
    level = _nth_lowest(sums, nu * len(Z))
    if level < _LOWEST_LEVEL:
        raise InputError(
            f"The kernel is too narrow for an approximate SVDD of {len(Z):,} rows. "
            "Widen it, or ask for the exact fit."
        )
    return Solution(alpha, sums, level, min(pilot.slack, 1e-3 * level), landmarks, weights)


def _orthonormal_basis(candidates: Floats, tolerance: float) -> tuple[Indices, Floats]:
    """A set of candidates that spans the rest, and B with BᵀKB = I for their kernel matrix K.

    K(x, landmarks)·B then gives x's coordinates in their span.
    """
    kernel = rbf_sums(candidates, candidates, np.eye(len(candidates)), GAMMA)
    factor, pivots, rank, _ = lapack.dpstrf(kernel, tol=max(tolerance, 1e-14))
    return pivots[:rank] - 1, solve_triangular(factor[:rank, :rank], np.eye(rank))


def _fit_centre(
    features: Floats, centre: Floats, total: float, slack: float
) -> tuple[Floats, Floats]:
    """Minimise ½‖w‖² − ρ + Σ hinge(ρ − w·φᵢ)/total, with total = νn. Returns w and each α·νn.

    The hinge loss is smoothed over a band, which narrows until few rows lie in it.
    """
    sums = features @ centre
    widest = max(0.05 * float(sums.std()), slack)
    for band in widest / 5.0 ** np.arange(_MAX_NARROWINGS):
        for _ in range(_MAX_NEWTON_STEPS):
            scaled_alphas = _scaled_alphas(sums, band, total)
            in_band = (scaled_alphas > 0) & (scaled_alphas < 1)
            gradient = centre - scaled_alphas @ features / total
            step = _newton_step(features[in_band], gradient, band * total)
            change = features @ step
            length = _step_length(centre, step, sums, change, band, total)
            centre, sums = centre + length * step, sums + length * change
            if length * change.std() < 0.1 * band:
                break
        if in_band.mean() <= _BAND_SHARE or band <= slack:
            break
    return centre, _scaled_alphas(sums, band, total)


def _scaled_alphas(sums: Floats, band: float, total: float) -> Floats:
    """Each row's α·νn, clip((ρ − sum)/band, 0, 1), at the ρ that makes them add up to `total`."""
    gaps = (_nth_lowest(sums, total) - sums) / band
    near, missing = gaps[np.abs(gaps) < 1], total - np.count_nonzero(gaps >= 1)
    shift = brentq(lambda shift: np.clip(near + shift, 0, 1).sum() - missing, 0, 1)
    return np.clip(gaps + shift, 0, 1)


def _newton_step(in_band: Floats, gradient: Floats, scale: float) -> Floats:
    """Only the rows in the band add curvature. ρ follows their mean, so it is taken out."""
    spread = in_band - in_band.mean(axis=0) if len(in_band) else in_band
    curvature = np.eye(len(gradient)) + spread.T @ spread / scale
    return np.asarray(np.linalg.solve(curvature, -gradient), dtype=np.float64)


def _step_length(
    centre: Floats, step: Floats, sums: Floats, change: Floats, band: float, total: float
) -> float:
    """Line search: the full Newton step, or the part of it that lowers the objective."""

    def slope(length: float) -> float:
        scaled_alphas = _scaled_alphas(sums + length * change, band, total)
        return float((centre + length * step) @ step - scaled_alphas @ change / total)

    if slope(1) <= 0:
        return 1.0
    return brentq(slope, 0, 1, xtol=1e-6, rtol=0.1) if slope(0) < 0 else 0.0


def _nth_lowest(values: Floats, count: float) -> float:
    """The highest of the values that has at most `count` others below it."""
    rank = min(int(count), len(values) - 1)
    return float(np.partition(values, rank)[rank])
