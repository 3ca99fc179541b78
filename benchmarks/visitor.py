"""A visitor without a browser: twenty browsers would measure this machine, not the server."""

import json
import time
from contextlib import closing
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect


def open_socket(url: str) -> ClientConnection:
    address = url.replace("http", "ws", 1) + "/_stcore/stream"
    return connect(address, max_size=None, proxy=None, open_timeout=60)


class Visitor:
    """Opens the Overlap page and moves its sliders, with the messages that a browser sends."""

    def __init__(self, url: str, socket: ClientConnection, query: str) -> None:
        self._socket, self._host = socket, urlsplit(url).netloc
        self._page = self._widget = self._fragment = ""
        self.errors = 0
        self.plot: dict[str, Any] = {}
        """What the live plot was last sent."""
        self._run(query_string=query)

    def move(self, width: float, pause: float = 0.0) -> float:
        """Seconds until the new picture has arrived. After the pause, the whole page runs."""
        values = {"nu": 0.1, "width": width}
        start = time.perf_counter()
        with closing(HTTPConnection(self._host)) as connection:
            path = f"/live-plot/scene?{urlencode(values)}"
            connection.request("GET", path, headers={"scene-token": self.plot["sceneToken"]})
            body = connection.getresponse().read()
        elapsed = time.perf_counter() - start
        time.sleep(pause)
        request = {"id": uuid4().hex, "values": values, "events": [], "rest": True}
        state = {"id": self._widget, "json_value": json.dumps({"request": request})}
        self._run(fragment_id=self._fragment, widget_states={"widgets": [state]})
        self.errors += self.plot["scenes"] != [json.loads(body)]
        return elapsed

    def rerun_page(self) -> None:
        self._run()

    def _run(self, **state: Any) -> None:
        page = {"page_script_hash": self._page} if self._page else {"page_name": "overlap"}
        message = BackMsg(rerun_script=page | state)
        self._socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(self._socket.recv(timeout=120, decode=False))
            self._page = reply.navigation.page_script_hash or self._page
            element = reply.delta.new_element
            self.errors += element.WhichOneof("type") in ("exception", "alert")
            if element.bidi_component.bytes:
                self.plot = json.loads(element.bidi_component.bytes)
                self._widget, self._fragment = element.bidi_component.id, reply.delta.fragment_id
            if reply.HasField("script_finished") and (
                reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                return
