import plotly.graph_objects as go
import pytest

from overlapcore.dashboard.core.lessons import LESSONS


@pytest.mark.parametrize("data", ["three-classes", "sonar"])
def test_home_always_has_its_picture(page, data):
    scene = page("home", data=data).scene("class-overlap")
    assert {"A", "B", "overlap"} <= {trace.name for trace in go.Figure(scene["data"]).data}


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_a_lessons_link_opens_whole(page, lesson):
    app = page(lesson.page, **lesson.query).app
    assert not app.warning
    assert not app.error
    assert lesson.query.items() - {("v", "1")} <= app.session_state["link"].used.items()
    assert {lesson.task, lesson.answer} <= {each.value for each in app.sidebar.markdown}


def test_a_lesson_stays_on_its_own_page_until_it_is_closed(page):
    lesson = LESSONS["nu"]
    assert not page("home", **lesson.query).app.sidebar.button
    app = page(lesson.page, **lesson.query).app
    app.sidebar.button[0].click().run()
    assert not app.sidebar.button
    assert "lesson" not in app.session_state["link"].query


def test_an_unknown_lesson_is_a_damaged_link(page):
    assert "Lesson" in page("home", lesson="nonesuch").app.warning[0].value


@pytest.mark.parametrize("query", [{}, {"data": "moons", "rows": 1200, "nu": 0.3, "width": 0.2}])
def test_home_gives_the_overlap_pages_numbers(page, query):
    caption = page("home", **query).scene("class-overlap")["caption"]
    share, held_out, *_ = page("overlap", **query).scene("overlap")["readouts"]
    assert f"{share['value']} of rows" in caption
    assert f"{held_out['value']} of unseen rows" in caption


@pytest.mark.parametrize(("data", "name"), [("moons", "Moons"), ("vehicle", "Example data")])
def test_home_names_the_data_that_it_shows(page, data, name):
    assert page("home", data=data).scene("class-overlap")["caption"].startswith(name)


@pytest.mark.parametrize(("name", "key"), [("home", "class-overlap"), ("overlap", "overlap")])
def test_an_outline_round_separate_clusters_is_not_taken_for_mixing(page, name, key):
    assert "holds only “A”" in page(name, data="clusters", overlap=0).scene(key)["caption"]
    assert "holds only" not in page(name, data="clusters", overlap=1).scene(key)["caption"]
