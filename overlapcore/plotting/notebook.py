"""How a result shows itself outside the dashboard: at the prompt, in a notebook, in a report."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from overlapcore.plotting.theme import Figure
from overlapcore.text import counted

_MOST_ROWS = 30
_LONGEST_WORD = 16
_FLOAT = "{:.3f}"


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


def html_paragraphs(*sentences: str) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences if sentence)


def html_table(table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> str:
    """A table without its index. `formats` are by column, such as ``{"share": "{:.1%}"}``."""
    columns = []
    for name, values in table.items():
        kind = "number" if pd.api.types.is_numeric_dtype(values) else "text"
        style = (formats or {}).get(str(name), _FLOAT if values.dtype.kind == "f" else "{}")
        texts = ("" if pd.isna(value) else style.format(value) for value in values)
        columns.append([_cell("th", kind, str(name)), *(_cell("td", kind, text) for text in texts)])
    head, *body = (f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True))
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _cell(tag: str, kind: str, text: str) -> str:
    """A report breaks words only in a "long" cell."""
    long = " long" * any(len(word) > _LONGEST_WORD for word in text.split())
    return f'<{tag} class="{kind}{long}">{escape(text)}</{tag}>'


class Displayed(ABC):
    """Prints as a short table with its findings. A notebook adds the figure."""

    @abstractmethod
    def _overview(self) -> tuple[str, pd.DataFrame, list[str]]:
        """A title, a table, and the sentences to put under it."""

    @abstractmethod
    def figure(self) -> Figure:
        """The main figure, as the dashboard draws it."""

    def plot(self, *args: Any, **kwargs: Any) -> go.Figure:
        """Draw the main figure.

        Parameters
        ----------
        *args, **kwargs
            As for `figure`, such as the metric of a comparison.

        Returns
        -------
        plotly.graph_objects.Figure
        """
        return standalone(self.figure(*args, **kwargs))

    def __repr__(self) -> str:
        title, table, sentences = self._overview()
        text = table.to_string(
            index=False, na_rep="", float_format=_FLOAT.format, max_rows=_MOST_ROWS, max_colwidth=60
        )
        return "\n".join([title, text, *sentences])

    def _repr_html_(self) -> str:
        title, table, sentences = self._overview()
        if len(table) > _MOST_ROWS:
            sentences = [f"And {counted(len(table) - _MOST_ROWS, 'more row')}.", *sentences]
        html = f"<p><b>{escape(title)}</b></p>{html_table(table.head(_MOST_ROWS))}"
        html += html_paragraphs(*sentences)
        # These classes keep MathJax from reading a user's $…$ as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'

    def _ipython_display_(self) -> None:
        from IPython import get_ipython
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)
        if hasattr(get_ipython(), "kernel"):  # In a terminal, Plotly would open a browser.
            display(self.plot())
