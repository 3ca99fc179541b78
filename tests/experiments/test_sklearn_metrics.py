"""Any scikit-learn scorer as the metric. The oracle is scikit-learn's own cross-validation."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, hinge_loss, jaccard_score, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from overlapcore import InputError, compare, compare_many, html_report, load_dataset, tune
from overlapcore.cli import main
from overlapcore.experiments import ExperimentSpec

CV = StratifiedKFold(3, shuffle=True, random_state=0)


def rows(*names, seed=0):
    """The first name is the rarest class, and so the positive one."""
    weights = [0.2, *[0.8 / (len(names) - 1)] * (len(names) - 1)]
    X, y = make_classification(
        150, 5, n_informative=3, n_classes=len(names), weights=weights, random_state=seed
    )
    return X, np.array(names)[y]


def fold_scores(metric, X, y):
    results = compare([LogisticRegression()], X, y, cv=CV, metric=metric, preprocess=False)
    scores = results.scores.query("metric == @results.metrics[-1]")["value"]
    assert results.summary()["Score"][0] == pytest.approx(scores.mean())
    return scores.tolist()


def profit(truth, predicted):
    return 5 * np.sum((truth == "ill") & (predicted == "ill")) - np.sum(predicted == "ill")


@pytest.mark.parametrize(
    ("metric", "names"),
    [
        ("neg_log_loss", ("ill", "well")),
        ("neg_log_loss", ("10", "2", "3")),
        ("roc_auc_ovo", ("b", "a", "c")),
        ("top_k_accuracy", ("b", "a", "c")),
        ("f1_weighted", ("b", "a", "c")),
        ("jaccard", (1, 0)),
        ("neg_mean_absolute_error", (10, 2, 3)),
        (make_scorer(fbeta_score, beta=2, pos_label="well"), ("ill", "well")),
        (make_scorer(profit), ("ill", "well")),
        (
            make_scorer(hinge_loss, response_method="decision_function", greater_is_better=False),
            (-1, 1),
        ),
        (lambda model, X, y: model.predict_proba(X)[y == "ill", 0].mean(), ("ill", "well")),
    ],
)
def test_each_fold_scores_as_in_cross_val_score(metric, names):
    X, y = rows(*names)
    expected = cross_val_score(LogisticRegression(), X, y, cv=CV, scoring=metric)
    assert fold_scores(metric, X, y) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["jaccard", make_scorer(jaccard_score)])
def test_a_scorer_that_names_no_class_describes_the_positive_one(metric):
    X, y = rows("ill", "well")
    expected = cross_val_score(LogisticRegression(), X, y == "ill", cv=CV, scoring="jaccard")
    assert fold_scores(metric, X, y) == pytest.approx(expected)


def test_a_method_without_probabilities_is_calibrated_and_keeps_its_own_classes():
    X, y = rows("ill", "well")
    results, usual = (compare([SVC()], X, y, cv=CV, metric=m) for m in ("neg_log_loss", None))
    assert -np.log(2) < results.summary()["Score"][0] < 0
    assert "no probabilities of its own" in results.fit_notes["note"][0]
    assert results.summary("f1")["Score"][0] == usual.summary("f1")["Score"][0]


def test_tune_chooses_and_scores_as_a_grid_search_does():
    (X, y), grid = rows("ill", "well"), {"C": [0.001, 1]}
    search = GridSearchCV(LogisticRegression(), grid, scoring="neg_log_loss", cv=CV).fit(X, y)
    found = tune(
        LogisticRegression(), X, y, grid=grid, metric="neg_log_loss", cv=CV, preprocess=False
    )
    assert found.scores["score"].tolist() == pytest.approx(search.cv_results_["mean_test_score"])
    assert found.best_params == search.best_params_
    assert found.interval[0] < found.score <= found.best_score < found.interval[1] < 0


def test_a_scorer_object_lasts_through_a_study_its_checkpoints_and_a_pickle(tmp_path):
    sets = {str(seed): rows("ill", "well", seed=seed) for seed in range(2)}

    def study(beta):
        metric = make_scorer(fbeta_score, beta=beta)
        return compare_many(["nb", "logistic"], sets, cv=3, metric=metric, checkpoints=tmp_path)

    first, again, other = study(2), pickle.loads(pickle.dumps(study(2))), study(1)
    assert again.reuse and not other.reuse
    assert again.means("fbeta_score(beta=2)").equals(first.means())
    assert other.means().iloc[:, 1:].to_numpy() == pytest.approx(
        first.means("f1").iloc[:, 1:].to_numpy()
    )
    assert "best mean rank by fbeta_score(beta=2)" in html_report(first)


def test_a_name_goes_through_the_command_and_its_spec(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("overlapcore.cli.compare.open_executor", lambda *_: ThreadPoolExecutor(1))
    spec = tmp_path / "spec.json"
    options = f"--methods plain --learners nb,logistic --folds 3 --save-spec {spec}"
    assert main(f"compare haberman --metric neg_log_loss {options}".split()) == 0
    assert json.loads(spec.read_text())["metric"] == "neg_log_loss"
    assert main(["compare", "--spec", str(spec)]) == 0
    assert capsys.readouterr().out.count("has the highest neg_log_loss (-0.") == 2


def test_bad_metrics_name_their_cause():
    data = load_dataset("haberman")
    for metric, cause in {
        "logloss": "no metric 'logloss'",
        3: "a name or",
        profit: "make_scorer",
    }.items():
        with pytest.raises(InputError, match=cause):
            compare("nb", data, cv=2, metric=metric)
    with pytest.raises(InputError, match="holds no code"):
        ExperimentSpec(source=data.source, metric=make_scorer(profit))
    assert "Run again with jaccard" in compare("nb", data, cv=2).verdict("jaccard")
