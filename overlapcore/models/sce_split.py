"""SCE-SVM's split: cluster the majority class, then deal each cluster out among the members."""

import numpy as np
from numpy.random import RandomState
from sklearn.cluster import KMeans

from overlapcore.arrays import Floats, Indices
from overlapcore.models.kernel import row_keys, thread_pools

# The clusters only stratify a random draw, so k-means need not run to its last move.
_MAX_ITERATIONS = 20
# Past this many row-to-centre distances, k-means++ seeding would outlast all the rest of the fit.
_MAX_SEEDING_DISTANCES = 10_000_000
# Past this many in one iteration, k-means runs in two levels.
_MAX_DISTANCES = 300_000_000


def committee_size(n_majority: int, n_minority: int) -> int:
    """m = ⌈s/n⌉, plus one if that is even."""
    m = -(-n_majority // n_minority)
    return m if m % 2 else m + 1


def cluster_rows(X: Floats, n_clusters: int, rng: RandomState) -> Indices:
    """Each row's k-means cluster, numbered without gaps; fewer if X has fewer distinct rows."""
    _, first, distinct_of_row, counts = np.unique(
        row_keys(X), return_index=True, return_inverse=True, return_counts=True
    )
    large = len(first) * n_clusters > _MAX_DISTANCES
    clusters = (_k_means_in_two_levels if large else _k_means)(X[first], counts, n_clusters, rng)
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
    init = "k-means++" if len(points) * n_clusters <= _MAX_SEEDING_DISTANCES else "random"
    model = KMeans(n_clusters, init=init, n_init=1, max_iter=_MAX_ITERATIONS, random_state=rng)
    # Threads would change the order of the sums, and with it how ties between centres fall.
    with thread_pools().limit(limits=1, user_api="openmp"):
        return model.fit(points, sample_weight=counts).labels_.astype(np.intp)


def _k_means_in_two_levels(
    points: Floats, counts: Indices, n_clusters: int, rng: RandomState
) -> Indices:
    """√k coarse groups, each then cut into its share of the k clusters."""
    coarse = _k_means(points, counts, int(np.sqrt(n_clusters)), rng)
    groups = [np.flatnonzero(coarse == group) for group in np.unique(coarse)]
    # Each group gets one cluster, and the others go by its further points, so none gets too many.
    further = np.cumsum([0, *(len(group) - 1 for group in groups)])
    firsts = np.arange(len(further)) + further * (n_clusters - len(groups)) // further[-1]
    clusters = np.empty(len(points), dtype=np.intp)
    for group, first, share in zip(groups, firsts[:-1], np.diff(firsts), strict=True):
        clusters[group] = first + _k_means(points[group], counts[group], int(share), rng)
    return clusters
