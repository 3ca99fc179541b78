"""The RIPPER rule learner, for numeric features."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Indices, Labels
from overlapcore.errors import InputError
from overlapcore.models.rules import wording
from overlapcore.models.rules.ruleset import Conditions, RuleSetSearch, all_hold


@dataclass(frozen=True)
class Rule:
    """If all the conditions hold, and no earlier rule's do, the prediction is `label`."""

    conditions: Conditions
    label: Any
    counts: tuple[float, ...]
    """The training rows of each class that this rule decides."""


class RipperClassifier(ClassifierMixin, BaseEstimator):
    """Cohen's RIPPER: an ordered list of rules with threshold conditions.

    Classes are taken from the rarest to the commonest. Each rule is grown on two thirds of the
    rows and pruned on the rest, and description length decides which rules stay.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
        Draws the rows that rules are grown and pruned on.
    optimisations : int, default=2
        The number of optimisation passes over each class's rules.
    class_weight : dict, "balanced" or None, default=None
        How many rows one row of each class counts as.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    rules_ : list of Rule
        In the order they are tried. The last is the default rule, with no conditions.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    C45Classifier : A decision tree.

    References
    ----------
    .. [1] W. W. Cohen, "Fast effective rule induction", International Conference on Machine
       Learning, 1995.

    Examples
    --------
    >>> from overlapcore import RipperClassifier
    >>> X, y = [[1]] * 10 + [[5]] * 20, ["rare"] * 10 + ["common"] * 20
    >>> print(RipperClassifier(random_state=0).fit(X, y).describe(["size"]))
    if size <= 3: rare (10 of 10 right)
    otherwise: common (20 of 20 right)
    """

    classes_: np.ndarray

    def __init__(
        self,
        random_state: int | np.random.RandomState | None = None,
        optimisations: int = 2,
        class_weight: dict | str | None = None,
    ) -> None:
        self.random_state = random_state
        self.optimisations = optimisations
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn each class's rules, on the rows that earlier classes' rules do not cover.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Class labels.

        Returns
        -------
        self
        """
        if not isinstance(self.optimisations, Integral) or self.optimisations < 0:
            raise InputError(f"optimisations must be 0, 1, 2…, not {self.optimisations!r}.")
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        weights = compute_sample_weight(self.class_weight, labels)
        if weights.min() < 0 or not weights.any():
            raise InputError("Class weights must not be negative, nor all zero.")
        random = check_random_state(self.random_state)
        # Balanced weights make all classes equal, and then their row counts decide the order.
        *rarer, commonest = np.lexsort([np.bincount(codes), np.bincount(codes, weights).round(6)])

        self.rules_: list[Rule] = []
        left = weights > 0
        for code in rarer:
            if not (codes[left] == code).any():
                continue
            search = RuleSetSearch(rows[left], codes[left] == code, weights[left], random)
            for conditions in search.run(self.optimisations):
                decided = left & all_hold(conditions, rows)
                rule = self._rule(conditions, codes[decided], weights[decided])
                if decided.any() and rule.label == self.classes_[code]:
                    self.rules_.append(rule)
                    left &= ~decided
        last = left if left.any() else codes == commonest
        self.rules_.append(self._rule((), codes[last], weights[last]))
        return self

    def _rule(self, conditions: Conditions, codes: Indices, weights: Floats) -> Rule:
        counts = np.bincount(codes, weights, len(self.classes_))
        return Rule(conditions, self.classes_[counts.argmax()], tuple(counts.tolist()))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Predict probabilities: the training class shares of the first rule that matches.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        proba : ndarray of shape (n_samples, n_classes)
            Columns are in the order of `classes_`.
        """
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, order="F", reset=False)
        first = np.empty(len(rows), dtype=np.intp)
        for index in reversed(range(len(self.rules_))):
            first[all_hold(self.rules_[index].conditions, rows)] = index
        counts = np.array([rule.counts for rule in self.rules_])
        return (counts / counts.sum(axis=1, keepdims=True))[first]

    def predict(self, X: ArrayLike) -> Labels:
        """Predict the label of the first rule that matches each row.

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
        """Write the rules as text.

        Parameters
        ----------
        feature_names : sequence of str, optional
            By default the columns that the model was fitted on, or else x0, x1, …

        Returns
        -------
        text : str
            One line per rule, with its accuracy on the training rows.
        """
        check_is_fitted(self)
        names = wording.names_of_features(self, feature_names)
        lines: list[str] = []
        for rule in self.rules_:
            tests = " and ".join(
                wording.comparison(names[feature], sign, threshold)
                for feature, sign, threshold in rule.conditions
            )
            if tests:
                opening = f"else if {tests}" if lines else f"if {tests}"
            else:
                opening = "otherwise" if lines else "always"
            lines.append(f"{opening}: {wording.leaf_text(self.classes_, np.array(rule.counts))}")
        return "\n".join(lines)
