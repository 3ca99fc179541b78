from itertools import combinations

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from overlapcore import (
    ReferenceClassifier,
    SCESVMClassifier,
    SeparatingClassifier,
    compare,
    html_report,
    load_dataset,
)
from overlapcore.data.preprocess import encode
from overlapcore.experiments.fit_notes import fit_notes
from overlapcore.models import bounded_svc, linear_solver
from overlapcore.models.bounded_svc import (
    SAMPLED,
    STOPPED_EARLY,
    BoundedSVC,
    SampledSVC,
    stopped_early,
)
from overlapcore.models.linear_solver import LIBSVM_ROWS, solve
from overlapcore.models.linear_svm import LinearSVM

pytestmark = pytest.mark.filterwarnings("error")
SHARES = pytest.mark.parametrize("shares", [(0.75, 0.25), (0.5, 0.3, 0.2)], ids=str)


def blobs(rows, shares=(0.75, 0.25), columns=4):
    rng = np.random.default_rng(0)
    y = rng.choice(len(shares), rows, p=shares)
    return rng.normal(size=(rows, columns)) + 1.2 * np.eye(columns)[y] + 3, y


@pytest.mark.parametrize("rows", [LIBSVM_ROWS, LIBSVM_ROWS + 1, 1_000])
@SHARES
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_either_solver_gives_libsvms_answers(rows, shares, class_weight):
    X, y = blobs(rows, shares)
    ours = LinearSVM(class_weight=class_weight).fit(X, y)
    theirs = SVC(kernel="linear", class_weight=class_weight, tol=1e-6).fit(X, y)
    assert (ours.predict(X) == theirs.predict(X)).mean() > 0.995
    assert np.quantile(np.abs(ours.decision_function(X) - theirs.decision_function(X)), 0.99) < 0.01
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=0.01)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=0.05)


@pytest.mark.parametrize("C", [1e-3, 1, 1e3, 1e6])
@pytest.mark.parametrize("table", ["german", "unscaled", "wide", "noise", "long"])
def test_the_dual_certifies_the_optimum_at_any_c(table, C, monkeypatch):
    monkeypatch.setattr(linear_solver, "_by_libsvm", lambda *_: None)
    X, y = blobs(*{"wide": (40, (0.5, 0.5), 90), "long": (20_000,)}.get(table, (500,)))
    if table == "german":
        data = load_dataset("german")
        X, y = encode(data).values, data.labels == data.positive
    X = X * [1e4, 1, 1e-2, 1] if table == "unscaled" else X
    is_positive = (np.sort(y) if table == "noise" else y) > 0
    w, b, alpha, converged = solve(X, is_positive, np.array([C, 2 * C]))
    signs, costs = np.where(is_positive, 1, -1), np.where(is_positive, 2 * C, C)
    assert converged
    assert ((alpha >= 0) & (alpha <= costs)).all()
    assert abs(alpha @ signs) < 1e-5 * alpha.sum()
    assert (np.abs((alpha * signs) @ X - w) < 1e-5 * (alpha @ np.abs(X))).all()
    primal = w @ w / 2 + costs @ np.maximum(0, 1 - signs * (X @ w + b))
    assert alpha.sum() - w @ w / 2 == pytest.approx(primal, rel=1e-5)


@pytest.mark.parametrize("C", [1, 1000])
def test_many_small_classes_get_the_planes_of_their_pairs(C):
    X, y = blobs(400, np.arange(3, 12) / 63, columns=9)
    model = LinearSVM(C=C, class_weight="balanced").fit(X, y)
    weights = dict(enumerate(len(y) / (9 * np.bincount(y))))
    for position, pair in enumerate(combinations(range(9), 2)):
        own = np.isin(y, pair)
        alone = LinearSVM(C=C, class_weight={k: weights[k] for k in pair}).fit(X[own], y[own])
        margins = -(X[own] @ model.coef_[position] + model.intercept_[position])
        assert margins == pytest.approx(alone.decision_function(X[own]), abs=0.05, rel=0.02)


def test_an_intercept_that_no_row_pins_is_libsvms():
    X, y = blobs(400)[0], np.arange(400) % 2
    expected = SVC(kernel="linear", C=1e-3).fit(X, y).intercept_
    assert LinearSVM(C=1e-3).fit(X, y).intercept_ == pytest.approx(expected, abs=1e-6)


@SHARES
@pytest.mark.parametrize("settings", [{}, {"gamma": 2, "C": 10}, {"kernel": "linear"}], ids=str)
@pytest.mark.parametrize("weights", [None, [1, 2, 3] * 100, [0, 1, 2] * 100], ids=["", "1", "0"])
def test_the_bounded_svc_is_svc_where_its_bound_is_slack(shares, settings, weights):
    X, y = blobs(300, shares)
    ours, theirs = (kind(**settings).fit(X, y, weights) for kind in (BoundedSVC, SVC))
    assert ours.get_params() == theirs.get_params()
    assert (ours.predict(X) == theirs.predict(X)).all()
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-8)
    assert not stopped_early(ours)


