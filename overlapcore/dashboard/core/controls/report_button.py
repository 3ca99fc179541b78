"""The button that saves a result as a report."""

from typing import Any

import streamlit as st

from overlapcore.dashboard.core.state.link import DATA_BOUND
from overlapcore.dashboard.core.state.settings import Switch
from overlapcore.reports import html_report


class _Checkbox(Switch):
    def checkbox(self) -> bool:
        return self._control(st.checkbox, self.value, value=self.value)


# Bound to the data, so that a choice made for one table never puts another's rows in a report.
_ROWS = _Checkbox(
    f"{DATA_BOUND}report-rows",
    "with rows",
    "Let the report show rows and cells of the table, such as the suspect ones.",
    False,
)


def report_button(result: Any, name: str, **view: Any) -> None:
    """The file, `name`.html, is built when the button is pressed. `view` is for `html_report`."""
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        button = st.container(width="content")
        rows = _ROWS.checkbox()
        button.download_button(
            "Download report",
            lambda: html_report(result, rows=rows, **view),
            f"{name}-with-rows.html" if rows else f"{name}.html",
            "text/html",
            help="One web page for a colleague, which opens offline and prints.",
            on_click="ignore",
        )
