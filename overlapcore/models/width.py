"""The suggested kernel width: the narrowest whose boundary still holds enough unseen rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal

import numpy as np

from overlapcore.arrays import Floats, Labels
from overlapcore.data.duplicates import group_duplicates
from overlapcore.data.splitting import cut_folds
from overlapcore.models.kernel import row_keys

AUTO: Final = "auto"
Width = float | Literal["auto"]
Splits = tuple[tuple[Floats, Floats], ...]
"""One class's folds: the training rows and the held-out rows of each."""

WIDTHS = (0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0)
FOLDS = 5
SEARCHED_ROWS = 1_000
"""A larger class is searched on a sample of this size, so its width errs wide."""
_NARROWEST_IF_LARGE = 0.3
"""On a very large class a narrower kernel is slow to fit exactly, and too local to approximate."""
# A narrow kernel is slow to fit, so the search comes to it from this side.
_FIRST_TRIED = 0.5


@dataclass(frozen=True)
class WidthSearch:
    """Why a class got its kernel width.

    Attributes
    ----------
    width : float
        The narrowest width tried that reached the bar or, if none did, that came closest.
    bar : float
        The held-out coverage to reach.
    widths, coverages : tuple of float
        The widths tried, narrowest first, and the held-out coverage of each. Both are empty if no
        row can be held out, and `width` is then the default.
    """

    width: float
    bar: float
    widths: tuple[float, ...] = ()
    coverages: tuple[float, ...] = ()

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
    coverage_at: Callable[[float], float],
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
    tried = _step_across(bar, coverage_at, ladder, max(too_narrow, default=ladder[0]))
    if max(tried.values()) < bar:
        # In a class this small or sparse, noise outweighs the trend, so no width is passed over.
        tried |= {width: coverage_at(width) for width in ladder if width not in tried}
    widths = tuple(sorted(tried))
    chosen = max(widths, key=lambda width: min(tried[width], bar))
    return WidthSearch(chosen, bar, widths, tuple(tried[width] for width in widths))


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


def own_folds(X: Floats, groups: Labels | None = None) -> Splits:
    """Folds of one class that no seed or row order can change. Duplicates are found if need be."""
    # Sorting by value, and by bytes only to break ties, lets the folds survive a change of units.
    order = np.argsort(row_keys(X), kind="stable")
    order = order[np.argsort(X[order, 0], kind="stable")]
    rng = np.random.default_rng(0)
    sample = rng.permutation(order)[:SEARCHED_ROWS]
    rows, one_class = X[sample], np.zeros(len(sample))
    if groups is not None:
        groups = groups[sample]
    elif len(np.unique(row_keys(rows))) < len(rows):
        groups = group_duplicates(rows, one_class)
    folds = cut_folds(one_class, groups, FOLDS, rng, turns=np.arange(len(rows)))
    return tuple((rows[train], rows[test]) for train, test in folds)
