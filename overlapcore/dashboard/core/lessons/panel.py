"""The open lesson, in the sidebar."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.core.lessons.lesson_file import Lesson
from overlapcore.dashboard.core.lessons.library import LESSON_KEY
from overlapcore.dashboard.core.markdown import md, with_bold
from overlapcore.dashboard.core.page import session


def show(lesson: Lesson, slot: DeltaGenerator, reminder: DeltaGenerator) -> None:
    question, task = f":primary[**{md(lesson.question)}**]", with_bold(lesson.task)
    # Shown only while the sidebar is closed, as it is on a phone.
    hint = " The answer is in the sidebar." if lesson.answer else ""
    reminder.markdown(f"{question} {task}{hint}")
    with slot, st.container(gap="xsmall"):
        st.markdown(question)
        if task:
            st.markdown(task)
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            if lesson.answer:
                st.popover("Answer", type="primary").markdown(with_bold(lesson.answer), width=380)
            st.button("Close", type="tertiary", on_click=close)


def close() -> None:
    session().change({LESSON_KEY: None})
