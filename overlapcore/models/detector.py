"""The overlap region: where the SVDDs of two or more classes meet."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats
from overlapcore.errors import InputError
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH, SVDD

_PER_CLASS = ("nu", "width", "sigma")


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
            svdd.fit_checked(rows[codes == code])
            for code, svdd in enumerate(self.unfitted_svdds(self.classes_))
        ]
        self.approximate_ = any(svdd.approximate_ for svdd in self.svdds_)
        return self

    def unfitted_svdds(self, classes: NDArray[Any]) -> list[SVDD]:
        """A new SVDD for each of the data's classes, with that class's settings."""
        names = classes.tolist()
        settings: dict[Any, dict[str, Any]] = {name: {} for name in names}
        for parameter in _PER_CLASS:
            value = getattr(self, parameter)
            by_class = value if isinstance(value, Mapping) else dict.fromkeys(names, value)
            for name, setting in by_class.items():
                if name not in settings:
                    raise InputError(
                        f"{parameter} names the class {name!r}, which is not in the data. "
                        f"The classes are {', '.join(map(repr, names))}."
                    )
                settings[name][parameter] = setting
        return [SVDD(solver=self.solver, **own) for own in settings.values()]

    def scores(self, X: ArrayLike) -> Floats:
        """Each SVDD's R² − d², as rows × classes. Zero or more is inside."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return np.column_stack([svdd.decision_checked(rows) for svdd in self.svdds_])

    def membership(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Whether each row is inside each class's boundary, as rows × classes."""
        return self.scores(X) >= 0

    def in_overlap(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Whether each row is inside at least two boundaries."""
        return self.membership(X).sum(axis=1) >= 2

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
