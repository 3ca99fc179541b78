import re

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from overlapcore.errors import InputError
from overlapcore.experiments.methods import PREDICTING_METHODS
from overlapcore.experiments.prediction import predict
from overlapcore.experiments.prediction_notes import describe_fit
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import load_dataset
from overlapcore.io.matching import NewRows


def run(data, X, method="plain", learner="nb", **settings):
    spec = ExperimentSpec(source=data.source, methods=[method], learners=[learner], **settings)
    X = X.reset_index(drop=True)
    return predict(spec, data, NewRows(X, X, ()))


@pytest.mark.parametrize("method", PREDICTING_METHODS)
def test_every_method_tells_distant_classes_apart(method):
    data = load_dataset("gaussians", overlap=0, ratio=2, rows=60)
    rows = run(data, data.X.groupby(data.y).mean(), method, "svm").rows
    assert rows["prediction"].tolist() == ["A", "B"]
    assert rows["score"][1] > rows["score"][0]
    assert rows["probability"][1] > 0.5 > rows["probability"][0]


@pytest.mark.parametrize("name", ["haberman", "wine"])
def test_the_score_is_the_positive_class_of_two_and_the_predicted_of_more(name):
    data = load_dataset(name)
    scaled = (data.X - data.X.mean()) / data.X.std(ddof=0)
    # However small its tolerance, libsvm keeps the kernel in single precision.
    margins = SVC(kernel="linear", tol=1e-9).fit(scaled, data.y).decision_function(scaled[::9])
    expected = -margins if name == "haberman" else margins.max(axis=1)
    np.testing.assert_allclose(
        run(data, data.X[::9], learner="svm").rows["score"], expected, atol=1e-4
    )


@pytest.mark.parametrize(
    ("method", "learner"),
    [
        ("balanced-forest", "nb"),
        ("smote", "nb"),
        ("class-weights", "svm"),
        ("undersampling", "knn"),
    ],
)
def test_a_probability_averages_the_true_rate_whatever_was_rebalanced(method, learner):
    data, new = (
        load_dataset("gaussians", overlap=0.7, ratio=19, rows=2000, seed=n) for n in (0, 1)
    )
    probability = run(data, new.X, method, learner).rows["probability"].to_numpy()
    assert probability.mean() == pytest.approx(0.05, abs=0.015)
    assert probability[new.labels == "B"].mean() > 0.12


def test_too_few_rows_to_calibrate_get_no_probability_and_no_cost():
    data = load_dataset(pd.DataFrame({"x": [1.0, 2, 3, 9], "label": list("aaab")}))
    found = run(data, data.X)
    assert found.rows["probability"].isna().all()
    assert "too few training rows" in found.notes[1]
    with pytest.raises(InputError, match="too few training rows"):
        run(data, data.X, cost=3)


@pytest.mark.parametrize(
    "settings",
    [
        {"methods": ["separating"], "weighted": True, "nu": {"died": 0.3}, "width": 1, "C": 0.1},
        {"methods": ["sce-svm"], "voting": "hard", "gamma": 2.0, "seed": 3},
        {"methods": ["plain"], "learners": ["rbf-svm"], "tune_svm": True, "tune_metric": "g_mean"},
        {"methods": ["smote"], "learners": ["nb"], "cost": 4},
    ],
)
def test_a_folds_training_rows_give_the_predictions_that_were_compared(settings):
    data = load_dataset("haberman")
    fixed = {"folds": 2, "calibrate": True, "add_baselines": False, "plain_folds": True}
    spec = ExperimentSpec(source=data.source, **fixed, **settings)
    results = run_experiment(spec, data)
    fold, fit = results.by_fold(spec.contenders[0], results.levels[0])[0]
    X = data.X.iloc[fold.test].reset_index(drop=True)
    rows = predict(spec, data.take(fold.train), NewRows(X, X, ())).rows
    assert rows["prediction"].tolist() == [data.classes[code] for code in fit.predicted]
    np.testing.assert_allclose(rows["score"], fit.score)
    np.testing.assert_allclose(rows["probability"], fit.probability)


@pytest.mark.parametrize(("budget", "flagged"), [(7, 7), (0.29, 29), (500, 100)])
def test_a_budget_is_spent_on_the_likeliest_new_rows(budget, flagged):
    data, new = (load_dataset("gaussians", ratio=3, rows=100, seed=n) for n in (0, 1))
    rows = run(data, new.X, budget=budget).rows.sort_values("probability", ascending=False)
    assert rows["prediction"].tolist() == ["B"] * flagged + ["A"] * (100 - flagged)


