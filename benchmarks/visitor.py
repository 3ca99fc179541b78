"""A visitor without a browser: twenty browsers would measure this machine, not the server."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

_FRAME_SECONDS = 1 / 60


@contextmanager
def visit(url: str, query: str) -> Iterator["Visitor"]:
    options: dict[str, Any] = {"max_size": None, "proxy": None, "open_timeout": 60}
    address = url.replace("http", "ws", 1)
    with (
        connect(f"{address}/_stcore/stream", **options) as streamlit,
        connect(f"{address}/live-plot/socket", **options) as channel,
    ):
        yield Visitor(streamlit, channel, query)


class Visitor:
    """Opens the Overlap page and moves its sliders, with the messages that a browser sends."""

    def __init__(self, streamlit: ClientConnection, channel: ClientConnection, query: str) -> None:
        self._streamlit, self._channel = streamlit, channel
        self._page = ""
        self._run: dict[str, Any] = {}
        self._reply: dict[str, Any] = {"id": 0}
        self._sent = self.errors = 0
        self._scene = ""
        self.rerun_page(query_string=query)

    @property
    def settings(self) -> dict[str, str]:
        """The address, as the last reply gave it."""
        return dict(parse_qsl(self._reply["address"]["query"]))

    def drag(self, key: str, values: Sequence[float]) -> list[float]:
        """Send one value a frame. Returns the seconds from the start to each picture in turn."""
        start, pictures = time.perf_counter(), []
        for position, value in enumerate(values, start=1):
            self._sent += 1
            change = {"id": self._sent, "key": key, "text": f"{value:.4g}"}
            self._channel.send(json.dumps(change | {"token": self._run["token"]}))
            due = start + (position * _FRAME_SECONDS if position < len(values) else 120)
            with suppress(TimeoutError):
                while self._reply["id"] < self._sent:
                    text = self._channel.recv(max(due - time.perf_counter(), 0))
                    pictures.append(time.perf_counter() - start)
                    self._channel.send('{"seen":true}')
                    state, _, self._scene = str(text).partition("\n")
                    self._reply = json.loads(state)
            if position < len(values):
                time.sleep(max(due - time.perf_counter(), 0))
        return pictures

    def rest(self) -> None:
        """The page runs again if the server says that it must, and then has the same picture."""
        if self._reply["outdated"] > self._run["started"]:
            dragged = self._picture()
            self.rerun_page()
            self.errors += self._picture() != dragged

    def _picture(self) -> object:
        """Without the numbers beside it, since in a crowd one of those waits for the rest."""
        scene = json.loads(self._scene)["scene"]
        return scene["data"], scene["caption"]

    def rerun_page(self, **state: Any) -> None:
        page = {"page_script_hash": self._page} if self._page else {"page_name": "overlap"}
        self._streamlit.send(BackMsg(rerun_script=page | state).SerializeToString())
        while True:
            reply = ForwardMsg.FromString(self._streamlit.recv(timeout=120, decode=False))
            self._page = reply.navigation.page_script_hash or self._page
            element = reply.delta.new_element
            self.errors += element.WhichOneof("type") in ("exception", "alert")
            component = element.bidi_component
            if component.bytes:
                self._scene = component.bytes.decode().partition("\n")[2]
            elif component.component_name == "overlapcore_channel":
                self._run = json.loads(component.json or component.mixed.json)
            if reply.HasField("script_finished") and (
                reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                return
