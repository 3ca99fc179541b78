"""Numerical helpers for the estimators, chiefly weighted sums of RBF kernels in bounded memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from threadpoolctl import ThreadpoolController

from overlapcore.arrays import Floats, Indices, Mask

# A block of this many kernel values stays in the processor's cache between passes.
_BLOCK_CELLS = 2**16
# Matrix products of fewer rows than this run far below full speed.
_MIN_BLOCK_ROWS = 64
# Expanding ‖x − c‖² cancels digits. Past this γ‖c‖², the error in the kernel would pass 1e-10.
_MAX_EXPANDED_NORM = 1e5
# In single precision, it would pass 1e-5 past this one.
_MAX_SINGLE_NORM = 20
# One kernel value costs about as much as this many multiply-adds in a matrix product.
_PRODUCTS_PER_KERNEL = 64
# This floor keeps products of two kernel values clear of subnormal numbers, which are very slow.
_LOWEST_EXPONENT = -300.0
_ROUND_OFF = 1e-9
# As a share of a sum, this is a hundred times the error of single precision.
_CLOSE_CALL = 1e-3


def rbf_sums(
    X: Floats, centres: Floats, weights: Floats, gamma: float, *, single: bool = False
) -> Floats:
    """Σⱼ weights[j] · exp(−γ‖x − centres[j]‖²) for each row x of X.

    `weights` may have several columns; each then gives a column of the result. With `single`, the
    kernel may be in single precision, as inside libsvm, which is twice as fast.
    """
    sums = np.zeros((len(X), *weights.shape[1:]))
    if len(centres) == 0:
        return sums
    if single:
        # In units of the kernel's width, any table is within single precision's range.
        origin, scale = middle(centres), np.sqrt(gamma)
        scaled = (centres - origin) * scale
        if (scaled**2).sum(axis=1).max() < _MAX_SINGLE_NORM:
            X, gamma = (X - origin) * scale, 1.0
            X, centres, weights = (each.astype("f4") for each in (X, scaled, weights))
    for rows, block in _exponent_blocks(X, centres, gamma):
        sums[rows] = np.exp(block, out=block) @ weights
    return sums


def rbf_sums_below(
    level: float, X: Floats, centres: Floats, shares: Floats, gamma: float, *, single: bool = False
) -> Floats:
    """`rbf_sums` where they are below `level`. Elsewhere a value between `level` and the sum.

    The weights must be `shares` of 1. By Jensen's inequality a sum is then at least the kernel of
    the mean squared distance, which costs no more than one centre, and settles most inner rows.
    """
    mean = [shares @ centres]
    spread = shares @ cdist(centres, mean, "sqeuclidean")[:, 0]
    sums = np.exp(-gamma * (cdist(X, mean, "sqeuclidean")[:, 0] + spread)) * (1 - _ROUND_OFF)
    unsettled = ~(sums > level)
    sums[unsettled] = rbf_sums(X[unsettled], centres, shares, gamma, single=single)
    return sums


def rbf_sums_reach(level: float, X: Floats, centres: Floats, shares: Floats, gamma: float) -> Mask:
    """Whether `rbf_sums` are at least `level`. Only close calls take double precision."""
    with np.errstate(over="ignore", invalid="ignore"):  # A far row then counts as a close call.
        sums = rbf_sums_below(level, X, centres, shares, gamma, single=True)
    if (close := ~(np.abs(sums - level) > _CLOSE_CALL * level)).any():
        sums[close] = rbf_sums(X[close], centres, shares, gamma)
    return sums >= level


def rbf_kernel(X: Floats, centres: Floats, gamma: float) -> Floats:
    """exp(−γ‖x − c‖²), as X's rows × centres."""
    kernel = np.empty((len(X), len(centres)))
    for rows, block in _exponent_blocks(X, centres, gamma):
        # A table's kernel with itself is symmetric, and a copy is far quicker than an exponential.
        known = rows.start if X is centres else 0
        np.exp(np.maximum(block[:, known:], _LOWEST_EXPONENT), out=kernel[rows, known:])
        if known:
            kernel[rows, :known] = kernel[:known, rows].T
    return kernel


def rbf_grid_sums(xs: Floats, ys: Floats, centres: Floats, weights: Floats, gamma: float) -> Floats:
    """`rbf_sums` at every point of a 2-D grid, with shape ``(len(ys), len(xs))``.

    The kernel is a factor in x times a factor in y, so the surface is one matrix product.
    """
    sums = np.zeros((len(ys), len(xs)))
    for part in row_blocks(len(centres), len(xs) + len(ys)):
        across = _axis_factor(xs, centres[part, 0], gamma)
        down = _axis_factor(ys, centres[part, 1], gamma)
        sums += (down * weights[part]) @ across.T
    return sums


