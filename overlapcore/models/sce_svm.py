"""SCE-SVM: an ensemble of SVMs, each trained on the minority and one subset of the majority."""

from collections.abc import Iterator
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.cluster import KMeans
from sklearn.svm import SVC
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.errors import InputError
from overlapcore.models.kernel import RbfExpansions, row_keys, thread_pools
from overlapcore.models.sharing import cached_output

# Scores are gathered for this many rows at a time: rows × members can run to gigabytes.
_CHUNK_ROWS = 8_192
# Above this many rows, correct predictions are counted in single precision. That can move a
# weight in its fifth digit, and halves the longest step of the fit.
_FLOAT32_ABOVE_ROWS = 50_000

# The clusters only stratify a random draw, so k-means need not converge.
_MAX_ITERATIONS = 20
# Above this many row-to-centre distances, k-means++ seeding would take longer than the whole fit.
_MAX_SEEDING_DISTANCES = 10_000_000
# Past this many in one iteration, k-means runs in two levels.
_MAX_DISTANCES = 300_000_000


class SCESVMClassifier(ClassifierMixin, BaseEstimator):
    """Split and classifier ensemble of SVMs, for two classes (Du and Zhang, 2017).

    K-means cuts the s majority rows into as many clusters as there are minority rows, n. Each of
    ⌈s/n⌉ members (one more if that is even) is trained on the minority and one row from every
    cluster; the last also takes the rows left over. A member's weight follows its accuracy on the
    whole training set. The input is not scaled.

    Parameters
    ----------
    C : float, default=1.0
        Each member's regularisation parameter, as for `sklearn.svm.SVC`.
    kernel : str or callable, default="rbf"
        As for `sklearn.svm.SVC`, except "precomputed".
    gamma : float, "scale" or "auto", default="scale"
        As for `sklearn.svm.SVC`, but "scale" is computed once, on all the training rows, so that
        the members share one kernel.
    voting : {"soft", "hard"}, default="soft"
        Sum the members' decision values, or their ±1 votes. It is read when predicting, so it can
        be changed without fitting again.
    random_state : int, RandomState or None, default=None
        Seeds the clustering and the draws.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        A positive score means ``classes_[1]``. It counts as the minority if the sizes are equal.
    majority_rows_, clusters_ : ndarray
        The majority's indices in X, and the cluster of each.
    subsets_ : list of ndarray
        Each member's majority rows, as indices in X.
    estimators_ : list of SVC
        The members, fitted on the original labels.
    weights_ : ndarray
        The members' weights, which sum to 1.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    SMOTEBoostClassifier : An ensemble that oversamples the minority instead.
    imblearn.ensemble.BalancedBaggingClassifier : Bagging on random balanced subsets.

    References
    ----------
    .. [1] H. Du and Y. Zhang, "Imbalanced data classification algorithm based on split and
       classifier ensemble", Computer Systems & Applications 26(8), 2017. In Chinese.

    Examples
    --------
    >>> from overlapcore import SCESVMClassifier
    >>> X = [[0], [1], [2], [3], [4], [5], [10], [11]]
    >>> model = SCESVMClassifier(random_state=0).fit(X, list("aaaaaabb"))
    >>> len(model.estimators_), model.predict([[2], [12]]).tolist()
    (3, ['a', 'b'])
    """

    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        voting: str = "soft",
        random_state: int | RandomState | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.voting = voting
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Split the majority class, train the members and weight them by accuracy.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Class labels.

        Returns
        -------
        self
        """
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        self._check_parameters()
        self.classes_, codes = _two_classes(labels)
        is_majority = codes == np.argmax(np.bincount(codes))
        self.majority_rows_, minority = np.flatnonzero(is_majority), np.flatnonzero(~is_majority)

        self.clusters_, subsets = self._split(
            rows[is_majority], len(minority), check_random_state(self.random_state)
        )
        self.subsets_ = [self.majority_rows_[subset] for subset in subsets]
        self._fit_members(rows, labels, minority)
        n_correct = np.zeros(len(self.estimators_))
        for part, scores in self._score_chunks(rows, rough=len(rows) > _FLOAT32_ABOVE_ROWS):
            n_correct += ((scores > 0) == codes[part, None]).sum(axis=0)
        self.weights_ = (
            n_correct / n_correct.sum()
            if n_correct.any()
            else np.full(len(n_correct), 1 / len(n_correct))
        )
        return self

    def member_scores(self, X: ArrayLike) -> Floats:
        """Compute each member's decision value.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        scores : ndarray of shape (n_samples, n_members)
            Columns are in the order of `estimators_`.
        """
        return np.vstack([scores for _, scores in self._score_chunks(self._validated(X))])

    def decision_function(self, X: ArrayLike) -> Floats:
        """Compute the weighted sum of the members' decision values, or of their hard votes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            Positive for ``classes_[1]``.
        """
        return cached_output(self, f"{self.voting} vote", X, lambda: self._vote(self._validated(X)))

    def predict(self, X: ArrayLike) -> Labels:
        """Predict class labels by the members' weighted vote.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
            ``classes_[1]`` where the score is positive, else ``classes_[0]``.
        """
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def _vote(self, rows: Floats) -> Floats:
        self._check_parameters()
        total = np.empty(len(rows))
        for part, scores in self._score_chunks(rows):
            votes = scores if self.voting == "soft" else np.where(scores > 0, 1.0, -1.0)
            total[part] = votes @ self.weights_
        return total

    def _split(
        self, majority: Floats, n_minority: int, rng: RandomState
    ) -> tuple[Indices, list[Indices]]:
        """Each majority row's cluster, and each member's positions in `majority`.

        A subclass may split differently.
        """
        clusters = cluster_rows(majority, n_minority, rng)
        return clusters, deal_subsets(clusters, committee_size(len(majority), n_minority), rng)

    def _fit_members(self, X: Floats, y: NDArray, minority: Indices) -> None:
        gamma = self._shared_gamma(X)
        self.estimators_, supports = [], []
        for subset in self.subsets_:
            rows = np.concatenate([subset, minority])
            # The seed is unused; without one, SVC would draw from NumPy's global generator.
            member = SVC(C=self.C, kernel=self.kernel, gamma=gamma, random_state=0)
            self.estimators_.append(member.fit(X[rows], y[rows]))
            supports.append(rows[member.support_])
        self._expansions = None
        if self.kernel == "rbf":
            coefficients = [member.dual_coef_[0] for member in self.estimators_]
            self._expansions = RbfExpansions(X, supports, coefficients, float(gamma))

    def _shared_gamma(self, X: Floats) -> float | str:
        if self.gamma == "scale":
            return 1 / (X.shape[1] * float(X.var()) or 1.0)
        return 1 / X.shape[1] if self.gamma == "auto" else self.gamma

    def _score_chunks(self, X: Floats, rough: bool = False) -> Iterator[tuple[slice, Floats]]:
        intercepts = np.concatenate([member.intercept_ for member in self.estimators_])
        for start in range(0, len(X), _CHUNK_ROWS):
            part = slice(start, start + _CHUNK_ROWS)
            if self._expansions is not None:
                yield part, self._expansions(X[part], rough=rough) + intercepts
            elif self.estimators_[0].kernel == "linear":
                planes = np.vstack([member.coef_ for member in self.estimators_])
                yield part, X[part] @ planes.T + intercepts
            else:
                scores = [member.decision_function(X[part]) for member in self.estimators_]
                yield part, np.column_stack(scores)

    def _validated(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _check_parameters(self) -> None:
        if self.voting not in ("soft", "hard"):
            raise InputError(f"voting must be 'soft' or 'hard', not {self.voting!r}.")
        if self.kernel == "precomputed":
            raise InputError("SCE-SVM clusters the rows, so it cannot take a precomputed kernel.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _two_classes(y: NDArray) -> tuple[NDArray, Indices]:
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) == 1:
        raise InputError("SCE-SVM needs two classes, but the data has only one class.")
    if len(classes) > 2:
        raise InputError(
            f"Only binary classification is supported. The data has {len(classes)} classes: "
            "choose one to stand against the rest in SCE-SVM."
        )
    return classes, codes


class HardVotesSoftScores(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """One fitted SCE-SVM, with classes from its hard votes and scores from its soft ones.

    A score's sign may therefore disagree with the predicted class.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.soft_ = clone(self.estimator).set_params(voting="soft").fit(X, y)
        self.hard_ = copy(self.soft_).set_params(voting="hard")
        self.classes_ = self.soft_.classes_
        return self

    def predict(self, X: ArrayLike) -> Labels:
        check_is_fitted(self)
        return self.hard_.predict(X)

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.soft_.decision_function(X)


