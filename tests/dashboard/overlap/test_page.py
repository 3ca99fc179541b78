import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import GENERATORS
from overlapcore.data.source import Source


def table(columns, labels):
    y = pd.Series(labels, name="label")
    return Dataset(pd.DataFrame(columns), y, Source("file", "mine.csv"), max(labels))


def readouts(run):
    return {each["label"]: each for each in run.scene("overlap")["readouts"]}


@pytest.mark.parametrize("name", GENERATORS)
def test_every_generator_gives_a_valid_figure_with_its_bayes_boundary(page, name):
    scene = page("overlap", data=name, bayes=1).scene("overlap")
    names = [trace.name for trace in go.Figure(scene["data"], scene["layout"]).data]
    assert {"overlap region", "Bayes boundary"} <= set(names)


@pytest.mark.parametrize(
    ("data", "whose"),
    [("moons", "“A” to rows of “B”"), ("three-classes", "commonest other class to rows of “C”")],
)
def test_the_imbalance_says_which_classes_it_counts(page, data, whose):
    assert whose in readouts(page("overlap", data=data))["Imbalance in the region"]["detail"]


def test_only_the_view_that_says_so_refits(page):
    runs = {
        view: page("overlap", data="sonar", **{"data.view": view})
        for view in ("scores", "projection", "refit")
    }
    assert readouts(runs["scores"]) == readouts(runs["projection"]) != readouts(runs["refit"])
    assert "On two features alone" in runs["refit"].scene("overlap")["caption"]
    assert all(t["mode"] == "markers" for t in runs["projection"].scene("overlap")["data"])


def test_each_class_can_have_its_own_settings(page):
    own = {"data.scope": 1, "data.nu.1": 0.5, "data.width.1": 2, "overlap-tab": "classes"}
    run = page("overlap", **own)
    assert list(run.sliders("overlap").items())[:4] == [
        ("ν (nu) of A", "0.1"),
        ("ν (nu) of B", "0.5"),
        ("Kernel width of A", "0.5"),
        ("Kernel width of B", "2"),
    ]
    main, classes = (each.value for each in run.app.dataframe)
    assert list(main) == ["class", "in the overlap region", "held-out coverage", "rows"]
    assert classes[["ν", "width"]].to_numpy().tolist() == [[0.1, 0.5], [0.5, 2]]
    assert 45 <= classes["outer"][1] <= 50


def test_suggest_parts_small_clusters_and_says_why(page):
    run = page("overlap", data="clusters", overlap=0, **{"overlap-tab": "width"})
    assert int(readouts(run)["In the overlap region"]["value"][:-1]) > 50
    run.press("Use these widths")
    assert readouts(run)["In the overlap region"]["value"] == "0%"
    first, second = (run.sliders("overlap")[f"Kernel width of {name}"] for name in "AB")
    said = " ".join(each.value for each in run.app.main.markdown).replace("\\", "")
    assert f"widths are {first} for “A”, {second} for “B”" in said
    assert f"“B”: {second} holds" in said
    assert "target, 80%" in [trace["name"] for trace in run.scene("width-curves")["data"]]


@pytest.mark.parametrize("ratio", [1, 5, 20])
def test_the_answer_says_when_one_boundary_swallows_another_class(page, ratio):
    def answer(**query):
        return page("overlap", ratio=ratio, **query).scene("overlap")["caption"]

    assert "but all are “A”" in answer(data="clusters", overlap=0)
    assert answer(data="clusters", overlap=0, width=0.25).startswith("0% of the rows")
    assert "but" not in answer(data="gaussians", overlap=0.6)


def test_rows_on_a_boundary_and_inside_none_are_marked_on_request(page):
    plain, marked = (
        {trace.get("name") for trace in page("overlap", marks=marks).scene("overlap")["data"]}
        for marks in (0, 1)
    )
    assert marked - plain == {"on a boundary", "inside none"}


def test_three_classes_get_the_pairwise_matrix(page):
    run = page("overlap", data="glass", **{"overlap-tab": "classes"})
    assert np.shape(run.scene("pairwise-overlap")["data"][0]["z"]) == (3, 3)


@pytest.mark.parametrize("exact", [0, 1])
def test_a_large_table_says_what_is_sampled_and_what_is_approximate(page, exact):
    scene = page("overlap", rows=4000, exact=exact).scene("overlap")
    assert "of 4,000 rows" in scene["readouts"][0]["help"]
    assert ("approximate" in scene["note"]) != bool(exact)
    assert "A sample of 1,500 rows is drawn" in scene["note"]


@pytest.mark.parametrize(
    "query",
    [
        {"nu": "7"},
        {"nu": "nan"},
        {"rows": "1e9"},
        {"data": "sample_data/sonar.csv"},
        {"data.scope": "9"},
        {"paint": "maybe"},
    ],
)
def test_a_damaged_link_gives_the_defaults_and_a_notice(page, query):
    run = page("overlap", **query)
    assert "could not be read" in run.app.warning[0].value
    assert run.scene("overlap") == page("overlap").scene("overlap")


def test_a_link_to_somebody_elses_data_says_why_it_shows_other_data(page):
    run = page("overlap", data="uploaded")
    assert "cannot carry" in run.app.warning[0].value
    assert not run.plots


@pytest.mark.parametrize("view", ["scores", "projection", "refit"])
def test_gaps_categories_and_a_class_of_one_row_are_drawn(page, view):
    columns = {
        "a": [1, 2, np.nan, 4, 5, 6.0],
        "b": [3, 1, 2, np.nan, 9, 4.0],
        "kind": list("xyxyxz"),
    }
    run = page("overlap", table(columns, list("pppqqr")), **{"data.view": view})
    drawn = [t for t in run.scene("overlap")["data"] if "customdata" in t]
    numbers = sorted(row[0] for trace in drawn for row in trace["customdata"])
    assert numbers == ([1, 2, 3, 4, 5, 6] if view != "refit" else [1, 2, 5, 6])


def test_one_feature_is_shown_on_the_score_plane(page):
    run = page("overlap", table({"a": np.arange(8.0)}, list("ppqpqpqq")))
    assert "in the one feature" in run.scene("overlap")["note"]


def test_a_score_plane_of_two_classes_in_four_also_gives_the_whole_overlap(page):
    scene = page("overlap", data="vehicle").scene("overlap")
    whole = scene["readouts"][0]["value"]
    assert scene["caption"].startswith(f"{whole} of the rows")
    pair = re.search(r"(\d+)% of the rows are inside these two", scene["note"])[1]
    assert 0 < int(pair) < int(whole[:-1])


@pytest.mark.parametrize("paint", [0, 1])
def test_a_blank_canvas_offers_no_rows_of_the_table_behind_it(page, paint):
    run = page("overlap", data="ionosphere", paint=paint, **{"overlap-tab": "share"})
    assert any("these rows" in each.label for each in run.app.button) != paint
