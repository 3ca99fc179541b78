"""Take the manual's screenshots in Chromium: ``python -m benchmarks.screenshots [NAME…]``."""

import sys
from io import BytesIO

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import PROJECTOR, chromium, serve, settle
from overlapcore.paths import APP_ROOT

# Each picture's address, and a text that the page shows only once its work has finished.
PICTURES = {
    "home": ("", "Bring a table"),
    "lesson": ("hyperplanes?lesson=imbalance-alone", "Is imbalance harmful by itself?"),
    "data": ("data?data=german", "The verdict in full"),
    "compare": ("compare", "Every score, and how it was tested"),
    "tune": ("tune?data=ionosphere", "Use the best"),
    "study": ("compare?compare-tab=study&folds=5", "Mean ranks"),
    "papers": ("papers", "is judged"),
}
_LONGEST_RUN_MS = 600_000


def open_finished(page: Page, address: str, last_text: str) -> None:
    page.goto(address)
    settle(page)
    if (run := page.get_by_role("button", name="Run", exact=True)).count():
        run.click()
        page.mouse.move(0, 0)
    page.get_by_text(last_text).first.wait_for(timeout=_LONGEST_RUN_MS)
    settle(page)


def screenshot(page: Page) -> Image.Image:
    return Image.open(BytesIO(page.screenshot())).convert("RGB")


def main(names: list[str]) -> None:
    folder = APP_ROOT / "docs" / "images"
    folder.mkdir(exist_ok=True)
    with serve() as server, chromium() as browser:
        for name in names or PICTURES:
            address, last_text = PICTURES[name]
            with browser.new_page(viewport=PROJECTOR) as page:
                open_finished(page, f"{server.url}/{address}", last_text)
                picture = screenshot(page).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)
                picture.save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main(sys.argv[1:])
