import os
import socket
import sys
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import urlsplit

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.browser import serve
from overlapcore.cli import main
from overlapcore.cli.commands import overlapcore
from overlapcore.paths import APP_ROOT, LESSONS_VARIABLE


@pytest.fixture
def streamlit_arguments(monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: seen.extend(sys.argv[3:]))
    return seen


def test_the_dashboard_is_private_by_default(streamlit_arguments):
    assert main(["app"]) == 0
    assert streamlit_arguments == ["--server.address=127.0.0.1"]
    config = tomllib.loads((APP_ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False


def test_host_and_port_are_passed_on(streamlit_arguments):
    assert main(["app", "--host", "localhost", "--port", "9000"]) == 0
    assert streamlit_arguments == ["--server.address=localhost", "--server.port=9000"]


def test_a_bad_option_ends_in_one_line(capsys):
    assert main(["app", "--port", "many"]) != 0
    [line] = capsys.readouterr().err.splitlines()
    assert "--port" in line


@pytest.mark.parametrize("name", overlapcore.commands)
@pytest.mark.parametrize("allocate", [lambda n: np.empty(n, np.uint8), pa.allocate_buffer])
def test_running_out_of_memory_ends_in_one_line(name, allocate, monkeypatch, capsys):
    monkeypatch.setattr(overlapcore.commands[name], "params", [])
    monkeypatch.setattr(f"overlapcore.cli.{name}.run", lambda: allocate(2**60))
    assert main([name]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "ran out of memory" in line


# Streamlit believes that it serves every address, but is handed a socket on loopback.
ON_LOOPBACK = """
import runpy, socket, sys
from unittest.mock import patch

def on_loopback(configured, address, port, backlog):
    return socket.create_server(("127.0.0.1", port)), "127.0.0.1"

_, service, module, *arguments = sys.argv
patch("streamlit.web.server.starlette.starlette_server._bind_server_socket", on_loopback).start()
patch("streamlit.net_util._AWS_CHECK_IP", service).start()
patch("streamlit.net_util._AWS_CHECK_IP_HTTPS", service).start()
patch("streamlit.net_util.get_internal_ip", lambda: "127.0.0.1").start()
sys.argv = [module, *arguments]
runpy.run_module(module, run_name="__main__")
"""


def handshake_status(url, origin):
    address = urlsplit(url)
    with socket.create_connection((address.hostname, address.port), timeout=60) as connection:
        connection.sendall(
            f"GET /_stcore/stream HTTP/1.1\r\nHost: {address.netloc}\r\nOrigin: {origin}\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        return int(connection.recv(100).split()[1])


@pytest.mark.parametrize(
    "command",
    [
        ["overlapcore", "app", "--host", "0.0.0.0"],
        ["streamlit", "run", str(APP_ROOT / "app.py"), "--server.address=0.0.0.0"],
    ],
)
def test_the_public_address_is_never_looked_up(command, monkeypatch, tmp_path):
    lookups = []

    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            lookups.append(self.path)
            self.send_error(503)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Service) as service:
        Thread(target=service.serve_forever, daemon=True).start()
        arguments = ["-c", ON_LOOPBACK, f"http://127.0.0.1:{service.server_port}", *command]
        with serve(arguments, folder=tmp_path) as server:
            assert handshake_status(server.url, origin=server.url) == 101
            assert handshake_status(server.url, origin="http://elsewhere.invalid") == 403
        service.shutdown()
    assert lookups == []


def test_a_folder_of_lessons_is_passed_on_if_it_exists(streamlit_arguments, monkeypatch, tmp_path):
    monkeypatch.setenv(LESSONS_VARIABLE, "")
    assert main(["app", "--lessons", str(tmp_path / "nowhere")]) != 0
    assert main(["app", "--lessons", str(tmp_path)]) == 0
    assert os.environ[LESSONS_VARIABLE] == str(tmp_path.resolve())
