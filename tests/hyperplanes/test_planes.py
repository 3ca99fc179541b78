import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from sklearn.svm import SVC

from overlapcore.errors import InputError
from overlapcore.hyperplanes.plane import (
    NO_DIRECTION,
    NO_ROWS,
    ONE_ANSWER,
    ONE_CLASS,
    Plane,
    fit_plane,
)
from overlapcore.hyperplanes.planes import Hyperplanes, fit_hyperplanes
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.schemes.four import SeparatingClassifier


def gaussians(seed, sizes=(200, 200), features=2):
    """Unit Gaussians 2.5 apart."""
    y = np.repeat([0, 1], sizes)
    X = np.random.default_rng(seed).normal(size=(len(y), features))
    X[:, 0] += 2.5 * y
    return X, y


def on_a_line(negatives, positives, C=1.0, class_weight=None):
    X = np.array([*negatives, *positives], dtype=float)[:, None]
    is_positive = np.arange(len(X)) >= len(negatives)
    return fit_plane(X, is_positive, np.arange(len(X)), C, class_weight)


def test_a_hard_margin_by_hand():
    # The margins pass through 1 and 5, so w = 1/2, b = −3/2 and α = w/4.
    plane = on_a_line([0, 1], [5, 9])
    assert (plane.w[0], plane.b) == pytest.approx((0.5, -1.5))
    assert plane.degenerate is None
    assert plane.support.tolist() == [1, 2]
    assert [(own.alpha_sum, own.margin_errors) for own in plane.bounds] == [(0.125, 0)] * 2


def test_a_soft_margin_by_hand():
    # The lone positive has α = C, and the two negatives at 0 share as much: w = 2C.
    plane = on_a_line([0, 0], [2], C=0.1)
    positive, negative = plane.bounds
    assert (plane.w[0], plane.b) == pytest.approx((0.2, -1))
    assert (positive.margin_errors, positive.most_errors) == (1, pytest.approx(1))
    assert (positive.most_error_share, negative.most_error_share) == pytest.approx((1, 0.5))
    assert (plane.degenerate, plane.answers_positive) == (ONE_ANSWER, False)


def test_a_surrounded_minority_has_no_direction():
    plane = on_a_line([-2, -1, 1, 2], [0.3])
    assert (plane.degenerate, plane.answers_positive) == (NO_DIRECTION, False)
    assert (plane.w[0], plane.b) == (0, pytest.approx(-1, abs=1e-3))


def test_balanced_weights_do_not_pass_round_off_for_a_plane():
    assert on_a_line([-2, -1, 1, 2], [-0.7, 0.7], 1, "balanced").degenerate == NO_DIRECTION


def test_a_short_w_from_a_small_c_is_still_a_plane():
    plane = on_a_line([-2, -1], [1, 2], C=1e-5)
    assert plane.degenerate is None
    assert plane.w[0] == pytest.approx(6e-5)


@pytest.mark.parametrize(
    ("negatives", "positives", "reason", "answer"),
    [([], [], NO_ROWS, None), ([1, 2], [], ONE_CLASS, False), ([], [1], ONE_CLASS, True)],
)
def test_planes_with_nothing_to_separate(negatives, positives, reason, answer):
    plane = on_a_line(negatives, positives)
    assert (plane.degenerate, plane.answers_positive, plane.bounds) == (reason, answer, None)
    assert (plane.decision_function([[7]])[0] > 0) == bool(answer)


def test_w_is_zero_when_a_linear_programme_says_so():
    """Rifkin, Pontil and Verri: just when weights in [0, 1] on the majority match the minority."""
    verdicts = []
    for seed in range(40):
        X, y = gaussians(seed, (60, 15))
        X[y == 1, 0] -= 1.3
        rows = np.column_stack([X, np.ones(len(X))])
        match = linprog(np.zeros(60), A_eq=rows[:60].T, b_eq=rows[60:].sum(axis=0), bounds=(0, 1))
        plane = fit_plane(X, y == 1, np.arange(len(y)), 1.0, None)
        assert (plane.degenerate == NO_DIRECTION) == match.success
        verdicts.append(match.success)
    assert 5 < sum(verdicts) < 35


