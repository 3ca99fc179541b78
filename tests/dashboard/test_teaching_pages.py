"""The Schemes and Ensemble pages."""

import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from benchmarks.corners import PLOTS
from overlapcore.dashboard.core.fits.holdout_view import compared
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.overlap.painting import Painting
from overlapcore.data.dataset import Dataset, rarest_class
from overlapcore.data.source import Source
from overlapcore.experiments.learners import LEARNERS

SCHEMES = ["all", "discarding", "merging", "hierarchical", "separating"]
STAGES = ["clusters", "subsets", "members", "vote", "threshold"]
MARKUP = "<b>*x*</b>"


def table(columns, labels):
    y = pd.Series(labels, name="label", dtype="str")
    return Dataset(pd.DataFrame(columns), y, Source("file", "mine.csv"), rarest_class(y))


def painted(**counts):
    painting, rng = Painting(), np.random.default_rng(0)
    for name, count in counts.items():
        painting = painting.add(rng.normal(size=(count, 2)), name)
    return painting.dataset


def untidy():
    rng = np.random.default_rng(0)
    numbers = np.where(rng.random((2, 90)) < 0.1, np.nan, rng.normal(size=(2, 90)))
    plan = pd.Series(rng.choice(["x", "y", None], 90), dtype="str")
    return table({MARKUP: numbers[0], "age": numbers[1], "plan": plan}, [MARKUP, *"oo"] * 30)


AWKWARD = {
    "tiny": painted(A=2, B=2),
    "four classes": painted(A=12, B=4, C=3, D=2),
    "identical rows": table({"x": [1.0] * 12, "y": [2.0] * 12}, list("aab") * 4),
    "untidy": untidy(),
}


def words(scene):
    return [re.sub("<.*?>", "", note["text"]) for note in scene["layout"]["annotations"]]


def counts(scene, pattern):
    found = (re.fullmatch(pattern, text) for text in words(scene))
    return [int(match[1]) for match in found if match]


def readouts(scene):
    return {each["label"]: each for each in scene["readouts"]}


@pytest.mark.parametrize(("learner", "scheme"), list(zip(LEARNERS, SCHEMES * 2, strict=False)))
def test_every_learner_and_every_scheme_gives_a_valid_figure(page, learner, scheme):
    query = {"learner": learner, "scheme": scheme, "rows": 120, "schemes-tab": "errors"}
    run = page("schemes", **query)
    for key in ("schemes", "scheme-errors"):
        assert go.Figure(run.scene(key)["data"], run.scene(key)["layout"]).data
    assert "With only 40 test rows (10 of class “B”)" in run.scene("schemes")["note"]


def test_the_flow_chart_accounts_for_every_test_row(page):
    scene = page("schemes", scheme="hierarchical", ratio=3, **{"data.first": 1}).scene("schemes")
    decided = counts(scene, r"decides (\d+) \(\d+ wrong\)")
    assert counts(scene, r"(\d+) test rows") == [sum(decided)] == [133]
    assert counts(scene, r"(\d+) rows?") == [decided[1] + decided[2], decided[2]]
    assert "says “Bor overlap”" in words(scene)


def test_a_sub_models_panel_holds_the_test_rows_that_it_decided(page):
    scene = page("schemes", scheme="separating", drawn="test").scene("schemes")
    dots = [trace for trace in scene["data"] if trace["mode"] == "markers" and "xaxis" in trace]
    drawn = [sum(len(t["x"]) for t in dots if t["xaxis"] == axis) for axis in ("x", "x2")]
    assert drawn == counts(scene, r"decides (\d+) \(\d+ wrong\)")


def test_hovering_gives_a_row_s_number_the_answer_and_the_sub_model(page):
    scene = page("schemes", data="moons", rows=60, ratio=1).scene("schemes")
    separating = [t for t in scene["data"] if t.get("xaxis") == "x6" and "hovertext" in t]
    cells = scene["layout"]["meta"]["cells"]
    pattern = r"<b>Row (\d+) is (.)</b>(.*)<br>Separating’s (M[12]) says (.)"
    for trace in separating:
        for id, note in zip(trace["ids"], trace["hovertext"], strict=True):
            found = re.fullmatch(pattern, cells[str(id)][0] + note)
            number, truth, region, model, said = found.groups()
            assert (region == "In the overlap region") == (model == "M1")
            assert truth == trace["name"] == "AB"[int(number) > 30]
            assert (said != truth) == ("line" in trace["marker"])
    assert sum(len(trace["x"]) for trace in separating) == 20


@pytest.mark.parametrize("name", ["overlap", "schemes", "ensemble"])
@pytest.mark.parametrize("rows", [400, 5000])
def test_a_nudge_of_the_data_keeps_the_rows_and_the_axes(page, name, rows):
    def drawn(**query):
        scene = page(name, data="moons", rows=rows, **query).scene(name)
        return {id for trace in scene["data"] for id in trace.get("ids", ())}, scene["layout"]

    (before, first), (after, second) = drawn(ratio=3, overlap=0), drawn(ratio=3.2, overlap=1)
    assert len(before & after) > 0.85 * len(before)
    assert (first["xaxis"], first["yaxis"]) == (second["xaxis"], second["yaxis"])


