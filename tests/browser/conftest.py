import os
from collections import defaultdict

import pytest

from benchmarks.browser import CHROMIUM, DASHBOARD, PROJECTOR, chromium, serve, settle
from tests.browser.proxy import Proxy

SESSION_SECONDS = 1


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("Browser tests need chromium on PATH.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser):
    with serve() as running:
        yield running


@pytest.fixture(scope="session")
def forgetful_server(browser):
    """A second server, whose sessions end soon after a cut."""
    with serve([*DASHBOARD, f"--server.disconnectedSessionTTL={SESSION_SECONDS}"]) as running:
        yield running


@pytest.fixture(scope="session")
def running_proxy(server):
    with Proxy(server.url) as running:
        yield running


@pytest.fixture
def proxy(running_proxy, server):
    """It leads to `server`, until a test changes its `server_url`."""
    running_proxy.server_url = server.url
    with running_proxy.cut():  # No connection of an earlier test stays open.
        pass
    return running_proxy


@pytest.fixture(scope="session")
def spare_tabs():
    """By their options. A tab that has compiled the app's scripts loads it in half the time."""
    return defaultdict(list)


@pytest.fixture
def visit(browser, server, spare_tabs):
    """Opens a path as a new visitor. Any script error, or request to elsewhere, fails the test."""
    tabs, faults, origins = [], [], set()

    def open_page(path, origin=server.url, viewport=PROJECTOR, **options):
        origins.add(origin)
        spare = spare_tabs[str(options)]
        page = spare.pop() if spare else browser.new_context(**options).new_page()
        tabs.append((page, spare))
        page.set_viewport_size(viewport)
        page.set_default_timeout(90_000)
        page.on("pageerror", note_error)
        page.on("request", note_if_foreign)
        page.goto(path if path.startswith(origin) else origin + path)
        settle(page)
        return page

    def note_error(error):
        faults.append(error.message)

    def note_if_foreign(request):
        if not request.url.startswith(("blob:", "data:", *origins)):
            faults.append(request.url)

    yield open_page
    for page, spare in tabs:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.remove_listener("pageerror", note_error)
        page.remove_listener("request", note_if_foreign)
        forget_visitor(page, origins)
        spare.append(page)
    assert faults == []


def forget_visitor(page, origins):
    for other in page.context.pages:
        if other is not page:
            other.close()
    page.mouse.up()
    page.emulate_media(color_scheme="light")
    # Without an icon of its own, a page asks for one, and a late answer gives the cookie back.
    blank = {"content_type": "text/html", "body": '<link rel="icon" href="data:,">'}
    with page.route("**/blank", lambda route: route.fulfill(**blank)):
        for origin in origins:
            page.goto(f"{origin}/blank")
            page.evaluate("localStorage.clear(), sessionStorage.clear()")
    page.context.clear_cookies()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Page.resetNavigationHistory")
    devtools.detach()
