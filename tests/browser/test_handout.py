from playwright.sync_api import expect

from benchmarks.browser import PHONE, live_plot, settle
from tests.browser.test_playground import press


def words(page):
    return live_plot(page, "hyperplanes").locator(".live-caption, .live-readouts").all_inner_texts()


def test_a_saved_page_follows_its_slider_offline_as_the_dashboard_does(visit, browser, tmp_path):
    page = visit("/hyperplanes")
    slider = page.get_by_role("slider", name="Imbalance")
    slider.press("Home")
    settle(page)
    balanced = words(page)
    press(page, "Save")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a web page").click()
    file = tmp_path / download.value.suggested_filename
    download.value.save_as(file)
    page.keyboard.press("Escape")
    slider.press("End")
    settle(page)
    assert file.stat().st_size < 8_000_000
    assert words(page) != balanced

    with browser.new_context(viewport=PHONE, offline=True, has_touch=True) as context:
        phone, faults = context.new_page(), []
        phone.on("pageerror", lambda error: faults.append(error.message))
        phone.on("console", lambda message: faults.append(message.text))
        phone.goto(file.as_uri())
        expect(phone.locator(".live-caption")).to_have_text(balanced[0], timeout=30_000)
        assert words(phone) == balanced
        expect(phone.get_by_role("slider")).to_be_in_viewport()
        phone.get_by_role("slider").press("End")
        expect(phone.locator(".live-caption")).to_have_text(words(page)[0])
        assert words(phone) == words(page)
        assert faults == []
