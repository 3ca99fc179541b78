"""A visitor's uploaded and painted tables, and the part of them that the browser saves.

Tables stay in the server's memory. Paintings, and the choices of how each file is read, are also
saved in the browser's localStorage, so they outlive the server. ``static/storage.js`` does that.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import NAMESPACE_OID, uuid5

import numpy as np
import orjson
import pandas as pd
import streamlit as st
from numpy.typing import ArrayLike
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.store import STORE, memory_of
from overlapcore.dashboard.core.state.visitor import visitor_id
from overlapcore.data.dataset import Dataset, rarest_class
from overlapcore.data.generators import CLASS_NAMES, FEATURES
from overlapcore.data.generators import PAINTED as PAINTED_SOURCE
from overlapcore.text import unused_name

UPLOADED = "uploaded"
PAINTED = "painted"
CARRIED = "lesson"
"""The rows in a lesson. They never change: a stroke on them starts a new painting."""
MOST_PAINTED_ROWS = 60_000

_SAVED_VERSION = 1
_MOST_SAVED_CHARACTERS = 5_000_000
_BROWSER, _FORGOTTEN = "browser", "forgotten"


@dataclass(frozen=True, eq=False)
class OwnTable:
    kind: str
    id: str
    """Stands for the table in a link. It finds nothing in another browser."""
    title: str
    """No other table of the visitor's has it."""
    data: Dataset
    origin: Any = None
    """What its page needs to change it again: a file and its choices, or an undo history."""


@dataclass
class _Browser:
    """The server's copy of what the browser has saved, as JSON texts by name."""

    texts: dict[str, str] = field(default_factory=dict)
    heard: bool = False


def tables() -> list[OwnTable]:
    for name in _browser().texts:
        if name.startswith(f"{PAINTED}-"):
            find(*name.split("-", 1))
    found = [each for each in STORE.of(visitor_id()).values() if isinstance(each, OwnTable)]
    return sorted(found, key=lambda table: (table.kind, table.title, table.id))


def find(kind: str, id: str) -> OwnTable | None:
    """From the server's memory or else, for a painting, as the browser saved it."""
    if (table := STORE.get(visitor_id(), f"{kind}-{id}")) or kind != PAINTED:
        return table
    try:
        saved = recall(f"{kind}-{id}")
        data = painted_dataset(saved["points"], list(saved["labels"]))
        return _hold(OwnTable(kind, id, str(saved["title"]), data))
    except (KeyError, TypeError, ValueError):
        return None


def keep_upload(id: str, title: str, data: Dataset, origin: object, size: int) -> OwnTable:
    return _hold(OwnTable(UPLOADED, id, _title(UPLOADED, id, title), data, origin), size)


def keep_painting(id: str | None, data: Dataset, origin: object, size: int) -> OwnTable:
    """Change the painting with this id or, without one, keep a new painting beside the others."""
    id = id or secrets.token_hex(6)
    table = _hold(OwnTable(PAINTED, id, _title(PAINTED, id, "Your painting"), data, origin), size)
    rows = {"points": data.X.to_numpy().tolist(), "labels": data.y.str.cat()}
    save(f"{PAINTED}-{id}", {"title": table.title} | rows)
    return table


def keep_carried(id: str, data: Dataset) -> None:
    if (table := find(CARRIED, id)) is None or table.data is not data:
        name = "The lesson's painting" if data.source is PAINTED_SOURCE else f"{data.name} (lesson)"
        size = memory_of(data.X, data.original)
        _hold(OwnTable(CARRIED, id, _title(CARRIED, id, name), data), size)


