"""Save as a lesson: the form, and the lesson that it makes of the page's present state."""

import re
from contextlib import suppress
from typing import Any

import streamlit as st

from overlapcore.dashboard.core.lessons import library
from overlapcore.dashboard.core.lessons.lesson_file import (
    LONGEST,
    RESERVED,
    CarriedPainting,
    CarriedTable,
    Lesson,
    NeededFile,
    Value,
    make_lesson,
    write_lesson,
)
from overlapcore.dashboard.core.markdown import for_page, md
from overlapcore.dashboard.core.state import own_data, selected_data
from overlapcore.dashboard.core.state.link import visitor_link
from overlapcore.dashboard.core.state.own_data import PAINTED, UPLOADED
from overlapcore.dashboard.core.state.selected_data import DATA
from overlapcore.data.generators import GENERATORS
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.plotting.projection import has_own_units
from overlapcore.text import quoted


def form(page: str) -> None:
    """Call after the page has run, when the link holds every setting that it used."""
    texts = {
        "question": st.text_input("The lesson's question", **_box("question")),
        "task": st.text_area("Task", height=68, placeholder="What to try", **_box("task")),
        "answer": st.text_area("Answer", height=68, **_box("answer")),
    }
    other_data = st.multiselect(
        "Other data that the task uses",
        [*GENERATORS, *CATALOGUE],
        format_func=DATA.options.__getitem__,
        placeholder="None",
        help="Choosing any other data closes the lesson.",
        key="lesson-other-data",
        persist_state="session",
    )
    table, with_rows = selected_data.own_table(), True
    if table and table.kind == UPLOADED:
        with_rows = st.checkbox(
            f"Put the rows of {md(table.title)} in the lesson",
            help="Anybody with the lesson can then read them. Ignored columns stay behind. "
            "Otherwise the lesson names the file, and each student uploads it.",
            key=f"lesson-rows-{table.id}",
            persist_state="session",
        )
    refusal = st.empty()  # Under the button, it would be out of view.
    if st.button("Save as a lesson", icon=":material/download:"):
        try:
            lesson = _present_lesson(page, texts, other_data, with_rows=with_rows)
            text = write_lesson(lesson).decode()
        except InputError as error:
            refusal.error(f"The lesson cannot be saved. {for_page(error)}")
        else:
            words = re.findall(r"\w+", lesson.question.lower())
            library.ask_browser(name=f"{'-'.join(words)[:60] or 'lesson'}.toml", text=text)


def _box(field: str) -> dict[str, Any]:
    return {"key": f"lesson-{field}", "max_chars": LONGEST[field], "persist_state": "session"}


def _present_lesson(
    page: str, texts: dict[str, str], other_data: list[str], *, with_rows: bool
) -> Lesson:
    link, data = visitor_link(), selected_data.dataset(even_unfinished=True)
    listed = {part for text in link.used.values() for part in text.split(",")}
    if studied := [table.title for table in own_data.tables() if table.id in listed]:
        raise InputError(f"A study in a lesson takes only named sets. Remove {quoted(studied)}.")
    chosen = link.example | {DATA.key: DATA.value} | link.chosen
    state = {key: _typed(text) for key, text in (link.used | chosen).items() if key not in RESERVED}
    settings = {key: value for key, value in state.items() if key in chosen}
    fields: dict[str, Any] = {"defaults": {k: v for k, v in state.items() if k not in chosen}}
    if table := selected_data.own_table():
        del settings[DATA.key]
        if has_own_units(data):
            fields["painting"] = CarriedPainting.of(data)
        elif with_rows:
            fields["table"] = CarriedTable.of(data)
        else:
            fields["needs"] = NeededFile(name=data.name, id=table.id, reading=data.source.options)
    if page == "overlap" and ("painting" in fields or settings.get(selected_data.PAINT.key)):
        other_data = [*other_data, PAINTED]  # A stroke starts the student's own painting.
    return make_lesson(page=page, **texts, other_data=other_data, settings=settings, **fields)


def _typed(text: str) -> Value:
    """A number without quotes, for whoever edits the file."""
    for kind in (int, float):
        with suppress(ValueError, OverflowError):
            if f"{kind(text):.12g}" == text:
                return kind(text)
    return text
