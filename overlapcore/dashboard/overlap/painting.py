"""Rows painted by hand: the painting, its undo history and the brush."""

import secrets
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.controls.plot import Brush
from overlapcore.dashboard.core.page import session
from overlapcore.dashboard.core.state import own_data, selected_data
from overlapcore.dashboard.core.state.own_data import MOST_PAINTED_ROWS, PAINTED, OwnTable
from overlapcore.dashboard.core.state.session import Session
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, GENERATORS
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
    can_undo = bool((table := _selected_painting(session())) and _history(table).earlier)
    return Brush({name: palette[name].colour for name in CLASS_NAMES}, _apply, can_undo)


def _apply(tab: Session, event: Mapping[str, Any]) -> None:
    state = tab.snapshot()
    if selected_data.is_missing(state):
        return
    table, before = _selected_painting(tab), selected_data.dataset(state, even_unfinished=True)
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
    id, data = table.id if table else secrets.token_hex(6), history.painting.dataset
    title = _title(table, before)
    kept = tab.visitor.keep(OwnTable(PAINTED, id, title, data, history), history.nbytes)
    changed = before if has_own_units(before) else None
    # The zoom stays, even on a canvas that stood in for a table whose choices now go.
    tab.update(lambda link: selected_data.use_own(link, kept, changed).changed(link.zooms))


def _title(table: OwnTable | None, start: Dataset) -> str:
    """Says what it was begun on. What follows a comma is added anew after each stroke."""
    if table:
        return table.title.partition(", ")[0]
    if start.source.kind == "generated":
        return f"Painted {GENERATORS[start.name].title}"
    return selected_data.OWN_TITLES[PAINTED]


def _selected_painting(tab: Session) -> OwnTable | None:
    return table if (table := tab.table()) and table.kind == PAINTED else None


def _history(table: OwnTable) -> _PaintingHistory:
    return table.origin or _PaintingHistory(Painting.of(table.data))
