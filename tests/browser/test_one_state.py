"""What a page shows depends on its address and data, not on the path that led there."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import live_plot, settle
from benchmarks.walk import walk
from tests.browser.test_cuts import downloaded_rows
from tests.browser.test_playground import drag, graph, press, spot

AXES = "graph => [graph._fullLayout.xaxis, graph._fullLayout.yaxis].flatMap(axis => axis.range)"


def test_every_step_of_a_random_walk_equals_a_fresh_load(browser, server):
    steps = list(walk(browser, server.url, seed=0, steps_a_page=1))
    faults = [step for step in steps if step.differences]
    assert not faults, "\n".join(map(str, steps))
    assert len({step.address.partition("?")[0] for step in steps} - {"/"}) == 8


def test_a_zoom_outlives_a_change_of_tab_but_not_of_data(visit):
    page = visit("/overlap")
    whole = graph(page).evaluate(AXES)
    drag(page, spot(graph(page), 0.4, 0.3), spot(graph(page), 0.6, 0.6))
    zoomed = graph(page).evaluate(AXES)
    page.get_by_role("tab", name="Share").click()
    settle(page)
    assert graph(page).evaluate(AXES) == pytest.approx(zoomed) != whole

    # Discs are drawn on the same axes.
    page.get_by_role("combobox", name="Data set").click()
    page.get_by_role("option", name="discs").click()
    settle(page)
    assert graph(page).evaluate(AXES) == pytest.approx(whole)


def test_a_figure_does_not_inherit_the_axes_of_the_one_before(visit):
    page, fresh_page = visit("/papers?claim=3"), visit("/papers")
    claims = page.get_by_role("radiogroup", name="Claim").get_by_role("radio")
    for claim in (4, 7, 5):
        claims.nth(claim - 1).press("Space")
        page.wait_for_url(re.compile(f"claim={claim}"))
        settle(page)
        fresh_page.goto(page.url)
        settle(fresh_page)
        shown, fresh = (
            live_plot(each, "papers").locator(".live-graph").evaluate(AXES)
            for each in (page, fresh_page)
        )
        assert shown == pytest.approx(fresh, rel=0.01), claim


def test_a_download_straight_after_a_stroke_holds_it(visit):
    tall = {"width": 1366, "height": 1200}
    page = visit("/overlap?paint=1&rows=40&overlap-tab=share", viewport=tall)
    press(page, "Draw")
    page.mouse.click(*spot(graph(page), 0.5))
    assert len(downloaded_rows(page)) == 41


@pytest.mark.parametrize(
    ("address", "key", "label"),
    [
        ("/data?data-tab=predict&method=plain&", "budget", "Rows to review"),
        ("/tune?", "cost", "Cost of a miss"),
    ],
)
def test_a_box_shows_its_link_s_number_and_can_be_emptied(visit, address, key, label):
    page = visit(f"{address}{key}=40")
    box = page.get_by_role("spinbutton", name=label)
    if not box.is_visible():
        page.get_by_test_id("stSidebar").get_by_text("More settings").click()
    expect(box).to_have_value("40")
    box.fill("")
    box.press("Enter")
    page.wait_for_url(lambda url: f"{key}=40" not in url)
    settle(page)
    expect(box).to_have_value("")
