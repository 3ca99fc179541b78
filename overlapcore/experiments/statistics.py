"""Tests over the folds of one data set, which are not independent, and over several data sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

ALPHA = 0.05
_PLACES = 9
"""Scores that agree to this many places are tied: the rest is rounding error."""


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error and degrees of freedom."""

    mean: float
    error: float
    freedom: int

    @property
    def p_value(self) -> float:
        """Two-sided, against a true mean of zero."""
        if self.mean == 0 or self.freedom < 1:
            return 1.0
        if self.error == 0:
            return 0.0
        return float(2 * stats.t.sf(abs(self.mean) / self.error, self.freedom))

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        half_width = float(stats.t.isf(alpha / 2, self.freedom)) * self.error
        return self.mean - half_width, self.mean + half_width


def corrected_mean(values: ArrayLike, test_to_train: float) -> Estimate:
    """The mean of per-fold scores or paired differences, from any number of repeats.

    Folds share training rows, so the usual variance s²/n is too small. Nadeau and Bengio (2003)
    use s²(1/n + `test_to_train`): the test rows per training row, which is 1/(k − 1) for k folds.

    Examples
    --------
    >>> round(corrected_mean([0.02, 0.04, 0.06], test_to_train=1 / 2).error, 4)
    0.0183
    """
    sample = np.asarray(values, dtype=float)
    n = len(sample)
    variance = sample.var(ddof=1) * (1 / n + test_to_train) if n > 1 else np.nan
    return Estimate(float(sample.mean()), float(np.sqrt(variance)), n - 1)


@dataclass(frozen=True)
class Difference:
    """One of several differences tested together, with its interval and adjusted p-value."""

    mean: float
    low: float
    high: float
    p_value: float

    @property
    def clear(self) -> bool:
        return self.p_value < ALPHA


def bonferroni(estimates: Sequence[Estimate]) -> list[Difference]:
    """Adjusted p-values, and intervals that hold together at 95%.

    A difference is clear exactly if its interval excludes zero. Holm's method cannot offer that.
    """
    tests = len(estimates)
    return [
        Difference(each.mean, *each.interval(ALPHA / tests), min(tests * each.p_value, 1.0))
        for each in estimates
    ]


def holm_adjusted(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    adjusted, highest = list(p_values), 0.0
    for step, i in enumerate(np.argsort(p_values, kind="stable")):
        adjusted[i] = highest = min(1.0, max(highest, (len(p_values) - step) * p_values[i]))
    return adjusted


class Friedman(NamedTuple):
    """Friedman's χ², corrected for ties, and its p-value."""

    statistic: float
    p_value: float


def ranks_in_rows(scores: pd.DataFrame) -> pd.DataFrame:
    """1 is the highest score of a row. Ties share their mean rank, and NaN comes last."""
    return scores.round(_PLACES).rank(axis=1, ascending=False, na_option="bottom")


def friedman(ranks: pd.DataFrame) -> Friedman:
    """Whether the columns' mean ranks differ by more than chance. Each row is one data set."""
    sets, methods = ranks.shape
    centred = ranks.to_numpy() - (methods + 1) / 2
    if sets < 2 or not centred.any():
        return Friedman(0.0, 1.0)
    statistic = float((methods - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum())
    return Friedman(statistic, float(stats.chi2.sf(statistic, methods - 1)))


class SignedRanks(NamedTuple):
    """Wilcoxon's test of one method against another: one-sided p-values, and the sets counted."""

    wins: int
    ties: int
    losses: int
    p_greater: float
    p_less: float

    @property
    def p_value(self) -> float:
        """Two-sided."""
        return min(1.0, 2 * min(self.p_greater, self.p_less))


def signed_ranks(ours: ArrayLike, theirs: ArrayLike) -> SignedRanks:
    """Wilcoxon's signed-rank test on one score a data set, where higher is better.

    Tied sets are dropped. NaN loses to any score, by more than any other gap. The p-value is exact
    even if gaps are equal, where SciPy would approximate it or try every assignment of signs.
    """
    first, second = np.nan_to_num(np.array([ours, theirs], dtype=float), nan=-np.inf)
    unequal = first != second
    gaps = (first[unequal] - second[unequal]).round(_PLACES)
    gaps = gaps[gaps != 0]
    doubled = np.rint(2 * stats.rankdata(abs(gaps))).astype(int)
    # The chance of each sum of ranks, if every rank is in the sum with probability ½.
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1
    for rank in doubled:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    won = doubled[gaps > 0].sum()
    counts = int((gaps > 0).sum()), len(first) - len(gaps), int((gaps < 0).sum())
    return SignedRanks(*counts, float(chances[won:].sum()), float(chances[: won + 1].sum()))
