from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.browser.test_work_survives import open_downloads


def test_a_downloaded_report_draws_offline_and_has_rows_only_when_ticked(visit, browser, tmp_path):
    page = visit("/data?data=haberman")
    open_downloads(page)

    def saved():
        with page.expect_download() as download:
            page.get_by_role("button", name="Download report").click()
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        return path

    private = saved()
    verdict = page.get_by_text("(95% interval").inner_text().replace("\u2060", "")
    page.get_by_text("with rows").click()
    settle(page)
    assert "likelier label</th>" in saved().read_text("utf-8")
    assert "likelier label</th>" not in private.read_text("utf-8")

    with browser.new_context(viewport={"width": 390, "height": 700}, offline=True) as phone:
        report, faults = phone.new_page(), []
        report.on("console", lambda message: faults.append(message.text))
        report.on("pageerror", lambda error: faults.append(error.message))
        report.goto(private.as_uri())
        expect(report.locator("figure img:visible")).to_have_count(2)
        assert verdict == report.locator(".finding").inner_text()
        assert report.evaluate("document.documentElement.scrollWidth") == 390
        assert faults == []


def test_more_large_downloads_than_a_browser_has_connections(visit):
    page = visit("/data?data=haberman")
    open_downloads(page)
    button, sizes = page.get_by_role("button", name="Download report"), set()
    for _ in range(8):
        with page.expect_download(timeout=30_000) as download:
            button.click()
        sizes.add(download.value.path().stat().st_size)
    assert len(sizes) == 1 and min(sizes) > 4_000_000
