"""Seeded samples of rows, given as row positions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from overlapcore.arrays import Indices
from overlapcore.errors import InputError


def thin(
    y: ArrayLike, label: object, keep: float, seed: int | None = 0, groups: ArrayLike | None = None
) -> Indices:
    """Undersample one class to the share `keep` (at least one row), and keep all other rows.

    Thinning is nested: with one seed, the rows kept at 20% are among those kept at 40%. With
    `groups`, one that holds no other class goes whole, so a removed row leaves no copy behind.
    Mixed groups, such as sites, lose single rows, and so keep both classes.
    """
    if not 0 < keep <= 1:
        raise InputError(f"The share kept must be above 0 and at most 1, not {keep}.")
    in_class = np.asarray(y) == label
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(in_class))
    if groups is not None:
        # Each group takes the place of its first row, so that large ones are no likelier to stay.
        group_of = pd.factorize(np.asarray(groups))[0]
        mixed = np.isin(group_of, group_of[~in_class])
        own = pd.factorize(np.where(mixed, -1 - np.arange(len(mixed)), group_of)[in_class])[0]
        places = np.argsort(shuffled)[np.unique(own, return_index=True)[1]]
        shuffled = np.flatnonzero(in_class)[np.argsort(places[own], kind="stable")]
    kept = ~in_class
    kept[shuffled[: rows_kept(len(shuffled), keep)]] = True
    return np.flatnonzero(kept)


def rows_kept(rows: int, keep: float) -> int:
    """How many of a class's rows `thin` keeps."""
    return max(1, round(keep * rows))


def places_in_class(y: ArrayLike) -> tuple[Indices, Indices]:
    """Each row's class as a number, and how many rows of that class come before it."""
    _, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    places = np.argsort(np.argsort(codes, kind="stable"))
    return codes, places - (np.cumsum(counts) - counts)[codes]


def stratified_sample(y: ArrayLike, size: int, seed: int = 0, *, at_least: int = 1) -> Indices:
    """About `size` rows in the classes' proportions, but `at_least` of each class that has them."""
    _, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    share = min(1.0, size / len(codes))
    quotas = [max(at_least, round(share * count)) for count in counts]
    return np.sort(np.concatenate(draw_by_class(codes, quotas, np.random.default_rng(seed))))


def draw_by_class(
    codes: ArrayLike, quotas: Iterable[int], rng: np.random.Generator
) -> list[Indices]:
    """For the classes 0, 1, …, that many random rows of each (or all it has), in random order."""
    return [
        rng.permutation(np.flatnonzero(np.equal(codes, code)))[:quota]
        for code, quota in enumerate(quotas)
    ]
