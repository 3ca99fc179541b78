import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from scipy import sparse, stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier, StackingClassifier
from sklearn.exceptions import FitFailedWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    PredefinedSplit,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from overlapcore import InputError, SeparatingClassifier, compare, load_dataset
from overlapcore.experiments import LEARNERS, ExperimentSpec, Learner, rank, run_experiment

rng = np.random.default_rng(0)
y = (rng.random(240) < 0.3).astype(int)
X = pd.DataFrame((rng.normal(size=(240, 3)) + y[:, None] * [1, 0.5, 0]) * [1, 50, 1]).add_prefix(
    "x"
)
GROUPS = rng.integers(0, 30, 240)
THEIR_NAMES = {
    "macro_f1": "f1_macro",
    "f1": "f1",
    "roc_auc": "roc_auc",
    "average_precision": "average_precision",
    "mcc": "matthews_corrcoef",
    "recall": "recall",
}


def values(results, method, metric="macro_f1"):
    return results.scores.query("method == @method and metric == @metric")["value"].to_numpy()


def assert_same_scores(results, method, model, X=X, **options):
    theirs = cross_validate(model, X, y, scoring=list(THEIR_NAMES.values()), **options)
    for ours, name in THEIR_NAMES.items():
        assert values(results, method, ours) == pytest.approx(theirs[f"test_{name}"]), ours


class Spy(ClassifierMixin, BaseEstimator):
    """Answers the first class, and records the row numbers in column 0 of all that it is given."""

    seen = None

    def fit(self, X, y):
        self.classes_, self.rows_ = np.unique(y), np.asarray(X)[:, 0].astype(int)
        return self

    def predict_proba(self, X):
        Spy.seen.append((self.rows_, np.asarray(X)[:, 0].astype(int)))
        return np.c_[np.cos(np.arange(len(X))) ** 2, np.sin(np.arange(len(X))) ** 2]

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


@pytest.mark.parametrize(
    ("cv", "n_jobs"), [(GroupKFold(4), 2), (TimeSeriesSplit(4), 1)], ids=["groups", "time"]
)
def test_own_estimators_get_the_scores_of_cross_validate(cv, n_jobs):
    groups = GROUPS if isinstance(cv, GroupKFold) else None
    methods = {
        "weighted": LogisticRegression(class_weight={1: 4}),
        "resampled": make_pipeline(SMOTE(random_state=0), KNeighborsClassifier()),
        "by name": make_pipeline(make_column_transformer((StandardScaler(), ["x1"])), GaussianNB()),
    }
    results = compare(methods, X, y, cv=cv, groups=groups, preprocess=["weighted"], n_jobs=n_jobs)
    methods["weighted"] = make_pipeline(StandardScaler(), methods["weighted"])
    for name, model in methods.items():
        assert_same_scores(results, name, model, cv=cv, groups=groups)


@pytest.mark.parametrize(
    "cv",
    [
        ShuffleSplit(3, test_size=0.4, random_state=0),  # SGD depends on the training rows' order.
        PredefinedSplit(np.arange(240) % 4 - 1),
        [(np.arange(100), np.arange(150, 240)), (np.arange(240) >= 100, np.arange(240) < 50)],
    ],
    ids=["shuffled", "predefined", "listed"],
)
def test_any_splitter_will_do(cv):
    model = SGDClassifier(random_state=0)
    assert_same_scores(compare({"m": model}, X, y, cv=cv, preprocess=False), "m", model, cv=cv)


def test_sparse_rows_and_text_reach_a_pipeline_as_they_are():
    words = [f"w{round(a)} v{round(b / 50)}".replace("-", "m") for a, b, _ in X.to_numpy()]
    by_text = make_pipeline(CountVectorizer(), LogisticRegression())
    for rows, model in ((words, by_text), (sparse.coo_array(X), LogisticRegression())):
        results = compare({"m": model}, rows, y, cv=StratifiedKFold(3), preprocess=False)
        assert_same_scores(results, "m", model, rows, cv=3)


