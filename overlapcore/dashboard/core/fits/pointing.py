"""What pointing at a row shows. The browser's side is ``live/static/pointer.js``."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.arrays import Indices, Labels
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.dataset import Dataset
from overlapcore.plotting.projection import row_ids
from overlapcore.plotting.theme import Figure, clipped, plain

_MOST_CELLS = 40
_LONGEST = 24


@cached
def ids_of(data: Dataset) -> Indices:
    return row_ids(data.labels)


def with_cells(figure: Figure, data: Dataset) -> Figure:
    """The figure, with the number, class and cells of each row of `data` that it draws.

    They are sent once, however many panels have the row. A trace's own hover text is kept.
    """
    drawn = [trace["ids"] for trace in figure["data"] if "ids" in trace]
    rows = np.flatnonzero(np.isin(ids_of(data), np.concatenate([np.empty(0, np.intp), *drawn])))
    meta = figure["layout"].get("meta", {}) | {"cells": _cells(data, tuple(rows.tolist()))}
    return figure | {"layout": figure["layout"] | {"meta": meta}}


def answers(who: str | Labels, said: Labels) -> Labels:
    """Hover text for what a model, or each row's sub-model, answered."""
    pairs = list(zip(np.broadcast_to(who, len(said)).tolist(), said.tolist(), strict=True))
    texts = {pair: f"{pair[0]} says {plain(pair[1])}" for pair in set(pairs)}
    return np.array([texts[pair] for pair in pairs], dtype=object)


@cached
def _cells(data: Dataset, rows: tuple[int, ...]) -> Mapping[str, tuple[str, str]]:
    """By id: a heading in Plotly's markup, and the cells as plain text."""
    chosen, shown = list(rows), data.X.iloc[list(rows), :_MOST_CELLS]
    columns = [_column_cells(name, shown[name]) for name in shown]
    if others := data.X.shape[1] - len(columns):
        columns.append([f"and {others:,} more"] * len(rows))
    names = {label: plain(label) for label in data.classes}
    headings = (
        f"<b>Row {number + 1} is {names[label]}</b>"
        for number, label in zip(shown.index.tolist(), data.labels[chosen].tolist(), strict=True)
    )
    texts = map(" · ".join, zip(*columns, strict=True))
    ids = map(str, ids_of(data)[chosen].tolist())
    return dict(zip(ids, zip(headings, texts, strict=True), strict=True))


def _column_cells(name: str, values: pd.Series) -> list[str]:
    start = f"{clipped(name, _LONGEST)}:\xa0"
    cells = zip(values.tolist(), values.isna().tolist(), strict=True)
    return [start + ("(blank)" if is_blank else _text(value)) for value, is_blank in cells]


def _text(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else clipped(str(value), _LONGEST)
