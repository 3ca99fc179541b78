import pickle
from threading import Event

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.datasets import make_moons
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import f1_score, get_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    LeaveOneGroupOut,
    StratifiedKFold,
    check_cv,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from overlapcore import (
    InputError,
    MergingClassifier,
    OverlapDetector,
    Preprocessor,
    SCESVMClassifier,
    SeparatingClassifier,
    SeparatingClassifierCV,
    compare,
    fit_model,
    load_dataset,
    tune,
)
from overlapcore.experiments import METRICS, Metric
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.scorers import on_resamples
from overlapcore.models.linear_svm import LinearSVM
from overlapcore.models.schemes.search import TunedClassifier, best_first

X, y = make_moons((110, 50), noise=0.35, random_state=0)
CV = StratifiedKFold(4, shuffle=True, random_state=1)
SVDDS = {"nu": [0.05, 0.3], "width": [0.2, 0.5, 1.0]}
SVMS = {"C": [0.1, 10.0], "gamma": [0.01, 1.0]}
LINE = LinearSVM()


@pytest.mark.parametrize(
    ("method", "grid", "oracle", "prefix"),
    [
        ("separating", SVDDS, SeparatingClassifier(LINE, OverlapDetector()), "detector__"),
        (MergingClassifier(), SVDDS, MergingClassifier(LINE, OverlapDetector()), "detector__"),
        ("rbf-svm", SVMS, SVC(), ""),
        ("sce-svm", SVMS, SCESVMClassifier(random_state=0), ""),
        (KNeighborsClassifier(), {"n_neighbors": [1, 9]}, KNeighborsClassifier(), ""),
    ],
)
def test_each_cell_is_grid_searchs_on_the_same_folds(method, grid, oracle, prefix):
    pipeline = make_pipeline(Preprocessor(), oracle)
    paths = {f"{pipeline.steps[-1][0]}__{prefix}{name}": values for name, values in grid.items()}
    search = GridSearchCV(pipeline, paths, cv=CV, scoring=["f1_macro", "roc_auc"], refit=False)
    expected, found = search.fit(X, y).cv_results_, tune(method, X, y, grid=grid, cv=CV)
    assert found.scores["score"].tolist() == pytest.approx(expected["mean_test_f1_macro"])
    by_auc = found.with_metric("roc_auc").scores["score"]
    assert by_auc.tolist() == pytest.approx(expected["mean_test_roc_auc"])


# The last fold tests one class, so it has no AUC.
LOPSIDED = [*CV.split(X, y), (np.arange(20, 160), np.flatnonzero(y[:20] == 0))]


@pytest.mark.filterwarnings("ignore:Only one class is present")
@pytest.mark.parametrize("cv", [CV, LOPSIDED], ids=["whole", "one score undefined"])
def test_the_searches_inside_estimators_score_and_choose_as_tune_does(cv):
    same = {"cv": cv, "metric": "roc_auc", "preprocess": False}
    found = tune(SeparatingClassifier(LINE), X, y, grid=SVDDS, **same)
    grid = {"nus": SVDDS["nu"], "widths": SVDDS["width"], "by_class": False}
    inner = SeparatingClassifierCV(LINE, "roc_auc", cv=cv, min_gain=0, **grid).fit(X, y)
    means = [found.plain_score, *found.scores["score"]]
    assert inner.cv_results_["mean_test_score"] == pytest.approx(means)
    assert inner.best_params_ == {"regions": "two", **found.best_params}

    svm = TunedClassifier(SVC(), SVMS, get_scorer("roc_auc"), check_cv(cv)).fit(X, y)
    assert svm.best_params_ == tune(SVC(), X, y, grid=SVMS, **same).best_params


@pytest.mark.parametrize("settings", [{}, {"cost": 5}, {"ratios": 4}, {"repeats": 2}])
def test_a_cell_the_default_and_the_plain_learner_are_as_in_a_comparison(settings):
    found = tune("separating", X, y, grid={"nu": {0: [0.3], 1: [0.05]}}, **settings)
    own, default = (
        compare(["separating"], X, y, cv=5, nu=nu, **settings).summary().set_index("Method").Score
        for nu in ({0: 0.3, 1: 0.05}, 0.1)
    )
    assert found.best_score == pytest.approx(own["Separating · Linear SVM"])
    assert found.score == pytest.approx(found.best_score)  # Nothing was chosen.
    assert found.default_score == pytest.approx(default["Separating · Linear SVM"])
    assert found.plain_score == pytest.approx(default["Plain · Linear SVM"])


@pytest.mark.parametrize("cost", [None, 4])
def test_sce_svms_grid_clusters_once_a_fold(monkeypatch, cost):
    calls, split = [], SCESVMClassifier._split
    monkeypatch.setattr(SCESVMClassifier, "_split", lambda *given: calls.append(1) or split(*given))
    tune("sce-svm", X, y, grid=SVMS, cv=CV, cost=cost)
    assert len(calls) == 4 * (1 + 3 * bool(cost))  # Calibration has three inner folds.


