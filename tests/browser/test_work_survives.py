import csv
import io
import json
import re
from pathlib import Path
from urllib.parse import urljoin

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.browser import live_plot, settle
from tests.browser.test_playground import RANGE, ROWS, drag, graph, query, spot

SLOW = {"timeout": 60_000}
NEW_ROWS = "New rows to predict"
VISITS = [["dose", "ward", "age", "outcome", "target"]] + [
    [n % 7 + 9 * (n < 12), n % 3, 20 + n * 7 % 31, "ill" if n < 12 else "well", "xy"[n % 2]]
    for n in range(40)
]


def open_step(page, name):
    settle(page)
    page.get_by_role("radio", name=name).click()
    expect(page.get_by_role("radio", name=name)).to_be_checked(**SLOW)
    settle(page)


def send(page, name, rows, box="Your own table"):
    csv.writer(text := io.StringIO()).writerows(rows)
    file = {"name": name, "mimeType": "text/csv", "buffer": text.getvalue().encode()}
    settle(page)
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=box)
    if box == "Your own table" and not uploader.count():
        open_step(page, "1 Upload")
    uploader.locator("input[type=file]").set_input_files(file)


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click(**SLOW)


def open_downloads(page):
    page.get_by_text("The verdict in full, and downloads").click(**SLOW)
    settle(page)


def go(page, name):
    page.get_by_test_id("stHeader").get_by_role("link", name=name).click()
    page.wait_for_url(f"**/{name.lower()}?*", **SLOW)
    settle(page)


def shows(page, text):
    expect(page.get_by_test_id("stMain")).to_contain_text(text, **SLOW)


def upload_and_choose(page):
    """Labels by outcome, and gives ward, the second row of the roles' grid, the role ignore."""
    send(page, "visits.csv", VISITS)
    page.get_by_role("combobox", name="Label column").click(**SLOW)
    page.get_by_role("option", name="outcome").click()
    shows(page, "0 columns ignored")
    settle(page)
    grid = page.get_by_test_id("stDataFrame").first
    grid.scroll_into_view_if_needed()
    grid.dblclick(position={"x": grid.bounding_box()["width"] / 2, "y": 88}, delay=60)
    page.get_by_role("option", name="ignore").click()
    shows(page, "1 column ignored")
    press(page, "Use this data")
    shows(page, "2.3:1")
    page.wait_for_url("**table=*")


def test_an_upload_and_its_predictions_outlive_reload_and_back_until_forgotten(visit):
    page = visit("/overlap")
    page.wait_for_url("**chosen=*")
    go(page, "Data")
    upload_and_choose(page)
    open_step(page, "4 Predict")
    shows(page, "The label may be absent")
    send(page, "new.csv", [["dose", "age", "target"], [14, 30, "x"], [1, 30, "y"]], NEW_ROWS)
    shows(page, "Predict 2 rows")
    press(page, "Predict 2 rows")
    shows(page, "1 as “ill”")

    page.reload()
    shows(page, "1 as “ill”")
    address = page.url
    page.go_back()
    shows(page, "Where do the classes overlap?")
    page.wait_for_url("**/overlap?*table=*", **SLOW)
    shows(page, "Data: visits.csv")

    stranger = visit(address)
    shows(stranger, "This page's file is not here")
    assert "visits" not in stranger.locator("body").inner_text()
    send(stranger, "theirs.csv", [row[:4] for row in VISITS[:31]])
    press(stranger, "Use this data")
    shows(stranger, "given all 30 rows")
    stranger.wait_for_url(lambda url: address.split("table=")[1][:12] not in url)
    page.goto(stranger.url)
    shows(page, "This page's file is not here")

    page.goto(address)
    shows(page, "1 as “ill”")
    other_tab = page.context.new_page()
    other_tab.goto(address)
    shows(other_tab, "1 as “ill”")
    page.get_by_test_id("stPopoverButton").filter(has_text="Forget my data").click()
    press(page, "Yes, forget them")
    shows(page, "This page's file is not here")
    shows(other_tab, "This page's file is not here")
    page.wait_for_function("!Object.keys(localStorage).some(key => key.startsWith('overlapcore'))")
    send(page, "visits.csv", VISITS)
    shows(page, "'outcome', 'target'")  # The choice of label is forgotten too.
    stranger.reload()
    shows(stranger, "given all 30 rows")


def test_after_a_restart_a_painting_is_there_and_a_file_gets_its_choices_back(
    visit, proxy, forgetful_server
):
    uploading = visit("/data", proxy.url)
    upload_and_choose(uploading)
    # The tab stays open, on a query that the stroke makes out of date.
    painting = uploading.context.new_page()
    painting.goto(proxy.url)
    painting.get_by_role("link", name="What does ν control?").click(**SLOW)
    painting.get_by_text("Paint", exact=True).click(**SLOW)
    live_plot(painting, "overlap").locator(".live-sheet").click(**SLOW)
    painting.wait_for_function("Object.keys(localStorage).join().includes('-painted-')", **SLOW)
    painting.wait_for_url("**data=painted*")
    settle(painting)
    caption = live_plot(painting, "overlap").locator(".live-caption").inner_text()
    address = painting.url

    with proxy.cut():
        proxy.server_url = forgetful_server.url
    shows(uploading, "This page's file is not here")
    send(uploading, "visits.csv", VISITS)
    shows(uploading, "1 column ignored")
    press(uploading, "Use this data")
    shows(uploading, "2.3:1")

    expect(painting.get_by_role("button", name="Undo")).to_be_disabled(**SLOW)
    settle(painting)
    shows(painting, "Data: Painted Gaussians")
    shows(painting, caption)
    assert painting.url == address


