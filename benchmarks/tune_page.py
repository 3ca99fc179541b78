"""How soon the Tune page has a surface on ionosphere, and how quickly its ring is followed."""

import time
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Page

from benchmarks.browser import PROJECTOR, chromium, live_plot, serve, settle
from benchmarks.compare_page import load_seconds
from benchmarks.harness import Measurement

_VISITS = 5
_DRAWN = '.live-plot[data-key="{}"][data-draws]'
# The pointer moves at every frame, from one corner of the surface to the other in a second.
_DRAG = """box => new Promise(done => {
  const { dataset } = document.querySelector('.live-plot[data-key="tuned"]');
  const [start, before] = [performance.now(), Number(dataset.draws)];
  const move = () => {
    const share = (performance.now() - start) / 1000;
    if (share >= 1) return done((dataset.draws - before) / share);
    const [clientX, clientY] = [box.x + share * box.width, box.y + share * box.height];
    dispatchEvent(new PointerEvent('pointermove', { clientX, clientY }));
    requestAnimationFrame(move);
  };
  move();
})"""


def run() -> Iterator[Measurement]:
    with serve() as server, chromium() as browser:
        server.wait_until_idle()
        times, rates = [], []
        for seed in range(_VISITS):  # A new seed has nothing in any cache.
            query = f"data=ionosphere&seed={seed}"
            overlap = load_seconds(
                browser, f"{server.url}/overlap?{query}", _DRAWN.format("overlap")
            )
            tune = load_seconds(browser, f"{server.url}/tune?{query}", _DRAWN.format("surface"))
            times.append((overlap, tune))
            with browser.new_page(viewport=PROJECTOR) as page:
                page.goto(f"{server.url}/tune?{query}")
                rates.append(_drag(page))
    overlap, tune = map(median, zip(*times, strict=True))
    yield Measurement(
        "Tune's first surface ÷ Overlap's first load",
        tune / overlap,
        at_most=2,
        detail=f"{tune:.2f} s and {overlap:.2f} s, each in a new browser profile",
    )
    yield Measurement("redraws a second under the ring", median(rates), 15)


def _drag(page: Page) -> float:
    page.get_by_text("Save its spec").wait_for()
    settle(page)
    surface = live_plot(page, "surface").locator(".nsewdrag")
    surface.hover(position={"x": 2, "y": 2}, force=True)
    page.mouse.down()
    time.sleep(0.3)
    return page.evaluate(_DRAG, surface.bounding_box())