def test_a_scheme_with_no_region_claims_neither_a_model_of_it_nor_a_gain(page):
    caption = page("schemes", data="gaussians", overlap=0).scene("schemes")["caption"]
    assert caption.startswith("Separating changes nothing: it ties with the plain Linear SVM at ")
    assert (
        "its own model helps here: Separating gains" in page("schemes").scene("schemes")["caption"]
    )


@pytest.mark.parametrize(
    ("own", "word"), [(0.78, "up"), (0.77, "level"), (0.73, "level"), (0.72, "down")]
)
def test_a_gap_of_two_hundredths_on_one_split_is_no_finding(own, word):
    assert compared(own, 0.75, ("up", "level", "down")) == word


def test_a_linear_learner_s_gain_comes_with_its_cause(page):
    linear, curved = (
        page("schemes", learner=key).scene("schemes")["readouts"][0] for key in ("svm", "rbf-svm")
    )
    assert "adds a curve" in linear["detail"] and not curved["detail"]


def test_the_cleaning_lesson_leads_with_the_threshold_and_explains_its_score(page):
    scene = page("schemes", lesson="cleaning").scene("schemes")
    assert scene["caption"].startswith("Tuned threshold helps here: it gains")
    assert scene["note"].startswith("Macro-F1: The mean of every class's F1.")


def test_fallbacks_are_listed(page):
    run = page("schemes", scheme="separating", overlap=0, nu=0.5)
    assert "Fallbacks" in run.scene("schemes")["note"]
    assert "allback" not in str(page("schemes").scene("schemes"))
    assert "M1 has no rows to learn from" in run.app.info[0].value


def test_each_sub_model_prints_its_rules(page):
    query = {"learner": "ripper", "scheme": "hierarchical", "schemes-tab": "rules", "ratio": 3}
    listings = [block.value for block in page("schemes", **query).app.code]
    assert len(listings) == 3
    assert "A or overlap" in listings[0]


def test_a_learner_without_rules_names_one_that_has_them(page):
    run = page("schemes", **{"schemes-tab": "rules"})
    assert any("Choose C4.5 or RIPPER" in each.value for each in run.app.markdown)
    run.control("learner").select("c45").run()
    assert "x1 <=" in run.app.code[0].value


@pytest.mark.parametrize("name", ["schemes", "ensemble"])
def test_a_refit_says_so_and_is_scored_on_all_features_too(page, name):
    query = {f"{name}-tab": "scores", "data.picture": "columns"}
    run = page(name, data="ionosphere", stage="vote", score="g_mean", **query)
    scene, (drawn, whole) = run.scene(name), (each.value for each in run.app.table)
    assert scene["caption"].endswith("on two features alone.")
    assert not drawn.equals(whole)
    real = whole.loc["G-mean"].astype(float)
    label, expected = "SCE-SVM on all 34 features", real.iloc[0]
    if name == "schemes":
        label, expected = "Gain on all 34 features", real["Separating"] - real["Plain"]
    assert float(readouts(scene)[label]["value"]) == pytest.approx(expected, abs=0.011)


def test_the_scores_table_counts_the_positive_rows_found_and_missed(page):
    (scores,) = (each.value for each in page("ensemble", **{"ensemble-tab": "scores"}).app.table)
    found, missed, alarms = scores.loc[["Found", "Missed", "False alarms"]].astype(int).to_numpy()
    assert set(found + missed) == {30}
    precision = scores.loc["Precision"].astype(float).tolist()
    assert precision == pytest.approx(found / (found + alarms), abs=0.0006)


@pytest.mark.parametrize(
    "data",
    [
        *({"data": name} for name in ("gaussians", "ionosphere", "glass")),
        {"data": "ionosphere", "data.picture": "columns", "data.view": "refit", "cost": "4"},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("overlap", {}),
        *(("schemes", {"scheme": scheme}) for scheme in SCHEMES),
        *(("hyperplanes", {"plane-step": step}) for step in "1234"),
        *(("ensemble", {"stage": stage}) for stage in STAGES),
    ],
    ids=str,
)
def test_the_answer_is_one_short_sentence_and_gives_the_largest_number(name, query, data):
    scene = PLOTS[name].scene(Snapshot(Link(name, query | data)))
    assert len(scene.caption.split()) <= 28
    assert ". " not in scene.caption
    assert scene.readouts[0].value in scene.caption
    of_the_picture = [each for each in scene.readouts if "all 34 features" not in each.label]
    assert sum(bool(each.value) for each in of_the_picture) <= 4


