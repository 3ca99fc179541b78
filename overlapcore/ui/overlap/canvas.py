"""A visitor's painting, and its undo history."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from overlapcore.analysis.flat import has_own_units
from overlapcore.data.generators import CLASS_NAMES
from overlapcore.data.painting import Painting
from overlapcore.errors import InputError
from overlapcore.figures.theme import Palette
from overlapcore.ui import current
from overlapcore.ui.live import Brush
from overlapcore.ui.text import md

_UNDO_STEPS = 100


@dataclass
class _Easel:
    painting: Painting = field(default_factory=Painting)
    earlier: deque[Painting] = field(default_factory=lambda: deque(maxlen=_UNDO_STEPS))

    def start_stroke(self) -> None:
        self.earlier.append(self.painting)


def brush() -> Brush:
    palette = Palette(CLASS_NAMES)
    can_undo = current.DATA.value == current.PAINTED and bool(_easel().earlier)
    return Brush({name: palette[name] for name in CLASS_NAMES}, _apply, can_undo)


def _apply(event: Mapping[str, Any]) -> None:
    easel = _easel()
    if current.DATA.value != current.PAINTED:
        _start_from_current_data(easel)
    action = event["action"]
    if action == "clear" or event.get("begins"):
        easel.start_stroke()
    try:
        if action == "add":
            easel.painting = easel.painting.add(event["points"], event["label"])
        elif action == "erase":
            easel.painting = easel.painting.erase(event["points"], event["radius"])
        elif action == "clear":
            easel.painting = Painting()
        elif action == "undo" and easel.earlier:
            easel.painting = easel.earlier.pop()
    except InputError as error:
        st.toast(md(error))
    current.use_own(current.PAINTED, easel.painting.dataset)


def _start_from_current_data(easel: _Easel) -> None:
    # An older painting is not lost: Undo leads back to it.
    if len(easel.painting.points):
        easel.start_stroke()
    data = current.dataset()
    easel.painting = Painting(data.X.to_numpy(), data.labels) if has_own_units(data) else Painting()


def _easel() -> _Easel:
    return st.session_state.setdefault("easel", _Easel())
