import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from overlapcore import diagnose, load_dataset
from overlapcore.dashboard.core.state.examples import example_of
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.diagnosis import held_out
from overlapcore.diagnosis.error_split import bayes_balanced_error, interval_of_mean, split_error
from overlapcore.diagnosis.held_out import HeldOut, cross_validate
from overlapcore.diagnosis.verdict import judge, next_step
from overlapcore.reports.diagnosis_figures import error_parts


def errors_of(data):
    return split_error(cross_validate(data.grouped, 0)[0])


def answered(sizes, plain, reference, groups=None):
    """The split for two models that miss these numbers of each class, at either threshold."""
    y = np.repeat([0, 1], sizes)
    data = Dataset.from_arrays(np.zeros((len(y), 1)), y, groups)

    def answers(missed):
        wrong = np.concatenate([np.arange(n) < k for n, k in zip(sizes, missed, strict=True)])
        return y ^ wrong

    first, second = (np.eye(2)[answers(each)] for each in (plain, reference))
    return split_error(HeldOut(data, data, [], np.arange(len(y)), answers(plain), first, second))


@pytest.mark.parametrize(
    ("sizes", "missed", "trouble", "start"),
    [
        ((100, 100), (20, 20), "overlap", "Overlap, not imbalance"),
        ((100, 100), (1, 1), "neither", "Neither"),
        ((400, 20), (2, 0), "imbalance", "Imbalance, not overlap"),
        ((400, 100), (80, 20), "both", "Both"),
        ((400, 10), (0, 2), "imbalance", "Imbalance, and perhaps"),
        ((100, 100), (6, 6), "neither", "No imbalance, and perhaps"),
        ((400, 100), (190, 45), "no signal", "No signal found"),
    ],
)
def test_the_verdict_rests_on_what_remains(sizes, missed, trouble, start):
    found, verdict = judge(sizes[0] / sizes[1], answered(sizes, missed, missed))
    assert found == trouble and verdict.startswith(start)


@pytest.mark.parametrize(
    ("missed", "best", "words", "step"),
    [
        (10, 0.1, "10.0%", "Use a more flexible"),
        (19, 0.19, "19.0% (within noise)", "Keep a plain"),
        (30, 0.2, "30.0% (no gain)", "Keep a plain"),
    ],
)
def test_a_gain_is_claimed_only_if_it_is_clear(missed, best, words, step):
    errors = answered((100, 100), (20, 20), (missed, missed))
    assert errors.best == pytest.approx(best)
    assert errors.best + errors.learner.part + errors.threshold.part == pytest.approx(0.2)
    assert errors.steps["With a better learner"] == words
    assert next_step(errors).startswith(step)


@pytest.mark.parametrize("missed", [10, 30])
def test_each_bar_is_as_long_as_its_label_says(missed):
    figure = error_parts(answered((100, 100), (20, 20), (missed, missed)))
    bars = [trace for trace in figure["data"] if trace["type"] == "bar"]
    lengths = sum(np.bincount(bar["y"], bar["x"], minlength=3) for bar in bars)
    assert lengths == pytest.approx([0.2, 0.2, missed / 100])
    assert figure["layout"]["xaxis"]["range"][1] > max(lengths)


@pytest.mark.parametrize("missed", range(30, 51, 2))
def test_there_is_a_signal_exactly_if_the_interval_shown_excludes_guessing(missed):
    verdict = judge(1, answered((100, 100), (missed, missed), (missed, missed)))[1]
    upper = float(re.search(r"to ([\d.]+)%", verdict)[1])
    assert verdict.startswith("No signal") == (upper >= 50)


@pytest.mark.parametrize(
    ("ratio", "words"),
    [(1, "are equal in"), (1.04, "are nearly equal in"), (1.5, "is only 1.5:1"), (4, "is 4.0:1")],
)
def test_the_class_sizes_are_compared_in_plain_words(ratio, words):
    assert words in judge(ratio, None)[1]


