"""The values that a tuning tries: by default, as given, further out, and closer together."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from overlapcore.errors import InputError
from overlapcore.models.schemes.search import Grid, Params, paths_to, split_name
from overlapcore.notices import Option

_HALF_DECADES = [float(f"{digit}e{power}") for power in range(-7, 4) for digit in (1, 3)]
_DEFAULTS: tuple[Grid, ...] = (
    {
        "nu": (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
        "width": (0.1, 0.15, 0.25, 0.35, 0.5, 0.7, 1.0, 1.5, 2.0),
    },
    {"C": (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0), "gamma": ()},
    {"C": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)},
    {"n_neighbors": (1, 3, 5, 9, 15, 25)},
    {"min_samples_leaf": (1, 2, 5, 10, 20, 50)},
)
"""A method gets the first whose parameters it has. The values of γ depend on the features."""
LIMITS = {"nu": (0.001, 0.9), "width": (0.02, 10.0), "C": (0.001, 1000.0), "gamma": (1e-7, 1000.0)}
"""The parameters for which a grid widens by itself, and how far."""
MOST_WIDENINGS = 3
SYMBOLS = {"nu": "ν", "gamma": "γ"}


def default_grid(parameters: Params, features: int) -> Grid:
    """The usual grid for an estimator with these parameters. It is empty if there is none."""
    linear = any(parameters[path] == "linear" for path in paths_to("kernel", parameters))
    paths = [path for path in parameters if not (linear and path.endswith("gamma"))]
    grid = next((g for g in _DEFAULTS if all(len(paths_to(n, paths)) == 1 for n in g)), {})
    if "gamma" in grid:
        middle = max(4, _nearest_half_decade(1 / features))
        return {**grid, "gamma": tuple(_HALF_DECADES[middle - 4 : middle + 5])}
    return grid


def checked_grid(grid: Any) -> Grid:
    """A user's grid with plain values, and with a name such as ``nu[sick]`` for each class."""
    if not isinstance(grid, Mapping) or not grid:
        example = "{'nu': [0.05, 0.1]}"
        raise InputError(f"The grid must map names to values, as in {example}", Option("grid"), ".")
    checked: dict[str, Sequence[Any]] = {}
    for name, given in grid.items():
        if isinstance(given, Mapping):
            checked |= checked_grid({f"{name}[{own}]": each for own, each in given.items()})
            continue
        listed = isinstance(given, Iterable) and not isinstance(given, str)
        values = [_plain(str(name), each) for each in (given if listed else [given])]
        if not values:
            raise InputError(f"The grid has no values for {name!r}.")
        checked[str(name)] = values
    return checked


def _plain(name: str, value: Any) -> Any:
    """So that a C of 1 and of 1.0 are one setting."""
    value = value.item() if isinstance(value, np.generic) else value
    return float(value) if parameter_of(name) in LIMITS and is_number(value) else value


def parameter_of(name: str) -> str:
    """Such as "nu", for ``detector__nu`` or ``nu[sick]``."""
    return split_name(name)[0].rpartition("__")[2]


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def axis_of(values: Iterable[Any]) -> list[Any]:
    """The distinct values: numbers in rising order, and then the others as they came."""
    distinct = {repr(value): value for value in values}.values()
    return sorted(distinct, key=lambda value: value if is_number(value) else np.inf)


def widened(grid: Grid, best: Sequence[Params]) -> Grid:
    """The grid, a step past each edge that holds all the `best` settings. Empty if none does."""
    wider = dict(grid)
    for name, values in grid.items():
        numbers = [each for each in values if is_number(each)]
        for edge, inner in (numbers[:2], numbers[:-3:-1]) if len(numbers) > 1 else ():
            if all(each[name] == edge for each in best):
                wider[name] = axis_of([*values, *step_beyond(name, edge, inner)])
    return wider if any(len(wider[name]) > len(grid[name]) for name in wider) else {}


def step_beyond(name: str, edge: float, inner: float) -> list[float]:
    """The next value past a grid's edge, by the ratio of its last two, unless that is its limit."""
    if parameter_of(name) not in LIMITS or min(edge, inner) <= 0:
        return []
    ratio = max(edge / inner, 1.5) if edge > inner else min(edge / inner, 1 / 1.5)
    value = _rounded(edge * ratio)
    if not 0.4 < ratio < 2.5:  # 1 and 3 lead to 10, and not to 9.
        value = _HALF_DECADES[_nearest_half_decade(value)]
    value = float(np.clip(value, *LIMITS[parameter_of(name)]))
    return [value] if (value - edge) * (edge - inner) > 0 else []


def between(low: float, high: float, count: int) -> list[float]:
    """Round values from `low` to `high` in equal ratios, to zoom in on part of a grid."""
    return axis_of(_rounded(value) for value in np.geomspace(low, high, count))


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _nearest_half_decade(value: float) -> int:
    return int(np.abs(np.log(np.divide(_HALF_DECADES, value))).argmin())


def symbol(name: str) -> str:
    """Such as "ν", or "ν of “sick”"."""
    parameter, own = split_name(name)
    return SYMBOLS.get(parameter, parameter) + ("" if own is None else f" of “{own}”")


def shown(value: Any) -> str:
    return f"{value:g}" if is_number(value) else str(value)


def describe(params: Params) -> str:
    """Such as "ν = 0.1, width = 0.5"."""
    return ", ".join(f"{symbol(name)} = {shown(value)}" for name, value in params.items())