def test_files_of_one_name_and_drafts_in_two_tabs_stay_apart(visit):
    rows = [row[:4] for row in VISITS]
    first = visit("/data")
    send(first, "visits.csv", rows[:31])
    shows(first, "30 rows")
    second = first.context.new_page()
    second.goto(urljoin(first.url, "data"))
    settle(second)
    send(second, "visits.csv", rows)
    shows(second, "40 rows")

    press(first, "Use this data")
    shows(first, "1.5:1")
    press(second, "Use this data")
    shows(second, "Data: visits.csv, 40 rows")
    open_step(second, "4 Predict")
    shows(second, "The label may be absent")
    shows(second, "given all 40 rows")
    send(second, "new.csv", [["dose", "ward", "age"], [14, 1, 30]], NEW_ROWS)
    shows(second, "Predict 1 row")
    open_step(first, "4 Predict")
    shows(first, "The label may be absent")


def test_a_stroke_on_an_example_leaves_the_earlier_painting(visit):
    page, captions = visit("/"), {}
    for data in ("rings", "moons", "moons&overlap=0.9"):
        page.goto(urljoin(page.url, f"overlap?paint=1&data={data}&rows=100"))
        settle(page)
        # Spray scatters rows at random, so two captions could be equal by chance.
        live_plot(page, "overlap").get_by_text("Draw", exact=True).click(**SLOW)
        live_plot(page, "overlap").locator(".live-sheet").click(**SLOW)
        page.wait_for_url("**data=painted*")
        settle(page)
        captions[page.url] = live_plot(page, "overlap").locator(".live-caption").inner_text()
    page.get_by_role("combobox", name="Data set").click()
    names = ["Painted Moons", re.compile("Painted Moons, .+"), "Painted Rings"]
    expect(page.get_by_role("option", name="Painted")).to_have_text(names)
    assert len(set(captions.values())) == 3
    for address, caption in captions.items():
        page.goto(address)
        shows(page, caption)


def test_a_large_upload_is_never_written_to_a_file(visit, server):
    page, process = visit("/data"), psutil.Process(server.pid)
    before = process.io_counters().write_chars
    send(
        page,
        "4 MB.csv",
        [["x", "note", "label"]] + [[n % 7, "-" * 999, n % 2] for n in range(4000)],
    )
    shows(page, "4,000 rows")
    assert process.io_counters().write_chars - before < 1_000_000


def test_back_undoes_a_reset(visit):
    page = visit("/overlap?data=moons&nu=0.3")
    caption = live_plot(page, "overlap").locator(".live-caption").inner_text()
    press(page, "Use the example")
    page.wait_for_url("**chosen=none*")
    page.go_back()
    shows(page, caption)
    page.wait_for_url("**chosen=data,nu*")


def test_a_zoom_is_in_a_saved_lesson_and_its_web_address_copies_whole(visit):
    page, address = visit("/overlap"), "https://example.org/a_b?c=1&d=2"
    whole = graph(page).evaluate(RANGE)
    drag(page, spot(graph(page), 0.4, 0.3), spot(graph(page), 0.6, 0.6))
    zoomed = graph(page).evaluate(RANGE)
    press(page, "Save")
    page.get_by_label("The lesson's question").fill("Why?")
    page.get_by_role("textbox", name="Task").fill(f"Read {address}.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a lesson").click()

    student = visit("/")
    student.locator("input[type=file]").set_input_files(download.value.path())
    student.wait_for_url("**/overlap?*chosen=*")
    settle(student)
    assert graph(student).evaluate(RANGE) == pytest.approx(zoomed) != whole
    assert f"Read {address}." in student.locator(".st-key-lesson").inner_text()
    student.mouse.dblclick(*spot(graph(student), 0.5, 0.1), delay=50)
    settle(student)
    assert graph(student).evaluate(RANGE) == pytest.approx(whole)


@pytest.mark.parametrize("script", ["plotly.min.js", "painter.js"])
def test_a_plot_comes_after_a_cut_while_its_script_loads(browser, server, script):
    with browser.new_context() as context:
        page = context.new_page()
        page.route(f"**/{script}", lambda route: route.abort(), times=1)
        with page.expect_event("requestfailed", lambda sent: sent.url.endswith(script), **SLOW):
            page.goto(f"{server.url}/overlap")
        expect(live_plot(page, "overlap")).to_have_attribute("data-draws", re.compile("."), **SLOW)
        assert "Error" not in page.locator("body").inner_text()


def test_a_painting_that_a_release_saved_in_the_browser_opens_whole(visit):
    saved = json.loads((Path(__file__).parents[1] / "release/0.2.0/painting.json").read_text())
    page = visit("/")
    page.evaluate("saved => Object.assign(localStorage, saved)", saved["localStorage"])
    page.goto(urljoin(page.url, saved["address"]))
    shows(page, "Data: Your painting")
    settle(page)
    assert sorted(graph(page).evaluate(ROWS)) == saved["rows"]
    assert query(page)["nu"] == "0.2"
