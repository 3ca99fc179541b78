"""The lessons that a visitor can open, and the open one in the sidebar.

A link names a lesson by a key: a built-in lesson's name, ``course-`` and the name of a file in the
served folder, or ``file-`` and a digest of a file that this visitor opened.
"""

import hashlib
import os
import re
import secrets
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import streamlit as st

from overlapcore.dashboard.core.lessons.lesson_file import Lesson, Value, check_size, read_lesson
from overlapcore.dashboard.core.live.channel import component
from overlapcore.dashboard.core.markdown import md, with_bold
from overlapcore.dashboard.core.state import own_data
from overlapcore.dashboard.core.state.link import visitor_link
from overlapcore.dashboard.core.state.own_data import CARRIED, UPLOADED
from overlapcore.dashboard.core.state.selected_data import DATA, TABLE
from overlapcore.dashboard.core.state.store import HOURS_KEPT, STORE, memory_of
from overlapcore.dashboard.core.state.visitor import visitor_id
from overlapcore.errors import InputError
from overlapcore.paths import LESSONS_VARIABLE

LESSON_KEY = "lesson"

_COURSE, _OPENED = "course-", "file-"
_REQUEST = "lesson-request"
# Notepad adds ".txt". A name that starts with a dot is an editor's or a system's own file.
_FILE_NAME = re.compile(r"([^.].*?)\.toml(\.txt)?", re.IGNORECASE)


def _files(folder: Path) -> list[tuple[str, Path]]:
    """A folder's lesson files, each with its name without the suffix. 2 comes before 10."""
    matches = ((_FILE_NAME.fullmatch(path.name), path) for path in sorted(folder.iterdir()))
    files = [(match[1], path) for match, path in matches if match and path.is_file()]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(9), file[0].lower()))


def _load(path: Path) -> Lesson | str:
    """The lesson in a file, or what is wrong with it. A file is read again once it changes."""
    try:
        status = path.stat()
        return _read(path, status.st_size, status.st_mtime_ns)
    except OSError as error:
        return f"{error.strerror}."


@lru_cache(256)
def _read(path: Path, size: int, _changed: int) -> Lesson | str:
    try:
        check_size(size)
        return read_lesson(path.read_bytes())
    except InputError as error:
        return str(error)


LESSONS = {
    name.partition("-")[2]: read_lesson(path.read_bytes())
    for name, path in _files(Path(__file__).with_name("built_in_lessons"))
}
"""The built-in lessons. The number in a file's name gives their order, and is not in links."""


def course() -> tuple[dict[str, Lesson], list[str]]:
    """The served folder's lessons by key, and a sentence for each file that cannot be used."""
    try:
        folder = os.environ.get(LESSONS_VARIABLE)
        files = _files(Path(folder)) if folder else []
    except OSError as error:
        return {}, [f"The folder of lessons cannot be read: {error.strerror}."]
    lessons, faults = {}, []
    for name, path in files:
        key = _COURSE + name
        found = "Another file has the same name." if key in lessons else _load(path)
        if isinstance(found, Lesson):
            lessons[key] = found
        else:
            faults.append(cannot_open(path.name, found))
    return lessons, faults


def cannot_open(name: str, cause: object) -> str:
    return f"The lesson “{name}” cannot be opened. {cause}"


def opened() -> dict[str, Lesson]:
    """The lessons whose files this visitor opened."""
    mine = STORE.of(visitor_id())
    return {key: mine[key] for key in sorted(mine) if key.startswith(_OPENED)}


def keep(content: bytes) -> tuple[str, Lesson]:
    """Read a file, and keep its lesson for this visitor alone."""
    key, lesson = _OPENED + hashlib.sha256(content).hexdigest()[:12], read_lesson(content)
    rows = memory_of(lesson.data.X, lesson.data.original) if lesson.data else 0
    STORE.put(visitor_id(), key, lesson, len(content) + rows)
    return key, lesson


