"""Lessons: links to prepared states, each with a question, something to try and an answer."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from overlapcore.dashboard.core.link import VERSION, visitor_link
from overlapcore.dashboard.core.selected_data import DATA
from overlapcore.dashboard.core.settings import Choice


@dataclass(frozen=True)
class Lesson:
    """One table of lessons.toml. Its text is Markdown."""

    name: str
    question: str
    page: str
    task: str
    answer: str
    settings: Mapping[str, str | float]
    other_data: Sequence[str] = ()
    """The data sets that its task asks for, besides the one that it opens on."""

    @property
    def query(self) -> dict[str, str]:
        settings = {key: str(value) for key, value in self.settings.items()}
        return {"v": VERSION, **settings, LESSON.key: self.name}


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
LESSONS = {name: Lesson(name, **table) for name, table in _TABLES.items()}
LESSON = Choice("lesson", "Lesson", "", "", {name: name for name in LESSONS})


def show_open_lesson(page: str) -> None:
    """The open lesson, if this is its page. Other data ends it: its answer would not hold."""
    # Drawn even when empty, so that the controls below keep their place.
    slot, reminder = st.sidebar.container(key="lesson"), st.container(key="lesson-reminder")
    lesson = LESSONS.get(LESSON.value) if LESSON.key in visitor_link().chosen else None
    if lesson and DATA.value not in (lesson.settings[DATA.key], *lesson.other_data):
        _close()
        return
    if lesson is None or lesson.page != page:
        return
    # Shown only while the sidebar is closed, as it is on a phone.
    reminder.markdown(f":primary[**{lesson.question}**] {lesson.task} The sidebar has the answer.")
    with slot, st.container(gap="xsmall"):
        st.markdown(f":primary[**{lesson.question}**]")
        st.markdown(lesson.task)
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            st.popover("Answer", type="primary").markdown(lesson.answer, width=380)
            st.button("Close", type="tertiary", on_click=_close)


def _close() -> None:
    link = visitor_link()
    link.chosen.pop(LESSON.key, None)
    link.used.pop(LESSON.key, None)
