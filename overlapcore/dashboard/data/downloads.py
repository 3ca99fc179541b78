"""The catalogue sets that are fetched only when somebody asks."""

import streamlit as st

from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, for_page
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.option_controls import LABELS, STEP_KEY
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE, External

_EXTERNAL = [entry for entry in CATALOGUE.values() if isinstance(entry, External)]


def absent() -> External | None:
    """The chosen set, if it is not on this machine."""
    chosen = CATALOGUE.get(current()[selected_data.DATA])
    return chosen if isinstance(chosen, External) and not chosen.available else None


def show_all() -> None:
    with st.expander("More data sets", current().link.chosen.get(STEP_KEY) == "more"):
        st.markdown("These may not be redistributed. Download one, then choose it in the sidebar.")
        for entry in _EXTERNAL:
            show_entry(entry)


def show_entry(entry: External) -> None:
    rows, features = entry.shape
    help = f"The server fetches it from {md(entry.home)} and keeps it."
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Downloaded" if entry.available else LABELS["download"]
        wanted = st.button(label, f"download-{entry.name}", help, disabled=entry.available)
        st.markdown(f"**{entry.title}.** {entry.description} {rows:,} rows, {features} features.")
    if not wanted:
        return
    try:
        with st.spinner("Downloading…"):
            entry.download()
    except InputError as error:
        st.error(for_page(error))
    else:
        st.rerun()
