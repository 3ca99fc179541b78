"""SCE-SVM's speed beside other versions, its growth with the rows, and its peak memory."""

import resource
import sys
import time
from collections.abc import Iterator

import numpy as np
from imblearn.ensemble import BalancedBaggingClassifier
from sklearn.cluster import KMeans
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.harness import Measurement, best_time
from overlapcore.arrays import Floats
from overlapcore.experiments.executors import open_executor
from overlapcore.io.loading import load_dataset
from overlapcore.models.kernel import thread_pools
from overlapcore.models.sce_subsets import committee_size, deal_subsets
from overlapcore.models.sce_svm import SCESVMClassifier


def run() -> Iterator[Measurement]:
    yield from _on_letter()
    for ratio in (3, 10):
        yield from _growth(ratio)
    with open_executor(workers=1) as fresh_process:
        yield fresh_process.submit(_peak_memory).result()


def _overlapped(rows: int, positives: int, seed: int) -> tuple[Floats, np.ndarray]:
    """Two Gaussian classes in 20 features, 1.2 standard deviations apart."""
    y = np.arange(rows) < positives
    return np.random.default_rng(seed).normal(size=(rows, 20)) + y[:, None] * 1.2 / 20**0.5, y


def _fit_and_predict(rows: int, positives: int, solver: str = "auto") -> tuple[float, float, float]:
    """Processor seconds on one thread, AUC and macro-F1, testing on a quarter as many rows."""
    X, y = _overlapped(rows, positives, seed=0)
    X_test, y_test = _overlapped(rows // 4, positives // 4, seed=1)
    with thread_pools().limit(limits=1):
        start = time.process_time()
        scores = SCESVMClassifier(random_state=0, solver=solver).fit(X, y).decision_function(X_test)
        seconds = time.process_time() - start
    return seconds, roc_auc_score(y_test, scores), f1_score(y_test, scores > 0, average="macro")


def _growth(ratio: int) -> Iterator[Measurement]:
    small = min(_fit_and_predict(3_000, 3_000 // (ratio + 1))[0] for _ in range(3))
    for solver, limit in (("auto", 30), ("exact", None)):
        large, auc, f1 = _fit_and_predict(30_000, 30_000 // (ratio + 1), solver)
        yield Measurement(
            f"SCE-SVM ({solver}) at {ratio}:1, time on 30,000 overlapped rows over 3,000",
            large / small,
            at_most=limit,
            detail=f"{large:.1f} s against {small:.2f} s; AUC {auc:.4f}, macro-F1 {f1:.4f}",
        )


def _peak_memory() -> Measurement:
    seconds, _, _ = _fit_and_predict(100_000, 5)
    unit = 1 if sys.platform == "darwin" else 1024
    return Measurement(
        "SCE-SVM, peak GB on 100,000 rows with 5 positives",
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9,
        at_most=2,
        detail=f"{seconds:.0f} s",
    )


def _on_letter() -> Iterator[Measurement]:
    """A against the rest, beside a direct scikit-learn version and bagging."""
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
        seconds[name] = best_time(version, repeats=1 if name == "direct" else 5)
        details[name] = f"{seconds[name]:.2f} s, AUC {auc:.4f}"
    yield Measurement(
        "SCE-SVM on letter, times faster than a direct version",
        seconds["direct"] / seconds["ours"],
        at_least=3,
        detail=f"{details['ours']} against {details['direct']}",
    )
    yield Measurement(
        f"SCE-SVM on letter, time over BalancedBaggingClassifier's of {members} SVCs",
        seconds["ours"] / seconds["bagging"],
        at_most=0.67,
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
