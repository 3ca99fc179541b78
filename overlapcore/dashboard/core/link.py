"""A visitor's settings, kept as the text of a URL's query, so that a link holds them all."""

import time
from dataclasses import dataclass, field
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

VERSION = "1"
DATA_BOUND = "data."
"""The prefix of keys that refer to a class or a column. They are dropped when the data changes."""

_CHOSEN = "chosen"
"""Lists the keys that are choices. The rest are defaults. Without it, all are choices."""
_MOST_SETTINGS = 200
_LONGEST_TEXT = 300


@dataclass
class Link:
    """Settings by key, as URL text."""

    chosen: dict[str, str] = field(default_factory=dict)
    """What the visitor set, or arrived with. It carries across pages."""
    used: dict[str, str] = field(default_factory=dict)
    """What this page read, defaults included, so that a link still works if a default changes."""
    offered: dict[str, str] = field(default_factory=dict)
    """The defaults in the address that was opened. One that differs from today's is a choice."""
    damaged: list[str] = field(default_factory=list)
    """Labels of the settings whose text could not be read."""
    page: str | None = None

    @property
    def query(self) -> str:
        """The page's address. It spells out the defaults too, and says which they are."""
        settings = self.offered | self.used | self.chosen
        marks = {_CHOSEN: ",".join(sorted(self.chosen)) or "none"}
        return urlencode({"v": VERSION} | settings | marks, safe=",")

    @property
    def choices(self) -> dict[str, str]:
        """The query for a link to another page, which has its own defaults."""
        return {"v": VERSION} | dict(sorted(self.chosen.items()))

    def address(self) -> dict[str, object]:
        """The message for the address bar. Its time tells the browser which message is newest."""
        return {"page": self.page, "query": self.query, "time": time.time()}

    def forget_data_bound(self) -> None:
        for settings in (self.chosen, self.used, self.offered):
            for key in data_bound(settings):
                del settings[key]


def data_bound(settings: dict[str, str]) -> dict[str, str]:
    return {key: text for key, text in settings.items() if key.startswith(DATA_BOUND)}


def visitor_link() -> Link:
    return st.session_state.setdefault("link", Link())


def open_page(page: str) -> None:
    """Start a run. Arriving by a URL that has a query, or by Back, replaces the settings."""
    link, context = visitor_link(), get_script_run_ctx()
    link.used.clear()
    if page != link.page or (context and context.is_history_navigation):
        link.offered = {}
        if st.query_params:
            _read_address(link)
    link.page = page


def _read_address(link: Link) -> None:
    query = st.query_params.to_dict()
    if query.pop("v", VERSION) != VERSION:
        link.damaged.append("the link's version")
    marks = query.pop(_CHOSEN, None)
    pairs = list(query.items())[:_MOST_SETTINGS]
    settings = {key[:_LONGEST_TEXT]: text[:_LONGEST_TEXT] for key, text in pairs}
    chosen = set(settings if marks is None else marks.split(","))
    link.chosen = {key: text for key, text in settings.items() if key in chosen}
    # After Back the defaults are today's, and differ only if the visitor's table has changed.
    if link.page is None:
        link.offered = {key: text for key, text in settings.items() if key not in chosen}
