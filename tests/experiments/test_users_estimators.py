"""Users' estimators are treated as scikit-learn would treat them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import TomekLinks
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from xgboost import XGBClassifier

from overlapcore import InputError, SeparatingClassifier, compare, load_dataset

F1_OF_TEXT = make_scorer(f1_score, pos_label="1")
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def table(labels, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.choice(
        len(labels), 240, p=np.array([4, 1, 2][: len(labels)]) / [5, 7][len(labels) - 2]
    )
    X = pd.DataFrame(rng.normal(size=(240, 3)) + 2.5 * np.eye(3)[codes]).add_prefix("x")
    return X, np.array(labels)[codes]


def macro_f1(results, method):
    assert results.fits["error"].isna().all(), results.fits["error"].dropna().iloc[0]
    return results.scores.query("metric == 'macro_f1' and method == @method")["value"].tolist()


@pytest.mark.parametrize(
    ("labels", "estimator"),
    [
        ([0, 1], GridSearchCV(LogisticRegression(), {"C": [1e-6, 1]}, scoring="f1")),
        ([False, True], GridSearchCV(LogisticRegression(), {"C": [1e-6, 1]}, scoring="f1")),
        ([10, 2, -1], LogisticRegression(class_weight={10: 1, 2: 30, -1: 1})),
        (["0", "1"], GridSearchCV(LogisticRegression(), {"C": [1e-6, 1]}, scoring=F1_OF_TEXT)),
        ([0, 1], LGBMClassifier(class_weight={0: 1, 1: 20}, n_estimators=10, verbose=-1)),
        ([0, 1], XGBClassifier(n_estimators=10)),
    ],
)
def test_a_loaded_table_gives_scikit_learns_scores(labels, estimator):
    X, y = table(labels)
    splits = list(FOLDS.split(X, y))
    results = compare(
        {"own": estimator}, load_dataset(X.assign(label=y)), cv=splits, preprocess=False
    )
    expected = cross_val_score(estimator, X, y, cv=splits, scoring="f1_macro")
    assert macro_f1(results, "own") == pytest.approx(expected)
    rows = results.predictions()
    assert (rows["true"] == rows["predicted"]).mean() > 0.7


@pytest.mark.parametrize("labels", [[0, 1], ["stays", "leaves"], [3, 1, 2]], ids=str)
@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_boosting_libraries_work_alone_and_inside_a_method(labels, library):
    X, y = table(labels)
    booster = XGBClassifier(n_estimators=5)
    if library == "lightgbm":
        weights = dict.fromkeys(labels, 1) | {labels[1]: 4}
        booster = LGBMClassifier(n_estimators=10, class_weight=weights, verbose=-1)
    keys = ["plain", "merging", "hierarchical", "separating", "smote", "class-weights"]
    methods = {"alone": booster} | {key: (key, booster) for key in keys}
    results = compare(methods, load_dataset(X.assign(label=y)), cv=2, cost=2)
    assert min(np.mean(macro_f1(results, name)) for name in methods) > 0.7
    assert not results.fit_notes["note"].str.contains("refused").any()
    assert SeparatingClassifier(booster).fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("sampler", [SMOTE(random_state=0), TomekLinks()], ids=repr)
def test_any_sampler_pairs_with_any_learner(sampler):
    X, y = table(["no", "yes"])
    results = compare({"own": (sampler, GaussianNB())}, X, y, cv=FOLDS, preprocess=False)
    pipeline = make_pipeline(sampler, GaussianNB())
    assert macro_f1(results, "own") == pytest.approx(
        cross_val_score(pipeline, X, y, cv=FOLDS, scoring="f1_macro")
    )
    assert results.summary().set_index("Method")["Against"]["own"] == "Plain · GaussianNB"
    assert "Naive Bayes" in compare([(sampler, "nb")], X, y, cv=2).verdict()
    with pytest.raises(InputError, match="sampler such as"):
        compare([(GaussianNB(), "nb")], X, y)


@pytest.mark.parametrize("method", ["smote", "undersampling", "tuned-threshold", "plain"])
def test_a_search_inside_any_method_gets_its_groups(method):
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, cv=GroupKFold(2))
    results = compare([(method, search)], *table([0, 1]), groups=np.arange(240) // 4, cv=2)
    assert np.mean(macro_f1(results, method)) > 0.7


class Complaining(GaussianNB):
    def fit(self, X, y):
        warnings.warn("These rows look odd.", FutureWarning, stacklevel=1)
        return super().fit(X, y)


@pytest.mark.parametrize("method", [Complaining(), ("separating", Complaining())], ids=repr)
def test_their_warnings_reach_the_user_once(method):
    with pytest.warns(FutureWarning, match="look odd") as caught:
        compare([method], *table([0, 1]), cv=3)
    assert len(caught) == 1


def test_rows_are_ranked_although_their_probabilities_round_to_one():
    X, y = table([0, 1])
    many = np.repeat(X[["x1"]].to_numpy(), 300, axis=1)
    train, test = np.arange(120), np.arange(120, 240)
    results = compare([GaussianNB()], many, y, cv=[(train, test)], preprocess=False)
    joint = GaussianNB().fit(many[train], y[train]).predict_joint_log_proba(many[test])
    expected = average_precision_score(y[test], joint[:, 1] - joint[:, 0])
    assert results.summary("average_precision")["Score"].item() == pytest.approx(expected)


def test_a_method_that_never_answers_the_rare_class_is_named():
    X, y = table([0, 1])
    results = compare({"blind": LogisticRegression(C=1e-9), "fine": GaussianNB()}, X, y, cv=2)
    assert [note for note in results.notes if "never" in note] == [
        f"At {results.levels[0].label}, blind never answers “1”."
    ]
