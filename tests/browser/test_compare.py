import re

from playwright.sync_api import expect

from benchmarks.browser import live_plot

PATIENCE = {"timeout": 90_000}
# Minutes of work, in folds of under a second.
LONG = "/compare?data=german&methods=plain,smoteboost,adaboost&repeats=20&folds=20&ratios=3,4"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_run_survives_changes_and_a_reload_until_its_owner_cancels(visit):
    page = visit(LONG)
    expect(page.get_by_text("A run will take about")).to_be_visible()
    button(page, "Run").click()
    expect(live_plot(page, "compare")).to_contain_text("has no verdict", **PATIENCE)

    page.get_by_role("spinbutton", name="Seed").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Not run yet")).to_be_visible(**PATIENCE)
    expect(live_plot(page, "compare")).to_have_count(0)
    page.get_by_role("link", name="Data", exact=True).click()
    expect(page).to_have_url(re.compile(r"/data\?.*seed=7"), **PATIENCE)
    page.get_by_role("link", name="Compare", exact=True).click()
    expect(page).to_have_url(re.compile("compare.*seed=7"), **PATIENCE)
    page.reload()
    button(page, "Your other runs").click()
    button(page, "Open").click()
    expect(page.get_by_text("Results for german · seed 0")).to_be_visible(**PATIENCE)
    expect(page).to_have_url(re.compile("seed=0"), **PATIENCE)

    stranger = visit(page.url)
    expect(stranger.get_by_text("A run will take about")).to_be_visible(**PATIENCE)
    expect(stranger.get_by_text("Results for")).to_have_count(0)
    button(stranger, "Run").click()
    expect(stranger.get_by_text("1 ahead in the queue")).to_be_visible(**PATIENCE)
    button(stranger, "Cancel").click()
    expect(stranger.get_by_text("Cancelled at 0%")).to_be_visible(**PATIENCE)

    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled at")).to_be_visible(**PATIENCE)
    expect(live_plot(page, "compare")).to_contain_text("has no verdict")
    expect(page.get_by_text("Nothing is tested until the run is complete")).to_be_visible()


def test_the_page_opens_on_an_answer_in_view_and_its_spec_downloads(visit):
    page = visit("/compare?compare-tab=downloads")
    expect(button(page, "Spec")).to_be_visible(**PATIENCE)
    caption = live_plot(page, "compare").locator(".live-caption")
    expect(caption).to_contain_text("has the highest Macro-F1", **PATIENCE)
    expect(caption).to_be_in_viewport(ratio=1)
    button(page, "More").click()
    expect(page.get_by_role("spinbutton", name="Folds")).to_have_value("10", **PATIENCE)
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        button(page, "Spec").click()
    assert '"name": "gaussians"' in download.value.path().read_text()


def test_the_tabs_and_the_address_follow_the_level_and_a_reload_keeps_it(visit):
    page = visit("/compare?data=haberman&learners=nb&folds=3&ratios=3,6")
    expect(page.get_by_text("Mean Macro-F1 at 6:1, on 3 folds")).to_be_visible(**PATIENCE)
    page.get_by_role("combobox", name="At", exact=True).click()
    page.get_by_role("option", name="3:1").click()
    expect(page).to_have_url(re.compile("level=3"), **PATIENCE)
    expect(page.get_by_text("Mean Macro-F1 at 3:1")).to_be_visible(**PATIENCE)
    page.reload()
    expect(live_plot(page, "compare")).to_contain_text("At 3:1", **PATIENCE)
