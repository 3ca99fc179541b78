"""Whether rows to predict are unlike the training rows, column by column.

A difference must be both large and beyond chance, so neither a short file nor a long one is
flagged for being ordinary.
"""

import numpy as np
import pandas as pd
from scipy.stats import betabinom

from overlapcore.arrays import Floats
from overlapcore.notices import Notice, Private
from overlapcore.text import counted, quoted

_FALSE_ALARMS = 0.005
"""The chance that one of the tests fires on a file of ordinary rows, over all its columns."""
_LARGE_GAP = 0.3
"""A difference between two shares of rows."""
_MANY_OUTSIDE = 0.05
_MOST_DESCRIBED = 5


def describe_shift(training: pd.DataFrame, new: pd.DataFrame) -> str:
    """A warning that names the columns in which `new` is unlike `training`. Empty if none is."""
    new = new[new.notna().any(axis="columns")]
    if new.empty:
        return ""
    alpha = _FALSE_ALARMS / training.shape[1]
    found = {name: _difference(training[name], new[name], alpha) for name in training}
    names = [name for name, difference in found.items() if difference]
    if not names:
        return ""
    lines = [Notice(f" {quoted([name])} ", found[name], ".") for name in names[:_MOST_DESCRIBED]]
    if others := names[_MOST_DESCRIBED:]:
        lines.append(Notice(f" Check {quoted(others, 20)} too."))
    warning = (
        "These rows are unlike a random sample of the training rows. Unless the way that they were "
        "chosen explains it, their predictions may be wrong."
    )
    return Notice(warning, *lines)


def _difference(known: pd.Series, new: pd.Series, alpha: float) -> str:
    gaps, known_gaps = int(new.isna().sum()), int(known.isna().sum())
    if _more_often(gaps, len(new), known_gaps, len(known), alpha, _LARGE_GAP):
        return (
            f"is missing in {gaps / len(new):.0%} of them, against "
            f"{known_gaps / len(known):.0%} in training"
        )
    known, new = known.dropna(), new.dropna()
    if known.empty or new.empty:
        return ""
    if pd.api.types.is_numeric_dtype(known):
        return _numbers(np.sort(known.to_numpy(float)), np.sort(new.to_numpy(float)), alpha)
    return _categories(known.value_counts(), new.value_counts(), alpha)


def _numbers(known: Floats, new: Floats, alpha: float) -> str:
    """Both are sorted."""
    low, high = known[0], known[-1]
    usual = Private(f"{_short(low)} to {_short(high)}")
    # One row is too few for any test, but another unit puts it far beyond the training range.
    far = (new > 2 * high - low) | (new < 2 * low - high) | ((new > 0) & (new < low / 10))
    both = np.concatenate([known, new])
    below = [np.searchsorted(each, both, side="right") / len(each) for each in (known, new)]
    gap = np.abs(below[0] - below[1]).max()
    if far.mean() > 0.5 or gap > _least_gap(len(known), len(new), alpha):
        now, then = (Private(_short(np.median(each))) for each in (new, known))
        return Notice(
            "has a median of ", now, ", against ", then, " in training, where it ran from ", usual
        )
    outside = int(((new < low) | (new > high)).sum())
    # An ordinary row is a new extreme as often as if one training row had been.
    many = _more_often(outside, len(new), 1, len(known), alpha, _MANY_OUTSIDE)
    # Far outside is a large difference in itself, however small a share of the rows it affects.
    if many or _more_often(int(far.sum()), len(new), 0, len(known), alpha, 0):
        return Notice("is outside its training range, ", usual, f", in {counted(outside, 'row')}")
    return ""


def _categories(known: pd.Series, new: pd.Series, alpha: float) -> str:
    """Both are counts by category."""
    unseen = int(new[~new.index.isin(known.index)].sum())
    # Categories seen once tell how often an ordinary row has a new one (Good and Turing).
    if _more_often(unseen, new.sum(), (known == 1).sum(), known.sum(), alpha, _LARGE_GAP):
        return f"has categories that training lacked in {unseen / new.sum():.0%} of them"
    here, there = (new / new.sum()).align(known / known.sum(), fill_value=0)
    level = (here - there).abs().idxmax()
    if abs(here[level] - there[level]) > _least_gap(known.sum(), new.sum(), alpha):
        return Notice(
            "is ",
            Private(quoted([str(level)])),
            f" in {here[level]:.0%} of them, against {there[level]:.0%} in training",
        )
    return ""


def _more_often(
    count: int, rows: int, known_count: int, known_rows: int, alpha: float, least_gap: float
) -> bool:
    if count / rows - known_count / known_rows < least_gap:
        return False
    return betabinom.sf(count - 1, rows, known_count + 1, known_rows - known_count + 1) < alpha


def _least_gap(known_rows: int, rows: int, alpha: float) -> float:
    """The critical value of the two-sample Kolmogorov-Smirnov test, if that is a large gap."""
    return max(_LARGE_GAP, np.sqrt(np.log(2 / alpha) / 2 * (1 / known_rows + 1 / rows)))


def _short(number: float) -> str:
    return f"{number:,.0f}" if 1_000 <= abs(number) < 1e15 else f"{number:.3g}"
