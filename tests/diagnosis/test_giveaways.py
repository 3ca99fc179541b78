import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.datasets import make_blobs, make_classification

from overlapcore import compare, diagnose, load_dataset
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.diagnosis.giveaways import KeyColumns, find_key_columns

ROWS = 600


def honest_table(rng, share=0.15):
    """Four columns, whose classes are 2σ apart in all, and a name for each row."""
    y = rng.random(ROWS) < share
    X = pd.DataFrame(rng.normal(size=(ROWS, 4)) + y[:, None]).add_prefix("x")
    return X.assign(name=[f"n{row}" for row in range(ROWS)]), y


def leaks(rng, y):
    cause = rng.choice(4, ROWS, p=[0.32, 0.32, 0.31, 0.05])
    return {
        "amount": {"a": y * rng.uniform(1, 9, ROWS)},
        "blank": {"a": np.where(y, np.nan, rng.random(ROWS))},
        "reason": {"a": np.where(y, rng.choice(["price", "moved"], ROWS), None)},
        "status": {"a": np.array(list("pqrs"))[2 * y + cause % 2]},
        "cut": {"a": np.where(y, rng.uniform(50, 70, ROWS), rng.uniform(0, 50, ROWS))},
        "flags": {name: y & (cause == n) for n, name in enumerate("abc")},
    }


def key_columns(X, y):
    return find_key_columns(Dataset.from_arrays(X, y))


@pytest.mark.parametrize("share", [0.15, 0.5, 0.8])
@pytest.mark.parametrize("kind", ["amount", "blank", "reason", "status", "cut", "flags"])
def test_a_record_of_the_label_is_found_and_nothing_else(kind, share):
    for rng in map(np.random.default_rng, range(3)):
        X, y = honest_table(rng, share)
        assert key_columns(X, y) is None
        added = leaks(rng, y)[kind]
        assert key_columns(X.assign(**added), y) == KeyColumns(tuple(added), give_label_away=True)


def test_a_leak_must_tell_every_class():
    y = np.repeat([0, 1, 2], 10)
    assert key_columns(pd.DataFrame({"one": y.clip(max=1), "all": y}), y).names == ("all",)


def test_four_rows_a_class_could_part_by_chance():
    y = np.repeat([0, 1], 4)
    assert key_columns(pd.DataFrame({"x": y}), y) is None


@pytest.mark.parametrize("seed", range(10))
def test_classes_that_lie_far_apart_give_nothing_away(seed):
    blobs = make_blobs(300, centers=2 + seed % 2, n_features=3, random_state=seed)
    for X, y in (blobs, make_classification(300, class_sep=4, flip_y=0, random_state=seed)):
        found = key_columns(X, y)
        assert not (found and found.give_label_away)
    assert not find_key_columns(generate("gaussians", GeneratorSettings(overlap=0, seed=seed)))


@pytest.mark.parametrize("name", ["wine", "breast-cancer", "ionosphere", "glass"])
def test_an_easy_table_is_not_questioned(name):
    assert find_key_columns(load_dataset(name)) is None


def test_flags_lead_the_verdict_beside_the_error_without_them():
    rng = np.random.default_rng(0)
    X, y = honest_table(rng)
    X = X.drop(columns="name").assign(**leaks(rng, y)["flags"])
    found, lead = diagnose(X, y, width=1), "Columns 'a', 'b', 'c' give the label away"
    without = found.errors_to_expect.best
    assert without == pytest.approx(norm.cdf(-1), abs=0.04) and found.errors.best < 0.05
    assert found.verdict.startswith(f"{lead}, so this") and f"{without:.1%}" in found.verdict
    assert found.giveaways and "Keep a plain" not in found.next_step
    assert compare(["nb"], X, y, cv=2, keep_giveaways=True).notes[0].startswith(lead)


def test_a_column_that_carries_the_score_gets_a_question_and_is_kept():
    rng = np.random.default_rng(0)
    y = np.arange(ROWS) % 3 == 0
    X = pd.DataFrame({"call": rng.normal(3.0 * y), "age": rng.normal(0.5 * y)})
    found = diagnose(X, y, width=1)
    assert "Most of the score rests on 'call': without it" in found.verdict
    assert found.errors_without.best == pytest.approx(norm.cdf(-0.25), abs=0.05)
    assert "known at the time of predicting?" in found.next_step
    assert not found.giveaways and found.errors_to_expect is found.errors


def test_the_trouble_is_judged_without_a_give_away():
    rng = np.random.default_rng(0)
    y = np.arange(ROWS) % 5 == 0
    X = pd.DataFrame({"outcome": np.where(y, "failed", "fine"), "age": rng.normal(1.0 * y)})
    found = diagnose(X, y, width=1)
    assert (found.giveaways, found.best_balanced_error) == (("outcome",), 0)
    assert found.trouble == "both"
    assert "this verdict is without it. Both overlap and imbalance" in found.verdict


def test_the_question_is_dropped_if_the_other_columns_do_as_well_together():
    rng = np.random.default_rng(0)
    a, b = rng.choice([-1, 1], (2, ROWS))
    y = a == b
    X = pd.DataFrame({"a": a, "b": b, "c": 3.0 * y}) + rng.normal(size=(ROWS, 3)) * [0.3, 0.3, 1]
    assert key_columns(X, y).names == ("c",)
    assert diagnose(X, y, width=1).key_columns is None
