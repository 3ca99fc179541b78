import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from overlapcore.experiments import runner
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.runner import run_experiment, run_task
from overlapcore.models.rows import Rows
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.models.schemes.tuned import SeparatingClassifierCV
from overlapcore.reports import breakdown

FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
SHARING = [key for key, method in METHODS.items() if method.shares_fits]


def values(results, metric, method="plain"):
    return results.scores.query("metric == @metric and method == @method")["value"].to_numpy()


@pytest.fixture(scope="module")
def on_noise(spec, table):
    noise = table(shift=0, features=5, common=1080, rare=120)
    return run_experiment(spec(methods=list(METHODS), learners=["knn"], folds=2), noise)


def test_on_pure_noise_every_method_is_near_chance(on_noise):
    # With 120 positives, chance gives an AUC of 0.5 with a standard deviation near 0.035.
    auc = on_noise.scores.query("metric == 'roc_auc'").groupby("method")["value"].mean()
    assert auc.to_dict() == pytest.approx(dict.fromkeys(METHODS, 0.5), abs=0.12)


def test_every_confusion_matrix_sums_to_the_row_count(on_noise):
    for contender in on_noise.spec.contenders:
        matrix = breakdown.confusion(on_noise, contender, on_noise.levels[0])
        assert matrix.sum(axis=1).to_dict() == {"common": 1080, "rare": 120}


def test_every_method_predicts_each_row_once_in_the_same_fold(on_noise):
    folds = on_noise.predictions().pivot(index="row", columns="method", values="fold")
    assert folds.shape == (1200, len(METHODS))
    assert (folds.nunique(axis=1, dropna=False) == 1).all()


def test_scores_equal_scikit_learns_own_cross_validation(spec, table):
    data = table(z=70, a=30)  # The positive class is classes_[0].
    data = replace(data, X=data.X * [1000, 1])
    results = run_experiment(spec(learners=["svm"]), data)
    model = make_pipeline(StandardScaler(), SVC(kernel="linear"))
    theirs = cross_validate(
        model, data.X, data.y == "a", cv=FOLDS, scoring=["f1", "f1_macro", "roc_auc"]
    )
    assert values(results, "f1") == pytest.approx(theirs["test_f1"])
    assert values(results, "macro_f1") == pytest.approx(theirs["test_f1_macro"])
    assert values(results, "roc_auc") == pytest.approx(theirs["test_roc_auc"])


@pytest.mark.parametrize(
    ("sizes", "settings"),
    [
        ({"a": 45, "b": 21}, {"learners": ["nb", "svm"], "nu": {"b": 0.3}}),
        ({"a": 24, "b": 18, "c": 12}, {"one_against_all": True, "weighted": True}),
    ],
)
def test_shared_fitting_equals_standalone_fitting(spec, table, sizes, settings, monkeypatch):
    for grid, few in (("nus", (0.25,)), ("widths", (0.5,))):  # The whole search takes seconds.
        monkeypatch.setitem(SeparatingClassifierCV.__init__.__kwdefaults__, grid, few)
    data, spec = table(**sizes), spec(methods=SHARING, **settings)
    ours = run_experiment(spec, data).predictions().sort_values("row")
    for contender in spec.contenders:
        estimator = contender.build(
            EstimatorFactory(spec, data, Rows(data.X), 0, METRICS["macro_f1"])
        )
        alone = cross_val_predict(
            make_pipeline(StandardScaler(), estimator), data.X, data.labels, cv=FOLDS
        )
        shared = ours.query("method == @contender.method and learner == @contender.learner")
        assert shared["predicted"].tolist() == alone.tolist(), contender


def test_a_test_row_has_no_effect_on_the_rest_of_its_fold(spec, table):
    data = table(a=60, b=24)
    data.X.iloc[::5, 1] = np.nan
    spec = spec(methods=["plain", "separating", "smote", "tuned-threshold"], learners=["svm"])
    before = run_experiment(spec, data).predictions()
    changed = replace(data, X=data.X.copy())
    changed.X.iloc[1] = 1e4
    after = run_experiment(spec, changed).predictions()
    same_fold = before["fold"] == before.query("row == 2")["fold"].iloc[0]
    others = before["row"] != 2
    pd.testing.assert_frame_equal(before[same_fold & others], after[same_fold & others])
    assert not before[~same_fold].equals(after[~same_fold])


@pytest.mark.parametrize("sizes", [{"a": 60, "b": 15}, {"b": 60, "a": 15}])
def test_sce_svms_classes_are_its_own_whichever_is_positive(spec, table, sizes):
    data = table(**sizes)
    ours = run_experiment(spec(methods=["sce-svm"]), data).predictions().sort_values("row")
    model = make_pipeline(StandardScaler(), SCESVMClassifier(random_state=0))
    assert list(ours["predicted"]) == list(cross_val_predict(model, data.X, data.labels, cv=FOLDS))


def test_the_papers_voting_takes_hard_classes_and_soft_scores(spec, table):
    data = table(shift=0.7, a=90, b=18)
    results = run_experiment(spec(methods=["sce-svm"], voting="paper", C=10), data)

    def out_of_fold(voting, method):
        model = make_pipeline(
            StandardScaler(), SCESVMClassifier(C=10, voting=voting, random_state=0)
        )
        return cross_val_predict(model, data.X, data.labels, cv=FOLDS, method=method)

    ours = results.predictions().sort_values("row")
    assert ours["predicted"].tolist() == out_of_fold("hard", "predict").tolist()
    assert ours["predicted"].tolist() != out_of_fold("soft", "predict").tolist()
    assert ours["score"].to_numpy() == pytest.approx(out_of_fold("soft", "decision_function"))


