import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from overlapcore import InputError, Preprocessor, compare, fit_model, load_dataset, tune
from overlapcore.data.splitting import Folds

X, y = make_blobs([60, 30, 20], cluster_std=2.5, random_state=0)


def test_it_is_a_classifier_that_scikit_learn_can_refit():
    cv = StratifiedKFold(3, shuffle=True, random_state=0)
    scores = cross_val_score(fit_model("separating", X, y), X, y, cv=cv)
    compared = compare(["separating"], X, y, cv=cv).scores.query("metric == 'accuracy'")
    assert scores.tolist() == pytest.approx(compared.query("method == 'separating'")["value"])


def test_a_refit_keeps_the_named_positive_class():
    model = fit_model("logistic", X, y, positive=0, cost=50)
    assert clone(model).fit(X, y).predict(X).tolist() == model.predict(X).tolist()
    assert (model.predict(X) == 0).mean() > 0.8


def test_a_tunings_model_is_the_pipeline_at_its_best_setting():
    found = tune(SVC(), X, y, grid={"C": [0.01, 30], "gamma": [0.001, 3]})
    model, oracle = found.fit(), make_pipeline(Preprocessor(), SVC(**found.best_params)).fit(X, y)
    assert model.best_params_ == found.best_params
    assert model.predict(X + 1).tolist() == oracle.predict(X + 1).tolist()
    with pytest.raises(InputError, match="only built-in methods"):
        _ = found.spec
    with pytest.raises(InputError, match="an array has no name"):
        _ = tune("logistic", X, y, grid={"C": [1]}).spec


def test_tune_svm_chooses_as_grid_search_does():
    model = fit_model("rbf-svm", X, y, tune_svm=True)
    grid = {"C": [1, 10, 100], "gamma": [0.5, 0.125, 2, 8]}
    search = GridSearchCV(SVC(), grid, scoring="f1_macro", cv=Folds(3, 0))
    assert model.best_params_ == search.fit(Preprocessor().fit_transform(X), y).best_params_


def test_a_users_estimator_answers_in_the_tables_own_classes():
    """As numbers, which the estimator is given, 2 and 10 sort the other way round."""
    table = pd.DataFrame(X, columns=["a", "b"]).assign(kind=np.where(y == 0, 2, 10))
    data = load_dataset(table, label="kind")
    model = fit_model(LogisticRegression(), data)
    new = table[["b", "a"]].iloc[::-2]
    found = model.predict_table(new)
    assert model.classes_.tolist() == ["10", "2"]
    assert found[["b", "a"]].equals(new)
    assert (found["prediction"] == data.y[new.index]).mean() > 0.7
    assert found["prediction"].tolist() == model.predict(new).tolist()
    assert model.predict_proba(data.X)[data.labels == "2", 1].mean() > 0.6


def test_it_takes_whatever_an_unpreprocessed_estimator_takes():
    texts = [f"{word} {n}x" for n in range(12) for word in ("good", "bad")]
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression())
    model = fit_model(pipeline, texts, [1, 0] * 12, preprocess=False)
    assert model.predict(["bad", "good"]).tolist() == [0, 1]
    with pytest.raises(InputError, match="no column names"):
        model.predict_table("new.csv")


def test_unusual_rows_warn_and_a_missing_column_is_named():
    data = load_dataset("haberman")
    model = fit_model("logistic", data)
    with pytest.warns(UserWarning, match="unlike a random sample"):
        model.predict_table(data.X * 1000)
    for predict in (model.predict, model.predict_table):
        with pytest.raises(InputError, match=data.X.columns[0]):
            predict(data.X.iloc[:, 1:])


def test_an_array_or_an_empty_table_is_refused_by_name():
    table = pd.DataFrame(X, columns=["a", "b"])
    model = fit_model("logistic", table, y)
    for given, message in ((X, "not ndarray"), (table[:0], "no rows")):
        with pytest.raises(InputError, match=message):
            model.predict_table(given)
