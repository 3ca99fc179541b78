"""Who won at one level of imbalance, by how much, and whether the difference is clear."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.evidence import describe_folds, level_name, too_few_rows
from overlapcore.experiments.levels import Level
from overlapcore.experiments.methods import Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.standings import (
    UNMEASURED,
    Standing,
    baseline_name,
    find_baseline,
    fold_scores,
    leaders,
    mean_over_folds,
    standing_of,
    who_leads,
)
from overlapcore.experiments.statistics import Difference, bonferroni
from overlapcore.notices import Notice

if TYPE_CHECKING:
    from overlapcore.experiments.results import Results

_TUNED = "tuned on these rows"


def rank(
    results: Results, metric: str, level: Level, against: Contender | str | None = None
) -> list[Standing]:
    """Rank the methods at one level of imbalance, and test each against its baseline.

    Parameters
    ----------
    results : Results
    metric : str
        One of the values of ``results.scores["metric"]``.
    level : Level
        One of ``results.levels``.
    against : str, optional
        The baseline, by its name or its label. By default each method's is the plain form of its
        own learner.

    Returns
    -------
    list of Standing
        Best first. The differences are adjusted for the number of methods. Nothing is tested if
        the run is unfinished, or if a class that the metric needs has under 10 test rows.

    See Also
    --------
    ranking_table : The standings as a DataFrame.
    verdict : The ranking in one sentence.

    References
    ----------
    .. [1] C. Nadeau and Y. Bengio, "Inference for the generalization error", Machine Learning 52,
       2003.

    Examples
    --------
    >>> from overlapcore import compare, load_dataset
    >>> from overlapcore.experiments import rank
    >>> results = compare(["plain", "class-weights"], load_dataset("haberman"), cv=3)
    >>> rank(results, "recall", results.levels[0])[0].contender.label
    'Class weights · Linear SVM'
    """
    metric = results.settings.metric_named(metric)
    sign = METRICS[metric].sign
    against = find_baseline(results.contenders, against)
    scores = {each: fold_scores(results, each, metric, level) for each in results.contenders}
    standings = sorted(
        (
            standing_of(results, each, metric, level, scores[each])
            for each in scores
            if results.by_fold(each, level)
        ),
        key=lambda standing: np.inf if np.isnan(standing.mean) else -sign * standing.mean,
    )
    if remedy := results.settings.why_unmeasured(metric):
        return [replace(each, untested=Notice(f"{UNMEASURED}. ", remedy)) for each in standings]
    if not results.complete or too_few_rows(results, metric, level):
        reason = "too few rows" if results.complete else "unfinished"
        return [replace(each, untested=reason) for each in standings]
    standings = [replace(e, untested=_TUNED) if e.contender.tuned_on else e for e in standings]
    scored = [each.contender for each in standings if each.scored and not each.untested]
    baselines = {contender: against or contender.baseline for contender in scored}
    estimates = {}
    for contender, baseline in baselines.items():
        if baseline in scored and baseline != contender:
            ours, theirs = scores[contender], scores[baseline]
            gaps = {fold: sign * (ours[fold] - theirs[fold]) for fold in ours if fold in theirs}
            if len(gaps) > 1:
                estimates[contender] = mean_over_folds(gaps)
    differences = dict(zip(estimates, bonferroni(list(estimates.values())), strict=True))
    return [
        replace(each, against=baselines[each.contender], difference=differences[each.contender])
        if each.contender in differences
        else each
        for each in standings
    ]


def ranking_table(standings: list[Standing]) -> pd.DataFrame:
    """Lay out standings as a table, as ``overlapcore compare`` prints them.

    Parameters
    ----------
    standings : list of Standing
        As `rank` returns them.

    Returns
    -------
    DataFrame
        One row per method: ``Method``, ``Score``, the ``Difference`` from its baseline with its
        ``Interval`` and adjusted ``p``, the ``Finding``, the baseline (``Against``), and the mean
        fit time (``Fit (s)``).

    See Also
    --------
    rank : Computes the standings.
    overlapcore.Results.summary : This table for every level of imbalance.

    Examples
    --------
    >>> from overlapcore import compare, load_dataset
    >>> from overlapcore.experiments import rank, ranking_table
    >>> results = compare(["plain", "class-weights"], load_dataset("haberman"), cv=3)
    >>> ranking_table(rank(results, "recall", results.levels[0]))["Method"].tolist()
    ['Class weights · Linear SVM', 'Plain · Linear SVM']
    """
    unknown = Difference(np.nan, np.nan, np.nan, np.nan)
    rows = [
        (
            each.contender.label,
            each.mean,
            each.sign * gap.mean + 0.0,  # Adding 0.0 turns -0.0 into 0.0.
            "" if gap is unknown else f"{low:+.3f} to {high:+.3f}",
            gap.p_value,
            each.finding,
            "" if each.against is None else each.against.label,
            each.seconds,
        )
        for each in standings
        for gap in [each.difference or unknown]
        for low, high in [sorted(each.sign * end + 0.0 for end in (gap.low, gap.high))]
    ]
    columns = ["Method", "Score", "Difference", "Interval", "p", "Finding", "Against", "Fit (s)"]
    findings = pd.Series([each.finding for each in standings], dtype=object)  # keeps the notices
    return pd.DataFrame(rows, columns=columns).assign(Finding=findings)


def verdict(
    results: Results, metric: str, level: Level, against: Contender | str | None = None
) -> str:
    """Sum up the ranking in a sentence that names a winner only if the corrected test does.

    Parameters
    ----------
    results : Results
    metric : str
        One of the values of ``results.scores["metric"]``.
    level : Level
        One of ``results.levels``.
    against : str, optional
        The baseline, by its name or its label. By default each method's is the plain form of its
        own learner.

    Returns
    -------
    str

    See Also
    --------
    rank : The standings behind the sentence.

    Examples
    --------
    >>> from overlapcore import compare, load_dataset
    >>> from overlapcore.experiments import verdict
    >>> results = compare(["plain", "class-weights"], load_dataset("haberman"), cv=3)
    >>> verdict(results, "recall", results.levels[0]).split(" (")[0]
    'At 2.8:1, Class weights · Linear SVM has the highest Recall'
    """
    metric = results.settings.metric_named(metric)
    against = find_baseline(results.contenders, against)
    standings = rank(results, metric, level, against)
    scored = [each for each in standings if each.scored]
    if not scored:
        if remedy := results.settings.why_unmeasured(metric):
            return remedy
        if any(each.error is None for each in standings):
            return f"{METRICS[metric].label} is undefined for these methods on these folds."
        if standings:
            return "Every method failed."
        return f"No fold has finished at {level.label}. An unfinished run has no verdict."
    at = f"At {level_name(results, level)}"
    if not results.complete:
        done = describe_folds(results, level)
        return f"{at}: scores after {done}. An unfinished run has no verdict."
    if tuned := [each.contender.label for each in scored if each.contender.tuned_on]:
        unfair = f"{tuned[0]} was {_TUNED}, so its score is too high to test."
        if len(tuned) > 1:
            unfair = f"{len(tuned)} methods take a setting {_TUNED}, and score too high to test."
        fair = tuple(each for each in results.contenders if not each.tuned_on)
        if len(fair) < 2:
            return unfair
        against = against if against in fair else None
        fits = {key: fit for key, fit in results.done.items() if key[1] in fair}
        others = replace(results, contenders=fair, done=fits, total=len(fits))
        return f"{unfair} Of the others: {verdict(others, metric, level, against)}"
    best, lead = leaders(scored), f"{at}, {who_leads(scored, metric)}"
    tested = [(each, each.difference) for each in scored if each.difference is not None]
    baseline = baseline_name(results, against)
    if not tested and best[0].folds == 1:
        return f"{lead}; a verdict needs more than one fold."
    if scarce := too_few_rows(results, metric, level):
        return f"{lead}, but on only {scarce}: too few for a verdict."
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
    if not any(winner is each for each in best):
        who = f", but the best to gain clearly is {winner.contender.label}, which"
    else:
        who = " and" if len(best) == 1 else f"; {winner.contender.label}"
    return (
        f"{lead}{who} beats {winner.against.label if winner.against else baseline} by "
        f"{gap.mean:.3f} ({gap.low:.3f} to {gap.high:.3f})"
        f"{_versus_best_simple(results, metric, level, winner, scored)}."
    )


def _versus_best_simple(
    results: Results, metric: str, level: Level, winner: Standing, scored: list[Standing]
) -> str:
    """A clause that tests the winner against the best simple method, such as class weights.

    A gain over the plain learner means little if a simple method does as well.
    """
    simple = next(
        (each for each in scored if each.contender.definition.family == Family.SIMPLE), None
    )
    if simple is None or simple.contender == winner.against:
        return ""
    if winner.contender.definition.family == Family.SIMPLE:
        return ""
    (retested,) = (
        e for e in rank(results, metric, level, simple.contender) if e.contender == winner.contender
    )
    relation = {"better": "it also beats", "worse": "it loses to"}.get(
        retested.finding, "there is no clear difference from"
    )
    return f"; {relation} the best simple method, {simple.contender.label} ({simple.mean:.3f})"
