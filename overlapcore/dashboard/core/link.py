"""A visitor's settings, kept as the text of a URL's query, so that a link holds them all."""

import time
from dataclasses import dataclass, field
from urllib.parse import urlencode

import streamlit as st

VERSION = "1"
DATA_BOUND = "data."
"""The prefix of keys that refer to a class or a column. They are dropped when the data changes."""

_MOST_SETTINGS = 200
_LONGEST_TEXT = 300


@dataclass
class Link:
    """Settings by key, as URL text."""

    chosen: dict[str, str] = field(default_factory=dict)
    """What the visitor set, or arrived with. It carries across pages."""
    used: dict[str, str] = field(default_factory=dict)
    """What this page read, defaults included, so that a link still works if a default changes."""
    damaged: list[str] = field(default_factory=list)
    """Labels of the settings whose text could not be read."""
    page: str | None = None

    @property
    def query(self) -> str:
        return urlencode({"v": VERSION} | self.used | self.chosen, safe=",")

    def address(self) -> dict[str, object]:
        """The message for the address bar. Its time tells the browser which message is newest."""
        return {"page": self.page, "query": self.query, "time": time.time()}

    def forget_data_bound(self) -> None:
        for settings in (self.chosen, self.used):
            for key in list(settings):
                if key.startswith(DATA_BOUND):
                    del settings[key]


def visitor_link() -> Link:
    return st.session_state.setdefault("link", Link())


def open_page(page: str) -> None:
    """Start a run. Arriving at a page by a URL that has a query replaces the settings."""
    link = visitor_link()
    link.used.clear()
    if page != link.page and st.query_params:
        pairs = list(st.query_params.to_dict().items())[:_MOST_SETTINGS]
        link.chosen = {key[:_LONGEST_TEXT]: text[:_LONGEST_TEXT] for key, text in pairs}
        if link.chosen.pop("v", VERSION) != VERSION:
            link.damaged.append("the link's version")
    link.page = page
