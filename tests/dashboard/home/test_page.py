import re

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.stats import norm

from overlapcore.dashboard.core.lessons.library import LESSONS


@pytest.mark.parametrize("data", ["three-classes", "sonar"])
def test_home_always_has_its_picture(page, data):
    scene = page("home", data=data).scene("class-overlap")
    assert {"A", "B", "true overlap"} <= {trace.name for trace in go.Figure(scene["data"]).data}


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_link_opens_whole(page, name):
    lesson = LESSONS[name]
    app = page(lesson.page, lesson=name).app
    assert not app.warning
    assert not app.error
    settings = {key: str(value) for key, value in lesson.settings.items()}
    assert settings.items() <= app.session_state["channel"].used().items()
    shown = {re.sub("[\\\\\u2060]", "", each.value) for each in app.sidebar.markdown}
    assert {lesson.task, lesson.answer} <= shown


def test_a_lesson_stays_on_its_own_page_until_it_is_closed(page):
    released = {"v": 1, "data": "gaussians", "overlap": 0.5, "nu": 0.2, "lesson": "nu"}
    assert not page("home", **released).app.sidebar.button
    app = page("overlap", **released).app
    assert app.session_state["channel"].used()["nu"] == "0.2"
    app.sidebar.button[0].click().run()
    assert not app.sidebar.button
    assert "lesson" not in app.session_state["session"].link.query({})


def test_an_unknown_lesson_is_reported(page):
    assert "lesson is not on this server" in page("home", lesson="nonesuch").app.warning[0].value


@pytest.mark.parametrize("data", ["moons", "sonar"])
def test_both_sliders_are_beside_the_picture_whatever_the_data(page, data):
    apart, mixed = (page("home", data=data, overlap=each, ratio=4) for each in (0, 1))
    shown = {"How much they overlap": "1", "How imbalanced they are": "4:1"}
    assert shown.items() <= mixed.sliders("class-overlap").items()
    assert overlap_readout(apart) != overlap_readout(mixed)


def overlap_readout(run):
    return run.scene("class-overlap")["readouts"][-1]


@pytest.mark.parametrize("query", [{"data": "xor"}, {"rows": 1200, "noise": 0.1}])
def test_the_overlap_page_can_show_homes_overlap(page, query):
    home, scene = page("home", **query), page("overlap", truth=1, **query).scene("overlap")
    assert f"true overlap holds {overlap_readout(home)['value']}" in scene["note"]
    assert "true overlap" in {trace.get("name") for trace in scene["data"]}


def test_home_ignores_the_settings_that_it_does_not_show(page):
    plain, after_lesson = (
        page("home", overlap=1, ratio=1, **query) for query in ({}, {"width": 0.1, "nu": 0.5})
    )
    assert overlap_readout(plain) == overlap_readout(after_lesson)
    assert int(overlap_readout(plain)["value"].rstrip("%")) == pytest.approx(90, abs=5)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"overlap": 0.5, "ratio": 3}, "best line"),
        ({"overlap": 0.8, "ratio": 17, "noise": 0.08}, "always saying “A”"),
        ({"overlap": 0.93, "ratio": 15}, "always saying “A”"),  # The line is at x = 7.7.
        ({"overlap": 1, "ratio": 1}, "between “A” and “B”, which"),
        (
            {"data": "three-classes", "overlap": 1, "ratio": 4.5},
            "between “A” and “B”, which",
        ),
    ],
)
def test_the_dashed_line_is_named_only_if_it_is_drawn(page, query, words):
    scene = page("home", **query).scene("class-overlap")
    assert words in scene["caption"]
    has_key = "fewest errors" in {trace.get("name") for trace in scene["data"]}
    assert has_key == ("best line" in scene["caption"]) == (words == "best line")


def test_every_class_has_its_misses(page):
    scene = page("home", data="three-classes").scene("class-overlap")
    for readout, name in zip(scene["readouts"], "CAB", strict=False):
        assert readout["label"] == f"“{name}” rows missed"
        assert f"{readout['value']} of “{name}”" in scene["caption"]


@pytest.mark.parametrize(("data", "name"), [("moons", "Moons"), ("vehicle", "an example")])
def test_home_names_the_data_that_it_shows(page, data, name):
    assert name in page("home", data=data).app.main.markdown[0].value


def test_the_misses_are_those_of_the_best_line_between_two_gaussians(page):
    # Unit Gaussians at ∓1.25, at 3:1: the line is x = ln(3)/2.5.
    rare, common, _ = page("home", overlap=0.5, ratio=3).scene("class-overlap")["readouts"]
    line = np.log(3) / 2.5
    assert rare["value"] == f"{norm.cdf(line - 1.25):.0%}"
    assert common["value"] == f"{norm.sf(line + 1.25):.0%}"


def test_equal_classes_on_top_of_each_other_are_missed_alike(page):
    readouts = page("home", overlap=1, ratio=1).scene("class-overlap")["readouts"]
    assert [each["value"] for each in readouts[:2]] == ["50%", "50%"]


def test_separate_clusters_are_not_taken_for_mixing(page):
    for ratio in (5, 5.25, 20):
        assert (
            overlap_readout(page("home", data="clusters", overlap=0, ratio=ratio))["value"] == "0%"
        )
