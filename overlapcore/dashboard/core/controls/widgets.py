"""Streamlit's widgets, each showing a setting and writing back to it. Each returns the value."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, session
from overlapcore.dashboard.core.state.settings import (
    MOST_NUMBERS,
    Choice,
    Choices,
    Number,
    NumberList,
    Setting,
    Switch,
)
from overlapcore.text import unused_name

T = TypeVar("T")
_PLACES = "sidebar-places"


def add_more_settings(*, is_open: bool) -> None:
    """Draw the place for the sidebar's controls and, after it, its one expander."""
    main = st.sidebar.container(key="sidebar-controls")
    st.session_state[_PLACES] = main, st.sidebar.expander("More settings", expanded=is_open)


def sidebar() -> DeltaGenerator:
    """In place of ``st.sidebar``, where a control would come after More settings."""
    return st.session_state[_PLACES][0]


def more_settings() -> DeltaGenerator:
    """The place for secondary controls: ``with more_settings(): ...``. They run when closed too."""
    return st.session_state[_PLACES][1]


def box(setting: Number, **options: Any) -> float:
    kind = type(setting.step)
    options |= {
        "min_value": kind(setting.low),
        "max_value": kind(setting.high),
        "step": setting.step,
    }
    value = current()[setting]
    shown = None if setting.zero_means and not value else kind(value)
    # Only a box with no default can be emptied. Such a box cannot go in a popover.
    options |= {"value": None if setting.zero_means else shown, "placeholder": setting.zero_means}
    return _control(st.number_input, setting, shown, lambda typed: typed or 0, **options)


def toggle(setting: Switch, widget: Callable[..., Any] = st.toggle, **options: Any) -> bool:
    return _control(widget, setting, current()[setting], value=current()[setting], **options)


def select(setting: Choice, widget: Callable[..., Any] = st.selectbox, **options: Any) -> str:
    keys, shown = list(setting.options), current()[setting]
    # The browser answers with an option's text, so no two may have the same.
    by_text: dict[str, str] = {}
    for key, text in setting.options.items():
        by_text[unused_name(text, by_text)] = key
    options["format_func"] = dict(zip(keys, by_text, strict=True)).get
    return _control(widget, setting, shown, options=keys, index=keys.index(shown), **options)


def buttons(setting: Choice, **options: Any) -> str:
    shown = current()[setting]
    options |= {"options": list(setting.options), "default": shown, "required": True}
    options["format_func"] = lambda option: md(setting.options[option])
    return _control(st.segmented_control, setting, shown, **options)


def tabs(setting: Choice) -> tuple[str, Any]:
    """Returns the open tab's key, and its container to fill."""
    selected, keys = current()[setting], {title: key for key, title in setting.options.items()}
    drawn = st.tabs(list(keys), **_binding(setting, setting.options[selected], keys.get))
    return selected, drawn[list(setting.options).index(selected)]


def multiselect(setting: Choices, **options: Any) -> tuple[str, ...]:
    shown = list(current()[setting])
    options |= {"options": list(setting.options), "format_func": setting.options.get}
    return _control(st.multiselect, setting, shown, default=shown, **options)


def numbers(setting: NumberList, **options: Any) -> tuple[float, ...]:
    shown = setting.shown(current()[setting])
    options["options"] = setting.shown(sorted({*setting.suggested, *current()[setting]}))
    options |= {"default": shown, "accept_new_options": True, "max_selections": MOST_NUMBERS}
    return _control(st.multiselect, setting, shown, partial(_typed_numbers, setting), **options)


def _typed_numbers(setting: NumberList, texts: Sequence[str]) -> tuple[float, ...]:
    def number(text: str) -> float:
        try:
            return float(text.strip().removesuffix(setting.unit)) / setting.scale
        except ValueError:
            return math.nan

    valid = tuple(each for each in map(number, texts) if setting.low <= each <= setting.high)
    if len(valid) < len(texts):
        low, high = setting.shown([setting.low, setting.high])
        st.toast(f"{setting.label} must be numbers from {low} to {high}.")
    return valid


def _control(
    widget: Callable[..., Any],
    setting: Setting[T],
    shown: Any,
    value_of: Callable[[Any], Any] = lambda answer: answer,
    **options: Any,
) -> T:
    """`options` must make `shown` the default of a widget that can mount late, as in a popover.

    Session state reaches the browser only once, so that widget would start on its own default.
    """
    binding = _binding(setting, shown, value_of)
    widget(md(setting.label), help=md(setting.help), **binding, **options)
    return current()[setting]


def _binding(setting: Setting[Any], shown: Any, value_of: Callable[[Any], Any]) -> dict[str, Any]:
    """A widget's key and callback.

    If anything but the widget changes the value, a message with the old value may be on its
    way, and would count as the visitor's choice. So the setting then gets a new widget. So it does
    in a new session, to which the browser sends what it showed before the connection was cut.
    """
    state, name = st.session_state, f"widget-of-{setting.key}"
    now = _appearance(setting, current()[setting])
    key, before = state.get(name, ("", now))
    if not key or before != now:
        key = f"setting-{setting.key}--{uuid4().hex}"
    state[name] = key, now
    if state.get(key) != shown:
        state[key] = shown

    def on_change() -> None:
        value = value_of(state[key])
        # The browser sends an option's text, which may be of an option that has been renamed since.
        is_gone = isinstance(setting, Choice) and value not in setting.options
        if key == state.get(name, (key,))[0] and not is_gone:
            session().choose(setting, value)
            state[name] = key, _appearance(setting, setting.value_in(session().link))

    return {"key": key, "on_change": on_change}


def _appearance(setting: Setting[Any], value: Any) -> object:
    """A list goes on showing its option's old text after that option is renamed."""
    return (value, setting.options.get(value)) if isinstance(setting, Choice) else value
