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
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.harness import Measurement, best_time
from benchmarks.tables import mixed_table
from overlapcore import diagnose, load_dataset
from overlapcore.data.preprocess import encode
from overlapcore.experiments import ExperimentSpec, run_experiment
from overlapcore.experiments.executors import open_executor
from overlapcore.models.bounded_svc import BoundedSVC, SampledSVC

TABLES = ((285_000, 492), (130_000, 23_000))
FEATURES = 30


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


def sampled_svm() -> Iterator[Measurement]:
    """An RBF SVM on 50,000 training rows, against the exact fit, on 20,000 others."""
    data = load_dataset(mixed_table(70_000))
    X, y = encode(data).values, data.labels == "yes"
    for weights in (None, "balanced"):
        figures = []
        for kind in (SampledSVC, BoundedSVC):
            model = kind(class_weight=weights, random_state=0)
            seconds = best_time(partial(model.fit, X[:50_000], y[:50_000]), 1)
            score, truth = model.decision_function(X[50_000:]), y[50_000:]
            f1 = f1_score(truth, score > 0, average="macro")
            figures.append(np.array([seconds, f1, roc_auc_score(truth, score)]))
        (sampled, exact), name = figures, f"sampled RBF SVM, class weights {weights}"
        yield Measurement(f"{name}: time over exact", sampled[0] / exact[0], at_most=0.25)
        yield Measurement(f"{name}: macro-F1 minus exact", sampled[1] - exact[1], at_least=-0.02)
        yield Measurement(f"{name}: AUC minus exact", sampled[2] - exact[2], at_least=-0.02)


def run() -> Iterator[Measurement]:
    yield from sampled_svm()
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