@pytest.mark.parametrize("stage", STAGES)
def test_every_step_gives_a_valid_figure(page, stage):
    scene = page("ensemble", stage=stage).scene("ensemble")
    assert go.Figure(scene["data"], scene["layout"]).data


def test_a_committee_of_hundreds_shows_every_size_and_the_unbalanced_last(page):
    run = page("ensemble", painted(A=900, B=3), stage="subsets", member=9999)
    bars = next(trace for trace in run.scene("ensemble")["data"] if "customdata" in trace)
    sizes = [int(text.partition(": ")[2]) for text in bars["hovertext"]]
    assert sizes[:-1] == [2] * 300
    assert sizes[-1] > 2
    assert run.sliders("ensemble")["Member"] == "301"
    assert not run.app.warning


def test_the_threshold_moves_the_matrix_and_the_point_on_the_curve_together(page):
    recalls = []
    for threshold in (-1, 0.5):
        query = {"stage": "threshold", "threshold": threshold, "ratio": 3}
        counted, scene = (
            page("ensemble", chart=chart, **query).scene("ensemble")
            for chart in ("counts", "precision")
        )
        (cells,) = (t["text"] for t in counted["data"] if t.get("meta") == "counts")
        found, missed, alarms, _ = (int(re.sub("<.*?>", "", cell)) for cell in cells)
        (point,) = (t for t in scene["data"] if t.get("name") == "this threshold")
        assert found + missed == 33
        assert point["x"] + point["y"] == pytest.approx([found / 33, found / (found + alarms)])
        recalls.append(found)
    assert recalls[0] > recalls[1]
    assert "SCE-SVM" in [trace["name"] for trace in scene["data"] if trace.get("showlegend")]
    assert "flatters" in scene["note"]


@pytest.mark.parametrize("threshold", [-0.6, 0.6])
def test_at_any_threshold_the_flagged_rows_are_on_the_side_that_is_labelled_so(page, threshold):
    scene = page("ensemble", data="german", stage="threshold", threshold=threshold).scene(
        "ensemble"
    )
    assert scene["layout"]["yaxis"]["ticktext"] == ["← good", "bad →"]
    rows = [zip(t["y"], t["hovertext"], strict=True) for t in scene["data"] if "ids" in t]
    sides = {(y > 0, note.rpartition(" ")[2]) for each in rows for y, note in each}
    assert sides == {(True, "bad"), (False, "good")}


def test_a_dearer_miss_lowers_the_threshold_even_after_it_was_dragged(page):
    run = page("ensemble", stage="threshold", threshold=1.5)
    thresholds = []
    for cost in (2, 50):
        run.control("cost").set_value(cost).run()
        thresholds.append(float(run.sliders("ensemble")["Threshold"]))
        total = readouts(run.scene("ensemble"))["Total cost"]
        assert not total["detail"], "it is the cost at the threshold from training rows"
    assert 1.5 > thresholds[0] > thresholds[1]


def test_with_three_classes_the_ensemble_asks_which_stands_against_the_rest(page):
    run = page("ensemble", painted(A=9, B=12, C=6), stage="clusters", **{"data.positive": 0})
    assert "Class against the rest" in [box.label for box in run.app.selectbox]
    assert "the 12 training rows of “not A” into 6 clusters" in run.scene("ensemble")["caption"]


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_is_drawn_and_its_words_stay_words(page, name):
    views = [("schemes", {"scheme": scheme}) for scheme in ("all", "hierarchical")]
    views += [("ensemble", {"stage": stage}) for stage in ("clusters", "vote", "threshold")]
    for where, query in views:
        scene = page(where, AWKWARD[name], learner="knn", **query).scene(where)
        cells = scene["layout"]["meta"].pop("cells")  # Only their headings go to Plotly.
        assert not any(MARKUP in heading for heading, _ in cells.values())
        assert MARKUP not in str([scene["data"], scene["layout"]])
        assert "nan" not in str([scene["caption"], scene["note"], scene["readouts"], words(scene)])


@pytest.mark.parametrize("name", ["schemes", "ensemble"])
def test_data_that_cannot_be_shown_gets_a_message(page, name):
    assert "“B” has too few rows" in page(name, painted(A=9, B=1)).app.error[0].value


@pytest.mark.parametrize("stage", STAGES)
def test_a_single_column_is_enough(page, stage):
    narrow = table({"x": np.arange(9.0)}, list("aab") * 3)
    for name in ("schemes", "ensemble"):
        run = page(name, narrow, stage=stage)
        assert any("ids" in trace for trace in run.scene(name)["data"])
        assert "Picture" not in [box.label for box in run.app.selectbox]


def test_another_seed_keeps_the_ensembles_axes(page):
    name = "ensemble"
    layouts = [page(name, data="sonar", seed=seed).scene(name)["layout"] for seed in (0, 1)]
    first, second = (
        {part["title"]["text"] for key, part in layout.items() if "axis" in key and "title" in part}
        for layout in layouts
    )
    assert first == second
