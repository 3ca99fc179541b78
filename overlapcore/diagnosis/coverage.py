"""Held-out coverage: the share of unseen rows that fall inside their own class's boundary."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import check_array

from overlapcore.arrays import Labels
from overlapcore.data.splitting import cut_folds, draw_by_class, places_in_class, stratified_sample
from overlapcore.models.detector import OverlapDetector, unfitted_svdds
from overlapcore.models.svdd import SVDD, held_out_coverage, suggest_width
from overlapcore.models.width import (
    AUTO,
    FOLDS,
    SEARCHED_ROWS,
    Fold,
    Splits,
    WidthSearch,
)
from overlapcore.text import quoted

# Medians and scales are learnt from at most this many of a fold's training rows.
_PREPROCESSING_ROWS = 20_000


@dataclass(frozen=True)
class Coverage:
    """Held-out coverage.

    Attributes
    ----------
    by_class : mapping
        Each class's coverage. NaN for a class of one row, which leaves nothing to train on.
    overall : float
        The mean of those, weighted by the classes' full sizes.
    rows : int
        How many rows took part.
    sampled : bool
        Whether those are only a sample. Fewer rows give a tighter boundary, so it errs low.
    """

    by_class: Mapping[Any, float]
    overall: float
    rows: int
    sampled: bool


@dataclass(frozen=True, eq=False)
class CoverageFolds:
    """Folds that are preprocessed once, so that trying a setting costs only the SVDD fits."""

    classes: Labels
    counts: NDArray[np.intp]
    splits: tuple[Splits, ...]
    """One for each class."""
    rows: int
    _searches: dict[tuple[int, float, str], WidthSearch] = field(default_factory=dict, repr=False)

    def suggest(self, detector: OverlapDetector) -> dict[Any, WidthSearch]:
        """Each class's suggested width at this detector's ν, whatever its own widths are."""
        svdds = enumerate(unfitted_svdds(detector, self.classes))
        return dict(zip(self.classes.tolist(), starmap(self._search, svdds), strict=True))

    def coverage(self, detector: OverlapDetector) -> Coverage:
        """The coverage at this detector's settings. It need not be fitted, and is not changed.

        A width of "auto" stands for the one that `suggest` gives.
        """
        svdds = enumerate(unfitted_svdds(detector, self.classes))
        shares = np.array(list(starmap(self._class_coverage, svdds)))
        known = ~np.isnan(shares)
        overall = np.average(shares[known], weights=self.counts[known]) if known.any() else np.nan
        by_class = dict(zip(self.classes.tolist(), shares.tolist(), strict=True))
        return Coverage(by_class, float(overall), self.rows, bool(self.rows < self.counts.sum()))

    def _search(self, code: int, svdd: SVDD) -> WidthSearch:
        key = code, svdd.nu, svdd.solver
        if key not in self._searches:
            self._searches[key] = suggest_width(svdd, self.splits[code], self.counts[code])
        return self._searches[key]

    def _class_coverage(self, code: int, svdd: SVDD) -> float:
        if svdd.sigma is None:
            if svdd.width == AUTO:
                return self._search(code, svdd).coverage
            search = self._searches.get((code, svdd.nu, svdd.solver))
            if search and svdd.width in search.widths:
                return search.coverages[search.widths.index(svdd.width)]
        return held_out_coverage(svdd, self.splits[code])


def coverage_folds(
    X: Any,
    y: ArrayLike,
    preprocessor: Any = None,
    *,
    split_keys: Labels | None = None,
    rows_per_class: int = SEARCHED_ROWS,
    seed: int = 0,
) -> CoverageFolds:
    """Cut each class into seeded folds, using at most `rows_per_class` of its rows.

    A copy of `preprocessor` is fitted for each fold, never on that fold's held-out rows. Without
    one, X is used as it is. With a `Dataset`'s `split_keys`, the folds follow its groups and time.

    Examples
    --------
    >>> X = [[0.0]] * 5 + [[1.0], [2.0]]
    >>> coverage_folds(X, list("aaaaabb")).coverage(OverlapDetector()).by_class
    {'a': 1.0, 'b': 0.0}
    """
    table = X if isinstance(X, np.ndarray) and X.ndim == 2 else pd.DataFrame(X)
    classes, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    rng = np.random.default_rng(seed)
    drawn = draw_by_class(codes, [rows_per_class] * len(classes), rng)
    used, turns = np.sort(drawn), places_in_class(codes[drawn])[1][np.argsort(drawn)]
    unused = np.setdiff1d(np.arange(len(codes)), used)
    splits: list[list[Fold]] = [[] for _ in classes]
    used_rows = table.take(used, axis=0)
    for known, test in cut_folds(codes, split_keys, FOLDS, rng, rows=used, turns=turns):
        in_training, held_out = (np.isin(used, rows, kind="table") for rows in (known, test))
        values = used_rows
        if preprocessor is not None:
            training = np.union1d(known, unused) if len(unused) else known
            if len(training) > _PREPROCESSING_ROWS:
                training = training[stratified_sample(codes[training], _PREPROCESSING_ROWS, seed)]
            values = clone(preprocessor).fit(table.take(training, axis=0)).transform(values)
        values = check_array(values, dtype=np.float64)
        for code, own_splits in enumerate(splits):
            own = codes[used] == code
            train, held = values[own & in_training], values[own & held_out]
            if len(train) and len(held):
                others = np.flatnonzero(~own & held_out)
                others = others[:: 1 + len(others) * FOLDS // SEARCHED_ROWS]
                own_splits.append(Fold(train, held, values[others]))
    return CoverageFolds(classes, counts, tuple(map(tuple, splits)), len(used))


def settle_widths(
    detector: OverlapDetector, classes: Labels, folds: Callable[[], CoverageFolds]
) -> dict[str, WidthSearch]:
    """Replace each "auto" among the detector's widths with a number, and return the reasons."""
    svdds = zip(classes.tolist(), unfitted_svdds(detector, classes), strict=True)
    widths = {name: svdd.width for name, svdd in svdds}
    if AUTO not in widths.values():
        return {}
    found = folds().suggest(detector)
    searches = {name: found[name] for name, width in widths.items() if width == AUTO}
    detector.set_params(width=widths | {name: each.width for name, each in searches.items()})
    return searches


def width_notes(searches: dict[str, WidthSearch], sizes: pd.Series) -> list[str]:
    """What a reader should know of the suggested widths. `sizes` is indexed by class."""
    reasons = {
        "No width holds enough unseen rows of {}, so the one that comes closest is used.": [
            name
            for name, search in searches.items()
            if search.widths and not (search.reached or search.too_wide)
        ],
        "A width that holds more unseen rows of {} would take in other classes, so a narrower "
        "one is used.": [name for name, search in searches.items() if search.too_wide],
        "No row of {} can be held out to choose a width, so the default is used.": [
            name for name, search in searches.items() if not search.widths
        ],
        f"For {{}}, the width is chosen on a sample of {SEARCHED_ROWS:,} rows a class, "
        "and errs wide.": [
            name
            for name, search in searches.items()
            if search.widths and sizes[name] > SEARCHED_ROWS
        ],
    }
    return [note.format(quoted(names)) for note, names in reasons.items() if names]
