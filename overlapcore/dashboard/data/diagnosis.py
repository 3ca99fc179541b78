"""The Data page's diagnosis: its main figure, and the tabs below it."""

from collections.abc import Callable
from pathlib import PurePath

import pandas as pd
import streamlit as st

from overlapcore.dashboard.core import progress, selected_data
from overlapcore.dashboard.core.controls import EXACT
from overlapcore.dashboard.core.jobs import State
from overlapcore.dashboard.core.live import Scene, plot
from overlapcore.dashboard.core.markdown import for_page, md
from overlapcore.dashboard.core.report_button import report_button
from overlapcore.dashboard.core.settings import Choice, pick
from overlapcore.dashboard.data import downloads, predicting
from overlapcore.dashboard.data.diagnosing import EVERY_ROW, diagnosis_job
from overlapcore.dashboard.data.review import show_notices, show_preview
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis import report
from overlapcore.diagnosis.compute import ALL_ROWS_UP_TO
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.io.numerals import mark_to_write
from overlapcore.io.writing import to_csv
from overlapcore.reports import diagnosis_view as view
from overlapcore.reports.diagnosis_figures import class_sizes, short_names
from overlapcore.reports.notebook import main_figure
from overlapcore.text import counted

_SUSPECTS_SHOWN = 100

TAB = Choice(
    "data-tab",
    "The open tab",
    "",
    "where",
    {
        "where": "Where they mix",
        "suspects": "Suspect labels",
        "classes": "Class by class",
        "features": "Features",
        "rows": "Rows",
        "predict": "Predict another file",
        "more": "More data sets",
    },
)


def diagnosis_with_progress(data: Dataset) -> Diagnosis | None:
    """The diagnosis if it is ready. Until then, this draws its progress."""
    job = diagnosis_job(data)
    if job.state == State.DONE:
        return job.result.found
    progress.watch(job, progress.status)
    if job.state in (State.CANCELLED, State.FAILED) and st.button("Diagnose", type="primary"):
        diagnosis_job(data, again=True)
        st.rerun()
    return None


def scene(data: Dataset, found: Diagnosis | None) -> Scene:
    if found is None:
        caption = (
            f"{counted(len(data.y), 'row')} in {len(data.classes):,} classes, with "
            f"{counted(data.X.shape[1], 'feature')}."
        )
        return Scene(
            class_sizes(data.counts, selected_data.palette()), caption, [view.imbalance(data)]
        )
    caption = f"{found.verdict} Next step: {found.next_step}"
    return Scene(main_figure(found, selected_data.palette()), caption, view.readouts(found))


def show_tabs(data: Dataset, found: Diagnosis | None) -> None:
    name, tab = TAB.tabs()
    views = {"where": _where, "suspects": _suspects, "classes": _classes, "features": _features}
    with tab:
        if name == "predict":
            predicting.show_prediction_tab(data)
        elif name == "more":
            downloads.show_all()
        elif name == "rows":
            _rows(data, found)
        elif found:
            views[name](data, found)
        else:
            st.caption("This tab needs the diagnosis.")
        # Also without a diagnosis: these may be what it is waiting for.
        if name == "classes":
            EXACT.toggle()
            if len(data.y) > ALL_ROWS_UP_TO:
                EVERY_ROW.toggle()


def download_buttons(data: Dataset, found: Diagnosis) -> None:
    report_button(found, f"{PurePath(data.name).stem}-diagnosis")
    help = "The original rows, IDs included, with each one's region, scores and row type."
    _download("annotated", found.annotated_rows, data, help)


def _download(kind: str, rows: Callable[[], pd.DataFrame], data: Dataset, help: str) -> None:
    st.download_button(
        f"Download {kind} rows",
        lambda: to_csv(rows(), mark_to_write(data.original, data.source.options.decimal)),
        f"{PurePath(data.name).stem}-{kind}.csv",
        "text/csv",
        help=help,
        on_click="ignore",
    )


def _where(data: Dataset, found: Diagnosis) -> None:
    sizes = [f"{count:,} “{name}”" for name, count in data.counts.items()]
    st.markdown(md(f"Rows by class: {', '.join(sizes[:8])}{', …' if sizes[8:] else '.'}"))
    if found.separating_columns:
        st.markdown(md(report.columns_sentence(found.separating_columns)))
    if found.rules:
        st.markdown(
            "\n".join(
                f"1. **{md(rule.text)}**  \n   {md(report.rule_counts(rule))}"
                for rule in found.rules
            )
        )
        st.caption(report.RULE_FINDINGS)
    else:
        st.markdown(report.NO_RULES)
    _notes(found)


def _suspects(data: Dataset, found: Diagnosis) -> None:
    if found.suspects.empty:
        st.markdown(view.why_no_suspects(found))
        return
    st.markdown(md(report.suspects_sentence(found.suspects)))
    st.dataframe(found.suspect_rows().head(_SUSPECTS_SHOWN), hide_index=True, height=320)
    _download("suspect", found.suspect_rows, data, "All of them, with their row numbers.")
    st.caption(report.ABOUT_SUSPECTS)
    _notes(found)


def _classes(data: Dataset, found: Diagnosis) -> None:
    height = min(400, 90 + 45 * len(data.classes))
    plot(Scene(view.row_types_figure(found)), key="row-types", height=height)
    table = report.class_measures(found.classes).reset_index()
    table["class"] = short_names(table["class"], 28)
    st.dataframe(table.style.format(report.FORMATS, na_rep="–"), hide_index=True)
    st.markdown("\n".join(f"- **{name}**: {text}" for name, text in report.MEASURES.items()))
    st.markdown(md(f"{found.svdd_sentence} Tune ν and the width on the Overlap page."))
    st.markdown(report.duplicates_sentence(found.duplicate_rows, found.conflicting_rows))
    _notes(found)


def _features(data: Dataset, found: Diagnosis) -> None:
    features = found.features[::-1]
    for name in found.giveaways[:5]:
        st.warning(for_page(report.giveaway_sentence(name)))
    left, right = st.columns([2, 3])
    bar = st.column_config.ProgressColumn(
        help=report.ABOUT_FEATURES,
        format="%.0f%%",
        min_value=0,
        max_value=100,
    )
    shown = features[["feature"]].assign(overlap=100 * features["overlap"])
    left.dataframe(shown, hide_index=True, column_config={"overlap": bar})
    with right:
        names = list(data.X)
        least = names.index(view.best_feature(found))
        choice = pick("feature", "Feature", "At first, the one that separates best.", names, least)
        name = names[int(choice.select(width=260))]
        figure, caption = view.feature_figure(found, name, selected_data.palette())
        plot(Scene(figure, caption), key="feature", height=300)


def _rows(data: Dataset, found: Diagnosis | None) -> None:
    st.markdown(md(f"The label is “{data.label}”, and the positive class is “{data.positive}”."))
    show_notices(data.notices)
    if found:
        show_preview(found.annotated_rows(), height=390)
        _notes(found)


def _notes(found: Diagnosis) -> None:
    if found.notes:
        st.caption(md(" ".join(found.notes)))