def committee_size(n_majority: int, n_minority: int) -> int:
    """The number of members: ⌈majority rows / minority rows⌉, plus one if that is even."""
    m = -(-n_majority // n_minority)
    return m if m % 2 else m + 1


def cluster_rows(X: Floats, n_clusters: int, rng: RandomState) -> Indices:
    """Each row's k-means cluster, numbered without gaps; fewer if X has fewer distinct rows."""
    _, first, distinct_of_row, counts = np.unique(
        row_keys(X), return_index=True, return_inverse=True, return_counts=True
    )
    large = len(first) * n_clusters > _MAX_DISTANCES
    clusters = (_k_means_in_two_levels if large else _k_means)(X[first], counts, n_clusters, rng)
    return np.unique(clusters, return_inverse=True)[1][distinct_of_row]


def deal_subsets(clusters: Indices, n_subsets: int, rng: RandomState) -> list[Indices]:
    """Positions in `clusters` for each subset: one unused random row from every cluster.

    An exhausted cluster gives a random row again. The last subset also takes all that is left.
    """
    shuffled = rng.permutation(len(clusters))
    queue = shuffled[np.argsort(clusters[shuffled], kind="stable")]
    sizes = np.bincount(clusters)
    starts = np.cumsum(sizes) - sizes
    subsets = [
        queue[starts + np.where(turn < sizes, turn, rng.randint(sizes))]
        for turn in range(n_subsets)
    ]
    place_in_cluster = np.arange(len(queue)) - np.repeat(starts, sizes)
    subsets[-1] = np.concatenate([subsets[-1], queue[place_in_cluster >= n_subsets]])
    return [np.sort(subset) for subset in subsets]


def _k_means(points: Floats, counts: Indices, n_clusters: int, rng: RandomState) -> Indices:
    """K-means on distinct points, each standing for `counts` rows."""
    if n_clusters >= len(points):
        return np.arange(len(points))
    init = "k-means++" if len(points) * n_clusters <= _MAX_SEEDING_DISTANCES else "random"
    model = KMeans(n_clusters, init=init, n_init=1, max_iter=_MAX_ITERATIONS, random_state=rng)
    # Threads would change the order of the sums, and with it how ties between centres fall.
    with thread_pools().limit(limits=1, user_api="openmp"):
        return model.fit(points, sample_weight=counts).labels_.astype(np.intp)


def _k_means_in_two_levels(
    points: Floats, counts: Indices, n_clusters: int, rng: RandomState
) -> Indices:
    """√k coarse groups, each then cut into its share of the k clusters."""
    coarse = _k_means(points, counts, int(np.sqrt(n_clusters)), rng)
    groups = [np.flatnonzero(coarse == group) for group in np.unique(coarse)]
    # Each group gets one cluster. The rest are shared in proportion to the groups' remaining
    # points, so that no group gets more clusters than it has points.
    further = np.cumsum([0, *(len(group) - 1 for group in groups)])
    firsts = np.arange(len(further)) + further * (n_clusters - len(groups)) // further[-1]
    clusters = np.empty(len(points), dtype=np.intp)
    for group, first, share in zip(groups, firsts[:-1], np.diff(firsts), strict=True):
        clusters[group] = first + _k_means(points[group], counts[group], int(share), rng)
    return clusters
