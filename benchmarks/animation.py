"""Record the README's animation from a drag in Chromium: ``python -m benchmarks.animation``."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import PROJECTOR, chromium, live_plot, serve, settle
from benchmarks.screenshots import PICTURES, open_finished, screenshot
from overlapcore.paths import APP_ROOT

# The points that the marker goes through, as shares of the surface from its top left corner.
STOPS = ((0.9, 0.85), (0.9, 0.15), (0.25, 0.3))
_FRAMES_A_LEG = 12
_FRAME_MS, _PAUSE_MS = 140, 2000


def _frames(page: Page) -> Iterator[Image.Image]:
    """The marker is dragged round the surface, and then sent to the best setting."""
    yield screenshot(page)
    surface = live_plot(page, "surface").locator(".nsewdrag").bounding_box()
    marker = page.locator(".live-marker").bounding_box()
    assert surface and marker
    start = marker["x"] + marker["width"] / 2, marker["y"] + marker["height"] / 2
    stops = np.array(STOPS) * (surface["width"], surface["height"]) + (surface["x"], surface["y"])
    page.mouse.move(*start)
    page.mouse.down()
    for leg in pairwise([start, *stops]):
        for point in np.linspace(*leg, _FRAMES_A_LEG + 1)[1:]:
            page.mouse.move(*point)
            page.wait_for_timeout(500)
            yield screenshot(page)
    page.mouse.up()
    settle(page)
    page.get_by_role("button", name="Use the best").click()
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)
    settle(page)
    yield screenshot(page)


def main() -> None:
    address, last_text = PICTURES["tune"]
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR, device_scale_factor=0.75)
        open_finished(page, f"{server.url}/{address}", last_text)
        frames = list(_frames(page))
    # With one palette and no dithering, what holds still is stored once.
    palette = frames[0].quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [_PAUSE_MS, *[_FRAME_MS] * (len(frames) - 2), _PAUSE_MS]
    path = APP_ROOT / "docs" / "drag.gif"
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
