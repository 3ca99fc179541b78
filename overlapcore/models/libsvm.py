"""libsvm on a kernel matrix, as ``SVC`` and ``OneClassSVM`` call it.

Their checks take twenty times as long as a small fit, and a search makes thousands. This is the one
use of scikit-learn's private binding, and `tests/models/test_linear_svm.py` holds it to theirs.
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import _libsvm

from overlapcore.arrays import Floats, Indices, Mask

C_SVC, ONE_CLASS = 0, 2


class Dual(NamedTuple):
    """libsvm's own solution. A pair of classes' decision is positive for the first."""

    support: Indices
    per_class: Indices
    coefficients: Floats
    intercepts: Floats
    converged: bool


def solve(kind: int, kernel: Floats, codes: Indices | Mask | None = None, **settings: Any) -> Dual:
    _libsvm.set_verbosity_wrap(0)
    targets = np.ones(len(kernel)) if codes is None else codes.astype(float)
    support, _, per_class, coefficients, intercepts, _, _, status, _ = _libsvm.fit(
        kernel, targets, kind, "precomputed", **settings
    )
    return Dual(support, per_class, coefficients, intercepts, converged=status == 0)
