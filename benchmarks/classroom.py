"""Twenty visitors on one server while a comparison runs, and memory over a long lesson."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import psutil

from benchmarks.browser import PROJECTOR, Server, chromium, serve
from benchmarks.harness import Measurement
from benchmarks.visitor import visit

VISITORS = 20
REDRAWS = 2000
_REST_SECONDS = 0.35
_LONG_COMPARISON = "compare?data=letter&methods=plain,separating&learners=rbf-svm&repeats=5"


@dataclass(frozen=True)
class Habit:
    """Each visitor makes `moves` moves, one every `seconds`, each of `values` values."""

    name: str
    moves: int
    seconds: float
    values: int


_HABITS = Habit("key press", 20, 2, 1), Habit("drag", 4, 10, 60)


def run() -> Iterator[Measurement]:
    with serve() as server:
        yield from _class_at_work(server)
    with serve() as server:
        yield _long_lesson(server)


def _class_at_work(server: Server) -> Iterator[Measurement]:
    server.wait_until_idle()
    alone = [_student(server, habit, VISITORS)[0] for habit in _HABITS]
    faults = 0
    with chromium() as browser, ThreadPoolExecutor(VISITORS) as pool:
        lecturer = browser.new_page(viewport=PROJECTOR)
        lecturer.goto(f"{server.url}/{_LONG_COMPARISON}")
        lecturer.get_by_role("button", name="Run", exact=True).click()
        cancel = lecturer.get_by_role("button", name="Cancel")
        cancel.wait_for()
        for habit, lone in zip(_HABITS, alone, strict=True):
            students = list(pool.map(partial(_student, server, habit), range(VISITORS)))
            crowded = np.concatenate([waits for waits, _ in students])
            faults += sum(own for _, own in students)
            slow, slow_alone = (1000 * np.percentile(waits, 95) for waits in (crowded, lone))
            yield Measurement(
                f"95th-percentile wait for a picture in a {habit.name}, in class ÷ alone",
                slow / slow_alone,
                at_most=4,
                detail=f"{slow:.0f} ms against {slow_alone:.0f} ms; "
                f"medians {1000 * np.median(crowded):.0f} and {1000 * np.median(lone):.0f} ms",
            )
        yield Measurement("comparisons still running at the end", cancel.count(), at_least=1)
    yield Measurement("errors, or sights of another's state", faults, at_most=0)


def _student(server: Server, habit: Habit, seat: int) -> tuple[list[float], int]:
    """Each has their own data and values, so nothing comes from another's cache entry.

    Every fourth move is of the data's overlap, which the whole page follows. The others are of the
    kernel width.
    """
    seed = seat + 100 * habit.values
    rng = np.random.default_rng(seed)
    waits, mix_ups = [], 0
    time.sleep(rng.uniform(0, habit.seconds))
    with visit(server.url, f"seed={seed}") as visitor:
        for move in range(habit.moves):
            time.sleep(habit.seconds * rng.uniform(0.75, 1.25) - _REST_SECONDS - habit.values / 60)
            key = "width" if (move + seat) % 4 else "overlap"
            values = np.linspace(*rng.uniform(0.2, 1, 2), habit.values)
            waits += np.diff(visitor.drag(key, values.tolist()), prepend=0).tolist()
            seen = visitor.settings
            mix_ups += (seen["seed"], seen[key]) != (str(seed), f"{values[-1]:.4g}")
            time.sleep(_REST_SECONDS)
            visitor.rest()
    return waits, visitor.errors + mix_ups


def _long_lesson(server: Server) -> Measurement:
    """Visitors come and go, each with new data. One redraw in five is of the whole page."""
    rng, process, memory = np.random.default_rng(0), psutil.Process(server.pid), []
    for seed in range(REDRAWS // 20):
        with visit(server.url, f"seed={seed}") as visitor:
            for redraw in range(1, 20):
                if redraw % 5:
                    visitor.drag("width", [rng.integers(20, 200) / 100])
                else:
                    visitor.rerun_page()
        memory.append(process.memory_info().rss / 1e6)
    halfway = memory[len(memory) // 2]
    return Measurement(
        f"memory after {REDRAWS:,} redraws ÷ after {REDRAWS // 2:,}",
        memory[-1] / halfway,
        at_most=1.1,
        detail=f"{memory[0]:.0f} MB at first, then {halfway:.0f} and {memory[-1]:.0f} MB",
    )
