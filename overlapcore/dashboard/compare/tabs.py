"""The Compare page's tabs, each with its row of controls."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.compare import controls
from overlapcore.dashboard.compare.controls import UNLABELLED
from overlapcore.dashboard.compare.errors import show_by_class, show_curves, show_regions
from overlapcore.dashboard.compare.other_runs import show_other_runs
from overlapcore.dashboard.compare.overview import (
    SHOW,
    baseline_choice,
    choose_level,
    chosen_view,
    describe_spec,
    level_choice,
    show_overview,
)
from overlapcore.dashboard.compare.study import STUDY
from overlapcore.dashboard.compare.threshold import predict_link, show_threshold
from overlapcore.dashboard.compare.winners import show_winners
from overlapcore.dashboard.core.controls import runs, widgets
from overlapcore.dashboard.core.controls.blocks import show_sections
from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.controls.fit_settings import decision_controls, score_controls
from overlapcore.dashboard.core.controls.giveaways import ask_about_giveaways, not_yet_said
from overlapcore.dashboard.core.controls.progress import status, watch
from overlapcore.dashboard.core.controls.report_button import report_button
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, for_page
from overlapcore.dashboard.core.state.jobs import Job
from overlapcore.dashboard.core.state.selected_data import dataset_as_read
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.evidence import describe_rows
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.out_of_fold import predictions_with_probability
from overlapcore.experiments.ranking import ranking_table
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.standings import leaders
from overlapcore.io.writing import to_csv
from overlapcore.reports.comparison_layout import comparison_layout
from overlapcore.reports.rerun import where_to_run
from overlapcore.reports.results_view import ResultsView

_ERRORS = Choice(
    "errors",
    "Show",
    "",
    "classes",
    {
        "classes": "By class",
        "threshold": "Threshold",
        "curves": "Curves",
        "regions": "Overlap region",
    },
)


class _Tabs(Choice):
    def parse(self, text: str) -> str:
        """Stored links name each view of the errors, and the guide to the methods, as a tab."""
        folded = dict.fromkeys(_ERRORS.options, "classes") | {"methods": "ranking"}
        return super().parse(folded.get(text, text))


TAB = _Tabs(
    "compare-tab",
    "The open tab",
    "",
    "ranking",
    {
        "ranking": "Ranking",
        "classes": "Errors",
        "winners": "Who wins where",
        STUDY: "Several sets",
        "downloads": "Downloads",
    },
)

_SCRIPT = """\
from overlapcore.experiments.ranking import rank, ranking_table, verdict
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec

spec = ExperimentSpec(
{settings}
)
results = run_experiment(spec)
for note in (results.protocol, *results.notes):
    print(note)
