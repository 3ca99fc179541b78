import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from overlapcore.errors import InputError
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.prediction import predict
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import load_dataset
from overlapcore.io.matching import NewRows


def run(data, X, method="plain", learner="nb", **settings):
    spec = ExperimentSpec(source=data.source, methods=[method], learners=[learner], **settings)
    X = X.reset_index(drop=True)
    return predict(spec, data, NewRows(X, X, ()))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_tells_distant_classes_apart(method):
    data = load_dataset("gaussians", overlap=0, ratio=2, rows=60)
    rows = run(data, data.X.groupby(data.y).mean(), method, "svm").rows
    assert rows["prediction"].tolist() == ["A", "B"]
    assert rows["score"][1] > rows["score"][0]


@pytest.mark.parametrize("name", ["haberman", "wine"])
def test_the_score_is_the_positive_class_of_two_and_the_predicted_of_more(name):
    data = load_dataset(name)
    scaled = (data.X - data.X.mean()) / data.X.std(ddof=0)
    margins = SVC(kernel="linear").fit(scaled, data.y).decision_function(scaled[::9])
    expected = -margins if name == "haberman" else margins.max(axis=1)
    np.testing.assert_allclose(
        run(data, data.X[::9], learner="svm").rows["score"], expected, atol=1e-6
    )


@pytest.mark.parametrize("method", ["balanced-forest", "smote", "class-weights", "undersampling"])
def test_a_probability_averages_the_true_rate_whatever_was_rebalanced(method):
    data, new = (
        load_dataset("gaussians", overlap=0.7, ratio=19, rows=2000, seed=n) for n in (0, 1)
    )
    score = run(data, new.X, method).rows["score"].to_numpy()
    assert score.mean() == pytest.approx(0.05, abs=0.015)
    assert score[new.labels == "B"].mean() > 0.12


def test_too_few_rows_to_calibrate_are_not_called_a_probability():
    data = load_dataset(pd.DataFrame({"x": [1.0, 2, 3, 9], "label": list("aaab")}))
    assert "It is not a probability" in run(data, data.X).notes[0]


def test_a_column_that_gives_the_label_away_is_named():
    data = load_dataset(
        pd.DataFrame({"refund": [0.0, 1.5] * 10, "x": np.arange(20) % 7, "label": list("ab") * 10})
    )
    assert any("'refund' alone gives the label away" in note for note in run(data, data.X).notes)


def test_regions_on_a_line(tmp_path):
    rows = [f"{x},a\n{x + 6},b\n" for x in range(11)]
    (path := tmp_path / "line.csv").write_text("x,label\n" + "".join(rows))
    found = run(load_dataset(path), pd.DataFrame({"x": [3.0, 8.0, 40.0]}), width=2).rows
    assert found["region"].tolist() == ["non-overlap", "overlap", "inside no boundary"]


def test_a_two_class_method_needs_a_class_against_the_rest():
    data = load_dataset("wine")
    with pytest.raises(InputError, match="takes two classes"):
        run(data, data.X[:1], "sce-svm")
    found = run(data, data.X.iloc[[0, -1]], "sce-svm", against_rest="class_0")
    assert found.predicted.tolist() == ["class_0", "not class_0"]
