"""What the server gives to whom, and for how long a browser may keep it."""

import pytest

from benchmarks.browser import settle
from tests.browser.test_work_survives import open_downloads, press, send, shows

DOWNLOADS = "Download annotated rows", "Download report"


def work_on_a_table(page, secret):
    """Returns every address that the browser was given on the way."""
    addresses = set()
    page.on("request", note := lambda request: addresses.add(request.url))
    rows = [[n % 7 + 9 * (n < 12), n % 5, secret if n < 12 else "well"] for n in range(40)]
    send(page, "visits.csv", [["dose", "age", "outcome"], *rows])
    press(page, "Use this data")
    open_downloads(page)
    for label in DOWNLOADS:
        settle(page)
        with page.expect_download() as download:
            press(page, label)
        assert secret in download.value.path().read_text(encoding="utf-8")
        addresses.add(download.value.url)
    page.remove_listener("request", note)
    return {page.url, *(each for each in addresses if each.startswith("http"))}


def leaks(client, addresses, secret):
    return {each for each in addresses if secret.encode() in client.get(each).body()}


def test_two_visitors_cannot_reach_each_other_s_rows_by_any_address(visit, browser):
    pages = {"first-secret": visit("/data"), "second-secret": visit("/data")}
    given = {secret: work_on_a_table(page, secret) for secret, page in pages.items()}
    for (secret, owner), other in zip(pages.items(), reversed(pages.values()), strict=True):
        assert len(leaks(owner.request, given[secret], secret)) == len(DOWNLOADS)
        assert not leaks(other.request, given[secret], secret)
        with browser.new_context() as no_cookie:
            assert not leaks(no_cookie.request, given[secret], secret)

    owner, other = pages.values()
    other.goto(owner.url)
    shows(other, "This page's file is not here")
    owner.get_by_test_id("stPopoverButton").filter(has_text="Forget my data").click()
    press(owner, "Yes, forget them")
    shows(owner, "This page's file is not here")
    assert not leaks(owner.request, given["first-secret"], "first-secret")


@pytest.mark.parametrize("path", ["scripts/plot.js", "plotly/plotly.min.js"])
def test_a_browser_asks_whether_a_script_has_changed(browser, server, path):
    with browser.new_context() as context:
        headers = context.request.get(url := f"{server.url}/live-plot/{path}").headers
        assert headers["cache-control"] == "no-cache"
        assert context.request.get(url, headers={"if-none-match": headers["etag"]}).status == 304


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_secure_if_a_proxy_says_that_it_serves_https(browser, server, scheme):
    with browser.new_context() as context:
        answer = context.request.get(server.url, headers={"x-forwarded-proto": scheme})
        cookies = [each["value"] for each in answer.headers_array if "visitor" in each["value"]]
        assert ["; Secure" in cookie for cookie in cookies] == [scheme == "https"]
