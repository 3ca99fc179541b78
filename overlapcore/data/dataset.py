"""`Dataset`: a labelled table, in the form that every other layer takes."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing

from overlapcore.arrays import Floats, Labels, Mask
from overlapcore.data.inputs import checked_labels, count_rows, order_notices, per_row
from overlapcore.data.leaks import check
from overlapcore.data.origin import Origin
from overlapcore.data.source import Source
from overlapcore.data.splitting import Folds
from overlapcore.errors import InputError
from overlapcore.notices import Private
from overlapcore.text import find_name, quoted

_LONGEST_FIXED_LABEL = 32


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table's features and class labels, with a record of how they were read.

    `load_dataset` returns one. `compare` and `diagnose` take it, or its X and y.

    Attributes
    ----------
    X : DataFrame
        The columns used, not yet encoded: floats or text categories, with NaN where missing.
    y : Series
        Each row's class, as text. It shares X's index: the rows' positions in the table as read.
    source : Source
        Where the table came from, and the options that it was read with.
    positive : str
        The class of interest: the rarest, unless the user named another.
    original : DataFrame or None
        The whole table as read, with IDs and unlabelled rows. None if it is just X and y.
    ignored : mapping
        Each column that was left out, with the reason.
    notices : tuple of str
        What was guessed or left out while reading.
    groups : ndarray or None
        Each row's group. By default, the rows of one group stay in one fold.
    times : ndarray of float or None
        Each row's place in time. Rows are tested only by models of earlier rows.
    copies : int or None
        In `grouped`, how many rows were put into a group as duplicates. None elsewhere.
    grouped : Dataset
        The same rows after the check for leaks. Duplicates and other related rows share a group.
    checked : Dataset
        `grouped` without the rows that oversampling made: what is trained on and scored.
    related : str
        What the groups are, if they were found by measuring.
    made : ndarray of bool or None
        In `grouped`, the rows that oversampling made, if there are any.
    findings : tuple of str
        What the check left out, for `describe_folds`.
    question : str
        In `grouped`, what the check could not decide about a bare X. `checked` raises it.
    read_as : str or None
        The kind of source that the reader took these columns from. None for a bare X.
    split_keys : ndarray or None
        What `splitter` takes as its ``groups``.
    reading : UUID
        Unique to each load, so that two users' equal tables never share a cache entry.
    name, label : str
        The data set's name, and the label column's.
    labels : ndarray
        y as a plain array.
    classes, counts
        The sorted class labels, and a dict of each one's number of rows.
    fingerprint : str
        A digest of everything that a model's result can depend on.

    See Also
    --------
    load_dataset : Reads a named set, a file or a DataFrame.

    Examples
    --------
    >>> from overlapcore import load_dataset
    >>> load_dataset("glass").one_against_rest("7").counts
    {'7': 29, 'not 7': 146}
    """

    X: pd.DataFrame
    y: pd.Series
    source: Source
    positive: Any
    original: pd.DataFrame | None = None
    ignored: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    groups: Labels | None = None
    times: Floats | None = None
    copies: int | None = None
    related: str = ""
    made: Mask | None = None
    findings: tuple[str, ...] = ()
    question: str = ""
    read_as: str | None = None
    reading: UUID = field(default_factory=uuid4)

    @classmethod
    def from_arrays(
        cls, X: Any, y: ArrayLike | None, groups: ArrayLike | None = None, positive: Any = None
    ) -> "Dataset":
        """Check and wrap scikit-learn's X and y, without converting their types.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or Dataset
            A `Dataset` supplies whichever other arguments are None. So do the X and y of one
            that `load_dataset` read, for as long as their rows keep their index or values.
        y : array-like of shape (n_samples,) or None
            Class labels. It must be None if X is a `Dataset`.
        groups : array-like of shape (n_samples,), optional
        positive : label, optional
            The class of interest; by default the rarest.

        Returns
        -------
        Dataset
        """
        if isinstance(X, Dataset):
            if y is not None:
                raise InputError("A Dataset holds its own labels. Leave y out, or pass its X.")
            data = X
        else:
            labels = checked_labels(y, count_rows(X))
            source, notices = Source("memory", "the table"), order_notices(X, y)
            data = cls(X, labels, source, rarest_class(labels), notices=notices)
            if origin := Origin.of(X, y):
                data = replace(data, **origin.fields_for(X, y, groups_given=groups is not None))
                if positive is None and origin.positive in data.classes:
                    positive = origin.positive
        if groups is not None:
            given = per_row(groups, "groups", len(data.y)).to_numpy()
            data = replace(data, groups=given, copies=None, related="", question="")
        if positive is not None:
            positive = find_class(positive, data.classes)
            source = replace(data.source, options=replace(data.source.options, positive=positive))
            data = replace(data, positive=positive, source=source)
        return data

    def __getstate__(self) -> dict[str, Any]:
        # An executor pickles on another thread, while this one may be caching a property.
        return self.__dict__.copy()

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}: {len(self.y):,} rows, classes {self.counts}>"

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def label(self) -> str:
        """The label column's name."""
        return str(self.y.name)

    @cached_property
    def labels(self) -> Labels:
        """y as a plain array."""
        if not pd.api.types.is_string_dtype(self.y):
            return self.y.to_numpy()
        # NumPy's own strings sort faster, but all take the room of the longest.
        codes, names = self.y.factorize(use_na_sentinel=False)
        is_long = names.str.len().max() > _LONGEST_FIXED_LABEL
        return names.to_numpy(dtype=object if is_long else str)[codes]

    @cached_property
    def counts(self) -> dict[Any, int]:
        """Rows per class, in the order of scikit-learn's ``classes_``."""
        counts = self.y.value_counts()
        return dict(sorted(zip(counts.index.tolist(), counts.tolist(), strict=True)))

    @property
    def classes(self) -> tuple[Any, ...]:
        return tuple(self.counts)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that a model's result can depend on."""
        digest = hashlib.sha256(repr((list(self.X), self.label, self.positive)).encode())
        for part in (self.X, self.y):
            digest.update(pd.util.hash_pandas_object(part).to_numpy().tobytes())
        for name in ("groups", "times"):
            if (values := getattr(self, name)) is not None:
                digest.update(name.encode() + pd.util.hash_array(values).tobytes())
        return digest.hexdigest()

    @cached_property
    def grouped(self) -> "Dataset":
        return check(self) if self.copies is None else self

    @cached_property
    def checked(self) -> "Dataset":
        data = self.grouped
        if data.question:
            raise InputError(data.question)
        if data.made is None:
            return data
        return replace(data.take(np.flatnonzero(~data.made)), made=None)

    @property
    def split_keys(self) -> Labels | None:
        if self.times is None:
            return self.groups
        own = np.arange(len(self.y)) if self.groups is None else pd.factorize(self.groups)[0]
        return np.column_stack([self.times, own])

    def splitter(self, n_splits: int, random_state: Any = None) -> Folds:
        """Get the kind of folds that this data needs: in time order, or else stratified.

        Parameters
        ----------
        n_splits : int
            The most folds to make.
        random_state : int, RandomState or None

        Returns
        -------
        splitter
            Give it `split_keys` as its ``groups``.
        """
        return Folds(n_splits, random_state)

    def describe_folds(self) -> str:
        """Say how `splitter` divides these rows.

        Returns
        -------
        str
            A sentence without its full stop.
        """
        column = {reason: quoted([name]) for name, reason in self.ignored.items()}
        together = []
        if self.related:
            together.append(self.related)
        elif "group" in column or (self.groups is not None and not self.copies):
            together.append(f"the rows of each {column.get('group', 'group')}")
        if self.copies:
            together.append(f"each row and its duplicates ({self.copies:,} in all)")
        how = "Stratified folds"
        if self.times is not None:
            how = f"Folds in the order of {column.get('time', 'time')}, training on earlier rows"
        if together:
            how += f", keeping together {', and '.join(together)}"
        return ". ".join([how, *self.findings])

    def take(self, rows: ArrayLike) -> "Dataset":
        """Select rows by position.

        Parameters
        ----------
        rows : array-like of int

        Returns
        -------
        Dataset
            The rows keep their index, and so their row numbers in the file.
        """
        positions = np.asarray(rows)
        groups, times, made = (
            None if each is None else each[positions]
            for each in (self.groups, self.times, self.made)
        )
        X, y = _safe_indexing(self.X, positions), self.y.iloc[positions]
        return replace(self, X=X, y=y, groups=groups, times=times, made=made)

    def one_against_rest(self, positive: Any = None) -> "Dataset":
        """Reduce the labels to two classes: one, and all the others together.

        Parameters
        ----------
        positive : label, optional
            The class to keep; by default the data set's own `positive`.

        Returns
        -------
        Dataset
            The other classes are named "not <positive>". Two classes keep their names.
        """
        positive = self.positive if positive is None else find_class(positive, self.classes)
        if len(self.counts) == 2:
            return replace(self, positive=positive)
        y = self.y.astype("str").where(self.y == positive, f"not {positive}")
        return replace(self, y=y, positive=str(positive))


def find_class(wanted: Any, classes: Sequence[Any]) -> Any:
    """The class that the user means by this label, or by another spelling of it."""
    if wanted in classes:
        return classes[classes.index(wanted)]
    by_text = {str(label): label for label in classes}
    found = find_name(str(wanted), by_text)
    if found is None:
        raise InputError(
            f"There is no class {wanted!r}. The classes are ", Private(quoted(by_text, 30)), "."
        )
    return by_text[found]


def rarest_class(y: pd.Series) -> Any:
    return rarest_counted(y.value_counts())


def rarest_counted(counts: pd.Series) -> Any:
    """The class with fewest rows. In a tie, the last in sorted order, like ``classes_[1]``."""
    return max(counts.index[counts == counts.min()].tolist())
