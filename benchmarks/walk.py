"""A seeded random walk. After every step, the page must equal a fresh load of its address.

Pages and controls are found in the DOM, so a new one is walked without new code.
Run ``python -m benchmarks.walk --help`` for other seeds and lengths.
"""

import argparse
import difflib
import hashlib
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Browser, FilePayload, Locator, Page
from playwright.sync_api import TimeoutError as BrowserTimeout

from benchmarks.browser import chromium, serve, settle
from benchmarks.harness import Measurement

LONG_WALK_STEPS = 40

# Tall, because a table draws only the rows that are in view.
_WINDOW = {"width": 1366, "height": 2000}
_JOB_SECONDS = 30
_LIST_SECONDS = 10
_LAST_DRAWING_SECONDS = 4
_READ_PAGE = Path(__file__).with_name("read_page.js").read_text(encoding="utf-8")
_MAIN, _SIDEBAR = "[data-testid=stMain]", "[data-testid=stSidebarUserContent]"
_NAVIGATION = "[data-testid=stHeader] a[href]"
_FILES = {
    "visits.csv": "dose,age,ward,outcome\n"
    + "".join(f"{n % 7 + 4 * (n < 20)},{n * 7 % 31},{'abc'[n % 3]},{n < 20}\n" for n in range(70)),
    "new.csv": "dose,age,ward\n3,20,a\n9,5,b\n",
    "lesson.toml": 'version = 1\npage = "overlap"\nquestion = "Why?"\nsettings.data = "moons"\n',
}


@dataclass(frozen=True)
class Step:
    action: str
    address: str
    differences: list[str]
    """Lines that only the walked page has (-), or only the fresh one (+)."""

    def __str__(self) -> str:
        lines = [f"{self.action} → {self.address}", *self.differences[:12]]
        return "\n    ".join(line[:400] for line in lines)


def run() -> Iterator[Measurement]:
    with serve() as server, chromium() as browser:
        steps = list(walk(browser, server.url, seed=1, steps_a_page=LONG_WALK_STEPS))
    faults = [str(step) for step in steps if step.differences]
    name = f"steps, of {len(steps)}, that differ from a fresh load"
    yield Measurement(name, len(faults), at_most=0, detail="\n".join(faults))


def walk(
    browser: Browser, url: str, seed: int, steps_a_page: int, only: str | None = None
) -> Iterator[Step]:
    """Visit each page in turn, or `only` the one with that title, as one visitor with two tabs."""
    rng = Random(seed)
    with browser.new_context(viewport=_WINDOW) as context:
        context.set_default_timeout(90_000)
        page, other, fresh = (context.new_page() for _ in range(3))
        errors: list[str] = []
        for tab in (other, page):
            tab.on("pageerror", lambda error: errors.append(f"script error: {error.message}"))
            tab.goto(url)
            settle(tab)
        for title in [only] if only else page.locator(_NAVIGATION).all_inner_texts():
            taken = 0
            while taken < steps_a_page:
                if changes_tab := rng.random() < 0.08:
                    # It has its own choices, and must catch up with the visitor's tables.
                    page, other = other, page
                link = page.locator(_NAVIGATION).filter(has_text=title)
                if link.get_attribute("aria-current") == "page" and not changes_tab:
                    action, taken = _random_step(page, rng), taken + 1
                else:
                    action = f"open {title} in the other tab" if changes_tab else f"open {title}"
                    link.click()
                _finish(page)
                errors += page.get_by_test_id("stException").all_inner_texts()
                differences = _differences(page, fresh)
                yield Step(action, page.url.removeprefix(url), errors + differences)
                errors.clear()