def test_your_own_instance_of_a_scheme_has_a_plain_learner():
    found = tune(SeparatingClassifier(SVC()), X, y, grid={"nu": [0.3]}, cv=CV)
    plain = cross_val_score(make_pipeline(Preprocessor(), SVC()), X, y, cv=CV, scoring="f1_macro")
    assert found.plain_score == pytest.approx(plain.mean())


def test_rows_in_time_order_are_tested_on_the_later_and_resampled_in_periods():
    table = pd.DataFrame(X, columns=["a", "b"]).assign(day=np.arange(len(y)), kind=y)
    found = tune("rbf-svm", load_dataset(table, label="kind", time="day"), grid=SVMS)
    assert all(fold.train.max() < fold.test.min() for fold in found.plan.folds())
    drawn = found._resamples.weights[0]
    assert (np.diff(drawn) != 0).any(axis=0).sum() == 29


def test_overlap_and_coverage_are_of_held_out_rows():
    found = tune("separating", X, y, grid={"nu": [0.3]}, cv=CV, preprocess=False).scores
    inside = np.empty((len(y), 2), dtype=bool)
    for train, test in CV.split(X, y):
        inside[test] = OverlapDetector(nu=0.3).fit(X[train], y[train]).membership(X[test])
    assert found["overlap"][0] == inside.all(axis=1).mean()
    assert found["coverage"][0] == inside[np.arange(len(y)), y].mean()


def test_more_settings_merge_in_and_none_is_fitted_twice():
    planned = []
    coarse = tune("separating", X, y, grid={"nu": [0.3], "width": [1, 0.2]})
    whole = coarse.extend(SVDDS, on_progress=lambda done, total: planned.append(total))
    at_once = tune("separating", X, y, grid=SVDDS)
    assert set(planned) == {4 * 5}
    assert whole.scores.equals(at_once.scores)
    assert (whole.score, whole.interval) == (at_once.score, at_once.interval)
    (cancel := Event()).set()
    assert coarse.extend(SVDDS, cancel=cancel) is coarse
    assert pickle.loads(pickle.dumps(whole)).verdict() == whole.verdict()


def test_workers_and_a_cluster_give_the_same_scores(cluster):
    method, grid = (RandomOverSampler(random_state=0), SVC()), SVMS
    alone = tune(method, X, y, grid=grid).scores
    assert tune(method, X, y, grid=grid, n_jobs=2).scores.equals(alone)
    with cluster.get_client() as client:
        assert tune(method, X, y, grid=grid, executor=client).scores.equals(alone)


def test_only_the_usual_grid_widens():
    tiny = tune(SVC(), X * 1e-2, y, preprocess=False)
    assert max(tiny.grid["gamma"]) > max(tiny.usual_grid["gamma"])
    given = tune(SVC(), X, y, grid={"gamma": [0.001, 0.1]})
    assert given.grid == {"gamma": [0.001, 0.1]}
    assert given.wider_grid == {"gamma": [0.001, 0.1, 10.0]}
    assert "edge of the grid" in given.notes[-1]


def test_a_flat_surface_has_its_best_in_the_middle_and_bought_nothing():
    flat = tune(SVC(), X, y, grid={"cache_size": [100, 200, 300]})
    assert flat.best_params == {"cache_size": 200}
    assert flat.scores["plateau"].all()
    assert "Tuning bought nothing" in flat.verdict()


def test_a_real_gain_is_clear_and_a_bad_setting_is_off_the_plateau():
    found = tune("rbf-svm", X, y, grid={"gamma": [1e-5, 1]}, gamma=1e-5)
    assert found.scores["plateau"].tolist() == [False, True]
    assert found.gain_over_default.clear
    assert found.gain_over_default.mean == pytest.approx(found.score - found.default_score)


@pytest.mark.parametrize("size", [1, 5])
def test_on_noise_the_best_cell_flatters_and_the_score_does_not(size):
    """A score's standard deviation is about 0.07, so 0.035 is three standard errors."""
    grid, found = {"n_neighbors": [1, 5 * size, 15 * size], "p": [1, 2]}, []
    for seed in range(36):
        rng, groups = np.random.default_rng(seed), np.repeat(np.arange(60), size)
        rows = rng.normal(size=(60, 8))[groups] + 0.01 * rng.normal(size=(len(groups), 8))
        how = {"metric": "accuracy", "cv": 3, "groups": groups, "preprocess": False}
        found.append(tune(KNeighborsClassifier(), rows, groups % 2, grid=grid, **how))
    assert np.mean([each.best_score for each in found]) > 0.535
    assert np.mean([each.score for each in found]) == pytest.approx(0.5, abs=0.035)
    assert np.mean([each.interval[0] <= 0.5 <= each.interval[1] for each in found]) >= 0.9


