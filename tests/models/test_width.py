import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.preprocessing import StandardScaler

from overlapcore import SVDD, OverlapDetector
from overlapcore.data.generators import GENERATORS, generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.errors import InputError
from overlapcore.models.detector import DetectorSettings
from overlapcore.models.width import (
    WIDTHS,
    Shares,
    coverage_bar,
    narrowest_width,
    own_folds,
    search_widths,
)


def cloud(rows, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, 2))


@pytest.mark.parametrize(("nu", "bar"), [(0.1, 0.8), (0.01, 0.88), (0.55, 0.4), (1, 0)])
def test_the_bar_is_eight_ninths_of_what_the_boundary_should_hold(nu, bar):
    assert coverage_bar(nu) == bar


@pytest.mark.parametrize("estimate", [lambda width: 0, lambda width: 1, lambda width: width])
@pytest.mark.parametrize("enough", WIDTHS)
def test_the_narrowest_width_at_the_bar_wins_however_poor_the_estimate(enough, estimate):
    search = search_widths(
        0.1, 100, lambda width: Shares(0.8 if width >= enough else 0.79), estimate
    )
    assert (search.width, search.coverage, search.reached) == (enough, 0.8, True)


def test_if_none_reaches_the_bar_the_narrowest_of_the_best_wins():
    search = search_widths(
        0.1, 9, lambda width: Shares(0.6 if 0.2 <= width <= 1 else 0.4), lambda _: 0
    )
    assert (search.width, search.reached, search.widths) == (0.2, False, WIDTHS)


def test_auto_is_the_fit_at_the_chosen_width_and_holds_fresh_rows():
    X, fresh = cloud(300), cloud(2000, seed=1)
    auto = SVDD(width="auto").fit(X)
    fixed = SVDD(width=auto.width_).fit(X)
    assert (auto.width, fixed.width_, fixed.width_search_) == ("auto", auto.width_, None)
    assert_array_equal(auto.decision_function(fresh), fixed.decision_function(fresh))
    assert np.mean(auto.predict(fresh) == 1) == pytest.approx(0.8, abs=0.06)


def test_neither_the_order_nor_the_units_matter():
    X = cloud(120)
    searches = {SVDD(width="auto").fit(rows).width_search_ for rows in (X, X[::-1], 7 * X + 3)}
    assert len(searches) == 1


def test_a_copy_is_never_held_out_from_its_original():
    X = np.repeat(cloud(60), 3, axis=0)
    folds = own_folds(X)
    assert sum(len(fold.held) for fold in folds) == 180
    assert not any(np.isin(held, train).any() for train, held, _ in folds)
    assert SVDD(width="auto").fit(X).width_ >= 0.3


def test_classes_too_small_or_too_alike_to_search():
    one, two, alike = (SVDD(width="auto").fit(X) for X in ([[1]], [[1], [2]], [[1]] * 9))
    assert (one.width_, one.width_search_.widths, one.width_search_.reached) == (0.5, (), False)
    assert (two.width_search_.coverage, two.width_search_.reached) == (0, False)
    assert alike.predict([[1], [2]]).tolist() == [1, -1]


def test_a_large_class_is_sampled_and_stays_wide_enough_to_approximate():
    # The zeros alone reach the bar at any width, and the rest would be out of the landmarks' reach.
    X = np.random.default_rng(0).normal(size=(3000, 20))
    X[450:] = 0
    svdd = SVDD(width="auto", solver="fast").fit(X)
    assert (svdd.width_, svdd.approximate_) == (0.3, True)
    assert sum(len(fold.held) for fold in own_folds(X)) == 1000


def test_sigma_wins_over_auto():
    svdd = SVDD(width="auto", sigma=3).fit([[0, 0], [2, 2]])
    assert (svdd.width_, svdd.width_search_) == (1.5, None)


def test_other_words_are_refused():
    with pytest.raises(InputError, match="or 'auto', not 'Auto'"):
        SVDD(width="Auto").fit([[0], [1]])


def test_one_class_alone_can_be_auto():
    X, y = cloud(120), np.arange(120) % 2
    detector = DetectorSettings(width=(("0", 2.0), ("1", "auto"))).build([0, 1]).fit(X, y)
    alone = SVDD(width="auto").fit(X[y == 1])
    assert detector.width_ == {0: 2, 1: alone.width_}
    assert list(detector.width_search_) == [1]
    assert OverlapDetector().fit(X, y).width_search_ is None


@pytest.mark.parametrize("name", GENERATORS)
def test_the_overlap_share_follows_the_generators_overlap(name):
    shares = []
    for overlap in (0, 0.5, 1):
        data = generate(name, GeneratorSettings(rows=400, ratio=3, overlap=overlap))
        X = StandardScaler().fit_transform(data.X)
        shares.append(OverlapDetector(width="auto").fit(X, data.y).in_overlap(X).mean())
    assert shares[0] < 0.01 < shares[1] < shares[2]


def test_one_more_row_moves_the_narrowest_width_by_one_step_at_most():
    steps = [WIDTHS.index(narrowest_width(rows)) for rows in range(1, 8000)]
    assert (steps[0], WIDTHS[steps[-1]], np.diff(steps).max()) == (0, 0.3, 1)


def scripted(n_rows, steps):
    """A search in which each width has the shares of the first step that is at least as wide."""
    return search_widths(
        0.1, n_rows, lambda width: Shares(*steps[min(w for w in steps if w >= width)]), lambda _: 0
    )


def test_a_small_class_gives_up_coverage_to_leave_another_class_out():
    steps = {0.25: (0.2, 0), 0.3: (0.5, 0.01), 0.4: (0.6, 0.02), 1: (0.7, 1), 3: (0.8, 1)}
    search = scripted(20, steps)
    assert (search.width, search.too_wide, search.reached) == (0.4, 1.5, False)
    assert search.admitted[search.widths.index(0.4)] == 0.02
    # 400 rows may fall only 2/√400 short of the bar.
    assert (scripted(400, steps).width, scripted(400, steps).too_wide) == (1.5, None)


def test_a_boundary_that_holds_nothing_never_wins():
    assert scripted(4, {1: (0, 0), 3: (0.8, 1)}).width == 1.5


def auto_share(name, **settings):
    data = generate(name, GeneratorSettings(**settings))
    X = StandardScaler().fit_transform(data.X)
    return OverlapDetector(width="auto").fit(X, data.y).in_overlap(X).mean()


@pytest.mark.parametrize("ratio", [5, 5.25, 20, 50])
def test_clusters_that_touch_nothing_do_not_swallow_the_class_between_them(ratio):
    assert max(auto_share("clusters", overlap=0, ratio=ratio, seed=n) for n in range(3)) <= 0.25


def test_twenty_rows_on_top_of_another_class_still_overlap_it():
    assert min(auto_share("gaussians", overlap=1, ratio=20, seed=n) for n in range(10)) > 0.5


def test_the_order_of_the_other_classes_rows_does_not_matter():
    data = generate("clusters", GeneratorSettings(overlap=0, ratio=20))
    forward, backward = (
        OverlapDetector(width="auto").fit(data.X[::step], data.y[::step]) for step in (1, -1)
    )
    assert forward.width_search_ == backward.width_search_
    assert forward.width_search_["B"].too_wide
