"""How imbalance and overlap move a linear SVM: the planes h1–h4 of Xiong et al. (2013)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import check_X_y

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.data.splitting import draw_by_class, undersample
from overlapcore.errors import InputError
from overlapcore.hyperplanes.plane import NO_ROWS, ClassWeight, Plane, fit_plane
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.rows import Rows, as_input

PLANE_NAMES = ("h1", "h2", "h3", "h4")
# Past this many degrees, a plane is closer to perpendicular to h1 than to parallel.
MOST_TURN = 45.0


@dataclass(frozen=True, eq=False)
class Hyperplanes:
    """The four linear C-SVMs that `fit_hyperplanes` returns. ``planes["h2"]`` is ``planes.h2``.

    Attributes
    ----------
    h1 : Plane
        Fitted on the balanced data.
    h2 : Plane
        On the undersampled data: the same, with only a share of the positive class.
    h3, h4 : Plane
        On the undersampled data's rows outside the overlap region, and inside it.
    detector : detector
        Fitted on the undersampled data.
    balanced : ndarray of shape (n_balanced, n_features)
        The balanced data.
    centre : ndarray of shape (n_features,)
        Its mean.
    kept : ndarray of int
        The indices in X of the undersampled data.

    See Also
    --------
    fit_hyperplanes : Fits them.
    Plane : One of them.

    References
    ----------
    .. [1] H. Xiong, J. Wu, H. Liu and L. Liu, "Towards classification with class overlapping",
       Journal of Management Sciences in China, 2013(4). In Chinese.

    Examples
    --------
    >>> from overlapcore import fit_hyperplanes
    >>> planes = fit_hyperplanes([[-2], [-1], [1], [2]], list("aabb"), positive="b", keep=1)
    >>> planes.kept.tolist(), planes.angle("h2")
    ([0, 1, 2, 3], 0.0)
    """

    h1: Plane
    h2: Plane
    h3: Plane
    h4: Plane
    detector: Any = field(repr=False)
    balanced: Floats = field(repr=False)

    def __getitem__(self, name: str) -> Plane:
        return dict(zip(PLANE_NAMES, (self.h1, self.h2, self.h3, self.h4), strict=True))[name]

    @property
    def centre(self) -> Floats:
        """The balanced data's mean."""
        return self.balanced.mean(axis=0)

    @property
    def kept(self) -> Indices:
        """The undersampled data's positions in X."""
        return self.h2.rows

    def offset(self, name: str) -> float:
        """Measure a plane's distance from the point of h1 that is nearest the data's centre.

        Planes that are not parallel meet somewhere, so they are compared where the data is.

        Parameters
        ----------
        name : {"h1", "h2", "h3", "h4"}

        Returns
        -------
        offset : float
            Above zero if the plane has moved into the positive class. NaN if it or h1 is
            degenerate.
        """
        plane, h1 = self[name], self.h1
        if plane.degenerate or h1.degenerate:
            return np.nan
        anchor = self.centre - h1.w * h1.decision_function(self.centre) / (h1.w @ h1.w)
        return float(-plane.decision_function(anchor) / np.linalg.norm(plane.w))

    def angle(self, name: str) -> float:
        """Measure the angle between a plane's normal and h1's.

        Parameters
        ----------
        name : {"h1", "h2", "h3", "h4"}

        Returns
        -------
        degrees : float
            From 0 to 180. NaN if the plane or h1 is degenerate.
        """
        plane, h1 = self[name], self.h1
        if plane.degenerate or h1.degenerate:
            return np.nan
        own, first = (w / np.linalg.norm(w) for w in (plane.w, h1.w))
        half = np.arctan2(np.linalg.norm(own - first), np.linalg.norm(own + first))
        return float(np.degrees(2 * half))

    def distance(self, name: str) -> float:
        """Measure how far a plane is from h1, in position and direction together.

        Each balanced row has a signed distance to the plane, and one to h1. This is the root mean
        square of their difference. For a parallel plane it is the size of the offset.

        Parameters
        ----------
        name : {"h1", "h2", "h3", "h4"}

        Returns
        -------
        distance : float
            In the units of X. NaN if the plane or h1 is degenerate.
        """
        plane, h1 = self[name], self.h1
        if plane.degenerate or h1.degenerate:
            return np.nan
        own, first = (p.decision_function(self.balanced) / np.linalg.norm(p.w) for p in (plane, h1))
        return float(np.sqrt(np.mean((own - first) ** 2)))

    def is_nearer(self, name: str) -> bool:
        """Tell whether a plane lies nearer h1 than h2 does.

        It must be within 45° of h1, and at a smaller `distance` than h2. A degenerate plane
        counts as infinitely far.

        Parameters
        ----------
        name : {"h3", "h4"}

        Returns
        -------
        is_nearer : bool
        """
        return bool(lies_nearer(self.distance(name), self.angle(name), self.distance("h2")))

    def separating(self, X: ArrayLike) -> Mask:
        """Predict as the separating scheme does: with h4 in the overlap region, and h3 outside it.

        As in `SeparatingClassifier`, h2 replaces a plane that has no training rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        is_positive : ndarray of bool, of shape (n_samples,)
        """
        values = np.asarray(X, dtype=np.float64)
        inside, outside = (
            (self.h2 if plane.degenerate == NO_ROWS else plane).decision_function(values) > 0
            for plane in (self.h4, self.h3)
        )
        return np.where(self.detector.in_overlap(values), inside, outside)


