"""How quickly the teaching pages follow a key press and a drag, in Chromium.

Generated data has 400 rows. A real set is drawn on all its columns.

Playwright's own mouse drags. No drag or run of key presses returns to a setting, so no answer comes
from a cache. A frame counts only if it shows a scene unlike the last.
"""

import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Locator, Page

from benchmarks.browser import PROJECTOR, chromium, serve, settle
from benchmarks.harness import Measurement

DATA = ("Overlap", "Imbalance", "Label noise")
DETECTOR = ("ν (nu)", "Kernel width")
SLIDERS = {
    "": ("How much they overlap", "How imbalanced they are", "Label noise"),
    "overlap": (*DETECTOR, *DATA),
    "schemes": (*DETECTOR, "C", *DATA),
    "schemes?data=ionosphere": (*DETECTOR, "C"),
    "schemes?data=german": (*DETECTOR, "C"),
    "schemes?learner=rbf-svm": ("γ (gamma)",),
    "hyperplanes": ("C", *DETECTOR, *DATA),
    "hyperplanes?plane-step=2": ("Imbalance",),
    "hyperplanes?data=ionosphere": ("C", *DETECTOR, "Imbalance"),
    "hyperplanes?data=german": ("C", *DETECTOR, "Imbalance"),
    "ensemble": ("C", "γ (gamma)", *DATA),
    "ensemble?data=ionosphere": ("C", "γ (gamma)"),
    "ensemble?data=german": ("C", "γ (gamma)"),
    "ensemble?stage=clusters": ("Imbalance",),
    "ensemble?stage=threshold": ("Threshold",),
    "tune": (*DETECTOR, *DATA),
}
"""By page. The first of each plain page is also the one that is pressed."""

_NEAR_TARGET = 0.2
_DRAG_SECONDS = 1.0
_THUMB_RADIUS = 8
_PRESSES = 7
_EMPTY_PAGE = "import streamlit as st\nst.text(st.slider('value', 0, 100, 10))\n"
_seeds = count(1)

# Both pages are timed by this one clock: from the key going down until the frame in which the
# watched element changes has been painted.
_WATCH = """(node, [changes, inFrame]) => {
  window.elapsed = new Promise(done => {
    addEventListener('keydown', ({timeStamp}) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        const afterPaint = () => setTimeout(() => done(performance.now() - timeStamp));
        inFrame ? afterPaint() : requestAnimationFrame(afterPaint);
      });
      observer.observe(node, changes);
      setTimeout(() => done(NaN), 5000);  // A small step may leave the scene as it was.
    }, {once: true, capture: true});
  });
}"""
# The live plot draws within an animation frame. Streamlit writes between two.
_REDRAWN = [{"attributeFilter": ["data-draws"]}, True]
_REWRITTEN = [{"characterData": True, "childList": True, "subtree": True}, False]


def run() -> Iterator[Measurement]:
    with TemporaryDirectory() as folder:
        script = Path(folder, "empty.py")
        script.write_text(_EMPTY_PAGE)
        options = ["--runner.postScriptGC=false", "--browser.gatherUsageStats=false"]
        command = ["-m", "streamlit", "run", str(script), "--server.address=127.0.0.1", *options]
        with serve(command) as empty_server, serve() as server, chromium() as browser:
            empty, page = (browser.new_page(viewport=PROJECTOR) for _ in range(2))
            empty.goto(empty_server.url)
            server.wait_until_idle()
            for path, names in SLIDERS.items():
                if "?" not in path:
                    yield _key_press(empty, open_afresh(page, server.url, path), path, names[0])
                open_afresh(page, server.url, path)
                for name in names:
                    if path == "tune":  # New data starts a search.
                        server.wait_until_idle()
                    yield _redraws(page, server.url, path, name)


def _redraws(page: Page, url: str, path: str, name: str) -> Measurement:
    """A rate near its target, on either side, is the median of three drags with new seeds."""
    rates, target = [drag(page, name)], _target(path, name)
    if abs(rates[0] / target - 1) < _NEAR_TARGET:
        rates += [drag(open_afresh(page, url, path), name) for _ in range(2)]
    return Measurement(f"redraws a second, {name} on /{path}", median(rates), target)


def _target(path: str, name: str) -> int:
    if "data=" in path:
        return 8 if "german" in path else 15
    if path.startswith("hyperplanes") and name == "Imbalance":
        return 45
    return 30 if path == "overlap" and name in DETECTOR else 25


def open_afresh(page: Page, url: str, path: str) -> Page:
    """The page's example with a new seed."""
    page.goto(f"{url}/{path}{'&' if '?' in path else '?'}seed={next(_seeds)}")
    settle(page)
    page.get_by_text("More settings").click()
    settle(page)
    return page


def _key_press(empty: Page, page: Page, path: str, name: str) -> Measurement:
    floor, ours = [], []
    for _ in range(_PRESSES):
        floor.append(
            _press(empty.get_by_role("slider"), empty.get_by_test_id("stText"), _REWRITTEN)
        )
        ours.append(_redraw_ms(page, name))
    return Measurement(
        f"key press to redraw ÷ an empty page, {name} on /{path}",
        np.nanmedian(ours) / median(floor),
        at_most=1.5 if path == "overlap" else 3,
        detail=f"{np.nanmedian(ours):.0f} ms against {median(floor):.0f} ms",
    )


def _redraw_ms(page: Page, name: str) -> float:
    elapsed = _press(_slider(page, name), _live(page), _REDRAWN)
    settle(page)
    return elapsed


def _live(page: Page) -> Locator:
    return page.locator('.live-plot[data-live="true"]')


def _slider(page: Page, name: str) -> Locator:
    return page.get_by_role("slider", name=name, exact=True)


def _press(slider: Locator, watched: Locator, changes: list[object]) -> float:
    slider.focus()
    watched.evaluate(_WATCH, changes)
    slider.page.keyboard.press("ArrowRight")
    elapsed = slider.page.evaluate("window.elapsed")
    time.sleep(0.4)
    return elapsed


def drag(page: Page, name: str) -> float:
    """Redraws a second, as the slider crosses its track in `_DRAG_SECONDS`. It is then put back."""
    slider, plot = _slider(page, name), _live(page)
    position, box = slider.input_value(), slider.bounding_box()
    assert box
    left, length = box["x"] + _THUMB_RADIUS, box["width"] - 2 * _THUMB_RADIUS
    height = box["y"] + box["height"] / 2
    page.mouse.move(left, height)
    page.mouse.down()
    settle(page)
    before, start = int(plot.get_attribute("data-draws") or 0), time.perf_counter()
    while (elapsed := time.perf_counter() - start) < _DRAG_SECONDS:
        page.mouse.move(left + length * elapsed / _DRAG_SECONDS, height)
    draws = int(plot.get_attribute("data-draws") or 0) - before
    rate = draws / (time.perf_counter() - start)
    page.mouse.up()
    slider.fill(position)
    settle(page)
    return rate
