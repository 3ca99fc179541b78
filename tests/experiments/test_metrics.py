import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.scorers import positive_score, scorer

UNCALIBRATED = [key for key, metric in METRICS.items() if not metric.calibrated]


def reference(truth, predicted, score, positive):
    one = {"labels": [positive], "average": "macro", "zero_division": 0}
    return {
        "macro_f1": metrics.f1_score(truth, predicted, average="macro"),
        "f1": metrics.f1_score(truth, predicted, **one),
        "g_mean": geometric_mean_score(truth, predicted),
        "roc_auc": metrics.roc_auc_score(truth == positive, score),
        "average_precision": metrics.average_precision_score(truth == positive, score),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
        "precision": metrics.precision_score(truth, predicted, **one),
        "recall": metrics.recall_score(truth, predicted, **one),
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
    }


@pytest.mark.parametrize("seed", range(12))
def test_every_metric_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    classes = np.array(list("abcd"))[: 2 + seed % 3]
    truth = np.r_[classes, rng.choice(classes, 40)]
    predicted = rng.choice(classes[: 1 if seed < 3 else None], len(truth))
    tied_scores = rng.integers(0, 6, len(truth))
    positive = rng.choice(classes)
    outcome = Outcome.of(truth, predicted, positive, tied_scores)
    ours = {key: METRICS[key].compute(outcome) for key in UNCALIBRATED}
    assert ours == pytest.approx(reference(truth, predicted, tied_scores, positive))


def test_ranking_metrics_are_undefined_without_a_positive_row():
    outcome = Outcome.of(["a", "a"], ["a", "b"], "b", [0.1, 0.9])
    assert np.isnan(METRICS["roc_auc"].compute(outcome))
    assert np.isnan(METRICS["average_precision"].compute(outcome))


@pytest.mark.parametrize("learner", [GaussianNB(), SVC()])
@pytest.mark.parametrize(("n_classes", "positive"), [(2, "a"), (2, "b"), (3, "b")])
def test_scores_and_scorers_point_to_the_positive_class(learner, n_classes, positive):
    X, codes = make_classification(
        90, 4, n_classes=n_classes, n_clusters_per_class=1, class_sep=1.5, random_state=0
    )
    y = np.array(list("abc"))[codes]
    model = learner.fit(X, y)
    expected = reference(y, model.predict(X), positive_score(model, X, positive), positive)
    assert expected["roc_auc"] > 0.85
    ours = {key: scorer(METRICS[key], positive)(model, X, y) for key in UNCALIBRATED}
    assert ours == pytest.approx(expected)


def test_a_scorer_finds_the_positive_class_when_the_rows_lack_another():
    model = GaussianNB().fit([[0], [1], [10], [11], [20], [21]], list("aabbcc"))
    assert scorer(METRICS["roc_auc"], "c")(model, [[10], [11], [20], [21]], list("bbcc")) == 1
