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
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import orjson
from cachetools import LRUCache
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from overlapcore.dashboard.core.live.scene import Plot
from overlapcore.dashboard.core.state.session import Session
from overlapcore.dashboard.core.state.settings import Number, Setting
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.errors import InputError

ROUTE = "live-plot"
STATIC = Path(__file__).with_name("static")

# More replies under way than this would only queue up on a slow network.
_MOST_UNSEEN = 2
# Frames take turns, since threads that vie for the interpreter end unevenly. Two keep it busy.
_turns = asyncio.Semaphore(2)
_TURN_SECONDS = 0.1
"""A slower frame passes its turn on, and goes on beside the others."""

_log = logging.getLogger(__name__)


Handler = Callable[[Session, Mapping[str, Any]], str | None]
"""Takes a click or a piece of a stroke. It may return the address of another page to open."""


@dataclass(eq=False)
class Run:
    """One run of a page: the snapshot that it draws, and what it showed."""

    state: Snapshot = field(default_factory=Snapshot)
    started: float = field(default_factory=time.time)
    heard: bool = False
    """Whether the snapshot could draw on what the browser has saved."""
    finished: bool = False
    crowded: bool = False
    """Whether a frame since has met another tab's. It stays set, or a number would flicker."""
    title: str = "overlapcore"
    shown_data: str = ""
    """What the page shows, if that is not the selected data."""
    plot_sliders: Sequence[Number] | None = None
    """None if the page has no live plot."""
    plot_asked: Mapping[str, Setting[Any]] = field(default_factory=dict)
    reads_everything: bool = False
    """Such as for a link to another page."""
    jobs: set[Hashable] = field(default_factory=set)
    """The keys of those that it looked for."""

    @property
    def asked(self) -> dict[str, Setting[Any]]:
        """The settings that the page or its live plot read."""
        return {**self.state.asked, **self.plot_asked}


@dataclass(eq=False)
class Channel:
    """One browser tab's end of the socket."""

    session: Session
    is_open: Callable[[], bool]
    """Whether the tab is still connected. Its session outlives it by minutes."""
    run: Run = field(default_factory=Run)
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    plot: Plot | None = None
    """The live one. Like `settings` and `handlers`, it stays in use while the next run begins."""
    plotted: float = 0.0
    """When the run began that drew it."""
    settings: dict[str, Setting[Any]] = field(default_factory=dict)
    handlers: dict[str, Handler] = field(default_factory=dict)
    """What to call for the clicks or strokes on each plot, by the plot's key."""
    changed: float = 0.0
    """When the last change came."""
    outdated: float = 0.0
    """When the last change came that only a rerun can show in full."""
    errors: list[str] = field(default_factory=list)
    jobs: set[Hashable] = field(default_factory=set)
    """Those of the last run that finished."""

    def __post_init__(self) -> None:
        _by_token[self.token] = self

    def begin_run(self) -> Run:
        if self.run.state.link.page != self.session.link.page:
            self.plot = None
        # The snapshot comes last: a change that it misses, or another tab's news, counts as later.
        started, heard = time.time(), self.session.visitor.saved.heard
        self.run = Run(self.session.snapshot(), started, heard)
        return self.run

    def end_run(self, *, ready: bool) -> dict[str, object]:
        """The message for the browser. It has the token if the page is `ready` for changes."""
        self.run.finished, self.jobs = True, self.run.jobs
        if self.run.plot_sliders is None:
            self.plot = None
        return self._news() | {"started": self.run.started, "token": self.token if ready else None}

    @property
    def follows_a_hand(self) -> bool:
        """Whether the live plot has had a change through the socket since a run drew it."""
        return self.plot is not None and self.changed > self.plotted

    def accept(self, *settings: Setting[Any]) -> None:
        """Let the browser send values for these."""
        self.settings |= {setting.key: setting for setting in settings}

    def set_value(self, key: str, text: str) -> None:
        if setting := self.settings.get(key):
            with suppress(ValueError):
                self.session.choose(setting, setting.parse(text))
            run, is_example = self.run, bool(self.session.link.example)
            was_read = run.reads_everything or key in run.state.asked
            self._note_change(whole_page=was_read or is_example != bool(run.state.link.example))

    def handle(self, event: Mapping[str, Any]) -> None:
        if handler := self.handlers.get(event["plot"]):
            address = None
            try:
                address = handler(self.session, event)
            except InputError as error:
                self.errors.append(error.notice)
            if address:  # st.switch_page would leave a false entry in the browser's history.
                self.session.ask_browser(open=address)
            self._note_change(whole_page=not address)

    def reply(self, last_id: int) -> str:
        """Two lines of JSON: the state of the page, and the live plot's message if it has one."""
        changed, state, scene = self.changed, self.session.snapshot(), b""
        if plot := self.plot:
            try:
                frame = plot.redraw(replace(state, crowded=self.run.crowded))
                scene, self.run.plot_asked = frame.json, frame.state.asked
                if frame.needs_rerun:
                    self.outdated = self.changed
            except Exception:  # The rerun fails in the same way, and reports it on the page.
                _log.exception("A live plot failed")
                self.outdated = self.changed
        about = {"id": last_id, "time": changed, "outdated": self.outdated}
        return (orjson.dumps(self._news() | about) + b"\n" + scene).decode()

    def used(self) -> dict[str, str]:
        """The present text of each setting that the page read, defaults included."""
        link = self.session.link
        return {key: each.format(each.value_in(link)) for key, each in self.run.asked.items()}

    def _news(self) -> dict[str, object]:
        """The address's time tells the browser which message is newest.

        st.query_params would add an entry to the browser's history for every move of a control.
        """
        now, link = time.time(), self.session.link
        address = {"page": link.page, "query": link.query(self.used()), "time": now}
        return {"address": address, "requests": list(self.session.requests)}

    def _note_change(self, *, whole_page: bool) -> None:
        self.changed = time.time()
        if whole_page or not self.run.finished:
            self.outdated = self.changed


