import tomllib

from playwright.sync_api import expect

from benchmarks.browser import live_plot, settle
from tests.browser.test_playground import ROWS, graph, press, query, slider, spot

TASK = "Drag **ν**. ![x](/nothing.png) <b>"


def paint_a_row(page, across):
    press(page, "Draw")
    page.mouse.click(*spot(graph(page), across, 0.2))
    settle(page)
    return graph(page).evaluate(ROWS)


def test_a_lesson_with_a_painting_reaches_another_visitor_and_outlives_a_reload(visit):
    lecturer = visit("/overlap?paint=1&rows=40")
    paint_a_row(lecturer, 0.5)
    press(lecturer, "Save")
    lecturer.get_by_role("textbox", name="Question").fill("Where is my row?")
    lecturer.get_by_role("textbox", name="Task").fill(TASK)
    lecturer.keyboard.press("Escape")
    slider(lecturer, "ν").press("ArrowRight")
    settle(lecturer)
    painted = graph(lecturer).evaluate(ROWS)
    press(lecturer, "Save")
    lecturer.get_by_role("textbox", name="Answer").fill("At the top.")
    with lecturer.expect_download() as download:
        lecturer.get_by_role("button", name="Save as a lesson").click()
    assert download.value.suggested_filename == "where-is-my-row.toml"
    saved = tomllib.loads(download.value.path().read_text(encoding="utf-8"))
    assert (saved["task"], saved["answer"]) == (TASK, "At the top.")
    assert saved["settings"]["nu"] == float(query(lecturer)["nu"])

    student = visit("/")
    student.locator("input[type=file]").set_input_files(download.value.path())
    live_plot(student, "overlap").wait_for()
    student.wait_for_url("**chosen=*")
    student.reload()
    settle(student)
    sidebar, address = student.get_by_test_id("stSidebar"), student.url
    expect(sidebar).to_contain_text("Drag ν. ![x](/nothing.png) <b>")
    assert graph(student).evaluate(ROWS) == painted

    assert len(paint_a_row(student, 0.6)) == len(painted) + 1
    expect(sidebar).to_contain_text("Where is my row?")
    student.go_back()
    student.get_by_role("link", name="Where is my row?").click()
    live_plot(student, "overlap").wait_for()
    settle(student)
    assert graph(student).evaluate(ROWS) == painted

    lecturer.goto(address)
    expect(lecturer.get_by_text("This link's lesson is not here")).to_be_visible(timeout=90_000)
