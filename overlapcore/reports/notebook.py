"""How a result shows itself outside the dashboard: at the prompt, in a notebook, in a report."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from overlapcore.diagnosis.result import Diagnosis
from overlapcore.errors import InputError
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import rank, trend
from overlapcore.experiments.results import Results
from overlapcore.plotting.theme import Figure, Palette
from overlapcore.reports.comparison_figures import ranking_figure, trend_figure
from overlapcore.reports.diagnosis_figures import class_sizes, error_parts
from overlapcore.reports.study_figures import critical_difference_figure
from overlapcore.studies.study import Study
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


def main_figure(result: Any, *args: Any, **kwargs: Any) -> Figure:
    draw: Any = {Diagnosis: _diagnosis_figure, Results: _results_figure, Study: _study_figure}
    return draw[type(result)](result, *args, **kwargs)


def _diagnosis_figure(found: Diagnosis, palette: Palette | None = None) -> Figure:
    if found.errors:
        return error_parts(found.errors)
    return class_sizes(found.dataset.counts, palette or Palette(found.dataset.classes))


def _results_figure(results: Results, metric: str | None = None) -> Figure:
    metric = metric or results.settings.main_metric
    if remedy := results.settings.why_unmeasured(metric):
        raise InputError(remedy)
    if len(results.levels) > 1:
        return trend_figure(trend(results, metric), metric)
    return ranking_figure(rank(results, metric, results.levels[0]), metric)


def _study_figure(study: Study, metric: str | None = None, at: str | None = None) -> Figure:
    rankings = {each.level: each for each in study.rankings(metric)}
    if at is not None and at not in rankings:
        raise InputError(f"There is no level {at!r}. Choose from {list(rankings)}.")
    return critical_difference_figure(rankings[at or list(rankings)[-1]], study.contenders)


def _overview(result: Any) -> tuple[str, pd.DataFrame, list[str]]:
    if isinstance(result, Diagnosis):
        return result._overview()
    metric = METRICS[result.settings.main_metric].label
    if isinstance(result, Study):
        found = [line for each in result.rankings() for line in (each.verdict, *each.notes)]
        sentences = [*found, *result.notes, *result.reuse]
        return f"{metric} across data sets", result.summary(), sentences
    table = result.summary().drop(columns=["p", "Fit (s)"])
    sentences = [*result.verdict().splitlines(), result.protocol, *result.notes]
    return f"{metric} on {len(result.y):,} rows", table, sentences


def plot(result: Any, *args: Any, **kwargs: Any) -> go.Figure:
    return standalone(main_figure(result, *args, **kwargs))


def as_text(result: Any) -> str:
    title, table, sentences = _overview(result)
    text = table.to_string(
        index=False, na_rep="", float_format=_FLOAT.format, max_rows=_MOST_ROWS, max_colwidth=60
    )
    return "\n".join([title, text, *sentences])


def as_html(result: Any) -> str:
    title, table, sentences = _overview(result)
    if len(table) > _MOST_ROWS:
        sentences = [f"And {counted(len(table) - _MOST_ROWS, 'more row')}.", *sentences]
    html = f"<p><b>{escape(title)}</b></p>{html_table(table.head(_MOST_ROWS))}"
    html += html_paragraphs(*sentences)
    # These classes keep MathJax from reading a user's $…$ as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def show(result: Any) -> None:
    from IPython import get_ipython
    from IPython.display import display

    display({"text/plain": as_text(result), "text/html": as_html(result)}, raw=True)
    if hasattr(get_ipython(), "kernel"):  # In a terminal, Plotly would open a browser.
        display(plot(result))
