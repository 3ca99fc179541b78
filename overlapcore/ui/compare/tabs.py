"""The tabs under the Compare page's main plot."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from overlapcore.data.export import to_csv
from overlapcore.experiments import breakdown
from overlapcore.experiments.methods import METHODS, Arm
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import ranking_table
from overlapcore.experiments.snippet import snippet
from overlapcore.figures.compare import confusion_figure, curves_figure, regions_figure
from overlapcore.ui.compare.overview import View, arm_key, baseline_choice
from overlapcore.ui.live import Scene, plot
from overlapcore.ui.settings import Choice, LenientChoice
from overlapcore.ui.text import md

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


def show_tabs(view: View | None, show_map: Callable[[], None]) -> None:
    """`view` is None while there are no results that hold still."""
    tab, container = TAB.tabs()
    with container:
        if tab == "map":
            show_map()
        elif tab == "methods":
            _methods()
        elif view is None:
            st.caption("This fills in when a run has ended.")
        elif tab in _ON_PREDICTIONS and not breakdown.scored_arms(view.results, view.level):
            st.caption(f"No method has predictions at {view.level.label}.")
        else:
            {"ranking": _ranking, "downloads": _downloads, **_ON_PREDICTIONS}[tab](view)


def _ranking(view: View) -> None:
    baseline_choice(view.results).select(width=320)
    formats = dict.fromkeys(["Score", "p", "Fit (s)"], _THREE_PLACES)
    formats["Difference"] = st.column_config.NumberColumn(format="%+.3f")
    standings = view.standings
    table = ranking_table(standings)
    st.dataframe(table, hide_index=True, column_config=formats, placeholder="", height="content")
    st.caption(
        f"Mean {METRICS[view.metric].label} at {view.level.label}, on {view.level.folds} folds. "
        "Intervals and p-values are corrected for folds sharing training rows (Nadeau and Bengio), "
        "and Holm-adjusted across these methods. Fit is one fold's processor time, unshared."
    )
    for each in standings:
        if each.error is not None:
            st.error(md(f"{each.arm.label}: {each.error}"))
    notes = view.results.fit_notes.query("ratio == @view.level.ratio")
    if len(notes):
        arms = [Arm(*pair).label for pair in zip(notes["method"], notes["learner"], strict=True)]
        st.subheader("Fallbacks and tuned choices", anchor=False)
        shown = pd.DataFrame({"Method": arms, "Folds": notes["folds"], "Note": notes["note"]})
        st.dataframe(shown, hide_index=True)


def _classes(view: View) -> None:
    results, level = view.results, view.level
    left, right = st.columns(2)
    with left:
        table = breakdown.class_f1(results, level).add_prefix("F1 of ")
        formats = dict.fromkeys(table, _THREE_PLACES)
        st.dataframe(table.reset_index(names="Method"), hide_index=True, column_config=formats)
    with right:
        arms = {arm_key(arm): arm for arm in breakdown.scored_arms(results, level)}
        labels = {key: arm.label for key, arm in arms.items()}
        help = "Whose out-of-fold predictions to count."
        arm = arms[LenientChoice("matrix", "Confusion of", help, next(iter(arms)), labels).select()]
        matrix = breakdown.confusion(results, arm, level)
        positives = matrix.loc[results.positive]
        caption = (
            f"Of {matrix.sum(axis=None):,.0f} rows, {positives.sum():,.0f} are “{results.positive}”"
            f", and it finds {positives[results.positive] / positives.sum():.0%} of those"
            f"{', on average over the repeats' if results.spec.repeats > 1 else ''}."
        )
        height = max(300, 26 * len(matrix))
        plot(Scene(confusion_figure(matrix), caption), key="confusion", height=height)


def _curves(view: View) -> None:
    results, level = view.results, view.level
    first = breakdown.scored_arms(results, level)[0]
    sizes = breakdown.confusion(results, first, level).sum(axis=1)
    figure = curves_figure(breakdown.curves(results, level), sizes[results.positive] / sizes.sum())
    best = View(results, "roc_auc", level, None).standings[0]
    caption = (
        f"Means over the folds, for “{results.positive}”. {best.arm.label} has the highest ROC AUC "
        f"({best.mean:.3f}). A scheme's scores mix the scales of its sub-models."
    )
    plot(Scene(figure, caption), key="curves", height=420)


def _regions(view: View) -> None:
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


def _downloads(view: View) -> None:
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