def test_a_budget_that_ties_leave_unused_is_explained():
    data = load_dataset("gaussians", overlap=0, ratio=3, rows=100)
    tied = run(data, data.X, learner="knn", budget=10)
    assert "B" not in set(tied.predicted)
    unanimous = int((tied.rows["score"] == tied.rows["score"].max()).sum())
    assert f"not used up, because the next {unanimous} rows have" in " ".join(tied.notes)
    assert "not used up" not in " ".join(run(data, data.X, learner="knn", budget=unanimous).notes)


def test_among_several_classes_a_cost_singles_out_the_positive_one():
    data = load_dataset("wine")
    plain, costly = (run(data, data.X, cost=cost).rows for cost in (None, 50))
    assert plain["probability"].min() > 1 / 3
    flagged = costly["prediction"] == data.positive
    assert (flagged == (costly["probability"] > 1 / 51)).all()
    assert flagged.sum() > (plain["prediction"] == data.positive).sum()
    assert (costly["prediction"] == data.y)[~flagged].mean() > 0.95


def test_an_ablation_is_refused():
    data = load_dataset("haberman")
    with pytest.raises(InputError, match="is an ablation"):
        run(data, data.X, "separating-random")


def test_the_description_has_the_settings_that_reach_the_method():
    data = load_dataset("wine")
    shared = {"weighted": True, "C": 5, "voting": "hard", "against_rest": "class_1", "sample": 90}
    spec = ExperimentSpec(source=data.source, methods=["merging"], ratios=[9], cost=2.5, **shared)
    assert describe_fit(spec, data) == (
        "Merging · Linear SVM (class weights, ν 0.1, width 0.5, C 5, a miss costs 2.5, seed 0), "
        "given a stratified sample of about 90 of 178 rows. The label is 'label'. "
        "Class 'class_1' stands against the rest. "
        "The rows are not undersampled, so the class shares stay true."
    )


def test_a_column_that_gives_the_label_away_is_named():
    data = load_dataset(
        pd.DataFrame({"refund": [0.0, 1.5] * 10, "x": np.arange(20) % 7, "label": list("ab") * 10})
    )
    assert any("'refund' alone gives the label away" in note for note in run(data, data.X).notes)


def test_regions_on_a_line(tmp_path):
    rows = [f"{x},a\n{x + 6},b\n" for x in range(11)]
    (path := tmp_path / "line.csv").write_text("x,label\n" + "".join(rows))
    found = run(load_dataset(path), pd.DataFrame({"x": [3.0, 8.0, 40.0]}), width=2).rows
    assert found["region"].tolist() == ["non-overlap", "overlap", "inside no boundary"]


def test_a_two_class_method_needs_a_class_against_the_rest():
    data = load_dataset("wine")
    with pytest.raises(InputError, match="takes two classes"):
        run(data, data.X[:1], "sce-svm")
    found = run(data, data.X.iloc[[0, -1]], "sce-svm", against_rest="class_0")
    assert found.predicted.tolist() == ["class_0", "not class_0"]


def test_every_class_gets_its_probability_and_the_columns_are_no_features():
    data = load_dataset("wine")
    found = run(data, data.X, learner="logistic")
    by_class = found.rows[[f"probability of class_{n}" for n in range(3)]]
    np.testing.assert_allclose(by_class.sum(axis=1), 1)
    assert (by_class.to_numpy().argmax(axis=1) == data.y.str[-1].astype(int)).mean() > 0.95
    assert list(load_dataset(found.rows.assign(label=data.y), "label").X) == list(data.X)


@pytest.mark.parametrize("settings", [{}, {"cost": 5}, {"budget": 0.3}], ids=str)
@pytest.mark.parametrize("method", ["plain", "reference"])
def test_the_recall_and_precision_to_expect_are_those_of_new_rows(method, settings):
    data, new = (load_dataset("gaussians", ratio=3, rows=1500, seed=seed) for seed in (0, 1))
    found = run(data, new.X, method, **settings)
    flagged, truth = found.predicted == "B", new.y == "B"
    assert found.notes[0].startswith(f"'B' is predicted for {flagged.sum():,} of 1,500 rows")
    expected = [int(each) / 100 for each in re.findall(r"(\d+)%", found.notes[1])]
    assert expected == pytest.approx([flagged[truth].mean(), truth[flagged].mean()], abs=0.06)


@pytest.mark.parametrize("seed", range(4))
def test_what_to_expect_of_a_budget_follows_from_its_share(seed):
    data = load_dataset("gaussians", ratio=9, rows=1000)
    new = load_dataset("gaussians", ratio=3, rows=40, seed=seed + 1)
    recall, precision = map(int, re.findall(r"(\d+)%", run(data, new.X, budget=0.2).notes[1]))
    # A tenth of the rows are positive, and a fifth are flagged.
    assert precision == pytest.approx(recall / 2, abs=1)
