"""The four schemes of Xiong et al. (2013): discarding, merging, hierarchical and separating."""

from typing import Any

import numpy as np

from overlapcore.arrays import Indices
from overlapcore.errors import InputError
from overlapcore.models.rows import Rows
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.submodel import Builder, Fallback


class DiscardingClassifier(Scheme):
    """Drop the training rows in the overlap region, and fit one model (M1) on the rest.

    Parameters
    ----------
    estimator : classifier, optional
        The learner, cloned for each sub-model. By default a linear SVM with C = 1.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    detector_ : detector
        The fitted detector.
    in_overlap_ : ndarray of bool, of shape (n_samples,)
        Which training rows lie in the overlap region.
    models_ : tuple of SubModel
        M1 alone.
    fallbacks_ : tuple of Fallback
        A sentence for each departure from the scheme that the data forced, such as a class that lay
        wholly in the overlap region.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    SeparatingClassifier : One model inside the overlap region and one outside it.

    References
    ----------
    .. [1] H. Xiong, J. Wu, H. Liu and L. Liu, "Towards classification with class overlapping",
       Journal of Management Sciences in China, 2013(4). In Chinese.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from overlapcore import DiscardingClassifier
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> model = DiscardingClassifier().fit(X, y)
    >>> bool(model.in_overlap_[model.models_[0].rows].any())
    False
    """

    def _build(self, builder: Builder) -> None:
        model = builder.add("the rows outside the overlap region", ~self.in_overlap_)
        for code in np.setdiff1d(np.arange(len(self.classes_)), model.fit.codes):
            builder.fallbacks.append(Fallback("class discarded", label=builder.names[code]))

    def _decide(self, X: Rows) -> tuple[Indices, Indices]:
        return self._follow(X)


class MergingClassifier(Scheme):
    """Treat the overlap region as an extra class, and classify its rows with a second model.

    M1 is fitted on all rows, with those in the overlap region relabelled "overlap". Where it
    predicts that class, M2 decides. M2 is fitted on those rows with their true labels.

    Parameters
    ----------
    estimator : classifier, optional
        The learner, cloned for each sub-model. By default a linear SVM with C = 1.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    detector_ : detector
        The fitted detector.
    in_overlap_ : ndarray of bool, of shape (n_samples,)
        Which training rows lie in the overlap region.
    models_ : tuple of SubModel
        M1 and M2.
    fallbacks_ : tuple of Fallback
        A sentence for each departure from the scheme that the data forced.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    HierarchicalClassifier : Reaches the overlap region in two steps instead of one.
    SeparatingClassifier : One model inside the overlap region and one outside it.

    References
    ----------
    .. [1] H. Xiong, J. Wu, H. Liu and L. Liu, "Towards classification with class overlapping",
       Journal of Management Sciences in China, 2013(4). In Chinese.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from overlapcore import MergingClassifier
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> [model.classes for model in MergingClassifier().fit(X, y).models_]
    [('0', '1', 'overlap'), ('0', '1')]
    """

    def _build(self, builder: Builder) -> None:
        merged = np.where(self.in_overlap_, len(self.classes_), builder.training.codes)
        builder.add("all rows, with the overlap region as an extra class", targets=merged)
        builder.add("the rows in the overlap region", self.in_overlap_)

    def _decide(self, X: Rows) -> tuple[Indices, Indices]:
        return self._follow(X, len(self.classes_))


class HierarchicalClassifier(Scheme):
    """Classify with a chain of three models, for a first class A and the overlap region O.

    M1 separates A-or-O from each other class, M2 separates A from O, and M3 classifies within O.

    Parameters
    ----------
    estimator : classifier, optional
        The learner, cloned for each sub-model. By default a linear SVM with C = 1.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.
    first_class : label, optional
        The class A. By default the one with most rows in the overlap region; in a tie, the larger.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    detector_ : detector
        The fitted detector.
    in_overlap_ : ndarray of bool, of shape (n_samples,)
        Which training rows lie in the overlap region.
    models_ : tuple of SubModel
        M1, M2 and M3.
    fallbacks_ : tuple of Fallback
        A sentence for each departure from the scheme that the data forced.
    first_class_ : label
        The class used as A.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    MergingClassifier : Treats the overlap region as one extra class.
    SeparatingClassifier : One model inside the overlap region and one outside it.

    References
    ----------
    .. [1] H. Xiong, J. Wu, H. Liu and L. Liu, "Towards classification with class overlapping",
       Journal of Management Sciences in China, 2013(4). In Chinese.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from overlapcore import HierarchicalClassifier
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
            f"all rows, with “{name}” and the overlap region as one class",
            targets=np.where(overlap, first, codes),
            renamed={first: f"{name} or {builder.names[-1]}"},
        )
        builder.add(
            f"“{name}” against the overlap region",
            # With no overlap, a constant M2 would flatten the scores of all that M1 calls A.
            (overlap | (codes == first)) & overlap.any(),
            targets=np.where(overlap, len(self.classes_), codes),
        )
        builder.add("the rows in the overlap region", overlap)

    def _decide(self, X: Rows) -> tuple[Indices, Indices]:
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
    """Fit one model (M1) on the rows in the overlap region, and another (M2) on the rest.

    The detector routes each new row to one of them.

    Parameters
    ----------
    estimator : classifier, optional
        The learner, cloned for each sub-model. By default a linear SVM with C = 1.
    detector : detector, optional
        Anything with ``fit(X, y)`` and ``in_overlap(X)``. By default ``OverlapDetector()``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    detector_ : detector
        The fitted detector.
    in_overlap_ : ndarray of bool, of shape (n_samples,)
        Which training rows lie in the overlap region.
    models_ : tuple of SubModel
        M1 and M2.
    fallbacks_ : tuple of Fallback
        A sentence for each departure from the scheme that the data forced.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    SeparatingClassifierCV : Tunes the detector by cross-validation.
    DiscardingClassifier, MergingClassifier, HierarchicalClassifier : The other schemes.

    References
    ----------
    .. [1] H. Xiong, J. Wu, H. Liu and L. Liu, "Towards classification with class overlapping",
       Journal of Management Sciences in China, 2013(4). In Chinese.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from overlapcore import SeparatingClassifier
    >>> X, y = make_moons(200, noise=0.3, random_state=0)
    >>> model = SeparatingClassifier().fit(X, y)
    >>> model.route([[0.5, 0.25], [-3, 3]]).tolist()
    ['M1', 'M2']
    """

    def _build(self, builder: Builder) -> None:
        builder.add("the rows in the overlap region", self.in_overlap_)
        builder.add("the rows outside the overlap region", ~self.in_overlap_)

    def _decide(self, X: Rows) -> tuple[Indices, Indices]:
        return self._dispatch(X, np.where(X.ask(self.detector_, "in_overlap"), 0, 1))
