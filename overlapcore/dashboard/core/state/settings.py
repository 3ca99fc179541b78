"""Kinds of setting. Each knows its URL text, its valid values, and what choosing one changes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.state.link import DATA_BOUND, LONGEST_TEXT, Changes, Link

T = TypeVar("T")

MOST_NUMBERS = 12
# A logarithmic slider's round numbers in each decade, in hundredths. A long range takes fewer.
_FINE_DECADE = (*range(100, 200, 5), *range(200, 500, 10), *range(500, 1000, 25))
_COARSE_DECADE = (*range(100, 200, 10), *range(200, 500, 25), *range(500, 1000, 50))


@dataclass(frozen=True)
class Setting(ABC, Generic[T]):
    """A value that carries across pages and lives in the URL under `key`."""

    key: str
    label: str
    help: str
    default: T
    resets: tuple[str, ...] = field(default=(), kw_only=True)
    """The keys of the choices that a new value drops."""
    sets: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)
    """The keys and texts of the choices that a new value makes too."""
    in_address: ClassVar[bool] = True

    @abstractmethod
    def parse(self, text: str) -> T:
        """The value that the text stands for. Raises ValueError if there is none."""

    def format(self, value: T) -> str:
        return str(value)

    def in_words(self, value: T) -> str:
        """A value as its control shows it."""
        return self.format(value)

    def chosen_text(self, link: Link) -> str | None:
        """The visitor's choice, or a default of the link's that is no longer the default."""
        if self.key in link.chosen:
            return link.chosen[self.key]
        text = link.defaults.get(self.key)
        return None if text == link.example.get(self.key, self.format(self.default)) else text

    def value_in(self, link: Link) -> T:
        """A text that cannot be read gives the default."""
        for text in (self.chosen_text(link), link.example.get(self.key)):
            if text is not None:
                with suppress(ValueError):
                    return self.parse(text)
        return self.default

    def changes(self, link: Link, value: T) -> Changes:
        """Changing a part of the example chooses the rest of it, which then carries too."""
        example = link.example if self.key in link.example else {}
        return {
            **example,
            **dict.fromkeys(self.resets),
            **dict(self.sets),
            self.key: self.format(value),
        }


class Text(Setting[str]):
    """Any short text. The empty one is no choice."""

    def parse(self, text: str) -> str:
        return text if len(text) <= LONGEST_TEXT else ""

    def changes(self, link: Link, value: str) -> Changes:
        return {self.key: value or None}


@dataclass(frozen=True)
class Number(Setting[float]):
    """A number in a range. With a whole-number step, it is an int."""

    low: float
    high: float
    step: float
    log: bool = False
    """Its slider is logarithmic, and stops at round numbers in place of steps."""
    style: str = "{:g}"
    plays: bool = False
    """Its slider has a Play button."""
    refits: bool = True
    """False if it only chooses what to show of a fitted model, and so needs no draft."""
    folded: bool = False
    """Its slider is under More settings, and beside the plot only while the sidebar is closed."""
    zero_means: str = ""
    """If 0 stands for no number, the word that its empty box shows."""
    gloss: str = ""
    """What a technical label means, in a few words. It stays in view where the help has no room."""

    def parse(self, text: str) -> float:
        value = int(text) if isinstance(self.step, int) else float(text)
        if not self.low <= value <= self.high:
            raise ValueError(text)
        return value

    def format(self, value: float) -> str:
        return f"{value:.12g}"

    def shown(self, value: float) -> str:
        """A value as its slider writes it."""
        return self.style.format(value)

    def in_words(self, value: float) -> str:
        return self.zero_means if self.zero_means and not value else self.shown(value)

    def stops(self) -> list[float]:
        """The values that its slider can take, from left to right."""
        if not self.log:
            count = round((self.high - self.low) / self.step)
            return [round(self.low + position * self.step, 10) for position in range(count + 1)]
        first, last = (math.floor(math.log10(end)) for end in (self.low, self.high))
        decade = _FINE_DECADE if last - first <= 2 else _COARSE_DECADE
        values = (
            float(f"{each}e{power - 2}") for power in range(first, last + 1) for each in decade
        )
        return [value for value in values if self.low <= value <= self.high]

    def slider(self, value: float) -> dict[str, Any]:
        """What the browser needs to draw a slider. A link's value may lie between two stops."""
        stops, texts, labels = _track(self)
        position = int(np.abs(stops - value).argmin())
        about = {"key": self.key, "label": self.label, "help": self.help, "gloss": self.gloss}
        track = {"stops": texts, "labels": labels, "plays": self.plays}
        return about | track | {"position": position, "shown": self.shown(value)}


