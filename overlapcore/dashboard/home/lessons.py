"""The Home page's lessons."""

import streamlit as st

from overlapcore.dashboard.core.lessons import LESSONS, Lesson


def lesson_cards(columns: int = 3) -> None:
    """Every lesson, as a link."""
    lessons = list(LESSONS.values())
    for start in range(0, len(lessons), columns):
        for number, column in enumerate(st.columns(columns, border=True), start=start + 1):
            if number <= len(lessons):
                with column, st.container(gap="xxsmall"):
                    _card(number, lessons[number - 1])


def _card(number: int, lesson: Lesson) -> None:
    label = f":primary[**{number}\\. {lesson.question}**]"
    st.page_link(f"pages/{lesson.page}.py", label=label, query_params=lesson.query)
    st.markdown(lesson.task)
