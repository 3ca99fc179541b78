"""The button that saves a result as a report."""

from typing import Any

import streamlit as st

from overlapcore.reports import html_report


def report_button(result: Any, name: str, **view: Any) -> None:
    """The file, `name`.html, is built when the button is pressed. `view` is for `html_report`."""
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        button = st.container(width="content")
        # Not a setting: no link, and no choice made for other data, may put rows in a report.
        rows = st.checkbox(
            "with rows",
            key=f"report-rows-{id(result)}",
            help="Let the report show rows and cells of the table, such as the suspect ones.",
        )
        button.download_button(
            "Download report",
            lambda: html_report(result, rows=rows, **view),
            f"{name}{'-with-rows' * rows}.html",
            "text/html",
            help="One web page for a colleague, which opens offline and prints.",
            on_click="ignore",
        )
