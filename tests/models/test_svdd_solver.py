import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from overlapcore.errors import InputError
from overlapcore.models import svdd, svdd_solver
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.svdd import OUTER, SVDD


@pytest.fixture(autouse=True)
def small_tables_count_as_large(monkeypatch):
    monkeypatch.setitem(svdd.EXACT_UP_TO, "auto", 2_500)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize(
    ("features", "nu", "width"), [(2, 0.1, 0.5), (16, 0.1, 0.5), (5, 0.5, 0.5), (3, 0.1, 30)]
)
def test_agrees_with_the_exact_fit(features, nu, width):
    X, unseen = normal(5_000, features), normal(2_000, features, seed=1)
    approximate, exact = SVDD(nu, width).fit(X), SVDD(nu, width, solver="exact").fit(X)
    assert approximate.approximate_ and not exact.approximate_
    for rows in (X, unseen):
        assert np.mean(approximate.predict(rows) == exact.predict(rows)) >= 0.98
    assert approximate.radius_ == pytest.approx(exact.radius_, rel=0.01)


@pytest.mark.parametrize("nu", [1e-6, 0.01, 0.1, 1])
@pytest.mark.parametrize("kind", ["smooth", "tied", "identical", "outlier"])
def test_keeps_the_promises_of_the_exact_fit(monkeypatch, kind, nu):
    monkeypatch.setattr(svdd_solver, "_MAX_FITTED_ROWS", 2_500)
    X = normal(3_000, 2)
    X = {"smooth": X, "tied": X.round(), "identical": X * 0, "outlier": np.vstack([X, [1e9, 0]])}[
        kind
    ]
    svdd = SVDD(nu).fit(X)
    outside = svdd.predict(X) == -1
    assert outside.sum() <= nu * len(X)
    assert_array_equal(outside, svdd.row_kinds_ == OUTER)
    assert svdd.dual_coef_.sum() == pytest.approx(1)
    assert_array_equal(SVDD(nu).fit(X[::-1]).decision_function(X), svdd.decision_function(X))
    assert_allclose(
        svdd.decision_grid(X[:1, 0], X[:1, 1]), [svdd.decision_function(X[:1])], atol=1e-9
    )


def test_the_detector_says_when_a_class_is_approximate_and_can_be_forced():
    X, y = normal(2_601, 2), np.repeat(["large", "small"], [2_501, 100])
    detector = OverlapDetector().fit(X, y)
    assert [svdd.approximate_ for svdd in detector.svdds_] == [True, False]
    assert detector.approximate_
    assert not OverlapDetector(solver="exact").fit(X, y).approximate_
    assert not OverlapDetector().fit(X[1:], y[1:]).approximate_


@pytest.mark.parametrize(("features", "width"), [(5, 0.15), (16, 0.1)])
def test_a_narrow_kernel_still_leaves_far_points_outside(features, width):
    X = normal(3_000, features)
    svdd = SVDD(width=width).fit(X)
    assert np.mean(svdd.predict(X) == -1) <= 0.1
    assert (svdd.predict(X[:50] + 8) == -1).all()


def test_a_kernel_too_narrow_to_approximate_is_refused():
    with pytest.raises(InputError, match="too narrow"):
        SVDD(width=0.01).fit(normal(3_000, 16))


@pytest.mark.parametrize(("nu", "width"), [(0.02, 1), (0.1, 0.5), (0.1, 0.2), (0.6, 0.5), (1, 0.5)])
@pytest.mark.parametrize(("rows", "clusters"), [(900, 1), (900, 5), (2_100, 1)])
def test_solving_for_the_outer_rows_gives_the_optimum_of_all(nu, width, rows, clusters):
    X = make_blobs(rows, n_features=6, centers=clusters, random_state=0)[0]
    X[:50] = X[50:100]
    svdd = SVDD(nu, width).fit(X)
    kernel = np.exp(-svdd.gamma_ * cdist(X, X, "sqeuclidean"))
    sums = kernel[:, svdd.support_] @ svdd.dual_coef_
    below_bound = np.ones(len(X), bool)
    below_bound[svdd.support_] = svdd.dual_coef_ < (1 - 1e-9) / (nu * len(X))
    assert svdd.dual_coef_.sum() == pytest.approx(1)
    assert svdd.dual_coef_.max() <= (1 + 1e-9) / (nu * len(X))
    # No weight can move to a row with a lower sum, which is what makes α optimal.
    assert (sums[below_bound] > sums[svdd.support_].max() - 2e-6).all()
    assert ((svdd.row_kinds_ == OUTER) == (svdd.decision_function(X) < 0)).all()


@pytest.mark.parametrize("width", [0.2, 0.5, 3, 1e3])
@pytest.mark.parametrize("features", [2, 20])
def test_membership_is_the_sign_of_the_scores(features, width):
    X, y = make_blobs(1_200, n_features=features, centers=3, cluster_std=6, random_state=1)
    detector = OverlapDetector(width=width).fit(X[:600], y[:600])
    assert (detector.membership(X) == (detector.scores(X) >= 0)).all()
