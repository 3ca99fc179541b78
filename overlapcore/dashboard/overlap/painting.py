"""Rows painted by hand: the painting, its undo history and the brush."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from overlapcore.arrays import Floats
from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.live import Brush
from overlapcore.dashboard.core.markdown import md
from overlapcore.data.dataset import Dataset, rarest_class
from overlapcore.data.generators import CLASS_NAMES, FEATURES, PAINTED
from overlapcore.errors import InputError
from overlapcore.plotting.projection import has_own_units
from overlapcore.plotting.theme import Palette

MOST_ROWS = 60_000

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
        if len(self.points) + len(new) > MOST_ROWS:
            raise InputError(f"A painting holds at most {MOST_ROWS:,} rows.")
        return Painting(np.vstack([self.points, new]), np.append(self.labels, [label] * len(new)))

    def erase(self, centres: ArrayLike, radius: float) -> "Painting":
        distances = cdist(self.points, np.asarray(centres, dtype=float).reshape(-1, 2))
        kept = (distances > radius).all(axis=1)
        return Painting(self.points[kept], self.labels[kept])

    @cached_property
    def dataset(self) -> Dataset:
        y = pd.Series(self.labels, name="label", dtype="str")
        positive = rarest_class(y) if len(y) else ""
        return Dataset(pd.DataFrame(self.points, columns=list(FEATURES)), y, PAINTED, positive)


@dataclass
class _PaintingHistory:
    painting: Painting = field(default_factory=Painting)
    earlier: deque[Painting] = field(default_factory=lambda: deque(maxlen=_UNDO_STEPS))

    def start_stroke(self) -> None:
        self.earlier.append(self.painting)


def brush() -> Brush:
    palette = Palette(CLASS_NAMES)
    can_undo = selected_data.DATA.value == selected_data.PAINTED and bool(_history().earlier)
    return Brush({name: palette[name] for name in CLASS_NAMES}, _apply, can_undo)


def _apply(event: Mapping[str, Any]) -> None:
    history = _history()
    if selected_data.DATA.value != selected_data.PAINTED:
        _start_from_selected_data(history)
    action = event["action"]
    if action == "clear" or event.get("begins"):
        history.start_stroke()
    try:
        if action == "add":
            history.painting = history.painting.add(event["points"], event["label"])
        elif action == "erase":
            history.painting = history.painting.erase(event["points"], event["radius"])
        elif action == "clear":
            history.painting = Painting()
        elif action == "undo" and history.earlier:
            history.painting = history.earlier.pop()
    except InputError as error:
        st.toast(md(error))
    selected_data.use_own(selected_data.PAINTED, history.painting.dataset)


def _start_from_selected_data(history: _PaintingHistory) -> None:
    # An older painting is not lost: Undo leads back to it.
    if len(history.painting.points):
        history.start_stroke()
    data = selected_data.dataset()
    history.painting = (
        Painting(data.X.to_numpy(), data.labels) if has_own_units(data) else Painting()
    )


def _history() -> _PaintingHistory:
    return st.session_state.setdefault("painting-history", _PaintingHistory())
