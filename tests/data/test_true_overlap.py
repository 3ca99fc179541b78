import numpy as np
import pytest

from overlapcore.data.generators import GENERATORS, generate
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.data.true_overlap import TrueOverlap


def truth(name, **settings):
    return TrueOverlap.of(Source("generated", name, GeneratorSettings(**settings)))


# A unit Gaussian has 90% within √(2 ln 10), and an even disc within √0.9 of its radius.
@pytest.mark.parametrize(
    ("name", "centre", "radius"),
    [("gaussians", 1.25, np.sqrt(2 * np.log(10))), ("discs", 1.4, 2.5 * np.sqrt(0.9))],
)
def test_two_round_classes_share_a_lens(name, centre, radius):
    points = np.random.default_rng(0).uniform(-3, 3, (5000, 2))
    to_further_centre = np.hypot(np.abs(points[:, 0]) + centre, points[:, 1])
    clear = np.abs(to_further_centre - radius) > 0.01
    inside = truth(name, overlap=0.5).holds(points)
    assert (inside == (to_further_centre < radius))[clear].all()


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("name", GENERATORS)
def test_each_surface_holds_nine_tenths_of_its_class(name, noise):
    data = generate(name, GeneratorSettings(0.4, rows=12_000, noise=noise))
    found = TrueOverlap.of(data.source)
    for label, surface in zip(data.classes, found.classes, strict=True):
        twice = TrueOverlap(np.array([surface, surface]), surface)
        held = twice.holds(data.X[data.labels == label].to_numpy()).mean()
        assert held == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("name", GENERATORS)
def test_the_truth_follows_the_overlap_and_not_the_imbalance(name):
    assert (truth(name, overlap=0).shared <= 0).all()
    balanced, thin = truth(name, overlap=0.8), truth(name, overlap=0.8, ratio=30, rows=60, seed=4)
    assert (balanced.shared > 0).any()
    assert np.array_equal(balanced.shared, thin.shared)
    assert np.array_equal(balanced.shared > 0, (balanced.classes > 0).sum(axis=0) >= 2)
