import numpy as np
import pandas as pd
import pytest
from scipy import stats

from overlapcore.experiments.statistics import signed_ranks
from overlapcore.reports.study_figures import critical_difference_figure
from overlapcore.studies.latex import escape, latex_tables
from overlapcore.studies.mean_ranks import MeanRanks

# Demšar (2006), Table 6. He ranks the two scores of "voting" that print as 0.975 apart.
DEMSAR = pd.DataFrame(
    {
        "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        "+m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        "+cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
        "+m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    }
).div(1000)


def ladder(sets, *methods):
    """Each method beats the next on every set."""
    return pd.DataFrame({m: 0.9 - 0.1 * i + np.arange(sets) / 1000 for i, m in enumerate(methods)})


def test_demsars_worked_example():
    ranking = MeanRanks(DEMSAR, "roc_auc")
    assert ranking.ranks.mean().round(3).to_dict() == {
        "+m+cf": 1.964,
        "+m": 2.0,
        "+cf": 2.893,
        "C4.5": 3.143,
    }
    # His χ² of 9.28 ignores ties: three pairs and one four, so Σ(t³ − t) = 78 of 14 · (4³ − 4).
    assert ranking.friedman.statistic == pytest.approx(9.28 / (1 - 78 / 840), abs=0.005)
    assert ranking.friedman.p_value == pytest.approx(stats.chi2.sf(10.228, 3), abs=1e-5)
    assert signed_ranks(DEMSAR["+m"], DEMSAR["C4.5"])[:3] == (10, 2, 2)


def test_pairs_agree_with_scikit_posthocs():
    """The figures are posthoc_wilcoxon's, with p_adjust="holm", in version 0.20."""
    noise = np.random.default_rng(0).normal(size=(12, 4))
    table = pd.DataFrame(0.03 * noise + [0.70, 0.71, 0.75, 0.80], columns=list("abcd"))
    for metric, scores in (("f1", table), ("brier", 1 - table)):
        pairs = MeanRanks(scores, metric).pairs()
        found = dict(zip(pairs["Method"] + pairs["Against"], pairs["Holm p"], strict=True))
        expected = dict.fromkeys(["dc", "db", "da", "ca"], 0.0029296875)
        assert found == pytest.approx(expected | {"cb": 0.0068359375, "ba": 0.0161132812})
        assert set(pairs["Finding"]) == {"better"}


def test_equal_gaps_get_the_exact_p_value_whatever_their_rounding_error():
    gaps = np.array([1, 1, -1, 2, 2, 0, 3, -2, 3])
    base = np.arange(9) / 10
    exact = stats.wilcoxon(gaps[gaps != 0], method=stats.PermutationMethod())
    assert signed_ranks(base + gaps / 10, base).p_value == pytest.approx(exact.pvalue)


@pytest.mark.parametrize(("methods", "fewest"), [("ab", 6), ("abc", 7), ("abcde", 9)])
def test_too_few_sets_are_named_as_that_and_one_more_suffices(methods, fewest):
    few, enough = (MeanRanks(ladder(sets, *methods), "f1") for sets in (fewest - 1, fewest))
    assert f"can differ clearly on fewer than {fewest}." in few.verdict
    assert set(few.pairs()["Finding"]) == {"too few sets"}
    assert set(enough.pairs()["Finding"]) == {"better"}
    assert (few.bars, enough.bars) == ([list(methods)], [])


def test_bars_join_only_methods_that_do_not_differ():
    table = ladder(12, "a", "b", "c")
    table["b"] = np.where(np.arange(12) % 2, table["a"] + 0.1, table["c"] - 0.1)
    ranking = MeanRanks(table, "f1")
    assert ranking.clear_pairs == [("a", "c")]
    assert ranking.verdict.endswith("a clearly beats c, but not b.")
    *_, first, second = critical_difference_figure(ranking)["data"]
    assert [*first["x"], *second["x"]] == pytest.approx([1.5, 2, 2, 2.5], abs=0.05)


def test_failing_on_the_hard_sets_does_not_flatter_a_method():
    table = ladder(8, "picky", "steady").assign(broken=np.nan)
    table.loc[:4, "picky"] = np.nan
    table.loc[8] = np.nan
    ranking = MeanRanks(table.rename(index="set {}".format), "f1")
    summary = ranking.summary().set_index("Method")
    assert summary["Mean rank"].dropna().to_dict() == {"steady": 11 / 8, "picky": 13 / 8}
    assert summary["Mean score"].notna().tolist() == [True, False, False]
    # Its five failures take ranks 4 to 8, and its three equal wins 2 each: P(R ≤ 6) = 13/256.
    assert ranking.pairs().iloc[0][["Wins", "Losses", "p"]].tolist() == [5, 3, 2 * 13 / 256]
    assert "which lowers picky" in ranking.verdict
    assert [note.rpartition(", so ")[2] for note in ranking.notes] == [
        "it is left out.",
        "it comes last there.",
        "it is not ranked.",
    ]


def test_equal_methods_tie():
    ranking = MeanRanks(pd.DataFrame({"a": [0.1 + 0.2] * 9, "b": 0.3, "c": 0.3}), "f1")
    assert "a, b and c tie for" in ranking.verdict
    assert {ranking.friedman.p_value, *ranking.pairs()["Holm p"]} == {1}


def test_a_long_name_can_wrap_in_latex():
    means = pd.DataFrame({"KNeighborsClassifier": [0.5], "nb": [0.6]}, index=["next_month_2.x"])
    scores, _ = latex_tables(MeanRanks(means, "f1"), {})
    shown = scores.replace(r"\hspace{0pt}", "|")
    assert "K|Neighbors|Classifier" in shown
    assert r"next\_|month\_2.|x" in shown


def test_latex_prints_users_text_as_it_is():
    assert escape("ν ≥ 1") == r"\ensuremath{\nu} \ensuremath{\geq} 1"
    assert escape("[5%]_a&b\n\\input{x}--^^M") == (
        r"[5\%]\_a\&b \textbackslash{}input\{x\}-{}-\textasciicircum{}\textasciicircum{}M"
    )


@pytest.mark.parametrize("seed", range(5))
def test_one_method_against_each_rival_agrees_with_scipy(seed):
    noise = np.random.default_rng(seed).normal(size=(11, 4))
    table = pd.DataFrame(0.03 * noise + [0.70, 0.74, 0.75, 0.80], columns=list("abcd"))
    pairs = MeanRanks(table, "f1", against="c").pairs().sort_values("p", kind="stable")
    assert set(pairs["Method"]) == {"c"} and sorted(pairs["Against"]) == list("abd")
    p = np.array([stats.wilcoxon(table.c, table[each]).pvalue for each in pairs["Against"]])
    holm = np.maximum.accumulate(p * [3, 2, 1]).clip(max=1)
    assert pairs["p"].tolist() == pytest.approx(p)
    assert pairs["Holm p"].tolist() == pytest.approx(holm)
    assert (pairs["Finding"] != "no clear difference").tolist() == (holm < 0.05).tolist()


def test_fewer_tests_need_fewer_sets():
    # Winning all of seven sets gives p = 2/128. Three tests leave it under 0.05, and six do not.
    table = ladder(7, "a", "b", "c", "d")
    assert "too few sets" in MeanRanks(table, "f1").verdict
    named = MeanRanks(table, "f1", against="b")
    assert named.verdict.endswith("b clearly beats c and d; it clearly loses to a.")
    assert "Holm-adjusted for 3 rivals" in "".join(latex_tables(named, {}))
    assert "on fewer than 7" in MeanRanks(table[:6], "f1", against="b").verdict
    assert "no score to test" in MeanRanks(table.assign(b=np.nan), "f1", against="b").verdict


def test_the_answer_is_one_sentence_unless_the_verdict_has_a_warning():
    clear = ladder(10, "a", "b", "c")
    assert MeanRanks(clear, "recall").answer == (
        "On 10 data sets, a has the best mean rank by Recall, 1.00, "
        "and clearly beats 2 of its 2 rivals."
    )
    tied = MeanRanks(clear.assign(b=clear.a, c=clear.a), "recall").answer
    assert "a shares the best mean rank by Recall, 2.00, but clearly beats none" in tied
    assert MeanRanks(clear, "brier").answer.startswith("On 10 data sets, c has")
    planned = MeanRanks(clear, "recall", against="b").answer
    assert planned == "On 10 data sets, b clearly beats c; it clearly loses to a."
    assert "too few sets" in MeanRanks(clear.head(3), "recall").answer
    assert "counts as last" in MeanRanks(clear.assign(c=clear.c.shift()), "recall").answer
    assert "unfinished" in MeanRanks(clear, "recall", complete=False).answer
