"""The one place where a browser tab's choices live, and the only way to change them."""

import secrets
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import TypeVar

from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.own_data import OwnTable, Visitor
from overlapcore.dashboard.core.state.selected_data import table_in
from overlapcore.dashboard.core.state.settings import Setting
from overlapcore.dashboard.core.state.snapshot import Snapshot

T = TypeVar("T")


@dataclass(eq=False)
class Session:
    """Streamlit's callbacks and the live plot's socket both change it, from their own threads."""

    visitor: Visitor
    link: Link = field(default_factory=Link)
    requests: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=8))
    """The latest things that the browser was asked to do. It does each once."""
    _lock: Lock = field(default_factory=Lock)

    def update(self, change: Callable[[Link], Link]) -> None:
        with self._lock:
            self.link = change(self.link)

    def change(self, changes: Mapping[str, str | None]) -> None:
        self.update(lambda link: link.changed(changes))

    def choose(self, setting: Setting[T], value: T) -> None:
        self.update(lambda link: link.changed(setting.changes(link, value)))

    def table(self) -> OwnTable | None:
        """The selected table, if it is the visitor's own and is here."""
        return table_in(self.link, self.visitor)

    def snapshot(self) -> Snapshot:
        link = self.link
        table = table_in(link, self.visitor)
        return Snapshot(link, table and replace(table, origin=None))

    def ask_browser(self, **request: str) -> None:
        """To `open` an address, to go where this one has `moved`, or to `download` one.

        ``static/channel.js`` does it.
        """
        self.requests.append(request | {"id": secrets.token_hex(6)})
