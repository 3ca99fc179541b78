"""How the estimators of one fold avoid repeating each other's work. Not part of the public API.

Inside ``with sharing(X_train, y_train, X_test)``, an estimator that is given those very objects
keeps its costly steps in one `Memo`, where the next estimator finds them. Given any other object,
or outside the block, it works alone. Its results are the same either way.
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
    """Results by key. `seconds_saved` sums the processor time that reusing them has saved."""

    results: dict[Hashable, tuple[Any, float]] = field(default_factory=dict)
    seconds_saved: float = 0.0

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, which is done only the first time that `key` is given."""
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


def remembered(model: Any, method: str, X: Any, work: Callable[[], np.ndarray]) -> np.ndarray:
    """A fitted model's output for X, computed only once if X is shared."""
    memo = shared_memo(X)
    if memo is None:
        return work()
    # Keeping the model stops Python from giving its id to another.
    return memo.once((id(model), method, id(X)), lambda: (model, work()))[1].copy()