def file_control(label: str, help: str, receive: Callable[[str, bytes], None]) -> None:
    """An uploader that hands over its file's name and bytes, and empties."""
    # A new key is the only way to empty the control.
    count = st.session_state.get(f"received-{label}", 0)
    key = f"{label}-{count}"

    def hand_over() -> None:
        # On a busy server this may be called again, with a stand-in for the removed file.
        file, context = st.session_state[key], get_script_run_ctx()
        if isinstance(file, UploadedFile) and context:
            st.session_state[f"received-{label}"] = count + 1
            # Streamlit's own copy would outlast "Forget my data".
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            receive(file.name.replace("%22", '"'), file.getvalue())  # As browsers send it.

    st.file_uploader(label, key=key, help=help, on_change=hand_over, width=400)


def _title(kind: str, id: str, wanted: str) -> str:
    if table := find(kind, id):
        return table.title
    return unused_name(wanted, {table.title for table in tables()})


def painted_dataset(points: ArrayLike, labels: ArrayLike) -> Dataset:
    X = pd.DataFrame(np.asarray(points, dtype=float).reshape(-1, 2), columns=list(FEATURES))
    y = pd.Series(np.asarray(labels), name="label", dtype="str")
    whole = len(X) == len(y) <= MOST_PAINTED_ROWS and np.isfinite(X.to_numpy()).all()
    if not (whole and y.isin(CLASS_NAMES).all()):
        raise ValueError("These rows are not a painting.")
    return Dataset(X, y, PAINTED_SOURCE, rarest_class(y) if len(y) else "")


def _hold(table: OwnTable, size: int = 0) -> OwnTable:
    if table.kind == PAINTED:
        # One reading for every stroke, so that all their cached results can be dropped together.
        data = replace(table.data, reading=uuid5(NAMESPACE_OID, visitor_id() + table.id))
        table, size = replace(table, data=data), size + int(data.X.size * 8 + data.y.nbytes)
    STORE.put(visitor_id(), f"{table.kind}-{table.id}", table, size, table.data.reading)
    return table


def save(name: str, fields: Mapping[str, object]) -> None:
    """Have the browser save these fields."""
    browser = _browser()
    browser.texts[name] = orjson.dumps({"version": _SAVED_VERSION, **fields}).decode()
    _keep(browser)


def recall(name: str) -> Any:
    """The fields that the browser saved, or None if it has none that this version can read."""
    try:
        fields = orjson.loads(_browser().texts[name])
    except (KeyError, ValueError):
        return None
    return fields if isinstance(fields, dict) and fields.get("version") == _SAVED_VERSION else None


def heard_from_browser() -> bool:
    return _browser().heard


def message_to_browser() -> dict[str, object]:
    browser = _browser()
    forgotten = st.session_state.get(_FORGOTTEN)
    return {"texts": dict(browser.texts), "heard": browser.heard, "forgotten": forgotten}


def hear_from_browser(texts: object) -> None:
    """Take what the browser has saved. The server's own texts are newer, and stay."""
    browser = _browser()
    room = _MOST_SAVED_CHARACTERS - _length(browser)
    for name, text in texts.items() if isinstance(texts, dict) else ():
        if isinstance(text, str) and len(name) + len(text) <= room:
            room -= len(name) + len(text)
            browser.texts.setdefault(name, text)
    browser.heard = True
    _keep(browser)


def has_any() -> bool:
    """Whether there is anything to forget."""
    return bool(_browser().texts or STORE.of(visitor_id()).keys() - {_BROWSER})


def forget() -> None:
    """Drop the visitor's tables, their cached results and jobs, and what the browser saved."""
    visitor = visitor_id()
    STORE.remove(visitor, *STORE.of(visitor))
    JOBS.forget(visitor)
    _keep(_Browser(heard=True))
    # Plots and controls keep parts of a table in the session.
    for key in set(st.session_state) - {"link", "visitor"}:
        del st.session_state[key]
    st.session_state[_FORGOTTEN] = secrets.token_hex(6)


def _browser() -> _Browser:
    return STORE.get(visitor_id(), _BROWSER) or _Browser()


def _keep(browser: _Browser) -> None:
    STORE.put(visitor_id(), _BROWSER, browser, _length(browser))


def _length(browser: _Browser) -> int:
    return sum(len(name) + len(text) for name, text in browser.texts.items())
