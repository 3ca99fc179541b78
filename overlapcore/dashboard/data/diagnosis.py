"""The Data page's diagnosis: its main figure, and the tabs below it."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from overlapcore.dashboard.core.controls import progress, widgets
from overlapcore.dashboard.core.controls.blocks import show_sections
from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.controls.fit_settings import FIT_ON_SAMPLE, PREDICT_WITH
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.report_button import report_button
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, session
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.jobs import State
from overlapcore.dashboard.core.state.model_settings import (
    AGAINST_REST,
    BUDGET,
    COST,
    EXACT,
    LEARNER,
    ONE_AGAINST_ALL,
    SAMPLE,
    TUNE_METRIC,
)
from overlapcore.dashboard.core.state.option_controls import REOPEN_LABEL
from overlapcore.dashboard.core.state.settings import Choice, pick
from overlapcore.dashboard.data import downloads, predicting
from overlapcore.dashboard.data.diagnosing import EVERY_ROW, diagnosis_job
from overlapcore.dashboard.data.review import show_notices, show_preview
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.compute import ALL_ROWS_UP_TO
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.io.numerals import mark_to_write
from overlapcore.io.writing import to_csv
from overlapcore.notices import unnamed, worded
from overlapcore.reports.diagnosis_layout import (
    ABOUT_SEPARATION,
    best_feature,
    diagnosis_layout,
    feature_picture,
    main_picture,
    sizes_picture,
)
from overlapcore.text import quoted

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


def show_picture(found: Diagnosis | None) -> None:
    """What changes the meaning of the figures stands above them."""
    palette, lead = selected_data.palette(current()), ""
    if found is None:
        data = selected_data.dataset(current())
        picture = sizes_picture(data, palette)
        lead, caption = " ".join(f"{each}." for each in data.findings), picture.caption
    else:
        picture = main_picture(found, palette)
        caption = f"Next step: {worded(found.next_step, unnamed)}"
        if found.giveaways or found.dataset.findings:
            lead = found.verdict
        else:
            caption = f"{found.verdict} {caption}"
    with st.container():
        if lead:
            st.warning(md(lead))
    plot(Scene(picture.figure, caption, picture.readouts), key="diagnosis", height=290)


def _predict_button(found: Diagnosis) -> None:
    if not (found.predict_settings and (errors := found.errors_to_expect)):
        return
    label = f"Predict with the model that reached {errors.best:.1%}"
    if found.giveaways:
        leave_out = f"first leave out {quoted(found.giveaways)} under “{REOPEN_LABEL}”"
        st.markdown(md(f"To predict with the model that reached {errors.best:.1%}, {leave_out}."))
    else:
        st.button(label, on_click=_open_predict_tab, args=[found.predict_settings])


def _open_predict_tab(settings: dict[str, Any]) -> None:
    choose = session().choose
    choose(TAB, "predict")
    choose(PREDICT_WITH, settings["method"])
    choose(COST, settings.get("cost", 0))
    for name, setting in (("learner", LEARNER), ("tune_metric", TUNE_METRIC)):
        if name in settings:
            choose(setting, settings[name])
    # Left over from a comparison, any of these would change the model or its threshold.
    for number in (BUDGET, SAMPLE):
        choose(number, 0)
    for switch in (AGAINST_REST, FIT_ON_SAMPLE, ONE_AGAINST_ALL):
        choose(switch, False)


def show_tabs(data: Dataset, found: Diagnosis | None) -> None:
    if found:
        _predict_button(found)
    name, tab = widgets.tabs(TAB)
    with tab:
        if name == "predict":
            predicting.show_prediction_tab(data)
        elif name == "more":
            downloads.show_all()
        elif name == "rows":
            _rows(data, found)
        elif found:
            _show_diagnosis(name, data, found)
        else:
            st.caption("This tab needs the diagnosis.")
        # Also without a diagnosis: these may be what it is waiting for.
        if name == "classes":
            widgets.toggle(EXACT)
            if len(data.y) > ALL_ROWS_UP_TO:
                widgets.toggle(EVERY_ROW)


def download_buttons(data: Dataset, found: Diagnosis) -> None:
    report_button(found, f"{PurePath(data.name).stem}-diagnosis")
    help = "The original rows, IDs included, with each one's region, scores and row type."
    _download("annotated", found.annotated_rows, data, help)


def _download(kind: str, rows: Callable[[], pd.DataFrame], data: Dataset, help: str) -> None:
    download_button(
        f"Download {kind} rows",
        lambda: to_csv(rows(), mark_to_write(data.original, data.source.options.decimal)),
        f"{PurePath(data.name).stem}-{kind}.csv",
        help=help,
    )


def _show_diagnosis(tab: str, data: Dataset, found: Diagnosis) -> None:
    layout = diagnosis_layout(found)
    show_sections(layout, tab)
    if tab == "suspects" and len(found.suspects):
        _download("suspect", found.suspect_rows, data, "All of them, with their row numbers.")
    elif tab == "classes":
        st.markdown("Tune ν and the width on the Overlap page.")
    elif tab == "features":
        _explore_features(data, found)
    show_sections(layout, "notes")


def _explore_features(data: Dataset, found: Diagnosis) -> None:
    left, right = st.columns([2, 3])
    bar = st.column_config.ProgressColumn(
        help=ABOUT_SEPARATION, format="%.0f%%", min_value=0, max_value=100
    )
    shown = (100 * found.separation).reset_index()
    left.dataframe(shown, hide_index=True, column_config={"separation": bar})
    with right:
        names = list(data.X)
        least = names.index(best_feature(found))
        choice = pick("feature", "Feature", "At first, the one that separates best.", names, least)
        name = names[int(widgets.select(choice, width=260))]
        picture = feature_picture(found, name, selected_data.palette(current()))
        plot(Scene(picture.figure, picture.caption), key="feature", height=picture.height)


def _rows(data: Dataset, found: Diagnosis | None) -> None:
    st.markdown(md(f"The label is “{data.label}”, and the positive class is “{data.positive}”."))
    show_notices(data.notices)
    if found:
        show_preview(found.annotated_rows(), height=390)
        show_sections(diagnosis_layout(found), "notes")
