"""How SCE-SVM clusters the majority class, and deals it into one subset for each member."""

from math import ceil

import numpy as np
from numpy.random import RandomState
from sklearn.cluster import KMeans

from overlapcore.arrays import Floats, Indices
from overlapcore.models.kernel import middle, one_thread, row_keys

# The clusters only stratify a random draw, so k-means need not converge.
_MAX_ITERATIONS = 20
# Above this many row-to-centre distances, k-means as usual would take longer than the SVMs.
_MANY_DISTANCES = 10_000_000
_QUICK_ITERATIONS = 1
_SEEDS_GROWTH = 1 / 8
_MOST_SEEDS_AT_ONCE = 32


def committee_size(n_majority: int, n_minority: int) -> int:
    """The number of members: ⌈majority rows / minority rows⌉, plus one if that is even."""
    m = -(-n_majority // n_minority)
    return m if m % 2 else m + 1


def cluster_rows(X: Floats, n_clusters: int, rng: RandomState) -> Indices:
    """Each row's k-means cluster, numbered without gaps; fewer if X has fewer distinct rows."""
    _, first, distinct_of_row, counts = np.unique(
        row_keys(X), return_index=True, return_inverse=True, return_counts=True
    )
    clusters = _k_means(X[first], counts, n_clusters, rng)
    return np.unique(clusters, return_inverse=True)[1][distinct_of_row]


def deal_subsets(clusters: Indices, n_subsets: int, rng: RandomState) -> list[Indices]:
    """Positions in `clusters` for each subset: one unused random row from every cluster.

    An exhausted cluster gives a random row again. The last subset also takes all that is left.
    """
    shuffled = rng.permutation(len(clusters))
    queue = shuffled[np.argsort(clusters[shuffled], kind="stable")]
    sizes = np.bincount(clusters)
    starts = np.cumsum(sizes) - sizes
    subsets = [
        queue[starts + np.where(turn < sizes, turn, rng.randint(sizes))]
        for turn in range(n_subsets)
    ]
    place_in_cluster = np.arange(len(queue)) - np.repeat(starts, sizes)
    subsets[-1] = np.concatenate([subsets[-1], queue[place_in_cluster >= n_subsets]])
    return [np.sort(subset) for subset in subsets]


def _k_means(points: Floats, counts: Indices, n_clusters: int, rng: RandomState) -> Indices:
    """K-means on distinct points, each standing for `counts` rows."""
    if n_clusters >= len(points):
        return np.arange(len(points))
    model = KMeans(n_clusters, n_init=1, max_iter=_MAX_ITERATIONS, random_state=rng)
    if len(points) * n_clusters > _MANY_DISTANCES:
        seeds = points[_quick_seeds(points, counts, n_clusters, rng)]
        model.set_params(init=seeds, max_iter=_QUICK_ITERATIONS)
    with one_thread():
        return model.fit(points, sample_weight=counts).labels_.astype(np.intp)


def _quick_seeds(points: Floats, counts: Indices, n_clusters: int, rng: RandomState) -> Indices:
    """k-means++ that draws several centres at a time, each by its distance from those before.

    Random rows would crowd the dense parts, and so move every member's boundary.
    """
    points = points - middle(points)
    # A power of 2 brings any units within single precision's range, and changes no digit.
    points = np.ldexp(points, -np.frexp(np.abs(points).max())[1]).astype(np.float32)
    chosen, new = np.empty(0, np.intp), rng.randint(len(points), size=1)
    norms, nearest = (points**2).sum(axis=1), np.full(len(points), np.inf)
    extended = np.vstack([points.T, np.ones_like(norms)])
    while len(chosen := np.r_[chosen, new]) < n_clusters:
        distances = np.c_[-2 * points[new], norms[new]] @ extended
        nearest = np.minimum(nearest, distances.min(axis=0) + norms)
        nearest[new] = -np.inf
        size = min(ceil(_SEEDS_GROWTH * len(chosen)), _MOST_SEEDS_AT_ONCE, n_clusters - len(chosen))
        # The largest of these ratios are a weighted draw without replacement.
        new = np.argpartition(-counts * nearest / rng.exponential(size=len(points)), size)[:size]
    return chosen
