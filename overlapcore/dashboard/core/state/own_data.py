"""A visitor's uploaded and painted tables, and the part of them that the browser saves.

Tables stay in the server's memory. Paintings, and the choices of how each file is read, are also
saved in the browser's localStorage, so they outlive the server. ``static/storage.js`` does that.
"""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import NAMESPACE_OID, uuid5

import numpy as np
import orjson
import pandas as pd
from numpy.typing import ArrayLike

from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.store import DOWNLOADS, STORE, memory_of
from overlapcore.data.dataset import Dataset, rarest_class
from overlapcore.data.generators import CLASS_NAMES, FEATURES
from overlapcore.data.generators import PAINTED as PAINTED_SOURCE
from overlapcore.text import counted, unused_name

COOKIE = "overlapcore-visitor"
UPLOADED = "uploaded"
PAINTED = "painted"
CARRIED = "lesson"
"""The rows in a lesson. They never change: a stroke on them starts a new painting."""
MOST_PAINTED_ROWS = 60_000

_SAVED_VERSION = 1
_MOST_SAVED_CHARACTERS = 5_000_000
_BROWSER = "browser"


@dataclass(frozen=True, eq=False)
class OwnTable:
    kind: str
    id: str
    """Stands for the table in a link. It finds nothing in another browser."""
    title: str
    """Only a table with the same `subject` shares it."""
    data: Dataset
    origin: Any = None
    """What its page needs to change it again: a file and its choices, or an undo history."""

    @property
    def file(self) -> str:
        """The same for every way of reading one upload."""
        return self.id.partition(".")[0] if self.kind == UPLOADED else self.id

    @property
    def subject(self) -> tuple[str | None, ...]:
        """A file that is read again for the same label takes the earlier reading's place."""
        return self.kind, self.file, self.data.source.options.sheet, self.data.label


@dataclass
class Saved:
    """The server's copy of what the browser has saved, as JSON texts by name."""

    texts: dict[str, str] = field(default_factory=dict)
    heard: bool = False

    @property
    def size(self) -> int:
        return sum(len(name) + len(text) for name, text in self.texts.items())


