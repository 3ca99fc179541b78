"""What surrounds every page: the link, the sidebar, notices and plain error messages."""

from collections.abc import Callable

import streamlit as st
from streamlit.navigation.page import Page

from overlapcore.errors import InputError
from overlapcore.ui import current, lessons
from overlapcore.ui.assets import stylesheet
from overlapcore.ui.link import open_page, visitor_link, write_address
from overlapcore.ui.text import md


def show(page: Page) -> None:
    open_page(page.url_path)
    st.html(stylesheet())
    # One slot, always there: an element that came and went would remount the plots below it.
    notices = st.container(key="notices")
    if absent := current.drop_absent_data():
        notices.warning(absent)
    with st.sidebar:
        lessons.sidebar(page.url_path)
        current.sidebar()
    with st.container(key="page"):
        _attempt(page.run)
    link = visitor_link()
    if link.damaged:
        names = md(", ".join(dict.fromkeys(link.damaged)))
        notices.warning(f"Part of this link could not be read. Using the default for: {names}.")
        link.damaged.clear()
    write_address()


def fragment(draw: Callable[[], None]) -> bool:
    """Draw a part that reruns by itself. Returns False if it gave an error message instead.

    A bare ``st.fragment`` would show an `InputError` as a crash before `show` could catch it.
    """
    return st.fragment(_attempt)(draw)


def _attempt(draw: Callable[[], None]) -> bool:
    try:
        draw()
    except InputError as error:
        st.error(md(error))
        return False
    return True
