"""One method's score over the folds, and the words for leaders and baselines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.folds import Fold
from overlapcore.experiments.levels import Level
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.statistics import Difference, Estimate, corrected_mean
from overlapcore.notices import Notice
from overlapcore.text import who_has

if TYPE_CHECKING:
    from overlapcore.experiments.results import Results

UNMEASURED = "not measured"


@dataclass(frozen=True)
class Standing:
    """One method's mean score with its corrected 95% interval, or its error.

    A method that failed in any fold has no score: its other folds may be the easy ones.
    `difference` is its gain over the baseline: positive is better, even for a cost. The metric's
    `sign` turns it into a difference of scores. `untested` says why there is none, if the run is
    unfinished, has too few rows, or did not measure the metric, or if these rows tuned the method.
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
    untested: str = ""
    sign: int = 1

    @property
    def scored(self) -> bool:
        return not np.isnan(self.mean)

    @property
    def finding(self) -> str:
        if self.error is not None:
            return Notice("failed: ", self.error)
        if not self.scored:
            return self.untested if self.untested.startswith(UNMEASURED) else "undefined"
        if self.difference is None:
            return self.untested
        if not self.difference.clear:
            return "no clear difference"
        return "better" if self.difference.mean > 0 else "worse"


def leaders(standings: Sequence[Standing]) -> list[Standing]:
    """Those with the best score, to the three places that are shown."""
    scored = [each for each in standings if each.scored]
    return [each for each in scored if f"{each.mean:.3f}" == f"{scored[0].mean:.3f}"]


def who_leads(standings: Sequence[Standing], metric: str) -> str:
    """Such as "A has the highest Recall (0.900)", or "A and B tie for the highest …"."""
    best = leaders(standings)
    who = who_has([each.contender.label for each in best])
    extreme = "lowest" if METRICS[metric].lower_is_better else "highest"
    return f"{who} the {extreme} {METRICS[metric].label} ({best[0].mean:.3f})"


def find_baseline(
    contenders: Sequence[Contender], against: Contender | str | None
) -> Contender | None:
    """The one contender that has this name or label."""
    if not isinstance(against, str):
        return against
    named = [each for each in contenders if against in (each.method, each.label)]
    if len(named) != 1:
        labels = ", ".join(repr(each.label) for each in contenders)
        raise InputError(f"{against!r} does not name one of the methods. Choose from {labels}.")
    return named[0]


def fold_scores(
    results: Results, contender: Contender, metric: str, level: Level
) -> dict[Fold, float]:
    """The folds in which the metric is defined."""
    values = {f: fit.values.get(metric, np.nan) for f, fit in results.by_fold(contender, level)}
    return {fold: value for fold, value in values.items() if not np.isnan(value)}


def mean_over_folds(values: dict[Fold, float]) -> Estimate:
    test_to_train = sum(len(fold.test) for fold in values) / sum(fold.n_train for fold in values)
    # A fold that a repeat has drawn again is no new evidence.
    by_rows = pd.Series(list(values.values())).groupby(
        np.array([fold.rows_key for fold in values]), sort=False
    )
    return corrected_mean(by_rows.mean(), test_to_train)


def standing_of(
    results: Results, contender: Contender, metric: str, level: Level, scores: dict[Fold, float]
) -> Standing:
    fits = [fit for _, fit in results.by_fold(contender, level)]
    error = next((fit.error for fit in fits if fit.error is not None), None)
    if error is not None or not scores:
        return Standing(contender, len(fits), error=error)
    estimate, scale = mean_over_folds(scores), METRICS[metric]
    low, high = np.clip(estimate.interval(), scale.lowest, scale.highest)
    seconds = float(np.mean([fit.seconds for fit in fits]))
    return Standing(contender, len(scores), estimate.mean, low, high, seconds, sign=scale.sign)


def baseline_name(results: Results, against: Contender | None = None) -> str:
    """What the methods are tested against, in a few words."""
    used = {against} if against else {each.baseline for each in results.contenders if each.baseline}
    is_all_plain = {each.method for each in results.contenders} == {"plain"}
    if against is None and not is_all_plain and {each.method for each in used} == {"plain"}:
        return "the plain learner"
    if len(used) == 1:
        return used.pop().label
    return "its baseline" if used else "a baseline"
