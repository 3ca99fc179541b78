from urllib.parse import parse_qsl

from overlapcore.dashboard.core.lessons.library import LESSONS
from overlapcore.dashboard.core.state.selected_data import _carried
from overlapcore.data.generators import generate

REFIT = {"data.picture": "columns"}


def link(run):
    return run.session.link


def address_of(run):
    return dict(parse_qsl(link(run).query(run.channel.used())))


def test_a_reload_turns_no_default_into_a_choice(page):
    address = address_of(page("overlap", data="moons"))
    assert (address["rows"], address["chosen"]) == ("400", "data")
    reloaded = page("overlap", **address)
    assert link(reloaded).chosen == {"data": "moons"}
    assert address_of(reloaded) == address


def test_a_default_that_is_no_longer_the_default_still_applies(page):
    opened = page("overlap", v=1, rows=60, seed=0, chosen="none")
    assert (address_of(opened)["rows"], link(opened).chosen) == ("60", {"rows": "60"})


def test_a_link_whose_ampersands_were_escaped_opens_whole(page):
    opened = link(page("overlap", **{"v": 1, "amp;data": "moons", "amp;nu": 0.3}))
    assert opened.chosen == {"data": "moons", "nu": "0.3"}


def test_the_two_axes_never_show_the_same_feature(page):
    across = address_of(page("ensemble", data="glass", **REFIT))["data.x"]
    for given in ({"data.y": across}, {"data.x": across, "data.y": across}):
        shown = page("ensemble", data="glass", **given).channel.used()
        assert across in (shown["data.x"], shown["data.y"])
        assert shown["data.x"] != shown["data.y"]


def test_choosing_the_other_axis_swaps_the_two_and_chooses_both(page):
    run = page("ensemble", data="glass", **REFIT)
    across, up = (address_of(run)[key] for key in ("data.x", "data.y"))
    run.control("data.x").set_value(up).run()
    assert link(run).chosen == {"data": "glass", "data.x": up, "data.y": across} | REFIT


def test_what_the_browser_kept_of_an_ended_session_is_no_choice(page):
    kept = page("overlap", data="gaussians").app._tree.get_widget_states()
    run = page("overlap", data="moons")
    run.app._run(kept)
    assert link(run).chosen == {"data": "moons"}


def test_what_cannot_be_read_is_named_once_and_leaves_the_link(page):
    run = page("overlap", v=7, nu="much", width=1)
    assert "nu" in run.app.warning[0].value
    assert "version" in run.app.warning[0].value
    assert link(run).chosen == {"width": "1"}
    assert not run.app.run().warning


def test_other_data_ends_a_lesson(page):
    lesson = LESSONS["nu"]
    run = page(lesson.page, lesson="nu")
    run.control("data").select("haberman").run()
    assert not any(lesson.question[:-1] in each.value for each in run.app.sidebar.markdown)
    assert "lesson" not in address_of(run)
    assert any("Haberman" in each.value for each in run.app.main.markdown)


def test_a_missing_file_keeps_the_choices_and_shows_no_example(page):
    query = {"data": "uploaded", "table": "abc", "data.x": "3"} | REFIT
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
