"""The runner against a loop of ``cross_validate`` over the same estimators, on the same folds."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.harness import Measurement, best_time
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_dataset
from overlapcore.models.rows import Rows

METHODS = ("plain", "discarding", "merging", "hierarchical", "separating")
LEARNERS = ("nb", "knn", "svm", "rbf-svm")
SCORING = (
    "f1_macro",
    "f1",
    "balanced_accuracy",
    "roc_auc",
    "average_precision",
    "matthews_corrcoef",
)
"""As many as the six main metrics. The runner computes nine, and the regions besides."""


def spec_for(data: Dataset) -> ExperimentSpec:
    """With the loop's own folds: by default, ionosphere's two copies of a row would share one."""
    return ExperimentSpec(source=data.source, methods=METHODS, learners=LEARNERS, plain_folds=True)


def loop(data: Dataset) -> list[float]:
    spec, X = spec_for(data), data.X.to_numpy()
    # 0 and 1 in the classes' order: the quickest labels for scikit-learn.
    y = np.unique(data.labels, return_inverse=True)[1]
    folds = StratifiedKFold(spec.folds, shuffle=True, random_state=spec.seed)
    scores = []
    for contender in spec.contenders:
        built = contender.build(EstimatorFactory(spec, data, Rows(X), 0, METRICS["macro_f1"]))
        # The loop gets the bare learner, without the wrapper through which the runner shares it.
        model = make_pipeline(
            StandardScaler(), built.estimator if contender.key == "plain" else built
        )
        scores += list(cross_validate(model, X, y, cv=folds, scoring=SCORING)["test_f1_macro"])
    return scores


def run() -> Iterator[Measurement]:
    # Pima is not bundled. In transfusion, its nearest in size, round-off breaks 5-NN's many ties.
    names = ["pima" if CATALOGUE["pima"].available else "sonar", "ionosphere", "german"]
    tables = [load_dataset(name) for name in names]
    theirs: list[float] = []
    ours: list[float] = []
    with threadpool_limits(1):
        slow = best_time(lambda: [theirs.extend(loop(data)) for data in tables], repeats=1)

    def compare(executor: Executor) -> None:
        results = [run_experiment(spec_for(data), data, executor) for data in tables]
        ours[:] = [v for each in results for v in each.scores.query("metric == 'macro_f1'").value]

    cold = best_time(partial(from_cold, compare), repeats=2)
    detail = f"{', '.join(names)}: {cold:.1f} s against {slow:.1f} s"
    yield Measurement("over the loop, from a cold start", cold / slow, at_most=0.25, detail=detail)
    gap = float(np.abs(np.subtract(ours, theirs)).max())
    yield Measurement("largest difference in a fold's macro-F1", gap, at_most=1e-9)

    small = partial(run_experiment, ExperimentSpec(source=tables[-1].source), tables[-1])
    default, one = (best_time(partial(from_cold, small, workers)) for workers in (None, 1))
    detail = f"{default:.2f} s against {one:.2f} s, or {best_time(small):.2f} s with no executor"
    yield Measurement("a small run, over one worker's", default / one, at_most=1, detail=detail)


def from_cold(work: Callable[[Executor], object], workers: int | None = None) -> None:
    """As a command does it: the workers start for this run, and end with it."""
    with open_executor(workers) as executor:
        work(executor)
