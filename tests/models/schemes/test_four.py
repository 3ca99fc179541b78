import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.rows import Rows, fit_on
from overlapcore.models.schemes.base import PlainClassifier
from overlapcore.models.schemes.four import (
    DiscardingClassifier,
    HierarchicalClassifier,
    MergingClassifier,
    SeparatingClassifier,
)

SCHEMES = [DiscardingClassifier, MergingClassifier, HierarchicalClassifier, SeparatingClassifier]
every_scheme = pytest.mark.parametrize("scheme", SCHEMES)


class Band(BaseEstimator):
    """The overlap is wherever the first feature lies between low and high."""

    def __init__(self, low=3.5, high=6.5):
        self.low = low
        self.high = high

    def fit(self, X, y):
        return self

    def in_overlap(self, X):
        first = np.asarray(X)[:, 0]
        return (self.low <= first) & (first <= self.high)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def nearest():
    return KNeighborsClassifier(1)


def blobs(n_classes, seed=0):
    return make_blobs(90, centers=n_classes, center_box=(-2, 2), random_state=seed)


# Clear a's, an overlap of b a b, then clear b's.
X = column(0, 1, 4, 5, 6, 10, 11)
Y = np.array(list("aababbb"))
# 3 is outside the band but nearest to the overlap's 4; 5.2 is inside, nearest to its a.
NEW = column(0.2, 3, 5.2, 6.4, 12)


@pytest.mark.parametrize(
    ("scheme", "answers", "route"),
    [
        (DiscardingClassifier, "aaabb", "M1 M1 M1 M1 M1"),
        (MergingClassifier, "ababb", "M1 M2 M2 M2 M1"),
        (HierarchicalClassifier, "ababb", "M1 M3 M3 M3 M2"),
        (SeparatingClassifier, "aaabb", "M2 M2 M1 M1 M2"),
    ],
)
def test_worked_example(scheme, answers, route):
    model = scheme(nearest(), Band()).fit(X, Y)
    assert model.predict(NEW).tolist() == list(answers)
    assert model.route(NEW).tolist() == route.split()
    assert model.fallbacks_ == ()


def test_discarding_forgets_the_overlap_and_separating_does_not():
    at_the_first_b = column(4)
    assert DiscardingClassifier(nearest(), Band()).fit(X, Y).predict(at_the_first_b) == "a"
    assert SeparatingClassifier(nearest(), Band()).fit(X, Y).predict(at_the_first_b) == "b"


def test_hierarchical_starts_from_the_class_with_most_rows_in_the_overlap():
    model = HierarchicalClassifier(nearest(), Band()).fit(X, Y)
    first, second, third = model.models_
    assert model.first_class_ == "b"
    assert first.targets.tolist() == ["a"] * 2 + ["b or overlap"] * 5
    assert second.rows.tolist() == [2, 3, 4, 5, 6]
    assert second.targets.tolist() == ["overlap"] * 3 + ["b"] * 2
    assert (third.rows.tolist(), third.targets.tolist()) == ([2, 3, 4], ["b", "a", "b"])
    assert second.predict(column(0, 12)).tolist() == ["overlap", "b"]


def test_hierarchical_takes_a_named_first_class_and_keeps_other_classes_apart():
    model = HierarchicalClassifier(nearest(), Band(), first_class="a").fit(X, list("aababbc"))
    assert model.models_[0].classes == ("a or overlap", "b", "c")
    assert model.route(NEW).tolist() == ["M2", "M3", "M3", "M3", "M1"]
    with pytest.raises(InputError, match="'z', but the classes are 'a', 'b'"):
        HierarchicalClassifier(first_class="z").fit(X, Y)


def test_the_overlaps_probability_is_shared_evenly():
    # The three rows nearest to 0 are a, a and one of the overlap: 2/3 + 1/6 against 1/6.
    model = MergingClassifier(KNeighborsClassifier(3), Band()).fit(X, Y)
    assert model.predict_proba(column(0))[0] == pytest.approx([5 / 6, 1 / 6])


def test_a_row_that_no_model_of_one_against_all_claims_gets_even_shares():
    never = OneVsRestClassifier(DummyClassifier(strategy="constant", constant=0))
    model = DiscardingClassifier(never, Band()).fit(X, list("aababbc"))
    assert model.predict_proba(column(0))[0] == pytest.approx([1 / 3] * 3)


def test_margins_are_those_of_the_deciding_model():
    # Outside the band, the widest margin between 1 and 10 is (x - 5.5) / 4.5.
    model = SeparatingClassifier(detector=Band()).fit(X, Y)
    assert model.decision_function(column(1, 14.5)) == pytest.approx([-1, 2], abs=1e-3)


@every_scheme
def test_without_overlap_a_scheme_is_the_plain_learner(scheme):
    model = scheme(LogisticRegression(), Band(50, 60)).fit(X, Y)
    plain = LogisticRegression().fit(X, Y)
    assert model.predict_proba(NEW) == pytest.approx(plain.predict_proba(NEW))
    assert model.decision_function(NEW) == pytest.approx(plain.decision_function(NEW))


