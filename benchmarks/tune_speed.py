"""`tune` against ``GridSearchCV`` on the same 7 × 9 grid and five folds, in processor time."""

import time
from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from benchmarks.harness import Measurement
from overlapcore import OverlapDetector, Preprocessor, SeparatingClassifier, load_dataset, tune

GRID = {
    "nu": [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5],
    "width": [0.1, 0.15, 0.25, 0.35, 0.5, 0.7, 1.0, 1.5, 2.0],
}


def run() -> Iterator[Measurement]:
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    steps = [("prepare", Preprocessor()), ("scheme", SeparatingClassifier(None, OverlapDetector()))]
    grid = {f"scheme__detector__{name}": values for name, values in GRID.items()}
    search = GridSearchCV(Pipeline(steps), grid, scoring="f1_macro", cv=cv, refit=False)
    for name in ("ionosphere", "sonar", "haberman", "german"):
        data = load_dataset(name)
        with threadpool_limits(1):
            start = time.process_time()
            scores = tune("separating", data, grid=GRID, cv=cv).scores["score"]
            middle = time.process_time()
            expected = search.fit(data.X, data.y).cv_results_["mean_test_score"]
            ours, theirs = middle - start, time.process_time() - middle
        detail = f"{ours:.1f} s against {theirs:.1f} s"
        yield Measurement(f"Times as fast on {name}", theirs / ours, at_least=4, detail=detail)
        gap = np.abs(scores - expected).max()
        yield Measurement(f"Largest difference of a cell on {name}", gap, at_most=1e-9)
