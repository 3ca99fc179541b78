"""The controls that choose the data."""

import secrets

import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import sliders
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, session, visitor
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.examples import example_of
from overlapcore.dashboard.core.state.link import Changes, Link
from overlapcore.dashboard.core.state.own_data import CARRIED, UPLOADED
from overlapcore.dashboard.core.state.selected_data import (
    DATA,
    NOISE,
    OWN_TITLES,
    ROWS,
    SEED,
    selection,
)
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.core.state.store import HOURS_KEPT
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import GENERATORS
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.text import counted

FORGOTTEN = "forgotten"
"""The session state's key for a mark that tells the browser to drop what it saved."""
_EXAMPLE = "example"


class _DataMenu(Choice):
    """The sidebar's list, in which the example and each of the visitor's tables is an option."""

    in_address = False

    def value_in(self, link: Link) -> str:
        return _EXAMPLE if link.example else selection(link)

    def changes(self, link: Link, value: str) -> Changes:
        return (
            selected_data.back_to_example(link) if value == _EXAMPLE else DATA.changes(link, value)
        )


def sidebar(*, with_data: bool) -> None:
    if with_data:
        _data_controls()
    with widgets.more_settings(), st.container(horizontal=True, key="rows-and-seed"):
        if with_data and current()[DATA] in GENERATORS:
            widgets.box(ROWS)
        widgets.box(SEED)
    if visitor().has_data():
        with st.popover("Forget my data"):
            st.markdown(
                "Remove your files, paintings and results from the server and this browser?"
            )
            st.button("Yes, forget them", type="primary", on_click=_forget)
            for table in visitor().tables():
                if table.kind != CARRIED:
                    label = f"Remove only {md(table.title)}"
                    st.button(label, on_click=_remove, args=[table.kind, table.id])


def choose_two_classes(fewest_rows: int = 1) -> Dataset:
    """The data as two classes. With more, this draws the control that asks which is positive."""
    data = selected_data.dataset(current())
    if len(data.classes) > 2:
        widgets.select(selected_data.positive_choice(data, fewest_rows), width=220)
    return selected_data.two_class_dataset(current(), fewest_rows)


def _data_controls() -> None:
    state = current()
    own = {f"{table.kind}:{table.id}": table.title for table in visitor().tables()}
    if state[DATA] in OWN_TITLES:
        own[selection(state.link)] = selected_data.title(state)
    built_in = {name: shown for name, shown in DATA.options.items() if name not in OWN_TITLES}
    example = {_EXAMPLE: f"Example: {DATA.options[example_of(state.link.page).data]}"}
    options = own | example | built_in
    widgets.select(_DataMenu(DATA.key, DATA.label, DATA.help, DATA.default, options))
    name = state[DATA]
    if name in GENERATORS:
        if main := [each for each in selected_data.data_sliders(state) if not each.folded]:
            sliders(*main)
        with widgets.more_settings():
            sliders(NOISE)
    elif name in CATALOGUE:
        rows, features = CATALOGUE[name].shape
        st.markdown(f"{md(CATALOGUE[name].description)} {rows:,} rows, {features} features.")
    elif table := state.table:
        size = len(table.data.y)
        made = size - len(selected_data.dataset(state, even_unfinished=True).y)
        left_out = f", of which {made:,} were made by oversampling and are left out" if made else ""
        st.markdown(f"{md(table.title)}: {counted(size, 'row')}{left_out}.")
        kept = f"The server keeps it in memory for {HOURS_KEPT} hours after its last use."
        if table.kind != CARRIED:
            st.caption(f"Only this browser can open it. {kept if table.kind == UPLOADED else ''}")


def _remove(kind: str, id: str) -> None:
    if (table := visitor().find(kind, id)) is None:
        return
    if (in_use := session().table()) and in_use.subject == table.subject:
        session().change(selected_data.back_to_example(session().link))
    visitor().remove(table)


def _forget() -> None:
    visitor().forget()
    # Plots and controls keep parts of a table in the session.
    for key in set(st.session_state) - {"session"}:
        del st.session_state[key]
    st.session_state[FORGOTTEN] = secrets.token_hex(6)
    st.toast("Your data has been forgotten.")
