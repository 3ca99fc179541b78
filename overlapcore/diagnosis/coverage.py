"""Held-out coverage: the share of unseen rows that fall inside their own class's boundary."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import check_array

from overlapcore.arrays import Floats, Labels
from overlapcore.data.sampling import draw_by_class, stratified_sample
from overlapcore.data.splitting import TimeFolds, assign_groups
from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector, unfitted_svdds
from overlapcore.models.svdd import held_out_scores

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
    splits: tuple[tuple[tuple[Floats, Floats], ...], ...]
    """For each class, each fold's training rows and held-out rows."""
    rows: int

    def coverage(self, detector: OverlapDetector) -> Coverage:
        """The coverage at this detector's settings. It need not be fitted, and is not changed."""
        shares = np.full(len(self.classes), np.nan)
        for code, svdd in enumerate(unfitted_svdds(detector, self.classes)):
            scores = [held_out_scores(svdd, train, held) for train, held in self.splits[code]]
            if scores:
                shares[code] = np.mean(np.concatenate(scores) >= 0)
        known = ~np.isnan(shares)
        overall = np.average(shares[known], weights=self.counts[known]) if known.any() else np.nan
        by_class = dict(zip(self.classes.tolist(), shares.tolist(), strict=True))
        return Coverage(by_class, float(overall), self.rows, bool(self.rows < self.counts.sum()))


def cut_folds(
    X: Any,
    y: ArrayLike,
    preprocessor: Any = None,
    *,
    split_keys: Labels | None = None,
    folds: int = 5,
    rows_per_class: int = 1_000,
    seed: int = 0,
) -> CoverageFolds:
    """Cut each class into seeded folds, using at most `rows_per_class` of its rows.

    A copy of `preprocessor` is fitted for each fold, never on that fold's held-out rows. Without
    one, X is used as it is. With a `Dataset`'s `split_keys`, the folds follow its groups and time.

    Examples
    --------
    >>> X = [[0.0]] * 5 + [[1.0], [2.0]]
    >>> cut_folds(X, list("aaaaabb")).coverage(OverlapDetector()).by_class
    {'a': 1.0, 'b': 0.0}
    """
    if folds < 2:
        raise InputError(f"Held-out coverage needs at least 2 folds, not {folds}.")
    table = pd.DataFrame(X)
    classes, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    rng = np.random.default_rng(seed)
    fold_of = np.full(len(codes), -1)
    for chosen in draw_by_class(codes, [rows_per_class] * len(classes), rng):
        fold_of[chosen] = np.arange(len(chosen)) % folds
    used = np.flatnonzero(fold_of >= 0)
    if split_keys is not None and split_keys.ndim == 2:
        pairs = list(TimeFolds(folds, seed).split(codes, codes, split_keys))
    else:
        if split_keys is not None:
            fold_of[used] = assign_groups(codes[used], split_keys[used], folds, rng)
        tested = [fold_of == fold for fold in range(folds)]
        pairs = [
            (np.flatnonzero(~each), np.flatnonzero(each))
            for each in tested
            if 0 < each.sum() < len(used)
        ]

    splits: list[list[tuple[Floats, Floats]]] = [[] for _ in classes]
    for training, test in pairs:
        in_training, held_out = np.isin(used, training), np.isin(used, test)
        values = table.iloc[used]
        if preprocessor is not None:
            training = training[stratified_sample(codes[training], _PREPROCESSING_ROWS, seed)]
            values = clone(preprocessor).fit(table.iloc[training]).transform(values)
        values = check_array(values, dtype=np.float64)
        for code, own_splits in enumerate(splits):
            own = codes[used] == code
            train, held = values[own & in_training], values[own & held_out]
            if len(train) and len(held):
                own_splits.append((train, held))
    return CoverageFolds(classes, counts, tuple(map(tuple, splits)), len(used))
