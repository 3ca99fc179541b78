import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler

from overlapcore.experiments.runner import run_experiment
from overlapcore.models.detector import OverlapDetector
from overlapcore.reports import breakdown


@pytest.fixture(scope="module")
def data(table):
    return table(a=120, b=60)


@pytest.fixture(scope="module")
def results(spec, data):
    return run_experiment(spec(), data)


def mean(results, metric):
    return results.scores.query("metric == @metric")["value"].mean()


def test_the_areas_under_the_curves_are_the_reported_scores(results):
    curves = breakdown.curves(results, results.levels[0])
    assert curves["roc"].mean() == pytest.approx(mean(results, "roc_auc"), abs=0.01)
    assert curves["precision"].mean() == pytest.approx(mean(results, "average_precision"), abs=0.02)


def test_regions_come_from_the_training_rows_and_are_scored_apart(results, data):
    rows = results.predictions().sort_values("row")
    inside, covered = np.empty((2, len(rows)), dtype=bool)
    for fold in range(3):
        test = (rows["fold"] == fold).to_numpy()
        X = StandardScaler().fit(data.X[~test]).transform(data.X)
        member = OverlapDetector().fit(X[~test], data.y[~test]).membership(X[test])
        inside[test] = member.all(axis=1)
        covered[test] = np.where(data.y[test] == "a", member[:, 0], member[:, 1])
    assert rows["in_overlap"].tolist() == inside.tolist()
    level = results.levels[0]
    assert breakdown.overlap_shares(results, level) == (inside.mean(), covered.mean())
    expected = [
        f1_score(r["true"], r["predicted"], pos_label="b") for r in (rows[inside], rows[~inside])
    ]
    ours = breakdown.by_region(results, "f1", level)[["inside", "outside"]]
    assert ours.iloc[0].tolist() == pytest.approx(expected)


def test_repeats_leave_the_confusion_matrix_at_the_thinned_row_count(spec, data):
    results = run_experiment(spec(repeats=3, ratios=[4]), data)
    matrix = breakdown.confusion(results, results.contenders[0], results.levels[0])
    assert matrix.sum(axis=1).tolist() == pytest.approx([120, 30])