def _random_step(page: Page, rng: Random) -> str:
    luck = rng.random()
    if luck < 0.1 and page.evaluate("navigation.canGoBack"):
        page.go_back()
        return "Back"
    if luck < 0.2:
        page.reload()
        return "reload"
    # Among so many controls, a file would seldom get as far as being used.
    accept = page.locator("button:enabled", has_text="Use this data")
    if luck > 0.6 and accept.count():
        accept.click()
        return "Use this data"
    if luck > 0.7 and (uploaders := page.locator(_KINDS["upload"][0]).all()):
        return f"upload {_upload(rng.choice(uploaders), rng)}"
    in_sidebar = luck < 0.4 and page.locator(f"{_SIDEBAR} input").count()
    return _use_a_control(page.locator(_SIDEBAR if in_sidebar else _MAIN), rng)


def _use_a_control(within: Locator, rng: Random) -> str:
    """A kind is drawn first, so that a page's one slider is not lost among its many buttons."""
    found = {
        kind: controls
        for kind, (selector, _) in _KINDS.items()
        if (controls := within.locator(selector).filter(visible=True).all())
    }
    if not found:
        return "nothing"
    kind = rng.choice(list(found))
    control = rng.choice(found[kind])
    name = control.evaluate(
        "node => node.ariaLabel || node.innerText || node.labels?.[0].innerText"
    )
    detail = _KINDS[kind][1](control, rng)
    return f"{kind} {(name or '').strip()[:40]!r} {detail or ''}".rstrip()


def _click(control: Locator, _: Random) -> None:
    control.click()


def _tick(control: Locator, _: Random) -> None:
    control.press("Space")


def _nudge(control: Locator, rng: Random) -> str:
    key, times = rng.choice(["ArrowUp", "ArrowDown"]), rng.randint(1, 3)
    control.focus()
    for _ in range(times):
        control.page.keyboard.press(key)
    control.page.keyboard.press("Enter")
    return f"{key} × {times}"


def _drag(control: Locator, rng: Random) -> None:
    control.scroll_into_view_if_needed()
    control.page.mouse.move(*_spot(control, rng))
    control.page.mouse.down()
    control.page.mouse.move(*_spot(control, rng), steps=5)
    control.page.mouse.up()


def _upload(control: Locator, rng: Random) -> str:
    name = rng.choices(list(_FILES), weights=[3, 1, 1])[0]
    file: FilePayload = {"name": name, "mimeType": "text/plain", "buffer": _FILES[name].encode()}
    control.locator("input[type=file]").set_input_files(file)
    # The uploader empties once the server has taken the file.
    control.page.wait_for_timeout(500)
    control.page.get_by_test_id("stFileChip").wait_for(state="detached")
    return name


def _point(control: Locator, rng: Random) -> None:
    control.scroll_into_view_if_needed()
    control.page.mouse.click(*_spot(control, rng), delay=100)


def _spot(control: Locator, rng: Random) -> tuple[float, float]:
    box = control.bounding_box()
    assert box
    across, down = rng.uniform(0.1, 0.9), rng.uniform(0.2, 0.8)
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def _choose(control: Locator, rng: Random, tries: int = 3) -> str:
    control.click()
    control.press("ArrowDown")
    options = control.page.get_by_role("option")
    try:
        options.first.wait_for(timeout=_LIST_SECONDS * 1000)
        option = options.nth(rng.randrange(max(options.count(), 1)))
        name = option.inner_text(timeout=_LIST_SECONDS * 1000)
        option.click(timeout=_LIST_SECONDS * 1000)
    except BrowserTimeout:  # A list closes if the page scrolls, as when a section is unfolding.
        if tries == 1:
            raise
        return _choose(control, rng, tries - 1)
    control.page.keyboard.press("Escape")
    return name


def _in_popover(control: Locator, rng: Random) -> str:
    page = control.page
    control.click()
    settle(page)
    body = page.get_by_test_id("stPopoverBody")
    action = _use_a_control(body, rng)
    settle(page)
    page.get_by_role("heading").first.click(force=True)
    body.wait_for(state="hidden")
    return action


def _in_expander(control: Locator, rng: Random) -> str:
    page = control.page
    control.click()
    settle(page)
    action = _use_a_control(page.locator("details[open] > div"), rng)
    settle(page)
    for summary in page.locator("details[open] > summary").element_handles():
        summary.click()
    return action


