import numpy as np
import pytest

from overlapcore.errors import InputError
from overlapcore.io.loading import load_dataset
from overlapcore.models.rules.ripper import RipperClassifier


def test_classes_get_their_rules_from_rarest_to_commonest():
    X = np.repeat([[0.0], [1], [2]], [40, 10, 20], axis=0)
    y = np.repeat(["common", "rare", "middling"], [40, 10, 20])
    assert RipperClassifier(random_state=0).fit(X, y).describe(["dose"]).splitlines() == [
        "if dose > 0.5 and dose <= 1.5: rare (10 of 10 right)",
        "else if dose > 1: middling (20 of 20 right)",
        "otherwise: common (40 of 40 right)",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_two_boxes_are_found_through_label_noise_and_idle_features(seed):
    random = np.random.default_rng(seed)
    X = random.integers(0, 10, (1500, 6))
    truth = (X[:, 0] > 6) & (X[:, 1] <= 3) | (X[:, 2] > 8)
    model = RipperClassifier(random_state=seed).fit(X, truth ^ (random.random(1500) < 0.05))
    assert {frozenset(rule.conditions) for rule in model.rules_[:-1]} == {
        frozenset({(0, ">", 6.5), (1, "<=", 3.5)}),
        frozenset({(2, ">", 8.5)}),
    }


def test_features_that_say_nothing_earn_no_rule():
    X = np.arange(400)[:, None] % [2, 4, 5]
    model = RipperClassifier(random_state=0).fit(X, [0] * 320 + [1] * 80)
    assert model.describe() == "always: 0 (320 of 400 right)"
    assert model.predict_proba(X[:1]).tolist() == [[0.8, 0.2]]


def test_predictions_and_probabilities_are_those_of_the_first_rule_that_holds():
    data = load_dataset("vehicle")
    X = data.X.to_numpy()
    model = RipperClassifier(random_state=0).fit(X, data.labels)

    def holds(rule, row):
        return all((row[j] <= limit) == (sign == "<=") for j, sign, limit in rule.conditions)

    first = np.array([[holds(rule, row) for rule in model.rules_].index(True) for row in X])
    assert model.predict(X).tolist() == [model.rules_[index].label for index in first]
    shares = [(data.labels[first == index, None] == model.classes_).mean(0) for index in first]
    np.testing.assert_allclose(model.predict_proba(X), shares)


def test_the_seed_decides_the_rules():
    data = load_dataset("sonar")
    texts = [RipperClassifier(seed).fit(data.X, data.y).describe() for seed in (0, 0, 1)]
    assert texts[0] == texts[1] != texts[2]


def test_balanced_class_weights_give_a_mixed_region_to_the_minority():
    X, y = np.repeat([[0], [1]], [160, 40], axis=0), [0] * 188 + [1] * 12
    assert RipperClassifier(0).fit(X, y).predict([[0], [1]]).tolist() == [0, 0]
    weighted = RipperClassifier(0, class_weight="balanced").fit(X, y)
    assert weighted.predict([[0], [1]]).tolist() == [0, 1]


@pytest.mark.parametrize("X", [[[0], [0], [0]], [[0], [1], [2]]])
def test_too_few_rows_for_a_rule_give_the_commonest_class(X):
    assert RipperClassifier(0).fit(X, list("aab")).predict(X).tolist() == list("aaa")


def test_a_bad_setting_is_named():
    with pytest.raises(InputError, match="optimisations"):
        RipperClassifier(optimisations=-1).fit([[0], [1]], [0, 1])
