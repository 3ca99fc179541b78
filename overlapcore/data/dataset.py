"""A labelled table, as every other layer receives it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from uuid import UUID, uuid4

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from overlapcore.data.source import Source
from overlapcore.errors import InputError
from overlapcore.text import find_name, quoted


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features, class labels, and what was decided on the way to them.

    Attributes
    ----------
    X : DataFrame
        The columns used, not yet encoded: floats or text categories, with NaN where missing.
    y : Series
        Each row's class, as text. It shares X's index: the rows' positions in the table as read.
    positive : str
        The class of interest: the rarest, unless the user named another.
    original : DataFrame or None
        The whole table as read, with IDs and unlabelled rows. None if it is just X and y.
    ignored : mapping
        Each column that was left out, with the reason.
    notices : tuple of str
        What the user should know about the reading.
    reading : UUID
        Tells one loading from another, so that two people's equal tables never share a cache entry.
    """

    X: pd.DataFrame
    y: pd.Series
    source: Source
    positive: str
    original: pd.DataFrame | None = None
    ignored: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    reading: UUID = field(default_factory=uuid4, repr=False)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def label(self) -> str:
        """The label column's name."""
        return str(self.y.name)

    @cached_property
    def labels(self) -> NDArray[np.str_]:
        """y as a plain array."""
        return self.y.to_numpy(dtype=str)

    @cached_property
    def counts(self) -> dict[str, int]:
        """Rows per class, in the order of scikit-learn's ``classes_``."""
        names, counts = np.unique(self.labels, return_counts=True)
        return dict(zip(names.tolist(), counts.tolist(), strict=True))

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.counts)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that a model's result can depend on."""
        digest = hashlib.sha256(repr((list(self.X), self.label, self.positive)).encode())
        for part in (self.X, self.y):
            digest.update(pd.util.hash_pandas_object(part).to_numpy().tobytes())
        return digest.hexdigest()

    def take(self, rows: ArrayLike) -> "Dataset":
        """The rows at these positions. They keep their index, and so their row numbers."""
        positions = np.asarray(rows)
        return replace(self, X=self.X.iloc[positions], y=self.y.iloc[positions])

    def one_against_rest(self, positive: str | None = None) -> "Dataset":
        """Two classes: `positive`, and all the others as one."""
        positive = self.positive if positive is None else find_class(positive, self.classes)
        if len(self.counts) == 2:
            return replace(self, positive=positive)
        y = self.y.where(self.y == positive, f"not {positive}")
        return replace(self, y=y, positive=positive)


def find_class(wanted: str, classes: Sequence[str]) -> str:
    """The class that the user means by this name."""
    found = find_name(wanted, classes)
    if found is None:
        raise InputError(f"There is no class {wanted!r}. The classes are {quoted(classes, 30)}.")
    return found


def rarest_class(y: pd.Series) -> str:
    """The class with fewest rows; of equals, the last by name, as ``classes_[1]`` is."""
    counts = y.value_counts()
    return str(max(counts.index[counts == counts.min()]))
