"""Twenty visitors on one server while a comparison runs, and memory over a long lesson."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs

import numpy as np
import psutil

from benchmarks.browser import PROJECTOR, Server, chromium, serve
from benchmarks.harness import Measurement
from benchmarks.visitor import Visitor, open_socket

VISITORS = 20
MOVES = 20
PAUSE_SECONDS = 2.0
RERUNS = 2000
_DRAG_PAUSE_SECONDS = 0.35
_LONG_COMPARISON = "compare?data=letter&methods=plain,separating&learners=rbf-svm&repeats=5"


def run() -> Iterator[Measurement]:
    with serve() as server:
        yield from _class_at_work(server)
    with serve() as server:
        yield _long_lesson(server)


def _class_at_work(server: Server) -> Iterator[Measurement]:
    lone, _ = _student(server, VISITORS)
    with chromium() as browser, ThreadPoolExecutor(VISITORS) as pool:
        lecturer = browser.new_page(viewport=PROJECTOR)
        lecturer.goto(f"{server.url}/{_LONG_COMPARISON}")
        lecturer.get_by_role("button", name="Run", exact=True).click()
        cancel = lecturer.get_by_role("button", name="Cancel")
        cancel.wait_for()
        students = list(pool.map(lambda seat: _student(server, seat), range(VISITORS)))
        yield Measurement("comparisons still running at the end", cancel.count(), at_least=1)
    crowded = np.concatenate([times for times, _ in students])
    slow, slow_alone = (1000 * np.percentile(times, 95) for times in (crowded, lone))
    yield Measurement(
        "95th-percentile redraw, in class ÷ alone",
        slow / slow_alone,
        at_most=5,
        detail=f"{slow:.0f} ms against {slow_alone:.0f} ms; "
        f"medians {1000 * np.median(crowded):.0f} and {1000 * np.median(lone):.0f} ms",
    )
    faults = sum(faults for _, faults in students)
    yield Measurement("errors, or sights of another's state", faults, at_most=0)


def _student(server: Server, seat: int) -> tuple[list[float], int]:
    """Each has their own data and values, so nothing comes from another's cache entry."""
    rng = np.random.default_rng(seat)
    times, mix_ups = [], 0
    with open_socket(server.url) as socket:
        time.sleep(rng.uniform(0, 2 * PAUSE_SECONDS))
        visitor = Visitor(server.url, socket, f"seed={seat}")
        for width in rng.choice(np.arange(20, 120), MOVES, replace=False) / 100:
            time.sleep(PAUSE_SECONDS * rng.uniform(0.75, 1.25) - _DRAG_PAUSE_SECONDS)
            times.append(visitor.move(width, _DRAG_PAUSE_SECONDS))
            seen = parse_qs(visitor.plot["address"]["query"])
            mix_ups += (int(seen["seed"][0]), float(seen["width"][0])) != (seat, width)
    return times, visitor.errors + mix_ups


def _long_lesson(server: Server) -> Measurement:
    """Visitors come and go, each with new data. One rerun in five is of the whole page."""
    rng, process, memory = np.random.default_rng(0), psutil.Process(server.pid), []
    for seed in range(RERUNS // 20):
        with open_socket(server.url) as socket:
            visitor = Visitor(server.url, socket, f"seed={seed}")
            for rerun in range(1, 20):
                if rerun % 5:
                    visitor.move(rng.integers(20, 200) / 100)
                else:
                    visitor.rerun_page()
        memory.append(process.memory_info().rss / 1e6)
    halfway = memory[len(memory) // 2]
    return Measurement(
        f"memory after {RERUNS:,} reruns ÷ after {RERUNS // 2:,}",
        memory[-1] / halfway,
        at_most=1.1,
        detail=f"{memory[0]:.0f} MB at first, then {halfway:.0f} and {memory[-1]:.0f} MB",
    )