def lies_nearer(distance: ArrayLike, angle: ArrayLike, h2_distance: ArrayLike) -> Mask:
    """The rule of `Hyperplanes.is_nearer`, for one trial's measures or many."""
    limit = np.where(np.isnan(h2_distance), np.inf, h2_distance)
    return np.less_equal(angle, MOST_TURN) & np.less(distance, limit)


def fit_hyperplanes(
    X: ArrayLike,
    y: ArrayLike,
    *,
    positive: Any,
    keep: float,
    C: float = 1.0,
    class_weight: str | Mapping[Any, float] | None = None,
    detector: Any = None,
    random_state: int | None = 0,
) -> Hyperplanes:
    """Fit the linear SVMs h1–h4, which show how imbalance and overlap move a boundary.

    h1 is fitted on balanced data, and h2 on the same data with the positive class randomly
    undersampled. h3 and h4 are fitted on the undersampled rows outside and inside the overlap
    region. The input is not scaled.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
        Class labels. If the positive and negative sides differ in size, the larger is first sampled
        down.
    positive : label
        The class to undersample. All the others are the negative class.
    keep : float in (0, 1]
        The share of it to keep, at least one row. With one `random_state`, the rows kept at 0.2 are
        among those kept at 0.4.
    C : float, default=1.0
        The SVMs' regularisation parameter.
    class_weight : "balanced" or dict of label to weight, optional
        "balanced" is computed from each plane's own training rows.
    detector : detector, optional
        By default ``OverlapDetector()``. A clone is fitted on y's labels, or, if y has more than
        two, on True for the positive class and False for the rest.
    random_state : int or None, default=0
        Seeds the balancing and the undersampling.

    Returns
    -------
    Hyperplanes

    See Also
    --------
    SeparatingClassifier : The scheme that h3 and h4 make up, for any learner.

    References
    ----------
    .. [1] H. Xiong, J. Wu, H. Liu and L. Liu, "Towards classification with class overlapping",
       Journal of Management Sciences in China, 2013(4). In Chinese.

    Examples
    --------
    >>> from overlapcore import fit_hyperplanes
    >>> X = [[-2], [-1], [1], [2]]
    >>> planes = fit_hyperplanes(X, list("aabb"), positive="b", keep=1, C=10)
    >>> planes.h1.w.round(3).tolist(), planes.h4.degenerate
    ([1.0], 'it has no rows to learn from')
    """
    values, labels = check_X_y(X, y, dtype=np.float64)
    classes = np.unique(labels).tolist()
    _check(classes, positive, C)
    is_positive = labels == positive
    weights = _by_side(class_weight, classes, positive)
    detected = labels if len(classes) == 2 else is_positive
    detector = OverlapDetector() if detector is None else detector

    balanced, kept = balance_and_undersample(is_positive, keep, random_state)
    fitted, outside, inside = split_at_overlap(clone(detector), values, detected, kept)
    h1, h2, h3, h4 = (
        fit_plane(values, is_positive, rows, C, weights)
        for rows in (balanced, kept, outside, inside)
    )
    return Hyperplanes(h1, h2, h3, h4, fitted, values[balanced])


def balance_and_undersample(
    is_positive: Mask, keep: float, random_state: int | None
) -> tuple[Indices, Indices]:
    """The rows of h1, and those of h2."""
    rng = np.random.default_rng(random_state)
    seed, balanced = int(rng.integers(2**32)), balanced_rows(is_positive, rng)
    return balanced, balanced[undersample(is_positive[balanced], True, keep, seed)]


def split_at_overlap(
    detector: Any, X: Floats, y: Labels, kept: Indices
) -> tuple[Any, Indices, Indices]:
    """The detector, fitted on h2's rows, with the rows of h3 and of h4."""
    rows = as_input(detector, Rows(X[kept], y[kept]))
    inside = detector.fit(rows, y[kept]).in_overlap(rows)
    return detector, kept[~inside], kept[inside]


def balanced_rows(is_positive: Mask, rng: np.random.Generator, most: float = np.inf) -> Indices:
    """As many positive as negative rows, and at most `most` of each."""
    size = int(min(is_positive.sum(), (~is_positive).sum(), most))
    return np.sort(draw_by_class(~is_positive, (size, size), rng))


def _check(classes: list[Any], positive: Any, C: float) -> None:
    if positive not in classes:
        names = ", ".join(map(repr, classes))
        raise InputError(f"There is no class {positive!r}. The classes are {names}.")
    if len(classes) < 2:
        raise InputError(f"Every row is of class {positive!r}. A plane needs a second class.")
    if not (isinstance(C, Real) and 0 < C < np.inf):
        raise InputError(f"C must be a positive number, not {C!r}.")


def _by_side(
    class_weight: str | Mapping[Any, float] | None, classes: list[Any], positive: Any
) -> ClassWeight:
    """Convert weights by label into weights for True (positive) and False (negative)."""
    if not isinstance(class_weight, Mapping):
        return class_weight
    for label, weight in class_weight.items():
        if label not in classes:
            raise InputError(f"class_weight names the class {label!r}, which is not in the data.")
        if not 0 < weight < np.inf:
            raise InputError(f"The weight of class {label!r} must be positive, not {weight!r}.")
    negative = {class_weight.get(label, 1.0) for label in classes if label != positive}
    if len(negative) > 1:
        raise InputError(f"All classes but {positive!r} count as one, so give them one weight.")
    return {True: class_weight.get(positive, 1.0), False: negative.pop()}
