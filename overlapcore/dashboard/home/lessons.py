"""The Home page's lessons: a card for each, and the control that opens a lesson's file."""

from collections.abc import Mapping

import streamlit as st

from overlapcore.dashboard.core.controls.files import file_control
from overlapcore.dashboard.core.lessons import library
from overlapcore.dashboard.core.lessons.lesson_file import Lesson
from overlapcore.dashboard.core.markdown import md, with_bold
from overlapcore.dashboard.core.page import session, visitor
from overlapcore.errors import InputError

_COLUMNS = 3


def show_lessons() -> None:
    course, faults = library.course()
    if course or faults:
        st.subheader("This course's lessons", anchor=False)
        _cards(course)
        for fault in faults:
            st.warning(md(fault))
    st.subheader("Built-in lessons" if course or faults else "Lessons", anchor=False)
    _cards(library.LESSONS)
    help = "Make one with Save, at the top right of a teaching page or Compare."
    file_control("Open a lesson file", help, _open)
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
        with columns[position % _COLUMNS].container(border=True, gap="xxsmall", height="stretch"):
            st.page_link(
                f"pages/{lesson.page}.py",
                label=f":primary[**{number}{md(lesson.question)}**]",
                query_params={library.LESSON_KEY: key},
            )
            st.markdown(with_bold(lesson.task))
            if lesson.needs:
                st.caption(f"It needs the file {md(lesson.needs.name)}.")
