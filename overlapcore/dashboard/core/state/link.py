"""A visitor's settings, kept as the text of a URL's query, so that a link holds them all."""

import time
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from overlapcore.dashboard.core.state.visitor import session

VERSION = "1"
DATA_BOUND = "data."
"""The prefix of keys that refer to a class or a column. They are dropped when the data changes."""

CHOSEN = "chosen"
"""Lists the keys that are choices. The rest are defaults. Without it, all are choices."""
MOST_SETTINGS = 200
LONGEST_TEXT = 300
_EVERYTHING = "*"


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
    example: dict[str, str] = field(default_factory=dict)
    """The page's own defaults for the data, while none of those settings is chosen."""
    read: set[str] = field(default_factory=set)
    """The keys that the page read outside its live plot. A change to one needs a rerun."""
    draws_controls: bool = True

    def for_plot(self) -> "Link":
        """The same settings, for a live plot to read."""
        return replace(self, read=set(), draws_controls=False)

    def snapshot(self) -> "Link":
        """As `for_plot`, but later changes on either side do not reach the other."""
        example = self.example  # Read first: `choose` empties it last.
        return Link(dict(self.chosen), page=self.page, example=example, draws_controls=False)

    def choose(self, key: str, text: str) -> None:
        """Changing a part of the example chooses the rest of it, which then carries too."""
        if key in self.example:
            self.chosen |= self.example | {key: text}
            self.example = {}
        self.chosen[key] = text

    def depend_on_everything(self) -> None:
        self.read.add(_EVERYTHING)

    def page_depends_on(self, key: str) -> bool:
        return key in self.read or _EVERYTHING in self.read

    @property
    def query(self) -> str:
        """The page's address. It spells out the defaults too, and says which they are."""
        settings = self.offered | self.used | self.chosen
        marks = {CHOSEN: ",".join(sorted(self.chosen)) or "none"}
        return urlencode({"v": VERSION} | settings | marks, safe=",")

    @property
    def choices(self) -> dict[str, str]:
        """The query for a link to another page, which has its own defaults."""
        self.depend_on_everything()
        return {"v": VERSION} | dict(sorted(self.chosen.items()))

    def address(self) -> dict[str, object]:
        """The message for the address bar. Its time tells the browser which message is newest."""
        return {"page": self.page, "query": self.query, "time": time.time()}

    def forget_data_bound(self) -> None:
        for settings in (self.chosen, self.used, self.offered):
            for key in data_bound(settings):
                del settings[key]


def data_bound(settings: dict[str, str]) -> dict[str, str]:
    return {key: text for key, text in dict(settings).items() if key.startswith(DATA_BOUND)}


def visitor_link() -> Link:
    return session().setdefault("link", Link())


def open_page(page: str) -> bool:
    """Start a run, and say whether the visitor has just arrived, by a link or by Back.

    Arriving by a URL that has a query replaces the settings.
    """
    link, context = visitor_link(), get_script_run_ctx()
    link.used.clear()
    link.read.clear()
    arrived = page != link.page or bool(context and context.is_history_navigation)
    if arrived:
        link.offered = {}
        if st.query_params:
            _read_address(link)
    link.page = page
    return arrived


def _read_address(link: Link) -> None:
    # Mail and chat programs often turn a link's "&" into "&amp;".
    query = {key.removeprefix("amp;"): text for key, text in st.query_params.to_dict().items()}
    if query.pop("v", VERSION) != VERSION:
        link.damaged.append("the link's version")
    marks = query.pop(CHOSEN, None)
    pairs = list(query.items())[:MOST_SETTINGS]
    settings = {key[:LONGEST_TEXT]: text[:LONGEST_TEXT] for key, text in pairs}
    chosen = set(settings if marks is None else marks.split(","))
    link.chosen = {key: text for key, text in settings.items() if key in chosen}
    # After Back the defaults are today's, and differ only if the visitor's table has changed.
    if link.page is None:
        link.offered = {key: text for key, text in settings.items() if key not in chosen}
