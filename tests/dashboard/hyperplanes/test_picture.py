"""The picture and its numbers, against the library's planes on the same split."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score

from overlapcore import OverlapDetector, Preprocessor, fit_hyperplanes
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.own_data import OwnTable
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.hyperplanes.fits import balanced_split
from overlapcore.dashboard.hyperplanes.scene import chosen_setup, planes_scene
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import Source
from overlapcore.hyperplanes.plane import ONE_ANSWER
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.plotting.projection import row_ids

BUNDLED = [name for name, entry in CATALOGUE.items() if entry.available]


def with_categories():
    rng = np.random.default_rng(0)
    labels = rng.choice(["gone", "new", "old"], 500, p=[0.25, 0.35, 0.4])
    gone = labels == "gone"
    spent = rng.normal(size=500) - gone
    spent[::9] = np.nan
    plan = np.where(rng.random(500) < 0.3 + 0.4 * gone, "free", rng.choice(["pro", "team"], 500))
    X = pd.DataFrame({"spent": spent, "age": rng.normal(size=500), "plan": pd.Categorical(plan)})
    return Dataset(X, pd.Series(labels, name="label"), Source("file", "mine.csv"), "gone")


def snapshot(name, **settings):
    if name != "categories":
        return Snapshot(Link("hyperplanes", {"data": name} | settings))
    link = Link("hyperplanes", {"data": "uploaded", "table": "own"} | settings)
    return Snapshot(link, OwnTable("uploaded", "own", "mine", with_categories()))


def panels(scene):
    found = {}
    for trace in scene.figure["data"]:
        if "xaxis" in trace:
            found.setdefault(trace["xaxis"], []).append(trace)
    return list(found.values())


def points(trace):
    return np.column_stack([trace["x"], trace["y"]]).astype(float)


def marks(panel):
    rows = [trace for trace in panel if "hovertext" in trace]
    return np.concatenate([own["ids"] for own in rows]), np.vstack([points(own) for own in rows])


def lines(panel):
    return {own["meta"]: points(own) for own in panel if own.get("meta", "").startswith("h")}


def left_of(start, end, places):
    (x, y), offsets = end - start, places - start
    return (x * offsets[:, 1] - y * offsets[:, 0]) / np.hypot(x, y)


def shaded(panel, name, places):
    """Whether each place is in the convex, anticlockwise area of this name."""
    inside = np.zeros(len(places), dtype=bool)
    for path in (points(own) for own in panel if own.get("name") == name):
        sides = zip(path, np.roll(path, -1, axis=0), strict=True)
        inside |= np.all([left_of(a, b, places) >= 0 for a, b in sides if (a != b).any()], axis=0)
    return inside


@pytest.mark.parametrize("ratio", [1, 3])
@pytest.mark.parametrize("name", [*BUNDLED, "categories"])
def test_marks_lines_and_scores_are_those_of_the_librarys_planes_on_all_columns(name, ratio):
    state = snapshot(name, thin=str(ratio))
    data = selected_data.two_class_dataset(state, selected_data.ROWS_TO_TEACH_WITH)
    split, preprocessor = balanced_split(data, 0), Preprocessor()
    train = np.asarray(preprocessor.fit_transform(data.X.iloc[split.train]))
    test = np.asarray(preprocessor.transform(data.X.iloc[split.test]))
    options = {"keep": 1 / ratio, "detector": OverlapDetector(nu=0.01, width=3)}
    planes = fit_hyperplanes(train, data.labels[split.train], positive=data.positive, **options)
    scene = planes_scene(state)
    layout = scene.figure["layout"]
    position = {id: at for at, id in enumerate(row_ids(data.labels)[split.train])}

    for own, panel in zip(("h2", "h3", "h4"), panels(scene), strict=True):
        (ids, places), drawn = marks(panel), lines(panel)
        assert sorted(ids) == sorted(position)
        rows = train[[position[id] for id in ids]]
        assert {key for key in ("h1", own) if not planes[key].degenerate} <= set(drawn)
        for key, ends in drawn.items():
            same = (left_of(*ends, places) > 0) == (planes[key].decision_function(rows) > 0)
            assert same.all() or not same.any()
        if "h1" in drawn:
            assert ((places[:, 0] > 0) == (planes.h1.decision_function(rows) > 0)).all()
        assert (np.abs(places) < [layout[axis]["range"][1] for axis in ("xaxis", "yaxis")]).all()
        if len(planes[own].rows):
            said = planes[own].decision_function(rows) > 0
            assert (shaded(panel, f"says {data.positive}", places) == said).all()
        if not np.isnan(angle := planes.angle(own)):
            across, up = np.abs(np.diff(drawn[own], axis=0)[0])
            assert np.degrees(np.arctan2(across, up)) == pytest.approx(
                min(angle, 180 - angle), abs=0.01
            )

    truth = data.labels[split.test] == data.positive
    said = (
        planes.separating(test),
        *(planes[key].decision_function(test) > 0 for key in ("h2", "h1")),
    )
    recalls = [f"{recall_score(truth, each):.0%}" for each in said]
    assert [each.value for each in scene.readouts[:3]] == [*recalls[1:], recalls[0]]
    assert all(each in scene.caption for each in recalls)


def test_the_axes_hold_still_and_a_row_keeps_its_distance_from_h1_in_every_panel():
    moved = [{}, {"thin": "12"}, {"plane-c": "0.02"}, {"nu": "0.3"}, {"width": "0.5"}]
    scenes = [planes_scene(snapshot("ionosphere", **each)) for each in moved]
    assert all(each.figure["layout"] == scenes[0].figure["layout"] for each in scenes)
    across = [
        dict(zip(ids, places[:, 0], strict=True)) for ids, places in map(marks, panels(scenes[0]))
    ]
    assert across[0] == across[1] == across[2]


def test_a_degenerate_plane_that_finds_rows_has_its_line_drawn():
    state = snapshot("gaussians", overlap="0.7", seed="2", thin="10", width="1")
    fit, (panel,) = chosen_setup(state).fit, panels(planes_scene(state))
    assert fit.planes.h3.degenerate == ONE_ANSWER
    assert 0 < fit.scores["h3 + h4"].recall <= fit.scores["h3"].recall + fit.scores["h4"].recall
    assert fit.planes.h3.decision_function(lines(panel)["h3"]) == pytest.approx([0, 0], abs=1e-5)


def test_pointing_at_a_row_gives_its_region_and_the_answer_of_that_regions_plane():
    state = snapshot("ionosphere", thin="3")
    setup, scene = chosen_setup(state), planes_scene(state)
    planes, ids = setup.fit.planes, row_ids(setup.data.labels)[setup.holdout.train_rows]
    traces = [own for own in panels(scene)[0] if "hovertext" in own]
    notes = {
        id: text for own in traces for id, text in zip(own["ids"], own["hovertext"], strict=True)
    }
    for name, region in {"h3": "Outside the region", "h4": "In the overlap region"}.items():
        for row in planes[name].rows:
            is_positive = planes[name].decision_function(setup.holdout.train[row]) > 0
            assert notes[ids[row]] == f"{region}: {name} says {'bad' if is_positive else 'good'}"
    assert set(scene.figure["layout"]["meta"]["cells"]) == set(map(str, ids))


def test_a_panel_without_its_line_says_so_and_the_note_gives_one_reason_once():
    scene = planes_scene(snapshot("haberman"))
    words = [[own["text"] for own in each if own["mode"] == "text"] for each in panels(scene)]
    assert [list(lines(each)) for each in panels(scene)] == [["h1"], ["h1", "h3"], ["h1"]]
    assert words == [[["h2: no line"]], [], [["h4: no line"]]]
    assert scene.note.count("w = 0") == 1
    assert scene.note.startswith("h2, h4: always “survived”")
