import os

import pytest

from benchmarks.browser import CHROMIUM, PROJECTOR, chromium, serve, settle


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


@pytest.fixture
def visit(browser, server):
    """Opens a path as a new visitor. Any script error, or request to elsewhere, fails the test."""
    pages, faults, origins = [], [], {"blob:", "data:"}

    def open_page(path, origin=server.url, **context):
        origins.add(origin)
        page = browser.new_context(**{"viewport": PROJECTOR} | context).new_page()
        pages.append(page)
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", note_if_foreign)
        page.goto(path if path.startswith(origin) else origin + path)
        settle(page)
        return page

    def note_if_foreign(request):
        if not request.url.startswith(tuple(origins)):
            faults.append(request.url)

    yield open_page
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.context.close()
    assert faults == []
