"""The slowest picture at any corner of any page's sliders, in the server's processor time.

It tries every bundled set, and the most rows that a generator gives, with every learner.
"""

from collections.abc import Iterator

from overlapcore.dashboard.core.live.scene import Plot
from overlapcore.dashboard.core.state.selected_data import data_sliders
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.ensemble import scene as ensemble
from overlapcore.dashboard.home import scene as home
from overlapcore.dashboard.hyperplanes import scene as hyperplanes
from overlapcore.dashboard.overlap import scene as overlap
from overlapcore.dashboard.schemes import scene as schemes
from overlapcore.dashboard.tune import scene as tune

PLOTS = {
    "": Plot(home.opening_scene),
    "overlap": Plot(overlap.overlap_scene, overlap.sliders),
    "schemes": Plot(schemes.schemes_scene, schemes.sliders),
    "hyperplanes": Plot(hyperplanes.planes_scene, hyperplanes.sliders),
    "ensemble": Plot(ensemble.ensemble_scene, ensemble.sliders),
    "tune": Plot(tune.model_scene, tune.sliders),
}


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
