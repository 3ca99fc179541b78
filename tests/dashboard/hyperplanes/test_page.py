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


def readouts(scene):
    return {
        each["label"].removeprefix("Recall of ").split(",")[0]: each for each in scene["readouts"]
    }


def test_it_opens_on_the_drift_with_recall_first_and_one_imbalance_control(page):
    run = page("hyperplanes")
    scene = on_show(run)
    go.Figure(scene["data"], scene["layout"])
    assert {"h1", "h2", "trail", "Bayes", "removed"} <= set(parts(scene))
    assert scene["readouts"][0]["label"].startswith("Recall of h2")
    labels = imbalance(run)["labels"]
    assert (labels[0], labels[-1]) == ("1:1", "20:1")
    assert on_show(page("hyperplanes", thin=20))["layout"] == scene["layout"]


def test_another_pages_imbalance_thins_the_minority_and_costs_no_other_rows(page):
    run = page("hyperplanes", ratio=20)
    assert imbalance(run)["shown"] == "20:1"
    assert "With 10 of 200 rows" in on_show(run)["caption"]


@pytest.mark.parametrize(
    ("step", "planes"), [(1, {"h1"}), (2, {"h1", "h2"}), (3, {"h1", "h2"}), (4, PLANES)]
)
def test_each_step_adds_to_the_picture(page, step, planes):
    query = {"margins": "h2", "plane-step": step, "plane-weights": 1}
    drawn = set(parts(on_show(page("hyperplanes", **query))))
    assert drawn & PLANES == planes
    assert ("overlap" in drawn) == (step >= 3)
    assert ({"margins", "support vectors", "removed"} <= drawn) == (step >= 2)


@pytest.mark.parametrize("data", ["gaussians", "rings", "ionosphere"])
def test_a_degenerate_plane_is_shaded_and_explained_but_never_drawn(page, data):
    failures = 0
    for thin in (3, 8, 20):
        scene = on_show(
            page("hyperplanes", data=data, margins="h4", thin=thin, **{"plane-step": 4})
        )
        for name in PLANES:
            if readouts(scene)[name]["detail"].startswith("no plane"):
                failures += 1
                assert name not in parts(scene)
                assert name != "h4" or "margins" not in parts(scene)
                assert f"{name} ground" in parts(scene) or "no rows" in scene["caption"]
                assert name in scene["caption"]
    assert failures > 0


def test_real_data_says_what_is_drawn_and_gives_the_full_space(page):
    run = page("hyperplanes", data="ionosphere", **{"hyperplanes-tab": "numbers"})
    assert "2 of 34 features" in run.app.caption[0].value
    full = run.app.table[1].value
    assert f"h2 {full.loc['h2', 'offset']:+.2f}" in on_show(run)["readouts"][-1]["detail"]
    assert full.loc["h2", "offset"] != run.app.table[0].value.loc["h2", "offset"]


@pytest.mark.parametrize(("tab", "key"), [("seeds", "offsets-over-seeds"), ("equations", "bounds")])
def test_the_tabs_take_one_class_of_three_against_the_rest(page, tab, key):
    query = {"data": "three-classes", "data.positive": 0, "rows": 100, "hyperplanes-tab": tab}
    run = page("hyperplanes", **query)
    go.Figure(run.scene(key)["data"], run.scene(key)["layout"])
    assert {"A", "not A"} <= set(parts(on_show(run)))


def test_a_small_painting_says_how_far_it_can_be_thinned(page):
    x1, x2 = np.random.default_rng(0).normal(size=(2, 18))
    painting = table({"x1": x1, "x2": x2}, ["A"] * 12 + ["B"] * 6, PAINTED)
    run = page("hyperplanes", painting, thin=20)
    assert "can't go past 4:1" in on_show(run)["caption"]
    assert "6 held" in run.app.caption[0].value


def test_a_large_table_with_gaps_and_categories_is_a_labelled_sample(page):
    rng = np.random.default_rng(0)
    labels = rng.choice(["no", "yes"], 30_000, p=[0.95, 0.05])
    a, b = rng.normal(size=(2, len(labels))) + 2 * (labels == "yes")
    a[::7] = np.nan
    own = table({"a": a, "b": b, "c": rng.choice(["u", "v"], len(a))}, labels.tolist())
    assert "a sample of 200 rows a class" in page("hyperplanes", own).app.caption[0].value


@pytest.mark.parametrize(
    ("columns", "labels", "message"),
    [
        ({"a": [1.0, 2, 3, 4], "b": [1.0, 3, 2, 4]}, "nnny", "too few rows"),
        ({"a": [1.0, 2, 3, 4]}, "nnyy", "needs two features"),
    ],
)
def test_data_that_cannot_be_shown_gets_a_message(page, columns, labels, message):
    assert message in page("hyperplanes", table(columns, list(labels))).app.error[0].value


def test_every_ratio_named_is_one_that_whole_rows_reach(page):
    # 19 training rows a class: 13:1 would need 1.46 of them, and 7:1 would need 2.71.
    x1, x2 = np.random.default_rng(0).normal(size=(2, 58))
    own = table({"x1": x1, "x2": x2}, ["A"] * 29 + ["B"] * 29)
    run = page("hyperplanes", own, thin=13, **{"plane-step": 2})
    assert "With 1 of 19 rows" in on_show(run)["caption"]
    assert imbalance(run)["shown"] == "19:1"
    run = page("hyperplanes", own, thin=7, **{"hyperplanes-tab": "seeds"})
    assert run.scene("offsets-over-seeds")["caption"].startswith("At 6.3:1")
