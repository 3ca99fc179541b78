"""Two large, overlapped CSV files through reading, diagnosis and a comparison, and their memory."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
from sklearn.datasets import make_classification
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from sklearn.preprocessing import scale

from benchmarks.harness import Measurement, best_time
from benchmarks.tables import mixed_table
from overlapcore import diagnose, load_dataset
from overlapcore.data.preprocess import encode
from overlapcore.experiments import ExperimentSpec, run_experiment
from overlapcore.experiments.executors import open_executor
from overlapcore.models.bounded_svc import BoundedSVC, SampledSVC

TABLES = ((285_000, 492), (130_000, 23_000))
FEATURES = 30
TEST_ROWS = 20_000
SVM_METRICS = {
    "macro-F1": lambda truth, score: f1_score(truth, score > 0, average="macro"),
    "AUC": roc_auc_score,
    "average precision": average_precision_score,
}


def write_table(path: Path, rows: int, positives: int) -> None:
    table = mixed_table(int(1.3 * rows), numbers=FEATURES - 4)
    wanted = table["label"].map({"yes": positives, "no": rows - positives})
    table = table[table.groupby("label").cumcount() < wanted]
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path)


def analyse(path: str) -> None:
    """In a process of its own, which holds the table throughout as the dashboard does."""
    times = [time.perf_counter()]
    data = load_dataset(path)
    times.append(time.perf_counter())
    diagnose(data)
    times.append(time.perf_counter())
    spec = ExperimentSpec(source=data.source, methods=["plain", "separating", "sce-svm"], folds=3)
    with open_executor(workers=2) as executor:
        results = run_experiment(spec, data, executor)
    times.append(time.perf_counter())
    if errors := set(results.fits["error"].dropna()):
        sys.exit(f"Methods failed: {errors}")
    auc = results.scores.query("metric == 'roc_auc'").groupby("method")["value"].mean()
    print("read {:.0f} s, diagnosed {:.0f} s, compared {:.0f} s;".format(*np.diff(times)), end=" ")
    print("AUC", ", ".join(f"{method} {value:.3f}" for method, value in auc.items()))


def tree_bytes(root: psutil.Process) -> int:
    """Resident memory of a process and its descendants. Shared pages count once for each."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            total += process.memory_info().rss
    return total


def svm_tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    data = load_dataset(mixed_table(50_000 + TEST_ROWS))
    yield "50,000 noisy rows", encode(data).values, data.labels == "yes"
    X, y = make_classification(
        100_000 + TEST_ROWS, n_informative=8, weights=[0.97], class_sep=0.7, random_state=1
    )
    yield "100,000 rows with 3% rare", scale(X), y == 1


def sampled_svm(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Measurement]:
    """The default RBF SVM against the exact fit, scored on the last rows."""
    train, test = slice(-TEST_ROWS), slice(-TEST_ROWS, None)
    for weights in (None, "balanced"):
        seconds, scores = [], []
        for kind in (SampledSVC, BoundedSVC):
            model = kind(class_weight=weights, random_state=0)
            seconds.append(best_time(partial(model.fit, X[train], y[train]), 1))
            scores.append(model.decision_function(X[test]))
        title = f"sampled RBF SVM, {name}, class weights {weights}"
        yield Measurement(f"{title}: time over exact", seconds[0] / seconds[1], at_most=0.25)
        for metric, measure in SVM_METRICS.items():
            sampled, exact = (measure(y[test], each) for each in scores)
            yield Measurement(f"{title}: {metric} minus exact", sampled - exact, at_least=-0.02)


def run() -> Iterator[Measurement]:
    for table in svm_tables():
        yield from sampled_svm(*table)
    for rows, positives in TABLES:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            write_table(path, rows, positives)
            child = psutil.Popen([sys.executable, "-m", __name__, path], stdout=subprocess.PIPE)
            peak = 0
            while child.poll() is None:
                peak = max(peak, tree_bytes(child))
                time.sleep(0.2)
        if child.returncode:
            raise RuntimeError(f"The analysis of {rows:,} rows failed.")
        name = f"peak GB, {rows:,} rows with {positives:,} positives"
        yield Measurement(name, peak / 1e9, at_most=4, detail=child.stdout.read().decode().strip())


if __name__ == "__main__":
    analyse(sys.argv[1])
