import numpy as np
import pandas as pd
import pytest

from overlapcore import diagnose, load_dataset
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.held_out import HeldOut
from overlapcore.diagnosis.where import MISLABELLED, find_rules, separating_columns

ROWS = np.arange(600)


def rules(y, groups=None, **columns):
    data = Dataset.from_arrays(pd.DataFrame(columns), np.where(y, "yes", "no"), groups)
    always_no = np.tile([1.0, 0.0], (len(y), 1))
    return find_rules(HeldOut(data, data, [], ROWS, 0 * ROWS, always_no, always_no), seed=0)


def test_the_mixed_part_comes_first_in_the_tables_own_words():
    plan, months = np.array(["monthly", "yearly", "for life"])[ROWS % 3], ROWS // 3 % 20 + 3.0
    mixed = (plan == "monthly") & (months <= 12)
    first, *others = rules(mixed & (ROWS < 300), plan=plan, months=months)
    assert (first.text, first.mostly) == ("plan is monthly and months ≤ 12", None)
    assert first.finding == "mixed"
    assert first.counts["yes"] == 25 and 15 < first.counts["no"] < 35
    assert {rule.mostly for rule in others} == {"no"}
    assert sum(rule.rows for rule in (first, *others)) == 300, "the held-out half"


@pytest.mark.parametrize(
    ("cells", "yes", "text"),
    [
        ([1.0, 2, 3, 4, None], [4], "x is missing"),
        ([1.0, 2, 3, 4, None], [2, 3, 4], "x > 2 (or missing)"),
        ([1.0, 2, 3, 4, None], [2, 3], "x > 2"),
        ([1.0, 2, 3, 4, 5], [1, 2], "1 < x ≤ 3"),
        ([0.0, 0, 1, 2, 3], [2, 3, 4], "x > 0"),
        ([0.0, 0, 0, 1, 1], [3, 4], "x is 1"),
        (["a", "b", "c", "d", None], [4], "x is missing"),
        (["a", "b", "c", "d", None], [1, 2, 3, 4], "x is not a (or missing)"),
        (1e9 + np.arange(5) / 4, [0, 1], "x ≤ 1000000000.4"),
    ],
)
def test_a_rule_says_exactly_which_rows_it_counts(cells, yes, text):
    found = rules(np.isin(ROWS % 5, yes), x=pd.Series(list(cells) * 120))
    assert {rule.text: rule.counts for rule in found}[text] == {"yes": 60 * len(yes), "no": 0}


def test_classes_that_share_a_leaf_but_can_be_told_apart_are_no_overlap():
    town = np.random.default_rng(0).integers(0, 40, 600)
    found = diagnose(pd.DataFrame({"town": [f"t{n}" for n in town]}), town % 4 == 0, width=1)
    assert not any(rule.overlap for rule in found.rules)
    assert found.rules[0].finding == "mixed, with no clear remaining error"
    assert "Its remaining error is clear if" in " ".join(found.report().split())


def test_a_part_with_few_rows_of_a_rare_class_says_why_it_is_overlap():
    first, *_ = rules((ROWS % 2 == 0) & (ROWS < 60), x=ROWS % 2 * 1.0)
    assert (first.text, first.finding) == ("x is 0", "mixed at equal class sizes")


def test_rules_are_counted_on_whole_groups():
    patient = ROWS // 50
    unseen = rules(patient % 2 == 0, patient, x=patient * 1.0)
    assert {count % 50 for rule in unseen for count in rule.counts.values()} == {0}


def test_swapped_labels_lead_the_suspects_under_their_row_numbers(table):
    data = table(shift=4, a=200, b=100)
    deepest = [data.X.x0[:200].idxmin(), data.X.x0[200:].idxmax()]
    frame = data.X.assign(label=data.y, row=[f"r{n + 1}" for n in range(300)])
    frame.loc[deepest, "label"] = ["b", "a"]
    frame.loc[0, "label"] = None
    rows = diagnose(load_dataset(frame, label="label", ignore="row"), width=1).suspect_rows()
    assert set(rows["row (added)"][:2]) == {each + 1 for each in deepest}
    assert rows["row"].tolist() == [f"r{n}" for n in rows["row (added)"]]
    assert (rows["likelier label"] != rows["label"]).all()
    assert set(rows.finding[:2]) == {MISLABELLED} and rows.finding.iloc[-1] == "mixed"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["rare outcome", "overlap"])
def test_no_right_label_looks_wrong(kind, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(800, 2))
    log_odds = 1.5 * X[:, 0] - 3.5 if kind == "rare outcome" else 3 * X[:, 0]
    suspects = diagnose(X, rng.logistic(size=800) < log_odds, width=1).suspects
    assert len(suspects) > 25 and MISLABELLED not in set(suspects.finding)


@pytest.mark.parametrize("kind", ["number", "flag", "rare flag", "category", "blank", "XOR"])
def test_noise_is_not_said_to_separate_the_classes(kind):
    named_noise = 0
    for rng in map(np.random.default_rng, range(20)):
        a, b, *noise = rng.normal(size=(9, 600))
        signal, risky = {
            "number": ({"a": a}, a > 0.8),
            "flag": ({"a": a > 0.5}, a > 0.5),
            "rare flag": ({"a": a > 1.6}, a > 1.6),
            "category": ({"a": np.array(list("pqrs"))[np.digitize(a, [-1, 0, 1])]}, a > 1),
            "blank": ({"a": np.where(a > 0.8, np.nan, b)}, a > 0.8),
            "XOR": ({"a": a, "b": b}, a * b > 0),
        }[kind]
        X = pd.DataFrame(signal | {f"n{i}": each for i, each in enumerate(noise)})
        X = X.assign(n0=X.n0 > 2, n1=X.n1.mask(X.n1 > 1), n2=rng.choice(list("wxyz"), 600))
        data = Dataset.from_arrays(X, rng.random(600) < np.where(risky, 0.85, 0.05))
        even = np.full((600, 2), 0.5)
        named = set(separating_columns(HeldOut(data, data, [], ROWS, 0 * ROWS, even, even)))
        assert named >= set(signal)
        named_noise += named != set(signal)
    assert named_noise <= 1


def test_many_swapped_labels_in_distant_classes_still_look_mislabelled(table):
    data, swapped = table(shift=8, a=200, b=200), np.arange(400) % 8 == 0
    suspects = diagnose(data.X, (data.y == "a") ^ swapped, width=1).suspects
    named = suspects.row[suspects.finding == MISLABELLED] - 1
    assert len(named) > 25 and swapped[named].all()
