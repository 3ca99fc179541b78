"""SCE-SVM: an ensemble of SVMs, each trained on the minority and one subset of the majority."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.errors import InputError
from overlapcore.models.bounded_svc import STOPPED_EARLY, MemberSVC
from overlapcore.models.kernel import RbfExpansions
from overlapcore.models.rows import Rows, TakesRows
from overlapcore.models.sce_subsets import cluster_rows, committee_size, deal_subsets

# Scores are gathered for at most this many rows, and this many rows × members, at a time.
_CHUNK_ROWS = 8_192
_CHUNK_CELLS = 2**24

# Above this many rows, the "auto" solver keeps to the three limits below.
_EXACT_UP_TO = 20_000
_MOST_MINORITY_ROWS = 400
_MOST_MEMBERS_PER_PART = 101, 1_001
"""The lower limit holds if its members see `_EXACT_UP_TO` majority rows between them."""
_MOST_WEIGHING_ROWS = 2_000

_Part = tuple[Indices, Indices]
"""The indices of some majority rows, and of the minority rows that they are trained against."""


class SCESVMClassifier(TakesRows, ClassifierMixin, BaseEstimator):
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
    solver : {"auto", "exact"}, default="auto"
        The exact fit takes time quadratic in the rows. Above 20,000 rows, "auto" deals them into
        k random parts of at most 400 minority rows, and pools the parts' members, which are
        trained with k·C. It also samples the majority down to about 20,000 rows, keeping from 101
        to 1,001 for each minority row, and measures accuracy on 2,000 random rows.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        A positive score means ``classes_[1]``. It counts as the minority if the sizes are equal.
    majority_rows_, clusters_ : ndarray
        The indices in X of the majority rows that were used, and the cluster of each.
    subsets_ : list of ndarray
        Each member's majority rows, as indices in X.
    estimators_ : list of SVC
        The members, fitted on the original labels.
    weights_ : ndarray
        The members' weights, which sum to 1.
    approximations_ : tuple of str
        A sentence for each way in which the fit departed from the exact one.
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
        solver: str = "auto",
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.voting = voting
        self.random_state = random_state
        self.solver = solver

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
        given = Rows.of(X)
        rows, labels = validate_data(self, given.X, y, dtype=np.float64)
        self._check_parameters()
        self.classes_, codes = _two_classes(labels)
        is_majority = codes == np.argmax(np.bincount(codes))
        majority, minority = np.flatnonzero(is_majority), np.flatnonzero(~is_majority)
        rng = check_random_state(self.random_state)

        self.approximations_: tuple[str, ...] = ()
        large = self.solver == "auto" and len(rows) > _EXACT_UP_TO
        parts = self._deal_parts(majority, minority, rng) if large else [(majority, minority)]

        def split() -> list[tuple[Indices, list[Indices]]]:
            return [self._split(rows[larger], len(smaller), rng) for larger, smaller in parts]

        # Clusters depend on neither C nor γ, so fits with one seed on the same rows share them.
        repeatable = isinstance(self.random_state, Integral) and not large
        key: Any = type(self), self.random_state, codes.tobytes()
        training = self._gather(parts, given.once(key, split) if repeatable else split())
        # An SVM's loss is a sum over its rows, so a kth of them needs k·C to fit as closely.
        self._fit_members(rows, labels, training, self.C * len(parts))
        if large:
            sample = rng.choice(len(rows), _MOST_WEIGHING_ROWS, replace=False)
            rows, codes = rows[sample], codes[sample]
            self.approximations_ += (
                f"SCE-SVM weighted its members by their accuracy on {len(sample):,} random "
                "training rows, since the table is large.",
            )
        n_correct = np.zeros(len(self.estimators_))
        for chunk, scores in self._score_chunks(rows, single=True):
            n_correct += ((scores > 0) == codes[chunk, None]).sum(axis=0)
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
        if isinstance(X, Rows):
            return X.ask(self, "decision_function")
        return self._vote(self._validated(X))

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
        for chunk, scores in self._score_chunks(rows):
            votes = scores if self.voting == "soft" else np.where(scores > 0, 1.0, -1.0)
            total[chunk] = votes @ self.weights_
        return total

    def _deal_parts(self, majority: Indices, minority: Indices, rng: RandomState) -> list[_Part]:
        """A large table as small ones with the same class ratio, unless that ratio is extreme."""
        majority, minority = rng.permutation(majority), rng.permutation(minority)
        members = int(np.clip(_EXACT_UP_TO // len(minority), *_MOST_MEMBERS_PER_PART)) | 1
        if len(majority) > members * len(minority):
            majority = majority[: members * len(minority)]
            self.approximations_ += (
                f"SCE-SVM used {members:,} random majority rows for each minority row, "
                "since the minority is very rare.",
            )
        k = -(-len(minority) // _MOST_MINORITY_ROWS)
        if k > 1:
            self.approximations_ += (
                f"SCE-SVM pooled committees from random parts of the table, each with at most "
                f"{_MOST_MINORITY_ROWS} minority rows, since the table is large.",
            )
        return [(majority[part::k], minority[part::k]) for part in range(k)]

    def _gather(
        self, parts: list[_Part], splits: list[tuple[Indices, list[Indices]]]
    ) -> list[Indices]:
        """Record how each part's majority was split, and return each member's training rows."""
        self.majority_rows_ = np.concatenate([majority for majority, _ in parts])
        self.clusters_ = np.empty(0, dtype=np.intp)
        self.subsets_, training = [], []
        for (majority, minority), (clusters, subsets) in zip(parts, splits, strict=True):
            self.clusters_ = np.r_[self.clusters_, clusters + self.clusters_.max(initial=-1) + 1]
            self.subsets_ += [majority[subset] for subset in subsets]
            training += [np.concatenate([majority[subset], minority]) for subset in subsets]
        return training

    def _split(
        self, majority: Floats, n_minority: int, rng: RandomState
    ) -> tuple[Indices, list[Indices]]:
        """Each majority row's cluster, and each member's positions in `majority`.

        A subclass may split differently.
        """
        clusters = cluster_rows(majority, n_minority, rng)
        return clusters, deal_subsets(clusters, committee_size(len(majority), n_minority), rng)

    def _fit_members(self, X: Floats, y: NDArray, training: list[Indices], C: float) -> None:
        gamma = self._shared_gamma(X)
        self.estimators_: list[MemberSVC] = []
        supports: list[Indices] = []
        # SVC draws a seed that it never uses. Making a generator for each member would be slow.
        unused = RandomState(0)
        for rows in training:
            member = MemberSVC(C=C, kernel=self.kernel, gamma=gamma, random_state=unused)
            # The rows have been checked, and the first member checks the parameters for all.
            with config_context(assume_finite=True, skip_parameter_validation=bool(supports)):
                self.estimators_.append(member.fit(X[rows], y[rows]))
            supports.append(rows[member.support_])
        if any(member.fit_status_ for member in self.estimators_):
            self.approximations_ += (STOPPED_EARLY,)
        self._expansions = None
        if self.kernel == "rbf":
            coefficients = [member.dual_coef_[0] for member in self.estimators_]
            self._expansions = RbfExpansions(X, supports, coefficients, float(gamma))

    def _shared_gamma(self, X: Floats) -> float | str:
        if self.gamma == "scale":
            return 1 / (X.shape[1] * float(X.var()) or 1.0)
        return 1 / X.shape[1] if self.gamma == "auto" else self.gamma

    def _score_chunks(self, X: Floats, *, single: bool = False) -> Iterator[tuple[slice, Floats]]:
        intercepts = np.concatenate([member.intercept_ for member in self.estimators_])
        step = min(_CHUNK_ROWS, -(-_CHUNK_CELLS // len(intercepts)))
        for start in range(0, len(X), step):
            chunk = slice(start, start + step)
            if self._expansions is not None:
                yield chunk, self._expansions(X[chunk], single=single) + intercepts
            elif self.estimators_[0].kernel == "linear":
                planes = np.vstack([member.coef_ for member in self.estimators_])
                yield chunk, X[chunk] @ planes.T + intercepts
            else:
                scores = [member.decision_function(X[chunk]) for member in self.estimators_]
                yield chunk, np.column_stack(scores)

    def _validated(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _check_parameters(self) -> None:
        if self.voting not in ("soft", "hard"):
            raise InputError(f"voting must be 'soft' or 'hard', not {self.voting!r}.")
        if self.solver not in ("auto", "exact"):
            raise InputError(f"solver must be 'auto' or 'exact', not {self.solver!r}.")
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
