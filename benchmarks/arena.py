"""The reference model's lead over every other built-in method, on a folder of two-class tables.

Set OVERLAPCORE_ARENA to the folder. Each CSV file has its class last, and `positive` is the class
of interest. Whatever is tuned, in any method, is tuned for minority F1.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.harness import Measurement
from overlapcore import compare, load_dataset
from overlapcore.experiments.methods import METHODS, Family

FOLDER = "OVERLAPCORE_ARENA"
LEADS = {"f1": 0.02, "average_precision": 0.04}
DEFAULT_LEARNER = "svm"
STRONG_LEARNERS = ("rbf-svm", "random-forest", "boosted-trees")
FOREST = "plain + random-forest"


def entries() -> dict[str, Any]:
    """Every method with the default learner and an RBF SVM; the simple ones with trees too."""
    found: dict[str, Any] = {}
    for key, method in METHODS.items():
        strong = STRONG_LEARNERS if method.family == Family.SIMPLE else STRONG_LEARNERS[:1]
        if method.takes_learner:
            found |= {f"{key} + {each}": (key, each) for each in (DEFAULT_LEARNER, *strong)}
        else:
            found[key] = key
    return found


def mean_scores(path: Path, methods: dict[str, Any]) -> pd.DataFrame:
    """Each method's mean scores and fit time over five folds of one table."""
    results = compare(
        methods,
        load_dataset(path),
        cv=5,
        positive="positive",
        n_jobs=-1,
        tune_metric="f1",
        add_baselines=False,
    )
    scores = results.scores.pivot_table("value", "method", "metric")[list(LEADS)]
    return scores.join(results.fits.groupby("method")["seconds"].mean())


def measurements(table: pd.DataFrame) -> Iterator[Measurement]:
    """`table` has a row for each set and method."""
    means = table.groupby("method").mean()
    for metric, lead in LEADS.items():
        ours, rivals = means[metric]["reference"], means[metric].drop("reference").nlargest(6)
        listed = ", ".join(f"{name} {score:.3f}" for name, score in rivals.items())
        detail = f"reference {ours:.3f}; {listed}"
        yield Measurement(f"Lead in {metric}", ours - rivals.max(), at_least=lead, detail=detail)
    seconds = table["seconds"].unstack()
    forests = seconds["reference"] / seconds[FOREST]
    detail = f"at most {forests.max():.1f}, on {forests.idxmax()}"
    yield Measurement("A fit, in default random forests", forests.mean(), at_most=8, detail=detail)


def run() -> Iterator[Measurement]:
    paths = sorted(Path(os.environ[FOLDER]).glob("*.csv")) if FOLDER in os.environ else []
    yield Measurement("Sets", len(paths), detail=f"the CSV files in the folder that {FOLDER} names")
    if paths:
        yield from measurements(pd.concat({p.stem: mean_scores(p, entries()) for p in paths}))
