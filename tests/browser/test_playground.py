import io
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

from benchmarks.browser import live_plot, settle

ROWS = """graph => graph.data.filter(trace => trace.customdata).flatMap(
  trace => trace.x.map((x, i) => [trace.marker.color, x, trace.y[i]]))"""
PAINTED_PIXELS = """canvas => canvas.checkVisibility({visibilityProperty: true})
  && canvas.getContext('2d')
  .getImageData(0, 0, canvas.width, canvas.height).data.filter((v, i) => i % 4 == 3 && v).length"""
RANGE = "graph => graph._fullLayout.xaxis.range"


def graph(page):
    return live_plot(page, "overlap").locator(".live-graph")


def picture(page):
    return graph(page).evaluate("graph => graph.data.map(t => [t.x, t.y, t.customdata])")


def painted_pixels(page):
    return live_plot(page, "overlap").locator(".live-canvas").evaluate(PAINTED_PIXELS)


def slider(page, name):
    return live_plot(page, "overlap").get_by_role("slider", name=name)


def shown(control):
    return control.get_attribute("aria-valuetext")


def spot(locator, across, down=0.5):
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=8)
    page.mouse.up()
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def query(page):
    return {key: values[0] for key, values in parse_qs(urlsplit(page.url).query).items()}


def test_the_plot_follows_a_drag_keeps_its_zoom_and_its_link_reopens_it(visit):
    page = visit("/overlap?data=moons&seed=3")
    whole = graph(page).evaluate(RANGE)
    drag(page, spot(graph(page), 0.4, 0.3), spot(graph(page), 0.6, 0.6))
    zoomed, first = graph(page).evaluate(RANGE), picture(page)
    assert whole[0] < zoomed[0] < zoomed[1] < whole[1]
    history = page.evaluate("history.length")

    page.mouse.move(*spot(slider(page, "ν"), 0.1))
    page.mouse.down()
    page.mouse.move(*spot(slider(page, "ν"), 0.4), steps=10)
    settle(page)
    assert painted_pixels(page) > 1000, "a canvas should redraw before the button is released"
    page.mouse.move(*spot(slider(page, "ν"), 0.7), steps=25)
    page.mouse.up()
    slider(page, "Kernel width").press("ArrowLeft")
    settle(page)

    assert graph(page).evaluate(RANGE) == pytest.approx(zoomed)
    assert picture(page) != first
    assert page.evaluate("history.length") == history
    assert query(page)["nu"] == shown(slider(page, "ν")) != "0.1"
    assert query(page)["width"] == "0.49"
    fresh = visit(page.url)
    assert picture(fresh) == picture(page)
    assert graph(fresh).evaluate(RANGE) == pytest.approx(zoomed)
    press(page, "Zoom out")
    assert graph(page).evaluate(RANGE) == pytest.approx(whole)
    assert page.get_by_role("button", name="Zoom out").count() == 0


def test_a_slider_moves_one_class_and_is_not_lost_by_leaving_at_once(visit):
    page = visit("/overlap?data.scope=1&data.nu.0=0.3")
    slider(page, "ν (nu) of B").press("End")
    settle(page)
    outer = graph(page).evaluate("g => g.data.filter(t => t.meta == 'outer rows').map(t => t.x)")
    # At ν = 1 all but the innermost of B's 100 rows are outside; A keeps its own ν of 0.3.
    assert len(outer[1]) == 99
    assert 70 <= len(outer[0]) <= 90

    slider(page, "ν (nu) of B").press("ArrowLeft")
    page.get_by_role("link", name="Home", exact=True).click()
    settle(page)
    assert query(page)["data.nu.1"] == "0.975"


def test_painting_adds_erases_undoes_and_downloads(visit):
    page = visit("/overlap?paint=1&rows=40")
    press(page, "Draw")
    press(page, "C")
    page.mouse.click(*spot(graph(page), 0.5, 0.2))
    settle(page)
    assert len(graph(page).evaluate(ROWS)) == 41

    press(page, "Clear")
    press(page, "A")
    drag(page, spot(graph(page), 0.3, 0.4), spot(graph(page), 0.6, 0.4))
    press(page, "Spray")
    press(page, "B")
    drag(page, spot(graph(page), 0.5, 0.4), spot(graph(page), 0.7, 0.5))
    painted = graph(page).evaluate(ROWS)
    assert len({colour for colour, _, _ in painted}) == 2

    press(page, "Erase")
    page.mouse.click(*spot(graph(page), 0.3, 0.4))
    settle(page)
    assert len(graph(page).evaluate(ROWS)) < len(painted)
    press(page, "Undo")
    assert graph(page).evaluate(ROWS) == painted

    page.get_by_role("tab", name="Share").click()
    page.get_by_text("can't carry your own rows. Send").wait_for()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download these rows").click()
    saved = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert sorted(saved["x1"]) == pytest.approx(sorted(x for _, x, _ in painted), abs=1e-4)

    page.get_by_role("link", name="Data", exact=True).click()
    settle(page)
    assert query(page)["data"] == "painted"


def test_a_tap_paints_a_row_under_the_finger(visit):
    page = visit("/overlap?paint=1&data=sonar", has_touch=True)
    press(page, "Draw")
    # The canvas is symmetric, so the middle of its frame is the origin.
    page.touchscreen.tap(*spot(graph(page).locator(".nsewdrag"), 0.5))
    settle(page)
    [(_, x, y)] = graph(page).evaluate(ROWS)
    assert (x, y) == pytest.approx((0, 0), abs=0.05)

    press(page, "Clear")
    area = graph(page).locator(".nsewdrag")
    page.touchscreen.tap(*spot(area, 0.85, 0.2))
    settle(page)
    dot = graph(page).locator(".scatterlayer .point").first
    assert spot(dot, 0.5) == pytest.approx(spot(area, 0.85, 0.2), abs=2)


def test_a_figure_follows_the_theme_and_downloads_for_slides(visit):
    page = visit("/overlap")
    slider(page, "ν").press("ArrowRight")
    settle(page)
    page.emulate_media(color_scheme="dark")
    graph(page).locator(".main-svg:not([style*='rgb(255, 255, 255)'])[style]").first.wait_for()
    settle(page)
    assert query(page)["nu"] == "0.105"
    paper = graph(page).evaluate("graph => graph._fullLayout.paper_bgcolor")
    assert page.get_by_test_id("stApp").evaluate(
        "(app, colour) => (app.style.color = colour, app.style.color) "
        "=== getComputedStyle(app).backgroundColor",
        paper,
    )
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        page.get_by_text("Save image").first.click()
        with page.expect_download() as download:
            live_plot(page, "overlap").get_by_role("button", name=kind).click()
        assert download.value.path().read_bytes().startswith(start)


def test_the_keyboard_alone_paints_a_row(visit):
    page = visit("/overlap?paint=1&rows=40")
    press(page, "Draw")
    for key in ("ArrowUp", "Space", "ArrowRight", "Space"):
        page.get_by_role("application").press(key)
    settle(page)
    assert len(graph(page).evaluate(ROWS)) == 42