def test_groups_are_resampled_whole():
    groups = np.arange(len(y)) // 4
    found = tune("nb", X, y, grid={"alpha": [1]}, groups=groups, cv=GroupKFold(4))
    drawn = found._resamples.weights[0][:, np.argsort(found._resamples.rows)]
    assert np.ptp(drawn.reshape(len(drawn), -1, 4), axis=2).max() == 0 < drawn.std()


def test_folds_of_one_class_do_not_turn_macro_f1_into_accuracy():
    patients = np.argsort(np.argsort(y, kind="stable")) // 10
    how = {"groups": patients, "cv": LeaveOneGroupOut()}
    found = tune(SVC(C=0.01), X, y, grid={"gamma": [1]}, preprocess=False, **how)
    expected = f1_score(y, cross_val_predict(SVC(C=0.01, gamma=1), X, y, **how), average="macro")
    assert [found.score, found.default_score, *found.scores["score"]] == pytest.approx(
        [expected] * 3
    )
    assert expected < 0.5 < found.with_metric("accuracy").score


def test_a_few_groups_give_a_choice_but_no_score():
    found = tune("knn", X, y, groups=np.arange(len(y)) % 3)
    assert np.isnan([found.score, *found.interval]).all() and found.gain_over_default is None
    assert "too few rows or groups" in repr(found) and "nan" not in repr(found).lower()


@pytest.mark.parametrize("key", METRICS)
def test_a_metric_on_weights_is_the_metric_on_repeated_rows(key):
    rng, metric = np.random.default_rng(0), METRICS[key]
    truth, predicted = rng.integers(3, size=(2, 60))
    outcome = Outcome(truth, predicted, 3, 1, rng.normal(size=60).round(1), rng.random(60), 4)
    weights = rng.poisson(1, size=(5, 60)).astype(float)
    own = Metric("Own", "", lambda each: metric.compute(each))
    assert on_resamples(metric, outcome, weights) == pytest.approx(
        on_resamples(own, outcome, weights)
    )


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("separating", {"grid": {"mu": [1]}}, "no parameter 'mu'. Choose from C, "),
        ("separating", {"grid": {"nu": [0.1, 2]}}, "nu: should be less than or equal to 1"),
        ("separating", {"grid": {"nu": []}}, "no values"),
        ("separating", {"grid": [0.1]}, "must map names"),
        ("separating", {"grid": {"nu[7]": [0.1]}}, "names no class"),
        ("separating", {"ratios": [3, 5]}, "one level"),
        ("separating", {"metric": "cost"}, "cost of a miss"),
        ("separating-tuned", {"grid": {"nu": [0.1]}}, "already chooses nu"),
        (["knn", "svm"], {}, "one method, not 2"),
        ({"mine": "nb"}, {}, "mine has no usual grid"),
        ("nb", {}, "no usual grid"),
        (SVC(), {"grid": {"C": [-1]}}, "Every setting failed"),
    ],
)
def test_bad_input_names_its_cause(method, arguments, message):
    with pytest.raises(InputError, match=message):
        tune(method, X, y, **arguments)


def test_a_failed_setting_has_no_score_and_the_others_do():
    with pytest.warns(FitFailedWarning, match="C = -1"):
        found = tune(SVC(), X, y, grid={"C": [-1, 1]})
    assert found.scores["score"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    "grid", [SVDDS, {"nu": [0.1]}, {"width": [0.3, "auto"]}, SVDDS | {"C": [1, 3]}]
)
def test_the_figure_and_the_text_show_the_scores(grid):
    found = tune("separating", load_dataset("haberman"), grid=grid, cv=2)
    first = found.plot().data[0]
    assert np.max(first.z if first.type == "heatmap" else first.y) == pytest.approx(
        found.best_score
    )
    assert f"{found.best_score:.3f}*" in repr(found)


def test_the_kept_model_has_all_rows_though_the_search_had_a_sample():
    found = tune(KNeighborsClassifier(), X, y, grid={"n_neighbors": [1, 9]}, sample=100)
    assert len(found.plan.dataset.y) < len(y) == found.fit().estimator_.n_samples_fit_


@pytest.mark.parametrize("seed", range(20))
def test_settings_are_ranked_by_score_then_by_place_and_unscored_ones_last(seed):
    scores = np.random.default_rng(seed).choice([-1, 0, 0.5, 0.7, np.nan], (9, 3))
    for column, ranked in zip(scores.T, best_first(scores).T, strict=True):
        scored = [at for at in range(9) if not np.isnan(column[at])]
        expected = sorted(scored, key=lambda at, column=column: (-column[at], at))
        assert ranked[: len(scored)].tolist() == expected


def test_a_tuned_models_expected_recall_says_that_it_is_optimistic():
    table = pd.DataFrame(X, columns=["a", "b"])
    tuned = tune("rbf-svm", table, y, grid=SVMS, cv=CV).fit()
    for model, is_tuned in ((tuned, True), (fit_model("rbf-svm", table, y), False)):
        notes = model.predict_table(table).attrs["notes"]
        (expected,) = (note for note in notes if note.startswith("Expect"))
        assert ("optimistic" in expected) == is_tuned
