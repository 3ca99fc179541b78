"""Models' scores as a picture's axes. Every row is then on its true side of the zero lines."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from overlapcore.arrays import Floats, Mask
from overlapcore.plotting.marks import coordinates, curve, shade
from overlapcore.plotting.projection import Projection, Range
from overlapcore.plotting.theme import GREY, INK, Trace, short

_ACROSS, _UP = 1.05, 1.25
"""Where the axes end. Rows are within ±1, and the quadrants' counts are above and below them."""
_CLEAR_OF_THE_LINE = 0.015
_SPREAD_OF_TIES = 0.06
_NUMBER = re.compile(r"[-+]?[\d.]{1,3}")


class ScoreScale:
    """Puts scores on an axis that holds still. It keeps their order and their sign.

    Half of a score's distance from zero follows its size, and half its rank among the `known`
    scores, since some models' all but coincide.
    """

    def __init__(self, known: Floats) -> None:
        sizes, counts = np.unique(np.abs(known).round(9), return_counts=True)
        self._sizes = np.r_[0, sizes]
        self._ranks = np.r_[0, (counts.cumsum() - counts / 2) / len(known)]

    def __call__(self, scores: Any) -> Any:
        size = np.abs(scores)
        rank = np.interp(size, self._sizes, self._ranks)
        return np.sign(scores) * (size / (1 + size) + rank) / 2

    def places(self, scores: Floats, above: Mask, seed: int = 0) -> Floats:
        """The rows that the model puts `above` the line are above it, even if they tie with it.

        Tied rows, such as a tree's or 5-NN's, are spread a little, or they would hide each other.
        """
        _, value, counts = np.unique(scores.round(5), return_inverse=True, return_counts=True)
        spread = np.random.default_rng(seed).uniform(0, _SPREAD_OF_TIES, len(scores))
        side = np.where(above, 1, -1)
        distance = np.maximum(side * self(scores), _CLEAR_OF_THE_LINE)
        return side * (distance + spread * (counts[value] > 1))


def score_frame(across: Sequence[str], up: Sequence[str]) -> Projection:
    """Axes without rows. Each is given as its title, what it means below zero, and above."""
    rows = np.empty(0, dtype=np.intp)
    return Projection(
        points=np.empty((0, 2)),
        labels=rows.astype(str),
        rows=rows,
        ids=rows,
        names=(across[0], up[0]),
        x_range=(-_ACROSS, _ACROSS),
        y_range=(-_UP, _UP),
        sides=(side_names(*across[1:]), side_names(*up[1:])),
    )


def side_names(below: str, above: str) -> tuple[str, str]:
    """What an axis means on each side of zero. A class named by a number would pass for a tick."""
    below, above = (
        short(f"class {name}" if _NUMBER.fullmatch(name) else name, 10) for name in (below, above)
    )
    return f"← {below}", f"{above} →"


def halves(colours: Sequence[str]) -> list[Trace]:
    """Both axes' lines, and the `colours` below the horizontal one and above it."""
    return [
        *map(_band, colours, ((-_UP, 0), (0, _UP))),
        curve(np.array([[0, -1], [0, 1]]), GREY, width=2, dash="dash"),
        curve(np.array([[-_ACROSS, 0], [_ACROSS, 0]]), INK, width=2),
    ]


def changes(before: Mask, after: Mask, was_wrong: Mask, is_wrong: Mask) -> list[Trace]:
    """In each quadrant where two models disagree, the rows that the second mended and broke.

    `before` and `after` say which rows are above each model's line.
    """
    traces = []
    for corner, own in ((-1, ~before & after), (1, before & ~after)):
        counts = {"mended": np.sum(own & was_wrong), "broken": np.sum(own & is_wrong)}
        text = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
        look = {
            "mode": "text",
            "text": [text],
            "textposition": "middle right" if corner < 0 else "middle left",
            "textfont": {"size": 15, "color": INK},
            "hoverinfo": "skip",
        }
        traces.append(coordinates(np.array([[corner * 1.02, -corner * 1.1]])) | look)
    return traces


def _band(colour: str, span: Range) -> Trace:
    bottom, top = span
    corners = [[-_ACROSS, bottom], [_ACROSS, bottom], [_ACROSS, top], [-_ACROSS, top]]
    return shade(np.array(corners), colour, opacity=0.16)
