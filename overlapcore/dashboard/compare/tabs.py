"""The tabs under the Compare page's main plot."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from overlapcore.dashboard.compare import breakdown
from overlapcore.dashboard.compare.breakdown import confusion_figure, curves_figure, regions_figure
from overlapcore.dashboard.compare.overview import ResultsView, baseline_choice, choose_contender
from overlapcore.dashboard.core.live import Scene, plot
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.settings import Choice
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import ranking_table
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.writing import to_csv

TAB = Choice(
    "compare-tab",
    "The open tab",
    "",
    "ranking",
    {
        "ranking": "Ranking",
        "classes": "By class",
        "curves": "Curves",
        "regions": "Inside the overlap",
        "map": "Score map",
        "downloads": "Downloads",
        "methods": "Methods",
    },
)
_THREE_PLACES = st.column_config.NumberColumn(format="%.3f")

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
for level in results.levels:
    print(ranking_table(rank(results, {metric!r}, level)).to_string(index=False))
    print(verdict(results, {metric!r}, level))
"""
_ALWAYS_SHOWN = {"methods", "learners", "folds", "seed"}


def show_tabs(view: ResultsView | None, show_map: Callable[[], None]) -> None:
    """`view` is None until a run has ended."""
    tab, container = TAB.tabs()
    with container:
        if tab == "map":
            show_map()
        elif tab == "methods":
            _methods()
        elif view is None:
            st.caption("This fills in when a run has ended.")
        elif tab in _ON_PREDICTIONS and not breakdown.contenders_with_predictions(
            view.results, view.level
        ):
            st.caption(f"No method has predictions at {view.level.label}.")
        else:
            {"ranking": _ranking, "downloads": _downloads, **_ON_PREDICTIONS}[tab](view)


def _ranking(view: ResultsView) -> None:
    baseline_choice(view.results).select(width=320)
    formats = dict.fromkeys(["Score", "p", "Fit (s)"], _THREE_PLACES)
    formats["Difference"] = st.column_config.NumberColumn(format="%+.3f")
    standings = view.standings
    table = ranking_table(standings)
    st.dataframe(table, hide_index=True, column_config=formats, placeholder="", height="content")
    st.caption(
        f"Mean {METRICS[view.metric].label} at {view.level.label}, on {view.level.folds} folds. "
        "Intervals and p-values are corrected for folds sharing training rows (Nadeau and Bengio). "
        "Across these methods, p-values are Holm-adjusted, and the intervals hold together with "
        "95% confidence (Bonferroni). Fit is one fold's processor time, unshared."
    )
    for each in standings:
        if each.error is not None:
            st.error(md(f"{each.contender.label}: {each.error}"))
    notes = view.results.fit_notes.query("ratio == @view.level.ratio")
    if len(notes):
        contenders = [
            view.results.label_of(*pair)
            for pair in zip(notes["method"], notes["learner"], strict=True)
        ]
        st.subheader("Fallbacks and tuned choices", anchor=False)
        shown = pd.DataFrame({"Method": contenders, "Folds": notes["folds"], "Note": notes["note"]})
        st.dataframe(shown, hide_index=True)


def _classes(view: ResultsView) -> None:
    results, level = view.results, view.level
    left, right = st.columns(2)
    with left:
        table = breakdown.class_f1(results, level).add_prefix("F1 of ")
        formats = dict.fromkeys(table, _THREE_PLACES)
        st.dataframe(table.reset_index(names="Method"), hide_index=True, column_config=formats)
    with right:
        contenders = breakdown.contenders_with_predictions(results, level)
        help = "Whose out-of-fold predictions to count."
        contender = choose_contender("matrix", "Confusion of", help, contenders)
        matrix = breakdown.confusion(results, contender, level)
        positives = matrix.loc[results.positive]
        caption = (
            f"Of {matrix.sum(axis=None):,.0f} rows, {positives.sum():,.0f} are “{results.positive}”"
            f", and it finds {positives[results.positive] / positives.sum():.0%} of those"
            f"{', on average over the repeats' if results.spec.repeats > 1 else ''}."
        )
        height = max(300, 26 * len(matrix))
        plot(Scene(confusion_figure(matrix), caption), key="confusion", height=height)


def _curves(view: ResultsView) -> None:
    results, level = view.results, view.level
    first = breakdown.contenders_with_predictions(results, level)[0]
    sizes = breakdown.confusion(results, first, level).sum(axis=1)
    figure = curves_figure(breakdown.curves(results, level), sizes[results.positive] / sizes.sum())
    best = ResultsView(results, "roc_auc", level, None).standings[0]
    leader = f"{best.contender.label} has the highest ROC AUC ({best.mean:.3f}). "
    caption = (
        f"Means over the folds, for “{results.positive}”. {leader if best.scored else ''}"
        "A scheme's scores mix the scales of its sub-models."
    )
    plot(Scene(figure, caption), key="curves", height=420)


def _regions(view: ResultsView) -> None:
    scores = breakdown.by_region(view.results, view.metric, view.level)
    gap, name = (scores["outside"] - scores["inside"]).mean(), METRICS[view.metric].label
    caption = (
        "A region without both positive and other test rows has no score."
        if np.isnan(gap)
        else f"On all folds' test rows together, {name} is on average {abs(gap):.3f} "
        f"{'lower' if gap > 0 else 'higher'} inside the overlap than outside it."
    )
    height = max(280, 26 * (len(scores) + 4))
    plot(Scene(regions_figure(scores, view.metric), caption), key="regions", height=height)


_ON_PREDICTIONS = {"classes": _classes, "curves": _curves, "regions": _regions}


def _downloads(view: ResultsView) -> None:
    results, script = view.results, snippet(view.results.spec, view.metric)
    part = "-of-a-sample" * bool(results.spec.sample) + "-unfinished" * (not results.complete)
    files: list[tuple[str, str, Callable[[], bytes | str]]] = [
        ("Scores", f"scores{part}.csv", lambda: to_csv(results.scores)),
        (
            "Out-of-fold predictions",
            f"predictions{part}.csv",
            lambda: to_csv(results.predictions()),
        ),
        ("Spec", "spec.json", results.spec.to_json),
        ("Python script", "comparison.py", lambda: script),
    ]
    with st.container(horizontal=True):
        for label, name, contents in files:
            st.download_button(label, contents, name, on_click="ignore")
    source = results.spec.source
    where = f" Run it in the folder that holds {md(source.name)}." if source.kind == "file" else ""
    st.markdown(f"Either of these gives the same numbers again.{where}")
    st.code("overlapcore compare --spec spec.json --out scores.csv", language="shell")
    st.code(script, language="python", wrap_lines=True)


def _methods() -> None:
    rows = [(each.label, str(each.family), each.help) for each in METHODS.values()]
    table = pd.DataFrame(rows, columns=["Method", "Family", "What it does"])
    st.dataframe(table, hide_index=True, height="content")


def snippet(spec: ExperimentSpec, metric: str) -> str:
    """A script that reruns the spec. Users' text enters it only inside string literals."""
    settings = spec.model_dump(mode="json", exclude_defaults=True)
    settings |= spec.model_dump(mode="json", include=_ALWAYS_SHOWN)
    lines = [f"    {name}={value!r}," for name, value in settings.items()]
    return _SCRIPT.format(settings="\n".join(lines), metric=metric)
