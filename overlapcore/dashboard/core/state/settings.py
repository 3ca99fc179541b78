"""Kinds of setting. Each knows its URL text, its valid values and its control."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Generic, TypeVar
from uuid import uuid4

import streamlit as st

from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.state.link import DATA_BOUND, visitor_link
from overlapcore.text import unused_name

T = TypeVar("T")

_MOST_NUMBERS = 12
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

    @abstractmethod
    def parse(self, text: str) -> T:
        """The value that the text stands for. Raises ValueError if there is none."""

    def format(self, value: T) -> str:
        return str(value)

    @property
    def value(self) -> T:
        link = visitor_link()
        link.read.add(self.key)
        value = self.parse(link.example[self.key]) if self.key in link.example else self.default
        if (offered := link.offered.pop(self.key, None)) not in (None, self.format(value)):
            link.chosen.setdefault(self.key, offered)
        if self.key in link.chosen:
            try:
                value = self.parse(link.chosen[self.key])
            except ValueError:
                del link.chosen[self.key]
                link.damaged.append(self.label)
        link.used[self.key] = self.format(value)
        return value

    def set(self, value: T) -> None:
        visitor_link().choose(self.key, self.format(value))

    def _control(self, widget: Callable[..., Any], shown: Any, **options: Any) -> T:
        """Draw a Streamlit widget that shows this setting and writes back to it.

        `options` must also make `shown` the widget's default. Session state reaches the browser
        only once, so a widget that mounts later, as in a popover, would start on its own default.
        """
        if visitor_link().draws_controls:
            state = self._widget_state(shown, self._changed)
            widget(md(self.label), help=md(self.help), **state, **options)
        return self.value

    def _widget_state(self, shown: Any, changed: Callable[[Any], None]) -> dict[str, Any]:
        """A widget's key and callback.

        If anything but the widget changes the value, a message with the old value may be on its
        way, and would count as the visitor's choice. So the setting then gets a new widget.
        """
        state, name = st.session_state, f"widget-of-{self.key}"
        key, appearance = state.get(name, (f"setting-{self.key}", self._appearance))
        if appearance != self._appearance:
            key = f"setting-{self.key}--{uuid4().hex}"
        state[name] = key, self._appearance
        if state.get(key) != shown:
            state[key] = shown

        def on_change() -> None:
            if key == state.get(name, (key,))[0]:
                changed(state[key])
                state[name] = key, self._appearance

        return {"key": key, "on_change": on_change}

    @property
    def _appearance(self) -> object:
        return self.value

    def _changed(self, value: T) -> None:
        self.set(value)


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

    def slider(self) -> dict[str, Any]:
        """What the browser needs to draw a slider. A link's value may lie between two stops."""
        value, (stops, texts, labels) = self.value, _track(self)
        position = min(range(len(stops)), key=lambda each: abs(stops[each] - value))
        about = {"key": self.key, "label": self.label, "help": self.help, "plays": self.plays}
        track = {"stops": texts, "labels": labels}
        return about | track | {"position": position, "shown": self.shown(value)}

    def box(self, **options: Any) -> float:
        kind = type(self.step)
        shown = kind(self.value)
        bounds = {"min_value": kind(self.low), "max_value": kind(self.high), "step": self.step}
        return self._control(st.number_input, shown, value=shown, **bounds, **options)


@lru_cache(256)
def _track(setting: Number) -> tuple[list[float], list[str], list[str]]:
    """A slider's stops: as numbers, as URL text, and as they are shown."""
    stops = setting.stops()
    return stops, list(map(setting.format, stops)), list(map(setting.shown, stops))


@dataclass(frozen=True)
class Switch(Setting[bool]):
    def parse(self, text: str) -> bool:
        return bool(("0", "1").index(text))

    def format(self, value: bool) -> str:
        return str(int(value))

    def toggle(self, **options: Any) -> bool:
        return self._control(st.toggle, self.value, value=self.value, **options)


