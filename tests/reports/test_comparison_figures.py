import numpy as np
import plotly.graph_objects as go
import pytest

from overlapcore import compare, load_dataset
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.ranking import rank
from overlapcore.reports.comparison_figures import gain_figure, method_style


@pytest.fixture(scope="module")
def results():
    methods = ["plain", "class-weights", "discarding", "separating", "sce-svm"]
    return compare(methods, load_dataset("haberman"), cv=3, ratios=[3, 8])


def test_every_method_has_a_look_of_its_own_whatever_is_beside_it():
    every = [Contender.of(k, "nb" if m.takes_learner else "built-in") for k, m in METHODS.items()]
    styles = [method_style(each, every) for each in every]
    assert styles == [method_style(each, [each]) for each in every]
    assert len(set(styles)) == len(styles)


def test_every_line_ends_in_its_name_and_no_two_names_collide(results):
    figure = results.plot("recall")
    lines = {each.legendgroup: each for each in figure.data if each.text is None}
    labels = [each for each in figure.data if each.text is not None]
    assert len(labels) == len(lines) == 6
    for label in labels:
        line = lines[label.legendgroup]
        assert (label.x[0], label.y[0], label.text[1]) == (line.x[-1], line.y[-1], line.name)
    assert len({each.y[0] for each in labels}) < 6  # Some lines end on the same point.
    low, high = figure.layout.yaxis.range
    heights = np.array([low, *sorted(each.y[1] for each in labels), high])
    assert np.diff(heights).min() > 0
    assert np.diff(heights[1:-1]).min() > (high - low) / 15


@pytest.mark.parametrize("count", [1, 2])
def test_a_gain_is_over_the_methods_own_baseline_which_is_named(results, count):
    levels = results.levels[:count]
    figure = go.Figure(gain_figure({each: rank(results, "f1", each) for each in levels}, "f1"))
    first = results.scores.query("metric == 'f1' and ratio == 3")
    means = first.groupby(["method", "learner"])["value"].mean()
    points = (each for each in figure.data if each.text is None)
    shown = {each.name: (each.x if count == 1 else each.y)[0] for each in points}
    sce = means["sce-svm"].item() - means["plain", "rbf-svm"]
    assert shown["SCE-SVM vs RBF SVM"] == pytest.approx(sce)
    assert shown["Separating"] == pytest.approx(means["separating"].item() - means["plain", "svm"])


def test_a_difference_s_number_stays_off_the_line_at_zero(results):
    level = results.levels[0]
    for dot in gain_figure({level: rank(results, "f1", level)}, "f1")["data"]:
        assert dot["textposition"] == ("top left" if dot["x"][0] < 0 else "top right")
        assert float(dot["texttemplate"]) == pytest.approx(dot["x"][0], abs=0.0005)


def test_the_axis_names_one_baseline_only_if_every_line_has_it(results):
    def title(against):
        level = results.levels[0]
        figure = gain_figure({level: rank(results, "f1", level, against)}, "f1")
        return figure["layout"]["xaxis"]["title"]["text"]

    assert title(None).endswith("<br>its own plain learner")
    assert title("separating").endswith("Separating · Linear SVM")
