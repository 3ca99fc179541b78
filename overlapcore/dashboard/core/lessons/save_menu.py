"""The Save menu: a web page, or a lesson made of the page's present state."""

import re
from contextlib import suppress
from typing import Any

import streamlit as st

from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.lessons.handout import web_page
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
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import channel, current, in_words, session, visitor
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.own_data import PAINTED, UPLOADED
from overlapcore.dashboard.core.state.selected_data import DATA
from overlapcore.data.generators import GENERATORS
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.plotting.projection import has_own_units
from overlapcore.text import quoted


def show(*, as_lesson: bool) -> None:
    """Filled only while it is open, which spares every other run its widgets."""
    menu = st.popover("Save", type="tertiary", key="save", on_change="rerun")
    if menu.open:
        with menu, st.container(key="save-menu", horizontal=True, gap="medium"):
            with st.container(key="save-web-page", gap="xsmall", width=220):
                _web_page_form()
            if as_lesson:
                with st.container(gap="xsmall", width=340):
                    _lesson_form()


def _web_page_form() -> None:
    run, plot = channel().run, channel().plot
    if not (plot and run.plot_sliders):
        return
    settings = {setting.label: setting for setting in run.plot_sliders}
    label = st.selectbox("The web page's slider", list(settings), key=f"handout-{list(settings)}")
    about = run.title, run.shown_data or selected_data.title(run.state)
    download_button(
        "Save as a web page",
        lambda: web_page(plot, session().snapshot(), settings[label], *about),
        f"{run.state.link.page or 'home'}-{settings[label].key}.html",
    )
    st.caption("One file that works offline. It holds the rows drawn, with their cells.")


def _lesson_form() -> None:
    st.text_input("The lesson's question", **_box("question"))
    st.text_area("Task", height=68, placeholder="What to try", **_box("task"))
    st.text_area("Answer", height=68, **_box("answer"))
    st.multiselect(
        "Other data that the task uses",
        [*GENERATORS, *CATALOGUE],
        format_func=DATA.options.__getitem__,
        placeholder="None",
        help="Choosing any other data closes the lesson.",
        key="lesson-other-data",
        persist_state="session",
    )
    if (table := current().table) and table.kind == UPLOADED:
        st.checkbox(
            f"Put the rows of {md(table.title)} in the lesson",
            help="Anybody with the lesson can then read them. Ignored columns stay behind. "
            "Otherwise the lesson names the file, and each student uploads it.",
            key=f"lesson-rows-{table.id}",
            persist_state="session",
        )
    # With a key of its own it stays enabled during the rerun that leaving a box begins.
    options = {"key": "save-lesson", "icon": ":material/download:"}
    download_button("Save as a lesson", _lesson_file, _file_name, **options)


def _lesson_file() -> bytes:
    try:
        return write_lesson(_present_lesson())
    except InputError as error:
        raise InputError(f"The lesson cannot be saved. {in_words(error)}") from error


def _file_name() -> str:
    words = re.findall(r"\w+", st.session_state["lesson-question"].lower())
    return f"{'-'.join(words)[:60] or 'lesson'}.toml"


def _box(field: str) -> dict[str, Any]:
    return {"key": f"lesson-{field}", "max_chars": LONGEST[field], "persist_state": "session"}


def _present_lesson() -> Lesson:
    """From the form as it is at the press, which may be newer than the run that drew it."""
    form, now, used = st.session_state, session().snapshot(), channel().used()
    link, data = now.link, selected_data.dataset(now, even_unfinished=True)
    page, other_data = link.page, form["lesson-other-data"]
    texts = {field: form[f"lesson-{field}"] for field in LONGEST}
    listed = {part for text in used.values() for part in text.split(",")}
    if studied := [table.title for table in visitor().tables() if table.id in listed]:
        raise InputError(f"A study in a lesson takes only named sets. Remove {quoted(studied)}.")
    chosen = {**link.example, DATA.key: now[DATA], **link.chosen}
    state = {key: _typed(text) for key, text in (used | chosen).items() if key not in RESERVED}
    settings = {key: value for key, value in state.items() if key in chosen}
    fields: dict[str, Any] = {"defaults": {k: v for k, v in state.items() if k not in chosen}}
    if table := now.table:
        del settings[DATA.key]
        if has_own_units(data):
            fields["painting"] = CarriedPainting.of(data)
        elif table.kind != UPLOADED or form.get(f"lesson-rows-{table.id}"):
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