level = results.levels[{position}]  # {level}
print(ranking_table(rank(results, {view})).to_string(index=False))
print(verdict(results, {view}))
"""
_ALWAYS_SHOWN = {"methods", "learners", "folds", "seed"}


def show_tab(tab: str, asked: bool) -> None:
    """Raises `InputError` if the settings do not suit the data."""
    data = dataset_as_read(current())
    controls.run_controls(data, with_folds=tab != "winners")
    with widgets.sidebar():
        spec = controls.chosen_spec(current(), data, controls.choose_task(data))
    if tab == "winners":
        show_winners(spec)
    else:
        _show_run(tab, spec, data, asked)


def _show_run(tab: str, spec: ExperimentSpec, data: Dataset, asked: bool) -> None:
    ask_about_giveaways(spec.against_rest)
    # No control is inside a fragment: the tabs and the address must follow each of them.
    row = partial(st.container, horizontal=True, vertical_alignment="bottom")
    above, picture, below = row(key="run-row"), st.container(gap="xsmall"), row(key="view-row")
    if tab == "classes":
        with above:
            named = current().link.chosen.get(TAB.key, tab)
            tab = widgets.buttons(replace(_ERRORS, default=named), **UNLABELLED)
    with below:  # Before the job, since one of them may be the way out of its error.
        _view_controls(tab, spec, data)
    job = controls.comparison_job(spec, data, asked)
    with above:
        runs.run_button(job)
        show_other_runs(job)
    with picture:
        if job is None:
            runs.show_forecast(spec, data)
        else:
            watch(job, partial(_follow, tab))
    if job and not job.active and _has_folds(job):
        with picture if tab in _ERRORS.options else nullcontext():
            _show_results(tab, chosen_view(job.result, tab), above)
    st.caption(md(f"{'Results for' if job else 'Settings:'} {describe_spec(spec)}"))


def _view_controls(tab: str, spec: ExperimentSpec, data: Dataset) -> None:
    if tab == "ranking":
        widgets.buttons(SHOW, **UNLABELLED)
    if tab in ("ranking", "regions", "downloads"):
        score_controls()
    else:
        with nullcontext() if tab == "threshold" else widgets.more_settings():
            decision_controls(width=130)
    choose_level(level_choice(runs.forecast(spec, data).levels, tab))
    if tab in ("ranking", "downloads"):
        widgets.select(baseline_choice(spec.contenders), width=200, **UNLABELLED)


def _follow(tab: str, job: Job) -> None:
    """While a run goes on, every tab shows the scores so far."""
    with st.container(key="run-status"):
        status(job)
    if not _has_folds(job):
        st.markdown("Scores appear here, fold by fold." if job.active else "No fold finished.")
    elif tab == "ranking" or job.active:
        show_overview(chosen_view(job.result, tab))


def _has_folds(job: Job) -> bool:
    return job.result is not None and bool(job.result.done)


def _show_results(shown: str, view: ResultsView, row: DeltaGenerator) -> None:
    """`row` takes the control that chooses a method."""
    if shown in _ERRORS.options and view.best_with_predictions is None:
        st.caption(f"No method has predictions at {view.level.label}.")
    elif shown in ("classes", "threshold"):
        (show_by_class if shown == "classes" else show_threshold)(view, row)
    else:
        views = {"curves": show_curves, "regions": show_regions, "downloads": _downloads}
        views.get(shown, _ranking)(view)


def _ranking(view: ResultsView) -> None:
    results = view.results
    if notes := not_yet_said(view.cautions()):
        st.markdown(f":orange-badge[Take note] {' '.join(map(for_page, notes))}")
    if results.complete and (best := leaders(view.standings)):
        predict_link(results, best[0].contender, f"Predict with {best[0].contender.label}")
    with st.expander("Every score, and how it was tested"):
        st.markdown(for_page(view.verdict))
        show_sections(comparison_layout(view), "ranking")
        parts = [results.protocol, describe_rows(results, view.level), view.added_baselines()]
        st.caption(" ".join(map(for_page, parts)))


def _downloads(view: ResultsView) -> None:
    results = view.results
    part = "-of-a-sample" if results.spec.sample else ""
    if not results.complete:
        part += "-unfinished"
    files: list[tuple[str, str, Callable[[], bytes | str]]] = [
        ("Ranking", f"ranking{part}.csv", lambda: to_csv(ranking_table(view.standings))),
        ("Scores", f"scores{part}.csv", lambda: to_csv(results.scores)),
        (
            "Out-of-fold predictions",
            f"predictions{part}.csv",
            lambda: to_csv(predictions_with_probability(results)),
        ),
        ("Spec", "spec.json", results.spec.replace(metric=view.metric).to_json),
        ("Python script", "comparison.py", partial(snippet, view)),
    ]
    with st.container(horizontal=True):
        chosen = {"metric": view.metric, "against": view.against, "level": view.level}
        report_button(results, f"comparison{part}", **chosen)
        for label, name, contents in files:
            download_button(label, contents, name)
    st.caption(
        f"The ranking is by {METRICS[view.metric].label} {view.basis}. Scores and predictions hold "
        "every fold at every level of imbalance."
    )
    where = md(where_to_run(results.spec.source))
    st.markdown(f"The script, or this command with the spec, runs the comparison again. {where}")
    st.code(view.command(), language="shell", wrap_lines=True)


def snippet(view: ResultsView) -> str:
    """A script that prints the view. Users' text enters it only inside string literals."""
    spec = view.results.spec
    settings = spec.model_dump(mode="json", exclude_defaults=True)
    settings |= spec.model_dump(mode="json", include=_ALWAYS_SHOWN)
    lines = [f"    {name}={value!r}," for name, value in settings.items()]
    against = f", against={view.against.label!r}" if view.against else ""
    return _SCRIPT.format(
        settings="\n".join(lines),
        position=view.results.levels.index(view.level),
        level=view.level.label,
        view=f"{view.metric!r}, level{against}",
    )
