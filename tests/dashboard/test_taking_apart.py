"""The runs behind the Schemes and Ensemble pages, against estimators fitted on their own."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from overlapcore import load_dataset
from overlapcore.dashboard.core.fits.holdout import on_all_features, on_two_features, split_dataset
from overlapcore.dashboard.core.fits.method_fits import SchemeSettings, rules_text, run_schemes
from overlapcore.dashboard.ensemble.axes import ColumnAxes
from overlapcore.dashboard.ensemble.fits import (
    PLAIN,
    WEIGHTED,
    EnsembleSettings,
    run_ensemble,
)
from overlapcore.dashboard.overlap.painting import Painting
from overlapcore.data.generators import generate
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.schemes.four import HierarchicalClassifier
from overlapcore.plotting.projection import on_features
from overlapcore.plotting.theme import Palette

MOONS = generate("moons", GeneratorSettings(overlap=0.7, ratio=4, rows=240))


def projected(data):
    return on_two_features(data, split_dataset(data), on_features(data, encode(data)))


def test_the_flow_and_the_errors_are_those_of_a_scheme_fitted_alone():
    rows = projected(MOONS)
    run = run_schemes(MOONS, rows, SchemeSettings(learner="nb", first_class="B"))
    alone = HierarchicalClassifier(GaussianNB(), first_class="B").fit(rows.train, rows.train_labels)
    wrong, route = alone.predict(rows.test) != rows.test_labels, alone.route(rows.test)
    detector = OverlapDetector().fit(rows.train, rows.train_labels)
    overlap, inside = detector.in_overlap(rows.train), detector.in_overlap(rows.test)

    flow = run.flow("hierarchical")
    second = np.sum(overlap | (rows.train_labels == "B"))
    trained = [len(model.rows) for model in run.schemes["hierarchical"].models_]
    assert trained == [160, second, overlap.sum()]
    assert flow["decided"].tolist() == [np.sum(route == name) for name in flow.index]
    assert flow["wrong"].tolist() == [wrong[route == name].sum() for name in flow.index]
    assert run.errors("hierarchical") == (wrong[inside].sum(), wrong[~inside].sum())
    own = detector.membership(rows.test)[np.arange(80), (rows.test_labels == "B").astype(int)]
    assert run.coverage == own.mean()


@pytest.mark.parametrize("learner", ["c45", "ripper"])
@pytest.mark.parametrize("one_against_all", [False, True])
def test_thresholds_are_in_the_units_of_the_axes(learner, one_against_all):
    left = np.column_stack([np.linspace(100, 140, 30), np.zeros(30)])
    data = Painting().add(left, "A").add(left[:15] + np.array([50, 0]), "B").dataset
    rows, settings = (
        projected(data),
        SchemeSettings(learner=learner, one_against_all=one_against_all),
    )
    plain = run_schemes(data, rows, settings).models["plain"].estimator_
    text = rules_text(plain, rows, np.arange(30), rows.train_labels)
    assert 130 < float(re.search(r"x1 [<>=]+ ([\d.]+)", text)[1]) < 160
    assert re.search(r"x1 >=? [\d.]+: B \(10 of 10 right\)", text)


@pytest.mark.parametrize("learner", ["c45", "ripper"])
def test_the_rules_shown_are_those_of_the_fitted_model_but_for_their_units(learner):
    data = load_dataset("ionosphere")
    rows = on_all_features(data, split_dataset(data))
    for model in (
        run_schemes(data, rows, SchemeSettings(learner=learner)).schemes["separating"].models_
    ):
        fitted = model.estimator.describe(rows.features)
        shown = rules_text(model.estimator, rows, model.rows, model.targets)
        assert re.sub(r"[<>=] \S+", "", shown) == re.sub(r"[<>=] \S+", "", fitted)


@pytest.mark.parametrize("learner", ["c45", "ripper"])
def test_a_table_s_rules_are_in_its_own_units_though_its_axes_are_standardised(page, learner):
    income = np.r_[np.linspace(20_000, 30_000, 40), np.linspace(50_000, 60_000, 20)]
    table = pd.DataFrame({"income": income, "age": np.arange(60) % 7, "class": income > 40_000})
    run = page("schemes", load_dataset(table), learner=learner, **{"schemes-tab": "rules"})
    threshold = re.search(r"income [<>=]+ ([\d.,e+]+)", run.app.code[0].value)[1]
    assert 29_000 < float(threshold.replace(",", "")) < 52_000


def test_unanimous_hard_votes_do_not_pass_a_threshold_of_one(page):
    query = {"stage": "threshold", "votes": "hard", "threshold": 1, "ratio": 11}
    scene = page("ensemble", **query).scene("ensemble")
    shaded = [
        np.array([t["x"], t["y"]]) for t in scene["data"] if t.get("fill") and t["xaxis"] == "x"
    ]
    area = sum(x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in shaded) / 2
    width, height = (np.ptp(scene["layout"][axis]["range"]) for axis in ("xaxis", "yaxis"))
    assert area == pytest.approx(width * height, rel=0.01)
    assert "finds 0 of" in scene["note"]


def test_a_tree_names_the_overlap_and_not_its_code():
    rows = projected(MOONS)
    model = run_schemes(MOONS, rows, SchemeSettings(learner="c45")).schemes["merging"].models_[0]
    answers = re.findall(
        r": (\w+) \(", rules_text(model.estimator, rows, model.rows, model.targets)
    )
    assert set(answers) == {"A", "B", "overlap"}


@pytest.mark.parametrize("positive", ["A", "B"])
@pytest.mark.parametrize("voting", ["soft", "hard"])
def test_the_surfaces_are_the_models_own_scores_for_the_positive_class(positive, voting):
    rows = projected(replace(MOONS, positive=positive))
    run = run_ensemble(rows, EnsembleSettings(C=10, voting=voting))
    surfaces = ColumnAxes(run, Palette(("A", "B")), rows)
    points = rows.scaler.transform(surfaces.grid.points[::37])
    for name, model in run.models.items():
        expected = model.decision_function(points) * (1 if positive == "B" else -1)
        np.testing.assert_allclose(surfaces.of_models[name].ravel()[::37], expected, atol=1e-8)
    assert (run.majority, run.minority) == ("A", "B")


def test_the_single_svms_share_the_members_settings_and_follow_the_threshold():
    rows = projected(MOONS)
    run = run_ensemble(rows, EnsembleSettings(C=10, gamma=2.0))
    for name, weight in ((PLAIN, None), (WEIGHTED, "balanced")):
        svm = SVC(C=10, gamma=2.0, class_weight=weight).fit(rows.train, rows.train_labels)
        expected = confusion_matrix(rows.test_labels == "B", svm.decision_function(rows.test) > 0.4)
        np.testing.assert_array_equal(run.outcome(name, 0.4).confusion, expected)


def test_every_majority_row_is_dealt_for_the_first_time_exactly_once():
    run = run_ensemble(projected(MOONS), EnsembleSettings())
    reused = sum(len(run.reused_rows(member)) for member in range(5))
    assert reused > 0
    assert run.subset_sizes.sum() - reused == 128


def test_a_cluster_border_runs_midway_between_two_means():
    majority = [[x, y] for x in (-3, 1) for y in (-0.1, 0, 0.1) for _ in range(4)]
    rows = projected(Painting().add(majority, "A").add([[0, 2], [0, 3], [0, 4]], "B").dataset)
    cells = ColumnAxes(
        run_ensemble(rows, EnsembleSettings()), Palette(("A", "B")), rows
    ).cluster_cells
    (x0, y0), (x1, y1), _ = cells
    assert x0 - y0 * (x1 - x0) / (y1 - y0) == pytest.approx(-1, abs=0.05)