@dataclass(frozen=True)
class Choice(Setting[str]):
    """One of several options, given as URL text → what the control shows."""

    options: Mapping[str, str]

    def parse(self, text: str) -> str:
        if text not in self.options:
            raise ValueError(text)
        return text

    @property
    def _appearance(self) -> object:
        """A list goes on showing its option's old text after that option is renamed."""
        return self.value, self.options.get(self.value)

    def _changed(self, value: str) -> None:
        # The browser sends an option's text, which may be of an option that has been renamed since.
        if value in self.options:
            self.set(value)

    def select(self, **options: Any) -> str:
        return self._listed(st.selectbox, **options)

    def radio(self) -> str:
        return self._listed(st.radio)

    def buttons(self, **options: Any) -> str:
        return self._control(
            st.segmented_control,
            self.value,
            default=self.value,
            options=list(self.options),
            format_func=lambda option: md(self.options[option]),
            required=True,
            **options,
        )

    def tabs(self) -> tuple[str, Any]:
        """Draw the options as tabs. Returns the open one's key, and its container to fill."""
        selected, keys = self.value, {title: option for option, title in self.options.items()}
        state = self._widget_state(self.options[selected], lambda title: self.set(keys[title]))
        tabs = st.tabs(list(keys), **state)
        return selected, tabs[list(self.options).index(selected)]

    def _listed(self, widget: Callable[..., Any], **options: Any) -> str:
        keys, shown = list(self.options), self.value
        # The browser answers with an option's text, so no two may have the same.
        by_text: dict[str, str] = {}
        for key, text in self.options.items():
            by_text[unused_name(text, by_text)] = key
        options["format_func"] = dict(zip(keys, by_text, strict=True)).get
        return self._control(widget, shown, options=keys, index=keys.index(shown), **options)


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

    def select(self, **options: Any) -> tuple[str, ...]:
        return self._control(
            st.multiselect,
            list(self.value),
            default=list(self.value),
            options=list(self.options),
            format_func=self.options.get,
            **options,
        )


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
        if len(values) > _MOST_NUMBERS or not all(self.low <= v <= self.high for v in values):
            raise ValueError(text)
        return tuple(sorted(values))

    def format(self, value: tuple[float, ...]) -> str:
        return ",".join(f"{number:.12g}" for number in value)

    def select(self, **options: object) -> tuple[float, ...]:
        return self._control(
            st.multiselect,
            self._shown(self.value),
            default=self._shown(self.value),
            options=self._shown(sorted({*self.suggested, *self.value})),
            accept_new_options=True,
            max_selections=_MOST_NUMBERS,
            **options,
        )

    def _shown(self, values: Sequence[float]) -> list[str]:
        return [f"{value * self.scale:g}{self.unit}" for value in values]

    def _changed(self, value: Sequence[str]) -> None:  # type: ignore[override]
        numbers = [self._typed(text) for text in value]
        valid = [number for number in numbers if self.low <= number <= self.high]
        if len(valid) < len(numbers):
            low, high = self._shown([self.low, self.high])
            st.toast(f"{self.label} must be numbers from {low} to {high}.")
        self.set(tuple(valid))

    def _typed(self, text: str) -> float:
        try:
            return float(text.strip().removesuffix(self.unit)) / self.scale
        except ValueError:
            return math.nan


def pick(key: str, label: str, help: str, names: Sequence[str], default: int = 0) -> Choice:
    """A choice among the selected data's classes or columns. Its value is a position, as text.

    The URL holds the position, so that a link never spells out what is in a private table.
    """
    options = {str(position): name for position, name in enumerate(names)}
    return Choice(DATA_BOUND + key, label, help, str(default), options)


@dataclass(frozen=True)
class _Axis(Choice):
    other: Choice | None = field(default=None, compare=False)

    def set(self, value: str) -> None:
        """Choosing what the other axis has swaps the two."""
        if self.other and self.other.value == value:
            self.other.set(self.value)
        super().set(value)


def pick_axes(
    keys: tuple[str, str], what: str, names: Sequence[str], default: tuple[int, int]
) -> tuple[int, int]:
    """Draw the two controls that choose what a picture's axes show. They never give the same."""
    across = pick(keys[0], "Across", f"The {what} on the horizontal axis.", names, default[0])
    up = pick(keys[1], "Up", f"The {what} on the vertical axis.", names, default[1])
    x, y, chosen = across.value, up.value, visitor_link().chosen
    # Choosing one axis settles the other, since another page's default might be the same.
    if across.key in chosen and (up.key not in chosen or x == y):
        up.set(next(each for each in (y, across.default, up.default) if each != x))
    elif up.key in chosen and across.key not in chosen:
        across.set(up.default if x == y else x)
    pairs = (across, up), (up, across)
    first, second = (int(_Axis(**vars(own), other=other).select()) for own, other in pairs)
    return first, second


def pick_features(names: Sequence[str], default: tuple[int, int]) -> tuple[int, int]:
    """Draw the two controls that choose a picture's features. Every page shares the choice."""
    return pick_axes(("x", "y"), "feature", names, default)
