"""Who won at one level of imbalance, by how much, and whether the difference is clear."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from overlapcore.experiments.methods import METHODS, Contender, Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import Level
from overlapcore.experiments.results import Results
from overlapcore.experiments.statistics import Difference, corrected_mean, holm

FoldScores = dict[tuple[int, int], float]


@dataclass(frozen=True)
class Standing:
    """One method's mean score with its corrected 95% interval, or its error.

    A method that failed in any fold has no score: its other folds may be the easy ones.
    """

    contender: Contender
    folds: int
    mean: float = np.nan
    low: float = np.nan
    high: float = np.nan
    seconds: float = np.nan
    error: str | None = None
    against: Contender | None = None
    difference: Difference | None = None

    @property
    def finding(self) -> str:
        if self.error is not None:
            return f"failed: {self.error}"
        if self.difference is None:
            return ""
        if not self.difference.clear:
            return "no clear difference"
        return "better" if self.difference.mean > 0 else "worse"


def rank(
    results: Results, metric: str, level: Level, against: Contender | None = None
) -> list[Standing]:
    """The methods from best to worst, each with its Holm-adjusted difference from a baseline.

    The baseline is `against`, or else the plain version of the method's learner. For a method
    with its own learner, it is the best plain learner.
    """
    found = {
        contender: _standing(results, contender, metric, level)
        for contender in results.spec.contenders
    }
    standings = sorted(
        (standing for standing, _ in found.values() if standing.folds),
        key=lambda standing: np.inf if standing.error else -standing.mean,
    )
    scored = [standing.contender for standing in standings if standing.error is None]
    baselines = {contender: against or _plain_for(contender, scored) for contender in scored}
    estimates = {}
    for contender, baseline in baselines.items():
        if baseline in scored and baseline != contender:
            ours, theirs = found[contender][1], found[baseline][1]
            gaps = [value - theirs[fold] for fold, value in ours.items() if fold in theirs]
            if len(gaps) > 1:
                estimates[contender] = corrected_mean(gaps, level.folds)
    differences = dict(zip(estimates, holm(list(estimates.values())), strict=True))
    return [
        replace(each, against=baselines[each.contender], difference=differences[each.contender])
        if each.contender in differences
        else each
        for each in standings
    ]


def _standing(
    results: Results, contender: Contender, metric: str, level: Level
) -> tuple[Standing, FoldScores]:
    answers = {(fold.repeat, fold.number): each for fold, each in results.answers(contender, level)}
    errors = [answer.error for answer in answers.values() if answer.error is not None]
    if errors or not answers:
        return Standing(contender, len(answers), error=next(iter(errors), None)), {}
    column = list(METRICS).index(metric)
    scores = {fold: answer.values[column] for fold, answer in answers.items()}
    estimate = corrected_mean(list(scores.values()), level.folds)
    low, high = np.clip(estimate.interval(), METRICS[metric].lowest, 1)
    seconds = float(np.mean([answer.seconds for answer in answers.values()]))
    return Standing(contender, len(answers), estimate.mean, low, high, seconds), scores


def _plain_for(contender: Contender, best_first: list[Contender]) -> Contender | None:
    if METHODS[contender.method].takes_learner:
        return Contender("plain", contender.learner)
    return next((each for each in best_first if each.method == "plain"), None)


def ranking_table(standings: list[Standing]) -> pd.DataFrame:
    """The standings as they are shown and printed."""
    unknown = Difference(np.nan, np.nan, np.nan, np.nan)
    rows = [
        (
            each.contender.label,
            each.mean,
            gap.mean,
            "" if gap is unknown else f"{gap.low:+.3f} to {gap.high:+.3f}",
            gap.p_value,
            each.finding,
            "" if each.against is None else each.against.label,
            each.seconds,
        )
        for each in standings
        for gap in [each.difference or unknown]
    ]
    columns = ["Method", "Score", "Difference", "Interval", "p", "Finding", "Against", "Fit (s)"]
    return pd.DataFrame(rows, columns=columns)


def verdict(results: Results, metric: str, level: Level, against: Contender | None = None) -> str:
    """One sentence. It names a winner only if the corrected, adjusted test does."""
    standings = rank(results, metric, level, against)
    scored = [each for each in standings if each.error is None]
    if not scored:
        return "Every method failed." if standings else "No fold has finished."
    best, name = scored[0], METRICS[metric].label
    lead = f"At {level.label}, {best.contender.label} has the highest {name} ({best.mean:.3f})"
    if not results.complete:
        return f"{lead} on the folds that finished, which are too few for a verdict."
    tested = [(each, each.difference) for each in scored if each.difference is not None]
    baseline = "the plain learner" if against is None else against.label
    if not tested:
        return f"{lead}; a verdict needs a score for {baseline} and for another method."
    winners = [(each, gap) for each, gap in tested if gap.clear and gap.mean > 0]
    if not winners:
        if losers := sum(gap.clear for _, gap in tested):
            return (
                f"{lead}; no method clearly beats {baseline}, and {losers} of {len(tested)} "
                f"{'is' if losers == 1 else 'are'} clearly worse."
            )
        return f"{lead}, but there is no clear difference between any method and {baseline}."
    winner, gap = winners[0]
    who = (
        " and"
        if winner is best
        else f", but the first clear gain is {winner.contender.label}, which"
    )
    return (
        f"{lead}{who} beats {winner.against.label if winner.against else baseline} by "
        f"{gap.mean:.3f} ({gap.low:.3f} to {gap.high:.3f})"
        f"{_beside_the_simple(results, metric, level, winner, scored)}."
    )


def _beside_the_simple(
    results: Results, metric: str, level: Level, winner: Standing, scored: list[Standing]
) -> str:
    """A gain over the plain learner means little if a simple remedy does as well."""
    simple = next(
        (each for each in scored if METHODS[each.contender.method].family == Family.SIMPLE), None
    )
    if simple is None or simple.contender == winner.against:
        return ""
    if METHODS[winner.contender.method].family == Family.SIMPLE:
        return ""
    (rematch,) = (
        e for e in rank(results, metric, level, simple.contender) if e.contender == winner.contender
    )
    relation = {"better": "it also beats", "worse": "it loses to"}.get(
        rematch.finding, "there is no clear difference from"
    )
    return f"; {relation} the best simple method, {simple.contender.label} ({simple.mean:.3f})"


def trend(results: Results, metric: str) -> pd.DataFrame:
    """Each method's mean and interval at each level, for a plot against imbalance."""
    rows = [
        (each.contender, level, each.mean, each.low, each.high)
        for level in results.levels
        for each in rank(results, metric, level)
        if each.error is None
    ]
    return pd.DataFrame(rows, columns=["contender", "level", "mean", "low", "high"])
