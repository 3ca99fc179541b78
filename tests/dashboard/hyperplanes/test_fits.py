from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from overlapcore import fit_hyperplanes
from overlapcore.dashboard.hyperplanes import figures
from overlapcore.dashboard.hyperplanes.fits import (
    PlaneScore,
    PlaneSettings,
    balanced_holdout,
    balanced_projected_holdout,
    balanced_split,
    fit_ratio,
    summarise_seeds,
)
from overlapcore.dashboard.hyperplanes.sections import Section, predicted_area
from overlapcore.data.generators import generate
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings
from overlapcore.hyperplanes.plane import ONE_ANSWER, Plane
from overlapcore.io.loading import load_dataset
from overlapcore.plotting.outlines import Grid
from overlapcore.plotting.projection import Projection, on_features

SQUARE = Projection(
    np.empty((0, 2)), np.array([]), np.arange(0), np.arange(0), ("x", "y"), (-2, 2), (-2, 2)
)


def area_of(path):
    x, y = path.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def test_f1_is_weighted_to_the_ratio():
    # At 10:1 these rows stand for 3 found, 1 missed and 10 false alarms.
    truth = np.repeat([True, False], 4)
    called = np.array([1, 1, 1, 0, 1, 0, 0, 0], dtype=bool)
    assert PlaneScore.of(truth, called, 10) == PlaneScore(0.75, pytest.approx(6 / 17))


def test_planes_are_in_the_pictures_units_and_scored_on_the_true_distribution():
    data = generate("gaussians", GeneratorSettings(ratio=3))
    holdout = balanced_projected_holdout(data, 0, on_features(data, encode(data)))
    projection = holdout.projection
    assert projection.points == pytest.approx(data.X.to_numpy()[projection.rows])
    assert not np.isin(holdout.test[:, 0], holdout.train[:, 0]).any()
    fit = fit_ratio(holdout, 5, PlaneSettings())
    assert (fit.kept_positives, fit.ratio) == (20, 5)
    for name in ("h1", "h2"):
        plane = fit.planes[name]
        recall = norm.cdf(plane.decision_function([1.25, 0]) / np.linalg.norm(plane.w))
        assert fit.scores[name].recall == pytest.approx(recall, abs=0.03)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_pages_planes_are_the_librarys(weighted):
    holdout = balanced_holdout(load_dataset("sonar"), 3)
    ours = fit_ratio(holdout, 4, PlaneSettings(C=0.1, weighted=weighted, seed=3)).planes
    options = {"C": 0.1, "class_weight": "balanced" if weighted else None, "random_state": 3}
    rows = holdout.train, holdout.train_labels
    theirs = fit_hyperplanes(*rows, positive=holdout.positive, keep=0.25, **options)
    for name in ("h1", "h2", "h3", "h4"):
        np.testing.assert_array_equal(ours[name].w, theirs[name].w)


def test_held_out_rows_have_no_say_in_the_planes():
    # Sonar has no copies, so changing its values cannot change which rows are held out.
    data = load_dataset("sonar")
    split = balanced_split(data, seed=0)
    assert not set(split.train) & set(split.test)
    X = data.X.copy()
    X.iloc[split.test] += 50
    spoilt = replace(data, X=X)
    assert balanced_holdout(spoilt, 0).train == pytest.approx(balanced_holdout(data, 0).train)
    before, after = (
        balanced_projected_holdout(each, 0, on_features(each, encode(each), (0, 2)))
        for each in (data, spoilt)
    )
    assert after.train == pytest.approx(before.train)


def test_a_median_needs_five_planes():
    distance = pd.Series([1, 2, 3, 4, 5, np.nan, 1, 2, 3, 4, np.nan, np.nan])
    counted = {"degenerate": distance.isna(), "nearer": distance < 3, "drifted": distance > 4}
    about = {"plane": np.repeat(["h2", "h4"], 6), "ratio": 2, "distance": distance}
    summary = summarise_seeds(pd.DataFrame(about | counted))
    np.testing.assert_array_equal(summary, [[2, 3, 4, 1, 2, 1], [np.nan, np.nan, np.nan, 2, 2, 0]])


def test_the_bayes_boundary_follows_the_thinned_ratio_not_the_datas():
    # For unit Gaussians 2.5 apart it is the line x = ln(ratio)/2.5.
    data = generate("gaussians", GeneratorSettings(ratio=3))
    for ratio in (1, 20):
        line = figures.BayesOdds.of(data, SQUARE).boundary(ratio)
        assert line[:-1, 0] == pytest.approx(np.log(ratio) / 2.5, abs=1e-6)


def test_lines_and_shaded_areas_by_hand():
    # x + y = 2 cuts a corner of area 2 from the square of area 16.
    plane = Plane(np.array([1.0, 1]), -2, ONE_ANSWER, np.arange(0), np.arange(0), False)
    section = Section(SQUARE, {})
    assert section.line(plane).tolist() == [[2, 0], [0, 2]]
    assert len(section.line(plane, level=5)) == 0
    areas = [area_of(predicted_area(plane, section.edge, side)) for side in (False, True)]
    assert areas == pytest.approx([14, 2])
    hole = Grid.over(SQUARE, 160).area(0.5 - np.linalg.norm(Grid.over(SQUARE, 160).points, axis=1))
    around = predicted_area(plane, section.outside(hole), positive=False)
    assert area_of(around) == pytest.approx(14 - np.pi / 4, abs=0.01)