def test_keys_and_pairs_mean_the_estimators_that_they_name():
    methods = {
        "a": "logistic",
        "b": "random-forest",
        "c": ("separating", "nb"),
        "d": ("smote", GaussianNB()),
    }
    results = compare(methods, X, y, cv=3, random_state=4)
    for name, steps in {
        "a": [LogisticRegression()],
        "b": [RandomForestClassifier(random_state=4)],
        "c": [SeparatingClassifier(GaussianNB())],
        "d": [SMOTE(random_state=4), GaussianNB()],
    }.items():
        folds = StratifiedKFold(3, shuffle=True, random_state=4)
        assert_same_scores(results, name, make_pipeline(StandardScaler(), *steps), cv=folds)


def test_compare_and_a_spec_are_one_engine():
    data, methods = load_dataset("haberman"), ["plain", "separating", "sce-svm"]
    spec = ExperimentSpec(source=data.source, methods=methods, folds=3, ratios=[5], nu=0.2)
    ours = compare(methods, data.X, data.y, cv=3, ratios=5, nu=0.2)
    pd.testing.assert_frame_equal(ours.scores, run_experiment(spec).scores, check_exact=True)


def test_settings_by_class_take_labels_that_are_not_text():
    results = compare([("separating", "nb")], X, y, cv=3, nu={1: 0.5})
    as_text = compare([("separating", "nb")], X, y.astype(str), cv=3, nu={"1": 0.5})
    pd.testing.assert_frame_equal(results.scores, as_text.scores)
    assert set(results.predictions()["true"]) == {0, 1}


NOTEBOOK = """
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
import distributed
from sklearn.naive_bayes import GaussianNB
from overlapcore import compare, load_dataset
from overlapcore.experiments import *

class Mine(GaussianNB):
    pass

LEARNERS["mine"] = Learner("Mine", Mine)
METRICS["rows"] = Metric("Rows", "", lambda outcome: len(outcome.truth) / 1000)
data = load_dataset("haberman")
spec = ExperimentSpec(source=data.source, methods=["separating"], learners=["mine"], folds=2)

def scores(**where):
    found = [compare({"m": Mine(), "s": ("smote", "mine")}, data, cv=2, **where).scores]
    if "executor" in where or not where:
        found.append(run_experiment(spec, data, **where).scores)
    assert all(each["value"].notna().all() and "rows" in set(each["metric"]) for each in found)
    return found

here = scores()
with (
    distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None,
                             scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
    distributed.Client(cluster) as client,
    ProcessPoolExecutor(1, get_context("spawn")) as pool,
):
    for where in ({"n_jobs": 2}, {"executor": client}, {"executor": pool}):
        assert all(a.equals(b) for a, b in zip(here, scores(**where))), where
print("all alike")
"""


def test_code_from_a_notebook_travels_to_loky_dask_and_a_plain_process_pool():
    done = subprocess.run([sys.executable, "-c", NOTEBOOK], capture_output=True, timeout=300)
    assert done.stdout.strip() == b"all alike", done.stderr.decode()


def test_an_estimator_that_cannot_travel_fails_alone():
    lock = threading.Lock()

    class Locked(GaussianNB):
        def fit(self, X, y):
            with lock:
                return super().fit(X, y)

    with pytest.warns(FitFailedWarning, match="locked: It cannot be sent to a worker"):
        results = compare({"nb": "nb", "locked": Locked()}, X, y, cv=2, n_jobs=2)
    assert np.isfinite(values(results, "nb")).all()
    with ThreadPoolExecutor(1) as threads:
        assert compare([Locked()], X, y, cv=2, executor=threads).fits["error"].isna().all()


@pytest.mark.parametrize("method", ["tuned-threshold", "separating-tuned"])
@pytest.mark.parametrize("by", ["groups", "time"])
def test_inner_folds_follow_the_outer_ones(method, by, monkeypatch):
    monkeypatch.setattr(Spy, "seen", [])
    monkeypatch.setitem(LEARNERS, "spy", Learner("Spy", Spy))
    options = {"cv": 2, "groups": GROUPS} if by == "groups" else {"cv": TimeSeriesSplit(2)}
    compare([(method, "spy")], np.c_[np.arange(240), X], y, preprocess=False, **options)
    assert len(Spy.seen) > 2 * 3
    for train, test in Spy.seen:
        if by == "groups":
            assert set(GROUPS[train]).isdisjoint(GROUPS[test])
        else:
            assert train.max() < test.min()


