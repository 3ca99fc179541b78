"""How soon Data, Compare and Tune have a first result on an upload, relative to the library."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Page

from benchmarks.browser import PROJECTOR, Server, chromium, live_plot, serve, settle
from benchmarks.harness import Measurement, best_time
from benchmarks.tables import SHAPES, write_shape
from overlapcore import diagnose, load_dataset
from overlapcore.dashboard.compare.controls import chosen_spec
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.own_data import OwnTable
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.tune.choices import Task
from overlapcore.dashboard.tune.search import usual_surface
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.runner import run_experiment

_PLOTS = {"Compare": "compare", "Tune": "surface"}


def run() -> Iterator[Measurement]:
    with TemporaryDirectory() as folder, serve() as server, chromium() as browser:
        for shape in SHAPES:
            with browser.new_page(viewport=PROJECTOR) as page:
                page.set_default_timeout(600_000)
                yield from _pages(server, page, shape, write_shape(Path(folder), shape))


def _pages(server: Server, page: Page, shape: str, file: Path) -> Iterator[Measurement]:
    page.goto(f"{server.url}/data")
    page.get_by_text("The verdict in full").wait_for()
    page.get_by_role("radio", name="1 Upload").click()
    server.wait_until_idle()
    ours = best_time(partial(_upload, page, file), 1)
    library = best_time(lambda: diagnose(load_dataset(file)), 1)
    yield _ratio("Data", shape, ours, library)

    page.wait_for_url("**table=*")
    data, query = load_dataset(file), urlsplit(page.url).query
    for name, plot in _PLOTS.items():
        # Each starts from Data, so that no sample carries over.
        page.goto(f"{server.url}/data?{query}")
        settle(page)
        server.wait_until_idle()
        ours = best_time(partial(_open, page, name, plot), 1)
        settle(page)
        link = Link.parse(name.lower(), dict(parse_qsl(urlsplit(page.url).query)))
        page.evaluate("document.querySelector('[class*=st-key-cancel-] button')?.click()")
        server.wait_until_idle()
        state = Snapshot(link, OwnTable("uploaded", link.chosen["table"], file.name, data))
        yield _ratio(name, shape, ours, _library(name, state, data), link.chosen.get("sample"))


def _ratio(
    name: str, shape: str, ours: float, library: float, sample: str | None = None
) -> Measurement:
    detail = f"{ours:.1f} s and {library:.1f} s"
    if sample:
        detail += f", on the sample of {int(sample):,} rows that the page offers"
    return Measurement(f"{name} ÷ the library, {shape}", ours / library, at_most=2, detail=detail)


def _upload(page: Page, file: Path) -> None:
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Use this data").click()
    page.get_by_text("The verdict in full").wait_for()


def _open(page: Page, name: str, plot: str) -> None:
    """A long run is started by the page's first button for it, which may be for a sample."""
    page.get_by_test_id("stHeader").get_by_role("link", name=name).click()
    drawn = live_plot(page, plot).and_(page.locator("[data-draws]"))
    drawn.or_(page.get_by_text("Not run yet")).wait_for()
    if not drawn.count():
        sample = page.get_by_role("button", name="Run on a stratified sample")
        settle(page)
        (sample if sample.count() else page.get_by_role("button", name="Run", exact=True)).click()
    drawn.wait_for()


def _library(name: str, state: Snapshot, data: Dataset) -> float:
    """Seconds to the same first fold or surface, on all cores as the command uses them."""
    if name == "Compare":
        comparison = partial(run_experiment, chosen_spec(state, data, data), data)
        return _until(comparison, lambda results: results.done)
    task = Task(state)
    limits = {key: (slider.low, slider.high) for key, slider in task.sliders.items()}
    search = partial(usual_surface, task.untuned, data, limits)
    return _until(search, lambda surface: surface.tuning.cells)


def _until(work: Callable[..., object], has_result: Callable[[Any], object]) -> float:
    enough, start = Event(), time.perf_counter()
    with open_executor() as executor:
        work(
            executor=executor,
            on_progress=lambda so_far: has_result(so_far) and enough.set(),
            cancel=enough,
        )
        seconds = time.perf_counter() - start
    before = 0.0
    while time.process_time() - before > 0.05:  # A fold that runs in this process must end first.
        before = time.process_time()
        time.sleep(0.5)
    return seconds