class RbfExpansions:
    """Many `rbf_sums` over overlapping sets of centres, such as a committee's support vectors.

    Sum i has its centres at ``X[supports[i]]``. A centre that many sums use is evaluated once for
    all of them. The others stay apart: a dense centres × sums product would be mostly zeros.
    """

    def __init__(
        self, X: Floats, supports: list[Indices], weights: list[Floats], gamma: float
    ) -> None:
        uses = np.bincount(np.concatenate(supports), minlength=len(X))
        is_shared = uses > len(supports) / _PRODUCTS_PER_KERNEL
        place = np.cumsum(is_shared) - 1
        self._gamma = gamma
        self._shared = X[is_shared]
        self._shared_weights = np.zeros((len(self._shared), len(supports)))
        self._own = []
        for column, (rows, weight) in enumerate(zip(supports, weights, strict=True)):
            shared = is_shared[rows]
            self._shared_weights[place[rows[shared]], column] = weight[shared]
            self._own.append((X[rows[~shared]], weight[~shared]))

    def __call__(self, X: Floats, *, single: bool = False) -> Floats:
        """Every sum at each row of X, as rows × sums."""
        sums = partial(rbf_sums, X, gamma=self._gamma, single=single)
        own = np.array([sums(centres, weights) for centres, weights in self._own])
        return sums(self._shared, self._shared_weights) + own.T


class SortedRows:
    """Rows in an order that does not depend on the given one, with their origin at `middle`.

    `spread` is their root-mean-square pairwise distance.
    """

    def __init__(self, rows: Floats) -> None:
        self.order = np.argsort(row_keys(rows), kind="stable")
        self.rows = rows[self.order]
        self.centred = self.rows - middle(rows)
        self.spread = float(np.sqrt(2 * self.centred.var(axis=0).sum()))


class KeptKernels(SortedRows):
    """RBF kernels to fixed rows, for a search that asks about the same tables again and again.

    It keeps each table's kernel for the last γ. The fixed rows are those of `table` that are `own`.
    """

    def __init__(self, table: Floats, own: Mask) -> None:
        super().__init__(table[own])
        self._table, self._positions = table, np.flatnonzero(own)[self.order]
        self._kept: dict[int, tuple[Floats, float, Floats]] = {}

    def to(self, X: Floats, gamma: float) -> Floats:
        """The kernel, as X's rows × `rows`."""
        if id(X) not in self._kept or self._kept[id(X)][1] != gamma:
            self._kept.pop(id(X), None)  # Free the last kernel before making the next.
            # The entry keeps X alive, so that no other array can take its id.
            self._kept[id(X)] = X, gamma, self._compute(X, gamma)
        return self._kept[id(X)][2]

    def _compute(self, X: Floats, gamma: float) -> Floats:
        if X is self.rows:
            return self.to(self._table, gamma)[self._positions]
        return rbf_kernel(X, self.rows, gamma)


def row_keys(X: Floats) -> NDArray[np.void]:
    """One sortable value per row, equal where the rows are equal."""
    unsigned_zeros = np.add(X, 0.0, order="C")
    return unsigned_zeros.view(f"V{X.itemsize * X.shape[1]}").ravel()


def middle(X: Floats) -> Floats:
    """Each column's upper median, as an origin that is robust to outliers."""
    return np.partition(X, len(X) // 2, axis=0)[len(X) // 2].copy()


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Slices that cut a matrix of this shape into blocks of bounded size."""
    step = max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // max(n_columns, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def _axis_factor(ticks: Floats, centres: Floats, gamma: float) -> Floats:
    exponents = -gamma * np.subtract.outer(ticks, centres) ** 2
    return np.exp(np.maximum(exponents, _LOWEST_EXPONENT))


def _exponent_blocks(X: Floats, centres: Floats, gamma: float) -> Iterator[tuple[slice, Floats]]:
    """−γ‖x − c‖² for a block of rows at a time."""
    origin, scale = middle(centres), float(np.sqrt(gamma))
    scaled = (centres - origin) * scale
    norms = np.einsum("ij,ij->i", scaled, scaled)
    blocks = row_blocks(len(X), max(centres.shape))
    if norms.max() > _MAX_EXPANDED_NORM:
        yield from ((rows, -gamma * cdist(X[rows], centres, "sqeuclidean")) for rows in blocks)
        return
    # With two more columns, one product gives 2x·c − ‖c‖² − ‖x‖².
    right = np.vstack([2 * scaled.T, -norms, -np.ones_like(norms)])
    for rows in blocks:
        points = (X[rows] - origin) * scale
        left = np.ones((len(points), len(right)), right.dtype)
        left[:, :-2] = points
        left[:, -1] = np.einsum("ij,ij->i", points, points)
        yield rows, left @ right


@cache
def thread_pools() -> ThreadpoolController:
    """The controller of the BLAS and OpenMP thread pools.

    It is cached, because finding the pools takes longer than a fit on a small table.
    """
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads gain nothing on our small products, and wait long for a core that is busy.

    The order of a parallel sum can also change a prediction.
    """
    with thread_pools().limit(limits=1):
        yield


def pair_weights(svm: Any) -> Floats:
    """Each support vector's weight in each pair of classes' decision, from a fitted ``SVC``."""
    return unpacked(svm.dual_coef_, svm.n_support_)


def unpacked(coefficients: Floats, per_class: Indices) -> Floats:
    """libsvm packs those weights: a support vector has a row for each class but its own."""
    owner = np.repeat(np.arange(len(per_class)), per_class)
    first, second = np.triu_indices(len(per_class), 1)
    packed, owner = coefficients.T, owner[:, None]
    return packed[:, second - 1] * (owner == first) + packed[:, first] * (owner == second)