def test_a_search_of_ones_own_gets_the_groups_that_it_asks_for():
    search = GridSearchCV(
        LogisticRegression(), {"class_weight": [None, "balanced"]}, cv=GroupKFold(3)
    )
    results = compare({"m": search}, X, y, cv=GroupKFold(3), groups=GROUPS, preprocess=False)
    assert_same_scores(
        results, "m", search, cv=GroupKFold(3), groups=GROUPS, params={"groups": GROUPS}
    )


@pytest.mark.parametrize(
    "model",
    [
        AdaBoostClassifier(n_estimators=3, random_state=0),
        GridSearchCV(
            AdaBoostClassifier(random_state=0), {"n_estimators": [2, 3]}, cv=GroupKFold(2)
        ),
        StackingClassifier([("nb", GaussianNB())]),
    ],
    ids=["no routing", "a search over it", "no predict until fitted"],
)
def test_scikit_learns_odd_ones_run_under_groups(model):
    options = {"cv": GroupKFold(3), "groups": GROUPS}
    params = {"groups": GROUPS} if isinstance(model, GridSearchCV) else None
    results = compare({"m": model}, X, y, preprocess=False, **options)
    assert_same_scores(results, "m", model, params=params, **options)


def test_a_precomputed_kernel_is_cut_on_both_axes():
    model, kernel = SVC(kernel="precomputed"), rbf_kernel(X / X.std())
    results = compare({"m": model}, kernel, y, cv=StratifiedKFold(3), preprocess=False)
    assert_same_scores(results, "m", model, kernel, cv=3)


def test_repeating_the_same_folds_adds_no_evidence():
    once, again = (compare(["nb", "knn"], X, y, cv=StratifiedKFold(4), repeats=n) for n in (1, 5))
    assert again.summary()["p"].max() == pytest.approx(once.summary()["p"].max())
    assert "same folds again" in again.notes[0]


def test_a_method_faces_its_very_own_learner():
    methods = {
        "good": ("plain", SVC()),
        "weak": ("plain", SVC(C=1e-4)),
        "smote": ("smote", SVC(C=1e-4)),
    }
    assert compare(methods, X, y, cv=3).summary().set_index("Method")["Against"]["smote"] == "weak"


def test_a_splitter_that_parts_copies_is_said_to():
    twice = np.tile(np.arange(240), 2)
    (note,) = compare(["knn"], X.iloc[twice], y[twice], cv=StratifiedKFold(2)).notes
    assert "duplicates of a row" in note


def test_the_corrected_test_uses_the_real_ratio_of_test_to_training_rows():
    cv = ShuffleSplit(6, train_size=80, test_size=120, random_state=0)
    results = compare({"a": GaussianNB(), "b": KNeighborsClassifier()}, X, y, cv=cv)
    gaps = values(results, "b") - values(results, "a")
    t = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / 6 + 120 / 80))
    (tested,) = (e for e in rank(results, "macro_f1", results.levels[0]) if e.difference)
    assert (tested.contender.method, tested.against.method) == ("b", "a")
    assert tested.difference.p_value == pytest.approx(2 * stats.t.sf(abs(t), 5))


def test_thinning_keeps_time_order_and_fixed_splits():
    for cv in (TimeSeriesSplit(2), list(TimeSeriesSplit(2).split(X))):
        rows = compare(["nb"], X, y, cv=cv, ratios=6).predictions()
        assert rows.query("fold == 0")["row"].max() < rows.query("fold == 1")["row"].min()
        assert (rows["true"] == y[rows["row"] - 1]).all()
        assert (rows["true"] == 1).sum() <= round((y == 0).sum() / 6)


def test_a_test_fold_without_positives_is_left_out_of_their_scores():
    negatives = np.flatnonzero(y[120:] == 0) + 120
    cv = [(np.arange(120), negatives), (np.arange(120), np.arange(120, 240))]
    results = compare(["nb", "knn"], X, y, cv=cv)
    assert np.isnan(values(results, "nb", "recall")).tolist() == [True, False]
    assert results.summary("recall")["Score"].max() == np.nanmax(
        results.scores.query("metric == 'recall'")["value"]
    )
    assert "In 1 of 2 folds no test row is “1”" in results.notes[0]
    assert "needs more than one fold" in results.verdict("recall")


