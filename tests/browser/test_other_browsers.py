"""A short run in WebKit, which every iPhone uses, and in Firefox."""

import os
import shutil
import time

import pytest

from app import PAGES
from benchmarks.browser import SETTLED
from tests.browser.other_browsers import SECONDS, Firefox, WebKit

CAPTION = "document.querySelector('.live-caption')?.textContent"
# A component's error is an exception, or an alert that names the component.
FAULTS = """[...document.querySelectorAll('[data-testid=stException], [role=alert]')]
  .map(node => node.textContent).filter(text => /error|exception/i.test(text))"""
PLOTS = "document.querySelectorAll('.live-graph .main-svg:first-child').length"
# The driver cannot answer a browser's question of where to save a file.
KEEP_DOWNLOAD = """void (HTMLAnchorElement.prototype.click = async function () {
  window.saved = await (await fetch(this.href)).text();
})"""


@pytest.fixture(scope="module", params=[WebKit, Firefox], ids=["WebKit", "Firefox"])
def other(request, tmp_path_factory):
    if missing := [name for name in request.param.programs if not shutil.which(name)]:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse(f"This browser's tests need {' and '.join(missing)} on PATH.")
    with request.param.start(tmp_path_factory.mktemp("profile")) as running:
        yield running


def wait_for(other, expression):
    deadline = time.monotonic() + SECONDS
    while not (value := other.evaluate(expression)):
        assert other.evaluate(FAULTS) == []
        assert time.monotonic() < deadline, expression
        time.sleep(0.1)
    return value


def settle(other):
    """An earlier calm does not count: a menu that has just opened is still moving."""
    other.evaluate("window.calmSince = null")
    wait_for(other, f"({SETTLED})()")


def go(other, url):
    """Firefox's driver takes the old page's rewriting of its address for the end of a load."""
    other.evaluate("window.isOld = true")
    other.go(url)
    wait_for(other, "!window.isOld")


def load(other, url):
    go(other, url)
    wait_for(other, f"({SETTLED})() && {PLOTS}")
    assert other.evaluate(FAULTS) == []


def move_to(other, selector, across=0.5):
    box = wait_for(other, f"document.querySelector('{selector}')?.getBoundingClientRect().toJSON()")
    x, y = box["x"] + across * box["width"], box["y"] + box["height"] / 2
    return {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 50}


DOWN, UP = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))


def press(other, selector):
    """The driver does not wait for a button that is still moving or inert, so a click may miss."""
    other.evaluate("void addEventListener('click', e => (window.clicked = e.composedPath()), true)")
    for _ in range(3):
        move_to(other, selector)
        settle(other)
        other.point(move_to(other, selector), DOWN, UP)
        settle(other)
        if other.evaluate(f"window.clicked?.some(node => node.matches?.('{selector}'))"):
            return
    pytest.fail(f"No click reached {selector}.")


def drag_follows(other):
    """The caption must change while the button is still down."""
    before, slider = wait_for(other, CAPTION), ".live-plot .live-slider input"
    other.point(move_to(other, slider, 0.5), DOWN, move_to(other, slider, 0.3))
    other.point(move_to(other, slider, 0.02))
    wait_for(other, f"{CAPTION} !== {before!r}")
    other.point(UP)


def test_every_page_loads_twice(other, server):
    plots = {"" if name == "home" else name: 1 for name in PAGES} | {
        "hyperplanes?hyperplanes-tab=seeds": 2
    }
    for path, count in plots.items():
        for _ in range(2):
            load(other, f"{server.url}/{path}")
            assert other.evaluate(PLOTS) >= count, path


def test_a_slider_follows_a_drag_here_and_in_a_saved_web_page(other, server, tmp_path):
    load(other, f"{server.url}/hyperplanes?rows=60")
    other.evaluate(KEEP_DOWNLOAD)
    opening = other.evaluate(CAPTION)
    for button in (".st-key-save button", ".st-key-save-web-page [class*=st-key-file-] button"):
        press(other, button)
    (file := tmp_path / "saved.html").write_text(wait_for(other, "window.saved"), encoding="utf-8")

    load(other, f"{server.url}/hyperplanes?rows=60")
    drag_follows(other)
    settle(other)
    go(other, file.as_uri())
    assert wait_for(other, f"{PLOTS} && {CAPTION}") == opening
    drag_follows(other)