@pytest.mark.parametrize(
    ("class_weight", "bound_ratio"), [(None, 4), ("balanced", 1), ({1: 2}, 2), ({0: 2}, 8)]
)
def test_equations_11_to_15(class_weight, bound_ratio):
    for seed in range(5):
        X, y = gaussians(seed)
        h2 = fit_hyperplanes(X, y, positive=1, keep=0.25, C=0.5, class_weight=class_weight).h2
        positive, negative = h2.bounds
        assert positive.alpha_sum == pytest.approx(negative.alpha_sum)
        assert positive.most_error_share / negative.most_error_share == pytest.approx(bound_ratio)
        margins = (2 * y - 1) * h2.decision_function(X)
        for label, own in ((1, positive), (0, negative)):
            inside = margins[h2.rows[y[h2.rows] == label]]
            assert np.sum(inside < 0.999) <= own.margin_errors <= np.sum(inside < 1.001)
            assert own.margin_errors <= own.most_errors + 1e-9


def plane(w, b, degenerate=None):
    return Plane(np.array(w, dtype=float), b, degenerate, np.arange(0), np.arange(0))


@pytest.mark.parametrize(
    ("w", "b", "distance", "nearer"),
    [
        ([2, 0], -1, 0.5, True),
        ([1, 0], 4, 4, False),
        ([4, 3], 0, 0.4**0.5, True),
        ([3, 4], 0, 0.8**0.5, False),  # turned by 53°
        ([-1, 0], 0, 2, False),  # h1 itself, reversed
    ],
)
def test_nearness_by_hand(w, b, distance, nearer):
    square = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
    h1, h2, h4 = plane([1, 0], 0), plane([1, 0], -3), plane([1, 0], 0, ONE_ANSWER)
    planes = Hyperplanes(h1, h2, plane(w, b), h4, None, square)
    assert [planes.distance("h2"), planes.distance("h3")] == pytest.approx([3, distance])
    assert (planes.is_nearer("h3"), planes.is_nearer("h4")) == (nearer, False)


def test_offset_and_angle_by_hand():
    # h1 is x = 1, whose point nearest the centre is (1, 2, 0).
    planes = Hyperplanes(
        h1=plane([2, 0, 0], -2),
        h2=plane([5, 0, 0], -20),
        h3=plane([3, 4, 0], -1),
        h4=plane([1, 0, 0], -9, ONE_ANSWER),
        detector=None,
        balanced=np.array([[-3.0, 2, 0]]),
    )
    assert [planes.offset(name) for name in ("h1", "h2", "h3")] == pytest.approx([0, 3, -2])
    assert [planes.angle(name) for name in ("h2", "h3")] == pytest.approx([0, 53.1301])
    assert np.isnan([planes.offset("h4"), planes.angle("h4")]).all()


def test_offsets_survive_a_rotation_and_a_far_shift():
    X, y = gaussians(0, features=5)
    turn, _ = np.linalg.qr(np.random.default_rng(1).normal(size=(5, 5)))
    first, moved = (fit_hyperplanes(Z, y, positive=1, keep=0.3) for Z in (X, X @ turn + 1e6))
    assert moved.offset("h2") == pytest.approx(first.offset("h2"), abs=1e-3)
    assert moved.angle("h2") == pytest.approx(first.angle("h2"), abs=0.1)


def test_each_plane_is_the_svm_of_its_own_unscaled_rows():
    X, y = gaussians(0, (300, 100))
    X[:, 1] *= 3
    detector = OverlapDetector(nu=0.01, width=2)
    planes = fit_hyperplanes(X, y, positive=1, keep=0.8, C=0.3, detector=detector)
    assert not hasattr(detector, "classes_")
    assert np.bincount(y[planes.h1.rows]).tolist() == [100, 100]
    assert np.bincount(y[planes.kept]).tolist() == [100, 80]
    kept = planes.kept
    inside = detector.fit(X[kept], y[kept]).in_overlap(X[kept])
    for name, rows in {"h2": kept, "h3": kept[~inside], "h4": kept[inside]}.items():
        svm = SVC(kernel="linear", C=0.3, tol=1e-6).fit(X[rows], y[rows])
        assert planes[name].decision_function(X) == pytest.approx(
            svm.decision_function(X), abs=0.01
        )


