"""A frame between two runs: at every corner of the sliders, and as a draft of a large table."""

import json
import re
import warnings
from dataclasses import replace
from threading import Event

import pytest
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.corners import PLOTS, corners
from overlapcore.dashboard.core.controls import plot
from overlapcore.dashboard.core.live.scene import Plot, Scene
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.model_settings import LEARNER
from overlapcore.dashboard.core.state.own_data import OwnTable
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.schemes.scene import chosen_run
from overlapcore.models.bounded_svc import STOPPED_EARLY
from overlapcore.paths import APP_ROOT

LARGE = {"data": "gaussians", "rows": "6000", "ratio": "3"}
RARE = LARGE | {"ratio": "20"}


def shown(frame):
    assert frame.error is None, frame.state.link.chosen
    return json.loads(frame.json)["scene"]


def moved(page, query, **changes):
    """The frame that the socket sends for these changes, and the one that a rerun then draws."""
    link = Link(page, query)
    live = replace(PLOTS[page], opening=PLOTS[page].frame(Snapshot(link)))
    state = Snapshot(link.changed(changes))
    return live.redraw(state), live.frame(state)


def drawn_ids(scene):
    return {id for trace in scene["data"] for id in trace.get("ids", ())}


def test_a_frame_uses_one_thread_since_more_would_spin_on_a_busy_server():
    def scene(state):
        return Scene({"data": []}, str({pool["num_threads"] for pool in threadpool_info()}))

    with threadpool_limits(2):
        assert shown(Plot(scene).frame(Snapshot(Link("schemes"))))["caption"] == "{1}"


def test_every_page_with_a_live_plot_has_its_corners_tried():
    pages = {path.stem: path.read_text() for path in (APP_ROOT / "pages").glob("*.py")}
    live = {name for name, code in pages.items() if "_scene, key=" in code}
    assert live == {name or "home" for name in PLOTS}


@pytest.mark.parametrize("data", [{"data": "moons", "rows": "20"}, {"data": "glass"}], ids=str)
@pytest.mark.parametrize(
    ("page", "query"),
    [
        *((page, {}) for page in PLOTS),
        ("schemes", {"learner": "rbf-svm", "scheme": "hierarchical"}),
        ("hyperplanes", {"plane-step": "2"}),
        ("ensemble", {"stage": "members"}),
        ("ensemble", {"stage": "threshold"}),
        ("tune", {"tuned": "sce-svm"}),
    ],
    ids=str,
)
def test_every_corner_of_the_sliders_has_a_picture(page, query, data):
    frames = [
        PLOTS[page].frame(each) for each in corners(PLOTS[page], Snapshot(Link(page, query | data)))
    ]
    assert len(frames) == 2 ** len(frames[0].sliders)
    for frame in frames:
        assert drawn_ids(shown(frame)), frame.state.link.chosen


@pytest.mark.parametrize(
    ("page", "change"),
    [
        ("overlap", {"nu": "0.2"}),
        ("overlap", {"overlap": "0.7"}),
        ("schemes", {"width": "1"}),
        ("ensemble", {"C": "3"}),
        ("tune", {"nu": "0.2"}),
    ],
)
def test_a_large_table_gets_a_draft_of_the_same_rows_on_the_same_axes(page, change):
    frames = moved(page, LARGE, **change)
    assert [frame.needs_rerun for frame in frames] == [True, False]
    draft, final = map(shown, frames)
    assert draft["caption"].startswith("A quick draft, fitted on ")
    assert "draft" not in final["caption"]
    assert drawn_ids(draft) == drawn_ids(final)
    assert draft["layout"]["xaxis"] == final["layout"]["xaxis"]


def test_a_drafts_numbers_allow_for_the_rare_rows_that_its_sample_favours():
    draft, final = (shown(frame)["readouts"] for frame in moved("overlap", RARE, nu="0.2"))
    share, _, imbalance = (
        [
            float(each[at]["value"].rstrip("%").removesuffix(":1").replace("…", "nan"))
            for each in (draft, final)
        ]
        for at in range(3)
    )
    assert share[0] == pytest.approx(share[1], abs=5)
    assert imbalance[0] == pytest.approx(imbalance[1], rel=0.25)


@pytest.mark.parametrize(
    ("page", "query", "change"),
    [
        ("overlap", {}, {"nu": "0.2"}),
        ("schemes", {"data": "german"}, {"nu": "0.2"}),
        ("schemes", RARE, {"nu": "0.2"}),
        ("overlap", LARGE, {"data.zoom-overlap": "x_0,1,0,1"}),
        ("ensemble", LARGE | {"stage": "threshold"}, {"threshold": "0.5"}),
        ("ensemble", LARGE | {"stage": "members"}, {"member": "2"}),
    ],
)
def test_a_small_table_a_rare_class_or_no_new_fit_gets_no_draft(page, query, change):
    live, final = moved(page, query, **change)
    assert not live.needs_rerun
    assert shown(live)["data"] == shown(final)["data"]


@pytest.mark.parametrize("page", ["schemes", "ensemble"])
def test_a_draft_with_many_rows_a_feature_has_about_the_full_fits_scores(page):
    draft, final = (
        [float(each) for each in re.findall(r"\b0\.\d\d\b", shown(frame)["caption"])]
        for frame in moved(page, LARGE, C="3")
    )
    assert [min(draft), max(draft)] == pytest.approx([min(final), max(final)], abs=0.05)


