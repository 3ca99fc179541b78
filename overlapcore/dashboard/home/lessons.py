"""The Home page's lessons: a card for each, and the control that opens a lesson's file."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.core.controls.files import file_control
from overlapcore.dashboard.core.lessons import library
from overlapcore.dashboard.core.lessons.lesson_file import Lesson
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import session, visitor
from overlapcore.errors import InputError

_COLUMNS = 3


def card(column: DeltaGenerator) -> DeltaGenerator:
    return column.container(border=True, gap=None, height="stretch")


def show_lessons() -> None:
    st.subheader("Lessons", anchor="lessons")
    st.markdown(
        "Each opens a page with a task and its answer. To make your own, or a web page that works "
        "offline, set up any page and press **Save** at its top right."
    )
    course, faults = library.course()
    if course or faults:
        st.markdown("**This course's lessons**")
        _cards(course)
        for fault in faults:
            st.warning(md(fault))
        st.markdown("**Built-in lessons**")
    _cards(library.LESSONS)
    file_control("Open a lesson file", "A file made with Save as a lesson.", _open)
    _cards(library.opened(visitor()), numbered=False)


def _open(name: str, content: bytes) -> None:
    try:
        key, lesson = library.keep(content, visitor())
    except InputError as error:
        raise InputError(library.cannot_open(name, error)) from error
    session().ask_browser(open=f"{lesson.page}?{library.LESSON_KEY}={key}")


def _cards(by_key: Mapping[str, Lesson], *, numbered: bool = True) -> None:
    for position, (key, lesson) in enumerate(by_key.items()):
        if position % _COLUMNS == 0:
            columns = st.columns(_COLUMNS)
        number = f"{position + 1}\\. " if numbered else ""
        with card(columns[position % _COLUMNS]):
            st.page_link(
                f"pages/{lesson.page}.py",
                label=f":primary[**{number}{md(lesson.question)}**]",
                query_params={library.LESSON_KEY: key},
            )
            if lesson.needs:
                st.caption(f"It needs the file {md(lesson.needs.name)}.")