@dataclass(frozen=True)
class Visitor:
    """A browser, and its data. A cookie says which it is, never the URL, which people share."""

    id: str

    @classmethod
    def of(cls, cookie: object) -> "Visitor":
        """A new visitor, unless the cookie is one of ours."""
        valid = isinstance(cookie, str) and re.fullmatch(r"[0-9a-f]{48}", cookie)
        return cls(str(cookie) if valid else secrets.token_hex(24))

    def tables(self) -> list[OwnTable]:
        """The last used of each subject. An address that names an earlier one still finds it."""
        for name in self.saved.texts:
            if name.startswith(f"{PAINTED}-"):
                self.find(*name.split("-", 1))
        found = [each for each in STORE.of(self.id).values() if isinstance(each, OwnTable)]
        latest = {table.subject: table for table in found}
        return sorted(latest.values(), key=lambda table: (table.kind, table.title, table.id))

    def find(self, kind: str, id: str) -> OwnTable | None:
        """From the server's memory or else, for a painting, as the browser saved it."""
        if (table := STORE.get(self.id, f"{kind}-{id}")) or kind != PAINTED:
            return table
        try:
            saved = self.recall(f"{kind}-{id}")
            data = painted_dataset(saved["points"], list(saved["labels"]))
            return self._hold(OwnTable(kind, id, str(saved["title"]), data))
        except (KeyError, TypeError, ValueError):
            return None

    def keep(self, table: OwnTable, size: int) -> OwnTable:
        """If another table has its title, the title gains what tells the two apart."""
        others = {each.title: each for each in self.tables() if each.subject != table.subject}
        title = table.title
        if namesake := others.get(title):
            title = unused_name(f"{title}, {_difference(table.data, namesake.data)}", others)
        table = self._hold(replace(table, title=title), size)
        if table.kind == PAINTED:
            rows = {"points": table.data.X.to_numpy().tolist(), "labels": table.data.y.str.cat()}
            self.save(f"{PAINTED}-{table.id}", {"title": title} | rows)
        return table

    def keep_carried(self, id: str, data: Dataset) -> None:
        if (table := self.find(CARRIED, id)) is None or table.data is not data:
            is_painted = data.source is PAINTED_SOURCE
            name = "The lesson's painting" if is_painted else f"{data.name} (lesson)"
            self.keep(OwnTable(CARRIED, id, name, data), memory_of(data.X, data.original))

    def _hold(self, table: OwnTable, size: int = 0) -> OwnTable:
        if table.kind == PAINTED:
            # One reading for every stroke, so that their cached results can be dropped together.
            data = replace(table.data, reading=uuid5(NAMESPACE_OID, self.id + table.id))
            table, size = replace(table, data=data), size + int(data.X.size * 8 + data.y.nbytes)
        STORE.put(self.id, f"{table.kind}-{table.id}", table, size, table.data.reading)
        return table

    @property
    def saved(self) -> Saved:
        return STORE.get(self.id, _BROWSER) or Saved()

    def save(self, name: str, fields: Mapping[str, object]) -> None:
        """Have the browser save these fields."""
        saved = self.saved
        saved.texts[name] = orjson.dumps({"version": _SAVED_VERSION, **fields}).decode()
        STORE.put(self.id, _BROWSER, saved, saved.size)

    def recall(self, name: str) -> Any:
        """The fields that the browser saved, or None if it has none that this version can read."""
        try:
            fields = orjson.loads(self.saved.texts[name])
        except (KeyError, ValueError):
            return None
        is_known = isinstance(fields, dict) and fields.get("version") == _SAVED_VERSION
        return fields if is_known else None

    def hear_from_browser(self, texts: object) -> None:
        """Take what the browser has saved. The server's own texts are newer, and stay."""
        saved = self.saved
        room = _MOST_SAVED_CHARACTERS - saved.size
        for name, text in texts.items() if isinstance(texts, dict) else ():
            if isinstance(text, str) and len(name) + len(text) <= room:
                room -= len(name) + len(text)
                saved.texts.setdefault(name, text)
        saved.heard = True
        STORE.put(self.id, _BROWSER, saved, saved.size)

    def has_data(self) -> bool:
        """Whether there is anything to forget."""
        return bool(any(self.saved.texts.values()) or STORE.of(self.id).keys() - {_BROWSER})

    def remove(self, table: OwnTable) -> None:
        """Drop one table, with its earlier readings. An empty text has the browser drop its own."""
        held = STORE.of(self.id)
        gone = [name for name in held if getattr(held[name], "subject", None) == table.subject]
        if sum(each.file == table.file for each in self.tables()) == 1:
            # Also its painted rows or its choices in the browser, and its file to predict.
            gone += (name for name in (*held, *self.saved.texts) if table.file in name)
        STORE.remove(self.id, *gone)
        self.saved.texts.update(dict.fromkeys(self.saved.texts.keys() & gone, ""))

    def forget(self) -> None:
        """Drop the tables, their cached results and jobs, and the copy of what is saved."""
        for store in (STORE, DOWNLOADS):
            store.remove(self.id, *store.of(self.id))
        JOBS.forget(self.id)
        self.hear_from_browser({})


def _difference(data: Dataset, other: Dataset) -> str:
    def traits(each: Dataset) -> tuple[str, ...]:
        return (
            f"by {each.label}",
            counted(len(each.y), "row"),
            counted(each.X.shape[1], "feature"),
            f"{each.counts.get(data.positive, 0):,} “{data.positive}”",
        )

    pairs = zip(traits(data), traits(other), strict=True)
    return next((own for own, theirs in pairs if own != theirs), "another version")


def painted_dataset(points: ArrayLike, labels: ArrayLike) -> Dataset:
    X = pd.DataFrame(np.asarray(points, dtype=float).reshape(-1, 2), columns=list(FEATURES))
    y = pd.Series(np.asarray(labels), name="label", dtype="str")
    whole = len(X) == len(y) <= MOST_PAINTED_ROWS and np.isfinite(X.to_numpy()).all()
    if not (whole and y.isin(CLASS_NAMES).all()):
        raise ValueError("These rows are not a painting.")
    return Dataset(X, y, PAINTED_SOURCE, rarest_class(y) if len(y) else "")
