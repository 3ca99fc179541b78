"""Lessons: links to prepared states, each with a question, something to try and an answer."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from overlapcore.dashboard.core.link import VERSION, visitor_link
from overlapcore.dashboard.core.settings import Choice


@dataclass(frozen=True)
class Lesson:
    """One table of lessons.toml. Its words are Markdown."""

    name: str
    question: str
    page: str
    task: str
    answer: str
    settings: Mapping[str, str | float]

    @property
    def query(self) -> dict[str, str]:
        settings = {key: str(value) for key, value in self.settings.items()}
        return {"v": VERSION, **settings, LESSON.key: self.name}


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
LESSONS = {name: Lesson(name, **table) for name, table in _TABLES.items()}
LESSON = Choice("lesson", "Lesson", "", "", {name: name for name in LESSONS})


def cards(columns: int = 3) -> None:
    """Every lesson, as a link."""
    lessons = list(LESSONS.values())
    for start in range(0, len(lessons), columns):
        for number, column in enumerate(st.columns(columns, border=True), start=start + 1):
            if number <= len(lessons):
                with column, st.container(gap="xxsmall"):
                    _card(number, lessons[number - 1])


def sidebar(page: str) -> None:
    """The open lesson, if this is its page."""
    # A slot that is always there, so that the controls below keep their place.
    slot = st.container(key="lesson")
    lesson = LESSONS.get(LESSON.value) if LESSON.key in visitor_link().chosen else None
    if lesson is None or lesson.page != page:
        return
    with slot, st.container(gap="xsmall"):
        st.markdown(f":primary[**{lesson.question}**]")
        st.markdown(lesson.task)
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            st.popover("Answer", type="primary").markdown(lesson.answer, width=380)
            st.button("Close", type="tertiary", on_click=_close)


def _close() -> None:
    visitor_link().chosen.pop(LESSON.key, None)


def _card(number: int, lesson: Lesson) -> None:
    label = f":primary[**{number}\\. {lesson.question}**]"
    st.page_link(f"pages/{lesson.page}.py", label=label, query_params=lesson.query)
    st.markdown(lesson.task)
