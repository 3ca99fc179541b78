"""The overlap region: where the SVDDs of two or more classes meet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.errors import InputError
from overlapcore.models.kernel import KeptKernels
from overlapcore.models.rows import ReadsRows, Rows, checked_values, takes_rows
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH, SVDD
from overlapcore.models.width import AUTO, Width

_PER_CLASS = ("nu", "width", "sigma")
_MOST_ROWS_KEPT = 4_500
"""A search keeps the kernels of this many rows, which take about 300 MB."""


PerClass = float | tuple[tuple[str, float], ...]
"""One value for all classes, or (class, value) pairs."""
WidthPerClass = Width | tuple[tuple[str, Width], ...]


class Region(IntEnum):
    """Where a row lies: inside no class's boundary, inside one, or inside two or more."""

    NONE = 0
    ONE = 1
    OVERLAP = 2


REGION_NAMES = np.array(["inside no boundary", "non-overlap", "overlap"])
"""The name of each `Region` in exported files."""


def regions_of(membership: Mask) -> Indices:
    """Each row's `Region`, from whether it is inside each class's boundary."""
    return membership.sum(axis=1).clip(max=Region.OVERLAP)


class OverlapDetector(ReadsRows, BaseEstimator):
    """Find the region where classes overlap, with one SVDD per class.

    A point inside two or more boundaries is in the overlap region, whatever its label. The input
    is not scaled.

    Parameters
    ----------
    nu : float in (0, 1] or dict of class to float, default=0.1
        The largest share of a class's rows that may lie outside its boundary. Here and for `width`
        and `sigma`, a class that a dict omits gets the default.
    width : float, "auto" or dict of class to either, default=0.5
        The kernel's σ, in units of the class's root-mean-square pairwise distance. "auto" chooses
        each class's own from its held-out coverage, as for `SVDD`, but takes a narrower one if that
        leaves out clearly more of the other classes' rows.
    sigma : float or dict of class to float, optional
        σ in the units of X. If given, `width` is ignored.
    solver : {"auto", "fast", "exact"}, default="auto"
        When a large class is fitted approximately, as for `SVDD`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    svdds_ : list of SVDD
        In the order of `classes_`, each fitted on its class's rows in their order in X.
    width_ : dict of class to float
        The width that each class used.
    width_search_ : dict of class to WidthSearch, or None
        For the classes whose width "auto" chose, the reason, as for `SVDD`. None if there are none.
    approximate_ : bool
        Whether any of them is approximate.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    SVDD : The boundary of one class.
    SeparatingClassifier : Fits one model inside the overlap region and one outside it.

    References
    ----------
    .. [1] H. Xiong, J. Wu, H. Liu and L. Liu, "Towards classification with class overlapping",
       Journal of Management Sciences in China, 2013(4). In Chinese.
    .. [2] D. Tax and R. Duin, "Support vector data description", Machine Learning 54(1), 2004.

    Examples
    --------
    >>> from overlapcore import OverlapDetector
    >>> X = [[0], [1], [2], [3], [2], [3], [4], [5]]
    >>> detector = OverlapDetector(width=2).fit(X, list("aaaabbbb"))
    >>> detector.in_overlap([[1], [2.5], [9]]).tolist()
    [False, True, False]
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)
    classes_: Labels

    def __init__(
        self,
        nu: float | Mapping[Any, float] = DEFAULT_NU,
        width: Width | Mapping[Any, Width] = DEFAULT_WIDTH,
        sigma: float | Mapping[Any, float | None] | None = None,
        solver: str = "auto",
    ) -> None:
        self.nu = nu
        self.width = width
        self.sigma = sigma
        self.solver = solver

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit each class's SVDD on that class's rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Class labels.
        groups : array-like of shape (n_samples,), optional
            A width of "auto" is chosen on folds that keep each group together.

        Returns
        -------
        self
        """
        if isinstance(X, Rows):
            rows, self.classes_, codes = checked_values(self, X, reset=True), X.classes, X.codes
        else:
            rows, labels = validate_data(self, X, y, dtype=np.float64)
            check_classification_targets(labels)
            self.classes_, codes = np.unique(labels, return_inverse=True)
            check_consistent_length(labels, groups)
        self.svdds_ = unfitted_svdds(self, self.classes_)
        for code, svdd in enumerate(self.svdds_):
            own = codes == code
            if isinstance(X, Rows) and X.searched and len(rows) <= _MOST_ROWS_KEPT:
                svdd._kernels = X.once((KeptKernels, code), partial(KeptKernels, rows, own))
            others = rows[~own] if svdd.width == AUTO else None
            svdd._fit(rows[own], None if groups is None else np.asarray(groups)[own], others)
        fitted = list(zip(self.classes_.tolist(), self.svdds_, strict=True))
        self.width_ = {name: svdd.width_ for name, svdd in fitted}
        searches = {name: svdd.width_search_ for name, svdd in fitted if svdd.width_search_}
        self.width_search_ = searches or None
        self.approximate_ = any(svdd.approximate_ for svdd in self.svdds_)
        return self

    def scores(self, X: ArrayLike) -> Floats:
        """Compute each class's SVDD decision value, R² − d².

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes)
            Zero or more is inside that class's boundary. Columns follow `classes_`.
        """
        rows = checked_values(self, X)
        return np.column_stack([svdd._decision(rows) for svdd in self.svdds_])

    def membership(self, X: ArrayLike) -> Mask:
        """Test whether each row is inside each class's boundary.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        inside : ndarray of bool, of shape (n_samples, n_classes)
            Columns are in the order of `classes_`.
        """
        if not takes_rows(self):  # A subclass may have scores of its own.
            return self.scores(X) >= 0
        rows = checked_values(self, X)
        return np.column_stack([svdd._is_inside(rows) for svdd in self.svdds_])

    def in_overlap(self, X: ArrayLike) -> Mask:
        """Test whether each row is inside at least two classes' boundaries.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        in_overlap : ndarray of bool, of shape (n_samples,)
        """
        if isinstance(X, Rows) and X.shared:
            return regions_of(X.ask(self, "membership")) == Region.OVERLAP
        return regions_of(self.membership(X)) == Region.OVERLAP

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def unfitted_svdds(detector: OverlapDetector, classes: Labels) -> list[SVDD]:
    """A new SVDD for each of the data's classes, with that class's settings."""
    names = classes.tolist()
    settings: dict[Any, dict[str, Any]] = {name: {} for name in names}
    for parameter in _PER_CLASS:
        value = getattr(detector, parameter)
        by_class = value if isinstance(value, Mapping) else dict.fromkeys(names, value)
        for name, setting in by_class.items():
            if name not in settings:
                raise InputError(
                    f"{parameter} names the class {name!r}, which is not in the data. "
                    f"The classes are {', '.join(map(repr, names))}."
                )
            settings[name][parameter] = setting
    return [SVDD(solver=detector.solver, **own) for own in settings.values()]


@dataclass(frozen=True)
class DetectorSettings:
    """A detector's parameters in a form that can be hashed and saved. Classes are named as text."""

    nu: PerClass = DEFAULT_NU
    width: WidthPerClass = DEFAULT_WIDTH
    exact: bool = False

    def build(self, classes: Iterable[Any] = ()) -> OverlapDetector:
        """An unfitted detector. `classes` is needed only if the labels are not text."""
        label_of = {str(label): label for label in classes}

        def by_label(value: WidthPerClass) -> Any:
            if isinstance(value, tuple):
                return {label_of.get(name, name): own for name, own in value}
            return value

        solver = "exact" if self.exact else "auto"
        return OverlapDetector(by_label(self.nu), by_label(self.width), solver=solver)


def as_pairs(value: Any) -> Any:
    """A mapping by class as `PerClass` pairs. Any other value stays as it is."""
    if isinstance(value, Mapping):
        return tuple(sorted((str(label), own) for label, own in value.items()))
    return value
