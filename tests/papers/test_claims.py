"""Each rule, on made-up scores whose verdict can be seen by eye."""

import numpy as np
import pandas as pd
import pytest

from overlapcore.papers import tables
from overlapcore.papers.claims import CLAIMS, Grade
from overlapcore.papers.published import DU_METHODS, DU_METRICS, DU_SETS, SCHEMES

HOLDS, IN_PART, FAILS = Grade


def test_the_papers_own_tables_bear_out_their_claims():
    schemes = CLAIMS[1].grade(tables.printed_scheme_scores())
    assert schemes.grade is HOLDS
    assert "best in 43 of 50 pairs" in schemes.reason
    # It loses AUC on phoneme and letter, F on letter, and G-mean on pima and letter.
    rivals = CLAIMS[7].grade(tables.printed_rival_scores().assign(spread=0.0))
    assert rivals.grade is HOLDS
    assert "best in 10 of 15 pairs" in rivals.reason


@pytest.mark.parametrize(
    ("rows", "grade"),
    [
        ([[1, 2, 3, 4]] * 10, HOLDS),
        ([[1, 2, 4, 3], [4, 1, 2, 3], [2, 4, 1, 3]] * 10, IN_PART),  # always second
        ([[1, 2, 3, 4], [3, 2, 1, 4], [3, 4, 2, 1]], IN_PART),  # too few sets to tell
        ([[1, 2, 4, 3]] * 10, FAILS),
        ([[1, 1, 1, 1]] * 10, FAILS),
    ],
)
def test_the_best_scheme(rows, grade):
    table = pd.DataFrame(rows, columns=SCHEMES).rename_axis("dataset")
    assert CLAIMS[1].grade(table).grade is grade


@pytest.mark.parametrize(
    ("boundary", "rule", "grade"),
    [
        ([1, 2, 3, 4, 5], 0, HOLDS),  # p = 1/32
        ([1, 2, 3, 4, -5], 0, IN_PART),
        ([-1, -2, -3, -4, -5], -9, FAILS),  # hurting less is not helping
        ([1, 2, 3, 4, 5], 9, FAILS),
        ([0, 0, 0], 0, FAILS),
    ],
)
def test_boundary_learners_against_rule_learners(boundary, rule, grade):
    assert CLAIMS[2].grade(pd.DataFrame({"boundary": boundary, "rule": rule})).grade is grade


@pytest.mark.parametrize(
    ("gain", "rho", "grade"),
    [
        ([1, 2, 3, 5, 4], "+0.90", HOLDS),
        ([2, 3, 1, 5, 4], "+0.60", IN_PART),
        ([5, 4, 3, 1, 2], "-0.90", FAILS),
    ],
)
def test_gain_against_overlap(gain, rho, grade):
    verdict = CLAIMS[3].grade(pd.DataFrame({"share": range(5), "gain": gain}))
    assert verdict.grade is grade
    assert rho in verdict.reason


def test_three_sets_in_perfect_order_are_one_chance_in_six():
    verdict = CLAIMS[3].grade(pd.DataFrame({"share": [1, 2, 3], "gain": [1, 2, 3]}))
    assert (verdict.grade, "p = 0.167" in verdict.reason) == (IN_PART, True)


@pytest.mark.parametrize(("growing", "grade"), [(4, HOLDS), (3, IN_PART), (2, FAILS)])
@pytest.mark.parametrize("other", [[4, 3, 2, 1], [-4, -3, -2, -1], [1, 1, 1, 1]])
def test_gain_against_imbalance(growing, other, grade):
    rows = [[1, 2, 3, 4]] * growing + [other] * (5 - growing)
    assert CLAIMS[4].grade(pd.DataFrame(rows, columns=[0.8, 0.6, 0.4, 0.2])).grade is grade


@pytest.mark.parametrize(
    ("nearer", "h3", "h4"),
    [(8, HOLDS, HOLDS), (6, IN_PART, HOLDS), (5, FAILS, IN_PART), (2, FAILS, FAILS)],
)
def test_a_degenerate_plane_is_never_near(nearer, h3, h4):
    offsets = [0.1] * nearer + [0.9] + [np.inf] * (9 - nearer)
    table = pd.DataFrame({"h2": [0.5] * 9 + [np.inf], "h3": offsets, "h4": offsets})
    assert (CLAIMS[5].grade(table).grade, CLAIMS[6].grade(table).grade) == (h3, h4)
    assert f"degenerate in {9 - nearer}." in CLAIMS[6].grade(table).reason


def test_a_plane_that_is_turned_away_is_never_near():
    table = pd.DataFrame({"h2": 0.5, "h4": 0.1, "h4_angle": [10, 44, 46, 84, 171]})
    verdict = CLAIMS[6].grade(table)
    assert verdict.grade is IN_PART
    assert "in 2 of 5 trials" in verdict.reason
    assert "more than 45° in 3." in verdict.reason
    assert "only offsets" in CLAIMS[6].grade(table.drop(columns="h4_angle")).reason


@pytest.mark.parametrize(
    ("won", "steady", "grade"), [(8, 12, HOLDS), (7, 12, IN_PART), (8, 11, IN_PART), (7, 11, FAILS)]
)
def test_the_two_halves_of_the_committees_claim(won, steady, grade):
    index = pd.MultiIndex.from_product([DU_SETS, DU_METRICS], names=["dataset", "metric"])
    table = pd.DataFrame(0.5, index, DU_METHODS)
    table["sce-svm"] = np.where(np.arange(15) < won, 0.6, 0.4)
    table["spread"] = np.where(np.arange(15) < steady, 0.005, 0.02)
    assert CLAIMS[7].grade(table).grade is grade
