"""The catalogue sets that are fetched only when somebody asks."""

import streamlit as st

from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, for_page, session
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.option_controls import LABELS
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE, External

_EXTERNAL = [entry for entry in CATALOGUE.values() if isinstance(entry, External)]


def absent() -> External | None:
    """The chosen set, if it is not on this machine."""
    chosen = CATALOGUE.get(current()[selected_data.DATA])
    return chosen if isinstance(chosen, External) and not chosen.available else None


def show_all() -> None:
    st.markdown("These sets may not be redistributed. Each can be fetched from its public home.")
    for entry in _EXTERNAL:
        show_entry(entry)


def show_entry(entry: External) -> None:
    rows, features = entry.shape
    with st.container(horizontal=True, vertical_alignment="center"):
        if entry.available:
            st.button(
                "Use",
                key=f"use-{entry.name}",
                width=120,
                on_click=session().choose,
                args=[selected_data.DATA, entry.name],
            )
            wanted = False
        else:
            help = f"The server fetches it from {md(entry.home)} and keeps it."
            wanted = st.button(
                LABELS["download"], key=f"download-{entry.name}", width=120, help=help
            )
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
