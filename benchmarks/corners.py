"""The slowest picture at any corner of any page's sliders, in the server's processor time.

It tries every bundled set and the most rows that a generator gives, and on Schemes every learner.
A large table's first picture is its draft, and the full fit follows.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlencode

from benchmarks.harness import Measurement
from overlapcore.dashboard.core.live.scene import Plot
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.model_settings import GAMMA, C
from overlapcore.dashboard.core.state.selected_data import ROWS, data_sliders
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.ensemble import scene as ensemble
from overlapcore.dashboard.home import scene as home
from overlapcore.dashboard.hyperplanes import scene as hyperplanes
from overlapcore.dashboard.overlap import scene as overlap
from overlapcore.dashboard.schemes import scene as schemes
from overlapcore.dashboard.tune import scene as tune
from overlapcore.experiments.learners import LEARNERS
from overlapcore.io.catalogue import CATALOGUE, External

PLOTS = {
    "": Plot(home.opening_scene, home.sliders),
    "overlap": Plot(overlap.overlap_scene, overlap.sliders),
    "schemes": Plot(schemes.schemes_scene, schemes.sliders),
    "hyperplanes": Plot(hyperplanes.planes_scene, hyperplanes.sliders),
    "ensemble": Plot(ensemble.ensemble_scene, ensemble.sliders),
    "tune": Plot(tune.model_scene, tune.sliders),
}
_RBF_SLIDERS = replace(PLOTS["schemes"], sliders=lambda state: [C, GAMMA])


def corners(
    plot: Plot, state: Snapshot, *, of_data: bool = True, done: int = 0
) -> Iterator[Snapshot]:
    """Every way to put each slider at one of its ends. A later one's ends may follow an earlier."""
    sliders = [
        *(data_sliders(state) if of_data else ()),
        *(plot.sliders(state) if plot.sliders else ()),
    ]
    if done == len(sliders):
        yield state
        return
    stops = sliders[done].stops()
    for end in (stops[0], stops[-1]):
        yield from corners(plot, state.choosing(sliders[done], end), of_data=of_data, done=done + 1)


def run() -> Iterator[Measurement]:
    first, full = {}, {}
    for state in _states():
        name = f"/{state.link.page}?{urlencode(state.link.chosen)}"
        first[name], is_draft = _seconds(replace(state, hurried=True))
        full[name] = _seconds(state)[0] if is_draft else first[name]
    for what, times, target in ("first picture", first, 5), ("full fit", full, None):
        slowest = max(times, key=times.__getitem__)
        name = f"seconds to the slowest {what}, of {len(times):,}"
        yield Measurement(name, times[slowest], at_most=target, detail=slowest)


def _states() -> Iterator[Snapshot]:
    """A learner without sliders of its own only sees other rows as ν and the width move. So it
    is tried once a data set, where the overlap is large and every sub-model has work to do.
    """
    tables = [
        {"data": name} for name, entry in CATALOGUE.items() if not isinstance(entry, External)
    ]
    tables.append({"data": "moons", "rows": str(ROWS.high), "overlap": "1"})
    for table in tables:
        for page, plot in PLOTS.items():
            yield from corners(plot, Snapshot(Link(page, table)), of_data=False)
        for key, learner in LEARNERS.items():
            state = Snapshot(Link("schemes", table | {"learner": key}))
            if GAMMA.key in learner.takes:
                yield from corners(_RBF_SLIDERS, state, of_data=False)
            else:
                yield state


def _seconds(state: Snapshot) -> tuple[float, bool]:
    """The time that a frame takes, and whether it is a draft."""
    start = time.process_time()
    frame = PLOTS[state.link.page or ""].frame(state)
    if frame.error:
        raise frame.error
    return time.process_time() - start, frame.needs_rerun
