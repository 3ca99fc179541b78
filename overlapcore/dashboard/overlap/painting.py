"""Rows painted by hand: the painting, its undo history and the brush."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.live.plot import Brush
from overlapcore.dashboard.core.state import own_data, selected_data
from overlapcore.dashboard.core.state.own_data import MOST_PAINTED_ROWS, OwnTable
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES
from overlapcore.errors import InputError
from overlapcore.plotting.projection import has_own_units
from overlapcore.plotting.theme import Palette

_UNDO_STEPS = 100


@dataclass(frozen=True, eq=False)
class Painting:
    """Painted rows. Each change returns a new painting, and Undo restores an earlier one."""

    points: Floats = field(default_factory=lambda: np.empty((0, 2)))
    labels: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, dtype=str))

    def add(self, points: ArrayLike, label: str) -> "Painting":
        new = np.round(np.asarray(points, dtype=float).reshape(-1, 2), 4)
        if label not in CLASS_NAMES or not np.isfinite(new).all():
            raise InputError(f"A stroke needs finite points and one of {', '.join(CLASS_NAMES)}.")
        if len(self.points) + len(new) > MOST_PAINTED_ROWS:
            raise InputError(f"A painting holds at most {MOST_PAINTED_ROWS:,} rows.")
        return Painting(np.vstack([self.points, new]), np.append(self.labels, [label] * len(new)))

    def erase(self, centres: ArrayLike, radius: float) -> "Painting":
        distances = cdist(self.points, np.asarray(centres, dtype=float).reshape(-1, 2))
        kept = (distances > radius).all(axis=1)
        return Painting(self.points[kept], self.labels[kept])

    @property
    def dataset(self) -> Dataset:
        return own_data.painted_dataset(self.points, self.labels)

    @classmethod
    def of(cls, data: Dataset) -> "Painting":
        return cls(data.X.to_numpy(), data.y.to_numpy(dtype="U1"))


@dataclass
class _PaintingHistory:
    painting: Painting = field(default_factory=Painting)
    earlier: deque[Painting] = field(default_factory=lambda: deque(maxlen=_UNDO_STEPS))

    def start_stroke(self) -> None:
        self.earlier.append(self.painting)

    @property
    def nbytes(self) -> int:
        paintings = (self.painting, *self.earlier)
        return sum(each.points.nbytes + each.labels.nbytes for each in paintings)


def brush() -> Brush:
    palette = Palette(CLASS_NAMES)
    can_undo = bool((table := _selected_painting()) and _history(table).earlier)
    return Brush({name: palette[name] for name in CLASS_NAMES}, _apply, can_undo)


def _apply(event: Mapping[str, Any]) -> None:
    if selected_data.is_missing():
        return
    table, before = _selected_painting(), selected_data.dataset(even_unfinished=True)
    # A stroke on other data starts a new painting, and leaves the older ones as they are.
    start = Painting.of(before) if has_own_units(before) else Painting()
    history = _history(table) if table else _PaintingHistory(start)
    action = event["action"]
    if action == "clear" or event.get("begins"):
        history.start_stroke()
    if action == "add":
        history.painting = history.painting.add(event["points"], event["label"])
    elif action == "erase":
        history.painting = history.painting.erase(event["points"], event["radius"])
    elif action == "clear":
        history.painting = Painting()
    elif action == "undo" and history.earlier:
        history.painting = history.earlier.pop()
    id, data = table.id if table else None, history.painting.dataset
    kept = own_data.keep_painting(id, data, history, history.nbytes)
    selected_data.use_own(kept, before if has_own_units(before) else None)


def _selected_painting() -> OwnTable | None:
    return selected_data.own_table() if selected_data.DATA.value == own_data.PAINTED else None


def _history(table: OwnTable) -> _PaintingHistory:
    return table.origin or _PaintingHistory(Painting.of(table.data))
