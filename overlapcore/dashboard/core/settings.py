"""Kinds of setting. Each knows its URL text, its valid values and its control."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from uuid import uuid4

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from overlapcore.dashboard.core.link import DATA_BOUND, visitor_link
from overlapcore.dashboard.core.markdown import md
from overlapcore.text import unused_name

T = TypeVar("T")

_MOST_NUMBERS = 12


def in_fragment_run() -> bool:
    """Whether only a part of the page is running again."""
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def _for_whole_page(change: Callable[[], None]) -> Callable[[], None]:
    """A widget's callback, after which the whole page runs, even if the widget is in a fragment."""

    def callback() -> None:
        change()
        if in_fragment_run():
            st.rerun()

    return callback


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
        value = self.default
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
        visitor_link().chosen[self.key] = self.format(value)

    def _control(self, widget: Callable[..., Any], shown: Any, **options: Any) -> T:
        """Draw a Streamlit widget that shows this setting and writes back to it.

        `options` must also make `shown` the widget's default. Session state reaches the browser
        only once, so a widget that mounts later, as in a popover, would start on its own default.
        """
        key = options.pop("key", f"setting-{self.key}")
        if st.session_state.get(key) != shown:
            st.session_state[key] = shown

        def changed() -> None:
            # Streamlit also calls back for a list that has since been replaced.
            if key == st.session_state.get(f"key-of-{self.key}", key):
                self._changed(st.session_state[key])

        widget(
            md(self.label),
            key=key,
            help=md(self.help),
            on_change=_for_whole_page(changed),
            **options,
        )
        return self.value

    def _changed(self, value: T) -> None:
        self.set(value)


@dataclass(frozen=True)
class Number(Setting[float]):
    """A number in a range. With a whole-number step, it is an int."""

    low: float
    high: float
    step: float

    def parse(self, text: str) -> float:
        value = int(text) if isinstance(self.step, int) else float(text)
        if not self.low <= value <= self.high:
            raise ValueError(text)
        return value

    def format(self, value: float) -> str:
        return f"{value:.12g}"

    def slider(self, **options: Any) -> float:
        """A slider that reports on release. To follow a drag, hand the setting to a live plot."""
        return self._numeric(st.slider, **options)

    def box(self, **options: Any) -> float:
        return self._numeric(st.number_input, **options)

    def _numeric(self, widget: Callable[..., Any], **options: Any) -> float:
        kind = type(self.step)
        shown = kind(self.value)
        bounds = {"min_value": kind(self.low), "max_value": kind(self.high), "step": self.step}
        return self._control(widget, shown, value=shown, **bounds, **options)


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

    def _changed(self, value: str) -> None:
        # The browser sends an option's text, which may be of an option that has been renamed since.
        if value in self.options:
            self.set(value)

    def select(self, **options: Any) -> str:
        return self._listed(st.selectbox, **options)

    def radio(self, **options: Any) -> str:
        return self._listed(st.radio, **options)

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
        key, selected = f"setting-{self.key}", self.value
        keys = {title: option for option, title in self.options.items()}
        if st.session_state.get(key) != self.options[selected]:
            st.session_state[key] = self.options[selected]
        opened = _for_whole_page(lambda: self.set(keys[st.session_state[key]]))
        tabs = st.tabs(list(keys), key=key, on_change=opened)
        return selected, tabs[list(self.options).index(selected)]

    def _listed(self, widget: Callable[..., Any], **options: Any) -> str:
        keys, shown = list(self.options), self.value
        # The browser answers with an option's text, so no two may have the same.
        by_text: dict[str, str] = {}
        for key, text in self.options.items():
            by_text[unused_name(text, by_text)] = key
        options["format_func"] = dict(zip(keys, by_text, strict=True)).get
        # If the page changed the value, a message with the old one may be on its way. It would
        # count as the visitor's choice, unless the list is a new widget.
        key = st.session_state.get(f"key-of-{self.key}", f"setting-{self.key}")
        if st.session_state.get(key, shown) != shown:
            key = st.session_state[f"key-of-{self.key}"] = f"setting-{self.key}--{uuid4().hex}"
        options |= {"key": key, "options": keys, "index": keys.index(shown)}
        return self._control(widget, shown, **options)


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


def pick_features(names: Sequence[str], default: tuple[int, int]) -> tuple[int, int]:
    """Draw the two controls that choose a picture's features. Every page shares the choice."""
    across = pick("x", "Across", "The feature on the horizontal axis.", names, default[0])
    up = pick("y", "Up", "The feature on the vertical axis.", names, default[1])
    x, y, chosen = across.value, up.value, visitor_link().chosen
    # Choosing one axis settles the other, since another page's default might be the same feature.
    if across.key in chosen and up.key not in chosen:
        up.set(across.default if x == y else y)
    elif up.key in chosen and across.key not in chosen:
        across.set(up.default if x == y else x)
    return int(across.select(width=170)), int(up.select(width=170))
