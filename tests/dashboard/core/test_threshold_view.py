import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from overlapcore.dashboard.core.fits.threshold_view import Ranked, ThresholdView
from overlapcore.experiments.out_of_fold import OutOfFold


def view(truth, probability, flagged, repeats=1, **terms):
    truth, probability, flagged = (np.tile(each, repeats) for each in (truth, probability, flagged))
    tested = OutOfFold(truth > 0, probability, probability, flagged > 0, repeats, "these")
    return ThresholdView(tested, Ranked(truth > 0, probability), "yes", "#000000", "fair", **terms)


def part(scene, meta):
    return next(trace for trace in scene.figure["data"] if trace.get("meta") == meta)


@pytest.mark.parametrize("repeats", [1, 3])
def test_the_counts_and_the_cost_by_hand(repeats):
    rows = [1, 1, 0, 1, 0, 0], [0.9, 0.6, 0.6, 0.4, 0.4, 0.1], [1, 0, 0, 0, 0, 0]
    # A row at the threshold is not flagged: two found, one missed, one false alarm.
    scene = view(*rows, repeats, cost=10, budget=0.5).scene(0.4)
    assert part(scene, "counts")["text"] == [f"<b>{count}</b>" for count in (2, 1, 1, 2)]
    assert [(each.label, each.value, each.detail) for each in scene.readouts[:4]] == [
        ("Total cost", "11", "20 fair"),
        ("Recall", "0.67", "0.33 fair"),
        ("Precision", "0.67", "1.00 fair"),
        ("Flagged, of 3 allowed", "3", "1 fair"),
    ]
    assert scene.readouts[-1].value == f"{(0.01 + 0.16 + 0.36 + 0.36 + 0.16 + 0.01) / 6:.3f}"


def test_precision_by_recall_is_scikit_learn_s():
    rng = np.random.default_rng(0)
    truth = rng.random(200) < 0.2
    score = (rng.normal(size=200) + truth).round(1)
    precision, recall, _ = precision_recall_curve(truth, score)
    expected = np.column_stack([recall, precision])[-2::-1]
    np.testing.assert_allclose(Ranked(truth, score).precision_by_recall[1:], expected)


def test_no_point_of_the_reliability_curve_rests_on_a_handful_of_rows():
    probability = np.repeat([0.05, 0.35, 0.55, 0.95], [40, 20, 10, 2])
    truth = np.r_[np.arange(40) < 4, np.arange(32) < 16]
    line = part(view(truth, probability, truth).scene(0.5), "reliability")
    assert line["x"] == pytest.approx([0.05, (7 + 5.5 + 1.9) / 32])
    assert line["y"] == pytest.approx([0.1, 0.5])


def test_scores_at_the_methods_own_threshold_are_not_called_flattering():
    shown = view([1, 0, 0], [0.9, 0.5, 0.1], [1, 0, 0])
    assert "These scores are fair." in shown.scene(0.7).note
    assert "report the scores fair." in shown.scene(0.3).note


def test_no_threshold_moves_the_axes():
    shown = view([1, 0, 0], [0.9, 0.5, 0.1], [1, 0, 0], cost=3)
    assert shown.scene(0).figure["layout"] == shown.scene(1).figure["layout"]


def test_the_marker_of_a_high_cost_is_at_its_place_on_the_axis():
    # Flagging all 21 rows makes 20 errors, and flagging none makes 1.
    figure = view([1] + [0] * 20, np.full(21, 0.5), np.zeros(21)).scene(0).figure
    axis = figure["layout"]["yaxis3"]
    (marker,) = (t for t in figure["data"] if t["yaxis"] == "y3" and t["mode"] == "markers")
    assert marker["y"] == pytest.approx([axis["tickvals"][axis["ticktext"].index("20")]], abs=1e-3)
    assert marker["y"][0] < axis["range"][1]
