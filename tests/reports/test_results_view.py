"""A comparison's answer in one sentence."""

import pytest

from overlapcore import compare, load_dataset
from overlapcore.data.generators import generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.reports.results_view import ResultsView


@pytest.fixture(scope="module")
def rings():
    """No line splits them, while an RBF SVM does, with or without separating."""
    data = generate("rings", GeneratorSettings(overlap=0.5, ratio=3, rows=600))
    return lambda *methods: compare(list(methods), data, cv=5, n_jobs=1)


def test_a_gain_over_the_plain_learner_is_no_win_if_a_simple_method_does_as_well(rings):
    alone = ResultsView.of(rings("plain", "separating"))
    assert alone.answer.endswith("and clearly beats the best simple method, Plain · Linear SVM.")
    results = rings("plain", "separating", ("class-weights", "rbf-svm"))
    answer = ResultsView.of(results).answer
    assert "does not clearly beat" in answer
    assert sum(each.label in answer for each in results.contenders) == 2
    chosen = ResultsView.of(results, against="Plain · Linear SVM")
    assert chosen.answer.endswith("and clearly beats Plain · Linear SVM.")


def test_a_simple_leader_is_set_against_a_method_that_is_not_simple(rings):
    answer = ResultsView.of(rings(("plain", "rbf-svm"), "class-weights", "discarding")).answer
    assert answer.endswith("and clearly beats Discarding · Linear SVM.")


def test_too_few_rows_give_no_winner():
    results = compare(["plain", "class-weights"], load_dataset("haberman"), cv=3, ratios=[40])
    assert ResultsView.of(results).answer.endswith("too few for a verdict.")
