import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, StratifiedKFold, TimeSeriesSplit, cross_val_score
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from overlapcore.data.splitting import inner_folds
from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.rows import Rows, fit_on
from overlapcore.models.schemes.candidates import (
    Candidate,
    SeparatingByClass,
    rows_to_search,
    weigh,
)
from overlapcore.models.schemes.four import SeparatingClassifier
from overlapcore.models.schemes.tuned import SeparatingClassifierCV

X, Y = make_moons((90, 45), noise=0.2, random_state=0)
NEW = np.random.default_rng(0).uniform(-2, 3, (200, 2))


def tuned(estimator=None, **settings):
    small = {"nus": (0.03, 0.3), "widths": (0.2, 0.5), "random_state": 0}
    return SeparatingClassifierCV(estimator, **(small | settings))


def test_by_class_worked_example():
    # So wide a kernel makes each boundary its class's range: a is 0 to 3, b is 2 to 5.
    rows, labels = np.c_[[0, 1, 2.2, 3, 2, 2.8, 4, 5]], list("aaaabbbb")
    model = SeparatingByClass(KNeighborsClassifier(1), OverlapDetector(width=3)).fit(rows, labels)
    regions = [sub.rows.tolist() for sub in model.models_]
    assert regions == [[2, 3, 4, 5], list(range(8)), [0, 1], [6, 7]]
    new = np.c_[[-4, 1.9, 2.25, 3.1, 9]]
    assert model.route(new).tolist() == ["M2", "M3", "M1", "M4", "M2"]
    assert model.predict(new).tolist() == list("aaabb")


def test_by_class_keeps_the_rarest_class_a_small_nu():
    scheme = Candidate("by class", 0.5, 0.3).scheme(None, OverlapDetector(sigma=9), Rows(X, Y))
    assert (scheme.detector.nu, scheme.detector.sigma) == ({0: 0.5, 1: 0.1}, None)


def test_it_splits_where_a_line_cannot_work():
    model = tuned().fit(*make_circles(200, noise=0.1, factor=0.4, random_state=0))
    assert model.best_params_["regions"] != "none"
    assert model.score(*make_circles(400, noise=0.1, factor=0.4, random_state=1)) > 0.85


def test_it_is_the_plain_learner_where_a_line_is_enough():
    rows, labels = make_blobs(60, centers=[(-5, 0), (5, 0)], random_state=0)
    model = tuned().fit(rows, labels)
    assert model.best_params_ == {"regions": "none", "nu": None, "width": None}
    assert model.detector_ is None
    plain = SVC(kernel="linear").fit(rows, labels)
    assert model.decision_function(NEW) == pytest.approx(plain.decision_function(NEW), abs=1e-3)


def test_one_best_of_two_regions_is_the_papers_scheme():
    rows, labels = make_circles(120, noise=0.1, factor=0.4, random_state=0)
    model = tuned(by_class=False, n_best=1).fit(rows, labels)
    detector = OverlapDetector(model.best_params_["nu"], model.best_params_["width"])
    paper = SeparatingClassifier(detector=detector).fit(rows, labels)
    assert model.decision_function(NEW) == pytest.approx(paper.decision_function(NEW))


def test_inner_scores_are_those_of_standalone_fits():
    results = pd.DataFrame(tuned(GaussianNB()).fit(X, Y).cv_results_)
    assert len(results) == 1 + 2 * 4
    rng = np.random.RandomState(0)
    rng.permutation(len(Y))  # The search draws its sample first.
    train, test = list(StratifiedKFold(3, shuffle=True, random_state=rng).split(X, Y))[1]
    separating = SeparatingClassifier(GaussianNB(), OverlapDetector(0.3, 0.5))
    for position, model in ((0, GaussianNB()), (4, separating)):
        predicted = model.fit(X[train], Y[train]).predict(X[test])
        expected = f1_score(Y[test], predicted, average="macro")
        assert results["split1_test_score"][position] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("means", "expected"),
    [
        ([0.8, 0.805, 0.7], [1, 0, 0]),
        ([0.8, 0.82, 0.79], [1 / np.e, 1, 0]),
        ([0.5, 0.9, 0.9, 0.88, 0.86], [0, 1, 0, 1 / np.e, 0]),
        ([0.5, np.nan, 0.6], [np.exp(-5), 0, 1]),
        ([np.nan, 0.9], [1, 0]),
    ],
)
def test_weights(means, expected):
    weights = weigh(np.array(means), n_best=2, min_gain=0.01)
    assert weights == pytest.approx(np.array(expected) / sum(expected))


