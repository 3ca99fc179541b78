"""The papers' seven claims, each with the rule that turns a run's scores into a verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy import stats

from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.statistics import ALPHA, signed_ranks
from overlapcore.hyperplanes.planes import MOST_TURN, lies_nearer
from overlapcore.papers import published as paper
from overlapcore.papers import tables
from overlapcore.studies.mean_ranks import p_text

_NEARLY_ALL = 0.8
_SOME_CORRELATION = 0.3
_SMALL_SPREAD = 0.01
_NEARER = (
    f"A plane is nearer h1 than h2 is if it is within {MOST_TURN:g}° of h1 and at a smaller "
    "distance: the root mean square, over the balanced rows, of the change in a row's signed "
    "distance to the plane."
)


class Grade(StrEnum):
    HOLDS = "holds"
    IN_PART = "holds in part"
    FAILS = "does not hold"


@dataclass(frozen=True)
class Verdict:
    """A grade, and the measured figures that led to it."""

    grade: Grade
    reason: str


def _verdict(holds: bool, in_part: bool, reason: str) -> Verdict:
    return Verdict(Grade.HOLDS if holds else Grade.IN_PART if in_part else Grade.FAILS, reason)


def _count(flags: pd.Series) -> str:
    return f"{flags.sum()} of {len(flags)}"


def _ranking(ranks: pd.Series, method: str, p_value: float) -> str:
    rival = ranks.drop(method).idxmin()
    return (
        f"Its mean rank is {ranks[method]:.2f}, against {ranks[rival]:.2f} for the best of the "
        f"others, {METHODS[str(rival)].label} (Friedman {p_text(p_value)})."
    )


def _best_scheme(table: pd.DataFrame) -> Verdict:
    best = tables.wins(table)["separating"]
    ranks, p_value = tables.ranks_across_sets(table)
    leads = ranks["separating"] < ranks.drop("separating").min()
    printed = tables.wins(tables.printed_scheme_scores())["separating"]
    return _verdict(
        leads and best.mean() > 0.5 and p_value < ALPHA,
        leads,
        f"Separating is best in {_count(best)} pairs of data set and learner "
        f"(in the paper, {_count(printed)}). " + _ranking(ranks, "separating", p_value),
    )


def _boundary_learners(table: pd.DataFrame) -> Verdict:
    extra = table["boundary"] - table["rule"]
    p_value = signed_ranks(table["boundary"], table["rule"]).p_greater
    ahead = table["boundary"].mean() > 0 and extra.mean() > 0
    return _verdict(
        ahead and p_value < ALPHA,
        ahead,
        f"Separating changes macro-F1 by {table['boundary'].mean():+.3f} with boundary learners "
        f"and by {table['rule'].mean():+.3f} with rule learners. Boundary learners come off "
        f"better on {_count(extra > 0)} sets (Wilcoxon {p_text(p_value)}).",
    )


def _grows_with_overlap(table: pd.DataFrame) -> Verdict:
    # Spearman's usual p-value is an approximation that fails with so few data sets.
    share, gain = table[["share", "gain"]].rank().to_numpy().T
    shuffled = stats.PermutationMethod(random_state=0)
    rho, p_value = stats.pearsonr(share, gain, alternative="greater", method=shuffled)
    return _verdict(
        p_value < ALPHA,
        rho >= _SOME_CORRELATION,
        f"Over {len(table)} sets, the rank correlation of overlap share and gain is {rho:+.2f} "
        f"(one-sided {p_text(p_value)}).",
    )


def _grows_with_imbalance(table: pd.DataFrame) -> Verdict:
    slopes = np.polyfit(table.columns.to_numpy(dtype=float), table.to_numpy().T, 1)[0]
    most, least = max(table.columns), min(table.columns)
    grows = (slopes < -1e-9) & (table[least] > 0)
    return _verdict(
        grows.mean() >= _NEARLY_ALL,
        grows.mean() > 0.5,
        f"The gain grows, and ends above zero, on {_count(grows)} sets. Its mean is "
        f"{table[most].mean():+.3f} with {most:.0%} of the minority kept, and "
        f"{table[least].mean():+.3f} with {least:.0%}.",
    )


def _against_h2(distances: pd.DataFrame, plane: str) -> tuple[float, str]:
    angles = tables.plane_angles(distances, plane)
    nearer = pd.Series(lies_nearer(distances[plane], angles, distances["h2"]))
    turned = (
        f"It is turned by more than {MOST_TURN:g}° in {(angles > MOST_TURN).sum()}."
        if f"{plane}_angle" in distances
        else "This run saved no angles, so only offsets are compared."
    )
    return nearer.mean(), (
        f"{plane} lies nearer h1 than h2 does in {_count(nearer)} trials, "
        f"and is degenerate in {np.isinf(distances[plane]).sum()}. {turned}"
    )


def _h3_is_nearer(distances: pd.DataFrame) -> Verdict:
    share, reason = _against_h2(distances, "h3")
    return _verdict(share >= _NEARLY_ALL, share > 0.5, reason)


def _h4_is_near(distances: pd.DataFrame) -> Verdict:
    share, reason = _against_h2(distances, "h4")
    return _verdict(share > 0.5, share > 0.25, reason)


def _rivals_and_spread(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    table = tables.rival_scores(scores, setting)
    return table.assign(spread=tables.seed_spread(scores).reindex(table.index)).dropna()


def _committee(table: pd.DataFrame) -> Verdict:
    table, spread = table.drop(columns="spread"), table["spread"]
    best, steady = tables.wins(table)["sce-svm"], spread <= _SMALL_SPREAD
    ranks, p_value = tables.ranks_across_sets(table)
    printed = tables.wins(tables.printed_rival_scores().loc[table.index])["sce-svm"]
    halves = best.mean() > 0.5, steady.mean() >= _NEARLY_ALL
    return _verdict(
        all(halves),
        any(halves),
        f"SCE-SVM is best in {_count(best)} pairs of data set and metric "
        f"(in the paper, {printed.sum()}). "
        f"{_ranking(ranks, 'sce-svm', p_value)} At the defaults, its standard deviation over "
        f"seeds is at most {_SMALL_SPREAD} in {_count(steady)} pairs; the largest is "
        f"{spread.max():.3f}.",
    )


@dataclass(frozen=True)
class Claim:
    """One of the papers' claims, with the rule that grades it.

    Its headline verdict is the one at the first of `settings`, which is our defaults.
    """

    published: str
    text: str
    rule: str
    settings: tuple[str, ...]
    table: Callable[[pd.DataFrame, str], pd.DataFrame]
    grade: Callable[[pd.DataFrame], Verdict]

    def judge(self, scores: pd.DataFrame, setting: str = "defaults") -> Verdict | None:
        """None if the run holds fewer than three data sets, or draws, to judge by."""
        table = self.table(scores, setting)
        return self.grade(table) if len(table.index.unique(0)) >= 3 else None


CLAIMS = {
    1: Claim(
        paper.XIONG,
        "Separating is the best of the four schemes",
        "Holds if separating has the highest macro-F1 in more than half of the pairs of data set "
        "and learner, and the best mean rank across data sets, with Friedman p < 0.05. Holds in "
        "part if it has the best mean rank.",
        ("defaults", "matched"),
        tables.scheme_scores,
        _best_scheme,
    ),
    2: Claim(
        paper.XIONG,
        "It helps trees and rules less than other learners",
        "Holds in part if separating's mean gain with naive Bayes, 5-NN and the SVM is above "
        "zero, and above that with C4.5 and RIPPER. Holds if a one-sided Wilcoxon test across "
        "data sets also gives p < 0.05.",
        ("defaults", "matched"),
        tables.gains_by_set,
        _boundary_learners,
    ),
    3: Claim(
        paper.XIONG,
        "Its gain grows with the overlap share",
        "Holds if, across data sets, Spearman's correlation of the overlap share and the five "
        "learners' mean gain is positive with one-sided p < 0.05. Holds in part if it is at "
        "least 0.3.",
        ("defaults", "matched"),
        tables.gain_by_share,
        _grows_with_overlap,
    ),
    4: Claim(
        paper.XIONG,
        "With an SVM, its gain grows with imbalance",
        "A data set counts if the least-squares line of the gain rises as the minority is "
        "undersampled, and the gain with 20% kept is above zero. Holds if at least 80% of the sets "
        "count. Holds in part if more than half do.",
        ("defaults",),
        lambda scores, _: tables.svm_gain_by_kept(scores),
        _grows_with_imbalance,
    ),
    5: Claim(
        paper.XIONG,
        "Outside the overlap, imbalance moves an SVM less",
        f"{_NEARER} Holds if h3 exists and is the nearer in at least 80% of the trials. Holds in "
        "part if in more than half.",
        ("defaults", "wide"),
        tables.plane_distances,
        _h3_is_nearer,
    ),
    6: Claim(
        paper.XIONG,
        "Inside it, an SVM usually stays near the balanced one",
        "Near means nearer than h2, the paper's example of a plane that has drifted. "
        f"{_NEARER} Holds if h4 exists and is near in more than half of the trials. Holds in "
        "part if in more than a quarter.",
        ("defaults", "wide"),
        tables.plane_distances,
        _h4_is_near,
    ),
    7: Claim(
        paper.DU,
        "SCE-SVM beats its rivals, and its randomness hardly matters",
        "It beats its rivals if it is the best of the six in more than half of the pairs of "
        "data set and metric. Its randomness hardly matters if, on fixed folds, its standard "
        "deviation over seeds is at most 0.01 in at least 80% of the pairs. Holds if both are so. "
        "Holds in part if one is.",
        ("defaults", "tuned"),
        _rivals_and_spread,
        _committee,
    ),
}


def verdicts(scores: pd.DataFrame) -> pd.DataFrame:
    """One row for each claim and setting that the run can judge."""
    rows = [
        (number, claim.text, setting, verdict.grade.value, verdict.reason)
        for number, claim in CLAIMS.items()
        for setting in claim.settings
        if (verdict := claim.judge(scores, setting)) is not None
    ]
    return pd.DataFrame(rows, columns=["claim", "text", "setting", "verdict", "reason"])
