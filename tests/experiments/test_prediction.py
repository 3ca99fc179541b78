import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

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
    chances = GaussianNB().fit(scaled, data.y).predict_proba(scaled[::9])
    expected = chances[:, 0] if name == "haberman" else chances.max(axis=1)
    np.testing.assert_allclose(run(data, data.X[::9]).rows["score"], expected)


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
