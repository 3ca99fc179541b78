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
