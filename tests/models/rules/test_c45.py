import pickle

import numpy as np
import pandas as pd
import pytest

from overlapcore.errors import InputError
from overlapcore.io.loading import load_dataset
from overlapcore.models.rules.c45 import C45Classifier


def column(*values):
    return np.array(values, float)[:, None]


def test_the_tree_prints_with_its_names_and_gives_leaf_shares_as_probabilities():
    X = pd.DataFrame({"age": [1] * 10 + [2] * 12, "dose": [0.25, 0.75] * 11})
    y = ["a"] * 9 + ["b"] + ["b", "c"] * 6
    model = C45Classifier().fit(X, y)
    assert model.describe().splitlines() == [
        "age <= 1: a (9 of 10 right)",
        "age > 1",
        "|   dose <= 0.25: b (6 of 6 right)",
        "|   dose > 0.25: c (6 of 6 right)",
    ]
    assert model.n_leaves_ == 3
    assert model.predict_proba(X[:1]).tolist() == [[0.9, 0.1, 0]]
    with pytest.raises(InputError, match="2 features, but 1 names"):
        model.describe(["age"])


def test_a_feature_pays_for_its_choice_of_threshold():
    # The cut in the middle gains 8·(1 − H(1/4)) = 1.51 bits. With two values it is the only cut;
    # with eight there are five, naming one costs 2.32 bits, and no other gains more.
    y = [0, 1, 0, 0, 1, 1, 0, 1]
    assert C45Classifier(confidence=0.5).fit(column(0, 0, 0, 0, 1, 1, 1, 1), y).n_leaves_ == 2
    assert C45Classifier(confidence=0.5).fit(column(*range(8)), y).n_leaves_ == 1


def test_one_row_cannot_have_a_leaf_to_itself():
    assert C45Classifier().fit(column(0, 0, 0, 1), list("aaab")).describe() == (
        "always: a (3 of 4 right)"
    )
    assert C45Classifier().fit(column(0, 0, 1, 1), list("aabb")).n_leaves_ == 2


@pytest.mark.parametrize(
    ("name", "leaves"), [("sonar", 18), ("transfusion", 9), ("glass", 11), ("vehicle", 98)]
)
def test_trees_are_as_large_as_wekas_j48(name, leaves):
    data = load_dataset(name)
    assert C45Classifier().fit(data.X, data.y).n_leaves_ == leaves


def test_the_order_of_the_rows_makes_no_difference():
    data = load_dataset("german")
    shuffled = data.take(np.random.default_rng(0).permutation(1000))
    first, second = (C45Classifier().fit(each.X, each.y).describe() for each in (data, shuffled))
    assert first == second


def test_balanced_class_weights_give_a_mixed_leaf_to_the_minority():
    X, y = column(*[0] * 40, *[1] * 10), [0] * 46 + [1] * 4
    assert C45Classifier().fit(X, y).predict([[1]]) == [0]
    assert C45Classifier(class_weight="balanced").fit(X, y).predict([[1]]) == [1]


def test_a_tree_deeper_than_pythons_stack_fits_pickles_and_prints():
    X = column(*range(1100))
    y = np.arange(1100) % 2
    model = pickle.loads(pickle.dumps(C45Classifier().fit(X, y, np.full(1100, 100))))
    assert (model.predict(X) == y).all()
    assert "|   " * 1000 in model.describe()


@pytest.mark.parametrize("setting", [{"confidence": 0}, {"confidence": 1}, {"min_samples_leaf": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        C45Classifier(**setting).fit(column(0, 1), [0, 1])
