"""The reference model's lead over every other built-in method, on a folder of two-class tables.

Set OVERLAPCORE_ARENA to the folder. Each CSV file has its class last, and `positive` is the class
of interest. Whatever is tuned, in any method, is tuned for minority F1. To let an interrupted run
carry on, set OVERLAPCORE_ARENA_CHECKPOINTS to another folder.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.harness import Measurement
from overlapcore import Study, compare_many
from overlapcore.experiments.methods import METHODS, Family

FOLDER = "OVERLAPCORE_ARENA"
CHECKPOINTS = "OVERLAPCORE_ARENA_CHECKPOINTS"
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


def mean_scores(study: Study) -> pd.DataFrame:
    """Each method's mean scores and fit time on each set."""
    means = {metric: study.rankings(metric)[0].means.stack() for metric in LEADS}
    seconds = study.fits.groupby(["dataset", "method"])["seconds"].mean()
    return pd.DataFrame(means).rename_axis(seconds.index.names).join(seconds)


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
    if not paths:
        return
    study = compare_many(
        entries(),
        paths,
        cv=5,
        positive="positive",
        n_jobs=-1,
        checkpoints=os.environ.get(CHECKPOINTS),
        tune_metric="f1",
        add_baselines=False,
    )
    # A mean without its hardest sets would flatter a method.
    problems = study.problems
    yield Measurement("Failures", len(problems), at_most=0, detail=" ".join(problems))
    yield from measurements(mean_scores(study))
