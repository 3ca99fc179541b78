import os

# The suite runs one worker per core; BLAS threads on top of that only fight each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
import pytest

from overlapcore.data.dataset import Dataset
from overlapcore.data.source import Source
from overlapcore.experiments.spec import ExperimentSpec


@pytest.fixture(scope="session")
def table():
    """Gaussian classes of the given sizes, `shift` apart. The last is the positive class."""

    def make(shift=1.5, features=2, seed=0, **sizes):
        y = pd.Series(np.repeat(list(sizes), list(sizes.values())), name="label", dtype="str")
        X = np.random.default_rng(seed).normal(size=(len(y), features))
        X[:, 0] += shift * pd.factorize(y)[0]
        frame = pd.DataFrame(X).add_prefix("x")
        return Dataset(frame, y, Source("file", "table.csv"), positive=list(sizes)[-1])

    return make


@pytest.fixture(scope="session")
def spec():
    def make(**settings):
        quick = {"methods": ["plain"], "learners": ["nb"], "folds": 3, "add_baselines": False}
        return ExperimentSpec(source=Source("file", "table.csv"), **quick | settings)

    return make
