"""A scheme's flow chart. Each sub-model's box stands above the panel that shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from overlapcore.figures.theme import GREY, INK, OVERLAP, translucent

_BOX_HALF_HEIGHT = 0.04
_SOURCE, _MODELS, _ANSWERS = 0.955, 0.79, 0.655
"""The heights of the chart's three rows, as shares of the figure's."""
FLOW_BOTTOM = 0.6
_SMALL = {"size": 15}
_NEUTRAL = translucent(GREY, 0.16)


@dataclass
class Chart:
    """Boxes, arrows and words, on a pair of hidden axes that span the figure."""

    shapes: list[dict[str, Any]] = field(default_factory=list)
    annotations: list[dict[str, Any]] = field(default_factory=list)

    def box(self, x: float, y: float, width: float, text: str, fill: str = _NEUTRAL) -> None:
        across = {"xref": "x9", "x0": x - width / 2, "x1": x + width / 2}
        up = {"yref": "y9", "y0": y - _BOX_HALF_HEIGHT, "y1": y + _BOX_HALF_HEIGHT}
        line = {"color": INK, "width": 1.5}
        self.shapes.append({"type": "rect", "fillcolor": fill, "line": line, **across, **up})
        self.words(x, y, text)

    def words(self, x: float, y: float, text: str, **style: Any) -> None:
        place = {"xref": "x9", "yref": "y9", "x": x, "y": y}
        self.annotations.append(place | {"text": text, "showarrow": False, **style})

    def arrow(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        tail: dict[str, Any] = {"axref": "x9", "ayref": "y9", "ax": start[0], "ay": start[1]}
        self.words(*end, "", showarrow=True, arrowhead=2, arrowwidth=2, arrowcolor=INK, **tail)

    def added_to(self, layout: dict[str, Any]) -> dict[str, Any]:
        hidden = {"visible": False, "fixedrange": True}
        band = [FLOW_BOTTOM, 1]
        return layout | {
            "xaxis9": hidden | {"domain": [0, 1], "range": [0, 1], "anchor": "y9"},
            "yaxis9": hidden | {"domain": band, "range": band, "anchor": "x9"},
            "shapes": self.shapes,
            "annotations": [*layout["annotations"], *self.annotations],
        }


def chain(flow: pd.DataFrame, columns: Sequence[float], handed_on: Sequence[str]) -> Chart:
    """Every row goes to M1. Each model hands to the next the rows that it gives one answer."""
    chart, width = _models(flow, columns, 0.3 / len(columns))
    reaching = flow["decided"][::-1].cumsum()[::-1].tolist()
    chart.box(columns[0], _SOURCE, 0.28, _rows(reaching[0], "test row"))
    chart.arrow((columns[0], _SOURCE - _BOX_HALF_HEIGHT), (columns[0], _MODELS + _BOX_HALF_HEIGHT))
    for step, answer in enumerate(handed_on):
        left, right = columns[step], columns[step + 1]
        chart.arrow((left + width / 2, _MODELS), (right - width / 2, _MODELS))
        chart.words((left + right) / 2, _MODELS, f"says “{answer}”", yanchor="bottom", font=_SMALL)
        chart.words(
            (left + right) / 2, _MODELS, _rows(reaching[step + 1]), yanchor="top", yshift=-3
        )
    return chart


def fork(flow: pd.DataFrame, columns: Sequence[float]) -> Chart:
    """The SVDDs send each row to M1 or to M2."""
    chart, _ = _models(flow, columns, 0.15)
    question = f"{_rows(flow['decided'].sum(), 'test row')}: in the overlap, by the SVDDs?"
    chart.box(0.5, _SOURCE, 0.78, question, translucent(OVERLAP, 0.25))
    for x, answer, count in zip(columns, ("yes", "no"), flow["decided"], strict=True):
        chart.arrow((x, _SOURCE - _BOX_HALF_HEIGHT), (x, _MODELS + _BOX_HALF_HEIGHT))
        label = f"{answer}: {_rows(count)}"
        chart.words(x, (_SOURCE + _MODELS) / 2, label, xanchor="left", xshift=8)
    return chart


def _models(flow: pd.DataFrame, columns: Sequence[float], width: float) -> tuple[Chart, float]:
    chart = Chart()
    for x, model in zip(columns, flow.itertuples(), strict=False):
        chart.box(x, _MODELS, width, f"<b>{model.Index}</b>")
        chart.arrow((x, _MODELS - _BOX_HALF_HEIGHT), (x, _ANSWERS + 0.025))
        chart.words(x, _ANSWERS, f"decides <b>{model.decided:,}</b>, {model.wrong:,} wrong")
    return chart, width


def _rows(count: int, noun: str = "row") -> str:
    return f"<b>{count:,}</b> {noun}{'' if count == 1 else 's'}"
