"""What must hold on several pages alike."""

import numpy as np
import pandas as pd
import pytest

from overlapcore.data.dataset import Dataset, rarest_class
from overlapcore.data.source import Source

SAME_FEATURE = {"data": "wine", "data.x": 1, "data.y": 1}


def table(counts):
    y = pd.Series(np.repeat(list(counts), list(counts.values())), name="label", dtype="str")
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(len(y), 2)), columns=["a", "b"])
    return Dataset(X, y, Source("file", "mine.csv"), rarest_class(y))


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("overlap", {"data.view": "refit", "overlap-tab": "width"}),
        ("overlap", {"data.view": "projection", "projection": "features"}),
        ("overlap", {"data.score-x": 1, "data.score-y": 1}),
        ("schemes", {}),
        ("hyperplanes", {}),
        ("ensemble", {}),
    ],
)
def test_one_thing_on_both_axes_gives_the_other_axis_something_else(page, name, query):
    run = page(name, **SAME_FEATURE, **query)
    assert not run.app.error
    axes = {box.label: box for box in run.app.selectbox}
    before = axes["Across"].value, axes["Up"].value
    assert before[0] == "1" != before[1]
    axes["Up"].select("1").run()
    after = {box.label: box.value for box in run.app.selectbox}
    assert (after["Up"], after["Across"]) == before, "choosing the other axis's swaps the two"


@pytest.mark.parametrize("name", ["hyperplanes", "ensemble"])
def test_teaching_starts_on_the_rarest_class_with_enough_rows(page, name):
    own = table({"common": 40, "few": 12, "lone": 1, "some": 20})
    assert page(name, own).control("data.positive").value == "1"
    chosen = page(name, own, **{"data.positive": 2})
    assert "lone" in chosen.app.error[0].value


@pytest.mark.parametrize("name", ["overlap", "schemes", "hyperplanes", "ensemble"])
def test_the_keyboard_reaches_more_settings_last(page, name):
    *others, last = page(name, data="wine").app.sidebar.children.values()
    assert last.label == "More settings"
    assert sum(len(each.selectbox) for each in others) > 1


def test_a_cost_that_is_not_set_shows_no_number(page):
    run = page("ensemble", stage="threshold", cost=4)
    box = run.control("cost").set_value(0).run().number_input[0]
    assert (box.label, box.value, box.placeholder) == ("Cost of a miss", None, "none")
    assert run.scene("ensemble")["readouts"][0]["label"] == "Recall"


def test_classes_named_by_numbers_are_set_apart_from_counts(page):
    run = page("hyperplanes", table({"0": 60, "1": 30}), **{"plane-step": 3})
    assert "Rows of “0” to rows of " in run.scene("hyperplanes")["readouts"][0]["detail"]


def test_choosing_a_real_table_puts_the_brush_away(page):
    run = page("overlap", paint=1)
    run.control("data").select("moons").run()
    assert run.plots["overlap"]["brush"]
    run.control("data").select("haberman").run()
    assert not run.plots["overlap"]["brush"]
    assert "of 306 rows" in run.scene("overlap")["readouts"][0]["help"]


def test_a_blank_canvas_has_no_numbers_from_the_table_behind_it(page):
    run = page("overlap", data="haberman", paint=1, **{"overlap-tab": "classes"})
    assert not run.app.dataframe
    assert "Paint at least two" in run.app.info[0].value
