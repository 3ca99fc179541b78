"""The suggested kernel width: it holds enough unseen rows, but does not swallow other classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple

import numpy as np

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.data.duplicates import group_duplicates
from overlapcore.data.splitting import cut_folds
from overlapcore.models.kernel import row_keys

AUTO: Final = "auto"
Width = float | Literal["auto"]

WIDTHS = (0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0)
FOLDS = 5
SEARCHED_ROWS = 1_000
"""A larger class is searched on a sample of this size, so its width errs wide."""
_NARROWEST_IF_LARGE = 0.3
"""On a very large class a narrower kernel is slow to fit exactly, and too local to approximate."""
# A narrow kernel is slow to fit, so the search comes to it from this side.
_FIRST_TRIED = 0.5
_LEAST_GAIN = 0.15
"""Where classes do overlap, a narrower kernel gains this much lead by trimming the shared edge."""


class Fold(NamedTuple):
    """One class's training rows and held-out rows, and some rows of the other classes."""

    train: Floats
    held: Floats
    others: Floats


Splits = tuple[Fold, ...]


class Shares(NamedTuple):
    """The shares inside a class's boundary: of its own unseen rows, and of other classes' rows."""

    coverage: float
    admitted: float = 0.0

    @property
    def lead(self) -> float:
        """Square roots, so that admitting none counts for much more than admitting a few."""
        return float(self.coverage**0.5 - self.admitted**0.5)


@dataclass(frozen=True)
class WidthSearch:
    """Why a class got its kernel width.

    Attributes
    ----------
    width : float
        The narrowest width tried that reached the bar or, if none did, that came closest. If that
        one takes in other classes' rows that a narrower leaves out, it is the narrower.
    bar : float
        The held-out coverage to reach.
    widths, coverages, admitted : tuple of float
        The widths tried against the bar and the one chosen, narrowest first; the held-out coverage
        of each; and the share of other classes' rows inside. All are empty if no row can be held
        out, and `width` is then the default.
    too_wide : float or None
        The width that coverage alone would choose, if it was given up for a narrower.
    """

    width: float
    bar: float
    widths: tuple[float, ...] = ()
    coverages: tuple[float, ...] = ()
    admitted: tuple[float, ...] = ()
    too_wide: float | None = None

    @property
    def coverage(self) -> float:
        """The held-out coverage at `width`, or NaN if no row can be held out."""
        return self.coverages[self.widths.index(self.width)] if self.widths else np.nan

    @property
    def reached(self) -> bool:
        """Whether that coverage reaches the bar."""
        return self.coverage >= self.bar


def coverage_bar(nu: float) -> float:
    """80% at ν = 0.1, and in proportion to the 1 − ν that a boundary is meant to hold."""
    return round(0.8 * (1 - float(nu)) / 0.9, 2)


def narrowest_width(n_rows: int) -> float:
    """It rises by small steps, so that one more row cannot change the width by much."""
    limit = min(WIDTHS[0] * (n_rows / SEARCHED_ROWS) ** 2, _NARROWEST_IF_LARGE)
    return max((width for width in WIDTHS if width <= limit), default=WIDTHS[0])


def search_widths(
    nu: float,
    n_rows: int,
    shares_at: Callable[[float], Shares],
    estimate_at: Callable[[float], float],
) -> WidthSearch:
    """Find the step of `WIDTHS` at which the coverage rises to the bar.

    Coverage grows with the width, noise apart. So a cheap estimate of it says where to start, and
    the search steps from there until a width reaches the bar and the next narrower does not.
    """
    bar = coverage_bar(nu)
    ladder = tuple(width for width in WIDTHS if width >= narrowest_width(n_rows))
    estimates = _step_across(bar, estimate_at, ladder, _FIRST_TRIED)
    too_narrow = [width for width, estimate in estimates.items() if estimate < bar]
    tried: dict[float, Shares] = {}

    def measured(width: float) -> Shares:
        if width not in tried:
            tried[width] = shares_at(width)
        return tried[width]

    start = max(too_narrow, default=ladder[0])
    crossed = _step_across(bar, lambda width: measured(width).coverage, ladder, start)
    # If none reaches the bar, the class is so small or sparse that noise outweighs the trend.
    candidates = sorted(crossed) if max(crossed.values()) >= bar else ladder
    covering = max(candidates, key=lambda width: min(measured(width).coverage, bar))
    chosen = _narrower(covering, ladder, bar, n_rows, measured)
    widths = tuple(sorted({*candidates, chosen}))
    coverages, admitted = zip(*(tried[width] for width in widths), strict=True)
    too_wide = None if chosen == covering else covering
    return WidthSearch(chosen, bar, widths, coverages, admitted, too_wide)


def _narrower(
    covering: float,
    ladder: tuple[float, ...],
    bar: float,
    n_rows: int,
    measured: Callable[[float], Shares],
) -> float:
    """The width with the best lead, if that is clearly better than at `covering`.

    A class of few rows in several parts reaches the bar only with a boundary round all that lies
    between them. But a boundary that holds nothing also admits nothing, so the coverage may fall
    short of the bar only as far as the class is small.
    """
    noise = min(n_rows, SEARCHED_ROWS) ** -0.5
    chosen, to_beat = covering, max(measured(covering).lead + max(_LEAST_GAIN, 0.75 * noise), 0)
    if to_beat**2 < measured(covering).coverage:
        for width in reversed(ladder[: ladder.index(covering)]):
            shares = measured(width)
            if shares.coverage <= max(to_beat**2, bar - 2 * noise):
                break
            if shares.lead > to_beat:
                chosen, to_beat = width, shares.lead
    return chosen


def _step_across(
    bar: float, measure: Callable[[float], float], ladder: tuple[float, ...], start: float
) -> dict[float, float]:
    """Measure each width from `start` towards the bar, up to the first on its other side."""
    measured, step = {start: measure(start)}, ladder.index(start)
    wide_enough = measured[start] >= bar
    for width in reversed(ladder[:step]) if wide_enough else ladder[step + 1 :]:
        measured[width] = measure(width)
        if (measured[width] >= bar) != wide_enough:
            break
    return measured


def own_folds(X: Floats, groups: Labels | None = None, others: Floats | None = None) -> Splits:
    """Folds of one class that no seed or row order can change. Duplicates are found if need be."""
    rng = np.random.default_rng(0)
    sample = _sample(X, rng)
    rows, one_class = X[sample], np.zeros(len(sample))
    if groups is not None:
        groups = groups[sample]
    elif len(np.unique(row_keys(rows))) < len(rows):
        groups = group_duplicates(rows, one_class)
    folds = list(cut_folds(one_class, groups, FOLDS, rng, turns=np.arange(len(rows))))
    others = X[:0] if others is None else others[_sample(others, rng)]
    return tuple(
        Fold(rows[train], rows[test], others[turn :: len(folds)])
        for turn, (train, test) in enumerate(folds)
    )


def _sample(X: Floats, rng: np.random.Generator) -> Indices:
    # Sorting by value, and by bytes only to break ties, lets the folds survive a change of units.
    order = np.argsort(row_keys(X), kind="stable")
    order = order[np.argsort(X[order, 0], kind="stable")]
    return rng.permutation(order)[:SEARCHED_ROWS]
