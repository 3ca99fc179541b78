import re

from playwright.sync_api import expect

from benchmarks.browser import PHONE, PROJECTOR, live_plot, settle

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

    page.get_by_text("More settings").click()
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
    button(page.get_by_test_id("stPopoverBody"), "Open").click()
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
    page.get_by_text("Every score, and how it was tested").click()
    expect(page.get_by_text("Nothing is tested until the run is complete")).to_be_visible()


def test_the_page_opens_on_its_answer_its_choices_and_lines_named_once(visit):
    for size in (PROJECTOR, PHONE):
        page = visit("/compare", viewport=size)
        plot = live_plot(page, "compare")
        expect(plot.locator(".live-caption")).to_contain_text("has the best Macro-F1", **PATIENCE)
        expect(plot.locator(".live-caption")).to_be_in_viewport()
        for name in ("Methods", "Ratios"):
            expect(page.get_by_role("combobox", name=re.compile(name))).to_be_in_viewport()
        expect(plot.locator(".live-main").get_by_text("Separating")).to_have_count(1)
        expect(button(page, "Run")).to_have_count(0)


def test_the_keyboard_can_pick_out_one_of_many_lines(visit):
    page = visit("/compare?learners=svm&methods=class-weights,merging,separating,sce-svm&folds=2")
    plot = live_plot(page, "compare")
    expect(plot.locator(".live-caption")).to_contain_text("the best Macro-F1", **PATIENCE)
    settle(page)
    button(plot, "Separating").press("Enter")
    traces = plot.locator(".scatterlayer .trace")
    expect(traces.filter(has_text="SCE-SVM")).to_have_css("opacity", "0.15")
    expect(traces.filter(has_text="Separating")).to_have_css("opacity", "1")
    page.get_by_role("radio", name="Differences").press("Space")
    expect(plot).to_contain_text("Gain in Macro-F1", **PATIENCE)
    expect(page).to_have_url(re.compile("show=differences"))
    page.get_by_role("tab", name="Downloads").click()
    with page.expect_download() as download:
        button(page, "Spec").click()
    assert '"name": "rings"' in download.value.path().read_text()


def test_a_cell_of_the_map_opens_its_data_by_mouse_or_by_keyboard(visit):
    page = visit("/compare?data=moons&rows=100&methods=separating&learners=nb&compare-tab=winners")
    plot = live_plot(page, "winners")
    expect(plot).to_contain_text("of 49 cells", **PATIENCE)
    settle(page)
    area = plot.locator(".nsewdrag").bounding_box()
    page.mouse.click(area["x"] + area["width"] * 9 / 14, area["y"] + area["height"] * 11 / 14)
    expect(page).to_have_url(re.compile(r"/schemes\?(?=.*overlap=0.2&)(?=.*ratio=10&)"), **PATIENCE)
    expect(page).to_have_url(re.compile("(?=.*data=moons)(?=.*learner=nb)"))
    page.go_back()
    expect(plot).to_contain_text("of 49 cells", **PATIENCE)
    assert "overlap=0.2&" not in page.url
    page.get_by_role("link", name="Open this cell").press("Enter")
    expect(page).to_have_url(re.compile(r"/schemes\?(?=.*overlap=0.5&)(?=.*ratio=3&)"), **PATIENCE)


def test_a_link_from_ensemble_compares_that_pages_data_as_it_is(visit):
    page = visit("/ensemble")
    page.get_by_role("link", name=re.compile("Cross-validate these methods")).click()
    expect(page.get_by_text("Results for gaussians")).to_be_visible(**PATIENCE)
    expect(page).to_have_url(re.compile("[?&]ratios=&"))


def test_the_tabs_and_the_address_follow_the_level_and_a_reload_keeps_it(visit):
    page = visit("/compare?data=haberman&learners=nb&folds=3&ratios=3,6")
    page.get_by_text("Every score, and how it was tested").click(**PATIENCE)
    # Escaping for Markdown puts an invisible word joiner after the colon.
    expect(page.get_by_text("Mean Macro-F1 at 6:\u20601, on 3 folds")).to_be_visible(**PATIENCE)
    page.get_by_role("combobox", name="Answer for", exact=True).click()
    page.get_by_role("option", name="Answer for 3:1").click()
    expect(page).to_have_url(re.compile("level=3"), **PATIENCE)
    expect(page.get_by_text("Mean Macro-F1 at 3:\u20601")).to_be_visible(**PATIENCE)
    page.reload()
    expect(live_plot(page, "compare")).to_contain_text("At 3:1", **PATIENCE)


def test_a_threshold_is_dragged_and_its_method_goes_on_to_predict(visit):
    query = "data=haberman&methods=class-weights&learners=logistic&folds=3&cost=4"
    page = visit(f"/compare?{query}&compare-tab=threshold&decider=class-weights.logistic")
    plot = live_plot(page, "threshold")
    expect(plot).to_contain_text("At a threshold of 0.2,", timeout=90_000)
    plot.get_by_role("slider", name="Threshold").press("End")
    # Haberman has 81 positives, and at threshold 1 each is a miss that costs 4.
    expect(plot.locator(".live-readout b").first).to_have_text("324")
    settle(page)
    page.get_by_role("link", name="Predict with this method").click()
    page.wait_for_url("**/data?*method=class-weights*")
    expect(page.get_by_role("spinbutton", name="Cost of a miss")).to_have_value("4", timeout=90_000)
