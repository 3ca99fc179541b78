"""SCE-SVM on letter, A against the rest, beside a direct scikit-learn version and bagging."""

from collections.abc import Iterator

import numpy as np
from imblearn.ensemble import BalancedBaggingClassifier
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.harness import Measurement, best_time
from overlapcore.arrays import Floats
from overlapcore.io.loading import load_dataset
from overlapcore.models.sce_svm import SCESVMClassifier, committee_size, deal_subsets


def run() -> Iterator[Measurement]:
    letter = load_dataset("letter")
    is_a = letter.labels == "A"
    X, X_test, y, y_test = train_test_split(
        letter.X.to_numpy(), is_a, test_size=0.1, stratify=is_a, random_state=0
    )
    scaler = StandardScaler().fit(X)
    X, X_test = scaler.transform(X), scaler.transform(X_test)
    members = committee_size(int((~y).sum()), int(y.sum()))
    bagging = BalancedBaggingClassifier(SVC(), n_estimators=members, random_state=0)
    versions = {
        "ours": lambda: SCESVMClassifier(random_state=0).fit(X, y).decision_function(X_test),
        "direct": lambda: _direct(X, y, X_test),
        "bagging": lambda: bagging.fit(X, y).decision_function(X_test),
    }
    seconds, details = {}, {}
    for name, version in versions.items():
        auc = roc_auc_score(y_test, version())
        seconds[name] = best_time(version, repeats=1)
        details[name] = f"{seconds[name]:.2f} s, AUC {auc:.4f}"
    yield Measurement(
        "SCE-SVM on letter, times faster than a direct version",
        seconds["direct"] / seconds["ours"],
        at_least=3,
        detail=f"{details['ours']} against {details['direct']}",
    )
    yield Measurement(
        f"SCE-SVM on letter, times faster than BalancedBaggingClassifier of {members} SVCs",
        seconds["bagging"] / seconds["ours"],
        detail=f"{details['ours']} against {details['bagging']}",
    )


def _direct(X: Floats, y: np.ndarray, X_test: Floats) -> Floats:
    """The same steps, each by its plain scikit-learn call."""
    minority, majority = np.flatnonzero(y), np.flatnonzero(~y)
    clusters = KMeans(len(minority), n_init=1, random_state=0).fit_predict(X[majority])
    size = committee_size(len(majority), len(minority))
    total = np.zeros(len(X_test))
    for subset in deal_subsets(clusters, size, np.random.RandomState(0)):
        rows = np.concatenate([majority[subset], minority])
        member = SVC().fit(X[rows], y[rows])
        total += member.score(X, y) * member.decision_function(X_test)
    return total
