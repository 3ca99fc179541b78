"""A cache that lets the estimators of one fold reuse each other's work. Not part of the public API.

Inside ``with sharing(X_train, y_train, X_test)``, an estimator that is given those same objects
(by identity, not equality) caches its fitted detector, its sub-models and their predictions in one
`Memo`, where the next estimator finds them. Given any other object, or outside the block, nothing
is shared. The results are the same either way.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


@dataclass(eq=False)
class Memo:
    """A cache of results by key. `seconds_saved` is the processor time that its hits have saved."""

    results: dict[Hashable, tuple[Any, float]] = field(default_factory=dict)
    seconds_saved: float = 0.0

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Return the result cached under `key`, calling `work` to compute it the first time."""
        if key in self.results:
            self.seconds_saved += self.results[key][1]
        else:
            start = time.thread_time()
            self.results[key] = work(), time.thread_time() - start
        return self.results[key][0]


_ACTIVE: ContextVar[tuple[tuple[Any, ...], Memo | None]] = ContextVar("sharing", default=((), None))


@contextmanager
def sharing(*arrays: Any) -> Iterator[Memo]:
    """Share the work done on these arrays. They must not change inside the block."""
    memo = Memo()
    token = _ACTIVE.set((arrays, memo))
    try:
        yield memo
    finally:
        _ACTIVE.reset(token)


def shared_memo(*arrays: Any) -> Memo | None:
    """The memo of the enclosing `sharing` block, if it shares all these arrays."""
    shared, memo = _ACTIVE.get()
    return memo if all(any(array is each for each in shared) for array in arrays) else None


def cached_output(model: Any, method: str, X: Any, work: Callable[[], np.ndarray]) -> np.ndarray:
    """Return ``work()``, the output of a fitted model's `method` for X, cached if X is shared."""
    memo = shared_memo(X)
    if memo is None:
        return work()
    # The entry holds a reference to the model, so that its id cannot be reused by another object.
    return memo.once((id(model), method, id(X)), lambda: (model, work()))[1].copy()
