from playwright.sync_api import expect
from pytest import approx

from benchmarks.browser import PHONE, live_plot, settle

SMALL = "rows=100&learner=nb&folds=2"


def searched(page):
    page.get_by_text("Save its spec").wait_for()
    settle(page)
    return page


def shown(page):
    sliders = live_plot(page, "tuned").get_by_role("slider")
    return [float(sliders.nth(at).get_attribute("aria-valuetext")) for at in range(2)]


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_ring_moves_the_sliders_and_the_picture_and_they_move_it(visit):
    page = searched(visit(f"/tune?{SMALL}"))
    surface, picture = live_plot(page, "surface"), live_plot(page, "tuned")
    ring, before = surface.locator(".live-marker"), picture.get_attribute("data-draws")
    for plot in (surface, picture):
        expect(plot.locator(".live-graph")).to_be_in_viewport(ratio=1)
    x = middle(surface.locator(".xtick", has_text="0.25"))[0]
    y = middle(surface.locator(".ytick", has_text="0.3"))[1]
    page.mouse.move(*middle(ring))
    page.mouse.down()
    page.mouse.move(x, y, steps=6)
    expect(page.locator("body")).to_have_attribute("data-outdated", "true")
    expect(surface).to_have_css("opacity", "1")
    page.mouse.up()
    settle(page)
    assert shown(page) == [0.3, 0.25]
    assert picture.get_attribute("data-draws") != before
    page.reload()
    assert shown(searched(page)) == [0.3, 0.25]
    assert abs(middle(ring)[0] - x) < 3

    page.get_by_role("button", name="Use the best").click()
    settle(page)
    star = middle(surface.locator(".scatterlayer .point").last)
    assert max(abs(one - other) for one, other in zip(middle(ring), star, strict=True)) < 4
    best = shown(page)
    page.get_by_role("link", name="Overlap", exact=True).click()
    width = live_plot(page, "overlap").get_by_role("slider", name="Kernel width")
    expect(width).to_have_attribute("aria-valuetext", f"{best[1]:g}", timeout=60_000)


def test_a_link_to_an_old_tab_opens_tune_and_back_leaves_it(visit, server):
    page = visit("/papers")
    page.goto(f"{server.url}/overlap?overlap-tab=tune&{SMALL}")
    searched(page)
    assert "/tune?" in page.url and "rows=100" in page.url
    page.go_back()
    assert "/papers" in page.url


def test_on_a_phone_a_tap_moves_the_ring_and_a_swipe_does_not(visit):
    page = searched(visit(f"/tune?{SMALL}", viewport=PHONE, has_touch=True))
    surface = live_plot(page, "surface")
    x = middle(surface.locator(".xtick", has_text="0.25"))[0]
    tapped, swiped = (surface.locator(".ytick", has_text=nu) for nu in ("0.02", "0.2"))
    # The tap comes first, because a page may glide on after a swipe.
    page.touchscreen.tap(x, middle(tapped)[1])
    settle(page)
    chosen = shown(page)
    assert chosen == approx([0.02, 0.25], rel=0.1)  # On a phone, the stops are a pixel apart.
    y, touch = middle(swiped)[1], page.context.new_cdp_session(page)
    for kind, down in (("touchStart", 0), ("touchMove", 30), ("touchMove", 60), ("touchEnd", None)):
        points = [] if down is None else [{"x": x, "y": y - down}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    settle(page)
    assert middle(swiped)[1] < y
    assert shown(page) == chosen


def test_one_press_compares_the_best_setting_on_the_same_rows(visit):
    page = searched(visit("/tune?tuned=merging&learner=nb&folds=2"))
    page.get_by_role("link", name="Compare the best").click()
    note = live_plot(page, "compare").locator(".live-note")
    expect(note).to_contain_text("too high to test: Merging · Naive Bayes", timeout=90_000)
    expect(page.get_by_text("Results for clusters")).to_be_visible()
