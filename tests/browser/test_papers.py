from playwright.sync_api import expect

from benchmarks.browser import live_plot


def test_a_cell_opens_compare_which_finds_the_same_score(visit):
    page = visit("/papers?papers-tab=gains&gains-learner.defaults=nb")
    expect(live_plot(page, "papers").locator(".live-caption")).to_be_in_viewport(ratio=1)
    separating = page.get_by_role("row", name="sonar").get_by_role("link").nth(1)
    score = separating.inner_text()
    separating.click()
    expect(page.get_by_text("Results for sonar")).to_be_visible(timeout=90_000)
    expect(live_plot(page, "compare")).to_contain_text(score, timeout=90_000)
