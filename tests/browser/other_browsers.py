"""Just enough of WebDriver to use the system's WebKit and Firefox, which Playwright cannot."""

import json
import subprocess
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from itertools import count

import psutil
from websockets.sync.client import connect

from benchmarks.browser import PROJECTOR, await_port, free_port

SECONDS = 120
_NO_OTHER_HOSTS = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'


@contextmanager
def _running(command, port):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        await_port(port, process)
        yield
    finally:
        for each in (*psutil.Process(process.pid).children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


def _mouse(actions):
    return [{"type": "pointer", "id": "mouse", "actions": actions}]


class WebKit:
    """By classic WebDriver, on a virtual screen."""

    programs = "WebKitWebDriver", "xvfb-run"

    @classmethod
    @contextmanager
    def start(cls, _folder):
        port, screen = free_port(), "--server-args=-screen 0 1600x1000x24"
        driver = ["WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
        with _running(["xvfb-run", "--auto-servernum", screen, *driver], port):
            yield cls(port)

    def __init__(self, port):
        self._port, self._path = port, "/session"
        self._path += "/" + self._send("", capabilities={})["sessionId"]
        self._send("/window/rect", **PROJECTOR)

    def _send(self, path, **body):
        connection = HTTPConnection("127.0.0.1", self._port, timeout=SECONDS)
        connection.request("POST", self._path + path, json.dumps(body))
        answer = connection.getresponse()
        value = json.load(answer)["value"]
        assert answer.status == 200, value
        return value

    def go(self, url):
        self._send("/url", url=url)

    def evaluate(self, expression):
        return self._send("/execute/sync", script=f"return ({expression})", args=[])

    def point(self, *actions):
        self._send("/actions", actions=_mouse(actions))


class Firefox:
    """By WebDriver BiDi, which it speaks without a driver."""

    programs = ("firefox-esr",)

    @classmethod
    @contextmanager
    def start(cls, folder):
        (folder / "user.js").write_text(_NO_OTHER_HOSTS)
        port = free_port()
        command = ["firefox-esr", "--headless", "--profile", folder]
        with (
            _running([*command, "--remote-debugging-port", str(port)], port),
            connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket,
        ):
            yield cls(socket)

    def __init__(self, socket):
        self._socket, self._ids = socket, count(1)
        self._send("session.new", capabilities={})
        self._tab = {"context": self._send("browsingContext.create", type="tab")["context"]}
        self._send("browsingContext.setViewport", viewport=PROJECTOR, **self._tab)

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(SECONDS))
        assert answer["type"] == "success", answer
        return answer["result"]

    def go(self, url):
        self._send("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def evaluate(self, expression):
        code = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        answer = self._send("script.evaluate", expression=code, target=self._tab, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def point(self, *actions):
        self._send("input.performActions", actions=_mouse(actions), **self._tab)
