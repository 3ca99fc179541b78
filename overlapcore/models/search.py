"""What every search shares: a grid's settings, and an estimator at one of them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from sklearn.base import clone

from overlapcore.errors import InputError
from overlapcore.models.detector import OverlapDetector
from overlapcore.models.schemes.base import Scheme
from overlapcore.text import quoted

Params = Mapping[str, Any]
"""One setting. A name is a parameter's path, its end, or one class's own, as in ``nu[sick]``."""
Grid = Mapping[str, Sequence[Any]]


def settings_of(grid: Grid) -> list[dict[str, Any]]:
    """Every combination of the grid's values. The last parameter changes fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def split_name(name: str) -> tuple[str, str | None]:
    """A name's parameter, and the class that it is for, if any."""
    found = re.fullmatch(r"(\w+)\[(.*)\]", name, re.DOTALL)
    return (found[1], found[2]) if found else (name, None)


def parameters_of(estimator: Any) -> dict[str, Any]:
    """`get_params`, once each scheme inside has been given the detector that None stands for."""
    found = estimator.get_params()
    bare = [e for e in (estimator, *found.values()) if isinstance(e, Scheme) and e.detector is None]
    for scheme in bare:
        scheme.detector = OverlapDetector()
    return estimator.get_params() if bare else found


def paths_to(name: str, paths: Collection[str]) -> list[str]:
    return [name] if name in paths else [path for path in paths if path.endswith(f"__{name}")]


def path_to(name: str, paths: Collection[str]) -> str:
    """The one parameter that has this name, however deep it lies."""
    found = paths_to(name, paths)
    if len(found) > 1:
        raise InputError(f"{name!r} could mean {quoted(found)}. Give one of those.")
    if not found:
        names = sorted({path.rpartition("__")[2] for path in paths})
        raise InputError(f"The method has no parameter {name!r}. Choose from {', '.join(names)}.")
    return found[0]


def with_params(estimator: Any, params: Params, classes: Iterable[Any]) -> Any:
    """Set the parameters of `estimator` itself, and return it."""
    present, label_of = parameters_of(estimator), {str(label): label for label in classes}
    changes: dict[str, Any] = {}
    for name, value in params.items():
        parameter, own = split_name(name)
        path = path_to(parameter, present)
        if own is not None:
            if own not in label_of:
                raise InputError(f"{name} names no class. The classes are {quoted(label_of)}.")
            others = changes.get(path, present[path])
            if not isinstance(others, Mapping):
                others = {} if others is None else dict.fromkeys(label_of.values(), others)
            value = {**others, label_of[own]: value}
        changes[path] = clone(value, safe=False)
    return estimator.set_params(**changes)
