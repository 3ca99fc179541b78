import numpy as np
import pandas as pd
import pytest

from overlapcore import diagnose, load_dataset
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.held_out import HeldOut
from overlapcore.diagnosis.where import MISLABELLED, find_rules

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
    assert first.finding == "overlap"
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
    assert found.rules[0].finding == "mixed, but no clear overlap"
    assert "It is “overlap” if" in " ".join(found.report().split())


def test_a_part_with_few_rows_of_a_rare_class_says_why_it_is_overlap():
    first, *_ = rules((ROWS % 2 == 0) & (ROWS < 60), x=ROWS % 2 * 1.0)
    assert (first.text, first.finding) == ("x is 0", "overlap at equal class sizes")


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
    assert set(rows.finding[:2]) == {MISLABELLED} and rows.finding.iloc[-1] == "in the overlap"


def test_a_row_is_not_mislabelled_for_being_rare(table):
    data = table(shift=1.2, a=1200, b=60)
    suspects = diagnose(data, width=1).suspects.query("label == 'b'")
    assert len(suspects) > 45 and (suspects.finding == MISLABELLED).sum() < 6


def test_overlap_alone_makes_few_rows_look_mislabelled(table):
    # At 2σ the odds are 49 to 1 from 2.95σ past a row's own centre: 1.6 rows in 1,000.
    suspects = diagnose(table(shift=2, a=500, b=500), width=1).suspects
    assert len(suspects) > 120 and (suspects.finding == MISLABELLED).sum() < 8


def test_many_swapped_labels_in_distant_classes_still_look_mislabelled(table):
    data, swapped = table(shift=8, a=200, b=200), np.arange(400) % 8 == 0
    suspects = diagnose(data.X, (data.y == "a") ^ swapped, width=1).suspects
    named = suspects.row[suspects.finding == MISLABELLED] - 1
    assert len(named) > 25 and swapped[named].all()