@pytest.mark.parametrize(
    ("page", "query", "change"),
    [
        ("overlap", {"data": "letter"}, {"nu": "0.2"}),
        ("schemes", {"data": "letter"}, {"nu": "0.2"}),
        ("schemes", {"data": "letter", "scheme": "separating"}, {"nu": "0.2"}),
        ("tune", {"data": "letter"}, {"nu": "0.2"}),
        ("ensemble", RARE, {"C": "3"}),
        ("ensemble", RARE | {"stage": "threshold"}, {"C": "3"}),
    ],
)
def test_a_draft_with_few_rows_a_feature_shows_no_number_from_its_fit(page, query, change):
    def numbers(scene):
        texts = [scene["caption"].removeprefix("A quick draft").partition(".")[2]]
        texts += [each["text"] for each in scene["layout"].get("annotations", ())]
        texts += [" ".join(each["text"]) for each in scene["data"] if each.get("mode") == "text"]
        texts += [each["value"] + each["detail"] for each in scene["readouts"]]
        return re.findall(r"\b\d+", " ".join(texts))

    draft, final = map(shown, moved(page, query, **change))
    assert drawn_ids(draft)
    assert numbers(final)
    assert numbers(draft) == []


def test_cells_are_sent_again_only_if_they_changed():
    for change, is_sent in ({"nu": "0.2"}, False), ({"overlap": "0.9"}, True):
        live, final = (
            shown(each)["layout"]["meta"]["cells"]
            for each in moved("schemes", {"data": "moons"}, **change)
        )
        assert final
        assert live == (final if is_sent else None)


def test_a_draft_holds_the_place_of_a_slow_picture_unless_a_slider_is_in_use(page, monkeypatch):
    drawn, draft_is_shown = [], Event()
    frame, show = Plot.frame, plot._show

    def slow_frame(self, state, **options):
        assert state.hurried or draft_is_shown.wait(60)
        return frame(self, state, **options)

    def watched_show(each, key):
        drawn.append(shown(each)["isDraft"])
        show(each, key)
        draft_is_shown.set()

    monkeypatch.setattr(Plot, "frame", slow_frame)
    monkeypatch.setattr(plot, "_show", watched_show)
    run = page("overlap", **LARGE)
    assert drawn == [True, False]
    assert not run.scene("overlap")["isDraft"]

    draft_is_shown.clear()
    run.session.change({"nu": "0.3"})
    run.app.run()
    assert drawn[2:] == [True, False]

    monkeypatch.setattr(plot, "_SECONDS_WITHOUT_A_PICTURE", 0)
    run.channel.set_value("nu", "0.4")
    run.app.run()
    assert drawn[4:] == [False]


def test_many_classes_get_fewer_trees_and_the_caption_says_so(table):
    own = OwnTable("uploaded", "own", "Mine", table(**dict.fromkeys("abcdefgh", 9)))
    query = {
        "data": "uploaded",
        "table": "own",
        "learner": "boosted-trees",
        "panels": "class-weights",
    }
    state = Snapshot(Link("schemes", query), own)
    assert {model.estimator_.n_iter_ for model in chosen_run(state).models.values()} == {50}
    assert "a class gets 50 trees" in shown(PLOTS["schemes"].frame(state))["note"]
    svm = state.choosing(LEARNER, "svm")
    assert "trees" not in shown(PLOTS["schemes"].frame(svm))["note"]


def test_a_draft_of_many_classes_gets_fewer_trees_still():
    query = {"data": "letter", "learner": "boosted-trees", "panels": "class-weights"}
    run = chosen_run(Snapshot(Link("schemes", query), hurried=True))
    assert {model.estimator_.n_iter_ for model in run.models.values()} == {5}


def test_a_sampler_that_fails_leaves_the_other_panels(table):
    own = OwnTable("uploaded", "own", "Mine", table(a=40, b=20, lone=1))

    def frame(panels):
        query = {"data": "uploaded", "table": "own", "panels": panels}
        return PLOTS["schemes"].frame(Snapshot(Link("schemes", query), own))

    scene = shown(frame("smote,tomek"))
    assert [each["text"].split()[0] for each in scene["layout"]["annotations"]] == [
        "Plain",
        "Tomek",
    ]
    assert "SMOTE needs 2 training rows of every class" in scene["note"]
    assert "two classes" not in scene["note"]
    assert "SMOTE needs 2 training rows" in str(frame("smote").error)


@pytest.mark.parametrize("page", ["schemes", "hyperplanes", "ensemble", "tune"])
def test_a_page_says_that_a_fit_stopped_early(page, monkeypatch):
    def caption(seed):
        query = {"data": "moons", "rows": "1000", "ratio": "1", "seed": seed}
        scene = shown(PLOTS[page].frame(Snapshot(Link(page, query))))
        return scene["caption"] + scene["note"]

    assert STOPPED_EARLY not in caption("4101")
    monkeypatch.setattr("overlapcore.models.linear_solver._MAX_STEPS", 2)
    monkeypatch.setattr("overlapcore.models.bounded_svc.step_limit", lambda rows: 5)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        assert STOPPED_EARLY in caption("4102")
