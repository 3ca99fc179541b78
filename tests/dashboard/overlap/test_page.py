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
    assert {"overlap", "Bayes boundary"} <= set(names)


def test_only_the_view_that_says_so_refits(page):
    runs = {
        view: page("overlap", data="sonar", **{"data.view": view})
        for view in ("scores", "projection", "refit")
    }
    assert readouts(runs["scores"]) == readouts(runs["projection"]) != readouts(runs["refit"])
    assert "Refitted on these two features alone" in runs["refit"].scene("overlap")["caption"]
    assert all(t["mode"] == "markers" for t in runs["projection"].scene("overlap")["data"])


def test_each_class_can_have_its_own_settings(page):
    own = {"data.scope": 1, "data.nu.1": 0.5, "data.width.1": 2, "overlap-tab": "classes"}
    run = page("overlap", **own)
    assert list(run.sliders("overlap").values())[:2] == ["0.5", "2"]
    classes = run.app.dataframe[0].value
    assert classes[["ν", "width"]].to_numpy().tolist() == [[0.1, 0.5], [0.5, 2]]
    assert 45 <= classes["outer"][1] <= 50


def test_suggest_parts_small_clusters_and_says_why(page):
    run = page("overlap", data="clusters", overlap=0)
    assert int(readouts(run)["In the overlap"]["value"][:-1]) > 50
    run.press("Suggest")
    assert readouts(run)["In the overlap"]["value"] == "0%"
    width = run.sliders("overlap")["Kernel width of B"]
    held = readouts(run)["Held-out coverage"]["detail"].rpartition(" ")[2]
    assert f"“B”: {width} holds {held}" in run.app.main.markdown[-1].value.replace("\\", "")
    assert "the bar, 80%" in [trace["name"] for trace in run.scene("width-curves")["data"]]


def test_three_classes_get_the_pairwise_matrix(page):
    run = page("overlap", data="glass", **{"overlap-tab": "classes"})
    assert np.shape(run.scene("pairwise-overlap")["data"][0]["z"]) == (3, 3)


@pytest.mark.parametrize("exact", [0, 1])
def test_a_large_table_says_what_is_sampled_and_what_is_approximate(page, exact):
    caption = page("overlap", rows=4000, exact=exact).scene("overlap")["caption"]
    assert "of 4,000 rows" in caption
    assert ("approximate" in caption) != bool(exact)
    assert "A sample of 1,500 rows is drawn" in caption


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
    assert "in the one feature" in run.scene("overlap")["caption"]


def test_a_score_plane_of_two_classes_in_four_also_gives_the_whole_overlap(page):
    scene = page("overlap", data="vehicle").scene("overlap")
    assert "any two of the 4 classes" in scene["caption"]
    assert f"({scene['readouts'][0]['value']})" in scene["caption"]
