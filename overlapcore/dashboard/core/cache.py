"""One bounded cache for whatever the pages compute."""

from collections.abc import Callable, Hashable
from functools import wraps
from operator import itemgetter
from threading import Condition
from typing import Any, ParamSpec, TypeVar

import cachetools

from overlapcore.data.dataset import Dataset

P = ParamSpec("P")
T = TypeVar("T")

_SMALL_RESULTS = 48
_CELLS_IN_A_SMALL_TABLE = 100_000
_SECONDS_KEPT = 3600


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember recent results, fewer for large tables. Callers must not change them.

    Arguments are data sets or hashable values, and all of them are in the key.
    """
    results: Any = cachetools.TTLCache(_SMALL_RESULTS, _SECONDS_KEPT, getsizeof=itemgetter(0))

    @cachetools.cached(results, key=_key, condition=Condition())
    def with_size(*args: P.args, **kwargs: P.kwargs) -> tuple[int, T]:
        result = function(*args, **kwargs)
        tables = [part for part in (*args, *kwargs.values(), result) if isinstance(part, Dataset)]
        cells = max((table.X.size for table in tables), default=0)
        return min(1 + cells // _CELLS_IN_A_SMALL_TABLE, _SMALL_RESULTS // 2), result

    @wraps(function)
    def remembered(*args: P.args, **kwargs: P.kwargs) -> T:
        return with_size(*args, **kwargs)[1]

    return remembered


def _key(*args: Any, **kwargs: Any) -> Hashable:
    def identity(part: Any) -> Hashable:
        return (part.reading, part.fingerprint) if isinstance(part, Dataset) else part

    return tuple(map(identity, args)), tuple((name, identity(kwargs[name])) for name in kwargs)
