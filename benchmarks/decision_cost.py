"""The default model's out-of-fold cost against logistic regression's, when a miss costs 10.

Set OVERLAPCORE_COST_TABLE to a two-class table, such as one of customer churn.
"""

import os
from collections.abc import Iterator

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier

from benchmarks.harness import Measurement
from overlapcore import Results, compare, load_dataset
from overlapcore.defaults import PREDICTING_METHOD

TABLE = "OVERLAPCORE_COST_TABLE"
COST = 10


def total_cost(results: Results) -> int:
    rows = results.predictions()
    positive, flagged = (rows[name] == results.positive for name in ("true", "predicted"))
    return int(COST * (positive & ~flagged).sum() + (flagged & ~positive).sum())


def run() -> Iterator[Measurement]:
    if TABLE not in os.environ:
        print(f"  skipped: set {TABLE} to a table")
        return
    data = load_dataset(os.environ[TABLE])
    rule = FixedThresholdClassifier(
        LogisticRegression(max_iter=1000),
        threshold=1 / (1 + COST),
        pos_label=data.positive,
        response_method="predict_proba",
    )
    theirs = total_cost(compare(rule, data))
    ours = total_cost(compare(PREDICTING_METHOD, data, cost=COST, add_baselines=False))
    yield Measurement(
        "cost of the default, over logistic regression's",
        ours / theirs,
        at_most=1.03,
        detail=f"{ours:,} against {theirs:,}, on the same 10 folds",
    )
