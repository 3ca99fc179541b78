"""A layout as HTML: a whole report, or a notebook's output. All text is escaped here."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files
from itertools import chain
from typing import Any

import pandas as pd
import plotly.graph_objects as go

import overlapcore
from overlapcore.plotting.theme import Figure
from overlapcore.reports.blocks import (
    Block,
    Form,
    Picture,
    Section,
    Table,
    Terms,
    Text,
    Wording,
    shown,
)
from overlapcore.reports.document import html_document, json_element, plotly_js
from overlapcore.text import counted

_WIDE_PX, _NARROW_PX = 760, 360
# With the first column, as many as fit across a sheet of A4.
_COLUMNS_ACROSS = 7
_MOST_COLUMNS_OF_A_LONG_TABLE = 22
_LONGEST_WORD = 16


def as_document(title: str, layout: Iterable[Section], form: Form, word: Wording) -> str:
    blocks = list(chain(*shown(layout, form)))
    figures = [_sized(each) for each in blocks if isinstance(each, Picture)]
    body = [
        f"<main>\n<h1>{escape(title)}</h1>",
        *(as_html(each, word) for each in blocks),
        f"<footer>Made by overlapcore {overlapcore.__version__}.</footer>",
        json_element("figures", figures),
        "</main>",
    ]
    static = files(__package__) / "static"
    css, script = ((static / f"report.{end}").read_text("utf-8") for end in ("css", "js"))
    return html_document(title, css, "\n".join(body), [plotly_js()] if figures else [], script)


def as_html(block: Block, word: Wording) -> str:
    def tagged(tag: str, texts: Iterable[str]) -> str:
        return "".join(f"<{tag}>{escape(word(text))}</{tag}>" for text in texts)

    match block:
        case Text(style="heading"):
            return tagged("h2", block.paragraphs)
        case Text(style="code"):
            return "".join(f"<pre>{escape(code)}</pre>" for code in block.paragraphs)
        case Text(style="list"):
            return f"<ul>{tagged('li', block.paragraphs)}</ul>"
        case Text():
            return f'<div class="{block.style}">{tagged("p", block.paragraphs)}</div>'
        case Terms():
            pairs = (tagged("dt", [name]) + tagged("dd", [t]) for name, t in block.texts.items())
            return f'<dl class="{"stacked" if block.long else "brief"}">{"".join(pairs)}</dl>'
        case Table():
            return _tables(block, word)
        case Picture():
            cards = "".join(
                f'<div title="{escape(each.help)}">{escape(each.label)}'
                f"{tagged('b', [each.value])}{tagged('small', [each.detail])}</div>"
                for each in block.readouts
            )
            return (
                f'<div class="numbers">{cards}</div><figure>'
                "<noscript><p>To see this figure, open the file in a browser.</p></noscript>"
                f"{tagged('figcaption', [block.caption])}</figure>"
            )
    raise TypeError(block)


def _tables(table: Table, word: Wording) -> str:
    """A wide table is cut into several, which all start with its first column."""
    frame = table.frame
    if table.most_rows:
        frame = frame.iloc[: table.most_rows, :_MOST_COLUMNS_OF_A_LONG_TABLE]
    first, *others = (_column(table, values, word) for _, values in frame.items())
    html = ""
    for start in range(0, len(others), _COLUMNS_ACROSS):
        rows = zip(first, *others[start : start + _COLUMNS_ACROSS], strict=True)
        head, *body = (f"<tr>{''.join(cells)}</tr>" for cells in rows)
        html += f'<div class="table"><table><thead>{head}</thead>{"".join(body)}</table></div>'
    for kept, count, noun in zip(frame.shape, table.frame.shape, ("row", "column"), strict=True):
        if kept < count:
            html += f'<p class="small">These are the first {kept} of {counted(count, noun)}.</p>'
    return html


def _column(table: Table, values: pd.Series, word: Wording) -> list[str]:
    kind = "number" if pd.api.types.is_numeric_dtype(values) else "text"
    style = table.formats.get(str(values.name), "{:.3f}" if values.dtype.kind == "f" else "{}")

    def cell(tag: str, value: Any) -> str:
        if isinstance(value, str):
            text = word(value)
        else:
            text = table.missing if pd.isna(value) else style.format(value)
        # A report breaks words only in a "long" cell.
        is_long = any(len(each) > _LONGEST_WORD for each in text.split())
        return f'<{tag} class="{kind}{" long" if is_long else ""}">{escape(text)}</{tag}>'

    return [cell("th", str(values.name)), *(cell("td", value) for value in values)]


def standalone(figure: Figure) -> go.Figure:
    """A figure with the theme that, on a page, the dashboard's script gives it."""
    drawn, axis = go.Figure(figure), {"automargin": True, "zeroline": False}
    above = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"}
    legend = above | drawn.layout.legend.to_plotly_json()
    return (
        drawn.update_layout(template="plotly_white", legend=legend)
        .update_xaxes(axis)
        .update_yaxes(axis)
    )


def _sized(picture: Picture) -> dict[str, Any]:
    """The figure with a wide layout and a narrow one, as ``static/report.js`` draws it."""
    drawn, meta = standalone(picture.figure), picture.figure["layout"].get("meta", {})
    # Lines that are labelled at their ends need a legend only where it can be clicked.
    if any("legendgroup" in e and "text" in e.get("mode", "") for e in picture.figure["data"]):
        drawn.update_layout(showlegend=False)
    height = _WIDE_PX * meta["aspect"] + 50 if "aspect" in meta else picture.height
    drawn.update_layout(meta=None, width=_WIDE_PX, height=drawn.layout.height or height)
    wide = drawn.to_dict()
    if narrow := meta.get("narrow"):
        drawn.update_layout(narrow["layout"], height=_NARROW_PX * narrow["aspect"])
    phone = drawn.update_layout(width=_NARROW_PX).to_dict()
    return {"data": wide["data"], "layouts": {"wide": wide["layout"], "narrow": phone["layout"]}}
