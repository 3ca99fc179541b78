import numpy as np
import pytest

from overlapcore.models.rules.ruleset import Condition, RuleSetSearch, exception_bits, rule_bits


def search(X, positive):
    X, positive = np.array(X, float), np.array(positive, bool)
    return RuleSetSearch(X, positive, np.ones(len(X)), np.random.RandomState(0))


def test_a_rule_costs_half_of_its_length_and_its_choice_of_conditions():
    # log2(2) + 2·log2(4) + 6·log2(4/3) = 7.490
    assert rule_bits(2, 8) == pytest.approx(3.745, abs=1e-3)


def test_exceptions_expect_half_the_errors_on_the_larger_side():
    # log2(13); 3 of 8 at a rate of 2/8: 6 + 5·log2(4/3); 1 of 4 at 1/4: 2 + 3·log2(4/3)
    assert exception_bits(4, 8, 1, 3) == pytest.approx(15.021, abs=1e-3)
    assert exception_bits(8, 4, 3, 1) == pytest.approx(15.021, abs=1e-3)
    assert exception_bits(7, 0, 0, 0) == pytest.approx(3)


def test_growing_prefers_foil_gain_to_purity_and_goes_on_until_no_negative_is_covered():
    # From 8 of 20: x0 keeps 2 of 2, gaining 2·1.32 = 2.6; x1 keeps 8 of 10, gaining 8·1 = 8.
    X = [[1, 1, 0]] * 2 + [[0, 1, 0]] * 6 + [[0, 1, 1]] * 2 + [[0, 0, 0]] * 10
    rule = search(X, [1] * 8 + [0] * 12)._grow((), np.ones(20, bool))
    assert rule == (Condition(1, ">", 0.5), Condition(2, "<=", 0.5))


def test_a_new_rule_is_pruned_for_purity_and_a_variant_for_the_errors_of_the_set():
    # The three prefixes cover (positive, negative) = (9, 5), (8, 1) and (2, 0).
    X = [[1, 1, 1]] * 2 + [[1, 1, 0]] * 7 + [[1, 0, 0]] * 5
    rows = search(X, [1] * 8 + [0] + [1] + [0] * 4)
    rule = tuple(Condition(feature, ">", 0.5) for feature in range(3))
    assert rows._prune_alone(rule, np.ones(14, bool)) == rule
    assert rows._prune_in_set(rule, np.ones(14, bool)) == rule[:2]


def test_a_rule_that_saves_fewer_bits_than_it_costs_is_deleted():
    rows = search(np.arange(60)[:, None], np.arange(60) < 20)
    whole, part = (rows._candidate((Condition(0, "<=", limit),)) for limit in (19.5, 9.5))
    assert [rule.conditions for rule in rows._simplify([part, whole])] == [whole.conditions]


def test_optimising_replaces_a_poor_rule():
    rows = search(np.repeat([0, 1, 2], 30)[:, None], np.arange(90) < 30)
    (rule,) = rows._optimise([rows._candidate((Condition(0, ">", 0.5),))])
    assert rule.conditions == (Condition(0, "<=", 0.5),)