@pytest.mark.parametrize(("key", "learner"), [("svm", LinearSVM), ("rbf-svm", BoundedSVC)])
def test_a_fit_that_stops_early_says_so(key, learner, monkeypatch):
    X, y = blobs(800)
    assert not stopped_early(SeparatingClassifier(learner()).fit(X, y))
    monkeypatch.setattr(linear_solver, "_MAX_STEPS", 2)
    monkeypatch.setattr(bounded_svc, "step_limit", lambda rows: 5)
    with pytest.warns(ConvergenceWarning, match="limit of work"):
        assert stopped_early(SeparatingClassifier(learner()).fit(X, y))
    results = compare([("plain", key), ("merging", key)], X, y, cv=2)
    notes = results.fit_notes
    assert notes.loc[notes["note"] == STOPPED_EARLY, "folds"].tolist() == [2, 2]


@pytest.mark.parametrize("ensemble", [SCESVMClassifier, ReferenceClassifier])
def test_an_ensemble_says_once_that_its_svms_stopped_early(ensemble, monkeypatch):
    X, y = blobs(100)
    model = ensemble(random_state=0)
    assert model.fit(X, y).approximations_ == ()
    monkeypatch.setattr(bounded_svc, "step_limit", lambda rows: 5)
    (sentence,) = model.fit(X, y).approximations_
    assert "limit of work" in sentence
    assert fit_notes(model) == (sentence,)


def test_a_model_that_refers_to_itself_is_searched_once():
    model = SVC().fit(*blobs(50))
    model.stages_ = [("first", model)]
    assert not stopped_early(model)
    with pytest.warns(ConvergenceWarning):
        model.stages_.append(SVC(max_iter=1).fit(*blobs(50)))
    assert stopped_early(model)


@pytest.mark.parametrize("kind", [bool, np.uint8, float, str, object])
def test_the_bounded_svc_reads_labels_of_any_type_as_svc_does(kind):
    X, y = blobs(60)
    y = np.array(["b", "a"], object)[y] if kind is object else y.astype(kind)
    ours, theirs = (model.fit(X, y).predict(X) for model in (BoundedSVC(), SVC()))
    np.testing.assert_array_equal(ours, theirs, strict=True)
    with pytest.raises(ValueError, match="1 class"):
        BoundedSVC().fit(X[y == y[0]], y[y == y[0]])


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_large_table_is_sampled_and_keeps_its_class_balance(class_weight, monkeypatch):
    monkeypatch.setattr(bounded_svc, "ROWS_A_CLASS", 300)
    monkeypatch.setattr(bounded_svc, "MOST_WORK", 0)
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [2700, 300])
    X = rng.normal(2.0 * y)[:, None]
    model = SampledSVC(class_weight=class_weight, random_state=0).fit(X, y)

    # Unit normals at 0 and 2 tie at 1, or at 1 + ln(9) / 2 with priors of 9 to 1.
    line = np.linspace(0, 3, 301)
    border = line[model.predict(line[:, None]).argmax()]
    assert border == pytest.approx(1 if class_weight else 1 + np.log(9) / 2, abs=0.3)
    assert len(model.support_) <= 600
    np.testing.assert_array_equal(X[model.support_], model.support_vectors_)


@pytest.mark.parametrize(
    ("rows", "exact", "sampled"), [(600, False, True), (600, True, False), (200, False, False)]
)
def test_a_comparison_says_whether_its_rbf_svm_was_sampled(rows, exact, sampled, monkeypatch):
    monkeypatch.setattr(bounded_svc, "ROWS_A_CLASS", 100)
    monkeypatch.setattr(bounded_svc, "MOST_WORK", 0)
    results = compare(["rbf-svm"], *blobs(rows), exact=exact, cv=2, n_jobs=1)
    assert (SAMPLED in set(results.fit_notes["note"])) == sampled
    assert any(SAMPLED in note for note in results.notes) == (SAMPLED in str(results)) == sampled
    assert html_report(results).count("a sample of its largest classes") == sampled


@pytest.mark.parametrize(("class_weight", "sampled"), [(None, False), ("balanced", True)])
def test_a_rare_class_allows_the_exact_fit_unless_weighted(class_weight, sampled, monkeypatch):
    monkeypatch.setattr(bounded_svc, "ROWS_A_CLASS", 100)
    monkeypatch.setattr(bounded_svc, "MOST_WORK", 1000 * 21)
    y = np.repeat([0, 1], [980, 20])
    X = np.random.default_rng(0).normal(2.0 * y)[:, None]
    model = SampledSVC(class_weight=class_weight, random_state=0).fit(X, y)
    exact = SVC(class_weight=class_weight).fit(X, y).decision_function(X)
    assert model.sampled_ == sampled != np.allclose(model.decision_function(X), exact, atol=0.01)
