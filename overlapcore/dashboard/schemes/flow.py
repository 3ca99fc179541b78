"""A scheme's flow chart: how many test rows each of its sub-models gets, and decides."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from overlapcore.dashboard.core.fits.method_fits import SchemeRun
from overlapcore.models.schemes.base import Scheme
from overlapcore.plotting.theme import GREY, INK, OVERLAP, on_phones, short, translucent
from overlapcore.text import plural

_BOX_HALF_HEIGHT = 0.04
_MODELS_WIDTH = 0.3
_SOURCE, _MODELS, _DECISIONS = 0.955, 0.79, 0.655
"""The heights of the chart's three rows, as shares of the figure's."""
FLOW_BOTTOM = 0.6
_LEAST_PIXELS = 340
"""In a lower figure, the chart's words run into the panels' titles."""
_SMALL = {"size": 13}
_NEUTRAL = translucent(GREY, 0.16)

_CHAINS = ("discarding", "merging", "hierarchical")
"""The schemes whose models are asked in turn. Any other is drawn as a fork."""


@dataclass
class FlowChart:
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
        band, count = [FLOW_BOTTOM, 1], len(layout["annotations"]) + len(self.annotations)
        small = {"annotations": [{"font": {"size": 11}}] * count, "margin": {"l": 36, "b": 40}}
        # The panels share an axis, and a phone has room for its title only once.
        panels = [name for name in layout if name.startswith("xaxis")]
        titled = panels[(len(panels) - 1) // 2]
        small |= {name: {"title": {"text": ""}} for name in panels if name != titled}
        return layout | {
            "xaxis9": hidden | {"domain": [0, 1], "range": [0, 1], "anchor": "y9"},
            "yaxis9": hidden | {"domain": band, "range": band, "anchor": "x9"},
            "shapes": self.shapes,
            "annotations": [*layout["annotations"], *self.annotations],
            "meta": {"aspect": 0.7, "least": _LEAST_PIXELS} | on_phones(0.85, small),
        }


def flow_chart(run: SchemeRun, key: str, columns: Sequence[float]) -> FlowChart:
    """`columns` says how far across each sub-model's box is."""
    if key in _CHAINS:
        return _chain_chart(run.flow(key), columns, _handed_on(run.schemes[key]))
    return _fork_chart(run.flow(key), columns, by_svdds=key == "separating")


def _chain_chart(
    flow: pd.DataFrame, columns: Sequence[float], handed_on: Sequence[str]
) -> FlowChart:
    """Every row goes to M1. Each model passes on the rows it predicts as its `handed_on` label."""
    chart, width = _models(flow, columns), _MODELS_WIDTH / len(columns)
    reaching = flow["decided"][::-1].cumsum()[::-1].tolist()
    chart.box(columns[0], _SOURCE, 0.25, rows_text(reaching[0], "test row"))
    chart.arrow((columns[0], _SOURCE - _BOX_HALF_HEIGHT), (columns[0], _MODELS + _BOX_HALF_HEIGHT))
    for step, label in enumerate(handed_on):
        left, right = columns[step], columns[step + 1]
        chart.arrow((left + width / 2, _MODELS), (right - width / 2, _MODELS))
        chart.words((left + right) / 2, _MODELS, f"says “{label}”", yanchor="bottom", font=_SMALL)
        chart.words(
            (left + right) / 2, _MODELS, rows_text(reaching[step + 1]), yanchor="top", yshift=-3
        )
    return chart


def _fork_chart(flow: pd.DataFrame, columns: Sequence[float], *, by_svdds: bool) -> FlowChart:
    """The test rows, divided among the models that decide them. This is true of any scheme.

    With `by_svdds`, it also says how: M1 gets the rows in the overlap, and M2 the others.
    """
    chart = _models(flow, columns)
    source, branches = rows_text(flow["decided"].sum(), "test row"), [""] * len(columns)
    if by_svdds:
        source, branches = f"{source}: in the overlap region?", ["yes: ", "no: "]
    fill = translucent(OVERLAP, 0.25) if by_svdds else _NEUTRAL
    chart.box(0.5, _SOURCE, 0.78, source, fill)
    for x, branch, count in zip(columns, branches, flow["decided"], strict=True):
        chart.arrow((x, _SOURCE - _BOX_HALF_HEIGHT), (x, _MODELS + _BOX_HALF_HEIGHT))
        chart.words(x, (_SOURCE + _MODELS) / 2, branch + rows_text(count), xanchor="left", xshift=8)
    return chart


def _models(flow: pd.DataFrame, columns: Sequence[float]) -> FlowChart:
    chart = FlowChart()
    for x, model in zip(columns, flow.itertuples(), strict=False):
        chart.box(x, _MODELS, _MODELS_WIDTH / len(columns), f"<b>{model.Index}</b>")
        chart.arrow((x, _MODELS - _BOX_HALF_HEIGHT), (x, _DECISIONS + 0.025))
        chart.words(
            x, _DECISIONS, f"decides <b>{model.decided:,}</b> (<b>{model.wrong:,}</b> wrong)"
        )
    return chart


def rows_text(count: int, noun: str = "row") -> str:
    return f"<b>{count:,}</b> {plural(count, noun)}"


def _handed_on(scheme: Scheme) -> list[str]:
    """For each model of a chain, the predicted label that passes a row to the next."""
    overlap = str(scheme.models_[0].names[-1])
    if hasattr(scheme, "first_class_"):
        return [f"{short(str(scheme.first_class_))}<br>or {overlap}", overlap]
    return [overlap] * (len(scheme.models_) - 1)
