"""Each command's work on overlapped tables of several shapes, in processor time on one core."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.harness import Measurement
from benchmarks.release import THIS, previous_release, run_python
from benchmarks.tables import SHAPES, mixed_table, write_shape
from overlapcore import compare, diagnose, fit_model, load_dataset, tune

DEFAULT_COMPARE = """
import sys, time
from overlapcore import load_dataset
from overlapcore.experiments import ExperimentSpec, run_experiment
from threadpoolctl import threadpool_limits
threadpool_limits(1)
data = load_dataset(sys.argv[1])
start = time.process_time()
run_experiment(ExperimentSpec(source=data.source), data)
print(time.process_time() - start)
"""
TARGETS = {"usual": 0.25, "many classes": 1, "wide": 1}
GRID = {"nu": [0.05, 0.1, 0.3], "width": [0.5, 1.0]}
WORK: dict[str, Callable[..., Any]] = {
    "compare": partial(compare, ["plain", "class-weights", "separating"]),
    "tune": partial(tune, "separating", grid=GRID, cv=3),
    "inspect": diagnose,
    "predict": partial(fit_model, "reference"),
}


def run() -> Iterator[Measurement]:
    yield from _over_the_release()
    for name, work in WORK.items():
        yield from _growth(name, work)
        for shape in ("many classes", "wide"):
            yield Measurement(f"{name}, {shape}, seconds", _timed(work, **SHAPES[shape])[0])


def _over_the_release() -> Iterator[Measurement]:
    with TemporaryDirectory() as folder, previous_release() as release:
        for shape, target in TARGETS.items():
            arguments = "-c", DEFAULT_COMPARE, write_shape(Path(folder), shape)
            ours, theirs = (float(run_python(root, *arguments)[1]) for root in (THIS, release))
            name, detail = f"compare, {shape}", f"{ours:.1f} s against {theirs:.1f} s"
            yield Measurement(f"{name}, over 0.2.0's", ours / theirs, at_most=target, detail=detail)


def _growth(name: str, work: Callable[..., Any]) -> Iterator[Measurement]:
    """No target binds a result that says what it approximated."""
    for rows in (500, 2_000, 5_000):
        (short, _), (long, notes) = (_timed(work, rows=each) for each in (rows, 10 * rows))
        said = " ".join(note for note in notes if "approximate" in note)
        yield Measurement(
            f"{name}, {10 * rows:,} rows over {rows:,}",
            long / short,
            at_most=None if said else 12,
            detail=f"{long:.1f} s against {short:.1f} s. {said}",
        )


def _timed(work: Callable[..., Any], **shape: int) -> tuple[float, tuple[str, ...]]:
    data = load_dataset(mixed_table(**shape))
    with threadpool_limits(1):
        start = time.process_time()
        result = work(data)
        notes = result.notes_ if hasattr(result, "notes_") else result.notes
        return time.process_time() - start, notes
