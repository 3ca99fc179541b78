"""One test for each thing that internals.py, streamlit.js and style.css assume of Streamlit.

Those of the server's functions run in internals_app.py, where nothing else could make them pass.
"""

import re
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.browser import PHONE, serve, settle
from overlapcore.dashboard.core.live.channel import STATIC
from overlapcore.paths import APP_ROOT

SLOW = {"timeout": 60_000}
ASK = "async (code) => eval(code)(await import('/live-plot/scripts/streamlit.js'))"


@pytest.fixture(scope="module")
def probe_server(browser):
    app = Path(__file__).with_name("internals_app.py")
    with serve(
        ["-m", "streamlit", "run", str(app), "--server.address=127.0.0.1"], folder=APP_ROOT
    ) as running:
        yield running


@pytest.fixture
def probe(browser, probe_server):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(probe_server.url)
        says(page, "by history: False")
        yield page


def says(page, text):
    expect(page.locator("body")).to_contain_text(text, **SLOW)


def test_a_run_knows_whether_back_began_it(probe):
    probe.evaluate("history.pushState(null, '', '?a=1'), history.pushState(null, '', '?a=2')")
    probe.go_back()
    says(probe, "by history: True")
    probe.get_by_role("button", name="Again").click()
    says(probe, "by history: False")


def test_the_server_can_tell_that_a_tab_has_closed(probe):
    def counts(tabs):
        for _ in range(100):
            probe.get_by_role("button", name="Again").click()
            if f"open tabs: {tabs}." in probe.locator("body").inner_text():
                return True
            probe.wait_for_timeout(500)
        return False

    with probe.context.new_page() as other:
        other.goto(probe.url)
        assert counts(2)
    assert counts(1)


def test_an_upload_that_is_taken_leaves_streamlit_no_copy(probe):
    file = {"name": 'a "b".csv', "mimeType": "text/csv", "buffer": b"12345"}
    probe.locator("input[type=file]").set_input_files(file)
    says(probe, 'took a "b".csv of 5 bytes; copies: 1 before, 0 after')


def test_a_callback_finishes_though_a_rerun_is_asked_for(probe):
    probe.get_by_role("button", name="Slow").click()
    probe.wait_for_timeout(500)
    probe.get_by_role("button", name="Again").click()
    says(probe, "the slow callback finished")


def test_a_socket_from_an_unknown_origin_makes_no_request(probe, probe_server):
    address = f"{probe_server.url.replace('http', 'ws')}/_stcore/stream"
    with pytest.raises(InvalidStatus):
        connect(address, origin="http://unknown.invalid", proxy=None)
    probe.reload()
    says(probe, "asked for the public address: True; requests: 0")


def test_the_page_says_when_it_runs_and_when_it_is_cut_off(visit, proxy):
    page = visit("/overlap", proxy.url)
    page.evaluate(ASK, "module => { window.inner = module; }")
    page.evaluate(
        "window.seen = [], inner.onConnectionChange(() => seen.push(inner.isConnected()))"
    )
    assert page.evaluate("[inner.isConnected(), inner.isRunning()]") == [True, False]
    page.evaluate("setInterval(() => (window.ran ||= inner.isRunning()), 1)")
    page.get_by_role("tab", name="Class by class").click()
    page.wait_for_function("window.ran")
    with proxy.cut():
        page.wait_for_function("seen.includes(false)")
    page.wait_for_function("seen.at(-1)")


def test_streamlit_can_be_made_to_follow_the_address(visit):
    page = visit("/overlap")
    page.evaluate("history.pushState(null, '', 'hyperplanes?data=moons')")
    page.evaluate(ASK, "module => module.followAddress()")
    says(page, "How does imbalance move")
    settle(page)
    says(page, "Data: Moons")


def test_the_box_that_scrolls_is_found(visit):
    page = visit("/")
    page.get_by_role("link", name="Next: Overlap").scroll_into_view_if_needed()
    code = "module => module.scrollerOf(document.querySelector('.live-plot')).scrollTop"
    assert page.evaluate(ASK, code) > 0


def test_the_chosen_theme_holds_on_every_page(visit):
    page = visit("/")
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.goto(urljoin(page.url, "data"))
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", "dark", **SLOW)


def test_streamlit_still_has_every_test_id_that_the_styles_select(visit):
    sources = [STATIC / "style.css", *STATIC.parents[2].rglob("*.py")]
    text = "".join(source.read_text(encoding="utf-8") for source in sources)
    missing = set(re.findall(r'data-testid="(\w+)"', text))
    missing.remove("stProgress")  # It shows only while a job runs.
    pages = [visit(path) for path in ("/", "/overlap", "/data", "/compare", "/papers")]
    for page in (*pages, visit("/papers", viewport=PHONE)):  # There the sidebar is closed.
        found = page.locator("[data-testid]")
        missing -= set(found.evaluate_all("nodes => nodes.map(node => node.dataset.testid)"))
    assert missing == set()