def test_tuning_the_svm_finds_a_kernel_narrow_enough_for_stripes(spec, table):
    data = table(shift=0, features=1, a=100, b=100)
    stripes = np.random.default_rng(0).integers(0, 5, 200) * 2 + (data.y == "b")
    data = replace(data, X=data.X * 0.1 + stripes.to_numpy()[:, None])
    fixed = spec(learners=["rbf-svm"], folds=2, regions=False)
    tuned = run_experiment(fixed.replace(tune_svm=True), data)
    assert values(run_experiment(fixed, data), "accuracy").mean() < 0.7
    assert values(tuned, "accuracy").mean() > 0.95
    assert tuned.fit_notes["note"].str.contains("Inner folds chose C = .*gamma = 16").all()


def test_per_class_f_and_the_scores_follow_from_the_predictions(spec, table):
    results = run_experiment(spec(repeats=2), table(a=30, b=24, c=18))
    folds = [rows for _, rows in results.predictions().groupby(["repeat", "fold"])]
    per_class = [f1_score(rows["true"], rows["predicted"], average=None) for rows in folds]
    ours = breakdown.class_f1(results, results.levels[0])
    assert np.ravel(ours) == pytest.approx(np.mean(per_class, axis=0))
    auc = [roc_auc_score(rows["true"] == "c", rows["score"]) for rows in folds]
    assert values(results, "roc_auc") == pytest.approx(auc)


def test_one_methods_failure_stays_in_its_own_rows(spec, table):
    results = run_experiment(spec(methods=["smote", "plain"]), table(a=20, b=2))
    errors = results.fits.groupby("method")["error"].first()
    assert errors["smote"].startswith("SMOTE needs 2 training rows")
    assert np.isnan(values(results, "f1", "smote")).all()
    assert np.isfinite(values(results, "f1")).all()


def test_a_fallback_is_recorded_with_its_count_of_folds(spec, table):
    results = run_experiment(spec(methods=["separating"]), table(shift=50, a=20, b=20))
    (note,) = results.fit_notes.itertuples()
    assert "no rows to learn from" in note.note
    assert note.folds == 3


@pytest.mark.parametrize("threads", [False, True])
def test_cancelling_returns_the_folds_that_finished(spec, table, threads):
    cancel, seen = Event(), []

    def watch(results):
        seen.append(len(results.done))
        if len(results.done) == 2:
            cancel.set()

    with ThreadPoolExecutor(1) as pool:
        results = run_experiment(
            spec(folds=5, regions=False),
            table(a=30, b=30),
            pool if threads else None,
            on_progress=watch,
            cancel=cancel,
        )
    assert seen == [0, 1, 2]
    assert (results.complete, results.progress, len(values(results, "f1"))) == (False, 0.4, 2)


def test_the_numbers_depend_on_neither_the_executor_nor_the_grouping(spec, table, monkeypatch):
    data = table(a=60, b=30)
    spec = spec(methods=["sce-svm", "plain", "separating-random", "smote"], ratios=[2, 4])
    here = run_experiment(spec, data)
    monkeypatch.setattr(runner, "_SPLIT_TASKS_ABOVE_ROWS", 0)
    with open_executor(workers=1) as processes, ThreadPoolExecutor(3) as threads:
        for executor in (processes, threads):
            steps = []
            there = run_experiment(spec, data, executor, on_progress=steps.append)
            assert len(steps) == 1 + 2 * 3 * 3  # The start, then three tasks a level and fold.
            pd.testing.assert_frame_equal(there.scores, here.scores, check_exact=True)
            pd.testing.assert_frame_equal(there.predictions(), here.predictions())


def test_a_dask_cluster_gives_the_same_numbers(spec, table, cluster):
    data, spec = table(a=60, b=30), spec(methods=["plain", "separating", "sce-svm"])
    with open_executor(scheduler=cluster.scheduler_address) as executor:
        there = run_experiment(spec, data, executor)
    pd.testing.assert_frame_equal(there.scores, run_experiment(spec, data).scores, check_exact=True)


def test_a_method_that_kills_its_worker_fails_alone(spec, table, monkeypatch):
    data = table(a=30, b=20)

    def dying(plan, task):
        if any(each and each.method == "merging" for each in task[1]):
            os._exit(1)
        return run_task(plan, task)

    expected = run_experiment(spec(methods=["plain", "separating"]), data)
    monkeypatch.setattr(runner, "run_task", dying)
    with open_executor(workers=1) as executor:
        results = run_experiment(spec(methods=["plain", "merging", "separating"]), data, executor)
    failed = results.fits.dropna(subset="error")
    assert list(failed["method"]) == ["merging"] * 3
    assert failed["error"].str.contains("worker process died").all()
    pd.testing.assert_frame_equal(results.predictions(), expected.predictions())


def test_a_pool_that_stays_broken_fails_every_method(spec, table):
    with ThreadPoolExecutor(1, initializer=lambda: 1 / 0) as broken:
        results = run_experiment(spec(), table(a=9, b=9), broken)
    assert results.complete
    assert results.fits["error"].str.contains("worker process died").all()
