"""The four schemes of Xiong et al. (2013): discarding, merging, hierarchical and separating."""

from typing import Any

import numpy as np

from overlapcore.arrays import Indices
from overlapcore.errors import InputError
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.fallback import Fallback
from overlapcore.models.schemes.rows import QueryRows
from overlapcore.models.schemes.submodel import Builder


class DiscardingClassifier(Scheme):
    """Drop the training rows in the overlap, and fit one model (M1) on the rest.

    Parameters
    ----------
    estimator : classifier, optional
        The learner. By default ``SVC(kernel="linear")``.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.

    Attributes
    ----------
    classes_, detector_, in_overlap_, models_, fallbacks_
        See `Scheme`. A class that lay wholly in the overlap is named in `fallbacks_`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> model = DiscardingClassifier().fit(X, y)
    >>> bool(model.in_overlap_[model.models_[0].rows].any())
    False
    """

    def _build(self, builder: Builder) -> None:
        model = builder.add("the rows outside the overlap", ~self.in_overlap_)
        for code in np.setdiff1d(np.arange(len(self.classes_)), model.fit.codes):
            builder.fallbacks.append(Fallback("class discarded", label=builder.names[code]))

    def _decide(self, X: QueryRows) -> tuple[Indices, Indices]:
        return self._follow(X)


class MergingClassifier(Scheme):
    """M1 learns the overlap as an extra class; where it answers "overlap", M2 decides.

    M2 is fitted on the overlap's rows with their true labels.

    Parameters
    ----------
    estimator : classifier, optional
        The learner. By default ``SVC(kernel="linear")``.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.

    Attributes
    ----------
    classes_, detector_, in_overlap_, models_, fallbacks_
        See `Scheme`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> [model.classes for model in MergingClassifier().fit(X, y).models_]
    [('0', '1', 'overlap'), ('0', '1')]
    """

    def _build(self, builder: Builder) -> None:
        merged = np.where(self.in_overlap_, len(self.classes_), builder.training.codes)
        builder.add("all rows, with the overlap as an extra class", targets=merged)
        builder.add("the rows in the overlap", self.in_overlap_)

    def _decide(self, X: QueryRows) -> tuple[Indices, Indices]:
        return self._follow(X, len(self.classes_))


class HierarchicalClassifier(Scheme):
    """Three models in a chain, for a first class A and the overlap O.

    M1 tells A-or-O from each other class, M2 tells A from O, and M3 classifies within O.

    Parameters
    ----------
    estimator : classifier, optional
        The learner. By default ``SVC(kernel="linear")``.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.
    first_class : label, optional
        A. By default the class with most rows in the overlap; of equals, the larger class.

    Attributes
    ----------
    classes_, detector_, in_overlap_, models_, fallbacks_
        See `Scheme`.
    first_class_ : label
        The class used as A.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> [model.classes for model in HierarchicalClassifier(first_class=1).fit(X, y).models_]
    [('0', '1 or overlap'), ('1', 'overlap'), ('0', '1')]
    """

    def __init__(
        self, estimator: Any = None, detector: Any = None, first_class: Any = None
    ) -> None:
        super().__init__(estimator, detector)
        self.first_class = first_class

    def _build(self, builder: Builder) -> None:
        codes, overlap = builder.training.codes, self.in_overlap_
        self._first_code = first = self._choose_first(codes)
        self.first_class_ = self.classes_[first]
        name = builder.names[first]
        builder.add(
            f"all rows, with “{name}” and the overlap as one class",
            targets=np.where(overlap, first, codes),
            renamed={first: f"{name} or {builder.names[-1]}"},
        )
        builder.add(
            f"“{name}” against the overlap",
            # With no overlap, a constant M2 would flatten the scores of all that M1 calls A.
            (overlap | (codes == first)) & overlap.any(),
            targets=np.where(overlap, len(self.classes_), codes),
        )
        builder.add("the rows in the overlap", overlap)

    def _decide(self, X: QueryRows) -> tuple[Indices, Indices]:
        return self._follow(X, self._first_code, len(self.classes_))

    def _choose_first(self, codes: Indices) -> int:
        labels = self.classes_.tolist()
        if self.first_class is None:
            sizes, overlapping = np.bincount(codes), np.bincount(codes, weights=self.in_overlap_)
            return max(range(len(labels)), key=lambda code: (overlapping[code], sizes[code]))
        if self.first_class not in labels:
            raise InputError(
                f"first_class is {self.first_class!r}, but the classes are "
                f"{', '.join(map(repr, labels))}."
            )
        return labels.index(self.first_class)


class SeparatingClassifier(Scheme):
    """M1 learns the overlap and M2 the rest; the detector sends each new row to one of them.

    Parameters
    ----------
    estimator : classifier, optional
        The learner. By default ``SVC(kernel="linear")``.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.

    Attributes
    ----------
    classes_, detector_, in_overlap_, models_, fallbacks_
        See `Scheme`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> model = SeparatingClassifier().fit(X, y)
    >>> model.route([[0.5, 0.25], [-3, 3]]).tolist()
    ['M1', 'M2']
    """

    def _build(self, builder: Builder) -> None:
        builder.add("the rows in the overlap", self.in_overlap_)
        builder.add("the rows outside the overlap", ~self.in_overlap_)

    def _decide(self, X: QueryRows) -> tuple[Indices, Indices]:
        return self._dispatch(X, np.where(X.ask(self.detector_, "in_overlap"), 0, 1))
