"""The server's processor time for a slider's step on a large table, against release 0.2.0's.

A step's frame is a draft. The full fit follows when the slider rests, and is reported beside it.
"""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corners import PLOTS
from benchmarks.harness import Measurement
from benchmarks.release import previous_release, run_python
from benchmarks.tables import write_shape
from overlapcore import load_dataset
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.own_data import OwnTable
from overlapcore.dashboard.core.state.snapshot import Snapshot

TABLES = {
    "letter": {"data": "letter"},
    "50,000 mixed rows": {"data": "uploaded", "table": "own"},
    "50,000 generated rows": {"data": "moons", "rows": "50000"},
}
STEPS = {
    "nu": ("0.1", "0.105", "0.11", "0.115"),
    "C": ("1", "1.1", "1.2", "1.3"),
    "overlap": ("0.5", "0.51", "0.52", "0.53"),
}
"""The page opens on the first. The quickest of the others counts."""
_SLIDERS = ("overlap", "nu"), ("schemes", "nu"), ("hyperplanes", "nu"), ("ensemble", "C")
_ALL_PLANES = {"plane-step": "4"}
"""The release's Hyperplanes opens on an earlier step."""

_IN_THE_RELEASE = """
import json, sys, time
from sklearn import config_context
from overlapcore import load_dataset
from overlapcore.dashboard.core import link, live, own_data, visitor
from overlapcore.dashboard.ensemble.scene import ensemble_scene
from overlapcore.dashboard.home.scene import opening_scene
from overlapcore.dashboard.hyperplanes.scene import planes_scene
from overlapcore.dashboard.overlap.scene import overlap_scene
from overlapcore.dashboard.schemes.scene import schemes_scene

scenes = dict(
    overlap=overlap_scene, schemes=schemes_scene, hyperplanes=planes_scene, ensemble=ensemble_scene
)

def seconds(page, query):
    settings = link.Link(query, page=page, draws_controls=False)
    with visitor.acting_for("", settings), config_context(skip_parameter_validation=True):
        start = time.process_time()
        live._json(live._scene(scenes.get(page, opening_scene)()))
        return time.process_time() - start

with visitor.acting_for("", link.Link()):
    own_data.keep_upload("own", "Mine", load_dataset(sys.argv[1]), None, 0)
cases = json.loads(sys.argv[2])
print([min([seconds(page, query) for query in queries][1:]) for page, queries in cases])
"""


def run() -> Iterator[Measurement]:
    moves = [(table, page, key) for table in TABLES for page, key in _SLIDERS]
    moves += [("50,000 generated rows", page, "overlap") for page in PLOTS if page != "tune"]
    cases = [
        (page, [TABLES[table] | _ALL_PLANES | {key: text} for text in STEPS[key]])
        for table, page, key in moves
    ]
    with TemporaryDirectory() as folder, previous_release() as release:
        path = write_shape(Path(folder), "long")
        own = OwnTable("uploaded", "own", "Mine", load_dataset(path))
        _, output = run_python(release, "-c", _IN_THE_RELEASE, path, json.dumps(cases))
    for (table, page, key), (_, queries), before in zip(
        moves, cases, json.loads(output), strict=True
    ):
        step, full = _seconds(page, [Snapshot(Link(page, query), own) for query in queries])
        yield Measurement(
            f"a step of {key} on /{page}, on {table}, ÷ the release's",
            step / before,
            at_most=0.25,
            detail=f"{step:.3f} s against {before:.3f} s; the full fit takes {full:.3f} s",
        )


def _seconds(page: str, states: list[Snapshot]) -> tuple[float, float]:
    """For a step, and for the full fit after the last step, if that was a draft."""
    plot, times = replace(PLOTS[page], opening=PLOTS[page].frame(states[0])), []
    for state in states[1:]:
        start = time.process_time()
        frame = plot.redraw(state)
        times.append(time.process_time() - start)
        assert frame.error is None
    start = time.process_time()
    plot.frame(states[-1])
    return min(times), time.process_time() - start if frame.needs_rerun else min(times)
