"""The button that saves a result as a report."""

from typing import Any

import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.state.link import DATA_BOUND
from overlapcore.dashboard.core.state.settings import Switch
from overlapcore.reports.report import html_report

# Bound to the data, so that a choice made for one table never puts another's rows in a report.
_ROWS = Switch(
    f"{DATA_BOUND}report-rows",
    "with rows",
    "Let the report show rows and cells of the table, such as the suspect ones.",
    False,
)


def report_button(result: Any, name: str, **view: Any) -> None:
    """The file, `name`.html, is built when the button is pressed. `view` is for `html_report`."""
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        button = st.container(width="content")
        rows = widgets.toggle(_ROWS, st.checkbox)
        with button:
            download_button(
                "Download report",
                lambda: html_report(result, rows=rows, **view),
                f"{name}-with-rows.html" if rows else f"{name}.html",
                help="One web page for a colleague, which opens offline and prints.",
            )
