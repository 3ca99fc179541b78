"""Record the README's animation from real drags in Chromium: ``python -m benchmarks.animation``."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import PROJECTOR, chromium, serve, settle
from overlapcore.paths import APP_ROOT

# Each slider, and the points that the mouse goes through, as shares of its track.
DRAGS = {"Overlap": (0.5, 0.1, 0.65), "Kernel width": (0.56, 0.3, 0.7)}
_FRAMES_A_LEG = 12
_FRAME_MS = 90


def _frames(page: Page, name: str) -> Iterator[Image.Image]:
    box = page.get_by_role("slider", name=name, exact=True).bounding_box()
    assert box
    ends = DRAGS[name]
    places = np.linspace(0, len(ends) - 1, _FRAMES_A_LEG * (len(ends) - 1) + 1)
    for number, share in enumerate(np.interp(places, range(len(ends)), ends)):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        if number == 0:
            page.mouse.down()
        page.wait_for_timeout(300)
        yield Image.open(BytesIO(page.screenshot())).convert("RGB")
    page.mouse.up()
    settle(page)


def main() -> None:
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR, device_scale_factor=0.75)
        page.goto(f"{server.url}/overlap?data=gaussians")
        settle(page)
        frames = [frame for name in DRAGS for frame in _frames(page, name)]
    # With one palette and no dithering, what holds still is stored once.
    palette = frames[0].quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    path = APP_ROOT / "docs" / "drag.gif"
    first.save(path, save_all=True, append_images=rest, duration=_FRAME_MS, loop=0)


if __name__ == "__main__":
    main()
