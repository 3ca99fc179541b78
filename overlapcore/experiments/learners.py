"""The base classifiers that the schemes wrap. All expect standardised features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from overlapcore.lazy import deferred

# ``--help`` lists the learners, so each is imported only when it is built.
HistGradientBoostingClassifier = deferred("sklearn.ensemble:HistGradientBoostingClassifier")
RandomForestClassifier = deferred("sklearn.ensemble:RandomForestClassifier")
LogisticRegression = deferred("sklearn.linear_model:LogisticRegression")
KNeighborsClassifier = deferred("sklearn.neighbors:KNeighborsClassifier")
DecisionTreeClassifier = deferred("sklearn.tree:DecisionTreeClassifier")
SampledSVC = deferred("overlapcore.models.bounded_svc:SampledSVC")
EqualPriorsClassifier = deferred("overlapcore.models.equal_priors:EqualPriorsClassifier")
LinearSVM = deferred("overlapcore.models.linear_svm:LinearSVM")
MixedNB = deferred("overlapcore.models.naive_bayes:MixedNB")
C45Classifier = deferred("overlapcore.models.rules.c45:C45Classifier")
RipperClassifier = deferred("overlapcore.models.rules.ripper:RipperClassifier")


@dataclass(frozen=True)
class Learner:
    """A base classifier that the built-in methods can wrap. `LEARNERS` holds them by key.

    Parameters
    ----------
    label : str
        Its name in tables and figures.
    factory : callable
        Returns a new scikit-learn classifier.
    cost : float, default=0.05
        Rough seconds for one fit and prediction on 1,000 rows of 20 features.
    growth : float, default=1.0
        The power of the row count by which that time grows.
    takes : tuple of str, default=()
        Which of a comparison's settings `C` and `gamma` it takes as parameters.

    See Also
    --------
    overlapcore.compare : Also takes any classifier directly, with no `Learner`.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from overlapcore.experiments import Learner
    >>> Learner("Tree", DecisionTreeClassifier).build(weighted=True, seed=1)
    DecisionTreeClassifier(class_weight='balanced', random_state=1)
    """

    label: str
    factory: Callable[[], Any]
    cost: float = 0.05
    growth: float = 1.0
    takes: tuple[str, ...] = ()

    def build(self, *, weighted: bool = False, seed: int = 0) -> Any:
        """Make a new, unfitted classifier.

        Parameters
        ----------
        weighted : bool, default=False
            Give every class the same total weight: by ``class_weight`` if the classifier has it,
            and otherwise by rescaling its probabilities.
        seed : int, default=0
            Its ``random_state``, unless the factory sets one.

        Returns
        -------
        classifier
        """
        estimator = self.factory()
        parameters = estimator.get_params()
        if "random_state" in parameters and parameters["random_state"] is None:
            estimator.set_params(random_state=seed)
        if not weighted:
            return estimator
        if "class_weight" in parameters:
            return estimator.set_params(class_weight="balanced")
        return EqualPriorsClassifier(estimator)


LEARNERS = {
    "c45": Learner("C4.5", C45Classifier, cost=0.04, growth=1.2),
    "ripper": Learner("RIPPER", RipperClassifier, cost=0.04, growth=1.3),
    "nb": Learner("Naive Bayes", MixedNB, cost=0.002),
    "knn": Learner("5-NN", lambda: KNeighborsClassifier(5), cost=0.004, growth=1.7),
    "svm": Learner("Linear SVM", LinearSVM, cost=0.05, takes=("C",)),
    "rbf-svm": Learner("RBF SVM", SampledSVC, cost=0.03, growth=2.0, takes=("C", "gamma")),
    "logistic": Learner("Logistic regression", lambda: LogisticRegression(max_iter=1000), 0.005),
    "random-forest": Learner("Random forest", RandomForestClassifier, cost=0.25, growth=1.15),
    "boosted-trees": Learner("Boosted trees", HistGradientBoostingClassifier, cost=0.1),
    "small-tree": Learner("Tree of depth 3", lambda: DecisionTreeClassifier(max_depth=3), 0.004),
}
