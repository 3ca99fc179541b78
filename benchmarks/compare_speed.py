"""The runner against a loop of ``cross_validate`` over the same estimators, on the same folds."""

from collections.abc import Iterator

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
    # Pima may not be bundled; transfusion is the nearest in size that is.
    names = ["pima" if CATALOGUE["pima"].available else "transfusion", "ionosphere", "german"]
    tables = [load_dataset(name) for name in names]
    theirs: list[float] = []
    ours: list[float] = []
    with threadpool_limits(1):
        slow = best_time(lambda: [theirs.extend(loop(data)) for data in tables], repeats=1)
    with open_executor(workers=2) as executor:

        def compare() -> None:
            results = [run_experiment(spec_for(data), data, executor) for data in tables]
            ours[:] = [
                v for each in results for v in each.scores.query("metric == 'macro_f1'").value
            ]

        cold = best_time(compare, repeats=1)
        warm = best_time(compare, repeats=2)
    detail = f"{', '.join(names)}: {slow:.1f} s against {warm:.1f} s"
    yield Measurement("times faster than the loop, on two workers", slow / warm, 4, detail=detail)
    yield Measurement("the same, with the workers' start-up", slow / cold, detail=f"{cold:.1f} s")
    gap = float(np.abs(np.subtract(ours, theirs)).max())
    yield Measurement("largest difference in a fold's macro-F1", gap, at_most=1e-9)
