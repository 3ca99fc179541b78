"""How a result shows itself in a notebook and at the Python prompt."""

from abc import ABC, abstractmethod
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from overlapcore.plotting.theme import Figure

_MOST_ROWS = 30
_FORMAT: dict[str, Any] = {
    "index": False,
    "na_rep": "",
    "float_format": "{:.3f}".format,
    "max_rows": _MOST_ROWS,
}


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
        figure = go.Figure(self.figure(*args, **kwargs))
        axis = {"automargin": True, "zeroline": False}
        # The dashboard's script gives a figure the same legend, unless it places its own.
        above = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"}
        legend = above | figure.layout.legend.to_plotly_json()
        return (
            figure.update_layout(template="plotly_white", legend=legend)
            .update_xaxes(axis)
            .update_yaxes(axis)
        )

    def __repr__(self) -> str:
        title, table, sentences = self._overview()
        return "\n".join([title, table.to_string(max_colwidth=60, **_FORMAT), *sentences])

    def _repr_html_(self) -> str:
        title, table, sentences = self._overview()
        lines = "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)
        html = f"<p><b>{escape(title)}</b></p>{table.to_html(border=0, **_FORMAT)}{lines}"
        # These classes keep MathJax from reading a user's $…$ as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'

    def _ipython_display_(self) -> None:
        from IPython import get_ipython
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)
        if hasattr(get_ipython(), "kernel"):  # In a terminal, Plotly would open a browser.
            display(self.plot())
