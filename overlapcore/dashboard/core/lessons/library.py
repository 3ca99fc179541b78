"""The lessons that a visitor can open.

A link names a lesson by a key: a built-in lesson's name, ``course-`` and the name of a file in the
served folder, or ``file-`` and a digest of a file that this visitor opened.
"""

import hashlib
import os
import re
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from overlapcore.dashboard.core.lessons.lesson_file import Lesson, Value, check_size, read_lesson
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.moved import moved
from overlapcore.dashboard.core.state.own_data import CARRIED, UPLOADED, Visitor
from overlapcore.dashboard.core.state.selected_data import DATA, TABLE
from overlapcore.dashboard.core.state.store import HOURS_KEPT, STORE, memory_of
from overlapcore.errors import InputError
from overlapcore.paths import LESSONS_VARIABLE

LESSON_KEY = "lesson"

_COURSE, _OPENED = "course-", "file-"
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


def opened(visitor: Visitor) -> dict[str, Lesson]:
    """The lessons whose files this visitor opened."""
    mine = STORE.of(visitor.id)
    return {key: mine[key] for key in sorted(mine) if key.startswith(_OPENED)}


def keep(content: bytes, visitor: Visitor) -> tuple[str, Lesson]:
    """Read a file, and keep its lesson for this visitor alone."""
    key, lesson = _OPENED + hashlib.sha256(content).hexdigest()[:12], read_lesson(content)
    rows = memory_of(lesson.data.X, lesson.data.original) if lesson.data else 0
    STORE.put(visitor.id, key, lesson, len(content) + rows)
    return key, lesson


def find(key: str, visitor: Visitor) -> Lesson | None:
    """A key is only ever compared with others. It never becomes part of a path."""
    if key.startswith(_OPENED):
        return STORE.get(visitor.id, key)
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


def lesson_in(link: Link, visitor: Visitor) -> Lesson | None:
    return find(link.chosen.get(LESSON_KEY, ""), visitor)


def expanded(link: Link, visitor: Visitor) -> Link:
    """A link that names only a lesson gets its settings."""
    if link.chosen.keys() == {LESSON_KEY} and (lesson := lesson_in(link, visitor)):
        chosen = query(link.chosen[LESSON_KEY], lesson)
        return Link(link.page, chosen, _as_text(lesson.defaults)).on_named_columns()
    return link


def page_of(lesson: Lesson) -> str | None:
    """The page that it ends up on, which differs from its own if its tab has moved."""
    link = Link(lesson.page, _as_text(lesson.settings))
    return (moved(link) or link).page


def hand_over(link: Link, visitor: Visitor) -> None:
    """Give the visitor the rows that the link's lesson carries, or the way to read its file."""
    needs = lesson.needs if (lesson := lesson_in(link, visitor)) else None
    if needs and visitor.recall(reading := f"reading-{needs.id}") is None:
        visitor.save(reading, {"options": asdict(needs.reading)})
    # The rows outlast the lesson: a student may close it, and carry on with them.
    if link.chosen.get(DATA.key) == CARRIED:
        carrier = find(id := link.chosen.get(TABLE, ""), visitor)
        if carrier and carrier.data:
            visitor.keep_carried(id, carrier.data)


def is_about_other_data(link: Link, visitor: Visitor) -> bool:
    """Whether the link has a lesson whose answer would not hold for the link's data."""
    if (lesson := lesson_in(link, visitor)) is None:
        return False
    own, name = query(link.chosen[LESSON_KEY], lesson), DATA.value_in(link)
    # After the dot comes how a file is read, which the student may change.
    table, now = (each.get(TABLE, "").partition(".")[0] for each in (own, link.chosen))
    return not (name in lesson.other_data or (name == own[DATA.key] and table in ("", now)))


def why_missing(link: Link, visitor: Visitor) -> str | None:
    """If the link names a lesson that cannot be found, a sentence that says so."""
    key = link.chosen.get(LESSON_KEY)
    if key is None or find(key, visitor):
        return None
    if key.startswith(_OPENED):
        return (
            "This link's lesson is not here. Open its file on Home. The server keeps it only for "
            f"the browser that opened it, for {HOURS_KEPT} hours or until a restart."
        )
    return "This link's lesson is not on this server. Home lists the lessons that are."
