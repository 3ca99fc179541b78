from urllib.parse import parse_qsl

from overlapcore.dashboard.core.lessons.library import LESSONS
from overlapcore.dashboard.core.state.selected_data import _carried
from overlapcore.data.generators import generate


def link(run):
    return run.app.session_state["link"]


def test_a_reload_turns_no_default_into_a_choice(page):
    address = dict(parse_qsl(link(page("overlap", data="moons")).query))
    assert (address["rows"], address["chosen"]) == ("400", "data")
    reloaded = link(page("overlap", **address))
    assert reloaded.choices == {"v": "1", "data": "moons"}
    assert dict(parse_qsl(reloaded.query)) == address


def test_a_default_that_is_no_longer_the_default_still_applies(page):
    opened = link(page("overlap", v=1, rows=60, seed=0, chosen="none"))
    assert (opened.used["rows"], opened.chosen) == ("60", {"rows": "60"})


def test_a_link_whose_ampersands_were_escaped_opens_whole(page):
    opened = link(page("overlap", **{"v": 1, "amp;data": "moons", "amp;nu": 0.3}))
    assert opened.chosen == {"data": "moons", "nu": "0.3"}


def test_choosing_one_axis_settles_the_other(page):
    across = link(page("ensemble", data="glass")).used["data.x"]
    chosen = link(page("ensemble", data="glass", **{"data.y": across})).chosen
    assert chosen["data.x"] != chosen["data.y"] == across


def test_other_data_ends_a_lesson(page):
    lesson = LESSONS["nu"]
    run = page(lesson.page, lesson="nu")
    run.app.sidebar.selectbox[0].select("haberman").run()
    assert not any(lesson.question[:-1] in each.value for each in run.app.sidebar.markdown)
    assert "lesson" not in link(run).query
    assert any("Haberman" in each.value for each in run.app.main.markdown)


def test_a_missing_file_keeps_the_choices_and_shows_no_example(page):
    query = {"data": "uploaded", "table": "abc", "data.x": "3"}
    run = page("schemes", **query)
    assert not run.plots
    assert link(run).chosen == query


def test_an_address_never_shows_another_upload(page):
    assert not page("overlap", generate("moons"), table="another").plots


def test_a_class_keeps_its_values_when_another_class_goes():
    three = generate("three-classes")
    two = three.take((three.labels != "A").nonzero()[0])
    choices = {"data.scope": "2", "data.nu.0": "0.1", "data.nu.2": "0.3"}
    assert _carried(choices, three, two) == {"data.scope": "1", "data.nu.1": "0.3"}
