"""A visitor's choices, kept as the text of a URL's query, so that a link holds them all."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import urlencode

from overlapcore.dashboard.core.state.examples import example_of

VERSION = "1"
DATA_BOUND = "data."
"""The prefix of keys that refer to a class or a column. They are dropped when the data changes."""
ZOOM = f"{DATA_BOUND}zoom-"
"""The prefix of the key that holds a plot's zoom."""

PICTURE, TWO_COLUMNS = f"{DATA_BOUND}picture", "columns"
"""The key that says what a teaching page draws, and its text for the refit on two columns."""
_PAGES_THAT_REFIT = "schemes", "hyperplanes", "ensemble"

CHOSEN = "chosen"
"""Lists the keys that are choices. The rest are defaults. Without it, all are choices."""
MOST_SETTINGS = 200
LONGEST_TEXT = 500

Changes = dict[str, str | None]
"""New texts by key. None drops a choice."""


@dataclass(frozen=True)
class Link:
    """A page, and settings by key. It never changes: a choice makes a new one."""

    page: str | None = None
    """The URL's path, which is empty for Home."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """What the visitor set, or arrived with. It carries across pages."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Those that the opened address listed. One that differs from today's counts as a choice."""

    @classmethod
    def parse(cls, page: str, query: Mapping[str, str], *, with_defaults: bool = True) -> "Link":
        # Mail and chat programs often turn a link's "&" into "&amp;".
        texts = {key.removeprefix("amp;"): text for key, text in query.items()}
        marks = texts.pop(CHOSEN, None)
        if texts.get("v") == VERSION:
            del texts["v"]
        pairs = list(texts.items())[:MOST_SETTINGS]
        texts = {key[:LONGEST_TEXT]: text[:LONGEST_TEXT] for key, text in pairs}
        keys = set(texts if marks is None else marks.split(","))
        link = cls(page, {key: text for key, text in texts.items() if key in keys})
        link = replace(link, defaults={key: texts[key] for key in texts if key not in keys})
        link = link.on_named_columns()
        if not with_defaults:
            return replace(link, defaults={})
        # A link to an earlier example still opens on that data.
        example = {key: texts[key] for key in link.example if key in texts}
        return link if example.items() <= link.example.items() else link.changed(example)

    def on_named_columns(self) -> "Link":
        """An address or a lesson that names a column to draw, and no picture, means the refit."""
        named = self.data_bound.keys() & {f"{DATA_BOUND}x", f"{DATA_BOUND}y", PICTURE}
        if self.page in _PAGES_THAT_REFIT and named and PICTURE not in named:
            return self.changed({PICTURE: TWO_COLUMNS})
        return self

    @cached_property
    def example(self) -> dict[str, str]:
        """The page's own settings of the data, or none if any of those is chosen."""
        texts = example_of(self.page).texts
        return texts if texts.keys().isdisjoint(self.chosen) else {}

    @property
    def data_bound(self) -> dict[str, str]:
        texts = {**self.defaults, **self.chosen}
        return {key: text for key, text in texts.items() if key.startswith(DATA_BOUND)}

    @property
    def zooms(self) -> dict[str, str]:
        return {key: text for key, text in self.chosen.items() if key.startswith(ZOOM)}

    def changed(self, changes: Mapping[str, str | None]) -> "Link":
        chosen = {key: text for key, text in {**self.chosen, **changes}.items() if text is not None}
        defaults = {key: text for key, text in self.defaults.items() if key not in changes}
        return Link(self.page, chosen, defaults)

    def query(self, used: Mapping[str, str]) -> str:
        """The page's address. It lists the `used` defaults too, so that it outlives a change."""
        marks = {CHOSEN: ",".join(sorted(self.chosen)) or "none"}
        return urlencode({"v": VERSION, **self.defaults, **used, **self.chosen, **marks}, safe=",")
