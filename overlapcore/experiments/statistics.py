"""Intervals and tests for scores from cross-validation, whose folds are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

ALPHA = 0.05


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


def holm(estimates: Sequence[Estimate]) -> list[Difference]:
    """Adjust the p-values by Holm's step-down method, and give simultaneous 95% intervals.

    The intervals are Bonferroni's, each at the level 1 − 0.05/m, since Holm's steps have none that
    hold together. Holm's test is the more powerful, so a clear difference's may just include zero.
    """
    adjusted: dict[int, Difference] = {}
    p_value = 0.0
    for step, i in enumerate(np.argsort([each.p_value for each in estimates], kind="stable")):
        p_value = min(1.0, max(p_value, (len(estimates) - step) * estimates[i].p_value))
        low, high = estimates[i].interval(ALPHA / len(estimates))
        adjusted[i] = Difference(estimates[i].mean, low, high, p_value)
    return [adjusted[i] for i in range(len(estimates))]
