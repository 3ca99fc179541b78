"""How a result shows itself at the prompt and in a notebook."""

from itertools import chain
from typing import Any

import plotly.graph_objects as go

from overlapcore.diagnosis.result import Diagnosis
from overlapcore.errors import InputError
from overlapcore.experiments.results import Results
from overlapcore.experiments.tuning import Tuning
from overlapcore.notices import worded
from overlapcore.plotting.theme import Figure, Palette
from overlapcore.reports.blocks import Form, Section, shown
from overlapcore.reports.comparison_figures import scores_figure
from overlapcore.reports.comparison_layout import comparison_layout
from overlapcore.reports.diagnosis_layout import diagnosis_layout, main_picture
from overlapcore.reports.render_html import as_html, standalone
from overlapcore.reports.render_text import as_text
from overlapcore.reports.results_view import ResultsView
from overlapcore.reports.study_layout import ranks_picture, study_layout
from overlapcore.reports.tuning_figure import surface_figure
from overlapcore.reports.tuning_layout import tuning_layout
from overlapcore.studies.study import Study


def plot(result: Any, *args: Any, **kwargs: Any) -> go.Figure:
    draw: Any = {Diagnosis: _diagnosis_figure, Results: _results_figure, Study: _study_figure}
    draw[Tuning] = surface_figure
    return standalone(draw[type(result)](result, *args, **kwargs))


def _diagnosis_figure(found: Diagnosis) -> Figure:
    return main_picture(found, Palette(found.dataset.classes)).figure


def _results_figure(results: Results, metric: str | None = None) -> Figure:
    view = ResultsView.of(results, metric)
    if remedy := results.settings.why_unmeasured(view.metric):
        raise InputError(remedy)
    return scores_figure(view.at_every_level, view.metric)


def _study_figure(study: Study, metric: str | None = None, at: str | None = None) -> Figure:
    rankings = {each.level: each for each in study.rankings(metric)}
    if at is not None and at not in rankings:
        raise InputError(f"There is no level {at!r}. Choose from {list(rankings)}.")
    return ranks_picture(study, rankings[at or list(rankings)[-1]]).figure


def _layout(result: Any) -> list[Section]:
    if isinstance(result, Diagnosis):
        return diagnosis_layout(result)
    if isinstance(result, Tuning):
        return tuning_layout(result)
    if isinstance(result, Study):
        return study_layout(result, result.rankings())
    return comparison_layout(ResultsView.of(result))


def short_text(result: Any) -> str:
    return as_text(_layout(result), Form.SHORT)


def short_html(result: Any) -> str:
    html = "".join(as_html(each, worded) for each in chain(*shown(_layout(result), Form.SHORT)))
    # These classes keep MathJax from reading a user's $…$ as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def show(result: Any) -> None:
    from IPython import get_ipython
    from IPython.display import display

    display({"text/plain": short_text(result), "text/html": short_html(result)}, raw=True)
    if hasattr(get_ipython(), "kernel"):  # In a terminal, Plotly would open a browser.
        display(plot(result))
