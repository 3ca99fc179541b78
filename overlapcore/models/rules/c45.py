"""The C4.5 decision tree, for numeric features."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from overlapcore.arrays import Floats, Labels
from overlapcore.errors import InputError
from overlapcore.models.rules import wording
from overlapcore.models.rules.tree import TreeBuilder, route


class C45Classifier(ClassifierMixin, BaseEstimator):
    """The C4.5 decision tree (release 8), for numeric features.

    Splits are chosen by gain ratio, with a penalty for each feature's number of possible
    thresholds.
    The grown tree is pruned by its estimated errors, with subtree raising.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence level of the error estimates, above 0 and at most 0.5. Lower prunes more.
    min_samples_leaf : int, default=2
        The fewest rows on either side of a split.
    class_weight : dict, "balanced" or None, default=None
        How many rows one row of each class counts as.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    tree_ : list of Node
        The pruned tree, root first.
    n_leaves_ : int
        The number of leaves after pruning.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    RipperClassifier : An ordered list of rules.
    sklearn.tree.DecisionTreeClassifier : A CART tree.

    References
    ----------
    .. [1] J. R. Quinlan, C4.5: Programs for Machine Learning, Morgan Kaufmann, 1993.
    .. [2] J. R. Quinlan, "Improved use of continuous attributes in C4.5", Journal of Artificial
       Intelligence Research 4, 1996.

    Examples
    --------
    >>> from overlapcore import C45Classifier
    >>> X = [[1], [2], [3], [7], [8], [9]]
    >>> print(C45Classifier().fit(X, list("aaabbb")).describe(["size"]))
    size <= 3: a (3 of 3 right)
    size > 3: b (3 of 3 right)
    """

    def __init__(
        self,
        confidence: float = 0.25,
        min_samples_leaf: int = 2,
        class_weight: dict | str | None = None,
    ) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow and prune the tree.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Class labels.
        sample_weight : array-like of shape (n_samples,), optional
            A row of weight 2 counts as two rows.

        Returns
        -------
        self
        """
        if not 0 < self.confidence <= 0.5:
            raise InputError(f"confidence must be above 0 and at most 0.5, not {self.confidence}.")
        if not self.min_samples_leaf >= 1:
            raise InputError(f"min_samples_leaf must be at least 1, not {self.min_samples_leaf}.")
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        weights = compute_sample_weight(self.class_weight, labels)
        if sample_weight is not None:
            weights = weights * _checked_weights(sample_weight, len(rows))
        used = weights > 0
        if not used.any():
            raise InputError("Every row's weight is zero.")
        self.tree_ = TreeBuilder(
            rows[used],
            codes[used],
            weights[used],
            len(self.classes_),
            self.min_samples_leaf,
            self.confidence,
        ).build()
        self.n_leaves_ = sum(not node.children for node in self.tree_)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Predict probabilities: the class shares of the training rows in each row's leaf.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        proba : ndarray of shape (n_samples, n_classes)
            Columns are in the order of `classes_`.
        """
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        shares = np.empty((len(rows), len(self.classes_)))
        for leaf, leaf_rows in route(self.tree_, rows, np.arange(len(rows))):
            shares[leaf_rows] = leaf.counts / leaf.counts.sum()
        return shares

    def predict(self, X: ArrayLike) -> Labels:
        """Predict the majority class of each row's leaf.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        leading = self.predict_proba(X).argmax(axis=1)
        return self.classes_[leading]

    def describe(self, feature_names: Sequence[str] | None = None) -> str:
        """Write the tree as text.

        Parameters
        ----------
        feature_names : sequence of str, optional
            By default the columns that the model was fitted on, or else x0, x1, …

        Returns
        -------
        text : str
            One indented line per branch. Each leaf shows its accuracy on the training rows.
        """
        check_is_fitted(self)
        names = wording.names_of_features(self, feature_names)
        lines = []
        pending = [(self.tree_[0], -1, "always")]
        while pending:
            node, depth, test = pending.pop()
            line = "|   " * depth + test
            if not node.children:
                lines.append(f"{line}: {wording.leaf_text(self.classes_, node.counts)}")
                continue
            if depth >= 0:
                lines.append(line)
            for child, sign in zip(reversed(node.children), (">", "<="), strict=True):
                test = wording.comparison(names[node.feature], sign, node.threshold)
                pending.append((self.tree_[child], depth + 1, test))
        return "\n".join(lines)


def _checked_weights(sample_weight: ArrayLike, n_rows: int) -> Floats:
    weights = check_array(
        sample_weight, ensure_2d=False, ensure_non_negative=True, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but there are {n_rows} rows.")
    return weights