def test_an_estimator_that_changes_its_input_harms_no_other():
    class Scribbler(GaussianNB):
        def fit(self, X, y):
            super().fit(X, y)
            X[:], y[:] = 0, 0
            return self

    after = compare({"first": Scribbler(), "nb": "nb"}, X, y, cv=3)
    assert (values(after, "nb") == values(compare(["nb"], X, y, cv=3), "nb")).all()


def test_a_classifier_without_scores_has_no_auc():
    class Votes(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return (X[:, 0] > 0).astype(int)

    results = compare({"votes": Votes(), "nb": "nb"}, X, y, cv=3)
    assert np.isfinite(values(results, "votes")).all()
    assert results.summary("roc_auc").set_index("Method")["Finding"]["votes"] == "undefined"


def test_a_two_class_method_sets_the_positive_class_against_the_rest():
    results = compare(["plain", "sce-svm"], X, np.arange(240) % 3, cv=2, positive=2)
    assert (results.classes, results.positive) == (("2", "not 2"), "2")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": ["forest"]}, "no method or learner 'forest'.*random-forest"),
        ({"methods": [GaussianNB]}, r"Give an instance: GaussianNB\(\)"),
        ({"methods": [StandardScaler()]}, "not a scikit-learn classifier"),
        ({"methods": [LinearRegression()]}, "Every method failed.*not a class"),
        ({"methods": [GaussianNB(), GaussianNB()]}, "Two methods are called 'GaussianNB'"),
        ({"methods": [("sce-svm", "nb")]}, "has its own learner"),
        ({"methods": []}, "at least one method"),
        ({"y": y[1:]}, "but X has 240 rows"),
        ({"y": X["x0"]}, "continuous"),
        ({"y": np.where(y, np.nan, 0)}, "y is missing in"),
        ({"y": None}, "y is missing"),
        ({"groups": y}, "lies in only one group"),
        ({"cv": GroupKFold(3)}, "cv cannot split.*groups"),
        ({"cv": 1}, "cv must be at least 2"),
        ({"cv": GroupKFold}, "a splitter such as"),
        ({"executor": "dask"}, "an Executor or a Dask Client"),
        ({"X": X[:0], "y": y[:0]}, "X has no rows"),
        ({"positive": 7}, "no class 7"),
        ({"preprocess": ["other"]}, "no method 'other'"),
        ({"folds": 3}, "Use cv"),
        ({"nuu": 0.2}, "no setting 'nuu'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        compare(**{"methods": ["nb"], "X": X, "y": y, "cv": 2} | changes)


def test_results_show_as_a_short_table_and_a_figure(monkeypatch):
    results = compare({"<b>mine</b>": GaussianNB(), "knn": "knn"}, X, y, cv=3, ratios=[3, 6])
    assert len(repr(results)) < 1500
    assert f"{values(results, 'knn')[:3].mean():.3f}" in repr(results)
    shell = InteractiveShell.instance()
    monkeypatch.setattr(shell, "kernel", object(), raising=False)
    monkeypatch.setattr("plotly.io.renderers.default", "plotly_mimetype")
    with capture_output() as shown:
        shell.display_formatter.format(results)
    InteractiveShell.clear_instance()
    table, figure = (output.data for output in shown.outputs)
    assert ">&lt;b&gt;mine&lt;/b&gt;</td>" in table["text/html"]
    traces = figure["application/vnd.plotly.v1+json"]["data"]
    assert {trace["name"] for trace in traces} == {"&lt;b&gt;mine&lt;/b&gt;", "knn"}
    assert repr(pickle.loads(pickle.dumps(results))) == repr(results)


class Greedy(DummyClassifier):
    def fit(self, X, y):
        raise MemoryError


def test_a_fit_that_runs_out_of_memory_says_so():
    with pytest.raises(InputError, match="ran out of memory"):
        compare([Greedy()], np.eye(20), np.arange(20) % 2, cv=2)
