import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, PROJECTOR, live_plot, settle


def test_the_flow_chart_follows_nu_and_downloads(visit):
    page = visit("/schemes?scheme=separating&learner=nb&ratio=3")
    plot = live_plot(page, "schemes")
    routed = plot.locator(".annotation-text", has_text="yes:")
    assert routed.text_content() != "yes: 0 rows"
    plot.get_by_role("slider", name="ν (nu)").press("End")
    expect(routed).to_have_text("yes: 0 rows", timeout=30_000)
    settle(page)
    expect(page.get_by_text("M1 has no rows to learn from")).to_be_visible()
    plot.get_by_text("Save image").click()
    with page.expect_download() as download:
        plot.get_by_role("button", name="SVG").click()
    assert "in the overlap region?" in download.value.path().read_text(encoding="utf-8")


def test_a_bar_chooses_its_member_and_the_threshold_moves_the_matrix(visit):
    page = visit("/ensemble?stage=subsets&ratio=3")
    plot = live_plot(page, "ensemble")
    plot.locator(".x2y2 .point").last.click(force=True)
    expect(plot.get_by_role("slider", name="Member")).to_have_attribute(
        "aria-valuetext", "3", timeout=30_000
    )
    page.get_by_text("5 Threshold").click()
    plot.get_by_role("slider", name="Threshold").press("End")
    expect(plot).to_contain_text("finds 0 of 33", timeout=30_000)


def test_a_held_slider_gives_a_draft_and_letting_go_the_full_fit(visit):
    page = visit("/overlap?data=gaussians&rows=4000")
    plot = live_plot(page, "overlap")
    plot.get_by_role("slider", name="ν (nu)").hover(position={"x": 30, "y": 8})
    page.mouse.down()
    settle(page)
    expect(plot.locator(".live-caption")).to_contain_text("A quick draft")
    expect(plot.get_by_text("SVG", exact=True)).to_be_disabled()
    page.mouse.up()
    expect(plot.locator(".live-note")).to_contain_text("the numbers use all", timeout=60_000)
    expect(plot).not_to_contain_text("draft")
    expect(plot.get_by_text("SVG", exact=True)).to_be_enabled()


def test_a_long_answer_is_whole_and_readable_on_a_phone(visit):
    page = visit("/hyperplanes?data=ionosphere&data.picture=columns", viewport=PHONE)
    caption = live_plot(page, "hyperplanes").locator(".live-caption")
    expect(caption).to_contain_text("on two features alone")
    size = caption.evaluate("node => parseFloat(getComputedStyle(node).fontSize)")
    assert size >= 16
    assert caption.evaluate("node => node.scrollHeight - node.clientHeight") < size / 2


def test_a_row_keeps_its_cells_after_a_slider_moves(visit):
    page = visit("/schemes?data=ionosphere")
    plot = live_plot(page, "schemes")
    before = plot.locator(".live-caption").text_content()
    page.get_by_text("More settings").click()
    page.get_by_role("slider", name="C", exact=True).press("Home")
    expect(plot.locator(".live-caption")).not_to_have_text(before, timeout=30_000)
    settle(page)
    plot.locator(".x4y4 .point").last.hover(force=True)
    expect(plot.locator(".live-cells")).to_be_visible()


def test_pointing_at_a_row_rings_it_in_every_panel_and_shows_its_cells(visit):
    plot = live_plot(visit("/schemes?data=ionosphere"), "schemes")
    plot.locator(".x4y4 .point").last.hover(force=True)
    expect(plot.locator(".live-rings")).to_have_attribute("data-rings", "4")
    expect(plot.locator(".hoverlayer")).to_contain_text(re.compile(r"Row \d+ is.*Separating’s M"))
    expect(plot.locator(".live-note")).to_contain_text("V34:")
    plot.page.mouse.move(0, 0)
    expect(plot.locator(".live-rings")).to_be_hidden()
    expect(plot.locator(".live-caption")).to_contain_text("for the plain Linear SVM")


def test_columns_chosen_on_another_page_do_not_bring_the_refit(visit):
    page = visit("/overlap?data=ionosphere&data.x=2&data.y=4")
    page.get_by_role("link", name="Schemes", exact=True).click()
    for arrive in (lambda: None, page.reload):
        arrive()
        expect(live_plot(page, "schemes")).to_contain_text("Plain says", timeout=60_000)
        settle(page)


@pytest.mark.parametrize("viewport", [PROJECTOR, PHONE])
def test_many_panels_keep_their_long_titles_apart_and_their_axes_named(visit, viewport):
    panels = "enn,separating-random,undersampling,borderline-smote,cluster-centroids,tomek,smote"
    plot = live_plot(visit(f"/schemes?data=wine&panels={panels}", viewport=viewport), "schemes")
    boxes = [title.bounding_box() for title in plot.locator(".annotation-text").all()]
    assert len(boxes) == 7
    for left, right in pairwise(boxes):
        assert left["x"] + left["width"] < right["x"] or left["y"] + left["height"] < right["y"]
    expect(plot.locator(".ytitle")).to_have_text("The method is")


def test_a_phone_names_the_axis_of_a_scheme_s_three_panels_once(visit):
    page = visit("/schemes?data=glass&scheme=hierarchical", viewport=PHONE)
    expect(live_plot(page, "schemes").get_by_text("In the overlap region?")).to_have_count(1)


def test_a_flow_chart_beside_a_tab_keeps_clear_of_its_panels_titles(visit):
    path = "/schemes?data=gaussians&scheme=hierarchical&schemes-tab=scores"
    words = live_plot(visit(path), "schemes").locator(".annotation-text")
    above, title = (words.filter(has_text=each).first for each in ("decides", "training rows"))
    box = above.bounding_box()
    assert box["y"] + box["height"] / 2 < title.bounding_box()["y"] - box["height"] / 8


def test_after_the_suggestion_each_class_has_its_width_slider(visit):
    page = visit("/overlap?data=clusters&overlap=0&overlap-tab=width")
    plot = live_plot(page, "overlap")
    expect(plot).to_contain_text("but all are “A”")
    page.get_by_role("button", name="Use these widths").click()
    expect(plot.locator(".live-caption")).to_contain_text(re.compile("^0% of"), timeout=60_000)
    expect(plot.get_by_role("slider", name="Kernel width of")).to_have_count(2)


def test_titles_that_start_in_bold_stay_whole_while_the_planes_play(visit):
    plot = live_plot(visit("/hyperplanes?data=ionosphere"), "hyperplanes")
    plot.get_by_role("button", name="Play").click()
    titles = plot.page.wait_for_function(
        """() => {
          const moving = document.querySelectorAll(".live-moving .annotation-text");
          return moving.length && [...moving].map((title) => title.textContent);
        }"""
    )
    assert titles.json_value() == [
        "h2, imbalanced",
        "h3, outside the region",
        "h4, in the overlap region",
    ]