@every_scheme
def test_with_nothing_but_overlap_a_scheme_is_the_plain_learner(scheme):
    model = scheme(GaussianNB(), Band(-1, 20)).fit(X, Y)
    assert model.predict_proba(NEW) == pytest.approx(GaussianNB().fit(X, Y).predict_proba(NEW))
    assert model.fallbacks_


def test_an_empty_region_falls_back_to_all_rows():
    model = SeparatingClassifier(nearest(), Band(7, 8)).fit(X, Y)
    assert model.models_[0].rows.tolist() == list(range(7))
    assert model.predict(column(7.5)) == "b"
    assert "M1 has no rows" in model.fallbacks_[0]


@pytest.mark.parametrize(("band", "label", "margin"), [((4.5, 5.5), "a", -1), ((5.5, 7), "b", 1)])
def test_a_one_class_region_answers_that_class_with_certainty(band, label, margin):
    model = SeparatingClassifier(LogisticRegression(), Band(*band)).fit(X, Y)
    assert model.predict(column(5.5)) == label
    assert model.decision_function(column(5.5)) == margin
    assert model.predict_proba(column(5.5)).tolist() == [[label == "a", label == "b"]]
    assert model.fallbacks_ == (
        f"M1 (the rows in the overlap region) has only “{label}” rows, so it always answers that.",
    )


def test_identical_rows_answer_their_commonest_class():
    model = SeparatingClassifier(GaussianNB(), Band()).fit(column(0, 1, 5, 5, 5, 10, 11), Y)
    assert model.predict_proba(column(5))[0] == pytest.approx([1 / 3, 2 / 3])
    assert "commonest" in model.fallbacks_[0]


def test_discarding_names_a_lost_class():
    model = DiscardingClassifier(GaussianNB(), Band()).fit(X, list("aacccbb"))
    assert "“c”" in model.fallbacks_[0]
    assert not model.predict_proba(NEW)[:, 2].any()


@pytest.mark.parametrize(
    "learner",
    [
        KNeighborsClassifier(),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        OneVsRestClassifier(make_pipeline(KNeighborsClassifier())),
    ],
)
def test_k_shrinks_to_the_rows_there_are(learner):
    model = SeparatingClassifier(learner, Band()).fit(X, Y)
    assert model.predict_proba(column(5))[0] == pytest.approx([1 / 3, 2 / 3])
    assert "lowered to 3" in model.fallbacks_[0]
    assert "n_neighbors" not in repr(learner)


def test_a_region_that_the_learner_refuses_falls_back_but_a_bad_learner_does_not():
    model = SeparatingClassifier(QuadraticDiscriminantAnalysis(), Band()).fit(X, Y)
    assert len(model.models_[0].rows) == 7
    assert "refused M1's 3 rows" in model.fallbacks_[0]
    with pytest.raises(ValueError, match="'C' parameter"):
        SeparatingClassifier(SVC(C=-1), Band()).fit(X, Y)


def test_class_weights_follow_the_users_labels():
    learner = make_pipeline(SVC(class_weight={"a": 7, "c": 3}))
    first, second = MergingClassifier(learner, Band()).fit(X, list("aababcc")).models_
    assert first.classes == ("a", "c", "overlap")
    assert first.estimator[-1].class_weight_.tolist() == [7, 3, 1]
    assert second.estimator[-1].class_weight_.tolist() == [7, 1]


def test_weights_inside_one_against_all_are_left_alone():
    learner = OneVsRestClassifier(SVC(class_weight={0: 1, 1: 4}))
    model = MergingClassifier(learner, Band()).fit(X, [1, 1, 2, 1, 2, 2, 2])
    assert model.models_[0].estimator.estimators_[0].class_weight_.tolist() == [1, 4]


def test_priors_make_room_for_the_overlap():
    model = MergingClassifier(GaussianNB(priors=[0.25, 0.75]), Band()).fit(X, Y)
    assert model.models_[0].estimator.class_prior_ == pytest.approx([1 / 7, 3 / 7, 3 / 7])


@every_scheme
@pytest.mark.parametrize(
    "learner",
    [
        SVC(kernel="linear", class_weight="balanced", decision_function_shape="ovo"),
        KNeighborsClassifier(4),
        OneVsRestClassifier(LogisticRegression()),
    ],
)
def test_scores_agree_with_predictions(scheme, learner):
    new = np.random.default_rng(0).uniform(-5, 5, (400, 2))
    for n_classes in (2, 3, 5):
        model = scheme(learner).fit(*blobs(n_classes, seed=n_classes))
        predicted = model.predict(new)
        assert hasattr(model, "predict_proba") == hasattr(learner, "predict_proba")
        assert hasattr(model, "decision_function") == hasattr(learner, "decision_function")
        if hasattr(model, "predict_proba"):
            table = model.predict_proba(new)
            assert table.sum(axis=1) == pytest.approx(1)
            assert (table.argmax(axis=1) == predicted).all()
        if hasattr(model, "decision_function"):
            values = model.decision_function(new)
            assert ((values > 0 if n_classes == 2 else values.argmax(axis=1)) == predicted).all()


