"""How sliders, clicks and strokes reach the server, and new scenes come back, without a rerun.

A Streamlit rerun rebuilds the whole page, which takes longer than fitting and drawing. So the
browser sends each change over a WebSocket of our own. The change is applied at once, and the page's
live plot is computed again for the newest values. When a drag pauses, Streamlit reruns, but only
if some other part of the page depends on what changed. The browser's side is ``static/channel.js``.
"""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlencode
from weakref import WeakValueDictionary

import orjson
import streamlit as st
from cachetools import LRUCache
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from overlapcore.dashboard.core.markdown import for_page
from overlapcore.dashboard.core.state.link import Link, visitor_link
from overlapcore.dashboard.core.state.settings import Number
from overlapcore.dashboard.core.state.visitor import acting_for, visitor_id
from overlapcore.errors import InputError

ROUTE = "live-plot"
STATIC = Path(__file__).with_name("static")

# More replies under way than this would only queue up on a slow network.
_MOST_UNSEEN = 2

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    """Another page to open, by its URL path, with its settings as URL text."""

    page: str
    query: Mapping[str, str]


Handler = Callable[[Mapping[str, Any]], Destination | None]


@dataclass(eq=False)
class Channel:
    """One browser tab's end of the socket. Each run of the page fills it in."""

    link: Link
    visitor: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    settings: dict[str, Number] = field(default_factory=dict)
    """Those of earlier runs stay, because a slider's last value may arrive after its page went."""
    handlers: dict[str, Handler] = field(default_factory=dict)
    """What to call for the clicks or strokes on each plot, by the plot's key."""
    redraw: Callable[[], bytes] | None = None
    """Computes the live plot's message from the settings."""
    redraw_is_of_this_run: bool = False
    plot_sliders: Sequence[Number] = ()
    title: str = ""
    shown_data: str = ""
    """What the page shows, if that is not the selected data."""
    running: bool = False
    started: float = 0.0
    """When the last run began."""
    changed: float = 0.0
    """When the last change came."""
    outdated: float = 0.0
    """When the last change came that only a rerun can show in full."""
    errors: list[str] = field(default_factory=list)
    destination: Destination | None = None
    """For the browser to open. ``st.switch_page`` would leave a false entry in its history."""

    def slider(self, setting: Number) -> dict[str, Any]:
        """Accept values for this setting. Returns what the browser needs to draw its slider."""
        self.settings[setting.key] = setting
        return setting.slider()

    def set_value(self, key: str, text: str) -> None:
        if setting := self.settings.get(key):
            example = self.link.example
            with acting_for(self.visitor, self.link), suppress(ValueError):
                setting.set(setting.parse(text))
            is_chosen_now = example != self.link.example
            self._note_change(whole_page=is_chosen_now or self.link.page_depends_on(key))

    def handle(self, event: Mapping[str, Any]) -> None:
        if handler := self.handlers.get(event["plot"]):
            try:
                with acting_for(self.visitor, self.link):
                    self.destination = handler(event)
            except InputError as error:
                self.errors.append(error.notice)
            self._note_change(whole_page=self.destination is None)

    def reply(self, last_id: int) -> str:
        """Two lines of JSON: the state of the page, and the live plot's message if it has one."""
        changed, plot = self.changed, b""
        try:
            with acting_for(self.visitor, self.link.snapshot()):
                plot = self.redraw() if self.redraw else b""
        except Exception:  # The rerun fails in the same way, and reports it on the page.
            _log.exception("A live plot failed")
            self.outdated = self.changed
        state: dict[str, Any] = {"id": last_id, "time": changed, "outdated": self.outdated}
        destination, self.destination = self.destination, None
        state["open"] = destination and f"{destination.page}?{urlencode(destination.query)}"
        return (orjson.dumps(state | {"address": self.link.address()}) + b"\n" + plot).decode()

    def _note_change(self, *, whole_page: bool) -> None:
        self.changed = time.time()
        if whole_page or self.running:
            self.outdated = self.changed


