import numpy as np
import pytest

from overlapcore.models import sce_split
from overlapcore.models.sce_split import cluster_rows, committee_size, deal_subsets


def test_the_papers_five_sets_give_its_committee_sizes():
    counts = [(500, 268), (3818, 1586), (225, 81), (576, 49), (19211, 789)]
    assert [committee_size(*pair) for pair in counts] == [3, 3, 3, 13, 25]
    assert [committee_size(s, 10) for s in (10, 11, 30, 31)] == [1, 3, 3, 5]


def test_dealing_worked_by_hand():
    # Three subsets from clusters of 1, 3 and 5 rows.
    clusters = np.array([2, 1, 2, 0, 2, 1, 2, 1, 2])
    for seed in range(10):
        subsets = deal_subsets(clusters, 3, np.random.RandomState(seed))
        drawn = [np.bincount(clusters[subset]).tolist() for subset in subsets]
        assert drawn == [[1, 1, 1], [1, 1, 1], [1, 1, 3]]
        assert np.bincount(np.concatenate(subsets)).tolist() == [1, 1, 1, 3, 1, 1, 1, 1, 1]


def test_few_distinct_rows_give_few_clusters():
    X = np.array([[5.0], [0.0], [5.0], [-0.0], [7.0]])
    clusters = cluster_rows(X, 4, np.random.RandomState(0))
    assert sorted(set(clusters)) == [0, 1, 2]
    assert clusters[0] == clusters[2] and clusters[1] == clusters[3]


@pytest.mark.parametrize("n_clusters", [60, 599])
def test_two_levels_give_as_many_clusters_nearly_as_tight(monkeypatch, n_clusters):
    X = np.random.default_rng(0).normal(size=(600, 3))

    def scatter():
        clusters = cluster_rows(X, n_clusters, np.random.RandomState(0))
        assert set(clusters) == set(range(n_clusters))
        return sum(
            X[clusters == c].var(axis=0).sum() * np.sum(clusters == c) for c in set(clusters)
        )

    in_one_level = scatter()
    monkeypatch.setattr(sce_split, "_MAX_DISTANCES", 0)
    assert scatter() < 1.25 * in_one_level + 1


def test_plain_clusters_are_found():
    blob = np.repeat(np.arange(10), 5)
    for seed in range(5):
        rng = np.random.RandomState(seed)
        clusters = cluster_rows(blob[:, None] + 0.01 * rng.normal(size=(50, 2)), 10, rng)
        assert len(set(zip(blob, clusters, strict=True))) == len(set(clusters)) == 10
