"""The SVDD against scikit-learn's one-class SVM, and the approximate fit against the exact one."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.svm import OneClassSVM

from benchmarks.harness import Measurement, best_time
from overlapcore.models.svdd import OUTER, SVDD


def run() -> Iterator[Measurement]:
    yield _surface()
    yield from _large_class(features=2)
    yield from _large_class(features=16)


def _surface() -> Measurement:
    X = np.random.default_rng(0).normal(size=(400, 2))
    svdd = SVDD().fit(X)
    direct = OneClassSVM(nu=svdd.nu, gamma=svdd.gamma_).fit(X)
    ticks = np.linspace(-4, 4, 200)
    points = np.dstack(np.meshgrid(ticks, ticks)).reshape(-1, 2)
    ours = best_time(lambda: svdd.decision_grid(ticks, ticks), repeats=50)
    theirs = best_time(lambda: direct.decision_function(points), repeats=5)
    return Measurement(
        "200×200 surface, times faster than OneClassSVM",
        theirs / ours,
        at_least=100,
        detail=f"{ours * 1000:.2f} ms against {theirs * 1000:.0f} ms",
    )


def _large_class(features: int) -> Iterator[Measurement]:
    X = np.random.default_rng(0).normal(size=(50_000, features))
    exact, approximate = SVDD(solver="exact"), SVDD()
    quicker = best_time(partial(exact.fit, X), repeats=1)
    fast = best_time(partial(approximate.fit, X))
    slow = best_time(partial(OneClassSVM(nu=exact.nu, gamma=exact.gamma_).fit, X), repeats=1)
    agree = np.mean((exact.row_kinds_ == OUTER) == (approximate.row_kinds_ == OUTER))
    name = f"approximate SVDD, 50,000×{features}"
    yield Measurement(f"{name}, share agreeing with exact", float(agree), at_least=0.98)
    yield Measurement(
        f"{name}, times faster than OneClassSVM",
        slow / fast,
        at_least=10,
        detail=f"{fast:.2f} s against {slow:.1f} s, and {quicker:.1f} s for our exact fit",
    )