@every_scheme
@pytest.mark.parametrize("names", [["overlap", "z", "a"], [7, -1, 3], [True, False]])
def test_renaming_the_labels_only_renames_the_answers(scheme, names):
    names = np.array(names)
    rows, codes = blobs(len(names))
    expected = names[scheme(GaussianNB()).fit(rows, codes).predict(rows)]
    predicted = scheme(GaussianNB()).fit(rows, names[codes]).predict(rows)
    assert predicted.dtype == names.dtype
    assert (predicted == expected).all()


def test_a_class_called_overlap_stays_apart_from_the_region():
    model = MergingClassifier(nearest(), Band()).fit(X, np.where(Y == "a", "overlap", "b"))
    assert model.models_[0].classes == ("b", "overlap", "overlap region")


@every_scheme
def test_a_learner_may_pick_dataframe_columns_by_name(scheme):
    learner = make_pipeline(make_column_transformer(("passthrough", ["x"])), nearest())
    frame = pd.DataFrame({"x": X[:, 0], "noise": [0, 90, 0, 90, 0, 90, 0]}, index=list("tuvwxyz"))
    model = scheme(learner, Band()).fit(frame, pd.Series(Y, index=frame.index))
    expected = scheme(nearest(), Band()).fit(X, Y).predict(NEW)
    assert (model.predict(pd.DataFrame({"x": NEW[:, 0], "noise": 90})) == expected).all()


def test_one_class_is_refused():
    with pytest.raises(InputError, match="one class"):
        SeparatingClassifier().fit(X, ["a"] * 7)


def test_shared_fitting_equals_standalone_fitting():
    rows, labels = blobs(3)
    new, _ = blobs(3, seed=1)
    detector = OverlapDetector(nu=0.2)
    learners = LogisticRegression(), LogisticRegression(C=0.01)
    models = [scheme(learner, detector) for learner in learners for scheme in SCHEMES]
    train, test = Rows(rows, labels), Rows(new, shared=True)
    together = [fit_on(clone(model), train).predict_proba(test) for model in models]
    plain = fit_on(PlainClassifier(learners[1]), train).predict_proba(test)
    for model, shared in zip(models, together, strict=True):
        assert shared == pytest.approx(model.fit(rows, labels).predict_proba(new))
    assert (plain == learners[1].fit(rows, labels).predict_proba(new)).all()


def test_shared_fitting_fits_each_model_once():
    rows, labels = blobs(2)
    train = Rows(rows, labels)
    fitted = [fit_on(scheme(SVC()), train) for scheme in SCHEMES]
    own = fit_on(SeparatingClassifier(detector=Band()), train)
    # Non-overlap, overlap, merging's M1, and hierarchical's M1 and M2.
    assert len({id(sub.estimator) for model in fitted for sub in model.models_}) == 5
    assert len({id(model.detector_) for model in fitted}) == 1
    assert isinstance(own.detector_, Band)


def test_a_subclass_gets_arrays_that_it_may_change():
    class Doubling(PlainClassifier):
        def fit(self, X, y):
            X *= 2
            return super().fit(X, y)

    rows, labels = blobs(2)
    train = Rows(rows.copy(), labels, shared=True)
    doubled = fit_on(Doubling(), train).estimator_.coef_
    assert doubled == pytest.approx(SVC(kernel="linear").fit(2 * rows, labels).coef_, abs=1e-3)
    assert (rows == train.X).all()


def test_only_a_reused_fit_counts_as_time_saved():
    train = Rows(X, Y)
    fit_on(PlainClassifier(SVC()), train)
    assert train.seconds_saved == 0
    fit_on(PlainClassifier(SVC()), train)
    assert train.seconds_saved > 0


def test_a_fallback_is_a_record_that_prints_and_pickles_as_text():
    model = SeparatingClassifier().fit([[0], [1], [50], [51]], list("aabb"))
    (fallback,) = pickle.loads(pickle.dumps(model)).fallbacks_
    assert (fallback.kind, fallback.details["model"]) == ("no rows", "M1")
    assert "\n".join([fallback]).startswith("M1 has no rows to learn from")


@pytest.mark.filterwarnings("error")
def test_a_linear_svm_converges_far_from_the_origin():
    rng = np.random.RandomState(0)
    rows, labels = rng.normal(size=(100, 2)), rng.randint(0, 2, 100)
    scheme = MergingClassifier(SVC(kernel="linear", max_iter=100_000))
    expected = clone(scheme).fit(rows, labels).predict(rows)
    assert (scheme.fit(rows + 100, labels).predict(rows + 100) == expected).all()