def test_the_interval_is_wilsons_and_copies_do_not_narrow_it():
    wilson = binomtest(3, 40).proportion_ci(method="wilson")
    assert interval_of_mean(np.array([3 / 40]), np.array([40]), 1.959964) == pytest.approx(wilson)
    single = answered((50, 50), (10, 10), (10, 10))
    copied = answered((500, 500), (100, 100), (100, 100), groups=np.arange(1000) // 10)
    assert copied.interval == pytest.approx(single.interval, abs=0.002)


def test_the_errors_match_scikit_learns_and_the_normal_distribution():
    # The centres are 2.5σ apart.
    data = generate("gaussians", GeneratorSettings(overlap=0.5, ratio=9, rows=1000))
    errors, folds = errors_of(data), StratifiedKFold(5, shuffle=True, random_state=0)
    model = make_pipeline(StandardScaler(), LogisticRegression())
    rare = cross_val_predict(model, data.X, data.y, cv=folds, method="predict_proba")[:, 1]
    expected = [1 - balanced_accuracy_score(data.y == "B", rare > cut) for cut in (0.5, 0.1)]
    assert [errors.plain, errors.thresholded] == pytest.approx(expected)
    assert errors.bayes == pytest.approx(norm.cdf(-1.25), abs=1e-4)
    assert errors.interval[0] < errors.bayes < errors.interval[1]
    assert "the threshold" in next_step(errors)


def test_the_bayes_error_counts_label_noise_and_is_not_given_for_changed_classes():
    apart = GeneratorSettings(overlap=0, ratio=5, noise=0.1)
    assert bayes_balanced_error(generate("discs", apart)) == pytest.approx(0.1)
    assert bayes_balanced_error(generate("three-classes").one_against_rest()) is None


def test_the_data_pages_example_shows_all_three_parts():
    example = example_of("data")
    settings = GeneratorSettings(example.overlap, example.ratio, example.rows)
    errors = errors_of(generate(example.data, settings))
    assert errors.threshold.clear and errors.learner.clear and errors.interval[0] > 0.05


@pytest.mark.parametrize(("distance", "trouble"), [(6, "imbalance"), (1, "both"), (0, "no signal")])
def test_idle_columns_neither_make_overlap_nor_hide_it(distance, trouble):
    rare = np.arange(600) < 100
    X = np.random.default_rng(0).normal(size=(600, 30))
    X[:, 7] += distance * rare
    found = diagnose(X, rare, width=1)
    assert found.trouble == trouble
    assert found.best_balanced_error == pytest.approx(norm.cdf(-distance / 2), abs=0.06)
    assert found.separating_columns == ("7",) * (distance > 0)
    assert any("column 7 " in rule.text for rule in found.rules) == (distance > 0)


def test_a_sample_keeps_the_minority_and_the_tables_own_imbalance(table, monkeypatch):
    monkeypatch.setattr(held_out, "MOST_ROWS", 300)
    held, [note] = cross_validate(table(shift=2, a=10_000, b=100), 0)
    assert held.tested.counts == {"a": 200, "b": 100} and "sample of 300 rows" in note
    # At 100:1 the plain rule cuts at 1 + ln(100)/2 = 3.3, and so misses 90% of b.
    errors = split_error(held)
    assert (errors.plain, errors.best) == pytest.approx((0.45, norm.cdf(-1)), abs=0.05)
    assert next_step(errors).startswith("Move the threshold")


def test_a_tiny_class_is_left_out_and_named(table):
    found = diagnose(table(shift=8, a=30, b=30, c=30, lone=1), width=1)
    assert found.errors.chance == pytest.approx(2 / 3) and found.best_balanced_error < 0.03
    assert found.classes.best_error.isna().tolist() == [False, False, False, True]
    assert "leave out 'lone'" in found.notes[0]
    assert found.verdict.startswith(
        "Imbalance, and too few rows or groups to judge overlap for 'lone'"
    )
    assert diagnose(table(a=40, b=1)).verdict.startswith("Imbalance, with too few rows")


def test_neither_groups_nor_target_encoding_make_noise_learnable():
    # Each patient has a random label, a town of their own, and five nearly equal visits.
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(140), 5)
    X = pd.DataFrame(rng.normal(size=(140, 3))[patient] + rng.normal(0, 0.01, (700, 3)))
    X["town"] = [f"t{each}" for each in patient]
    assert diagnose(X, patient % 2, groups=patient, width=1).trouble == "no signal"


def test_with_a_time_column_only_earlier_rows_are_trained_on():
    # Only the era tells the classes apart, and each era reverses the last.
    day, x = np.arange(360), np.random.default_rng(0).normal(size=360)
    table = pd.DataFrame({"day": day, "era": day // 60, "x": x, "label": (x > 0) ^ (day // 60 % 2)})
    assert errors_of(load_dataset(table, ignore="day", numeric="era")).best < 0.15
    assert errors_of(load_dataset(table, time="day", numeric="era")).best > 0.3


@pytest.mark.parametrize("values", [["basic"] * 9 + ["pro"], [0.0, 1, 1, 1, 2]])
def test_a_gap_that_tells_the_class_is_no_overlap(values):
    rng, rare = np.random.default_rng(0), np.arange(200) < 40
    X = pd.DataFrame({"x": rng.normal(size=200), "plan": rng.choice(values, 200)})
    found = diagnose(X.assign(plan=X.plan.mask(rare)), rare, width=1)
    assert (found.errors.thresholded, found.errors.reference) == (0, 0)
    assert found.separating_columns == found.giveaways == ("plan",)
    assert found.trouble == "no signal"  # Without that column there is only noise.
