import numpy as np
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import GaussianNB

from overlapcore.models.ablations import RandomRegionClassifier, RandomSubsetsSVMClassifier
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.sce_svm import SCESVMClassifier


def test_the_random_region_has_the_overlaps_size_and_routes_by_itself():
    X, y = make_blobs([150, 50], centers=[[0, 0], [2, 0]], random_state=0)
    overlap = OverlapDetector().fit(X, y).in_overlap(X)
    regions = {overlap.tobytes()}
    for seed in range(4):
        model = RandomRegionClassifier(GaussianNB(), random_state=seed).fit(X, y)
        assert model.in_overlap_.sum() == overlap.sum()
        assert ((model.route(X) == "M1") == model.in_overlap_).all()
        regions.add(model.in_overlap_.tobytes())
    assert len(regions) == 5


def test_no_overlap_gives_an_empty_random_region():
    X, y = make_blobs([30, 30], centers=[[0, 0], [50, 0]], random_state=0)
    assert set(RandomRegionClassifier(random_state=0).fit(X, y).route(X * 100)) == {"M2"}


def test_random_subsets_use_every_majority_row_but_ignore_the_clusters():
    blob = np.repeat(np.arange(10), 5)
    X = np.r_[blob * 100.0, -np.arange(1, 11)].reshape(-1, 1)
    y = np.repeat([0, 1], [50, 10])
    clustered, random = (
        kind(random_state=0).fit(X, y).subsets_
        for kind in (SCESVMClassifier, RandomSubsetsSVMClassifier)
    )
    assert sorted(np.concatenate(random)) == list(range(50))
    assert [len(subset) for subset in random] == [10] * 5
    assert all(len(set(blob[subset])) == 10 for subset in clustered)
    assert any(len(set(blob[subset])) < 10 for subset in random)
