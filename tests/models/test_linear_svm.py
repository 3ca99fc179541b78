import numpy as np
import pytest
from sklearn.svm import SVC

from overlapcore.models.linear_svm import LIBSVM_ROWS, LinearSVM


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [LIBSVM_ROWS, LIBSVM_ROWS + 1])
@pytest.mark.parametrize("shares", [(0.75, 0.25), (0.5, 0.3, 0.2)], ids=str)
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_either_solver_gives_libsvms_answers(rows, shares, class_weight):
    rng = np.random.default_rng(0)
    y = rng.choice(len(shares), rows, p=shares)
    X = rng.normal(size=(rows, 4)) + 1.2 * np.eye(4)[y] + 3
    ours = LinearSVM(class_weight=class_weight).fit(X, y)
    theirs = SVC(kernel="linear", class_weight=class_weight).fit(X, y)
    assert (ours.predict(X) == theirs.predict(X)).mean() > 0.995
    gaps = np.abs(ours.decision_function(X) - theirs.decision_function(X))
    assert np.quantile(gaps, 0.99) < (1e-9 if rows == LIBSVM_ROWS else 0.05)