def test_thinning_is_nested():
    X, y = gaussians(0, (50, 80))
    fits = [fit_hyperplanes(X, y, positive=1, keep=keep, random_state=3) for keep in (0.2, 0.4, 1)]
    few, more, everyone = (set(planes.kept) for planes in fits)
    assert few < more < everyone == set(fits[0].h1.rows)
    assert [len(few), len(more), len(everyone)] == [60, 70, 100]


def test_thinning_is_nested_when_the_positive_class_is_the_smaller():
    X, y = gaussians(0, (80, 50))
    few, more = (set(fit_hyperplanes(X, y, positive=1, keep=keep).kept) for keep in (0.2, 0.4))
    assert few < more


@pytest.mark.parametrize("names", [["z", "a"], [True, False], [7, -1]])
def test_data_frames_and_any_labels(names):
    X, y = gaussians(0, (60, 40))
    index = np.arange(len(y))[::-1]
    table, labels = pd.DataFrame(X, index, ["a", "b"]), pd.Series(np.array(names)[y], index)
    detector = OverlapDetector(nu=dict.fromkeys(names, 0.1))
    named = fit_hyperplanes(table, labels, positive=names[1], keep=0.5, detector=detector)
    plain = fit_hyperplanes(X, y, positive=1, keep=0.5)
    assert named.h3.rows.tolist() == plain.h3.rows.tolist()
    assert named.h2.w == pytest.approx(plain.h2.w)
    assert named.h2.w[0] > 0


def test_more_classes_count_as_one_negative_class():
    X, y = gaussians(0, (60, 40))
    three = np.where(y == 1, "p", np.resize(["m", "n"], len(y)))
    planes = fit_hyperplanes(X, three, positive="p", keep=0.5)
    assert planes.h4.rows.tolist() == fit_hyperplanes(X, y, positive=1, keep=0.5).h4.rows.tolist()


@pytest.mark.parametrize(("gap", "keep"), [(0, 0.8), (0, 0.2), (20, 0.5)])
def test_h3_and_h4_together_are_the_separating_scheme(gap, keep):
    (X, y), (unseen, _) = gaussians(0), gaussians(1)
    X[y == 1, 0] += gap
    planes = fit_hyperplanes(X, y, positive=1, keep=keep)
    scheme = SeparatingClassifier().fit(X[planes.kept], y[planes.kept])
    assert np.mean(planes.separating(unseen) == scheme.predict(unseen)) > 0.995


def test_the_papers_argument_over_twenty_seeds():
    """h3 drifts less than h2; h4 mostly collapses, and class weights bring it back."""

    def fits(keep, nu, class_weight=None):
        options = {"keep": keep, "class_weight": class_weight, "positive": 1}
        detector = OverlapDetector(nu=nu, width=1)
        return [
            fit_hyperplanes(*gaussians(seed), detector=detector, **options) for seed in range(20)
        ]

    def distances(many, name):
        return np.abs([planes.offset(name) for planes in many])

    thinned, weighted = fits(0.2, 0.05), fits(0.2, 0.05, "balanced")
    assert np.median(distances(thinned, "h2")) == pytest.approx(0.65, abs=0.12)
    assert np.median(distances(thinned, "h3")) == pytest.approx(0.43, abs=0.15)
    assert np.sum(distances(thinned, "h3") < distances(thinned, "h2")) >= 14
    assert np.isnan(distances(thinned, "h4")).sum() > 10
    assert np.median(distances(weighted, "h4")) == pytest.approx(0.18, abs=0.12)
    assert np.isfinite(distances(fits(0.5, 0.01), "h4")).sum() > 10


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positive": "1"}, "no class '1'"),
        ({"y": [1] * 4}, "second class"),
        ({"keep": 0}, "share kept"),
        ({"keep": 20}, "share kept"),
        ({"C": 0}, "C must be"),
        ({"class_weight": {5: 1}}, "names the class 5"),
        ({"class_weight": {1: 0}}, "must be positive"),
        ({"y": [0, 2, 1, 1], "class_weight": {2: 3}}, "one weight"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    arguments = {"X": [[0], [1], [2], [3]], "y": [0, 0, 1, 1], "positive": 1, "keep": 1}
    with pytest.raises(InputError, match=message):
        fit_hyperplanes(**arguments | change)
