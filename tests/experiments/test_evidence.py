from dataclasses import replace

from overlapcore.experiments.evidence import describe_folds, describe_rows, level_name, too_few_rows
from overlapcore.experiments.runner import run_experiment


def test_the_ratio_and_the_folds_are_those_really_used(spec, table):
    results = run_experiment(spec(ratios=[2, 30], folds=5, repeats=2), table(a=100, b=50))
    mild, severe = results.levels
    assert level_name(results, mild) == "2:1"
    assert level_name(results, severe) == "33.3:1 (the nearest to 30:1)"
    assert describe_folds(results, severe) == "3 folds × 2 repeats"
    assert describe_rows(results, severe).startswith("The run has 103 rows: 100 of “a” to 3 of")


def test_with_many_classes_both_ratios_are_explained(spec, table):
    data = replace(table(a=60, b=20, c=5), positive="b")
    results = run_experiment(spec(), data)
    (level,) = results.levels
    assert describe_rows(results, level) == (
        "The run has 85 rows: 60 of “a”, the largest other class, to 20 of the positive class, "
        "“b” (3:1). The rarest class, “c”, has 5, so largest to smallest is 12:1."
    )


def test_one_tiny_class_among_several_silences_only_its_own_scores(spec, table):
    results = run_experiment(spec(), table(a=60, b=20, c=5))
    assert too_few_rows(results, "macro_f1", results.levels[0]) == ""
    assert too_few_rows(results, "recall", results.levels[0]) == "5 test rows of “c”"
