"""What every benchmark reports, and how it times things."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    """One figure against its target. With neither bound, it is only reported."""

    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        high_enough = self.at_least is None or self.value >= self.at_least
        return high_enough and (self.at_most is None or self.value <= self.at_most)

    def __str__(self) -> str:
        bounds = (("at least", self.at_least), ("at most", self.at_most))
        target = ", ".join(f"{word} {bound:g}" for word, bound in bounds if bound is not None)
        verdict = f" [{target}: {'met' if self.met else 'MISSED'}]" if target else ""
        return f"{self.name}: {self.value:.4g}{verdict}  {self.detail}".rstrip()


def best_time(action: Callable[[], object], repeats: int = 3) -> float:
    """Seconds taken by the fastest of several runs, the one least disturbed by other work."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)
