"""The memory that holds all visitors' own data. Nothing here calls Streamlit or writes to disk."""

import os
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from threading import RLock
from time import monotonic
from typing import Any
from uuid import UUID

import pandas as pd

from overlapcore.dashboard.core.state import cache
from overlapcore.errors import InputError

HOURS_KEPT = 12
"""Counted from the last use."""
CAP_VARIABLE = "OVERLAPCORE_MEMORY_MB"
_DEFAULT_MB, _LEAST_MB = 2000, 20
_LEAST_BYTES = 10_000


@dataclass
class _Entry:
    value: Any
    size: int
    reading: UUID | None
    used: float


class Store:
    """Values by visitor and name, within one cap in bytes. The least recently used goes first."""

    def __init__(
        self, cap: int, clock: Callable[[], float] = monotonic, hours: float = HOURS_KEPT
    ) -> None:
        self._cap, self._clock, self._hours = cap, clock, hours
        self._entries: OrderedDict[tuple[str, str], _Entry] = OrderedDict()
        self._size = 0
        self._lock = RLock()

    def put(
        self, visitor: str, name: str, value: object, size: int, reading: UUID | None = None
    ) -> None:
        """Keep a value. The cached results of the data set with this `reading` will go with it."""
        if size > self._cap:
            raise InputError(
                f"This table takes {size / 1e6:,.0f} MB of memory, and the server keeps at most "
                f"{self._cap / 1e6:,.0f} MB ({CAP_VARIABLE}). Use fewer rows or columns."
            )
        entry = _Entry(value, max(size, _LEAST_BYTES), reading, self._clock())
        with self._lock:
            self._drop((visitor, name), spared=reading)
            while self._entries and self._size + entry.size > self._cap:
                self._drop(next(iter(self._entries)))
            self._entries[visitor, name] = entry
            self._size += entry.size

    def get(self, visitor: str, name: str) -> Any:
        """The value, or None. This counts as a use."""
        with self._lock:
            if (entry := self._entries.get((visitor, name))) is None:
                return None
            entry.used = self._clock()
            self._entries.move_to_end((visitor, name))
            return entry.value

    def of(self, visitor: str) -> dict[str, Any]:
        """All of a visitor's values, by name. This does not count as a use."""
        with self._lock:
            entries = self._entries.items()
            return {name: entry.value for (owner, name), entry in entries if owner == visitor}

    def remove(self, visitor: str, *names: str) -> None:
        with self._lock:
            for name in names:
                self._drop((visitor, name))

    def expire(self) -> None:
        """Drop whatever has not been used for the store's `hours`."""
        with self._lock:
            oldest = self._clock() - self._hours * 3600
            for key in [key for key, entry in self._entries.items() if entry.used < oldest]:
                self._drop(key)

    def _drop(self, key: tuple[str, str], spared: UUID | None = None) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= entry.size
            if entry.reading and entry.reading != spared:
                cache.forget(entry.reading)


def memory_of(*frames: pd.DataFrame | None) -> int:
    return sum(int(each.memory_usage(deep=True).sum()) for each in frames if each is not None)


def configured_cap() -> int:
    text = os.environ.get(CAP_VARIABLE, str(_DEFAULT_MB))
    if not text.isdecimal() or int(text) < _LEAST_MB:
        raise InputError(f"{CAP_VARIABLE} must be a whole number from {_LEAST_MB}, not {text!r}.")
    return int(text) * 1_000_000


STORE = Store(configured_cap())
DOWNLOADS = Store(configured_cap(), hours=3 / 60)
"""Files on their way to a browser. They are apart, so that none displaces a table."""
