"""One bounded cache for whatever the pages compute."""

from collections.abc import Callable, Hashable
from functools import wraps
from operator import attrgetter
from threading import Condition
from typing import Any, NamedTuple, ParamSpec, TypeVar
from uuid import UUID

import cachetools

from overlapcore.data.dataset import Dataset

P = ParamSpec("P")
T = TypeVar("T")

_SMALL_RESULTS = 48
_CELLS_IN_A_SMALL_TABLE = 100_000
_SECONDS_KEPT = 3600


class _Result(NamedTuple):
    value: Any
    size: int
    readings: set[UUID]


_caches: list[tuple[cachetools.Cache[Hashable, _Result], Condition]] = []


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember recent results, fewer for large tables. Callers must not change them.

    Arguments are data sets or hashable values, and all of them are in the key.
    """
    results: Any = cachetools.TTLCache(_SMALL_RESULTS, _SECONDS_KEPT, getsizeof=attrgetter("size"))
    in_use = Condition()
    _caches.append((results, in_use))

    @cachetools.cached(results, key=_key, condition=in_use)
    def result(*args: P.args, **kwargs: P.kwargs) -> _Result:
        value = function(*args, **kwargs)
        tables = [part for part in (*args, *kwargs.values(), value) if isinstance(part, Dataset)]
        cells = max((table.X.size for table in tables), default=0)
        size = min(1 + cells // _CELLS_IN_A_SMALL_TABLE, _SMALL_RESULTS // 2)
        return _Result(value, size, {table.reading for table in tables})

    @wraps(function)
    def remembered(*args: P.args, **kwargs: P.kwargs) -> T:
        return result(*args, **kwargs).value

    return remembered


def forget(reading: UUID) -> None:
    """Drop a data set's results, and those of no known data set, which may derive from it."""
    for results, in_use in _caches:
        with in_use:
            for key in list(results):
                if (found := results.get(key)) and reading in (found.readings or {reading}):
                    results.pop(key, None)


def _key(*args: Any, **kwargs: Any) -> Hashable:
    def identity(part: Any) -> Hashable:
        return (part.reading, part.fingerprint) if isinstance(part, Dataset) else part

    return tuple(map(identity, args)), tuple((name, identity(kwargs[name])) for name in kwargs)
