"""The overlap region: where the SVDDs of two or more classes meet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.errors import InputError
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH, SVDD

_PER_CLASS = ("nu", "width", "sigma")


PerClass = float | tuple[tuple[str, float], ...]
"""One value for all classes, or (class, value) pairs."""


class Region(IntEnum):
    """Where a row lies: inside no class's boundary, inside one, or inside two or more."""

    NONE = 0
    ONE = 1
    OVERLAP = 2


REGION_NAMES = np.array(["inside no boundary", "non-overlap", "overlap"])
"""What the files that we write call each `Region`."""


def regions_of(membership: Mask) -> Indices:
    """Each row's `Region`, from whether it is inside each class's boundary."""
    return membership.sum(axis=1).clip(max=Region.OVERLAP)


class OverlapDetector(BaseEstimator):
    """One SVDD per class. A point inside two or more is in the overlap, whatever its label.

    Parameters
    ----------
    nu, width, sigma : value, or dict of class to value
        As for `SVDD`. A class that a dict omits gets the default.
    solver : {"auto", "fast", "exact"}, default="auto"
        As for `SVDD`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    svdds_ : list of SVDD
        In the order of `classes_`, each fitted on its class's rows in their order in X.
    approximate_ : bool
        Whether any of them is approximate.

    Examples
    --------
    >>> X = [[0], [1], [2], [3], [2], [3], [4], [5]]
    >>> detector = OverlapDetector(width=2).fit(X, list("aaaabbbb"))
    >>> detector.in_overlap([[1], [2.5], [9]]).tolist()
    [False, True, False]
    """

    def __init__(
        self,
        nu: float | Mapping[Any, float] = DEFAULT_NU,
        width: float | Mapping[Any, float] = DEFAULT_WIDTH,
        sigma: float | Mapping[Any, float | None] | None = None,
        solver: str = "auto",
    ) -> None:
        self.nu = nu
        self.width = width
        self.sigma = sigma
        self.solver = solver

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit each class's SVDD on that class's rows."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.svdds_ = [
            svdd._fit(rows[codes == code])
            for code, svdd in enumerate(unfitted_svdds(self, self.classes_))
        ]
        self.approximate_ = any(svdd.approximate_ for svdd in self.svdds_)
        return self

    def scores(self, X: ArrayLike) -> Floats:
        """Each SVDD's R² − d², as rows × classes. Zero or more is inside."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return np.column_stack([svdd._decision(rows) for svdd in self.svdds_])

    def membership(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Whether each row is inside each class's boundary, as rows × classes."""
        return self.scores(X) >= 0

    def in_overlap(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Whether each row is inside at least two boundaries."""
        return regions_of(self.membership(X)) == Region.OVERLAP

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def unfitted_svdds(detector: OverlapDetector, classes: NDArray[Any]) -> list[SVDD]:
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
    width: PerClass = DEFAULT_WIDTH
    exact: bool = False

    def build(self, classes: Iterable[Any] = ()) -> OverlapDetector:
        """An unfitted detector. `classes` is needed only if the labels are not text."""
        label_of = {str(label): label for label in classes}
        nu, width = (
            {label_of.get(name, name): own for name, own in each}
            if isinstance(each, tuple)
            else each
            for each in (self.nu, self.width)
        )
        return OverlapDetector(nu=nu, width=width, solver="exact" if self.exact else "auto")


def as_pairs(value: Any) -> Any:
    """A mapping by class as `PerClass` pairs. Any other value stays as it is."""
    if isinstance(value, Mapping):
        return tuple(sorted((str(label), own) for label, own in value.items()))
    return value
