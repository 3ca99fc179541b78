"""How SCE-SVM clusters the majority class, and deals it into one subset for each member."""

import numpy as np
from numpy.random import RandomState
from sklearn.cluster import KMeans, kmeans_plusplus

from overlapcore.arrays import Floats, Indices
from overlapcore.models.kernel import row_keys, thread_pools

# The clusters only stratify a random draw, so k-means need not converge.
_MAX_ITERATIONS = 20
# Above this many row-to-centre distances, k-means++ seeding would take longer than the whole fit.
_MAX_SEEDING_DISTANCES = 10_000_000
_FEWEST_ROWS_FOR_A_SEED = 4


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
    init: str | Floats = "k-means++"
    if len(points) * n_clusters > _MAX_SEEDING_DISTANCES:
        init = _quick_seeds(points, counts, n_clusters, rng)
    model = KMeans(n_clusters, init=init, n_init=1, max_iter=_MAX_ITERATIONS, random_state=rng)
    # Threads would change the order of the sums, and with it how ties between centres fall.
    with thread_pools().limit(limits=1, user_api="openmp"):
        return model.fit(points, sample_weight=counts).labels_.astype(np.intp)


def _quick_seeds(points: Floats, counts: Indices, n_clusters: int, rng: RandomState) -> Floats:
    """k-means++ on a sample, with one candidate for each centre.

    Random rows would crowd the dense parts, and so move every member's boundary.
    """
    size = max(_MAX_SEEDING_DISTANCES // n_clusters, _FEWEST_ROWS_FOR_A_SEED * n_clusters)
    sample = rng.permutation(len(points))[:size]
    return kmeans_plusplus(
        points[sample], n_clusters, sample_weight=counts[sample], random_state=rng, n_local_trials=1
    )[0]
