"""Whether the diagnosis is right on known problems, finds flipped labels, and stays quick.

For the flipped labels, set OVERLAPCORE_FLIPPED to a two-class table, such as Telco churn.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from benchmarks import bayes_error
from benchmarks.harness import Measurement
from benchmarks.large_tables import TABLES, write_table
from overlapcore import Preprocessor, diagnose, load_dataset

TABLE = "OVERLAPCORE_FLIPPED"
FLIPS = 100
SEPARABLE = 0.01
"""The highest Bayes error of a problem that counts as separable."""


def known_problems() -> Iterator[Measurement]:
    misses, covered = [], []
    for _, _, true, X, y in bayes_error.problems():
        errors = diagnose(X, y).errors
        assert errors
        misses.append(abs(errors.best - true))
        covered.append(errors.interval[0] <= true <= errors.interval[1])
    detail = f"worst {max(misses):.3f}; in {sum(covered)} of {len(covered)} intervals"
    yield Measurement("Mean miss from the Bayes error", np.mean(misses), None, 0.025, detail)


def separable_problems() -> Iterator[Measurement]:
    rng, wrong, tried = np.random.default_rng(0), [], 0
    for (name, classes), idle in product(bayes_error.shapes(0.3).items(), (0, 50)):
        if bayes_error.bayes_error(classes, rng) > SEPARABLE:
            continue
        X = np.vstack([each.draw(n, rng) for each, n in zip(classes, (680, 120), strict=True)])
        found = diagnose(np.hstack([X, rng.normal(size=(800, idle))]), np.arange(800) >= 680)
        tried += 1
        if found.trouble != "imbalance":
            wrong.append(f"{name}, {idle} noise columns: {found.trouble}")
    detail = "; ".join([f"of {tried}", *wrong])
    yield Measurement("Separable tables called otherwise", len(wrong), at_most=0, detail=detail)


def noise() -> Iterator[Measurement]:
    rng = np.random.default_rng(0)
    cases = list(product((40, 100, 300, 800), (2, 10, 50), ((1, 1), (3, 1), (2, 1, 1))))
    troubles = [
        diagnose(
            rng.normal(size=(rows, columns)), np.resize(np.repeat(range(len(mix)), mix), rows)
        ).trouble
        for rows, columns, mix in cases
    ]
    wrong = len(cases) - troubles.count("no signal")
    yield Measurement("Noise called learnable", wrong, at_most=0, detail=f"of {len(cases)}")


def flipped_labels() -> Iterator[Measurement]:
    if TABLE not in os.environ:
        return
    data, ours, logistic = load_dataset(os.environ[TABLE]), [], []
    for seed in range(10):
        flipped = np.random.default_rng(seed).permutation(len(data.y)) < FLIPS
        second = (data.labels == data.classes[1]) ^ flipped
        y = data.y.mask(second, data.classes[1]).where(second, data.classes[0])
        top = diagnose(replace(data, y=y)).suspects.row.head(FLIPS)
        ours.append(top.isin(data.y.index[flipped] + 1).sum())
        model = make_pipeline(Preprocessor(), LogisticRegression(max_iter=1000))
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        chance = cross_val_predict(model, data.X, second, cv=folds, method="predict_proba")[:, 1]
        logistic.append(flipped[np.argsort(np.where(second, chance, 1 - chance))[:FLIPS]].sum())
    detail = "the target is logistic regression's count"
    yield Measurement("Flips in the top 100", np.mean(ours), np.mean(logistic), detail=detail)


def large_table() -> Iterator[Measurement]:
    """The SVDD and neighbour measures come first, and all the models after them."""
    with TemporaryDirectory() as folder:
        write_table(path := Path(folder) / "table.csv", *TABLES[0])
        data = load_dataset(path)
    began, start = {}, time.process_time()
    diagnose(data, progress=lambda _, stage: began.update({stage: time.process_time() - start}))
    whole, measures = time.process_time() - start, began["Testing learners on unseen rows"]
    name = f"Time on {len(data.y):,} rows, over that without the models"
    yield Measurement(name, whole / measures, at_most=2, detail=f"{whole:.0f} s of CPU")


def run() -> Iterator[Measurement]:
    for part in (known_problems, separable_problems, noise, flipped_labels, large_table):
        yield from part()