# A button with "download" in its key makes the server fetch from the internet.
_BUTTON = "[data-testid=stButton]:not([class*=st-key-download] *, [class*=st-key-file-] *) button"
_KINDS: dict[str, tuple[str, Callable[[Locator, Random], str | None]]] = {
    "tab": ("[role=tab][aria-selected=false]", _click),
    "option": ("button[role=radio][aria-checked=false]:enabled", _click),
    "button": (f"{_BUTTON}:enabled, .live-toolbar button:enabled", _click),
    "link": ("a[data-testid=stPageLink-NavLink]:not([target=_blank])", _click),
    "tick": ("input:is([type=checkbox], [type=radio]:not(:checked)):enabled", _tick),
    "number": ("input:is([type=range], [type=number]):enabled", _nudge),
    "list": ("[role=combobox]:enabled", _choose),
    "drag": (".live-slider input, .live-sheet", _drag),
    "zoom": (".live-plot:not(:has(.live-sheet)) .nsewdrag", _drag),
    "upload": ("[data-testid=stFileUploaderDropzone]", _upload),
    "plot": ("[data-picks=true] .live-graph", _point),
    "popover": ("[data-testid=stPopoverButton]:enabled", _in_popover),
    "expander": ("details:not([open]):has(input, [role=radio]) > summary", _in_expander),
}


def _finish(page: Page) -> None:
    """Wait for the page and its jobs. A long job is cancelled, which is a state to check too."""
    settle(page)
    cancel = page.locator("[class*=st-key-cancel-] button").first
    # A job that all visitors share has a progress bar, but no button.
    running = cancel.or_(page.get_by_test_id("stProgress")).first
    while running.count():
        try:
            running.wait_for(state="detached", timeout=_JOB_SECONDS * 1000)
        except BrowserTimeout:
            if cancel.count():
                cancel.dispatch_event("click")
        settle(page)


def _differences(page: Page, fresh: Page) -> list[str]:
    page.mouse.move(0, 0)  # A pointer that rests on a row shows that row's cells.
    loaded = None
    # On a busy machine, a step's run may only begin once the page has seemed settled.
    while loaded != page.url:
        fresh.goto(loaded := page.url)
        _finish(fresh)
        _finish(page)
    # Tables draw a moment after the script has finished.
    deadline = time.monotonic() + _LAST_DRAWING_SECONDS
    while (found := _unshared(_read(page), _read(fresh))) and time.monotonic() < deadline:
        page.wait_for_timeout(250)
    return found + _unshared(_downloads(page), _downloads(fresh))


def _read(page: Page) -> list[str]:
    address = urlsplit(page.url)
    settings = [f"address: {key}={text}" for key, text in sorted(parse_qsl(address.query))]
    return [address.path, *settings, *page.evaluate(_READ_PAGE, f"{_SIDEBAR}, {_MAIN}")]


def _downloads(page: Page) -> list[str]:
    files = []
    buttons = page.locator("[class*=st-key-file-]:not(details *) button:enabled:visible")
    for button in buttons.all():
        with page.expect_download() as started:
            button.click()
        digest = hashlib.sha256(started.value.path().read_bytes()).hexdigest()
        files.append(f"download: {started.value.suggested_filename} {digest[:12]}")
        settle(page)
    return files


def _unshared(walked: list[str], fresh: list[str]) -> list[str]:
    lines = list(difflib.unified_diff(walked, fresh, n=0))[2:]
    return [line for line in lines if not line.startswith("@@")]


def main() -> int:
    parser = argparse.ArgumentParser(description="Walk the dashboard, and print every step.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, default=LONG_WALK_STEPS, help="on each page")
    parser.add_argument("--page", help="walk only the page with this title")
    options, steps, faults = parser.parse_args(), 0, 0
    with serve() as server, chromium() as browser:
        for step in walk(browser, server.url, options.seed, options.steps, options.page):
            steps, faults = steps + 1, faults + bool(step.differences)
            print("DIFFERS" if step.differences else "same   ", step, flush=True)
    print(f"{faults} of {steps} steps differ from a fresh load.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
