import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.preprocessing import StandardScaler

from overlapcore.dashboard.core.fits.fitted_overlap import FittedOverlap
from overlapcore.dashboard.overlap.scene import bayes_rule
from overlapcore.data.generators import generate
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.models.detector import DetectorSettings
from overlapcore.models.svdd import BOUNDARY
from overlapcore.plotting.outlines import Grid, trace_boundaries


def winding(path, points):
    """How often a closed path goes round each point: what a browser fills by."""
    turns = (path[:, 0] - points[:, :1]) + 1j * (path[:, 1] - points[:, 1:])
    return np.round(np.angle(np.roll(turns, -1, axis=1) / turns).sum(axis=1) / (2 * np.pi))


def test_an_area_leaves_its_hole_and_the_gap_between_its_parts_unfilled():
    grid = Grid(np.linspace(-3, 9, 200), np.linspace(-3, 3, 100))
    x, y = grid.points.T
    ring, disc = 0.5 - abs(np.hypot(x, y) - 1.5), 1 - np.hypot(x - 6, y)
    probes = np.array([[0.1, 0.2], [1.5, 0.1], [3.5, 0.1], [6, 0.1]])
    assert abs(winding(grid.area(np.maximum(ring, disc)), probes)).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize("outlier", [None, (400.0, -250.0)])
@pytest.mark.parametrize("width", [0.2, 0.5, 3.0])
def test_outlines_pass_through_the_boundary_rows_and_enclose_the_overlap(outlier, width, small):
    data = generate("moons")
    points = data.X.to_numpy().copy()
    points[0] = outlier or points[0]
    scaler = StandardScaler().fit(points)
    overlap = FittedOverlap.fit(
        scaler.transform(points), data.labels, DetectorSettings(width=width)
    )
    found = trace_boundaries(overlap.detector, points, scaler.transform(points), small=small)

    for code, outline in enumerate(found.outlines):
        on_boundary = points[(overlap.codes == code) & (overlap.kinds == BOUNDARY)]
        assert np.nanmin(cdist(on_boundary, outline), axis=1).max() < 0.02
    probes = np.random.default_rng(0).uniform(-4, 4, (300, 2))
    shaded = winding(found.overlap, probes) != 0
    assert np.mean(shaded == overlap.detector.in_overlap(scaler.transform(probes))) > 0.99


def test_a_wide_boundary_round_a_thin_class_is_closed():
    points = np.array([[-1, 0], [1, 0], [0, 0.01], [0, -0.01], [0.1, 0]])
    overlap = FittedOverlap.fit(points, np.array(list("aaaab")), DetectorSettings(width=3))
    outline = trace_boundaries(overlap.detector, points, points).outlines[0][:-1]
    assert outline[0] == pytest.approx(outline[-1])
    assert np.hypot(*outline.T) == pytest.approx(1, abs=0.06)


def test_the_bayes_rule_of_two_gaussians_is_the_textbook_one():
    # Unit Gaussians at ±1.25 with priors 3:1 are best cut at x = ln 3 / 2.5.
    bayes = bayes_rule(Source("generated", "gaussians", GeneratorSettings(ratio=3)))
    cut = np.log(3) / 2.5
    assert bayes.boundary[:-1, 0] == pytest.approx(cut, abs=0.002)
    error = 0.75 * norm.sf(cut + 1.25) + 0.25 * norm.cdf(cut - 1.25)
    assert bayes.error == pytest.approx(error, abs=2e-4)


def test_shares_imbalance_and_pairs_on_three_intervals():
    # Wide kernels give the intervals a [0, 4], b [3, 6] and c [5.5, 9].
    values = np.array([0, 1, 3.5, 4, 3, 5, 6, 5.5, 9])[:, None]
    overlap = FittedOverlap.fit(values, np.array(list("aaaabbbcc")), DetectorSettings(width=3))
    assert overlap.share_by_class(overlap.in_overlap) == pytest.approx([2 / 4, 2 / 3, 1 / 2])
    assert overlap.imbalance(overlap.in_overlap, "c") == (2, 1)
    assert overlap.pairwise()[np.triu_indices(3, 1)] == pytest.approx([3 / 7, 0, 2 / 5])
