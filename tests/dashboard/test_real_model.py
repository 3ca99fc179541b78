"""On a table, Schemes and Ensemble draw the model that the library fits on every column."""

import re

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import EditedNearestNeighbours
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import overlapcore as oc
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.own_data import OwnTable
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.ensemble import scene as ensemble
from overlapcore.dashboard.hyperplanes.scene import planes_scene
from overlapcore.dashboard.schemes import scene as schemes
from overlapcore.paths import APP_ROOT
from overlapcore.plotting.scores import ScoreScale

BUNDLED = [
    *(path.stem for path in sorted(APP_ROOT.glob("sample_data/*.csv"))),
    "breast-cancer",
    "wine",
]
SCHEMES = {
    "discarding": oc.DiscardingClassifier,
    "merging": oc.MergingClassifier,
    "hierarchical": oc.HierarchicalClassifier,
    "separating": oc.SeparatingClassifier,
}


def with_categories():
    rng = np.random.default_rng(0)
    plan, age = rng.choice(["basic", "plus", None], 240), rng.normal(40, 9, 240)
    leaves = (plan == "basic") + (age - 40) / 9 + rng.normal(size=240) > 1.2
    age[:12] = np.nan
    table = pd.DataFrame({"plan": plan, "age": age, "spend": rng.normal(size=240)})
    return oc.load_dataset(table.assign(label=np.where(leaves, "left", "stayed")))


def snapshot(page, data, **query):
    if data in BUNDLED:
        return Snapshot(Link(page, {"data": data, **query}))
    table = OwnTable("uploaded", "own", "own", with_categories())
    return Snapshot(Link(page, {"data": "uploaded", "table": "own", **query}), table)


def marks(scene, panel, symbol=None):
    """A panel's points, by the positions of their rows in the table."""
    cells, axis = scene.figure["layout"]["meta"]["cells"], f"x{panel}".replace("x1", "x")
    found = {
        int(re.search(r"Row (\d+)", cells[str(id)][0])[1]) - 1: (x, y)
        for trace in scene.figure["data"]
        if "ids" in trace and trace["xaxis"] == axis and symbol in (None, trace["marker"]["symbol"])
        for id, x, y in zip(trace["ids"], trace["x"], trace["y"], strict=True)
        if id >= 0
    }
    return pd.DataFrame.from_dict(found, "index", columns=["x", "y"])


def fitted(model, view):
    known = view.data.take(view.split.train)
    return make_pipeline(oc.Preprocessor(), model).fit(known.X, known.y)


def is_above(model, data, rows):
    """Two classes: the model says the positive one. More: the model is right."""
    said = model.predict(data.X.loc[rows])
    return said == (data.positive if len(data.classes) == 2 else data.y.loc[rows].to_numpy())


@pytest.mark.parametrize("name", [*BUNDLED, "with categories"])
def test_schemes_draws_and_scores_the_models_on_all_columns(name):
    state = snapshot("schemes", name)
    scene, view = schemes.schemes_scene(state), schemes.chosen_holdout(state)
    data, plain = view.data, fitted(SVC(kernel="linear"), view)
    for panel, kind in enumerate(SCHEMES.values(), start=1):
        drawn = marks(scene, panel)
        assert len(drawn) >= min(len(view.split.test), 390)
        np.testing.assert_array_equal(drawn.x > 0, is_above(plain, data, drawn.index))
        np.testing.assert_array_equal(
            drawn.y > 0, is_above(fitted(kind(), view), data, drawn.index)
        )
    cv = [(view.split.train, view.split.test)]
    scores = oc.compare(["plain", "separating"], data, cv=cv, n_jobs=1).scores
    before, after = scores.query("metric == 'macro_f1'").value
    assert f"Macro-F1, with {after:.2f} against {before:.2f} for the plain" in scene.caption
    gain = round(after, 2) - round(before, 2)
    assert f"{'loses' if gain < 0 else 'gains'} {abs(gain):.2f}" in scene.caption


@pytest.mark.parametrize("name", [*BUNDLED, "with categories"])
def test_ensemble_draws_and_scores_the_committee_on_all_columns(name):
    state = snapshot("ensemble", name, score="macro_f1")
    scene, view = ensemble.ensemble_scene(state), ensemble.chosen_holdout(state)
    data, committee = view.data, fitted(oc.SCESVMClassifier(random_state=0), view)
    for panel, model in enumerate([committee, fitted(SVC(class_weight="balanced"), view)], start=1):
        drawn = marks(scene, panel)
        np.testing.assert_array_equal(drawn.x > 0, is_above(fitted(SVC(), view), data, drawn.index))
        np.testing.assert_array_equal(drawn.y > 0, is_above(model, data, drawn.index))
    tested = data.take(view.split.test)
    expected = f1_score(tested.y, committee.predict(tested.X), average="macro")
    assert scene.readouts[0].value == f"{expected:.2f}"


@pytest.mark.parametrize("name", ["ionosphere", "glass"])
def test_right_of_the_line_is_the_overlap_even_for_a_learner_with_only_probabilities(name):
    state = snapshot("schemes", name, scheme="separating", learner="knn")
    scene, view = schemes.schemes_scene(state), schemes.chosen_holdout(state)
    model = fitted(oc.SeparatingClassifier(KNeighborsClassifier()), view)
    drawn = pd.concat([marks(scene, 1), marks(scene, 2)])
    inside = model[-1].detector_.in_overlap(model[0].transform(view.data.X.loc[drawn.index]))
    np.testing.assert_array_equal(drawn.x > 0, inside)
    np.testing.assert_array_equal(drawn.y > 0, is_above(model, view.data, drawn.index))
    assert not drawn.duplicated().any()