@lru_cache(256)
def _track(setting: Number) -> tuple[Floats, list[str], list[str]]:
    """A slider's stops: as numbers, as URL text, and as they are shown."""
    stops = setting.stops()
    return np.array(stops), list(map(setting.format, stops)), list(map(setting.shown, stops))


@dataclass(frozen=True)
class Switch(Setting[bool]):
    def parse(self, text: str) -> bool:
        return bool(("0", "1").index(text))

    def format(self, value: bool) -> str:
        return str(int(value))

    def in_words(self, value: bool) -> str:
        return "on" if value else "off"


@dataclass(frozen=True)
class Choice(Setting[str]):
    """One of several options, given as URL text → what the control shows."""

    options: Mapping[str, str]

    def parse(self, text: str) -> str:
        if text not in self.options:
            raise ValueError(text)
        return text

    def in_words(self, value: str) -> str:
        return self.options[value]


@dataclass(frozen=True)
class LenientChoice(Choice):
    """A choice whose options vary by run or page. An unknown one silently gives the default."""

    def parse(self, text: str) -> str:
        return text if text in self.options else self.default


@dataclass(frozen=True)
class Choices(Setting[tuple[str, ...]]):
    """Any number of the options."""

    options: Mapping[str, str]

    def parse(self, text: str) -> tuple[str, ...]:
        chosen = tuple(dict.fromkeys(text.split(","))) if text else ()
        if not set(chosen) <= set(self.options):
            raise ValueError(text)
        return chosen

    def format(self, value: tuple[str, ...]) -> str:
        return ",".join(value)

    def in_words(self, value: tuple[str, ...]) -> str:
        return ", ".join(self.options[each] for each in value) or "none"


@dataclass(frozen=True)
class NumberList(Setting[tuple[float, ...]]):
    """Some numbers in a range, picked or typed. They are shown `scale` times as large."""

    low: float
    high: float
    suggested: tuple[float, ...]
    unit: str
    scale: float = 1

    def parse(self, text: str) -> tuple[float, ...]:
        values = {float(part) for part in text.split(",") if part}
        if len(values) > MOST_NUMBERS or not all(self.low <= v <= self.high for v in values):
            raise ValueError(text)
        return tuple(sorted(values))

    def format(self, value: tuple[float, ...]) -> str:
        return ",".join(f"{number:.12g}" for number in value)

    def shown(self, values: Sequence[float]) -> list[str]:
        return [f"{value * self.scale:g}{self.unit}" for value in values]


def pick(key: str, label: str, help: str, names: Sequence[str], default: int = 0) -> Choice:
    """A choice among the selected data's classes or columns. Its value is a position, as text.

    The URL holds the position, so that a link never spells out what is in a private table.
    """
    options = {str(position): name for position, name in enumerate(names)}
    return Choice(DATA_BOUND + key, label, help, str(default), options)


@dataclass(frozen=True)
class _Axis(Choice):
    other: Choice | None = field(default=None, compare=False)
    taken: str | None = None
    """What a link gives both axes, if this is the one that gives way."""

    def parse(self, text: str) -> str:
        return self.default if text == self.taken else super().parse(text)

    def changes(self, link: Link, value: str) -> Changes:
        """Choosing what the other axis has swaps the two. Either way both are now chosen, since
        another page's default for the other might be the same.
        """
        assert self.other
        kept = self.other.value_in(link)
        return {self.key: value, self.other.key: self.value_in(link) if kept == value else kept}


def pick_axes(
    link: Link, keys: tuple[str, str], what: str, names: Sequence[str], default: tuple[int, int]
) -> tuple[Choice, Choice]:
    """The two settings that choose what a picture's axes show. They never give the same."""
    across = pick(keys[0], "Across", f"The {what} on the horizontal axis.", names, default[0])
    up = pick(keys[1], "Up", f"The {what} on the vertical axis.", names, default[1])
    across, up = _Axis(**vars(across)), _Axis(**vars(up))
    if (both := across.value_in(link)) == up.value_in(link):
        if across.chosen_text(link) == both:
            up = replace(
                up, taken=both, default=across.default if both == up.default else up.default
            )
        else:
            across = replace(across, default=up.default)
    return replace(across, other=up), replace(up, other=across)


def pick_features(
    link: Link, names: Sequence[str], default: tuple[int, int]
) -> tuple[Choice, Choice]:
    """The settings that choose a picture's features. Every page shares the choice."""
    return pick_axes(link, ("x", "y"), "feature", names, default)
