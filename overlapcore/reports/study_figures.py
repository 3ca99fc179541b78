"""The critical-difference diagram of a study."""

from collections.abc import Sequence

from overlapcore.experiments.contenders import Contender
from overlapcore.plotting.theme import GREY, INK, Figure, Trace, on_phones, plain, short
from overlapcore.reports.comparison_figures import method_marker
from overlapcore.studies.mean_ranks import MeanRanks

_ROW_PIXELS = 30
_BAR_ROWS = 0.4
_PHONE_PIXELS = 350


def critical_difference_figure(ranking: MeanRanks, contenders: Sequence[Contender] = ()) -> Figure:
    """Each method hangs from its mean rank, and bars join those that do not differ clearly.

    With `contenders`, each method has the colour and marker that it has in other figures.
    """
    mean, bars = ranking.ranks.mean(), ranking.bars
    names, ends = list(mean.index), [0.85, len(mean) + 0.15]
    rows = [_BAR_ROWS * len(bars) + 0.9 + position for position in range(len(names))]
    markers = {each.label: method_marker(each, contenders, 13) for each in contenders}
    traces: list[Trace] = [
        {
            "type": "scatter",
            "name": plain(name),
            "mode": "lines+markers",
            "x": [rank, rank, ends[0]],
            "y": [0, row, row],
            "cliponaxis": False,
            "line": {"color": GREY, "width": 1.5},
            "marker": markers.get(name, {"color": INK}) | {"size": [0, 13, 0], "opacity": 1},
            "hovertemplate": f"{plain(name)}: {rank:.2f}<extra></extra>",
        }
        for name, rank, row in zip(names, mean.tolist(), rows, strict=True)
    ]
    overhang = 0.012 * len(names)  # Methods with equal ranks still get a bar that shows.
    traces += [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [float(mean[bar[0]]) - overhang, float(mean[bar[-1]]) + overhang],
            "y": [_BAR_ROWS * number] * 2,
            "line": {"color": INK, "width": 5},
            "hoverinfo": "skip",
        }
        for number, bar in enumerate(bars, 1)
    ]
    depth = max(rows, default=1) + 0.6
    height = round(70 + _ROW_PIXELS * depth)
    labels = [
        f"{short(name, 48)} <b>{rank:.2f}</b> " for name, rank in zip(names, mean, strict=True)
    ]
    in_two_lines = [label.replace(" · ", "<br>") for label in labels]
    small = {"font": {"size": 12}, "yaxis": {"ticktext": in_two_lines}}
    layout = {
        "xaxis": {
            "title": {"text": "Mean rank (bars: Wilcoxon–Holm)" if bars else "Mean rank"},
            "side": "top",
            "range": ends,
            "tick0": 1,
            "dtick": 1 + len(names) // 13,
            "showline": True,
            "linecolor": GREY,
            "ticks": "outside",
            "showgrid": False,
        },
        "yaxis": {
            "range": [depth, 0],
            "tickvals": rows,
            "ticktext": labels,
            "showgrid": False,
            "showline": False,
        },
        "height": height,
        "showlegend": False,
        "margin": {"t": 60, "b": 6, "r": 12},
        "meta": on_phones((height + 4 * len(names)) / _PHONE_PIXELS, small),
    }
    return {"data": traces, "layout": layout}
