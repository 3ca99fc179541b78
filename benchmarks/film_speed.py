"""How many frames a second the Hyperplanes film plays and scrubs at, in Chromium."""

from collections.abc import Iterator

from playwright.sync_api import Page

from benchmarks.browser import PROJECTOR, chromium, live_plot, serve, settle
from benchmarks.harness import Measurement

_FILMS = {
    "the opening example": "",
    "the fullest picture": "?rows=20000&margins=h2",
}

# A frame counts once a redraw has been followed by a paint. While scrubbing, the slider moves on
# at every paint, so the redraw is the only limit.
_PAINTED_FRAMES_A_SECOND = """(root, scrub) => new Promise(done => {
  const slider = root.querySelector('.live-player input');
  slider.value = slider.min;
  const start = performance.now();
  let frames = 0, drawn = root.dataset.draws;
  const watch = () => {
    if (root.dataset.draws !== drawn) frames += 1;
    drawn = root.dataset.draws;
    if (slider.value === slider.max) return done(1000 * frames / (performance.now() - start));
    if (scrub) slider.stepUp(), slider.dispatchEvent(new Event('input'));
    requestAnimationFrame(watch);
  };
  if (!scrub) root.querySelector('.live-player button').click();
  requestAnimationFrame(watch);
})"""


def run() -> Iterator[Measurement]:
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        for name, query in _FILMS.items():
            page.goto(f"{server.url}/hyperplanes{query}")
            for action in ("played", "scrubbed"):
                rate = max(_rate(page, action == "scrubbed") for _ in range(2))
                yield Measurement(f"frames a second, {name} {action}", rate, at_least=20)


def _rate(page: Page, scrub: bool) -> float:
    settle(page)
    return live_plot(page, "hyperplanes").evaluate(_PAINTED_FRAMES_A_SECOND, scrub)
