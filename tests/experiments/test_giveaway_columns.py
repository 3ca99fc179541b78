"""Every way in leaves out the columns that give the label away."""

import json

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.compose import make_column_transformer
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from overlapcore import compare, compare_many, diagnose, fit_model, load_dataset, tune
from overlapcore.experiments import ExperimentSpec, run_experiment

BEST_ACCURACY = pytest.approx(0.69, abs=0.07)  # Unit Gaussians, 1 apart: Φ(0.5).
LEFT_OUT = "'paid' alone gives the label away, so no model here uses it"
NEW = pd.DataFrame({"paid": [100.0, 0.0], "x": [-2.0, 3.0]})  # Its "paid" contradicts its "x".


def table(seed=0, kind="number"):
    y, random = np.arange(400) % 2, np.random.default_rng(seed)
    paid = {
        "number": 100.0 * y,
        "flag": y == 1,
        "text": np.where(y, "yes", "no"),
        "category": pd.Categorical(np.where(y, "yes", "no")),
        "source": y + random.random(400),
    }
    return pd.DataFrame({"paid": paid[kind], "x": random.normal(y)}), y


def accuracy(results):
    return results.scores.query("metric == 'accuracy'")["value"].mean()


@pytest.mark.parametrize("kind", ["number", "flag", "text", "category", "source"])
@pytest.mark.parametrize("seed", range(3))
def test_the_scores_are_those_of_the_table_without_the_column(seed, kind):
    X, y = table(seed, kind)
    with pytest.warns(UserWarning, match=LEFT_OUT):
        results = compare("logistic", X, y, cv=3)
    assert results.scores.equals(compare("logistic", X[["x"]], y, cv=3).scores)
    assert accuracy(results) == BEST_ACCURACY
    assert accuracy(compare("logistic", X, y, cv=3, keep_giveaways=True)) > 0.95


def test_a_tuning_and_its_model_and_its_spec_agree(tmp_path):
    X, y = table()
    X.assign(label=y).to_csv(path := tmp_path / "t.csv", index=False)
    asked = {"grid": {"C": [1, 10]}, "metric": "accuracy"}
    with pytest.warns(UserWarning, match=LEFT_OUT):
        tuning = tune("svm", load_dataset(path), **asked)
    assert tuning.score == BEST_ACCURACY
    assert list(tuning.fit().predict_table(NEW[["x"]])["prediction"]) == ["0", "1"]
    assert accuracy(run_experiment(tuning.spec)) == BEST_ACCURACY

    kept = tune("svm", load_dataset(path), keep_giveaways=True, **asked)
    assert kept.verdict().startswith("Column 'paid' alone gives the label away.")
    assert list(kept.fit().predict(NEW)) == ["1", "0"]
    assert accuracy(run_experiment(ExperimentSpec.from_json(kept.spec.to_json()))) == 1


def test_a_spec_without_the_setting_leaves_the_column_out(tmp_path):
    X, y = table()
    X.assign(label=y).to_csv(path := tmp_path / "t.csv", index=False)
    spec = ExperimentSpec(source=load_dataset(path).source, methods=["plain"], folds=3)
    saved = json.loads(spec.to_json())
    del saved["keep_giveaways"]
    assert accuracy(run_experiment(ExperimentSpec.from_json(json.dumps(saved)))) == BEST_ACCURACY


def test_a_study_leaves_it_out_of_each_set():
    with pytest.warns(UserWarning, match=f"^[ab]: Column {LEFT_OUT}"):
        study = compare_many(["logistic"], {"a": table(0), "b": table(1)}, cv=3)
    assert accuracy(study) == BEST_ACCURACY


@pytest.mark.parametrize("columns", [["paid", "x"], [0, 1]], ids=["by name", "by position"])
def test_a_pipeline_still_finds_its_columns_and_never_sees_the_true_values(columns):
    X, y = table()
    mine = make_pipeline(
        make_column_transformer(("passthrough", columns)), KNeighborsClassifier(45)
    )
    with pytest.warns(UserWarning, match=LEFT_OUT):
        assert accuracy(compare(mine, X, y, cv=3, preprocess=False)) == BEST_ACCURACY
    with pytest.warns(UserWarning, match=LEFT_OUT):
        model = fit_model(mine, X, y, preprocess=False)
    assert list(model.predict(NEW)) == list(model.predict(NEW[["x"]])) == [0, 1]
    assert X["paid"].nunique() == 2


def test_a_model_takes_new_rows_with_or_without_the_column():
    with pytest.warns(UserWarning, match=LEFT_OUT):
        model = fit_model("logistic", *table())
    assert list(model.feature_names_in_) == ["paid", "x"]
    for rows in (NEW, NEW[["x"]], NEW.to_numpy()):
        assert list(model.predict(rows)) == [0, 1]


