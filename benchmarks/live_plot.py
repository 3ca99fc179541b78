"""How quickly the Overlap page follows a key press and a drag, in Chromium."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Locator, Page

from benchmarks.browser import PROJECTOR, chromium, live_plot, serve, settle
from benchmarks.harness import Measurement

_EMPTY_PAGE = "import streamlit as st\nst.text(st.slider('value', 0, 100, 10))\n"

# Both pages are timed by this one clock: from the key going down until the frame after the
# watched element changes has been painted.
_WATCH = """(node, changes) => {
  window.elapsed = new Promise(done => {
    addEventListener('keydown', ({timeStamp}) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
      });
      observer.observe(node, changes);
    }, {once: true, capture: true});
  });
}"""
_COUNT_PAINTED = """root => {
  window.painted = 0;
  const count = drawn => {
    window.painted += root.dataset.draws !== drawn;
    requestAnimationFrame(count.bind(null, root.dataset.draws));
  };
  count(root.dataset.draws);
}"""
_REDRAWN = {"attributeFilter": ["data-draws"]}
_REWRITTEN = {"characterData": True, "childList": True, "subtree": True}


def run() -> Iterator[Measurement]:
    with TemporaryDirectory() as folder:
        script = Path(folder, "empty.py")
        script.write_text(_EMPTY_PAGE)
        options = ["--runner.postScriptGC=false", "--browser.gatherUsageStats=false"]
        command = ["-m", "streamlit", "run", str(script), "--server.address=127.0.0.1", *options]
        with serve(command) as empty_server, serve() as server, chromium() as browser:
            empty, page = (browser.new_page(viewport=PROJECTOR) for _ in range(2))
            empty.goto(empty_server.url)
            page.goto(f"{server.url}/overlap")
            settle(page)
            yield _key_press(empty, page)
            yield _drag(page)
            page.goto(f"{server.url}/overlap?rows=20000")
            settle(page)
            large = median(_redraw_ms(page) for _ in range(5))
            small = _after_reload(page, server.url)
            detail = f"{large:.0f} ms against {small:.0f} ms"
            yield Measurement("redraw at 20,000 rows ÷ at 400", large / small, detail=detail)


def _after_reload(page: Page, url: str) -> float:
    page.goto(f"{url}/overlap?seed=1")
    settle(page)
    return median(_redraw_ms(page) for _ in range(5))


def _key_press(empty: Page, page: Page) -> Measurement:
    # Every press goes to a new value, so no answer comes from a cache.
    floor, ours = [], []
    for _ in range(25):
        floor.append(
            _press(empty.get_by_role("slider"), empty.get_by_test_id("stText"), _REWRITTEN)
        )
        ours.append(_redraw_ms(page))
    return Measurement(
        "key press to redraw ÷ an empty page",
        median(ours) / median(floor),
        at_most=3,
        detail=f"{median(ours):.0f} ms against {median(floor):.0f} ms",
    )


def _redraw_ms(page: Page) -> float:
    plot = live_plot(page, "overlap")
    return _press(plot.get_by_role("slider", name="Kernel width"), plot, _REDRAWN)


def _press(slider: Locator, watched: Locator, changes: dict[str, object]) -> float:
    slider.focus()
    watched.evaluate(_WATCH, changes)
    slider.page.keyboard.press("ArrowRight")
    elapsed = slider.page.evaluate("window.elapsed")
    time.sleep(0.7)
    return elapsed


def _drag(page: Page) -> Measurement:
    plot = live_plot(page, "overlap")
    box = plot.get_by_role("slider", name="Kernel width").bounding_box()
    assert box
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.95 * box["width"], middle)
    page.mouse.down()
    plot.evaluate(_COUNT_PAINTED)
    start = time.perf_counter()
    page.mouse.move(box["x"] + 0.08 * box["width"], middle, steps=120)
    elapsed = time.perf_counter() - start
    redraws = page.evaluate("window.painted")
    page.mouse.up()
    return Measurement("redraws a second during a drag", redraws / elapsed, at_least=12)
