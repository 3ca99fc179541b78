from collections import Counter

import numpy as np
import pytest

from overlapcore.errors import InputError
from overlapcore.experiments.plan import make_plan as plan_for


def make_plan(spec, data):
    return plan_for(spec, spec.contenders, data)


def counts(plan, rows):
    return Counter(plan.dataset.labels[rows].tolist())


def rows_used(plan):
    return [np.union1d(fold.train, fold.test) for fold in plan.folds() if fold.number == 0]


def test_each_ratio_is_reached_and_thinning_the_majority_is_said(spec, table):
    plan = make_plan(spec(ratios=[10, 2, 3]), table(big=120, small=40))
    assert [counts(plan, rows) for rows in rows_used(plan)] == [
        {"big": 80, "small": 40},
        {"big": 120, "small": 40},
        {"big": 120, "small": 12},
    ]
    assert plan.notes == (
        "The data is already at 3.0:1, so 2:1 was reached by undersampling the majority, "
        "from 120 rows to 80.",
    )


def test_a_ratio_that_whole_rows_miss_is_said(spec, table):
    (note,) = make_plan(spec(ratios=[30]), table(shift=0.5, big=100, small=40)).notes
    assert "30:1 is 33.3:1 (100 to 3)" in note


def test_shares_kept_are_nested_and_differ_between_repeats(spec, table):
    plan = make_plan(spec(kept=[0.2, 0.6], repeats=2), table(big=100, small=50))
    more, fewer, _, fewer_again = map(set, rows_used(plan))
    assert (len(more), len(fewer)) == (130, 110)
    assert fewer < more
    assert fewer != fewer_again
    assert [level.ratio for level in plan.levels] == pytest.approx([100 / 30, 10], abs=1e-3)


def test_thinning_only_the_training_folds_tests_every_row(spec, table):
    plan = make_plan(spec(ratios=[8], thin_training_only=True), table(big=120, small=60))
    for fold in plan.folds():
        assert counts(plan, fold.test) == {"big": 40, "small": 20}
        assert counts(plan, fold.train) == {"big": 80, "small": 10}
        assert set(fold.test).isdisjoint(fold.train)


def test_a_class_smaller_than_the_fold_count_is_named_with_the_change(spec, table):
    plan = make_plan(spec(folds=10), table(well=60, ill=4))
    assert plan.notes == ("Class “ill” has only 4 rows, so 4 folds were used instead of 10.",)
    assert [counts(plan, fold.test)["ill"] for fold in plan.folds()] == [1, 1, 1, 1]


def test_a_sample_is_stratified_and_labelled(spec, table):
    plan = make_plan(spec(sample=100), table(big=900, small=100))
    assert plan.dataset.counts == {"big": 90, "small": 10}
    assert "sample: 100 of 1,000 rows" in plan.notes[0]


def test_one_class_against_the_rest_is_the_task_of_every_method(spec, table):
    plan = make_plan(spec(methods=["plain", "sce-svm"], against_rest="b"), table(a=9, b=8, c=7))
    assert (plan.dataset.counts, plan.dataset.positive) == ({"b": 8, "not b": 16}, "b")


@pytest.mark.parametrize(
    ("settings", "sizes", "message"),
    [
        ({"ratios": [90]}, {"a": 100, "b": 30}, "cannot reach 90:1.*“b”.*at most 50"),
        ({"kept": [0.1]}, {"a": 100, "b": 10}, "cannot reach 10% kept.*at least 20%"),
        ({}, {"a": 20, "b": 1}, "“b” has only 1 row"),
        ({}, {"a": 20}, "one class"),
        ({"methods": ["sce-svm"]}, {"a": 9, "b": 9, "c": 9}, "SCE-SVM takes two.*a, b, c"),
        ({"nu": {"z": 0.2}}, {"a": 9, "b": 9}, "'z'"),
    ],
)
def test_what_the_data_cannot_do_is_refused_with_a_remedy(spec, table, settings, sizes, message):
    with pytest.raises(InputError, match=message):
        make_plan(spec(**settings), table(**sizes))
