"""C4.5 and RIPPER against Weka's accuracy and size, and against scikit-learn's tree for speed."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Measurement, best_time
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_dataset
from overlapcore.models.rules.c45 import C45Classifier
from overlapcore.models.rules.ripper import RipperClassifier

# Weka 3.6.14 with its defaults: 10-fold accuracy in % (mean of three seeds), and size on all rows.
WEKA = pd.DataFrame.from_dict(
    {
        "ionosphere": (89.6, 18, 90.0, 7),
        "fourclass": (98.8, 17, 97.4, 9),
        "sonar": (73.4, 18, 74.4, 3),
        "transfusion": (77.8, 9, 77.9, 3),
        "splice": (94.2, 28, 93.2, 8),
        "pima": (74.8, 20, 74.9, 4),
        "german": (73.8, 84, 75.0, 6),
        "glass": (78.3, 11, 80.0, 5),
        "balance": (77.8, 52, 80.5, 12),
        "vehicle": (71.7, 98, 68.0, 17),
    },
    orient="index",
    columns=["J48", "J48 size", "JRip", "JRip size"],
)


class Contest(NamedTuple):
    name: str
    rival: str
    build: Callable[[int], Any]
    size: Callable[[Any], int]
    slowest: float


CONTESTS = (
    Contest("C4.5", "J48", lambda _: C45Classifier(), lambda model: model.n_leaves_, 25),
    Contest("RIPPER", "JRip", RipperClassifier, lambda model: len(model.rules_), 100),
)


def run() -> Iterator[Measurement]:
    datasets = {name: load_dataset(name) for name in WEKA.index if CATALOGUE[name].available}
    tables = {name: (data.X.to_numpy(), data.labels) for name, data in datasets.items()}
    entropy_tree = DecisionTreeClassifier(criterion="entropy")
    baseline = best_time(partial(entropy_tree.fit, *tables["german"]), repeats=10)
    for contest in CONTESTS:
        seconds = best_time(partial(contest.build(0).fit, *tables["german"]), repeats=10)
        yield Measurement(
            f"{contest.name} fit on german, in entropy-tree fits",
            seconds / baseline,
            at_most=contest.slowest,
            detail=f"{seconds * 1000:.0f} ms",
        )
        yield from _against_weka(contest, tables)


def _against_weka(contest: Contest, tables: dict[str, tuple]) -> Iterator[Measurement]:
    weka = WEKA.loc[list(tables)]
    gaps = [_accuracy(contest, *table) for table in tables.values()] - weka[contest.rival]
    sizes = [contest.size(contest.build(0).fit(*table)) for table in tables.values()]
    ratios = sizes / weka[f"{contest.rival} size"]
    title = f"{contest.name} minus {contest.rival}, points of accuracy"
    yield Measurement(f"{title}, mean", gaps.mean(), at_least=-1, detail=f"{len(gaps)} of 10 sets")
    yield Measurement(f"{title}, worst", gaps.min(), at_least=-4, detail=str(gaps.idxmin()))
    yield Measurement(
        f"{contest.name} size over {contest.rival}'s, geometric mean",
        np.exp(np.log(ratios).mean()),
        at_least=2 / 3,
        at_most=3 / 2,
        detail=f"from {ratios.min():.2f} to {ratios.max():.2f}",
    )


def _accuracy(contest: Contest, X: np.ndarray, y: np.ndarray) -> float:
    scores = [
        cross_val_score(
            contest.build(seed), X, y, cv=StratifiedKFold(10, shuffle=True, random_state=seed)
        )
        for seed in range(3)
    ]
    return 100 * float(np.mean(scores))