def find(key: str) -> Lesson | None:
    """A key is only ever compared with others. It never becomes part of a path."""
    if key.startswith(_OPENED):
        return STORE.get(visitor_id(), key)
    return (course()[0] if key.startswith(_COURSE) else LESSONS).get(key)


def query(key: str, lesson: Lesson) -> dict[str, str]:
    """The settings that a lesson opens on, as URL text."""
    settings = _as_text(lesson.settings)
    if lesson.needs:
        settings |= {DATA.key: UPLOADED, TABLE: lesson.needs.id}
    elif lesson.data:
        settings |= {DATA.key: CARRIED, TABLE: key}
    return settings | {LESSON_KEY: key}


def _as_text(values: dict[str, Value]) -> dict[str, str]:
    return {key: each if isinstance(each, str) else f"{each:.12g}" for key, each in values.items()}


def prepare(*, arrived: bool) -> None:
    """Start a run. A link that names only a lesson gets its settings, and its rows are at hand."""
    chosen = visitor_link().chosen
    if lesson := find(key := chosen.get(LESSON_KEY, "")):
        if arrived and chosen.keys() == {LESSON_KEY}:
            chosen |= query(key, lesson)
            visitor_link().offered = _as_text(lesson.defaults)
        if lesson.needs and own_data.recall(reading := f"reading-{lesson.needs.id}") is None:
            # The Data page then reads the file as the lecturer had it read.
            own_data.save(reading, {"options": asdict(lesson.needs.reading)})
    # The rows outlast the lesson: a student may close it, and carry on with them.
    if chosen.get(DATA.key) == CARRIED:
        carrier = find(id := chosen.get(TABLE, ""))
        if carrier and carrier.data:
            own_data.keep_carried(id, carrier.data)


def open_lesson() -> Lesson | None:
    """The link's lesson. Other data ends it, because its answer would not hold."""
    link = visitor_link()
    if (lesson := find(key := link.chosen.get(LESSON_KEY, ""))) is None:
        return None
    own, name = query(key, lesson), DATA.value
    # After the dot comes how a file is read, which the student may change.
    table, now = (each.get(TABLE, "").partition(".")[0] for each in (own, link.chosen))
    if name in lesson.other_data or (name == own[DATA.key] and table in ("", now)):
        return lesson
    close()
    st.toast("The lesson has closed, because it is about other data.")
    return None


def why_missing() -> str | None:
    """If the link names a lesson that cannot be found, a sentence that says so."""
    key = visitor_link().chosen.get(LESSON_KEY)
    if key is None or find(key):
        return None
    if key.startswith(_OPENED):
        return (
            "This link's lesson is not here. Open its file on Home. The server keeps it only for "
            f"the browser that opened it, for {HOURS_KEPT} hours or until a restart."
        )
    return "This link's lesson is not on this server. Home lists the lessons that are."


def show(lesson: Lesson | None, page: str) -> None:
    """The open lesson, if this is its page."""
    # Drawn even when empty, so that the controls below keep their place.
    slot, reminder = st.sidebar.container(key="lesson"), st.container(key="lesson-reminder")
    if lesson is None or lesson.page != page:
        return
    question, task = f":primary[**{md(lesson.question)}**]", with_bold(lesson.task)
    # Shown only while the sidebar is closed, as it is on a phone.
    hint = " The sidebar has the answer." if lesson.answer else ""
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
    visitor_link().chosen.pop(LESSON_KEY, None)


def ask_browser(**request: str) -> None:
    """Have the browser go to an `address`, or download a `text` under a `name`."""
    st.session_state[_REQUEST] = request | {"id": secrets.token_hex(6)}


def tell_browser() -> None:
    """End a run by passing on what was asked. ``static/lessons.js`` does it."""
    component("lessons")(key="lesson-requests", data=st.session_state.pop(_REQUEST, {}))
