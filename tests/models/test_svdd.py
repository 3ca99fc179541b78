import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from overlapcore.errors import InputError
from overlapcore.models.svdd import BOUNDARY, INNER, OUTER, SVDD


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def solve_dual(Q, nu):
    """Minimise αᵀQα with a general solver, which knows nothing of SVMs."""
    n = len(Q)
    return minimize(
        lambda a: (a @ Q @ a, 2 * Q @ a),
        np.full(n, 1 / n),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1 / (nu * n))] * n,
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1, "jac": lambda a: np.ones(n)},
        options={"ftol": 1e-16, "maxiter": 2_000},
    ).x


def full_alpha(svdd):
    alpha = np.zeros(len(svdd.row_kinds_))
    alpha[svdd.support_] = svdd.dual_coef_
    return alpha


@pytest.mark.parametrize(
    ("features", "nu", "width"), [(2, 0.1, 0.5), (2, 0.33, 1), (5, 0.21, 0.5), (20, 0.61, 2)]
)
def test_agrees_with_a_general_qp_solver(features, nu, width):
    X, unseen = normal(40, features), normal(25, features, seed=1)
    sigma = width * np.sqrt(cdist(X, X, "sqeuclidean").mean())

    def kernel(A):
        return np.exp(-cdist(A, X, "sqeuclidean") / (2 * sigma**2))

    alpha = solve_dual(kernel(X), nu)

    def squared_distance(A):
        return 1 - 2 * kernel(A) @ alpha + alpha @ kernel(X) @ alpha

    inner, outer = alpha < 1e-7, alpha > 1 / (nu * 40) - 1e-7
    squared_radius = squared_distance(X[~inner & ~outer]).mean()

    svdd = SVDD(nu, width).fit(X)
    assert svdd.sigma_ == pytest.approx(sigma)
    assert svdd.gamma_ == pytest.approx(1 / (2 * sigma**2))
    assert_allclose(full_alpha(svdd), alpha, atol=1e-5)
    assert svdd.radius_**2 == pytest.approx(squared_radius, abs=1e-5)
    assert_allclose(svdd.score_samples(unseen), -squared_distance(unseen), atol=1e-5)
    expected = squared_radius - squared_distance(unseen)
    assert_allclose(svdd.decision_function(unseen), expected, atol=1e-5)
    assert_array_equal(svdd.row_kinds_, np.select([inner, outer], [INNER, OUTER], BOUNDARY))


@pytest.mark.parametrize("sigma", [1e3, 1e5])
def test_a_very_wide_kernel_gives_the_plain_ball(sigma):
    X = normal(40, 2)
    alpha = solve_dual(-cdist(X, X, "sqeuclidean"), 0.21)
    svdd = SVDD(0.21, sigma=sigma).fit(X)
    assert_allclose(full_alpha(svdd), alpha, atol=1e-4)
    assert_array_equal(svdd.predict(X) == -1, alpha > 1 / (0.21 * 40) - 1e-7)


def test_at_most_nu_n_rows_are_outside_in_any_order():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        n, features = rng.integers(1, 150), rng.choice([1, 2, 5, 60])
        X = rng.normal(size=(n, features)).round(rng.choice([0, 8]))  # whole numbers bring ties
        nu, width = rng.choice([0.001, 0.05, 0.1, 0.5, 1]), 10 ** rng.uniform(-1.5, 3)
        svdd = SVDD(nu, width).fit(X)
        outside = svdd.predict(X) == -1
        assert outside.sum() <= nu * n, seed
        assert svdd.dual_coef_.sum() == pytest.approx(1), seed
        assert_array_equal(outside, svdd.row_kinds_ == OUTER)
        shuffled = SVDD(nu, width).fit(rng.permutation(X))
        assert_array_equal(shuffled.decision_function(X), svdd.decision_function(X))


def test_two_rows_worked_by_hand():
    # α = ½ each and K₁₂ = e⁻², so R² = (1 − e⁻²)/2; at the midpoint both kernels are e^−½.
    svdd = SVDD(sigma=1).fit([[0], [2]])
    assert_allclose(svdd.dual_coef_, [0.5, 0.5])
    assert svdd.radius_**2 == pytest.approx((1 - np.exp(-2)) / 2)
    midpoint = 2 * np.exp(-0.5) - 1 - np.exp(-2)
    assert_allclose(svdd.decision_function([[0], [1], [2]]), [0, midpoint, 0], atol=1e-5)
    assert svdd.row_kinds_.tolist() == [BOUNDARY, BOUNDARY]


@pytest.mark.parametrize("rows", [1, 2, 30])
@pytest.mark.parametrize("nu", [0.1, 1])
def test_identical_rows_are_inside_a_ball_of_radius_zero(rows, nu):
    svdd = SVDD(nu).fit(np.full((rows, 2), 0.1))
    assert svdd.radius_ == 0
    assert svdd.predict([[0.1, 0.1], [0.101, 0.1]]).tolist() == [1, -1]


def test_nu_of_one_weighs_all_rows_equally():
    svdd = SVDD(nu=1, width=2).fit([[-1], [0], [1]])
    assert_allclose(svdd.dual_coef_, [1 / 3] * 3)
    assert svdd.predict([[-1], [0], [1]]).tolist() == [-1, 1, -1]


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e9), (1e9, 0), (1e-9, 0)])
def test_units_and_origin_do_not_matter(scale, shift):
    X = normal(100, 3)
    moved = X * scale + shift
    svdd, reference = SVDD().fit(moved), SVDD().fit(X)
    assert_allclose(svdd.decision_function(moved), reference.decision_function(X), atol=1e-5)
    assert_array_equal(svdd.predict(moved), reference.predict(X))


@pytest.mark.parametrize("far", [1e2, 1e4, 1e6])
def test_a_far_outlier_leaves_the_boundary_round_the_rest(far):
    X = np.vstack([normal(204, 2), [[far, 0]]])
    svdd = SVDD().fit(X)
    assert svdd.row_kinds_[-1] == OUTER
    assert 15 <= (svdd.row_kinds_ == OUTER).sum() <= 20


def test_the_grid_is_the_decision_function():
    svdd = SVDD().fit(normal(100, 2) * [1, 3] + 1e6)
    xs, ys = np.linspace(-3, 3, 7) + 1e6, np.linspace(-9, 9, 5) + 1e6
    expected = [svdd.decision_function([[x, y] for x in xs]) for y in ys]
    assert_allclose(svdd.decision_grid(xs, ys), expected, atol=1e-12)
    with pytest.raises(InputError, match="2 features, not 3"):
        SVDD().fit(normal(9, 3)).decision_grid(xs, ys)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"nu": 0}, "nu must"),
        ({"nu": 1.1}, "nu must"),
        ({"nu": "0.1"}, "nu must"),
        ({"width": np.nan}, "width must"),
        ({"sigma": -1}, "sigma must"),
        ({"solver": "quick"}, "solver must"),
        ({"sigma": 1e9}, "too wide"),
        ({"sigma": 1e-200}, "too extreme"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        SVDD(**settings).fit(normal(20, 2))


def test_a_narrow_kernel_on_many_rows_meets_the_optimality_conditions():
    X = normal(800, 2)
    svdd = SVDD(width=0.15).fit(X)
    alpha = full_alpha(svdd)
    sums = np.exp(-svdd.gamma_ * cdist(X, X, "sqeuclidean")) @ alpha
    # At the optimum no row that could give up weight is further in than one that could take more.
    assert sums[alpha > 0].max() - sums[alpha < 1 / 80 - 1e-12].min() < 2e-6
