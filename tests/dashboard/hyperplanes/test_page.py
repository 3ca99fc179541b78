import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import PAINTED
from overlapcore.data.source import Source

PLANES = {"h1", "h2", "h3", "h4"}


def table(columns, labels, source=None):
    y = pd.Series(labels, name="label")
    return Dataset(pd.DataFrame(columns), y, source or Source("file", "mine.csv"), max(labels))


def on_show(run):
    return run.scene("hyperplanes")


def imbalance(run):
    (slider,) = (
        each for each in run.plots["hyperplanes"]["sliders"] if each["label"] == "Imbalance"
    )
    return slider


def parts(scene):
    return {trace.get("meta") or trace.get("name"): trace for trace in scene["data"]}


def test_it_opens_on_four_lines_with_recall_first_and_one_imbalance_control(page):
    run = page("hyperplanes")
    scene = on_show(run)
    go.Figure(scene["data"], scene["layout"])
    assert PLANES | {"fewest errors", "not trained on"} <= set(parts(scene))
    assert scene["readouts"][0]["label"] == "Recall of h2"
    labels = imbalance(run)["labels"]
    assert (labels[0], labels[-1]) == ("1:1", "20:1")
    thinner = on_show(page("hyperplanes", thin=20))
    assert thinner["layout"] == scene["layout"]
    moved = {name for name in PLANES if parts(thinner)[name]["x"] != parts(scene)[name]["x"]}
    assert moved == {"h2", "h3", "h4"}


def test_an_address_from_before_it_opened_on_four_shows_what_it_showed(page):
    earlier = {"data": "gaussians", "overlap": 0.5, "ratio": 8, "noise": 0, "rows": 400}
    run = page("hyperplanes", **earlier, width=1, chosen="none", **{"plane-step": 2})
    used = run.channel.used()
    assert (used["overlap"], used["width"], used["plane-step"]) == ("0.5", "1", "2")
    assert set(parts(on_show(run))) & PLANES == {"h1", "h2"}


def test_another_pages_imbalance_thins_the_minority_and_costs_no_other_rows(page):
    run = page("hyperplanes", ratio=20, **{"plane-step": 2})
    assert imbalance(run)["shown"] == "20:1"
    assert "keeps 10 of its 200 training rows" in on_show(run)["note"]


@pytest.mark.parametrize(
    ("step", "planes"), [(1, {"h1"}), (2, {"h1", "h2"}), (3, {"h1", "h2"}), (4, PLANES)]
)
def test_each_step_adds_to_the_picture(page, step, planes):
    query = {"margins": "h2", "plane-step": step, "plane-weights": 1}
    drawn = set(parts(on_show(page("hyperplanes", **query))))
    assert drawn & PLANES == planes
    assert ("overlap region" in drawn) == (step >= 3)
    assert ({"margins", "support vectors", "not trained on"} <= drawn) == (step >= 2)
    assert ("trail" in drawn) == (step == 2)


def test_a_plane_with_no_direction_is_shaded_and_explained_but_has_no_line(page):
    scene = on_show(page("hyperplanes", data="gaussians", width=1, thin=8, margins="h4"))
    assert not {"h4", "margins", "h4 says B"} & set(parts(scene))
    assert "h4 says A" in parts(scene)
    assert "h4: always “A”" in scene["note"]


@pytest.mark.parametrize(("step", "panels"), [(1, 1), (2, 1), (3, 1), (4, 3)])
def test_real_data_is_drawn_against_h1_unless_the_link_names_two_columns(page, step, panels):
    query = {"data": "ionosphere", "plane-step": step, "hyperplanes-tab": "numbers"}
    run = page("hyperplanes", **query)
    scene = on_show(run)
    assert len(scene["layout"]["annotations"]) == panels
    assert scene["layout"]["xaxis"]["title"]["text"] == "Distance from h1"
    assert ("in the overlap region" in parts(scene)) == (step == 3)
    for readout in scene["readouts"] if step != 3 else ():
        recall = run.app.table[0].value.loc[readout["label"].removeprefix("Recall of "), "recall"]
        assert readout["value"] == f"{recall:.0%}"
    refit = on_show(page("hyperplanes", **query, **{"data.x": 2, "data.y": 4}))
    assert refit["caption"].endswith("on two features alone.")
    assert len(refit["layout"]["annotations"]) == 1


def test_the_tabs_take_one_class_of_three_against_the_rest(page):
    query = {"data": "three-classes", "data.positive": 0, "rows": 100}
    run = page("hyperplanes", **query, **{"hyperplanes-tab": "seeds"})
    go.Figure(run.scene("over-seeds")["data"], run.scene("over-seeds")["layout"])
    assert {"A", "not A"} <= set(parts(on_show(run)))
    run = page("hyperplanes", **query, **{"hyperplanes-tab": "equations"})
    assert any("| A (+) | not A (−) |" in each.value for each in run.app.markdown)


def test_a_small_painting_says_how_far_it_can_be_thinned(page):
    x1, x2 = np.random.default_rng(0).normal(size=(2, 18))
    painting = table({"x1": x1, "x2": x2}, ["A"] * 12 + ["B"] * 6, PAINTED)
    run = page("hyperplanes", painting, thin=20)
    assert "can't go past 4:1" in on_show(run)["note"]
    assert "6 held" in run.app.caption[0].value


def test_a_large_table_with_gaps_and_categories_is_a_labelled_sample(page):
    rng = np.random.default_rng(0)
    labels = rng.choice(["no", "yes"], 30_000, p=[0.95, 0.05])
    a, b = rng.normal(size=(2, len(labels))) + 2 * (labels == "yes")
    a[::7] = np.nan
    own = table({"a": a, "b": b, "c": rng.choice(["u", "v"], len(a))}, labels.tolist())
    assert "a sample of 200 rows a class" in page("hyperplanes", own).app.caption[0].value


def test_a_class_of_one_row_gets_a_message(page):
    own = table({"a": [1.0, 2, 3, 4], "b": [1.0, 3, 2, 4]}, list("nnny"))
    assert "too few rows" in page("hyperplanes", own).app.error[0].value


def test_one_column_is_drawn_on_a_line(page):
    values = np.random.default_rng(0).normal(size=60) + np.repeat([0, 2], 30)
    scene = on_show(page("hyperplanes", table({"a": values}, ["n"] * 30 + ["y"] * 30), thin=2))
    assert {y for trace in scene["data"] if "hovertext" in trace for y in trace["y"]} <= {0, None}
    assert {"h1", "h2"} <= set(parts(scene))


def test_every_ratio_named_is_one_that_whole_rows_reach(page):
    # 19 training rows a class: 13:1 would need 1.46 of them, and 8:1 would need 2.38.
    x1, x2 = np.random.default_rng(0).normal(size=(2, 58))
    own = table({"x1": x1, "x2": x2}, ["A"] * 29 + ["B"] * 29)
    run = page("hyperplanes", own, thin=13, **{"plane-step": 2})
    assert "keeps 1 of its 19 training rows" in on_show(run)["note"]
    assert imbalance(run)["shown"] == "19:1"
    run = page("hyperplanes", own, thin=8, **{"hyperplanes-tab": "seeds"})
    assert run.scene("over-seeds")["caption"].startswith("At 9.5:1")
