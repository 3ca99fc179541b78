"""The Compare page's tabs, each with its row of controls."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.compare import controls
from overlapcore.dashboard.compare.controls import UNLABELLED
from overlapcore.dashboard.compare.other_runs import show_other_runs
from overlapcore.dashboard.compare.overview import (
    SHOW,
    baseline_choice,
    choose_contender,
    chosen_view,
    describe_spec,
    level_choice,
    show_classes,
    show_overview,
)
from overlapcore.dashboard.compare.study import STUDY
from overlapcore.dashboard.compare.threshold import predict_link, show_threshold
from overlapcore.dashboard.compare.winners import show_winners
from overlapcore.dashboard.core.controls import runs, widgets
from overlapcore.dashboard.core.controls.blocks import show_sections
from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.controls.fit_settings import decision_controls
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.progress import status, watch
from overlapcore.dashboard.core.controls.report_button import report_button
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current
from overlapcore.dashboard.core.state.jobs import Job
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.core.state.spec_fields import metric_choice
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.evidence import scarce_class
from overlapcore.experiments.methods import METHODS, Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.out_of_fold import predictions_with_probability
from overlapcore.experiments.ranking import ranking_table
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.standings import leaders, who_leads
from overlapcore.io.writing import to_csv
from overlapcore.reports import breakdown
from overlapcore.reports.breakdown import confusion_figure, curves_figure, regions_figure
from overlapcore.reports.comparison_layout import comparison_layout
from overlapcore.reports.rerun import where_to_run
from overlapcore.reports.results_view import ResultsView
from overlapcore.text import counted

TAB = Choice(
    "compare-tab",
    "The open tab",
    "",
    "ranking",
    {
        "ranking": "Ranking",
        "winners": "Who wins where",
        "classes": "By class",
        "threshold": "Threshold",
        "curves": "Curves",
        "regions": "Inside the overlap",
        "downloads": "Downloads",
        STUDY: "Several sets",
        "methods": "Methods",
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


def show_tab(tab: str, spec: ExperimentSpec, data: Dataset, asked: bool) -> None:
    """Raises `InputError` if the spec does not suit the data."""
    if tab == "methods":
        _methods()
    elif tab == "winners":
        show_winners(spec)
    else:
        _show_run(tab, spec, data, asked)


def _view_controls(spec: ExperimentSpec, data: Dataset) -> None:
    widgets.select(metric_choice(current()), width=150, **UNLABELLED)
    if len(levels := runs.forecast(spec, data).levels) > 1:
        widgets.select(level_choice(levels), width=150 if spec.kept else 115, **UNLABELLED)


def _show_run(tab: str, spec: ExperimentSpec, data: Dataset, asked: bool) -> None:
    job = controls.comparison_job(spec, data, asked)
    # No control is inside a fragment: the tabs and the address must follow each of them.
    with st.container(horizontal=True, vertical_alignment="bottom", key="run-row"):
        if tab == "ranking":
            widgets.buttons(SHOW, **UNLABELLED)
        _view_controls(spec, data)
        if tab in ("ranking", "downloads"):
            widgets.select(baseline_choice(spec.contenders), width=230, **UNLABELLED)
        if tab == "threshold":
            decision_controls(width=150)
        runs.run_button(job)
        beside = st.container(horizontal=True, width="content")
        show_other_runs(job)
    with st.container(gap="xsmall"):
        if job is None:
            runs.show_forecast(spec, data)
            show_classes(data, "Press Run to compare the methods on them.")
        else:
            watch(job, partial(_follow, tab, data))
    if job:
        _show_results(tab, job, beside)
    st.caption(md(f"{'Results for' if job else 'Settings:'} {describe_spec(spec)}"))


def _follow(tab: str, data: Dataset, job: Job) -> None:
    """While a run goes on, every tab shows the scores so far."""
    with st.container(key="run-status"):
        status(job)
    if not _has_folds(job):
        show_classes(data, "Scores come fold by fold." if job.active else "No fold finished.")
    elif tab == "ranking" or job.active:
        show_overview(job.result)


def _has_folds(job: Job) -> bool:
    return job.result is not None and bool(job.result.done)


def _show_results(tab: str, job: Job, beside: DeltaGenerator) -> None:
    if job.active or not _has_folds(job):
        if tab != "ranking":
            st.caption("This tab fills in when a run has ended.")
        return
    view = chosen_view(job.result)
    if tab in (*_ON_PREDICTIONS, "threshold") and not breakdown.contenders_with_predictions(
        view.results, view.level
    ):
        st.caption(f"No method has predictions at {view.level.label}.")
    elif tab == "threshold":
        show_threshold(view, beside)
    else:
        {"ranking": _ranking, "downloads": _downloads, **_ON_PREDICTIONS}[tab](view)


def _ranking(view: ResultsView) -> None:
    if view.results.complete and (best := leaders(view.standings)):
        predict_link(view.results, best[0].contender, f"Predict with {best[0].contender.label}")
    show_sections(comparison_layout(view), "ranking")


def _classes(view: ResultsView) -> None:
    results, level = view.results, view.level
    left, right = st.columns(2)
    with left:
        show_sections(comparison_layout(view), "classes")
    with right:
        contenders = breakdown.contenders_with_predictions(results, level)
        help = "Whose out-of-fold predictions to count."
        contender = choose_contender("matrix", "Confusion of", help, contenders)
        matrix = breakdown.confusion(results, contender, level)
        positives = matrix.loc[results.positive]
        caption = (
            f"“{results.positive}” has {positives.sum():,.0f} of {matrix.sum(axis=None):,.0f} rows"
            f", and this method finds {round(positives[results.positive], 1):,.10g} of those"
            f"{' in an average repeat' if results.spec.repeats > 1 else ''}, {view.basis}."
        )
        height = max(300, 26 * len(matrix))
        plot(Scene(confusion_figure(matrix), caption), key="confusion", height=height)


def _curves(view: ResultsView) -> None:
    results, level = view.results, view.level
    first = breakdown.contenders_with_predictions(results, level)[0]
    sizes = breakdown.confusion(results, first, level).sum(axis=1)
    figure = curves_figure(breakdown.curves(results, level), sizes[results.positive] / sizes.sum())
    standings = ResultsView(results, "roc_auc", level, None).standings
    caption = f"Mean curves for “{results.positive}” {view.basis}."
    if standings[0].scored and not standings[0].untested:
        caption += f" {who_leads(standings, 'roc_auc')}."
    if any(each.definition.family == Family.SCHEME for each in results.contenders):
        caption += " A scheme's scores mix the scales of its sub-models."
    plot(Scene(figure, caption), key="curves")


def _regions(view: ResultsView) -> None:
    scores = breakdown.by_region(view.results, view.metric, view.level)
    caption = _regions_caption(view, (scores["outside"] - scores["inside"]).mean())
    height = max(280, 26 * (len(scores) + 4))
    plot(Scene(regions_figure(scores, view.metric), caption), key="regions", height=height)


def _regions_caption(view: ResultsView, gap: float) -> str:
    results, name = view.results, METRICS[view.metric].label
    counts = breakdown.region_counts(results, view.level)
    rows, positives = counts.sum(), counts.loc[results.positive]
    text = (
        f"The overlap holds {counted(rows['inside'], 'test row')} ({positives['inside']:,} of "
        f"“{results.positive}”) and the rest {rows['outside']:,} ({positives['outside']:,})"
        f"{' in an average repeat' if results.spec.repeats > 1 else ''}, {view.basis}."
    )
    for region in counts:
        for label, few in scarce_class(results, counts[region], view.metric).items():
            scarce = f"{counted(few, 'row')} of “{label}” {region} the overlap"
            return f"{text} With {scarce}, there are too few to compare the regions."
    if not results.complete or np.isnan(gap):
        return text
    if f"{abs(gap):.3f}" == "0.000":
        return f"{text} Averaged over the methods, {name} is the same in both."
    return (
        f"{text} Averaged over the methods, {name} is {abs(gap):.3f} "
        f"{'lower' if gap > 0 else 'higher'} inside the overlap than outside it."
    )


_ON_PREDICTIONS = {
    "classes": _classes,
    "curves": _curves,
    "regions": _regions,
}


def _downloads(view: ResultsView) -> None:
    results, script = view.results, snippet(view)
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
        ("Python script", "comparison.py", lambda: script),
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
    st.markdown(md(view.verdict))
    gives = "prints the ranking and this verdict again" if results.complete else "runs every fold"
    st.markdown(f"Either of these {gives}. {md(where_to_run(results.spec.source))}")
    st.code(view.command(), language="shell", wrap_lines=True)
    st.code(script, language="python", wrap_lines=True)


def _methods() -> None:
    rows = [(each.label, str(each.family), each.help) for each in METHODS.values()]
    table = pd.DataFrame(rows, columns=["Method", "Family", "What it does"])
    st.dataframe(table, hide_index=True, height="content")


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