def test_the_quadrants_count_the_rows_mended_and_broken():
    state = snapshot("schemes", "ionosphere", panels="separating")
    scene, view = schemes.schemes_scene(state), schemes.chosen_holdout(state)
    tested = view.data.take(view.split.test)
    before, after = (
        fitted(model, view).predict(tested.X) == tested.y
        for model in (SVC(kernel="linear"), oc.SeparatingClassifier())
    )
    text = " ".join(trace["text"][0] for trace in scene.figure["data"] if trace["mode"] == "text")
    assert sum(map(int, re.findall(r"(\d+) mended", text))) == np.sum(after & ~before) > 0
    assert sum(map(int, re.findall(r"(\d+) broken", text))) == np.sum(before & ~after) > 0


def test_a_sampler_s_panel_shows_the_rows_that_it_removed_or_made():
    state = snapshot("schemes", "haberman", panels="enn,smote")
    scene, view = schemes.schemes_scene(state), schemes.chosen_holdout(state)
    known = view.data.take(view.split.train)
    X, cleaner = oc.Preprocessor().fit_transform(known.X), EditedNearestNeighbours()
    cleaner.fit_resample(X, known.y)
    removed = known.X.index.delete(cleaner.sample_indices_)
    assert sorted(marks(scene, 1, "x-thin").index) == removed.tolist()
    ids = np.concatenate([trace["ids"] for trace in scene.figure["data"] if "ids" in trace])
    assert np.sum(ids < 0) == len(SMOTE().fit_resample(X, known.y)[1]) - len(X)


def test_no_made_row_is_taken_for_one_of_another_sampler():
    scene = schemes.schemes_scene(snapshot("schemes", "haberman", panels="smote,adasyn"))
    made = [trace for trace in scene.figure["data"] if min(trace.get("ids", [0])) < 0]
    assert [set(trace["hovertext"]) for trace in made] == [{"Made by SMOTE"}, {"Made by ADASYN"}]
    assert set(made[0]["ids"]).isdisjoint(made[1]["ids"])


def test_on_two_columns_a_sampler_s_panel_has_the_plain_learner_s_line_too():
    state = Snapshot(Link("schemes", {"data": "gaussians", "panels": "enn"}))
    scene, view = schemes.schemes_scene(state), schemes.chosen_holdout(state)
    in_panel = (trace for trace in scene.figure["data"] if trace.get("xaxis") == "x2")
    (line,) = (trace for trace in in_panel if trace.get("line", {}).get("dash"))
    points = pd.DataFrame({"x1": line["x"], "x2": line["y"]}, dtype=float).dropna()
    assert np.abs(fitted(SVC(kernel="linear"), view).decision_function(points)).max() < 0.1


def test_a_tuned_threshold_is_the_line_and_a_method_for_two_classes_is_left_out_of_three():
    drawn = marks(
        schemes.schemes_scene(snapshot("schemes", "haberman", panels="tuned-threshold")), 1
    )
    # It is the plain learner with another threshold, so it keeps the rows' order and spread.
    assert drawn.corr("spearman").loc["x", "y"] > 0.95
    assert drawn.y[drawn.y > 0].std() > 0.02
    scene = schemes.schemes_scene(snapshot("schemes", "glass", panels="tuned-threshold,smote"))
    assert "Left out, for taking only two classes: Tuned threshold." in scene.note


def test_pointing_at_a_row_gives_its_cells():
    state = snapshot("schemes", "with categories", drawn="training")
    cells, data = schemes.schemes_scene(state).figure["layout"]["meta"]["cells"], state.table.data
    for heading, text in cells.values():
        number, label = re.fullmatch(r"<b>Row (\d+) is (\w+)</b>", heading).groups()
        shown = dict(cell.split(":\xa0") for cell in text.split(" · "))
        row = data.X.loc[int(number) - 1]
        assert label == data.y.loc[row.name]
        assert shown["plan"] == ("(blank)" if pd.isna(row.plan) else row.plan)
        assert float(shown["spend"]) == pytest.approx(row.spend, rel=1e-6)
    assert len(cells) == 160


@pytest.mark.parametrize("seed", range(10))
def test_a_scale_keeps_the_order_and_the_sides_of_any_scores(seed):
    rng = np.random.default_rng(seed)
    scores = np.sort(rng.normal(size=50) * 10.0 ** rng.integers(7))
    places = ScoreScale(scores).places(scores, scores > 0)
    assert (np.diff(places) >= 0).all()
    assert np.abs(places).max() < 1.05
    np.testing.assert_array_equal(places > 0, scores > 0)


@pytest.mark.parametrize("page", ["schemes", "hyperplanes", "ensemble"])
def test_an_address_that_names_two_columns_opens_on_them_unless_it_names_the_picture(page):
    named = {"data": "glass", "data.x": "1", "data.y": "2"}
    for marked in ({}, {"chosen": "data"}):
        assert Link.parse(page, named | marked).chosen["data.picture"] == "columns"
    carried = named | {"data.picture": "model", "chosen": "data,data.x,data.y"}
    for with_defaults in (True, False):
        assert "data.picture" not in Link.parse(page, carried, with_defaults=with_defaults).chosen


def test_the_axes_name_whose_answer_they_show_and_no_class_passes_for_a_tick():
    scene = schemes.schemes_scene(snapshot("schemes", "transfusion", scheme="merging"))
    layout = scene.figure["layout"]
    assert layout["yaxis"]["title"]["text"] == "Merging says"
    assert layout["yaxis"]["ticktext"] == ("← class 0", "class 1 →")
    layout = planes_scene(snapshot("hyperplanes", "transfusion")).figure["layout"]
    assert layout["xaxis"]["ticktext"] == ("← class 0", "class 1 →")
