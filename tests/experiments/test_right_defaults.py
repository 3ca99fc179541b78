"""What must hold for every method at the default settings, on tables as people have them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from overlapcore import InputError, SeparatingClassifierCV, compare, load_dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.experiments import LEARNERS, METHODS, METRICS, ExperimentSpec, run_experiment
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.plan import make_plan
from overlapcore.models.rows import Rows

EVERY_METHOD = {key: (key, "knn") if METHODS[key].takes_learner else key for key in METHODS}
METHODS_AND_LEARNERS = EVERY_METHOD | {
    key: key for key in ("nb", "svm", "rbf-svm", "logistic", "c45")
}


@pytest.fixture(autouse=True)
def small_search(monkeypatch):
    for grid, few in (("nus", (0.25,)), ("widths", (0.5,))):  # The whole search takes seconds.
        monkeypatch.setitem(SeparatingClassifierCV.__init__.__kwdefaults__, grid, few)


def means(methods, *data, metric="macro_f1", **options):
    scores = compare(methods, *data, **{"cv": 3, "add_baselines": False} | options).scores
    return scores.query("metric == @metric").groupby("method")["value"].mean()


def signal(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.25).astype(int)
    return pd.DataFrame(rng.normal(size=(rows, 4)) + y[:, None] * [1.5, 1.5, 0, 0]).add_prefix(
        "x"
    ), y


def noise_with_copies():
    rng = np.random.default_rng(1)
    rows = np.r_[np.arange(400), np.repeat(np.arange(400, 500), 4)]
    table = pd.DataFrame(rng.normal(size=(500, 5))[rows]).add_prefix("x")
    return table.assign(row_id=np.arange(800), label=np.where(rows < 400, "no", "yes"))


def noise_with_visits():
    rng = np.random.default_rng(2)
    patient = np.repeat(np.arange(200), 4)
    table = pd.DataFrame(rng.normal(size=(200, 5))[patient] + rng.normal(0, 0.05, (800, 5)))
    labels = rng.choice(["ill", "well"], 200)[patient]
    return table.add_prefix("x").assign(patient_id=patient + 1000, label=labels)


@pytest.mark.parametrize("make", [noise_with_copies, noise_with_visits])
def test_noise_stays_at_chance_for_every_method(make):
    data = load_dataset(make())
    auc = means(EVERY_METHOD, data, metric="roc_auc")
    # With 100 independent rows a class or more, chance has a standard deviation of about 0.04.
    assert auc.to_dict() == pytest.approx(dict.fromkeys(METHODS, 0.5), abs=0.12)
    assert means(["random-forest"], data, metric="roc_auc", plain_folds=True).item() > 0.9


def test_rows_that_repeat_by_chance_are_split_as_usual():
    X = np.random.default_rng(0).integers(0, 2, (300, 3))
    results = compare(["knn"], X, X[:, 0] ^ X[:, 1] ^ X[:, 2])
    assert results.summary()["Score"].item() == 1
    assert results.protocol == "Stratified folds. The label is 'y'."


@cache
def clean_scores():
    return means(METHODS_AND_LEARNERS, *signal(1200))


@pytest.mark.parametrize("fault", ["wild cell", "sentinel", "idle category"])
def test_one_bad_cell_or_idle_column_moves_no_score_by_much(fault):
    X, y = signal(1200)
    spoilt = X.copy()
    if fault == "idle category":
        spoilt["region"] = np.random.default_rng(3).integers(0, 40, len(X)).astype(str)
    else:
        spoilt.loc[[np.flatnonzero(y)[0]] if fault == "wild cell" else X.index[::50], "x0"] = -9999
    change = means(METHODS_AND_LEARNERS, spoilt, y) - clean_scores()
    assert change.notna().all()
    assert change[change.abs() >= 0.05].to_dict() == {}


def test_a_minority_in_a_columns_tail_stays_detectable():
    X, _ = signal()
    y = np.arange(len(X)) % 40 == 0
    X.loc[y, "x3"] += 500
    assert means(["svm", "nb", "knn", "rbf-svm"], X, y, metric="f1").min() > 0.9


@pytest.mark.parametrize(
    "key", ["smote", "cluster-centroids", "smote-enn", "borderline-smote", "adasyn"]
)
def test_resampling_makes_no_fractional_categories(key):
    X, y = signal(200)
    data = load_dataset(X.assign(kind=list("abcd") * 50, plan=list("xxyyz") * 40, label=y))
    train = Rows(Preprocessor().fit_transform(data.X), data.labels)
    spec = ExperimentSpec(source=data.source)
    model = Contender.of(key, "nb").build(EstimatorFactory(spec, data, train, 0, METRICS["f1"]))
    rows, labels = model.sampler.fit_resample(train.X, train.y)
    assert len(labels) != 200
    assert set(rows[:, 4:].ravel()) == {0, 1}
    kind, plan = rows[:, [4, 6, 7, 8]], rows[:, [5, 9, 10]]
    assert (kind.sum(axis=1) == 1).all() and (plan.sum(axis=1) == 1).all()


def test_a_column_of_many_levels_keeps_its_signal_and_an_idle_one_adds_none():
    rng = np.random.default_rng(0)
    town = rng.integers(0, 300, 3000)
    X = pd.DataFrame({"town": np.char.add("t", town.astype(str)), "x": rng.normal(size=3000)})
    telling = rng.random(3000) < np.where(town % 2, 0.9, 0.1)
    assert means(["logistic"], X, telling, metric="roc_auc").item() > 0.85
    idle = rng.permutation(telling)
    assert means(["logistic"], X, idle, metric="roc_auc").item() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("timed", [False, True])
def test_no_group_copy_or_later_row_is_on_the_training_side(seed, timed):
    rng = np.random.default_rng(seed)
    X, y = signal(400, seed)
    table = X.assign(who=rng.integers(0, 120, 400), day=rng.integers(0, 60, 400), label=y)
    table = pd.concat([table, table.head(10).assign(who=500 + np.arange(10), day=59)])
    data = load_dataset(table, group="who", **{"time" if timed else "ignore": "day"})
    spec = ExperimentSpec(
        source=data.source, ratios=[3, 6], folds=4, thin_training_only=seed % 2, seed=seed
    )
    folds = list(make_plan(spec, spec.contenders, data).folds())
    assert len(folds) == 8
    for fold in folds:
        train, test = table.iloc[fold.train], table.iloc[fold.test]
        assert set(train["who"]).isdisjoint(test["who"])
        assert set(train["x0"]).isdisjoint(test["x0"])
        assert not timed or train["day"].max() < test["day"].min()


def test_results_say_how_they_were_split_and_what_may_leak():
    X, y = signal(120)
    table = X.assign(
        who=np.arange(120) // 3,
        seen=pd.date_range("2024-01-01", periods=120),
        refund=y * 5.5,
        label=y,
    )
    results = compare(["nb"], load_dataset(table, group="who"), cv=3, keep_giveaways=True)
    assert (
        results.protocol
        == "Stratified folds, keeping together the rows of each 'who'. The label is 'label'."
    )
    assert [note[:31] for note in results.notes] == [
        "Column 'refund' alone gives the",
    ]
    timed = compare(["nb"], load_dataset(table, time="seen", ignore=["who", "refund"]), cv=3)
    assert timed.protocol.startswith("Folds in the order of 'seen'")
    assert timed.notes == ()


@pytest.mark.parametrize(
    ("columns", "role", "message"),
    [
        ({"who": [0] * 30 + [*range(1, 31)]}, "group", "only one group.*plain_folds="),
        ({"day": [0] * 30 + [1] * 30}, "time", "no point in time has rows of every class"),
    ],
)
def test_too_few_groups_or_periods_get_a_remedy(columns, role, message):
    table = signal(60)[0].assign(**columns, label=np.arange(60) < 30)
    with pytest.raises(InputError, match=message):
        compare(["nb"], load_dataset(table, **{role: next(iter(columns))}))


def test_sce_svm_gets_no_credit_for_its_kernel():
    results = compare(["plain", "sce-svm"], load_dataset("rings", overlap=0.3, ratio=2), cv=5)
    row = results.summary().set_index("Method").loc["SCE-SVM"]
    assert (row["Against"], row["Finding"]) == ("Plain · RBF SVM", "no clear difference")


def test_every_method_has_a_baseline_and_none_is_run_twice():
    source = load_dataset("haberman").source
    for key in METHODS.keys() - {"plain"}:
        method, baseline = ExperimentSpec(source=source, methods=[key], learners=["nb"]).contenders
        assert method.baseline == baseline
    spec = ExperimentSpec(
        source=source, methods=["plain", "sce-svm", "smote"], learners=list(LEARNERS)
    )
    assert len(spec.contenders) == 2 * len(LEARNERS) + 1


def test_plain_learners_alone_are_tested_against_the_first_by_every_way_in():
    data, learners = load_dataset("haberman"), ["logistic", "nb"]
    spec = ExperimentSpec(source=data.source, methods=["plain"], learners=learners, folds=3)
    for results in (run_experiment(spec), compare(learners, data, cv=3)):
        first, second = results.contenders
        table = results.summary().set_index("Method")
        assert table["Against"][second.label] == first.label
        gap = table["Score"][second.label] - table["Score"][first.label]
        assert table["Difference"][second.label] == pytest.approx(gap)
        assert "the plain learner" not in results.verdict()


@pytest.mark.parametrize(("key", "kernel"), [("svm", "linear"), ("rbf-svm", "rbf")])
def test_c_and_gamma_reach_every_svm(key, kernel):
    X, y = signal(200)
    model = make_pipeline(StandardScaler(), SVC(kernel=kernel, C=0.02, gamma=2))
    theirs = cross_val_score(
        model, X, y, cv=StratifiedKFold(3, shuffle=True, random_state=0), scoring="roc_auc"
    )
    assert means([key], X, y, metric="roc_auc", C=0.02, gamma=2).item() == pytest.approx(
        theirs.mean()
    )


def test_one_very_long_label_does_not_pad_the_others():
    X, y = signal(300)
    data = load_dataset(X.assign(label=np.where(y, "a" * 4000, "b")))
    assert data.labels.nbytes == 8 * 300
    short = means(["plain", "merging"], X, np.where(y, "a", "b"))
    assert means(["plain", "merging"], data).tolist() == short.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_idle_flags_and_dummies_hardly_move_naive_bayes(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(500) < 0.3
    X = pd.DataFrame({"x": rng.normal(size=500) + 2 * y})
    flags = X.assign(flag=np.arange(500) % 100 == 0).astype(float)
    dummies = X.join(pd.get_dummies(rng.integers(60, size=500), prefix="r", dtype=int))
    clean, *others = (
        compare(["nb"], each, y, cv=5).summary().Score[0] for each in (X, flags, dummies)
    )
    assert others == pytest.approx([clean, clean], abs=0.05)
