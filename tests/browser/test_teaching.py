from playwright.sync_api import expect

from benchmarks.browser import live_plot, settle


def test_the_flow_chart_follows_nu_and_downloads(visit):
    page = visit("/schemes?scheme=separating&learner=nb&ratio=3")
    plot = live_plot(page, "schemes")
    routed = plot.locator(".annotation-text", has_text="yes:")
    assert routed.text_content() != "yes: 0 rows"
    plot.get_by_role("slider", name="ν (nu)").press("End")
    expect(routed).to_have_text("yes: 0 rows", timeout=30_000)
    settle(page)
    expect(page.get_by_text("M1 has no rows to learn from")).to_be_visible()
    with page.expect_download() as download:
        plot.get_by_role("button", name="SVG").click()
    assert "in the overlap, by the SVDDs?" in download.value.path().read_text(encoding="utf-8")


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
