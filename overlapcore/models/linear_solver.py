"""The linear C-SVM of two classes, solved exactly and with bounded work.

libsvm is quickest on a small or wide table, but its time grows with C and with the rows squared. An
interior-point method (Ferris and Munson, 2002) takes about fifteen steps whatever the rows and C,
each linear in the rows. Both minimise ½‖w‖² + Σ costᵢ·hinge(yᵢ(w·xᵢ + b)), with b unpenalised.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from overlapcore.arrays import Floats, Mask
from overlapcore.errors import InputError
from overlapcore.models import libsvm

# libsvm is tried first on a table this small, or on a wide one whose kernel fits in memory.
LIBSVM_ROWS, _LIBSVM_CELLS, _MAX_KERNEL_ROWS = 300, 4_000, 5_000
_MAX_STEPS = 100
# The duality gap at which to stop, as a share of the objective.
_GAP = 1e-9
# A step goes this share of the way to the nearest bound.
_REACH = 0.995
# Raising the diagonal by this share keeps it positive definite when columns are collinear.
_DAMPING = 1e-13
_OPPOSITE = np.array([[1.0], [-1.0]])


class Solution(NamedTuple):
    """w·x + b is positive for the positive class. `alpha` has a dual coefficient for every row."""

    w: Floats
    b: float
    alpha: Floats
    converged: bool


def solve(X: Floats, is_positive: Mask, costs: Floats, tolerance: float = 1e-3) -> Solution:
    """`costs` is C times the weight of the negative class, and of the positive.

    `tolerance` is libsvm's. The interior-point method is far more precise.
    """
    # libsvm keeps x·x′ in single precision, so far from the origin it would never converge.
    centre = X.mean(axis=0)
    X = X - centre
    if not np.einsum("ij,ij->", X, X) < np.finfo(np.float32).max:
        raise InputError("The features are too large for a linear SVM. Scale them.")
    small = len(X) <= LIBSVM_ROWS and X.size <= _LIBSVM_CELLS
    wide = len(X) <= min(2 * X.shape[1], _MAX_KERNEL_ROWS)
    found = _by_libsvm(X, is_positive, costs, tolerance) if small or wide else None
    if found is None or not found.converged:
        found = _by_interior_point(X, np.where(is_positive, 1.0, -1.0), costs[is_positive * 1])
    return found._replace(b=found.b - float(found.w @ centre))


def _by_libsvm(X: Floats, is_positive: Mask, costs: Floats, tolerance: float) -> Solution:
    """It gives up after about the time that the interior-point method would take."""
    limits = {"tol": tolerance, "max_iter": 1_000 + 5 * len(X) + X.shape[1] ** 2 // 6}
    # One matrix product is far quicker than libsvm's own, which it takes pair by pair.
    dual = libsvm.solve(libsvm.C_SVC, X @ X.T, is_positive, C=1.0, class_weight=costs, **limits)
    alpha = np.zeros(len(X))
    alpha[dual.support] = np.abs(dual.coefficients[0])
    w = -dual.coefficients[0] @ X[dual.support]
    return Solution(w, -float(dual.intercepts[0]), alpha, dual.converged)


def _by_interior_point(X: Floats, signs: Floats, costs: Floats) -> Solution:
    if X.shape[1] > len(X):  # w lies in the span of the rows.
        basis, coordinates = np.linalg.qr(X.T)
        found = _by_interior_point(coordinates.T, signs, costs)
        return found._replace(w=basis @ found.w)
    path = _CentralPath(np.vstack([X.T, np.ones(len(X))]) * signs, costs)
    for _ in range(_MAX_STEPS):
        if path.converged or not path.step():
            break
    w, b = path.plane[:-1], float(path.plane[-1])
    at_zero, at_cost = path.vanishing & path.converged
    alpha = np.select([at_zero, at_cost], [0.0, costs], path.duals[0])
    if (at_zero ^ at_cost).all():
        # No row pins b, so any in a range is optimal. Like libsvm, take the middle.
        on_margin, is_floor = signs - X @ w, at_zero == (signs > 0)
        if is_floor.any() and not is_floor.all():
            b = float(on_margin[is_floor].max() + on_margin[~is_floor].min()) / 2
    return Solution(w, b, alpha, path.converged)


class _CentralPath:
    """Mehrotra's predictor–corrector method. `A` has a column yᵢ(xᵢ, 1) for each row.

    `plane` is (w, b). `duals` holds α and cost − α, and `slacks` each row's distance beyond its
    margin and its hinge loss. Both stay positive, and at the optimum their products are 0.
    `vanishing` marks the duals that are heading for 0, since they shrink faster than their slacks.
    """

    def __init__(self, A: Floats, costs: Floats) -> None:
        self.A, self.costs = np.ascontiguousarray(A), costs
        self.plane = np.zeros(len(A))
        self.duals = np.array([costs, costs]) / 2
        self.slacks = np.ones_like(self.duals) * [[1.0], [2.0]]
        self.penalised = np.r_[np.ones(len(A) - 1), 0.0]
        self.vanishing = np.zeros(self.duals.shape, bool)
        self.converged = False

    def step(self) -> bool:
        """Take one step. False if round-off allows no more."""
        A, duals, slacks = self.A, self.duals, self.slacks
        ratios = slacks / duals
        weights = 1 / (ratios[0] + ratios[1])
        weighted = A * np.sqrt(weights)
        curvature = weighted @ weighted.T
        curvature.flat[:: len(A) + 1] += self.penalised + _DAMPING * curvature.diagonal()
        factor, failed = lapack.dpotrf(curvature)
        if failed:
            return False
        shortfall, gradient = 1 - self.plane @ A, self.penalised * self.plane

        def towards(aims: Floats) -> tuple[Floats, Floats, Floats, float]:
            """Newton's direction to duals × slacks = duals × aims, and 1 / its longest step."""
            pull = weights * (shortfall + aims[0] - aims[1])
            d_plane = lapack.dpotrs(factor, A @ (duals[0] + pull) - gradient)[0]
            d_duals = (pull - weights * (d_plane @ A)) * _OPPOSITE
            d_slacks = aims - slacks - ratios * d_duals
            overshoot = -min((d_duals / duals).min(), (d_slacks / slacks).min())
            return d_plane, d_duals, d_slacks, overshoot

        gap = np.vdot(duals, slacks)
        _, d_duals, d_slacks, overshoot = towards(np.zeros_like(duals))
        length = 1 / max(1, overshoot)
        predicted = np.vdot(duals + length * d_duals, slacks + length * d_slacks)
        product = (predicted / gap) ** 3 * gap / duals.size
        d_plane, d_duals, d_slacks, overshoot = towards((product - d_duals * d_slacks) / duals)
        if not np.isfinite(overshoot):
            return False
        length = _REACH / max(_REACH, overshoot)
        self.vanishing = d_duals * ratios < d_slacks
        self.plane += length * d_plane
        duals += length * d_duals
        slacks += length * d_slacks
        objective = self.plane[:-1] @ self.plane[:-1] / 2 + self.costs @ slacks[1]
        self.converged = bool(np.vdot(duals, slacks) <= _GAP * objective)
        return True