# Weak references, so that a channel and its data are freed when the session ends.
_by_token: WeakValueDictionary[str, Channel] = WeakValueDictionary()

# The last event from each browser tab. One may come again after a cut, in a later session.
_last_event: LRUCache[str, int] = LRUCache(10_000)
_last_event_lock = Lock()


def visitor_channel() -> Channel:
    if "channel" not in st.session_state:
        channel = st.session_state["channel"] = Channel(visitor_link(), visitor_id())
        _by_token[channel.token] = channel
    return st.session_state["channel"]


def begin_run(page: str) -> None:
    """Call before the page reads a setting. Reports the errors of clicks and strokes."""
    channel = visitor_channel()
    channel.running, channel.started, channel.redraw_is_of_this_run = True, time.time(), False
    channel.title, channel.shown_data = "overlapcore", ""
    if page != channel.link.page:
        channel.redraw = None
    errors, channel.errors = channel.errors, []
    for error in dict.fromkeys(errors):
        st.toast(for_page(error))


def end_run(*, ready: bool) -> None:
    """Give the browser the address and, if the page is `ready` for changes, the token."""
    channel = visitor_channel()
    # st.query_params would add an entry to the browser's history for every move of a control.
    message = {"address": channel.link.address(), "started": channel.started}
    message["token"] = channel.token if ready else None
    component("channel")(key="address", data=message, on_rerun_change=lambda: None)
    channel.running = False
    if not channel.redraw_is_of_this_run:
        channel.redraw = None


def sliders(*settings: Number) -> None:
    """Draw sliders here. The page's live plot follows them, and the rest follows at a pause."""
    channel = visitor_channel()
    # With the time, every run puts the sliders back on the settings, even on unchanged ones.
    message = {"time": channel.started, "sliders": [channel.slider(each) for each in settings]}
    component("sliders")(key=f"sliders-{settings[0].key}", data=message)


def component(module: str) -> Any:
    """A Streamlit component whose code is ``static/<module>.js``.

    Streamlit resends inline code with every redraw, so only the import is inline.
    """
    return st.components.v2.component(
        f"overlapcore_{module}",
        js=f'const url = new URL("{ROUTE}/{module}.js", document.baseURI);\n'
        "export default (await import(url.href)).default;",
        # Plotly puts its styles in the document's head, out of a shadow root's reach.
        isolate_styles=False,
    )


async def serve_socket(socket: WebSocket) -> None:
    """Apply each change as it comes. Changes that come during one reply share the next."""
    token, last_id = "", 0
    unanswered, room = asyncio.Event(), asyncio.BoundedSemaphore(_MOST_UNSEEN)

    async def answer() -> None:
        while await unanswered.wait() and await room.acquire():
            unanswered.clear()
            await socket.send_text(await run_in_threadpool(_by_token[token].reply, last_id))

    async def listen() -> None:
        nonlocal token, last_id
        async for message in socket.iter_json():
            if "seen" in message:
                room.release()
                continue
            token = message["token"]
            if "event" not in message:
                _by_token[token].set_value(message["key"], str(message["text"]))
            elif _is_new(str(message["sender"])[:40], message["id"]):
                await run_in_threadpool(_by_token[token].handle, message["event"])
            last_id = message["id"]
            unanswered.set()
        raise WebSocketDisconnect

    await socket.accept()
    # An unknown token ends the connection. The browser then reruns the page, for a new one.
    with suppress(WebSocketDisconnect):
        tasks = [asyncio.create_task(each()) for each in (listen, answer)]
        try:
            await asyncio.gather(*tasks)
        except (KeyError, TypeError, ValueError):
            await socket.close()
        finally:
            for task in tasks:
                task.cancel()


def _is_new(sender: str, id: int) -> bool:
    with _last_event_lock:
        if id <= _last_event.get(sender, 0):
            return False
        _last_event[sender] = id
        return True
