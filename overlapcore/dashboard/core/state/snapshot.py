"""All that a page or a scene may depend on: a link, and the visitor's table that it names."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.own_data import OwnTable
from overlapcore.dashboard.core.state.settings import Setting

T = TypeVar("T")


@dataclass(frozen=True)
class Snapshot:
    """``state[NU]`` is a setting's value, and always the same. It can go to another process."""

    link: Link = field(default_factory=Link)
    table: OwnTable | None = None
    """None if the link names no table of the visitor's, or one that is not here."""
    crowded: bool = False
    """Other visitors are dragging too, so a costly number beside the picture may wait."""
    hurried: bool = False
    """A slider is moving, or the full picture is slow to come. A large table then gets a draft."""
    asked: dict[str, Setting[Any]] = field(default_factory=dict, init=False, compare=False)
    """A log of the settings that were read, for the address bar. No value depends on it."""

    def __getitem__(self, setting: Setting[T]) -> T:
        if setting.in_address:
            self.asked[setting.key] = setting
        return setting.value_in(self.link)

    def choosing(self, setting: Setting[T], value: T) -> "Snapshot":
        return replace(self, link=self.link.changed(setting.changes(self.link, value)))