def test_probabilities_are_the_weighted_mean():
    model = tuned(GaussianNB()).fit(X, Y)
    assert len(model.estimators_) > 1
    tables = [scheme.predict_proba(NEW) for scheme in model.estimators_]
    assert model.predict_proba(NEW) == pytest.approx(np.average(tables, 0, model.weights_))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("learner", [None, LogisticRegression()])
def test_averaged_scores_agree_with_predictions(learner, n_classes):
    labels = np.where(X[:, 0] > 1.6, n_classes - 1, Y)
    model = tuned(learner, min_gain=0).fit(X, labels)
    assert len(model.estimators_) > 1
    predicted, values = model.predict(NEW), model.decision_function(NEW)
    assert ((values > 0 if n_classes == 2 else values.argmax(axis=1)) == predicted).all()
    if learner:
        assert (model.predict_proba(NEW).argmax(axis=1) == predicted).all()


def test_a_learner_without_scores_votes():
    learner = OutputCodeClassifier(GaussianNB(), random_state=0)
    model = tuned(learner, min_gain=0).fit(X, Y)
    votes = [scheme.predict(NEW) for scheme in model.estimators_]
    assert len(votes) > 1
    assert (model.predict(NEW) == (np.average(votes, 0, model.weights_) > 0.5)).all()


def test_a_callable_decides_the_choice():
    def prefers_wide(scheme, rows, labels):
        assert rows.shape == (len(labels), 2)
        return scheme.detector_.width if scheme.detector_ else 0

    assert tuned(GaussianNB(), scoring=prefers_wide).fit(X, Y).best_params_["width"] == 0.5


def test_names_of_labels_and_columns_change_nothing():
    names = np.array(["z", "a"])
    expected = names[tuned(GaussianNB(), scoring="roc_auc").fit(X, Y).predict(NEW)]
    model = tuned(GaussianNB(), scoring="roc_auc").fit(
        pd.DataFrame(X, columns=["u", "v"]), names[Y]
    )
    assert (model.predict(pd.DataFrame(NEW, columns=["u", "v"])) == expected).all()


def test_shared_tuning_equals_standalone_tuning():
    models = tuned(GaussianNB()), tuned(KNeighborsClassifier())
    train, test = Rows(X, Y), Rows(NEW, shared=True)
    together = [fit_on(clone(model), train).predict_proba(test) for model in models]
    for model, shared in zip(models, together, strict=True):
        assert shared == pytest.approx(model.fit(X, Y).predict_proba(NEW))


@pytest.mark.parametrize("cv", [GroupKFold(4), TimeSeriesSplit(3)], ids=repr)
def test_a_splitter_gives_the_plain_learner_scikit_learns_inner_scores(cv):
    groups = np.arange(len(X)) % 12 if isinstance(cv, GroupKFold) else None
    results = tuned(GaussianNB(), cv=cv).fit(X, Y, groups=groups).cv_results_
    theirs = cross_val_score(GaussianNB(), X, Y, cv=cv, groups=groups, scoring="f1_macro")
    assert [results[f"split{n}_test_score"][0] for n in range(len(theirs))] == pytest.approx(theirs)


def test_a_count_of_folds_keeps_groups_together():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 4)
    rows, labels = rng.normal(size=(60, 2))[groups], rng.integers(0, 2, 60)[groups]
    model = tuned(KNeighborsClassifier(1))
    assert model.fit(rows, labels).cv_results_["mean_test_score"][0] > 0.9
    assert model.fit(rows, labels, groups=groups).cv_results_["mean_test_score"][0] < 0.7


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("rare", "note"), [(1, "not split"), (2, "2 of 3 folds")])
def test_tiny_classes(rare, note):
    labels = (np.arange(len(X)) < rare).astype(int)
    model = tuned(KNeighborsClassifier()).fit(X, labels)
    assert note in model.fallbacks_[0]
    assert model.predict_proba(NEW).shape == (len(NEW), 2)


def test_folds_sample_a_large_table_and_only_train_on_a_lone_row():
    codes = np.repeat([0, 1, 2], [8969, 30, 1])
    rows = rows_to_search(Rows(codes[:, None], codes), 900, np.random.RandomState(0))
    folds = inner_folds(codes, codes, None, 3, 0, rows=rows)
    assert len(folds) == 3
    for train, test in folds:
        assert np.bincount(codes[test]).tolist() == [299, 10]
        assert np.bincount(codes[train]).tolist() == [598, 20, 1]
        assert not set(train) & set(test)


@pytest.mark.parametrize(
    "setting",
    [{"nus": ()}, {"widths": 0.5}, {"cv": 1}, {"n_best": 0}, {"min_gain": -1}, {"scoring": ["f1"]}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        tuned(**setting).fit(X, Y)
