"""The connection drops while the visitor is at work."""

import io
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import live_plot, settle
from tests.browser.conftest import SESSION_SECONDS
from tests.browser.test_playground import ROWS, graph, picture, press, query, shown, slider, spot

PATIENCE = {"timeout": 90_000}


@pytest.fixture(params=["server", "forgetful_server"], ids=["short", "past the session's end"])
def either_cut(request, proxy):
    proxy.server_url = request.getfixturevalue(request.param).url


@contextmanager
def offline(page, proxy):
    app = page.get_by_test_id("stApp")
    with proxy.cut():
        expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED", **PATIENCE)
        yield
        page.wait_for_timeout(2000 * SESSION_SECONDS)
    expect(app).to_have_attribute("data-test-connection-state", "CONNECTED", **PATIENCE)


def downloaded_rows(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download these rows").click()
    return pd.read_csv(io.BytesIO(download.value.path().read_bytes()))


def test_the_plot_catches_up_with_a_drag(visit, proxy, either_cut):
    page = visit("/overlap?data=moons&overlap-tab=classes", proxy.url)
    slider(page, "Kernel width").press("ArrowLeft")
    settle(page)
    assert query(page)["chosen"] == "data,overlap-tab,width", "ν is still a default"
    page.mouse.move(*spot(slider(page, "ν"), 0.1))
    page.mouse.down()
    page.mouse.move(*spot(slider(page, "ν"), 0.3), steps=3)
    with offline(page, proxy):
        page.mouse.move(*spot(slider(page, "ν"), 1.1), steps=3)
        page.mouse.up()
    settle(page)

    assert shown(slider(page, "ν")) == "1"
    assert query(page).items() >= {"data": "moons", "nu": "1", "width": "0.49"}.items()
    assert picture(page) == picture(visit(page.url, proxy.url))


def test_every_dot_of_a_stroke_is_painted_once(visit, proxy, either_cut):
    page = visit("/overlap?paint=1&rows=40&overlap-tab=share", proxy.url)
    press(page, "Draw")
    x, y = spot(graph(page).locator(".nsewdrag"), 0.3)

    def draw_dots(first, last):
        # The pen leaves a dot every 14 pixels.
        page.mouse.move(x + 14 * last + 7, y, steps=last - first + 1)

    page.mouse.move(x, y)
    page.mouse.down()
    draw_dots(1, 4)
    settle(page)
    # The server paints these, and cannot say so.
    proxy.lose_replies()
    draw_dots(5, 9)
    page.wait_for_timeout(500)
    with offline(page, proxy):
        draw_dots(10, 14)
        page.mouse.up()
    page.mouse.click(x, y - 40)
    settle(page)

    assert len(graph(page).evaluate(ROWS)) == len(downloaded_rows(page)) == 40 + 15 + 1
    press(page, "Undo")
    press(page, "Undo")
    assert len(graph(page).evaluate(ROWS)) == 40, "the cut should not split the stroke"


def test_a_dot_painted_while_the_server_is_replaced_is_kept(visit, proxy, server, forgetful_server):
    proxy.server_url = forgetful_server.url
    page = visit("/overlap?paint=1&rows=40", proxy.url)
    press(page, "Draw")
    page.mouse.click(*spot(graph(page), 0.4))
    settle(page)
    with offline(page, proxy):
        proxy.server_url = server.url
        page.mouse.click(*spot(graph(page), 0.6))
    expect(live_plot(page, "overlap")).to_have_attribute("data-busy", "false", **PATIENCE)
    settle(page)
    assert len(graph(page).evaluate(ROWS)) == 42


def test_a_dot_painted_in_a_cut_outlives_a_reload(visit, proxy):
    page = visit("/overlap?paint=1&rows=40", proxy.url)
    press(page, "Draw")
    page.wait_for_url("**chosen=*")
    address = page.url
    with proxy.cut():
        page.mouse.click(*spot(graph(page), 0.6))
        page.goto("about:blank")
    page.goto(address)
    settle(page)
    assert len(graph(page).evaluate(ROWS)) == 41


def test_a_download_works_after_a_cut_in_which_nothing_happened(visit, proxy, either_cut):
    page = visit("/overlap?rows=60&overlap-tab=share", proxy.url)
    with offline(page, proxy):
        pass
    settle(page)
    assert len(downloaded_rows(page)) == 60


def test_a_job_runs_on_and_is_still_the_visitor_s_to_cancel(visit, proxy, either_cut):
    # Minutes of work, in folds of under a second.
    page = visit("/compare?data=german&methods=plain,smoteboost&repeats=20&folds=20", proxy.url)
    page.get_by_role("button", name="Run", exact=True).click()
    caption = live_plot(page, "compare").locator(".live-caption")
    expect(caption).to_be_visible(**PATIENCE)
    with offline(page, proxy):
        before = caption.inner_text()
    expect(caption).not_to_have_text(before, **PATIENCE)
    page.get_by_role("button", name="Cancel", exact=True).click()
    expect(page.get_by_text("Cancelled at").first).to_be_visible(**PATIENCE)
    assert query(page)["data"] == "german"