# Weak references, so that a channel and its data are freed when the session ends.
_by_token: WeakValueDictionary[str, Channel] = WeakValueDictionary()

_drawing: set[Channel] = set()

# The last event from each browser tab. One may come again after a cut, in a later session.
_last_event: LRUCache[str, int] = LRUCache(10_000)
_last_event_lock = Lock()


def audience() -> tuple[set[str], set[Hashable]]:
    """The visitors who have a tab open, and the keys of the jobs that those tabs show."""
    known = (reference() for reference in _by_token.valuerefs())  # A copy: tabs come at any time.
    tabs = [tab for tab in known if tab and tab.is_open()]
    shown = (keys for tab in tabs for keys in (tab.jobs, tab.run.jobs))
    return {tab.session.visitor.id for tab in tabs}, set().union(*shown)


async def serve_socket(socket: WebSocket) -> None:
    """Apply each change as it comes. Changes that come during one reply share the next."""
    token, last_id = "", 0
    unanswered, room = asyncio.Event(), asyncio.BoundedSemaphore(_MOST_UNSEEN)

    async def answer() -> None:
        while await unanswered.wait() and await room.acquire():
            async with _turns:
                unanswered.clear()
                reply = asyncio.create_task(_reply(_by_token[token], last_id))
                await asyncio.wait([reply], timeout=_TURN_SECONDS)
            await socket.send_text(await reply)

    async def listen() -> None:
        nonlocal token, last_id
        async for message in socket.iter_json():
            if "seen" in message:
                room.release()
                continue
            token = message["token"]
            channel = _by_token[token]  # First: an event for an ended session must stay new.
            if "event" not in message:
                channel.set_value(message["key"], str(message["text"]))
            elif _is_new(str(message["sender"])[:40], message["id"]):
                await run_in_threadpool(channel.handle, message["event"])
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


async def _reply(channel: Channel, last_id: int) -> str:
    channel.run.crowded |= bool(_drawing)
    _drawing.add(channel)
    try:
        return await run_in_threadpool(channel.reply, last_id)
    finally:
        _drawing.discard(channel)


def _is_new(sender: str, id: int) -> bool:
    with _last_event_lock:
        if id <= _last_event.get(sender, 0):
            return False
        _last_event[sender] = id
        return True
