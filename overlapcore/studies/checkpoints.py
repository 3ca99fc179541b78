"""Long work in steps. Each step is saved when it ends. A failed step does not stop the others."""

import gzip
import hashlib
import json
import logging
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from overlapcore.errors import InputError, describe_error
from overlapcore.io.writing import write_file
from overlapcore.notices import Notice, Option, Part, Private, parts_of

K = TypeVar("K")

_log = logging.getLogger(__name__)

_FORMAT = 2
_MODULE_OF_LIBRARY = {
    "overlapcore": "overlapcore",
    "scikit-learn": "sklearn",
    "imbalanced-learn": "imblearn",
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
}
_COMPUTING_LAYERS = (
    "data",
    "io",
    "models",
    "hyperplanes",
    "diagnosis",
    "experiments",
    "studies",
    "papers",
)


@dataclass(frozen=True, eq=False)
class StepResult:
    """What a step computed or, if it raised, its `error`.

    Attributes
    ----------
    reusable : bool
        False if another try might give more, as after a cancellation. It is then not saved.
    seconds : float
        The processor time of the process that ran the step.
    resumed : bool
        Whether it was read from a checkpoint.
    """

    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    reusable: bool = True
    error: str | None = None
    seconds: float = 0.0
    resumed: bool = False


@dataclass(frozen=True)
class Step:
    """Some work, and the file to save it in, if any.

    The file's name must be a digest of all that the result depends on, the software included.
    """

    work: Callable[[], StepResult]
    file: Path | None = None

    def saved(self) -> StepResult | None:
        """The result of an earlier run, unless its file is absent, damaged or of another format."""
        if self.file is None:
            return None
        try:
            saved = json.loads(gzip.decompress(self.file.read_bytes()))
            tables = {name: pd.DataFrame(columns) for name, columns in saved["tables"].items()}
            notes = tuple(Notice(*map(_part_from_json, parts)) for parts in saved["notes"])
            found = StepResult(tables, notes, seconds=saved["seconds"], resumed=True)
            return found if saved["format"] == _FORMAT else None
        except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error):
            return None

    def finish(self, outcome: Callable[[], StepResult]) -> StepResult:
        """Get the work's result or its error, and save a result that can be reused."""
        try:
            result = outcome()
        except Exception as error:  # The other steps must still run.
            return StepResult(error=describe_error(error))
        if self.file is None or not result.reusable:
            return result
        try:
            _save(result, self.file)
        except (InputError, OSError) as error:  # Such as a full disk. The result is still good.
            notice = Notice(
                "A checkpoint was not saved, so the next run will compute it again.",
                Private(f" {error}", public="", folder=True),
            )
            _log.warning(notice)  # At once, while there is time to make room for the next.
            return replace(result, notes=(*result.notes, notice))
        return result


def _save(result: StepResult, file: Path) -> None:
    saved = {
        "format": _FORMAT,
        "seconds": result.seconds,
        "notes": [parts_of(note) for note in result.notes],
        "tables": {name: table.to_dict("list") for name, table in result.tables.items()},
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    write_file(file, gzip.compress(json.dumps(saved, default=asdict).encode()))


def _part_from_json(part: Any) -> Part:
    if isinstance(part, str):
        return part
    return Option(**part) if "name" in part else Private(**part)


def run_steps(
    steps: Mapping[K, Step], executor: Executor | None = None
) -> Iterator[tuple[K, StepResult]]:
    """Yield the results that are saved already, then each of the others as it ends.

    With an executor, each step runs in one worker. Otherwise they run here, in order.
    """
    waiting = {}
    for name, step in steps.items():
        if saved := step.saved():
            yield name, saved
        else:
            waiting[name] = partial(_timed, step.work, current_versions())
    if executor is None:
        yield from ((name, steps[name].finish(work)) for name, work in waiting.items())
        return
    futures = {executor.submit(work): name for name, work in waiting.items()}
    for future in as_completed(futures):
        yield futures[future], steps[futures[future]].finish(future.result)


def _timed(work: Callable[[], StepResult], versions: dict[str, str]) -> StepResult:
    own = current_versions()
    if other := [name for name in versions if own[name] != versions[name]]:
        raise InputError(f"A worker has another version of: {', '.join(other)}.")
    start = time.process_time()
    return replace(work(), seconds=time.process_time() - start)


@cache
def current_versions() -> dict[str, str]:
    """All the software that a score depends on. ``code`` changes with any edit of ours."""
    package = Path(__file__).parents[1]
    sources = (file for layer in _COMPUTING_LAYERS for file in (package / layer).rglob("*.py"))
    code = digest(*sorted(file.read_text(encoding="utf-8") for file in sources))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    # Not from the packages' metadata, which a checkout that is not installed lacks.
    loaded = {name: import_module(each).__version__ for name, each in _MODULE_OF_LIBRARY.items()}
    return {"python": python, **loaded, "code": code}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
