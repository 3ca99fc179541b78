"""Weighted sums of RBF kernels, by matrix products in bounded memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Floats = NDArray[np.float64]

# A block of this many kernel values stays in the processor's cache between passes.
_BLOCK_CELLS = 2**16
# Matrix products of fewer rows than this run far below full speed.
_MIN_BLOCK_ROWS = 32
# Expanding ‖x − c‖² cancels digits. Past this γ‖c‖², the error in the kernel would pass 1e-10.
_MAX_EXPANDED_NORM = 1e5


def rbf_sums(X: Floats, centres: Floats, weights: Floats, gamma: float) -> Floats:
    """Σⱼ weights[j] · exp(−γ‖x − centres[j]‖²) for each row x of X.

    `weights` may have several columns; each then gives a column of the result.
    """
    sums = np.empty((len(X), *weights.shape[1:]))
    for rows, block in _exponent_blocks(X, centres, gamma):
        sums[rows] = np.exp(block, out=block) @ weights
    return sums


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


def middle(X: Floats) -> Floats:
    """Each column's upper median: an origin that a far outlier cannot drag away."""
    return np.partition(X, len(X) // 2, axis=0)[len(X) // 2].copy()


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Slices that cut a matrix of this shape into blocks of bounded size."""
    step = max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // max(n_columns, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def _axis_factor(ticks: Floats, centres: Floats, gamma: float) -> Floats:
    exponents = -gamma * np.subtract.outer(ticks, centres) ** 2
    # The floor keeps products of two factors clear of subnormal numbers, which are very slow.
    return np.exp(np.maximum(exponents, -300.0))


def _exponent_blocks(X: Floats, centres: Floats, gamma: float) -> Iterator[tuple[slice, Floats]]:
    """−γ‖x − c‖² for a block of rows at a time."""
    origin, scale = middle(centres), np.sqrt(gamma)
    scaled = (centres - origin) * scale
    norms = np.einsum("ij,ij->i", scaled, scaled)
    blocks = row_blocks(len(X), max(centres.shape))
    if norms.max() > _MAX_EXPANDED_NORM:
        yield from ((rows, -gamma * cdist(X[rows], centres, "sqeuclidean")) for rows in blocks)
        return
    # With two more columns, one product gives 2x·c − ‖c‖² − ‖x‖².
    right = np.vstack([2 * scaled.T, -norms, -np.ones(len(centres))])
    for rows in blocks:
        points = (X[rows] - origin) * scale
        left = np.ones((len(points), len(right)))
        left[:, :-2] = points
        left[:, -1] = np.einsum("ij,ij->i", points, points)
        yield rows, left @ right
