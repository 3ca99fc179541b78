"""SMOTEBoost (Chawla, Lazarevic, Hall and Bowyer, 2003)."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.data.one_hot import whole_categories

_MIN_LOSS = 1e-10


class SMOTEBoostClassifier(ClassifierMixin, BaseEstimator):
    """AdaBoost.M2 in which every round also sees fresh synthetic rows of the rarest class.

    Each round doubles that class by SMOTE. A synthetic row has the mean weight of a real one, and
    is dropped before the round's loss is measured.

    Parameters
    ----------
    estimator : classifier, optional
        The weak learner; by default a tree of depth 3. It must accept ``sample_weight`` and have
        ``predict_proba``.
    n_estimators : int, default=50
        The number of boosting rounds.
    k_neighbors : int, default=5
        The number of neighbours that SMOTE uses; fewer if the class is smaller.
    random_state : int, RandomState or None, default=None
        Seeds the synthetic rows and the weak learners.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    estimators_ : list of classifiers
        One per round, fitted on indices into `classes_`.
    estimator_weights_ : ndarray of shape (n_estimators,)
        Each round's weight in the vote, log(1/β). It is almost 0 for a round no better than chance.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    SCESVMClassifier : An ensemble that splits the majority instead.
    imblearn.over_sampling.SMOTE : The oversampling step alone.

    References
    ----------
    .. [1] N. V. Chawla, A. Lazarevic, L. O. Hall and K. W. Bowyer, "SMOTEBoost: improving
       prediction of the minority class in boosting", PKDD, 2003.

    Examples
    --------
    >>> from overlapcore import SMOTEBoostClassifier
    >>> X, y = [[0], [1], [2], [3], [8], [9]], [0, 0, 0, 0, 1, 1]
    >>> SMOTEBoostClassifier(random_state=0).fit(X, y).predict([[1.5], [8.5]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        k_neighbors: int = 5,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Run the boosting rounds, with new synthetic rows in each.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Class labels.

        Returns
        -------
        self
        """
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.k_neighbors, "k_neighbors", Integral, min_val=1)
        rows, labels = validate_data(self, X, y, dtype=float)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("SMOTEBoost needs at least two classes, but y has one class.")
        self._boost(rows, codes, check_random_state(self.random_state))
        return self

    def _boost(self, X: Floats, y: Indices, rng: np.random.RandomState) -> None:
        rarest = np.bincount(y).argmin()
        minority = X[y == rarest]
        rounded = whole_categories(X)
        neighbours = _neighbours(minority, self.k_neighbors)
        labels = np.r_[y, np.full(len(minority), rarest)]
        synthetic_weights = np.full(len(minority), 1 / len(y))
        # AdaBoost.M2 keeps a weight for every pair of a row and a wrong class.
        pairs = (y[:, None] != np.arange(len(self.classes_))).astype(float)
        self.estimators_, member_weights = [], []
        for _ in range(self.n_estimators):
            pairs /= pairs.sum()
            member = self._new_member(rng).fit(
                np.vstack([X, rounded(_interpolate(minority, neighbours, rng))]),
                labels,
                sample_weight=np.r_[pairs.sum(axis=1), synthetic_weights],
            )
            proba = member.predict_proba(X)
            correctness = (1 + proba[np.arange(len(y)), y][:, None] - proba) / 2
            loss = np.clip((pairs * (1 - correctness)).sum(), _MIN_LOSS, 0.5 - _MIN_LOSS)
            beta = loss / (1 - loss)
            pairs *= beta**correctness
            self.estimators_.append(member)
            member_weights.append(-np.log(beta))
        self.estimator_weights_ = np.array(member_weights)

    def _new_member(self, rng: np.random.RandomState) -> Any:
        default = self.estimator is None
        member = DecisionTreeClassifier(max_depth=3) if default else clone(self.estimator)
        if "random_state" in member.get_params():
            member.set_params(random_state=rng.randint(2**31 - 1))
        return member

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Predict class probabilities, as the weighted mean of the members' probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        proba : ndarray of shape (n_samples, n_classes)
            Columns are in the order of `classes_`.
        """
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        members = zip(self.estimators_, self.estimator_weights_, strict=True)
        total = sum(weight * member.predict_proba(X) for member, weight in members)
        return total / self.estimator_weights_.sum()

    def predict(self, X: ArrayLike) -> Labels:
        """Predict the class with the highest probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _neighbours(rows: Floats, k: int) -> Indices:
    """The indices of each row's k nearest neighbours. A single row is its own neighbour."""
    if len(rows) == 1:
        return np.zeros((1, 1), dtype=np.intp)
    search = NearestNeighbors(n_neighbors=min(k, len(rows) - 1)).fit(rows)
    return search.kneighbors(return_distance=False)


def _interpolate(rows: Floats, neighbours: Indices, rng: np.random.RandomState) -> Floats:
    """One random point between each row and a random neighbour of it."""
    chosen = neighbours[np.arange(len(rows)), rng.randint(neighbours.shape[1], size=len(rows))]
    return rows + rng.uniform(size=(len(rows), 1)) * (rows[chosen] - rows)
