"""A column of bars beside a map: one for each cluster, or for each member of a committee."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from overlapcore.figures.marks import curve, dots
from overlapcore.figures.panels import RING, heading
from overlapcore.figures.theme import GREY, INK, ClassStyle, Figure, Trace, translucent

_MOST_LABELLED = 15
_MOST_WITH_GAPS = 80


@dataclass(frozen=True, eq=False)
class Bars:
    """Bars numbered from 1, with a dashed line at a `level` to hold them against."""

    title: str
    item: str
    values: NDArray
    number_format: str
    level: float
    level_name: str

    def beside(self, figure: Figure, colour: str, chosen: int | None = None) -> Figure:
        """Only the `chosen` bar, counted from 0, is coloured; with none chosen, all are."""
        count = len(self.values)
        ends = np.array([[self.level, 0.5], [self.level, count + 0.5]])
        traces = [self._bars(colour, chosen), curve(ends, INK, self.level_name, dash="dot")]
        if chosen is not None and count > _MOST_LABELLED:
            # Among hundreds of bars, one is thinner than a pixel.
            tip = np.array([[self.values[chosen], chosen + 1]])
            marker = dots(tip, ClassStyle(colour, "circle"), "", **RING)
            traces.append(marker | {"showlegend": False, "cliponaxis": False})
        ticks = np.linspace(1, count, count if count <= _MOST_LABELLED else 2).round().tolist()
        axis = {"fixedrange": True, "tickfont": {"size": 14}}
        layout = figure["layout"] | {
            "xaxis2": axis | {"domain": [0.77, 1], "anchor": "y2", "nticks": 4, "tickangle": 0},
            "yaxis2": axis
            | {
                "domain": [0, 0.94],
                "anchor": "x2",
                "range": [count + 0.5, 0.5],
                "tickvals": ticks,
                "ticksuffix": " ",
                "title": {"text": self.item, "font": {"size": 15}, "standoff": 0},
                "showgrid": False,
            },
            "bargap": 0.25 if count <= _MOST_WITH_GAPS else 0,
            "annotations": [*figure["layout"]["annotations"], heading(self.title, "x2", "y2")],
        }
        placed = [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in traces]
        return {"data": [*figure["data"], *placed], "layout": layout}

    def _bars(self, colour: str, chosen: int | None) -> Trace:
        count, value = len(self.values), f"%{{x:{self.number_format}}}"
        others = translucent(GREY, 0.35 if count <= _MOST_LABELLED else 0.9)
        colours = [colour if chosen in (None, i) else others for i in range(count)]
        numbers = list(range(1, count + 1))
        return {
            "type": "bar",
            "orientation": "h",
            "x": self.values.tolist(),
            "y": numbers,
            "customdata": numbers,
            "marker": {"color": colours, "line": {"width": 0}},
            "texttemplate": f" {value}" if count <= _MOST_LABELLED else "",
            "insidetextanchor": "start",
            "textangle": 0,
            "hovertemplate": f"{value}<extra></extra>",
            "showlegend": False,
        }