def test_an_array_or_a_lone_column_is_used_and_named():
    X, y = table()
    for features in (X.to_numpy(), X[["paid"]]):
        results = compare("logistic", features, y, cv=3)
        assert accuracy(results) == 1
        assert any("gives the label away. Is that column known" in note for note in results.notes)


@pytest.mark.filterwarnings("ignore:Column")
def test_the_users_folds_are_judged_without_the_give_away():
    noise, y = duplicated(random := np.random.default_rng(0))
    X = pd.DataFrame(noise).assign(source=y + random.random(450))
    assert any("on both sides" in note for note in compare("nb", X, y, cv=KFold(3)).notes)


def test_plain_folds_judge_the_columns_that_they_fit_on():
    y, x = np.arange(300) >= 150, np.random.default_rng(0).normal(size=300)
    X = pd.DataFrame({"x": x, "i": range(300)})
    with pytest.warns(UserWarning, match="'i' alone gives the label away"):
        assert accuracy(compare("logistic", X, y, cv=3, plain_folds=True)) < 0.6


def test_a_model_can_be_fitted_again_on_other_columns():
    X, y = table()
    wider = np.column_stack([X["x"]] * 3)
    model = fit_model("logistic", X[["x"]], y).fit(wider, y)
    assert (model.predict(wider) == y).mean() == BEST_ACCURACY


def duplicated(random):
    row = random.permutation(450) % 150
    return random.normal(size=(150, 3))[row], row % 2


def oversampled(random):
    rare = random.permutation(430) < 30
    return SMOTE(random_state=0).fit_resample(random.normal(size=(430, 3)), rare * 1)


def in_runs(random):
    run = np.arange(480) // 8
    rows = random.normal(size=(60, 2))[run] + random.normal(0, 0.05, (480, 2))
    return rows, random.permutation(60)[run] % 2


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize("related", [duplicated, oversampled, in_runs])
@pytest.mark.parametrize("seed", range(3))
def test_a_give_away_does_not_hide_related_rows(seed, related):
    noise, y = related(random := np.random.default_rng(seed))
    by_hand = pd.DataFrame(noise).add_prefix("x")
    X = by_hand.assign(refund=y * random.uniform(10, 99, len(y)))
    expected = compare("knn", by_hand, y, cv=4)
    assert expected.scores.query("metric == 'balanced_accuracy'")["value"].mean() < 0.68
    assert compare("knn", X, y, cv=4).scores.equals(expected.scores)
    assert diagnose(X, y).errors_without.best == diagnose(by_hand, y).errors.best


@pytest.mark.parametrize("seed", range(4))
def test_rows_that_oversampling_made_do_not_hide_a_give_away(seed):
    random = np.random.default_rng(seed)
    y = (random.permutation(500) < 100) * 1
    X = pd.DataFrame(random.normal(size=(500, 3))).assign(a=y + random.random(500))
    with pytest.warns(UserWarning, match="'a' alone gives the label away"):
        compare("nb", *SMOTE(random_state=0).fit_resample(X.rename(columns=str), y), cv=3)


def test_an_id_that_only_one_class_has_is_a_give_away():
    X, y = table()
    X["paid"] = np.where(y, [f"claim {number}" for number in range(400)], None)
    with pytest.warns(UserWarning, match=LEFT_OUT):
        assert accuracy(compare("logistic", X, y, cv=3)) == BEST_ACCURACY


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize("seed", range(3))
def test_an_id_that_only_one_class_has_does_not_displace_the_group(seed):
    random = np.random.default_rng(seed)
    who = random.permutation(450) % 150
    noise = random.normal(size=(150, 3))[who] + random.normal(0, 0.05, (450, 3))
    X, y = pd.DataFrame(noise).add_prefix("x"), who % 2
    X["who"] = [f"p{number}" for number in who]
    X["claim"] = np.where(y, [f"c{number}" for number in who], None)
    for given in ([X, y], [load_dataset(X.assign(label=y), label="label")]):
        results = compare("knn", *given, cv=3)
        assert "the rows of each 'who'" in results.protocol
        assert accuracy(results) < 0.65


@pytest.mark.parametrize("seed", range(3))
def test_a_column_that_marks_some_positive_rows_is_not_left_out_with_a_give_away(seed):
    X, y = table(seed)
    X["complained"] = np.random.default_rng(seed).random(400) < np.where(y, 0.4, 0.005)
    with pytest.warns(UserWarning, match=LEFT_OUT):
        assert "complained" in fit_model("logistic", X, y).preprocessor_.source_columns()
