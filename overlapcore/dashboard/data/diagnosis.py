"""The Data page's answer: the verdict, the next step, the picture, and the tabs below them."""

from collections.abc import Callable
from pathlib import PurePath

import pandas as pd
import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.blocks import show_sections
from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.report_button import report_button
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.model_settings import EXACT
from overlapcore.dashboard.core.state.option_controls import STEP_KEY
from overlapcore.dashboard.core.state.settings import LenientChoice, pick
from overlapcore.dashboard.data import drafts
from overlapcore.dashboard.data.diagnosing import EVERY_ROW, diagnosis_with_progress
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.compute import ALL_ROWS_UP_TO
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.io.numerals import mark_to_write
from overlapcore.io.writing import to_csv
from overlapcore.reports.diagnosis_layout import (
    ABOUT_SEPARATION,
    best_feature,
    diagnosis_layout,
    feature_picture,
    main_picture,
    sizes_picture,
)
from overlapcore.text import quoted

TAB = LenientChoice(
    STEP_KEY,
    "The open tab",
    "",
    "where",
    {"where": "Where they mix", "suspects": "Suspect labels", "classes": "Class by class"},
)


def show_answer(data: Dataset) -> None:
    """Until the diagnosis is ready, the picture is of the classes' sizes."""
    with widgets.more_settings():
        widgets.toggle(EXACT, wrap=True)
        if len(data.y) > ALL_ROWS_UP_TO:
            widgets.toggle(EVERY_ROW, wrap=True)
    palette = selected_data.palette(current())
    with st.container(key="finding"):
        if found := diagnosis_with_progress(data):
            show_sections(diagnosis_layout(found), "answer")
            if (key := found.key_columns) and found.giveaways and drafts.in_review():
                label = md(f"Leave out {quoted(key.names)}")
                st.button(label, type="primary", on_click=drafts.ignore, args=[found.giveaways])
            picture = main_picture(found, palette)
        else:
            checked = selected_data.dataset(current())
            for finding in checked.findings:
                st.warning(md(f"{finding}."))
            picture = sizes_picture(checked, palette)
    scene = Scene(picture.figure, readouts=picture.readouts, note=picture.caption)
    plot(scene, key="diagnosis", height=290)
    name = current()[TAB]
    if not found:
        return
    with st.expander("The verdict in full, and downloads"):
        show_sections(diagnosis_layout(found), "finding")
        with st.container(horizontal=True):
            report_button(found, f"{PurePath(data.name).stem}-diagnosis")
            help = "The original rows, IDs included, with each one's region, scores and row type."
            _download("annotated", found.annotated_rows, data, help)
    with widgets.tabs(TAB)[1]:
        if name == "where":
            _explore_features(data, found)
        show_sections(diagnosis_layout(found), name)
        if name == "suspects" and len(found.suspects):
            _download("suspect", found.suspect_rows, data, "All of them, with their row numbers.")
        show_sections(diagnosis_layout(found), "notes")


def _download(kind: str, rows: Callable[[], pd.DataFrame], data: Dataset, help: str) -> None:
    download_button(
        f"Download {kind} rows",
        lambda: to_csv(rows(), mark_to_write(data.original, data.source.options.decimal)),
        f"{PurePath(data.name).stem}-{kind}.csv",
        help=help,
    )


def _explore_features(data: Dataset, found: Diagnosis) -> None:
    left, right = st.columns([2, 3])
    bar = st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100)
    shown = (100 * found.separation).reset_index()
    left.dataframe(shown, hide_index=True, column_config={"separation": bar})
    left.caption(f"A separation of {ABOUT_SEPARATION}")
    with right:
        names = list(data.X)
        least = names.index(best_feature(found))
        choice = pick("feature", "Feature", "At first, the one that separates best.", names, least)
        name = names[int(widgets.select(choice, width=260))]
        picture = feature_picture(found, name, selected_data.palette(current()))
        plot(Scene(picture.figure, note=picture.caption), key="feature", height=300)
